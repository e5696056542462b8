//! What makes a model large: its tables and their largest columns, for a treemap and a ranking.

use std::cmp::Reverse;

use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::Usage;
use crate::model::{ColumnId, ObjectId, TableId};
use crate::output::views::ObjectRef;
use crate::output::views::explore::model_of;

/// Anything past these is too small to see.
const MOST_TABLES: usize = 40;
const MOST_COLUMNS: usize = 200;

/// Sizes are bytes in memory. A file without stored data has no tables here.
#[apply(json_output)]
#[derive(Default)]
pub(crate) struct ModelSizes {
    /// All the model's tables together.
    pub bytes: f64,
    /// The columns that nothing in the open files needs.
    pub unused_bytes: f64,
    /// The largest first.
    pub tables: Vec<TableSize>,
}

#[apply(json_output)]
pub(crate) struct TableSize {
    pub object: ObjectRef,
    pub bytes: f64,
    /// The largest first. What they leave of `bytes` is in smaller columns and in hierarchies.
    pub columns: Vec<ColumnBytes>,
}

#[apply(json_output)]
pub(crate) struct ColumnBytes {
    pub object: ObjectRef,
    pub bytes: f64,
    pub unused: bool,
}

impl ModelSizes {
    pub fn new(cx: &WorkspaceContext, model: ObjectId) -> Self {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *cx;
        let Some(model) = model_of(&lineage.graph, model) else {
            return Self::default();
        };
        let tables = largest_first(
            workspace
                .tables(model)
                .map(|(id, table)| (id, table.bytes())),
        );
        let columns = largest_first(
            workspace
                .model_columns(model)
                .map(|(id, column)| (id, column.bytes())),
        );
        let unused =
            |id: ColumnId| matches!(lineage.usage(id), Some(Usage::Unused | Usage::UsedByUnused));
        let column = |&(id, bytes): &(ColumnId, f64)| ColumnBytes {
            object: ObjectRef::new(&lineage.graph, id),
            bytes,
            unused: unused(id),
        };
        let table = |&(id, bytes): &(TableId, f64)| TableSize {
            object: ObjectRef::new(&lineage.graph, id),
            bytes,
            columns: columns
                .iter()
                .take(MOST_COLUMNS)
                .filter(|(column, _)| column.table == id)
                .map(column)
                .collect(),
        };
        Self {
            bytes: tables.iter().map(|(_, bytes)| bytes).sum(),
            unused_bytes: columns
                .iter()
                .filter(|(id, _)| unused(*id))
                .map(|(_, bytes)| bytes)
                .sum(),
            tables: tables.iter().take(MOST_TABLES).map(table).collect(),
        }
    }
}

fn largest_first<T>(sizes: impl Iterator<Item = (T, Option<u64>)>) -> Vec<(T, f64)> {
    let mut known: Vec<(T, u64)> = sizes
        .filter_map(|(id, bytes)| Some((id, bytes.filter(|bytes| *bytes > 0)?)))
        .collect();
    known.sort_by_key(|(_, bytes)| Reverse(*bytes));
    known
        .into_iter()
        .map(|(id, bytes)| (id, bytes as f64))
        .collect()
}
