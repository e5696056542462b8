use crate::checks::{Check, Context, Findings, Severity};
use crate::config::{Question, WorkspaceKind};

pub(super) const CHECK: Check = Check {
    id: "personal-workspace",
    severity: Severity::Warning,
    needs: &[],
    title: "Shared from My workspace",
    finds: "A report that others will read, published to My workspace.",
    why: "Nobody else can maintain it, it cannot go into an app, and it is at risk when its owner \
        leaves.",
    fix: "Publish to a shared workspace.",
    sources: &[
        "https://learn.microsoft.com/power-bi/collaborate-share/service-how-to-collaborate-distribute-dashboards-reports",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let profile = &cx.config.profile;
    if out.answer(Question::Workspace, profile.workspace) == Some(WorkspaceKind::Personal)
        && out.answer(Question::Audience, profile.has_audience()) == Some(true)
    {
        out.add_general(
            "Others will read the report, but in My workspace only its author can look after it.",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn my_workspace_is_for_drafts() {
        let file = Fixture::new().profile("workspace = 'my-workspace'");
        file.clone().config("audience = 'colleagues'").assert_fires(
            &CHECK,
            Severity::Warning,
            "My workspace",
        );
        file.config("audience = 'only-me'").assert_silent(&CHECK);
    }
}
