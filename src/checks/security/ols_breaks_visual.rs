use std::collections::{BTreeMap, BTreeSet};

use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Traversal;
use crate::model::{Object, RoleId};
use crate::publish::roles::RoleReach;
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "ols-breaks-visual",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Report, Need::Dax],
    title: "Visual breaks for a role",
    finds: "A visual or filter that uses, itself or through measures, a table or column that a \
        role hides with object-level security.",
    why: "To members of that role the field does not exist, so they get an error in place of the \
        visual.",
    fix: "Move those visuals to a report for the people who may see the field.",
    sources: &[
        "https://learn.microsoft.com/fabric/security/service-admin-object-level-security",
        "https://learn.microsoft.com/analysis-services/tabular-models/object-level-security",
    ],
    run,
};

/// What fails for one role on one page, or in the filters of one report.
#[derive(Default)]
struct Failures {
    /// The visuals, and the page or report itself if one of its filters fails.
    users: Vec<Object>,
    hidden: BTreeSet<Object>,
}

fn run(cx: &Context, out: &mut Findings) {
    let roles = secured::models(cx).flat_map(|(_, roles)| roles);
    for reach in roles.filter(RoleReach::hides_objects) {
        let mut by_place: BTreeMap<Object, Failures> = BTreeMap::new();
        for (user, hidden) in failing_users(cx, &reach) {
            let place = match user {
                Object::Visual(visual) => visual.page.into(),
                _ => user,
            };
            let failures = by_place.entry(place).or_default();
            failures.users.push(user);
            failures.hidden.insert(hidden);
        }

        for (place, failures) in by_place {
            out.add(place, message(cx, reach.role, place, &failures))
                .key(cx.label(reach.role))
                .also(failures.users)
                .also([reach.role]);
        }
    }
}

fn message(cx: &Context, role: RoleId, place: Object, failures: &Failures) -> String {
    let preposition = match place {
        Object::Page(_) => "On page",
        _ => "In the report",
    };
    let what = if failures.users.contains(&place) {
        "a filter on all visuals".into()
    } else {
        count(failures.users.len(), "visual")
    };
    format!(
        "{preposition} {}, {what} will fail for members of the role {}, which hides {}.",
        cx.label(place),
        cx.label(role),
        list(failures.hidden.iter().map(|hidden| cx.label(*hidden)), 3)
    )
}

/// The visuals, pages and reports whose queries need something hidden, each with the nearest hidden
/// table or column.
fn failing_users(cx: &Context, reach: &RoleReach) -> BTreeMap<Object, Object> {
    let graph = &cx.lineage.graph;

    let mut causes: BTreeMap<Object, Object> = BTreeMap::new();
    for (table, access) in reach.tables() {
        for &column in &access.hidden_columns {
            causes.insert(column.into(), column.into());
        }
        if access.hidden {
            causes.insert(table.into(), table.into());
            for &part in graph.children(table) {
                causes.insert(part, table.into());
            }
        }
    }

    for reached in graph.paths(Traversal::NEEDS_AT_QUERY_TIME, causes.keys().copied()) {
        causes.insert(reached.object, causes[&reached.via]);
    }
    causes.retain(|user, _| {
        matches!(
            user,
            Object::Visual(_) | Object::Page(_) | Object::Report(_)
        )
    });
    causes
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
