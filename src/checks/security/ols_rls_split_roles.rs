use super::secured::{self, the_roles};
use crate::checks::{Check, Context, Findings, Need, Severity};

pub(super) const CHECK: Check = Check {
    id: "ols-rls-split-roles",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row and object security in separate roles",
    finds: "One role that only hides objects, and another that only filters rows.",
    why: "Power BI cannot combine the two kinds across roles: anyone who is in both gets an error from \
        every query.",
    fix: "Put both kinds of rule in one role, or make sure that nobody is a member of both.",
    sources: &[
        "https://learn.microsoft.com/analysis-services/tabular-models/object-level-security",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, roles) in secured::models(cx) {
        let with = |rows: bool| -> Vec<_> {
            let only = roles
                .iter()
                .filter(|reach| reach.filters_rows() == rows && reach.hides_objects() != rows);
            only.map(|reach| reach.role).collect()
        };
        let (filtering, hiding) = (with(true), with(false));
        if !filtering.is_empty() && !hiding.is_empty() {
            let message = format!(
                "Someone who gets row filters from {} and hidden objects from {} gets errors instead of data.",
                the_roles(cx, &filtering),
                the_roles(cx, &hiding)
            );
            out.add(model, message).also(filtering).also(hiding);
        }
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
