use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::secured;
use crate::lineage::EdgeKind;
use crate::model::Object;
use crate::publish::roles::RoleReach;
use crate::text::{count, list};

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
    for reach in secured::models(cx)
        .flat_map(|(_, roles)| roles)
        .filter(RoleReach::hides_objects)
    {
        let mut by_page: BTreeMap<Object, (Vec<Object>, BTreeSet<Object>)> = BTreeMap::new();
        for (user, hidden) in broken(cx, &reach) {
            let page = if let Object::Visual(visual) = user {
                visual.page.into()
            } else {
                user
            };
            let (users, causes) = by_page.entry(page).or_default();
            users.push(user);
            causes.insert(hidden);
        }
        for (page, (users, causes)) in by_page {
            let what = if users.contains(&page) {
                "a filter on all visuals".into()
            } else {
                count(users.len(), "visual")
            };
            let role = cx.label(reach.role);
            let place = if matches!(page, Object::Page(_)) {
                "On page"
            } else {
                "In the report"
            };
            let message = format!(
                "{place} {}, {what} will fail for members of the role {role}, which hides {}.",
                cx.label(page),
                list(causes.iter().map(|cause| cx.label(*cause)), 3)
            );
            out.add(page, message)
                .key(role)
                .also(users)
                .also([reach.role]);
        }
    }
}

/// The visuals, pages and reports whose queries need something hidden, each with one such thing.
/// A calculated column keeps its stored values, so only measures and hierarchies pass the loss on.
fn broken(cx: &Context, reach: &RoleReach) -> BTreeMap<Object, Object> {
    let graph = &cx.lineage.graph;
    let mut open: Vec<(Object, Object)> = Vec::new();
    for (table, found) in reach.tables() {
        open.extend(
            found
                .hidden_columns
                .iter()
                .map(|column| ((*column).into(), (*column).into())),
        );
        if found.hidden {
            let parts = graph.children(table).iter().copied().chain([table.into()]);
            open.extend(parts.map(|part| (part, table.into())));
        }
    }
    let mut seen: BTreeSet<Object> = open.iter().map(|(object, _)| *object).collect();
    let mut broken = BTreeMap::new();
    while let Some((object, hidden)) = open.pop() {
        for (user, edge) in graph.users(object).filter(|(_, edge)| edge.certain) {
            match (user, edge.kind) {
                (
                    Object::Measure(_) | Object::ReportMeasure(_) | Object::Function(_),
                    EdgeKind::Dax,
                )
                | (Object::Hierarchy(_), EdgeKind::Level) => {
                    open.extend(seen.insert(user).then_some((user, hidden)))
                }
                (Object::Visual(_) | Object::Page(_) | Object::Report(_), EdgeKind::Field) => {
                    broken.entry(user).or_insert(hidden);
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
        let report = hidden
            .card("Sales[Total]")
            .card("Region[Name]")
            .card("Sales[Amount]");
        report.assert_fires(
            &CHECK,
            Severity::Warning,
            "2 visuals will fail for members of the role Staff",
        );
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
