//! The `Table` functions that make a table, put tables together or turn one into another shape.

use std::sync::Arc;

use super::columns::Table;
use super::library::Arguments;
use super::value::{Leaf, Shape, Value};
use super::{Evaluator, Segment};

/// More columns than a model's table can have. A count above it is not followed.
const MOST_COLUMNS: f64 = 16_384.0;

impl Evaluator<'_> {
    pub(super) fn reshape(&mut self, function: &str, arguments: Arguments) -> Option<Value> {
        let (first, second) = (arguments.at(0), arguments.at(1));
        match function {
            "#table" => self.rows_to_table(second, first),
            "FromRows" => self.rows_to_table(first, second),
            "FromColumns" => {
                let lists = self.items(first)?;
                let names = self
                    .names(second)
                    .unwrap_or_else(|| numbered("Column", lists.len()));
                let columns = names
                    .into_iter()
                    .zip(lists.iter().map(|list| self.element(*list)))
                    .collect();
                Some(self.table_of(columns, None))
            }
            "FromList" => Some(self.list_to_table(arguments)),
            "FromValue" => {
                let value = self.element(first);
                Some(self.table_of(vec![("Value".into(), value)], None))
            }
            "FromRecords" | "Combine" => Some(self.add_table(Table {
                is_doubtful: arguments.has(1),
                ..Table::over(&[first], false)
            })),
            "PromoteHeaders" => Some(self.promote_headers(first)),
            "NestedJoin" | "FuzzyNestedJoin" | "AddJoinColumn" => {
                let (mut left, right) = self.join_keys(arguments);
                left.put(&self.text(arguments.at(4))?, right);
                Some(self.add_table(left))
            }
            "Join" | "FuzzyJoin" => {
                let (left, right) = self.join_keys(arguments);
                let left = self.add_table(left);
                Some(self.add_table(Table::over(&[left, right], true)))
            }
            "ExpandTableColumn" | "ExpandRecordColumn" => self.expand(arguments),
            "ExpandListColumn" => {
                let (mut edited, name) = (self.edit(first), self.text(second)?);
                let list = self.take(&mut edited, first, &name);
                self.decides_rows(list);
                edited.put(&name, self.element(list));
                Some(self.add_table(edited))
            }
            "AggregateTableColumn" => self.aggregate(arguments),
            "SplitColumn" => self.split_column(arguments),
            "CombineColumns" => {
                let (names, new) = (self.names(second)?, self.text(arguments.at(3))?);
                let (mut edited, merged) =
                    self.consume(first, &names, "merged it into another column");
                edited.put(&new, self.call_back(arguments.at(2), &[merged]));
                Some(self.add_table(edited))
            }
            "Group" => self.group(arguments),
            "Pivot" => self.pivot(arguments),
            "Unpivot" => {
                let names = self.names(second)?;
                let (edited, values) = self.consume(first, &names, "unpivoted it");
                self.unpivoted(edited, values, arguments)
            }
            "UnpivotOtherColumns" => self.unpivot_others(arguments),
            "Transpose" => {
                let all = self.all_columns(first);
                Some(self.doubted(all))
            }
            "Cube.Transform" => self.transform_cube(first, second),
            _ => None,
        }
    }

    fn rows_to_table(&mut self, rows: Value, columns: Value) -> Option<Value> {
        let Some(names) = self.names(columns) else {
            return (!self.is_collection(rows) || rows.inputs == Default::default())
                .then_some(rows.with(Shape::Opaque));
        };
        let written = self.items(rows).unwrap_or_else(|| [rows].into());
        let is_data = rows.inputs == Default::default();
        if !is_data && !self.spend(written.len().saturating_mul(names.len())) {
            return None;
        }
        let mut columns = Vec::new();
        for (index, name) in names.into_iter().enumerate() {
            let cell = |row: &Value| {
                self.items(*row)
                    .map_or(Some(*row), |cells| cells.get(index).copied())
            };
            let cells: Vec<Value> = written
                .iter()
                .take_while(|_| !is_data)
                .filter_map(cell)
                .collect();
            // Where rows are not written out, which of their items is in this column is not known.
            let column = self.either(&cells);
            let is_written = written
                .first()
                .is_some_and(|row| matches!(row.shape, Shape::List(_)));
            columns.push((
                name,
                if is_written && !is_data {
                    column
                } else {
                    self.doubted(column.with(Shape::Opaque))
                },
            ));
        }
        Some(self.table_of(columns, None))
    }

    fn list_to_table(&mut self, arguments: Arguments) -> Value {
        let item = self.element(arguments.at(0));
        let names = self
            .names(arguments.at(2))
            .unwrap_or_else(|| numbered("Column", 1));
        if matches!(arguments.at(1).shape, Shape::Closure { .. }) || names.len() > 1 {
            return self.call_back(arguments.at(1), &[item]).with(Shape::Opaque);
        }
        let mut table = Table::over(&[item.with(Shape::Opaque)], false);
        names.iter().for_each(|name| table.put(name, item));
        self.add_table(table)
    }

    /// The new names are in the data, so each is looked for in the sheets or files that the columns came from.
    fn promote_headers(&mut self, table: Value) -> Value {
        let (columns, mut parts) = self.contents(table);
        let inputs: Vec<_> = columns.iter().map(|(_, column)| column.inputs).collect();
        let mut places: Vec<usize> = Vec::new();
        for (leaf, _) in self.leaves(inputs) {
            match leaf {
                Leaf::Place(place) => places.extend(match &self.trace.places[place] {
                    column if matches!(column.segment, Segment::Column(_)) => column.parent,
                    _ => Some(place),
                }),
                Leaf::Lost(_) => parts.push(Value {
                    inputs: self.leaf(leaf),
                    ..Value::default()
                }),
                _ => {}
            }
        }
        let is_split = places
            .iter()
            .any(|place| !parts.iter().any(|part| part.shape == Shape::Place(*place)));
        places.extend(parts.iter().filter_map(|part| {
            if let Shape::Place(place) = part.shape {
                Some(place)
            } else {
                None
            }
        }));
        places.sort();
        places.dedup();
        // A folder's listing gives the file's name, but none of its headers.
        let is_content = |place: &usize| self.is_file_content(*place);
        if places.iter().any(is_content) {
            places.retain(is_content);
        }
        parts.retain(|part| !matches!(part.shape, Shape::Place(_)));
        parts.extend(
            places
                .into_iter()
                .map(|place| self.place_value(place))
                .collect::<Vec<_>>(),
        );
        parts.extend(parts.is_empty().then(Value::default));
        self.add_table(Table::over(&parts, is_split))
    }

    /// The two tables of a join. Their keys decide its rows.
    fn join_keys(&mut self, arguments: Arguments) -> (Table, Value) {
        let [left, right] = [0, 2].map(|side| {
            let (table, mut edited) = (arguments.at(side), self.edit(arguments.at(side)));
            match self.names(arguments.at(side + 1)) {
                Some(keys) => keys.iter().for_each(|key| {
                    let key = self.take(&mut edited, table, key);
                    self.decides_rows(key);
                }),
                None => {
                    let any = self.doubted(table);
                    self.decides_rows(any);
                }
            }
            edited
        });
        let right = self.add_table(right);
        (left, self.after(right, arguments.at(2)))
    }

    /// The table without some columns, and a value that they all flow into.
    fn consume(&mut self, table: Value, names: &[Arc<str>], deed: &str) -> (Table, Value) {
        let (mut edited, cause) = (self.edit(table), self.cause(deed));
        let values: Vec<Value> = names
            .iter()
            .filter_map(|name| self.mention(table, name, false))
            .collect();
        names.iter().for_each(|name| edited.remove(name, &cause));
        (
            edited,
            if let [only] = values[..] {
                only
            } else {
                self.computed(&values)
            },
        )
    }

    fn expand(&mut self, arguments: Arguments) -> Option<Value> {
        let name = self.text(arguments.at(1))?;
        let inner_names = self.names(arguments.at(2));
        let new_names = if arguments.has(3) {
            self.names(arguments.at(3))
        } else {
            inner_names.clone()
        };
        let (mut edited, nested) = self.consume(arguments.at(0), &[name], "expanded it");
        let (Some(inner_names), Some(new_names)) = (inner_names, new_names) else {
            // "Combine files" expands whatever columns its sample has, under their own names.
            let keeps_names = !arguments.has(3) || arguments.at(2) == arguments.at(3);
            let reason = format!(
                "{} computes the names of the columns that it expands",
                self.here()
            );
            let inner = if keeps_names {
                nested
            } else {
                self.lost(reason, nested)
            };
            let outer = self.add_table(edited);
            return Some(self.add_table(Table {
                is_doubtful: true,
                ..Table::over(&[outer, inner], true)
            }));
        };
        for (inner, new) in inner_names.iter().zip(&new_names) {
            // A name that the nested table lacks gives nulls.
            edited.put(new, self.mention(nested, inner, true).unwrap_or_default());
        }
        Some(self.add_table(edited))
    }

    fn aggregate(&mut self, arguments: Arguments) -> Option<Value> {
        let (name, aggregations) = (
            self.text(arguments.at(1))?,
            self.specifications(arguments.at(2))?,
        );
        let (mut edited, nested) = self.consume(arguments.at(0), &[name], "aggregated it");
        for (inner, rest) in aggregations {
            let column = self.mention(nested, &inner, false).unwrap_or_default();
            edited.put(
                &self.text(*rest.get(1)?)?,
                self.call_back(*rest.first()?, &[column]),
            );
        }
        Some(self.add_table(edited))
    }

    fn split_column(&mut self, arguments: Arguments) -> Option<Value> {
        let name = self.text(arguments.at(1))?;
        let new_names = match arguments.at(3).shape {
            Shape::Number(count) if count <= MOST_COLUMNS => {
                Some(numbered(&format!("{name}."), count as usize))
            }
            _ => self.names(arguments.at(3)),
        };
        let (mut edited, whole) = self.consume(arguments.at(0), &[name], "split it");
        let piece = self
            .call_back(arguments.at(2), &[whole])
            .with(Shape::Opaque);
        let Some(new_names) = new_names.filter(|names| self.spend(names.len())) else {
            let others = self.add_table(edited);
            return Some(self.add_table(Table::over(&[others, piece], true)));
        };
        new_names.iter().for_each(|new| edited.put(new, piece));
        Some(self.add_table(edited))
    }

    fn group(&mut self, arguments: Arguments) -> Option<Value> {
        let table = arguments.at(0);
        let (keys, aggregations) = (
            self.names(arguments.at(1))?,
            self.specifications(arguments.at(2))?,
        );
        let mut columns = Vec::new();
        for key in keys {
            let value = self.mention(table, &key, false).unwrap_or_default();
            self.decides_rows(value);
            columns.push((key, value));
        }
        let rows = self.row_of(table);
        for (name, rest) in aggregations {
            let value = self.call_back(*rest.first()?, &[rows]);
            columns.push((
                name,
                if matches!(value.shape, Shape::Logical(_)) {
                    value.with(Shape::Opaque)
                } else {
                    value
                },
            ));
        }
        Some(self.table_of(columns, Some(self.cause("grouped the rows without it"))))
    }

    fn pivot(&mut self, arguments: Arguments) -> Option<Value> {
        let names = [self.text(arguments.at(2))?, self.text(arguments.at(3))?];
        let (mut edited, cell) = self.consume(arguments.at(0), &names, "pivoted it");
        let cell = cell.with(Shape::Opaque);
        if let Some(new_names) = self.names(arguments.at(1)) {
            new_names.iter().for_each(|new| edited.put(new, cell));
            return Some(self.add_table(edited));
        }
        let others = self.add_table(edited);
        Some(self.add_table(Table::over(&[others, cell], true)))
    }

    fn unpivot_others(&mut self, arguments: Arguments) -> Option<Value> {
        let (table, keys) = (arguments.at(0), self.names(arguments.at(1))?);
        let (mut kept, mut others) = (
            Table {
                closed_by: Some(self.cause("unpivoted it")),
                ..Table::default()
            },
            self.edit(table),
        );
        for key in &keys {
            // The step does not fail on a name that is not there.
            kept.put(key, self.mention(table, key, true).unwrap_or_default());
            others.remove(key, key);
        }
        let others = self.add_table(others);
        let values = self.all_columns(others);
        self.unpivoted(kept, values, arguments)
    }

    fn unpivoted(
        &mut self,
        mut table: Table,
        values: Value,
        arguments: Arguments,
    ) -> Option<Value> {
        table.put(&self.text(arguments.at(2))?, values.with(Shape::Opaque));
        table.put(&self.text(arguments.at(3))?, values);
        Some(self.add_table(table))
    }

    /// Each transform adds attributes of a dimension, or a measure, under new names.
    fn transform_cube(&mut self, cube: Value, transforms: Value) -> Option<Value> {
        let mut edited = self.edit(cube);
        for transform in self
            .items(transforms)
            .filter(|items| self.spend(items.len()))?
            .iter()
        {
            let parts = self.items(*transform)?;
            let Shape::Library(function) = parts.first()?.shape else {
                return None;
            };
            let (members, names) = match (&*self.texts[function], &parts[1..]) {
                ("Cube.AddAndExpandDimensionColumn", &[_, members, names]) => (members, names),
                ("Cube.AddMeasureColumn", &[name, measure]) => (measure, name),
                ("Cube.ApplyParameter", _) => continue,
                _ => return None,
            };
            for (member, name) in self.names(members)?.iter().zip(&self.names(names)?) {
                edited.put(name, self.mention(cube, member, false).unwrap_or_default());
            }
        }
        Some(self.add_table(edited))
    }
}

fn numbered(stem: &str, count: usize) -> Vec<Arc<str>> {
    (1..=count)
        .map(|number| format!("{stem}{number}").into())
        .collect()
}
