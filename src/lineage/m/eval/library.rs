//! Calls to functions outside the file: which kind each is, and the library's lists and records.

use super::Evaluator;
use super::sources::is_source;
use super::value::{Leaf, Marks, SetId, Shape, Value};
use crate::service::connectors;

/// The arguments of a call. One that is left out is null.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(pub &'a [Value]);

impl Arguments<'_> {
    pub fn at(self, index: usize) -> Value {
        self.0.get(index).copied().unwrap_or(Shape::Null.into())
    }

    pub fn has(self, index: usize) -> bool {
        self.at(index).shape != Shape::Null
    }
}

/// A written list up to this long is followed item by item.
const ITEMS_FOLLOWED: usize = 200;

impl Evaluator<'_> {
    pub(super) fn call_library(&mut self, name: &str, values: &[Value]) -> Value {
        let outer = std::mem::take(&mut self.touched);
        let arguments = Arguments(values);
        let result = match name.split_once('.') {
            Some(("Table" | "Cube", _)) | None if name == "#table" || !name.starts_with('#') => {
                let result = self
                    .table_function(name, arguments)
                    .unwrap_or_else(|| self.unfollowed(name, values));
                values
                    .iter()
                    .fold(result, |result, argument| self.after(result, *argument))
            }
            Some(("List", function)) => self
                .list_function(function, arguments)
                .unwrap_or_else(|| self.scalar(name, values)),
            Some(("Text", _)) if name != "Text.FromBinary" => self
                .fold_text(name, values)
                .unwrap_or_else(|| self.scalar(name, values)),
            _ => self.other_function(name, arguments),
        };
        let touched = std::mem::replace(&mut self.touched, outer);
        self.after(result, touched)
    }

    fn other_function(&mut self, name: &str, arguments: Arguments) -> Value {
        let first = arguments.at(0);
        let known = match name {
            "Value.NativeQuery" => Some(self.native_query(arguments)),
            // Power Query shows a text file as one column of lines.
            "Lines.FromBinary" => {
                let file = self.read_content(None, first);
                Some(self.field(file, &"Column1".into(), true))
            }
            "Value.ReplaceType" if self.renames_columns(first, arguments.at(1)) => {
                Some(self.unfollowed(name, arguments.0))
            }
            "Binary.Buffer"
            | "Value.ReplaceType"
            | "Value.ReplaceMetadata"
            | "Value.RemoveMetadata"
            | "Value.Buffer" => Some(first),
            "Binary.Decompress" | "Text.FromBinary" if self.is_collection(first) => Some(first),
            "Date.From" | "DateTime.Date" | "DateTime.From" | "DateTimeZone.From"
                if first.shape == Shape::RangeBound =>
            {
                Some(first)
            }
            "Function.InvokeAfter" => Some(self.apply(first, &[])),
            "Function.Invoke" => self
                .items(arguments.at(1))
                .map(|given| self.apply(first, &given)),
            "Record.Field" | "Record.FieldOrDefault" => self.text(arguments.at(1)).map(|field| {
                let value = self.field(first, &field, true);
                if arguments.has(2) {
                    self.either(&[value, arguments.at(2)])
                } else {
                    value
                }
            }),
            "Record.ToTable" => Some(self.record_to_table(first)),
            "Record.Combine" => self.items(first).map(|records| self.concatenate(&records)),
            "Record.HasFields" | "Record.FieldCount" => Some(Value {
                inputs: SetId::default(),
                ..first.with(Shape::Opaque)
            }),
            "Expression.Evaluate" | "Excel.CurrentWorkbook" | "Embedded.Value" => {
                let result = self.unread(format!(
                    "{} calls {name}, which is not followed",
                    self.here()
                ));
                Some(
                    arguments
                        .0
                        .iter()
                        .fold(result, |result, argument| self.after(result, *argument)),
                )
            }
            _ => match connectors::find(name) {
                Some(reader) if reader.is_reader() => Some(self.read_content(Some(reader), first)),
                _ if is_source(name) => Some(self.call_source(name, arguments)),
                _ => self.fold_text(name, arguments.0),
            },
        };
        known.unwrap_or_else(|| self.scalar(name, arguments.0))
    }

    /// A table takes the names of a new type by position, and the order of columns is not kept here.
    fn renames_columns(&mut self, table: Value, new_type: Value) -> bool {
        matches!(
            (table.shape, new_type.shape),
            (Shape::Table(_), Shape::Type(_))
        ) && self.names(new_type).is_none_or(|names| {
            names
                .iter()
                .any(|name| self.lookup(table, name, false).is_err())
        })
    }

    /// Calls a function that was given to the library. The library's result depends on what it depends on.
    pub(super) fn call_back(&mut self, function: Value, arguments: &[Value]) -> Value {
        let site = self.site.take();
        let result = self.apply(function, arguments);
        self.site = site;
        let marks = result.marks.without(Marks::ROW | Marks::START | Marks::END);
        self.touched = self.after(self.touched, Value { marks, ..result });
        Value {
            marks: result.marks.without(Marks::ROW),
            ..result
        }
    }

    /// Calls every function among `arguments`, or in a list or record there, so that none hides a source.
    pub(super) fn call_all_back(&mut self, arguments: &[Value], given: Value) -> Value {
        let was_sure = std::mem::replace(&mut self.is_sure, false);
        let (mut open, mut results) = (arguments.to_vec(), Value::default());
        while let Some(value) = open.pop() {
            match value.shape {
                Shape::Closure { .. } => {
                    let result = self.call_back(value, &[given; 4]);
                    results = self.fed(results, result);
                }
                Shape::List(list) if self.spend(self.lists[list].len()) => {
                    open.extend(self.lists[list].iter())
                }
                Shape::Record(record) if self.spend(self.records[record].len()) => {
                    open.extend(self.records[record].iter().map(|(_, field)| field));
                }
                _ => {}
            }
        }
        self.is_sure = was_sure;
        results
    }

    /// A function whose result is computed from all of its arguments.
    fn scalar(&mut self, name: &str, arguments: &[Value]) -> Value {
        let given = self.computed(arguments);
        let results = self.call_all_back(arguments, given);
        let (_, verb) = name.split_once('.').unwrap_or_default();
        let is_logical = ["Is", "Contains", "StartsWith", "EndsWith"]
            .iter()
            .any(|test| verb.starts_with(test));
        self.fed(given, results).with(if is_logical {
            Shape::Logical(None)
        } else {
            Shape::Opaque
        })
    }

    /// A function whose effect on columns is not known. Any of them may decide the result, but none is said to pass.
    pub(super) fn unfollowed(&mut self, name: &str, arguments: &[Value]) -> Value {
        let reason = format!("{} calls {name} in a way that is not followed", self.here());
        let given = self.computed(arguments);
        let lost = self.lost(reason.clone(), given);
        let results = self.call_all_back(arguments, lost);
        let doubted = self.doubted(given);
        self.decides_rows(doubted);
        let all = self.after(given, results);
        self.lost(reason, all)
    }

    /// A value that depends on `from` in an unknown way. If no source is behind it, nothing is lost.
    pub(super) fn lost(&mut self, reason: String, from: Value) -> Value {
        let has_source = from.marks.any(Marks::SOURCE | Marks::UNREAD);
        let reason = self.add_text(reason);
        let inputs = if has_source {
            self.leaf(Leaf::Lost(reason))
        } else {
            SetId::default()
        };
        Value {
            shape: Shape::Opaque,
            inputs,
            ..from
        }
    }

    fn list_function(&mut self, function: &str, arguments: Arguments) -> Option<Value> {
        let list = arguments.at(0);
        let written = self
            .items(list)
            .filter(|items| items.len() <= ITEMS_FOLLOWED);
        Some(match (function, written) {
            ("Buffer", _) => list,
            ("Contains", Some(items))
                if !arguments.has(2)
                    && items
                        .iter()
                        .chain([&arguments.at(1)])
                        .all(|item| item.is_known()) =>
            {
                let is_there = items.iter().any(|item| self.same(*item, arguments.at(1)));
                self.computed(arguments.0)
                    .with(Shape::Logical(Some(is_there)))
            }
            ("Count", Some(items)) => list.with(Shape::Number(items.len() as f64)),
            ("Transform", Some(items)) => {
                let results = items
                    .iter()
                    .map(|item| self.call_back(arguments.at(1), &[*item]))
                    .collect();
                self.list(results)
            }
            ("Transform", None) => {
                let item = self.element(list);
                let result = self.call_back(arguments.at(1), &[item]).varying();
                self.after(result, list)
            }
            ("Accumulate", Some(items)) => items.iter().fold(arguments.at(1), |state, item| {
                self.call_back(arguments.at(2), &[state, *item])
            }),
            ("Accumulate", None) => {
                let (seed, item) = (self.loop_state(arguments.at(1)), self.element(list));
                let next = self.call_back(arguments.at(2), &[seed, item]);
                self.either(&[seed, next])
            }
            ("Generate", _) => self.generate(arguments),
            ("Zip", Some(lists)) => self.zip(&lists)?,
            ("Combine", Some(lists)) if !lists.is_empty() => self.concatenate(&lists),
            (
                "Combine" | "Union" | "Select" | "Distinct" | "Sort" | "Reverse" | "RemoveNulls"
                | "RemoveItems" | "First" | "FirstN" | "Last" | "LastN" | "Skip" | "Range"
                | "Single" | "RemoveFirstN" | "RemoveLastN",
                _,
            ) => {
                let item = self.element(list);
                let others = arguments.0.get(1..)?;
                let (tests, given) = (self.call_all_back(others, item), self.computed(others));
                let chosen_by = self.fed(tests, given);
                let item = self.after(item, list);
                if self.is_collection(item) {
                    self.after(item, chosen_by)
                } else {
                    self.fed(item, chosen_by)
                }
            }
            _ => return None,
        })
    }

    /// The first state of a loop, standing for every later one.
    fn loop_state(&mut self, first: Value) -> Value {
        match first.shape {
            Shape::Record(record) if self.spend(self.records[record].len()) => {
                let fields = self.records[record]
                    .iter()
                    .map(|(name, field)| (name.clone(), field.varying()));
                self.record(fields.collect())
            }
            Shape::List(_) => self.element(first),
            _ => first.varying(),
        }
    }

    fn generate(&mut self, arguments: Arguments) -> Value {
        let first = self.call_back(arguments.at(0), &[]);
        let state = self.loop_state(first);
        let next = self.call_back(arguments.at(2), &[state]);
        let any = self.either(&[state, next]);
        self.call_back(arguments.at(1), &[any]);
        if arguments.has(3) {
            self.call_back(arguments.at(3), &[any]).varying()
        } else {
            any
        }
    }

    fn zip(&mut self, lists: &[Value]) -> Option<Value> {
        let lists: Vec<_> = lists
            .iter()
            .map(|list| self.items(*list))
            .collect::<Option<_>>()?;
        let length = lists.first()?.len();
        if lists.iter().any(|list| list.len() != length) || !self.spend(length * lists.len()) {
            return None;
        }
        let rows = (0..length)
            .map(|row| self.list(lists.iter().map(|list| list[row]).collect()))
            .collect();
        Some(self.list(rows))
    }

    fn record_to_table(&mut self, record: Value) -> Value {
        let values = match record.shape {
            Shape::Record(id) if self.spend(self.records[id].len()) => {
                let fields: Vec<Value> = self.records[id].iter().map(|(_, field)| *field).collect();
                self.either(&fields)
            }
            Shape::Table(_) => self.all_columns(record),
            _ => record,
        };
        let table = self.table_of(
            vec![
                ("Name".into(), values.with(Shape::Opaque)),
                ("Value".into(), values),
            ],
            None,
        );
        self.after(table, record)
    }
}
