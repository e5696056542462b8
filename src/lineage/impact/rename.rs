//! What a rename in Power BI Desktop breaks. Desktop rewrites the model's DAX and the report that
//! is open with it. Everything else goes on asking for the old name.

use super::Effect;
use super::harm::Harm;
use super::propagation::{Propagation, steps_across};
use crate::lineage::query::Step;
use crate::lineage::{Dependency, Edge, EdgeKind};
use crate::model::{Connection, ModelId, Object, Reference, ReportId};
use crate::text::same_name;
use crate::workspace::Workspace;

/// The report that Desktop opens with a model: its only local one, or else the one of its name.
pub(super) fn own_report(workspace: &Workspace, model: ModelId) -> Option<ReportId> {
    let local: Vec<_> = workspace
        .reports_of(model)
        .filter(|(_, report)| matches!(report.connection, Connection::Local(_)))
        .collect();
    if let [(only, _)] = local[..] {
        return Some(only);
    }

    local
        .iter()
        .find(|(_, report)| report.name == workspace[model].name)
        .map(|(id, _)| *id)
}

impl Propagation<'_> {
    /// The steps to the objects that keep the old name.
    pub(super) fn first_steps_of_rename(&self, renamed: Object) -> Vec<Step<Harm>> {
        let Some(model) = renamed.model() else {
            return Vec::new();
        };
        let graph = &self.lineage.graph;
        let own_report = own_report(self.workspace, model);
        let is_in_other_report = |user: Object| {
            user.report()
                .is_some_and(|report| Some(report) != own_report)
        };

        // To whatever keeps the old name, the object is gone.
        let start = Step::start(renamed, Harm::new(Effect::Removed));
        let mut steps = Vec::new();
        for (user, edge) in graph.users(renamed) {
            let keeps_old_name = if is_in_other_report(user) {
                self.writes_name(user, edge, renamed)
            } else {
                is_in_other_model_or_query(user, edge, renamed)
            };
            if keeps_old_name {
                steps.extend(steps_across(&start, user, edge));
            } else if picks_by_string(user, edge, renamed) {
                let harm = Harm::new(Effect::MayAlter).only_possible();
                steps.push(start.to(user, Dependency::CONTAINMENT, harm));
            }
        }

        // Reports name a field with its table, so renaming a table renames each of its fields.
        if matches!(renamed, Object::Table(_)) {
            for &field in graph.children(renamed) {
                for (user, edge) in graph.users(field) {
                    if is_in_other_report(user) && self.writes_table_name(user, edge, field) {
                        steps.extend(steps_across(&start, user, edge));
                    }
                }
            }
        }
        steps
    }

    /// Whether a report object that uses an object has that object's name written in it.
    fn writes_name(&self, user: Object, edge: &Edge, used: Object) -> bool {
        match (edge.kind, used) {
            (EdgeKind::WholeTable, _) => false,
            // It may name only a hierarchy's level, which keeps its name when its column does not.
            (EdgeKind::Field | EdgeKind::Format | EdgeKind::Dormant, Object::Column(_)) => {
                let name = &self.lineage.graph.node(used).name;
                self.workspace
                    .references(user)
                    .iter()
                    .any(|reference| same_name(written_field_name(reference), name))
            }
            _ => true,
        }
    }

    /// Whether a report object that uses a field has the name of the field's table written in it.
    fn writes_table_name(&self, user: Object, edge: &Edge, field: Object) -> bool {
        match edge.kind {
            EdgeKind::WholeTable => false,
            // DAX may write `[Units]` as well as `Orders[Units]`.
            EdgeKind::Dax => self.lineage.dax.of(user).iter().any(|formula| {
                formula.references.iter().any(|reference| {
                    reference.target == field && formula.tree.get(reference.node).table().is_some()
                })
            }),
            _ => true,
        }
    }
}

/// For a part of a date, such as its year, this is the name of the date column.
fn written_field_name(reference: &Reference) -> &str {
    match &reference.field.variation {
        Some(variation) => &variation.column,
        None => &reference.field.name,
    }
}

/// Whether the use is a composite model's, or that of a step in another query.
fn is_in_other_model_or_query(user: Object, edge: &Edge, used: Object) -> bool {
    let is_query_step = matches!((used, user), (Object::Column(_), Object::Query(_)))
        && edge.kind != EdgeKind::Parameter;
    edge.kind == EdgeKind::Remote || is_query_step
}

/// Whether the user may pick the object by a string, which Desktop does not rewrite.
fn picks_by_string(user: Object, edge: &Edge, used: Object) -> bool {
    let may_compare_measure_name = !edge.certain
        && matches!(
            (used, user),
            (Object::Measure(_), Object::CalculationItem(_))
        );
    edge.kind == EdgeKind::CalculationItem || may_compare_measure_name
}
