//! Tables, and finding a column in one. A source's own columns are not known, so a name that no step made is its.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::name_map::NameMap;
use super::value::{Leaf, Marks, Shape, Value};
use super::{Evaluator, Read, Segment, Use};
use crate::lineage::EdgeKind;
use crate::lineage::m::MissingColumn;
use crate::model::ColumnId;

#[derive(Clone, Default)]
pub(super) struct Table {
    pub named: NameMap<Slot>,
    /// Where any other name is looked for. With none, the table has only the named columns.
    pub parts: Rc<[Value]>,
    /// A name is in just one of the parts, as after a join. Otherwise it is in all, as after an append.
    pub is_split: bool,
    /// Why it has no other columns, if a step left them out.
    pub closed_by: Option<Arc<str>>,
    /// A step worked on a computed list of columns, so no column is certainly absent.
    pub is_doubtful: bool,
    /// It is the result of a query that loads a table.
    pub is_loaded: bool,
    /// The outputs of SQL again, under their names in lower case.
    pub in_any_case: NameMap<Slot>,
}

#[derive(Clone)]
pub(super) enum Slot {
    Present(Value),
    /// It also feeds that model column.
    Loaded(Value, ColumnId),
    /// With what became of it.
    Gone(Arc<str>),
}

impl Table {
    pub fn over(parts: &[Value], is_split: bool) -> Self {
        Self {
            parts: parts.into(),
            is_split,
            ..Self::default()
        }
    }

    pub fn put(&mut self, name: &Arc<str>, value: Value) {
        self.named.insert(name.clone(), Slot::Present(value));
    }

    pub fn remove(&mut self, name: &Arc<str>, cause: &Arc<str>) {
        self.named.insert(name.clone(), Slot::Gone(cause.clone()));
    }
}

/// A column is not there. The text says what became of it, if a step certainly dropped it.
pub(super) struct Absent(pub Option<Arc<str>>);

/// What a search through the parts of a table has found.
#[derive(Default)]
struct Hits {
    found: Vec<Value>,
    /// Under a split: parts that may have any name.
    candidates: Vec<Value>,
    is_settled: bool,
    cause: Option<Arc<str>>,
    is_doubtful: bool,
}

impl Evaluator<'_> {
    pub(super) fn add_table(&mut self, table: Table) -> Value {
        self.tables.push(table);
        let id = self.tables.len() - 1;
        Value {
            shape: Shape::Table(id),
            inputs: self.leaf(Leaf::Whole(id)),
            ..Value::default()
        }
    }

    /// A table with just these columns.
    pub(super) fn table_of(
        &mut self,
        columns: Vec<(Arc<str>, Value)>,
        closed_by: Option<Arc<str>>,
    ) -> Value {
        let mut table = Table {
            closed_by,
            ..Table::default()
        };
        columns
            .iter()
            .for_each(|(name, value)| table.put(name, *value));
        self.add_table(table)
    }

    /// A copy of a table for a step to change.
    pub(super) fn edit(&self, value: Value) -> Table {
        match value.shape {
            Shape::Table(id) if !self.tables[id].is_loaded => self.tables[id].clone(),
            _ => Table::over(&[value], false),
        }
    }

    /// Whether it is a table, list or document, and not one cell.
    pub(super) fn is_collection(&self, value: Value) -> bool {
        match value.shape {
            Shape::Place(place) => !matches!(self.trace.places[place].segment, Segment::Column(_)),
            Shape::Either(_)
            | Shape::Table(_)
            | Shape::List(_)
            | Shape::Record(_)
            | Shape::Entry { .. } => true,
            _ => false,
        }
    }

    /// The column or field of that name. `is_named` is false where a step takes it along with all others.
    pub(super) fn lookup(
        &mut self,
        container: Value,
        name: &Arc<str>,
        is_named: bool,
    ) -> Result<Value, Absent> {
        let (mut hits, mut seen) = (Hits::default(), HashSet::default());
        let (mut open, mut next) = (Vec::new(), Some((container, false)));
        let mut is_row = false;
        while let Some((value, is_split)) = next.take().or_else(|| open.pop()) {
            let parts = match value.shape {
                Shape::Table(id) => {
                    is_row = true;
                    let Some(parts) = self.search(id, name, is_split, is_named, &mut hits) else {
                        continue;
                    };
                    Some((id * 2, parts, self.tables[id].is_split))
                }
                Shape::Either(id) | Shape::List(id) => {
                    Some((id * 2 + 1, self.lists[id].clone(), false))
                }
                Shape::Record(id) => {
                    self.spend(self.records[id].len() / 16);
                    hits.found.extend(self.option(value, name));
                    hits.is_doubtful = true;
                    None
                }
                Shape::Null | Shape::Never => None,
                _ if is_split => {
                    hits.candidates.push(value);
                    None
                }
                _ => {
                    hits.found.push(self.column_of(value, name));
                    None
                }
            };
            match parts {
                Some((_, parts, _)) if !self.spend(parts.len()) => return Ok(self.too_complex()),
                Some((key, parts, splits))
                    if (open.is_empty() && seen.is_empty() && parts.len() == 1)
                        || seen.insert(key) =>
                {
                    open.extend(parts.iter().rev().map(|part| (*part, is_split || splits)));
                }
                _ => {}
            }
        }
        let is_ambiguous = hits.candidates.len() > 1;
        for candidate in hits.candidates.into_iter().filter(|_| !hits.is_settled) {
            let column = self.column_of(candidate, name);
            hits.found.push(if is_ambiguous {
                self.doubted(column)
            } else {
                column
            });
        }
        let found = match hits.found[..] {
            [] => return Err(Absent(hits.cause.filter(|_| !hits.is_doubtful))),
            [only] => only,
            _ => self.either(&hits.found),
        };
        // A record's field owes nothing to its other fields, but a table's column depends on what chose its rows.
        Ok(if is_row {
            self.after(found.varying(), container)
        } else {
            found
        })
    }

    /// Looks among a table's own names. Gives its parts if the search has to go on.
    fn search(
        &mut self,
        id: usize,
        name: &str,
        is_split: bool,
        is_named: bool,
        hits: &mut Hits,
    ) -> Option<Rc<[Value]>> {
        let table = &self.tables[id];
        hits.is_doubtful |= table.is_doubtful;
        let in_any_case = || {
            Some(&table.in_any_case)
                .filter(|map| !map.is_empty())?
                .get(&name.to_lowercase())
        };
        let slot = table.named.get(name).or_else(in_any_case);
        let value = match slot {
            Some(Slot::Present(value)) => *value,
            Some(&Slot::Loaded(value, column)) => {
                let (query, step) = (self.query_id(), self.step.clone());
                self.trace.reads.push(Read {
                    column,
                    query,
                    step,
                    certain: is_named && self.is_sure,
                });
                value
            }
            Some(Slot::Gone(cause)) => {
                hits.cause.get_or_insert_with(|| cause.clone());
                return None;
            }
            None if table.parts.is_empty() => {
                hits.cause = hits.cause.take().or_else(|| table.closed_by.clone());
                return None;
            }
            None => return Some(table.parts.clone()),
        };
        hits.found.push(value);
        hits.is_settled |= is_split;
        None
    }

    /// `target[name]`. A missing column is an error in that cell only, so it is reported if the cell is needed.
    pub(super) fn field(&mut self, target: Value, name: &Arc<str>, is_optional: bool) -> Value {
        match self.lookup(target, name, !is_optional) {
            Ok(value) => value,
            Err(Absent(Some(cause))) if self.is_sure && !is_optional => {
                self.suspects.push(self.missing(name, cause));
                Value {
                    inputs: self.leaf(Leaf::Missing(self.suspects.len() - 1)),
                    ..target.with(Shape::Opaque)
                }
            }
            Err(_) if matches!(target.shape, Shape::Record(_) | Shape::Null) => Shape::Null.into(),
            Err(_) => self.after(Value::default(), target),
        }
    }

    /// A step names a column, and fails without it unless it `is_lenient`.
    pub(super) fn mention(
        &mut self,
        table: Value,
        name: &Arc<str>,
        is_lenient: bool,
    ) -> Option<Value> {
        let value = match self.lookup(table, name, !is_lenient) {
            Ok(value) => value,
            Err(Absent(cause)) => {
                let missing = cause
                    .filter(|_| self.is_sure && !is_lenient)
                    .map(|cause| self.missing(name, cause));
                self.trace.missing.extend(missing);
                return None;
            }
        };
        let choices = match value.shape {
            Shape::Either(choices) if self.spend(self.lists[choices].len()) => {
                &self.lists[choices][..]
            }
            _ => &[value],
        };
        for choice in choices {
            if let Shape::Place(place) = choice.shape
                && matches!(self.trace.places[place].segment, Segment::Column(_))
            {
                // An appended table may lack the column, and the step still runs.
                let certain = choices.len() == 1 && !is_lenient;
                let (user, step) = (self.query_id().into(), self.step.clone());
                self.trace.uses.push(Use {
                    place,
                    user,
                    kind: EdgeKind::Mention,
                    certain,
                    step,
                });
            }
        }
        Some(value)
    }

    pub(super) fn missing(&self, name: &Arc<str>, cause: Arc<str>) -> MissingColumn {
        MissingColumn {
            query: self.query_id(),
            name: name.clone(),
            step: self.step.clone(),
            column: None,
            cause,
        }
    }

    /// What flows into `value` decides which rows the current query gives.
    pub(super) fn decides_rows(&mut self, value: Value) {
        for (leaf, certain) in self.leaves([value.inputs]) {
            match leaf {
                Leaf::Place(place) => {
                    let (user, step) = (self.query_id().into(), self.step.clone());
                    self.trace.uses.push(Use {
                        place,
                        user,
                        kind: EdgeKind::Rows,
                        certain,
                        step,
                    });
                }
                Leaf::Missing(suspect) if certain && self.is_sure => {
                    self.trace.missing.push(self.suspects[suspect].clone())
                }
                _ => {}
            }
        }
    }

    /// The columns of a table that are known by name, in order of name, and the parts that may have others.
    pub(super) fn contents(&mut self, table: Value) -> (Vec<(Arc<str>, Value)>, Vec<Value>) {
        let (mut names, mut unnamed) = (Vec::new(), Vec::new());
        let (mut open, mut seen) = (vec![table], HashSet::default());
        while let Some(value) = open.pop() {
            let before = names.len() + open.len();
            match value.shape {
                Shape::Table(id) if seen.insert(id * 2) => {
                    names.extend(self.tables[id].named.names().cloned());
                    open.extend(self.tables[id].parts.iter());
                }
                Shape::Either(id) | Shape::List(id) if seen.insert(id * 2 + 1) => {
                    open.extend(self.lists[id].iter())
                }
                Shape::Record(id) => {
                    names.extend(self.records[id].iter().map(|(name, _)| name.clone()))
                }
                Shape::Table(_)
                | Shape::Either(_)
                | Shape::List(_)
                | Shape::Null
                | Shape::Never => {}
                _ => unnamed.push(value),
            }
            if !self.spend(names.len() + open.len() - before) {
                return (Vec::new(), vec![self.too_complex()]);
            }
        }
        names.sort();
        names.dedup();
        let columns = names
            .into_iter()
            .filter_map(|name| Some((name.clone(), self.lookup(table, &name, false).ok()?)));
        (columns.collect(), unnamed)
    }

    /// A value that every column of `table` flows into.
    pub(super) fn all_columns(&mut self, table: Value) -> Value {
        let (columns, unnamed) = self.contents(table);
        let others = self.computed(&unnamed);
        let others = self.doubted(others);
        columns
            .into_iter()
            .fold(others, |all, (_, column)| self.fed(all, column))
    }

    /// What a function is given for each row of `table`.
    pub(super) fn row_of(&mut self, table: Value) -> Value {
        let row = match table.shape {
            Shape::Table(_) => table,
            _ => Value {
                origin: table.origin,
                marks: table.marks,
                ..self.add_table(Table::over(&[table], false))
            },
        };
        row.marked(Marks::ROW)
    }
}
