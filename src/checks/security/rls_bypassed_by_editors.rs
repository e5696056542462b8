use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::publish::roles;

pub(super) const CHECK: Check = Check {
    id: "rls-bypassed-by-editors",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "Readers bypass security",
    finds: "A model with row-level or object-level security whose readers are Contributors, \
        Members or Admins of the workspace.",
    why: "Those workspace roles can edit the model, so no security role applies to them: they see \
        every row and column.",
    fix: "Make the readers Viewers, or take them out of the workspace and share through an app.",
    sources: &["https://learn.microsoft.com/fabric/security/service-admin-row-level-security"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let profile = &cx.config.profile;
    let restricting: Vec<_> = roles::of_model(cx.workspace, cx.lineage, model)
        .iter()
        .filter(|reach| reach.restricts())
        .map(|reach| reach.role)
        .collect();
    if restricting.is_empty() || profile.has_audience() == Some(false) {
        return;
    }

    if let Some(role) = out.answer(Question::AudienceRole, profile.audience_role)
        && role.can_edit()
    {
        let message = format!(
            "Readers with the {role} workspace role see all of {}, in spite of {}.",
            cx.label(model),
            secured::the_roles(cx, &restricting)
        );
        out.add(model, message).also(restricting);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contributors_bypass_it_and_viewers_do_not() {
        let secured = || secured::sales().role("North", "Region", r#"Region[Name] = "North""#);
        secured()
            .profile("audience-role = 'contributor'")
            .assert_fires(&CHECK, Severity::Error, "Contributor");
        secured()
            .profile("audience-role = 'viewer'")
            .assert_silent(&CHECK);
        secured().assert_not_checked(&CHECK, "`audience-role`");
    }

    #[test]
    fn a_role_that_restricts_nothing_cannot_be_bypassed() {
        secured::sales()
            .role("All", "Region", "TRUE()")
            .profile("audience-role = 'admin'")
            .assert_silent(&CHECK);
    }
}
