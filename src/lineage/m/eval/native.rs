//! Queries in a source's own language.

use std::sync::Arc;

use super::columns::{Slot, Table};
use super::library::Arguments;
use super::value::{Marks, Shape, Value};
use super::{Evaluator, Segment, Use};
use crate::lineage::EdgeKind;
use crate::lineage::m::{HOLE_END, HOLE_START};
use crate::syntax::sql::{self, ColumnRef, Output, UNKNOWN};

impl Evaluator<'_> {
    /// `Value.NativeQuery(target, text, parameters, options)`.
    pub(super) fn native_query(&mut self, arguments: Arguments) -> Value {
        let given = self.computed(arguments.0.get(1..).unwrap_or_default());
        let fed_by = self.feeding_query(given);
        let mut result =
            self.for_each_choice(arguments.at(0), &|this, target| match target.shape {
                Shape::Place(place) => {
                    let call = &mut this.trace.calls[this.trace.places[place].call].facts;
                    call.fed_by = call.fed_by.or(fed_by.filter(|query| *query != call.query));
                    this.run_native(target, place, arguments.at(1))
                }
                _ => this.unfollowed("Value.NativeQuery", &[target]),
            });
        if self
            .option(arguments.at(3), "EnableFolding")
            .is_some_and(|folds| folds.shape != Shape::Logical(Some(false)))
        {
            result.marks = result.marks.without(Marks::NATIVE);
        }
        let result = self.after(
            result,
            Value {
                marks: given.marks.without(Marks::START | Marks::END),
                ..given
            },
        );
        self.chosen_by_range(result, given.marks, None)
    }

    /// Calls a function that a source gave: one of the database's own, or the runner of `Databricks.Query`.
    pub(super) fn call_place(
        &mut self,
        function: Value,
        place: usize,
        arguments: &[Value],
    ) -> Value {
        if self.trace.calls[self.trace.places[place].call]
            .facts
            .function
            .ends_with(".Query")
        {
            return self.native_query(Arguments(&[&[function], arguments].concat()));
        }
        let given = self.computed(arguments);
        let result = self.after(
            function,
            Value {
                marks: given.marks.without(Marks::START | Marks::END),
                ..given
            },
        );
        self.chosen_by_range(result, given.marks, None)
    }

    pub(super) fn run_native(&mut self, target: Value, place: usize, text: Value) -> Value {
        let written = self.written(text);
        let call = &mut self.trace.calls[self.trace.places[place].call];
        let is_kusto = call.connector.is_some_and(|connector| {
            connector.argument("cluster").is_some()
                || connector.function == "AzureResourceGraph.Query"
        });
        if is_kusto && written.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return self.descend(target, place, Segment::Item(written.to_string()));
        }
        call.facts.native_queries.push(written.clone());
        let is_followed = call
            .connector
            .is_none_or(|connector| connector.category != "olap");
        let result = if is_followed && self.spend(written.len() / 16) {
            let read = if is_kusto {
                sql::kusto::read
            } else {
                sql::read
            };
            self.native_result(target, place, &read(&without_holes(&written)), !is_kusto)
        } else {
            self.lost(self.unfollowed_query(), target)
        };
        self.after(result, target).marked(if is_kusto {
            Marks::default()
        } else {
            Marks::NATIVE
        })
    }

    fn unfollowed_query(&self) -> String {
        format!(
            "{} runs a native query that could not be followed",
            self.here()
        )
    }

    /// An SQL server may change the case of the names that it returns.
    fn native_result(
        &mut self,
        target: Value,
        place: usize,
        statement: &sql::Statement,
        ignores_case: bool,
    ) -> Value {
        let lost = self.lost(self.unfollowed_query(), target);
        let table = |name: &String| match name.contains(UNKNOWN) {
            true => lost,
            false => self.descend(target, place, Segment::SqlTable(name.clone())),
        };
        let tables: Vec<Value> = statement.tables.iter().map(table).collect();
        let Some(select) = &statement.select else {
            return lost;
        };
        let column = |this: &mut Self, found: &ColumnRef| match found.name.contains(UNKNOWN) {
            true => Value::default(),
            false => {
                let value = this.column_of(tables[found.table], &found.name.as_str().into());
                if found.certain {
                    value
                } else {
                    this.doubted(value)
                }
            }
        };
        for (kind, references) in [
            (EdgeKind::Rows, &statement.row_inputs),
            (EdgeKind::Mention, &statement.mentions),
        ] {
            for found in references {
                if let Shape::Place(place) = column(self, found).shape {
                    let (user, step) = (self.query_id().into(), self.step.clone());
                    self.trace.uses.push(Use {
                        place,
                        user,
                        kind,
                        certain: found.certain,
                        step,
                    });
                }
            }
        }
        let mut parts: Vec<Value> = select.stars.iter().map(|table| tables[*table]).collect();
        parts.extend((select.is_open || parts.is_empty()).then_some(lost));
        let mut result = Table::over(&parts, !select.is_union);
        for Output {
            name,
            inputs,
            is_complete,
        } in &select.columns
        {
            let mut values: Vec<Value> = inputs.iter().map(|found| column(self, found)).collect();
            values.extend((!is_complete).then_some(lost));
            let value = self.computed(&values);
            result.put(&Arc::from(name.as_str()), value);
            if ignores_case {
                result
                    .in_any_case
                    .insert(name.to_lowercase().into(), Slot::Present(value));
            }
        }
        self.add_table(result)
    }
}

fn without_holes(text: &str) -> String {
    let mut pieces = text.split(HOLE_START);
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.flat_map(|piece| {
        [
            UNKNOWN,
            piece.split_once(HOLE_END).map_or(piece, |(_, known)| known),
        ]
    });
    std::iter::once(first).chain(rest).collect()
}
