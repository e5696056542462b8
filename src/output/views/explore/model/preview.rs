//! The first stored rows of a table. Nothing keeps them: they are read for each request.

use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DataType, Object, ObjectId};
use crate::privacy::values;
use crate::read::FileSource;

const ROWS: usize = 100;

#[apply(json_output)]
pub(crate) struct TablePreview {
    pub columns: Vec<PreviewHeading>,
    /// A blank is None, and so is each value of a column that could not be read.
    pub rows: Vec<Vec<Option<String>>>,
    /// How many rows the table holds.
    pub total: u64,
}

#[apply(json_output)]
pub(crate) struct PreviewHeading {
    pub name: String,
    pub numeric: bool,
    /// Why its values could not be read.
    pub problem: Option<String>,
}

impl TablePreview {
    pub fn read(cx: &WorkspaceContext, files: &dyn FileSource, id: ObjectId) -> Result<Self> {
        let Some(Object::Table(table)) = cx.lineage.graph.by_id(id).map(|node| node.object) else {
            return Err(Error::new(
                ErrorCode::Usage,
                "That table is no longer in the model. Pick another.",
            ));
        };
        let (model, stored) = (&cx.workspace[table.model], &cx.workspace[table]);
        let columns = values::preview(files, model, &stored.name, ROWS, &|_| {})?.columns;
        let count = columns
            .iter()
            .map(|column| column.values.len())
            .max()
            .unwrap_or(0);
        let row = |row| {
            columns
                .iter()
                .map(|column| column.values.get(row).cloned().flatten())
                .collect()
        };
        let rows = (0..count).map(row).collect();
        let is_numeric = |name: &str| {
            let data_type = cx
                .lineage
                .names
                .column(table, name)
                .map(|column| cx.workspace[column].data_type);
            matches!(
                data_type,
                Some(DataType::Int64 | DataType::Double | DataType::Decimal)
            )
        };
        let columns = columns.into_iter().map(|column| PreviewHeading {
            numeric: is_numeric(&column.name),
            name: column.name,
            problem: column.unreadable,
        });
        Ok(Self {
            columns: columns.collect(),
            rows,
            total: stored.rows.unwrap_or(count as u64),
        })
    }
}
