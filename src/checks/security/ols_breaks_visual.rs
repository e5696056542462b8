use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::secured;
use crate::lineage::EdgeKind;
use crate::model::*;
use crate::publish::roles::RoleReach;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "ols-breaks-visual",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Report, Need::Dax],
    title: "Visual breaks for a role",
    finds: "A visual or filter that uses, itself or through measures, a table or column that a role hides \
        with object-level security.",
    why: "To members of that role the field does not exist, so they get an error in place of the visual.",
    fix: "Move those visuals to a report for the people who may see the field.",
    sources: &[
        "https://learn.microsoft.com/fabric/security/service-admin-object-level-security",
        "https://learn.microsoft.com/analysis-services/tabular-models/object-level-security",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for reach in secured::models(cx).flat_map(|(_, roles)| roles).filter(RoleReach::hides_objects) {
        let mut by_page: BTreeMap<Object, Vec<Object>> = BTreeMap::new();
        for user in broken(cx, &reach) {
            let page = if let Object::Visual(visual) = user { visual.page.into() } else { user };
            by_page.entry(page).or_default().push(user);
        }
        for (page, users) in by_page {
            let what = if users.contains(&page) {
                "every visual, because of a filter".to_owned()
            } else {
                list(users.iter().map(|visual| &cx.lineage.graph.node(*visual).name), 3)
            };
            let role = cx.label(reach.role);
            let place = if matches!(page, Object::Page(_)) { "On page" } else { "In the report" };
            let message =
                format!("{place} {}, a field that the role {role} hides breaks {what}.", cx.label(page));
            out.add(page, message).key(role).also(users).also([reach.role]);
        }
    }
}

/// The visuals, pages and reports whose queries need something hidden. A calculated column keeps its stored
/// values, so only measures and hierarchies pass the loss on.
fn broken(cx: &Context, reach: &RoleReach) -> BTreeSet<Object> {
    let graph = &cx.lineage.graph;
    let mut open: Vec<Object> = Vec::new();
    for (table, found) in reach.tables() {
        open.extend(found.hidden_columns.iter().copied().map(Object::from));
        if found.hidden {
            open.extend(graph.children(table).iter().copied().chain([table.into()]));
        }
    }
    let (mut seen, mut broken) = (BTreeSet::from_iter(open.clone()), BTreeSet::new());
    while let Some(object) = open.pop() {
        for (user, edge) in graph.users(object).filter(|(_, edge)| edge.certain) {
            match (user, edge.kind) {
                (Object::Measure(_) | Object::ReportMeasure(_) | Object::Function(_), EdgeKind::Dax)
                | (Object::Hierarchy(_), EdgeKind::Level) => open.extend(seen.insert(user).then_some(user)),
                (Object::Visual(_) | Object::Page(_) | Object::Report(_), EdgeKind::Field) => {
                    _ = broken.insert(user)
                }
                _ => {}
            }
        }
    }
    broken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visuals_are_grouped_by_page_and_reached_through_measures() {
        let hidden = secured::sales().edit_role("Staff", secured::hiding("Sales[Amount]"));
        let report = hidden.card("Sales[Total]").card("Region[Name]").card("Sales[Amount]");
        report.assert_fires(&CHECK, Severity::Warning, "role Staff hides breaks V1 and V3");
    }

    #[test]
    fn a_calculated_column_keeps_working() {
        let hidden = secured::sales().edit_role("Staff", secured::hiding("Sales[Amount]"));
        hidden
            .calculated_column("Sales[Large]", "Sales[Amount] > 9")
            .card("Sales[Large]")
            .assert_silent(&CHECK);
    }
}
