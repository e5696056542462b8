//! Links a composite model's objects to those that it reads from another open model.

use std::collections::BTreeSet;

use super::{Edge, EdgeKind, Lineage};
use crate::model::{ColumnKind, ModelId, Object, PartitionSource, TableId};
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

    /// Each object of `upstream` that a table reads, with the object that stands for it there.
    fn remote_objects(
        &self,
        workspace: &Workspace,
        table: TableId,
        upstream: ModelId,
    ) -> Vec<(Object, Object)> {
        let mut pairs = Vec::new();
        let entity =
            workspace[table]
                .partitions
                .iter()
                .find_map(|partition| match &partition.source {
                    PartitionSource::Entity { entity, .. } => Some(entity),
                    _ => None,
                });
        if let Some(origin) = self
            .names
            .table(upstream, entity.unwrap_or(&workspace[table].name))
        {
            pairs.push((origin.into(), table.into()));
            for (id, column) in workspace
                .columns(table)
                .filter(|(_, column)| column.kind == ColumnKind::Data)
            {
                pairs.extend(
                    self.names
                        .column(origin, &column.source_column)
                        .map(|it| (it.into(), id.into())),
                );
            }
        }
        for (id, _) in workspace.measures(table) {
            let calls = self
                .dax
                .of(id)
                .iter()
                .flat_map(|formula| formula.calls(&["EXTERNALMEASURE"]));
            let origins =
                calls.filter_map(|call| self.names.measure(upstream, &call.child(0)?.string()?));
            pairs.extend(origins.map(|origin| (origin.into(), id.into())));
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
