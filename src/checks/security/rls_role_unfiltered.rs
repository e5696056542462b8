use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::roles::RoleReach;

pub(super) const CHECK: Check = Check {
    id: "rls-role-unfiltered",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Role restricts nothing",
    finds: "A role with no row filter, or only TRUE(), that hides no table or column either.",
    why: "Its members see all the data. Roles add up, so it also cancels every other role that they are \
        in.",
    fix: "Add a filter. If the role is meant to see everything, keep its membership small.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let restricts = |reach: &RoleReach| reach.filters_rows() || reach.hides_objects();
    for (_, roles) in secured::models(cx).filter(|(model, _)| !cx.workspace[*model].partial) {
        // Beside roles that do restrict, an open one is the usual way to let managers see everything.
        let is_deliberate = roles.iter().any(restricts);
        for reach in roles.iter().filter(|reach| !restricts(reach)) {
            // Analysis Services has roles that only administer or refresh.
            if !matches!(
                &*cx.workspace[reach.role].model_permission,
                "administrator" | "refresh" | "none"
            ) {
                out.add(
                    reach.role,
                    format!(
                        "Members of the role {} see all the data.",
                        cx.label(reach.role)
                    ),
                )
                .severity(if is_deliberate {
                    Severity::Info
                } else {
                    Severity::Warning
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_role_is_only_advice_beside_one_that_filters() {
        let open = secured::sales().role("All", "Region", "TRUE()");
        open.assert_fires(&CHECK, Severity::Warning, "All");
        secured::sales()
            .role("All", "Region", "(1 = 1)")
            .assert_fires(&CHECK, Severity::Warning, "All");
        secured::sales()
            .role("None", "Region", "1 = 0")
            .assert_silent(&CHECK);
        open.role("North", "Region", "Region[Name] = 1")
            .assert_fires(&CHECK, Severity::Info, "All");
    }

    #[test]
    fn hiding_a_column_is_a_restriction() {
        secured::sales()
            .edit_role("Staff", secured::hiding("Sales[Amount]"))
            .assert_silent(&CHECK);
    }
}
