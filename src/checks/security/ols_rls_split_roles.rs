use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::roles;

pub(super) const CHECK: Check = Check {
    id: "ols-rls-split-roles",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row and object security in separate roles",
    finds: "One role that only hides objects, and another that only filters rows.",
    why: "Power BI cannot combine the two kinds across roles: anyone who is in both gets an error \
        from every query.",
    fix: "Put both kinds of rule in one role, or make sure that nobody is a member of both.",
    sources: &[
        "https://learn.microsoft.com/analysis-services/tabular-models/object-level-security",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };

    let mut only_filtering = Vec::new();
    let mut only_hiding = Vec::new();
    for reach in roles::of_model(cx.workspace, cx.lineage, model) {
        match (reach.filters_rows(), reach.hides_objects()) {
            (true, false) => only_filtering.push(reach.role),
            (false, true) => only_hiding.push(reach.role),
            _ => {}
        }
    }

    if !only_filtering.is_empty() && !only_hiding.is_empty() {
        let message = format!(
            "Someone who gets row filters from {} and hidden objects from {} gets errors instead \
             of data.",
            secured::the_roles(cx, &only_filtering),
            secured::the_roles(cx, &only_hiding)
        );
        out.add(model, message)
            .also(only_filtering)
            .also(only_hiding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_may_share_a_role_but_not_be_split() {
        let north = || secured::sales().role("North", "Region", "Region[Name] = 1");
        north()
            .edit_role("Staff", secured::hiding("Sales[Amount]"))
            .assert_fires(&CHECK, Severity::Warning, "the role Staff");
        north()
            .edit_role("North", secured::hiding("Sales[Amount]"))
            .assert_silent(&CHECK);
    }
}
