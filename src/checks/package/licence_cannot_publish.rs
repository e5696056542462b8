use crate::checks::{Check, Context, Findings, Severity};
use crate::config::{Licence, Question, WorkspaceKind};
use crate::service::facts::Capacity;

pub(super) const CHECK: Check = Check {
    id: "licence-cannot-publish",
    severity: Severity::Error,
    needs: &[],
    title: "The author's licence cannot publish there",
    finds: "A Free author and a shared workspace, or an author without Premium Per User and a \
        workspace that has it.",
    why: "Publish is refused. A large capacity frees readers from a licence, but never authors. A \
        trial counts as a licence.",
    fix: "Get a Pro or Premium Per User licence, or have someone who has one publish the file.",
    sources: &["https://learn.microsoft.com/fabric/enterprise/licenses"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let profile = &cx.config.profile;
    let Some(licence) = out.answer(Question::Licence, profile.licence) else {
        return;
    };
    if licence == Licence::Ppu {
        return;
    }

    // The stages of a pipeline are shared workspaces.
    let mut workspace = profile.workspace;
    if workspace.is_none() && cx.config.has_pipeline() == Some(true) {
        workspace = Some(WorkspaceKind::Shared);
    }

    if profile.capacity == Some(Capacity::Ppu) {
        out.add_general(
            "Publishing to a Premium Per User workspace needs that licence, which the author \
             lacks.",
        )
        .fix("Get a Premium Per User licence, or publish to another workspace.");
    } else if licence == Licence::Free
        && out.answer(Question::Workspace, workspace) == Some(WorkspaceKind::Shared)
    {
        out.add_general("A Free licence can publish only to My workspace, whatever the capacity.");
    } else {
        // A capacity that is not known may be Premium Per User, so the check waits for it.
        out.answer(Question::Capacity, profile.capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_large_capacity_does_not_free_the_author() {
        let file = Fixture::new().profile("licence = 'free'\ncapacity = 'F64'");
        file.clone().config("workspace = 'shared'").assert_fires(
            &CHECK,
            Severity::Error,
            "only to My workspace",
        );
        file.clone()
            .config("workspace = 'my-workspace'")
            .assert_silent(&CHECK);
        assert!(file.not_checked(&CHECK).unwrap().contains("workspace"));
    }

    #[test]
    fn a_ppu_workspace_needs_ppu() {
        Fixture::new()
            .profile("licence = 'pro'\ncapacity = 'ppu'")
            .assert_fires(&CHECK, Severity::Error, "Premium Per User");
        Fixture::new()
            .profile("licence = 'ppu'\ncapacity = 'ppu'")
            .assert_silent(&CHECK);
    }
}
