//! A report that is paired with no model holds what it names in every model that it could belong to.

use foldhash::{HashMap, HashSet};

use super::{Resolver, edge_kind, owners};
use crate::lineage::{Edge, EdgeKind, Graph, Names};
use crate::model::{Field, ModelId, Object, ReportId};
use crate::workspace::Workspace;

/// A report could belong to a model that has at least one in this many of its fields. Unrelated
/// models often share a few names, such as `Date[Year]`, but a report that works shares nearly all.
const ONE_FIELD_IN: usize = 3;

/// Which open models each unpaired report could belong to.
#[derive(Default)]
pub(crate) struct PossiblePairs {
    models: HashMap<ReportId, Vec<ModelId>>,
    reports: HashMap<ModelId, Vec<ReportId>>,
}

impl PossiblePairs {
    /// Also adds a possible edge from each field of such a model to where the report names it.
    pub(in crate::lineage) fn link(
        workspace: &Workspace,
        names: &Names,
        graph: &mut Graph,
    ) -> Self {
        let mut pairs = Self::default();
        for (report, _) in workspace
            .reports()
            .filter(|(report, _)| workspace.model_of(*report).is_none())
        {
            let uses = uses_of_model_fields(workspace, report);
            let fields: HashSet<&Field> = uses.iter().map(|(_, field, _)| *field).collect();

            for model in workspace.possible_models(report) {
                let resolver = Resolver {
                    workspace,
                    names,
                    model: Some(model),
                    report: Some(report),
                };
                let found = fields
                    .iter()
                    .filter(|field| !resolver.resolve(field).objects.is_empty());
                if found.count() * ONE_FIELD_IN < fields.len() {
                    continue;
                }

                pairs.models.entry(report).or_default().push(model);
                pairs.reports.entry(model).or_default().push(report);
                for &(owner, field, kind) in &uses {
                    for object in resolver.resolve(field).objects {
                        graph.link(object, owner, Edge::possible(kind));
                    }
                }
            }
        }
        pairs
    }

    pub fn models_of(&self, report: ReportId) -> &[ModelId] {
        self.models.get(&report).map_or(&[], Vec::as_slice)
    }

    pub fn reports_of(&self, model: ModelId) -> &[ReportId] {
        self.reports.get(&model).map_or(&[], Vec::as_slice)
    }
}

/// Each use of a field that is not one of the report's own measures, with what uses it and how.
fn uses_of_model_fields(
    workspace: &Workspace,
    report: ReportId,
) -> Vec<(Object, &Field, EdgeKind)> {
    let mut uses = Vec::new();
    for owner in owners(workspace, report) {
        for reference in workspace.references(owner) {
            if let Some(kind) = edge_kind(reference.class)
                && !reference.field.extension
            {
                uses.push((owner, &reference.field, kind));
            }
        }
    }
    uses
}
