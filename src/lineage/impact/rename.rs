//! What a rename in Power BI Desktop breaks. Desktop rewrites the model's DAX and the report that is open with
//! it. Everything else goes on asking for the old name.

use super::Effect;
use super::spread::{Harm, Spread};
use crate::lineage::{Edge, EdgeKind};
use crate::model::{Connection, ModelId, Object, Reference, ReportId};
use crate::text::same_name;
use crate::workspace::Workspace;

/// The report that Desktop opens with a model: its only local one, or else the one that shares its name.
pub(super) fn own_report(workspace: &Workspace, model: ModelId) -> Option<ReportId> {
    let local = workspace
        .reports_of(model)
        .filter(|(_, report)| matches!(report.connection, Connection::Local(_)));
    match local.collect::<Vec<_>>()[..] {
        [(only, _)] => Some(only),
        ref several => several
            .iter()
            .find(|(_, report)| report.name == workspace[model].name)
            .map(|(id, _)| *id),
    }
}

pub(super) fn start(spread: &mut Spread, renamed: Object) {
    let Some(model) = renamed.model() else { return };
    let (workspace, graph) = (spread.workspace, &spread.lineage.graph);
    let own = own_report(workspace, model);
    // Reports name a field with its table, so a table's new name is a new name for each of its fields.
    let parts = if matches!(renamed, Object::Table(_)) {
        graph.children(renamed)
    } else {
        &[]
    };
    for &named in [renamed].iter().chain(parts) {
        for (user, edge) in graph.users(named) {
            let elsewhere = user.report().is_some_and(|report| Some(report) != own);
            if elsewhere && spells(spread, user, edge, named, renamed)
                || outlives(edge, named, renamed, user)
            {
                spread.cross(renamed, user, edge, Harm::REMOVED, 0);
            } else if named == renamed && picks_by_string(edge, renamed, user) {
                spread.reach(
                    user,
                    renamed,
                    Harm {
                        possible: true,
                        effect: Effect::MayAlter,
                        stops: false,
                    },
                    0,
                );
            }
        }
    }
}

/// Whether a report object that uses `named` has the name of `renamed` written in it.
fn spells(spread: &Spread, user: Object, edge: &Edge, named: Object, renamed: Object) -> bool {
    let name = &spread.lineage.graph.node(renamed).name;
    match (edge.kind, renamed) {
        (EdgeKind::WholeTable, _) => false,
        (EdgeKind::Dax, Object::Table(_)) if named != renamed => {
            spread.lineage.dax.of(user).iter().any(|formula| {
                let mut uses = formula
                    .references
                    .iter()
                    .filter(|reference| reference.target == named);
                uses.any(|reference| formula.tree.get(reference.node).table().is_some())
            })
        }
        // A hierarchy's level keeps its own name when its column gets a new one.
        (EdgeKind::Field | EdgeKind::Format | EdgeKind::Dormant, Object::Column(_)) => spread
            .workspace
            .references(user)
            .iter()
            .any(|Reference { field, .. }| {
                same_name(
                    field
                        .variation
                        .as_ref()
                        .map_or(&field.name, |variation| &variation.column),
                    name,
                )
            }),
        _ => true,
    }
}

/// Whether a use outside reports keeps the old name: a composite model's, or a step of another query.
fn outlives(edge: &Edge, named: Object, renamed: Object, user: Object) -> bool {
    let step = matches!((named, user), (Object::Column(_), Object::Query(_)))
        && edge.kind != EdgeKind::Parameter;
    named == renamed && (edge.kind == EdgeKind::Remote || step)
}

/// Whether the user may pick the object by a string, which Desktop does not rewrite.
fn picks_by_string(edge: &Edge, renamed: Object, user: Object) -> bool {
    edge.kind == EdgeKind::CalculationItem
        || (!edge.certain
            && matches!(
                (renamed, user),
                (Object::Measure(_), Object::CalculationItem(_))
            ))
}
