//! Links a composite model's objects to those that it reads from another open model.

use std::collections::BTreeSet;

use super::{Edge, EdgeKind, Lineage};
use crate::model::{ColumnKind, ModelId, Object, PartitionSource, Table, TableId};
use crate::workspace::Workspace;

impl Lineage {
    pub(super) fn link_remote(&mut self, workspace: &Workspace) {
        for (table, _) in workspace.all_tables() {
            let Some((server, database)) = self.m.remote_model(table) else {
                continue;
            };

            // Of several models of that name, any could be the one.
            let candidates = workspace.upstream_models(table.model, server, database);
            let edge = Edge {
                kind: EdgeKind::Remote,
                certain: candidates.len() == 1,
                step: None,
            };
            for upstream in candidates {
                self.composites.insert((upstream, table.model));
                for (origin, copy) in self.remote_objects(workspace, table, upstream) {
                    self.graph.link(origin, copy, edge.clone());
                }
            }
        }
    }

    /// Each object of `upstream` that a table reads, with its copy in the composite model.
    fn remote_objects(
        &self,
        workspace: &Workspace,
        table: TableId,
        upstream: ModelId,
    ) -> Vec<(Object, Object)> {
        let mut pairs = Vec::new();
        if let Some(origin) = self.names.table(upstream, remote_name(&workspace[table])) {
            pairs.push((origin.into(), table.into()));
            for (id, column) in workspace.columns(table) {
                if column.kind == ColumnKind::Data
                    && let Some(original) = self.names.column(origin, &column.source_column)
                {
                    pairs.push((original.into(), id.into()));
                }
            }
        }

        // The copy of a measure is written `EXTERNALMEASURE("name", type, "query")`.
        for (id, _) in workspace.measures(table) {
            let formulas = self.dax.of(id).iter();
            for call in formulas.flat_map(|formula| formula.calls(&["EXTERNALMEASURE"])) {
                if let Some(name) = call.child(0).and_then(|argument| argument.string())
                    && let Some(original) = self.names.measure(upstream, &name)
                {
                    pairs.push((original.into(), id.into()));
                }
            }
        }
        pairs
    }

    /// A model, and the open composite models that read it, however indirectly.
    pub(super) fn readers_of(&self, model: ModelId) -> BTreeSet<ModelId> {
        let mut readers = BTreeSet::from([model]);
        let mut pending = vec![model];
        while let Some(upstream) = pending.pop() {
            let pairs = (upstream, ModelId(0))..=(upstream, ModelId(u32::MAX));
            for &(_, composite) in self.composites.range(pairs) {
                if readers.insert(composite) {
                    pending.push(composite);
                }
            }
        }
        readers
    }
}

/// What a composite model's table is called in the model that it comes from.
fn remote_name(table: &Table) -> &str {
    for partition in &table.partitions {
        if let PartitionSource::Entity { entity, .. } = &partition.source {
            return entity;
        }
    }
    &table.name
}
