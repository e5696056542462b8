//! Loads a query's result into a table of the model, column by column.

use std::sync::Arc;

use super::columns::{Absent, Slot, Table};
use super::value::{Leaf, Marks, Shape, Value};
use super::{Evaluator, Loaded, Segment, Use};
use crate::lineage::EdgeKind;
use crate::lineage::m::{ColumnTrace, MissingColumn, RangeUse, Traced};
use crate::model::{ColumnId, ColumnKind, StorageMode, TableId};

/// The compatibility level from which Desktop's models hold the M of a DirectQuery table.
const M_RUNS_DIRECTLY_FROM: u32 = 1500;

impl Evaluator<'_> {
    /// Gives the value that other queries see. It knows the loaded columns, so that no search goes past them.
    pub(super) fn load(&mut self, table: TableId, result: Value) -> Value {
        // The table's own columns are traced even if its steps spent the budget.
        self.budget.query_steps = crate::limits::FOLDING_STEPS;
        self.note_result(result);
        let mut loaded = Table {
            is_loaded: true,
            ..Table::over(&[result], false)
        };
        let is_typed_unseen =
            matches!(result.shape, Shape::Table(id) if self.tables[id].is_doubtful);
        for (id, column) in self
            .workspace
            .columns(table)
            .filter(|(_, column)| column.kind == ColumnKind::Data)
        {
            let name: Arc<str> = if column.source_column.is_empty() {
                &column.name
            } else {
                &column.source_column
            }
            .as_str()
            .into();
            let trace = match self.lookup(result, &name, true) {
                Ok(value) => {
                    loaded.named.insert(name, Slot::Loaded(value, id));
                    let untyped_logical =
                        matches!(value.shape, Shape::Logical(_)) && !is_typed_unseen;
                    ColumnTrace {
                        traced: self.trace_column(id, value),
                        untyped_logical,
                    }
                }
                Err(absent) => ColumnTrace {
                    traced: self.absent_column(id, &name, absent, result),
                    untyped_logical: false,
                },
            };
            self.trace.columns.push((id, trace));
        }
        // A query that loads a list or a navigation table is still that to the queries that use it.
        let is_listing = ["Kind", "Folder Path"]
            .iter()
            .any(|name| loaded.named.get(name).is_some());
        let is_table = match result.shape {
            Shape::Place(_) => !is_listing,
            shape => matches!(shape, Shape::Table(_) | Shape::Either(_) | Shape::Opaque),
        };
        if is_table {
            Value {
                origin: result.origin,
                marks: result.marks,
                ..self.add_table(loaded)
            }
        } else {
            result
        }
    }

    fn trace_column(&mut self, column: ColumnId, value: Value) -> Traced {
        let (mut has_column, mut has_whole, mut lost) = (false, false, None);
        for (leaf, certain) in self.leaves([value.inputs]) {
            match leaf {
                Leaf::Place(place) => {
                    let found = &self.trace.places[place];
                    let is_column = matches!(found.segment, Segment::Column(_));
                    (has_column, has_whole) = (has_column || is_column, has_whole || !is_column);
                    let step = found
                        .step
                        .clone()
                        .filter(|_| found.query == self.query_id());
                    self.trace.uses.push(Use {
                        place,
                        user: column.into(),
                        kind: EdgeKind::Value,
                        certain,
                        step,
                    });
                }
                Leaf::Lost(reason) => lost = lost.or_else(|| Some(self.texts[reason].clone())),
                Leaf::Missing(suspect) => {
                    lost.get_or_insert_with(|| {
                        "it is computed from a column that is not there".into()
                    });
                    self.trace
                        .missing
                        .extend(certain.then(|| self.suspects[suspect].clone()));
                }
                _ => {}
            }
        }
        match lost {
            Some(reason) => Traced::ToQuery(reason),
            None if has_column => Traced::ToSourceColumns,
            None if has_whole => Traced::ToQuery(
                "it is made from a whole table or file, and no step names a column".into(),
            ),
            None => Traced::NoSource,
        }
    }

    fn absent_column(
        &mut self,
        column: ColumnId,
        name: &Arc<str>,
        absent: Absent,
        result: Value,
    ) -> Traced {
        // An older model keeps a DirectQuery table's M compiled to SQL, whose names need not be those of the M.
        let is_old = self.workspace[column.table.model]
            .compatibility_level
            .is_some_and(|level| level < M_RUNS_DIRECTLY_FROM);
        let is_compiled =
            is_old && self.workspace[column.table].mode() != Some(StorageMode::Import);
        match absent {
            Absent(Some(cause)) if !is_compiled => {
                self.trace.missing.push(MissingColumn {
                    column: Some(column),
                    ..self.missing(name, cause.clone())
                });
                Traced::ToQuery(cause)
            }
            _ if result.marks.any(Marks::SOURCE | Marks::UNREAD) => {
                Traced::ToQuery("no step was found that makes it".into())
            }
            _ => Traced::NoSource,
        }
    }

    fn note_result(&mut self, result: Value) {
        let filters_on_both =
            result.marks.any(Marks::ROWS_BY_START) && result.marks.any(Marks::ROWS_BY_END);
        let (mut calls, mut range) = (
            Vec::new(),
            RangeUse {
                filters_on_both,
                ..RangeUse::default()
            },
        );
        let mut folds = false;
        for (leaf, _) in self.leaves([result.origin]) {
            match leaf {
                Leaf::Call(call) => calls.push(call),
                Leaf::Bound {
                    is_start: true,
                    operator,
                } => range.start.push(operator),
                Leaf::Bound { operator, .. } => range.end.push(operator),
                Leaf::RangeFilter(None) => folds = true,
                Leaf::RangeFilter(blocker) => range.not_folding_after = blocker,
                _ => {}
            }
        }
        range.not_folding_after.take_if(|_| folds);
        self.trace.results.push(Loaded {
            query: self.query,
            calls,
            range,
        });
    }
}
