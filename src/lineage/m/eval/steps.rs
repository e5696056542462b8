//! The `Table` functions that keep a table's shape: they choose rows, or add, change and drop columns.
//!
//! Each gives None where an argument does not reduce to names, and the call is then not followed.

use std::sync::Arc;

use super::Evaluator;
use super::columns::Table;
use super::library::Arguments;
use super::value::{Leaf, Marks, Shape, Value};

impl Evaluator<'_> {
    pub(super) fn table_function(&mut self, name: &str, arguments: Arguments) -> Option<Value> {
        let (table, second) = (arguments.at(0), arguments.at(1));
        match name.strip_prefix("Table.").unwrap_or(name) {
            "Buffer" | "StopFolding" => Some(table.marked(Marks::BUFFERED)),
            // The last argument is what an empty table gives.
            "First" | "Last" if arguments.has(1) => Some(self.either(&[table, second])),
            "Max" | "Min" if arguments.has(2) => {
                let row = self.rows_by_columns(table, second);
                Some(self.either(&[row, arguments.at(2)]))
            }
            "First" | "Last" | "SingleRow" | "ToRecords" | "Range" | "RemoveRows"
            | "AlternateRows" | "ReverseRows" | "Repeat" | "InsertRows" | "ReplaceRows"
            | "ReplaceKeys" => Some(table),
            "SelectRows" | "FirstN" | "LastN" | "Skip" | "RemoveFirstN" | "RemoveLastN" => {
                Some(self.select_rows(table, second))
            }
            "Distinct"
            | "RemoveRowsWithErrors"
            | "SelectRowsWithErrors"
            | "Max"
            | "Min"
            | "MaxN"
            | "MinN" => Some(self.rows_by_columns(table, second)),
            "Sort" => Some(
                self.criteria(table, second)
                    .map_or(table, |(table, _)| table),
            ),
            "ReorderColumns" => Some(self.keep(table, second, arguments.has(2))),
            "FillDown" | "FillUp" | "AddKey" => Some(self.keep(table, second, false)),
            "TransformColumnTypes" => Some(self.set_types(arguments)),
            "TransformColumns" | "ReplaceErrorValues" => {
                self.transform_columns(arguments, name == "Table.TransformColumns")
            }
            "AddColumn" => self.add_column(arguments),
            "AddIndexColumn" => Some(
                self.with_column(table, second, Value::default())?
                    .marked(Marks::INDEXED),
            ),
            "AddRankColumn" => {
                let (table, rank) = self.criteria(table, arguments.at(2))?;
                self.with_column(table, second, rank)
            }
            "DuplicateColumn" => {
                let copy = self
                    .mention(table, &self.text(second)?, false)
                    .unwrap_or_default();
                self.with_column(table, arguments.at(2), copy)
            }
            "RenameColumns" => self.rename_columns(arguments),
            "RemoveColumns" => Some(self.remove_columns(arguments)),
            "SelectColumns" => Some(match self.names(second) {
                Some(names) => self.project(table, &names, arguments.has(2)),
                None => self.with_doubt(table),
            }),
            "ReplaceValue" => self.replace_value(arguments),
            "Column" => Some(
                self.mention(table, &self.text(second)?, false)
                    .unwrap_or_default(),
            ),
            "RowCount" | "ColumnCount" | "ColumnNames" | "ColumnsOfType" | "Schema" => {
                Some(Value::default())
            }
            "HasColumns" | "IsEmpty" => Some(Shape::Logical(None).into()),
            function => self.reshape(function, arguments),
        }
    }

    /// "step "Tidy" of Sales removed it".
    pub(super) fn cause(&self, deed: &str) -> Arc<str> {
        format!("{} {deed}", self.here()).into()
    }

    /// The table after a step that drops or touches columns from a computed list. Those that are left are unchanged.
    fn with_doubt(&mut self, table: Value) -> Value {
        self.add_table(Table {
            is_doubtful: true,
            ..self.edit(table)
        })
    }

    fn select_rows(&mut self, table: Value, condition: Value) -> Value {
        if !condition.is_function() {
            return table;
        }
        // Marks of the range on the table itself say nothing of this filter.
        let row = self.row_of(Value {
            marks: table.marks.without(Marks::START | Marks::END),
            ..table
        });
        let test = self.call_back(condition, &[row]);
        self.decides_rows(test);
        let blockers = [
            (Marks::BUFFERED, "Table.Buffer"),
            (Marks::INDEXED, "an index column"),
            (Marks::NATIVE, "a native query without EnableFolding"),
            (Marks::PARSED, "a step that parses a file"),
        ];
        let blocker = blockers
            .iter()
            .find(|(mark, _)| table.marks.any(*mark))
            .map(|(_, blocker)| *blocker);
        self.chosen_by_range(table, test.marks, blocker)
    }

    /// Notes that the rows of `table` are chosen by a value with those marks.
    pub(super) fn chosen_by_range(
        &mut self,
        mut table: Value,
        by: Marks,
        blocker: Option<&'static str>,
    ) -> Value {
        for (bound, rows) in [
            (Marks::START, Marks::ROWS_BY_START),
            (Marks::END, Marks::ROWS_BY_END),
        ] {
            if by.any(bound) {
                table = self.add_origin(table.marked(rows), Leaf::RangeFilter(blocker));
            }
        }
        table
    }

    fn rows_by_columns(&mut self, table: Value, columns: Value) -> Value {
        let (table, compared) = match self.criteria(table, columns) {
            Some(found) => found,
            None if columns.shape == Shape::Null => (table, self.all_columns(table)),
            None => (table, self.doubted(table)),
        };
        self.decides_rows(compared);
        table
    }

    /// The table, and what is compared, for criteria that are names or functions, each perhaps with an order.
    fn criteria(&mut self, table: Value, criteria: Value) -> Option<(Value, Value)> {
        let (mut edited, mut compared) = (self.edit(table), Value::default());
        let listed = self.items(criteria).unwrap_or_else(|| [criteria].into());
        self.spend(listed.len()).then_some(())?;
        for (index, criterion) in listed.iter().enumerate() {
            let key = self
                .items(*criterion)
                .and_then(|pair| pair.first().copied())
                .unwrap_or(*criterion);
            let value = match key.shape {
                Shape::Text(name) => self.take(&mut edited, table, &self.texts[name].clone()),
                Shape::Closure { .. } => {
                    let row = self.row_of(table);
                    self.call_back(key, &[row, row])
                }
                Shape::Library(_) | Shape::Number(_) if index > 0 => continue,
                _ => return None,
            };
            compared = self.fed(compared, value);
        }
        // A listing stays a place, so that a file can still be picked from it.
        Some((
            if matches!(table.shape, Shape::Place(_)) {
                table
            } else {
                self.add_table(edited)
            },
            compared,
        ))
    }

    /// Mentions a column that the step keeps, which from then on is known by name.
    pub(super) fn take(&mut self, edited: &mut Table, table: Value, name: &Arc<str>) -> Value {
        self.mention(table, name, false)
            .inspect(|value| edited.put(name, *value))
            .unwrap_or_default()
    }

    fn keep(&mut self, table: Value, columns: Value, is_lenient: bool) -> Value {
        let Some(names) = self.names(columns) else {
            return table;
        };
        let mut edited = self.edit(table);
        for name in &names {
            match self.mention(table, name, is_lenient) {
                Some(value) => edited.put(name, value),
                // `MissingField.UseNull` adds it.
                None => edited.is_doubtful |= is_lenient,
            }
        }
        self.add_table(edited)
    }

    fn set_types(&mut self, arguments: Arguments) -> Value {
        let table = arguments.at(0);
        let Some(types) = self.specifications(arguments.at(1)) else {
            return self.with_doubt(table);
        };
        let is_lenient = self.option(arguments.at(2), "MissingField").is_some();
        let mut edited = self.edit(table);
        for (name, _) in &types {
            match self.mention(table, name, is_lenient) {
                Some(value) if matches!(value.shape, Shape::Logical(_)) => {
                    edited.put(name, value.with(Shape::Opaque))
                }
                Some(value) => edited.put(name, value),
                None => edited.is_doubtful |= is_lenient,
            }
        }
        self.add_table(edited)
    }

    /// Each column comes with a function of its cell, or else with a value to put in place of errors.
    fn transform_columns(&mut self, arguments: Arguments, has_functions: bool) -> Option<Value> {
        let (table, is_lenient) = (arguments.at(0), arguments.has(3));
        let Some(changes) = self.specifications(arguments.at(1)) else {
            // Whichever columns are meant, each is computed from itself alone.
            self.call_all_back(&[arguments.at(1)], Value::default());
            return (!self.touched.marks.any(Marks::SOURCE)).then(|| self.with_doubt(table));
        };
        let mut edited = self.edit(table);
        for (name, rest) in &changes {
            let Some(cell) = self.mention(table, name, is_lenient) else {
                edited.is_doubtful |= is_lenient;
                continue;
            };
            let change = *rest.first()?;
            let changed = if has_functions {
                self.call_back(change, &[cell.marked(Marks::ROW)])
            } else {
                let cell = if self.reads_missing_column(cell) {
                    self.doubted(cell)
                } else {
                    cell
                };
                self.fed(cell, change)
            };
            let is_logical = matches!(changed.shape, Shape::Logical(_));
            edited.put(
                name,
                if is_logical {
                    changed.with(Shape::Opaque)
                } else {
                    changed
                },
            );
        }
        Some(self.add_table(edited))
    }

    fn reads_missing_column(&mut self, cell: Value) -> bool {
        !self.suspects.is_empty()
            && self
                .leaves([cell.inputs])
                .into_iter()
                .any(|(leaf, _)| matches!(leaf, Leaf::Missing(_)))
    }

    fn with_column(&mut self, table: Value, name: Value, value: Value) -> Option<Value> {
        let mut edited = self.edit(table);
        edited.put(&self.text(name)?, value);
        Some(self.add_table(edited))
    }

    fn add_column(&mut self, arguments: Arguments) -> Option<Value> {
        self.text(arguments.at(1))?;
        let row = self.row_of(arguments.at(0));
        let cell = self.call_back(arguments.at(2), &[row]);
        let is_typed = arguments.has(3) && matches!(cell.shape, Shape::Logical(_));
        self.with_column(
            arguments.at(0),
            arguments.at(1),
            if is_typed {
                cell.with(Shape::Opaque)
            } else {
                cell
            },
        )
    }

    fn rename_columns(&mut self, arguments: Arguments) -> Option<Value> {
        let (table, is_lenient) = (arguments.at(0), arguments.has(2));
        let pairs = self.specifications(arguments.at(1))?;
        let pairs: Vec<_> = pairs
            .into_iter()
            .map(|(old, rest)| Some((old, self.text(*rest.first()?)?)))
            .collect::<Option<_>>()?;
        let mut edited = self.edit(table);
        let values: Vec<_> = pairs
            .iter()
            .map(|(old, _)| self.mention(table, old, is_lenient))
            .collect();
        for (old, new) in &pairs {
            edited.remove(old, &self.cause(&format!("renamed it to \"{new}\"")));
        }
        for ((_, new), value) in pairs.iter().zip(values) {
            // If the old name is not there, a lenient step leaves a column that has the new name already.
            let kept = value.or_else(|| self.lookup(table, new, false).ok());
            edited.put(new, kept.unwrap_or_default());
        }
        Some(self.add_table(edited))
    }

    fn remove_columns(&mut self, arguments: Arguments) -> Value {
        let table = arguments.at(0);
        let Some(names) = self.names(arguments.at(1)) else {
            return self.with_doubt(table);
        };
        let (mut edited, cause) = (self.edit(table), self.cause("removed it"));
        for name in &names {
            self.mention(table, name, arguments.has(2));
            edited.remove(name, &cause);
        }
        self.add_table(edited)
    }

    /// Keeps only the named columns.
    pub(super) fn project(&mut self, table: Value, names: &[Arc<str>], is_lenient: bool) -> Value {
        let columns = names.iter().map(|name| {
            (
                name.clone(),
                self.mention(table, name, is_lenient).unwrap_or_default(),
            )
        });
        let columns = columns.collect();
        let selected = self.table_of(columns, Some(self.cause("did not select it")));
        self.after(selected, table)
    }

    fn replace_value(&mut self, arguments: Arguments) -> Option<Value> {
        let table = arguments.at(0);
        let row = self.row_of(table);
        let [old, new] = [1, 2].map(|index| match arguments.at(index) {
            function if matches!(function.shape, Shape::Closure { .. }) => {
                self.call_back(function, &[row])
            }
            data => data,
        });
        let Some(names) = self.names(arguments.at(4)) else {
            let is_data = self.computed(&[old, new]).inputs == Default::default();
            return is_data.then(|| self.with_doubt(table));
        };
        let mut edited = self.edit(table);
        for name in &names {
            let Some(cell) = self.mention(table, name, false) else {
                continue;
            };
            let replaced = self.call_back(arguments.at(3), &[cell, old, new]);
            edited.put(name, self.fed(cell, replaced.with(Shape::Opaque)));
        }
        Some(self.add_table(edited))
    }
}
