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
            let Some(upstream) = workspace.upstream_model(table.model, server, database) else {
                continue;
            };
            self.composites.insert((upstream, table.model));
            for (origin, copy) in self.remote_objects(workspace, table, upstream) {
                self.graph
                    .link(origin, copy, Edge::certain(EdgeKind::Remote));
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
        let (mut readers, mut open) = (BTreeSet::from([model]), vec![model]);
        while let Some(read) = open.pop() {
            let composites = self
                .composites
                .range((read, ModelId(0))..=(read, ModelId(u32::MAX)));
            open.extend(
                composites
                    .map(|(_, composite)| *composite)
                    .filter(|composite| readers.insert(*composite)),
            );
        }
        readers
    }
}
