//! What the evaluator knows of a value: its shape, the source columns in it, and the calls behind it.
//!
//! Values are small and copied freely. What they hold lies in the evaluator's lists, so nothing is dropped recursively.

use std::ops::BitOr;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;

use super::Evaluator;
use crate::syntax::m::{NodeId, Operator};

/// A list of unknown length has no shape of its own: one value stands for all its items.
/// In the same way a table stands for any of its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Shape {
    #[default]
    Opaque,
    /// An error, which gives no value.
    Never,
    Null,
    Logical(Option<bool>),
    Number(f64),
    Text(usize),
    /// A text with holes in it.
    PartialText(usize),
    /// `RangeStart` or `RangeEnd` itself.
    RangeBound,
    List(usize),
    Record(usize),
    /// The field names of a table type, as a list.
    Type(usize),
    /// Any one of a list of values.
    Either(usize),
    Closure {
        query: usize,
        node: NodeId,
        frame: Option<usize>,
    },
    /// A name outside the file.
    Library(usize),
    Table(usize),
    /// A part of a source.
    Place(usize),
    /// The row of a place that a key selects.
    Entry {
        place: usize,
        key: usize,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Value {
    pub shape: Shape,
    /// What flows into it.
    pub inputs: SetId,
    /// The calls and parameters that it depends on in any way.
    pub origin: SetId,
    pub marks: Marks,
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            ..Self::default()
        }
    }
}

impl Value {
    pub fn with(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn marked(self, marks: Marks) -> Self {
        Self {
            marks: self.marks | marks,
            ..self
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(
            self.shape,
            Shape::Null | Shape::Logical(Some(_)) | Shape::Number(_) | Shape::Text(_)
        )
    }

    /// A constant, and not a parameter that has yet to be given one.
    pub fn is_known(self) -> bool {
        self.is_constant() && !self.marks.any(Marks::UNSET)
    }

    pub fn is_function(self) -> bool {
        matches!(self.shape, Shape::Closure { .. } | Shape::Library(_))
    }

    /// The same, where it stands for many values and so cannot be a constant.
    pub fn varying(self) -> Self {
        match self.shape {
            Shape::Logical(_) => self.with(Shape::Logical(None)),
            _ if self.is_constant() => self.with(Shape::Opaque),
            _ => self,
        }
    }

    fn has_parts(self) -> bool {
        use Shape::*;
        matches!(
            self.shape,
            List(_) | Record(_) | Either(_) | Closure { .. } | Table(_) | Place(_) | Entry { .. }
        )
    }
}

/// Facts that pass from a value to all that is computed from it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Marks(u16);

impl Marks {
    /// It was read from a source.
    pub const SOURCE: Self = Self(1);
    /// It differs for each row of a table.
    pub const ROW: Self = Self(1 << 1);
    /// It rests on a parameter without a value.
    pub const UNSET: Self = Self(1 << 2);
    /// It rests on code that was not followed, which may read any source.
    pub const UNREAD: Self = Self(1 << 3);
    /// It is computed from `RangeStart`, or from `RangeEnd`.
    pub const START: Self = Self(1 << 4);
    pub const END: Self = Self(1 << 5);
    /// Its rows are decided by them.
    pub const ROWS_BY_START: Self = Self(1 << 6);
    pub const ROWS_BY_END: Self = Self(1 << 7);
    /// What stops later steps from folding.
    pub const BUFFERED: Self = Self(1 << 8);
    pub const INDEXED: Self = Self(1 << 9);
    pub const NATIVE: Self = Self(1 << 10);
    pub const PARSED: Self = Self(1 << 11);

    pub fn any(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    pub fn without(self, dropped: Self) -> Self {
        Self(self.0 & !dropped.0)
    }
}

impl BitOr for Marks {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A set of leaves, built by union in constant time. The default is the empty set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct SetId(u32);

#[derive(Debug, Clone, Copy)]
pub(super) enum Set {
    Empty,
    Leaf(Leaf),
    Union(SetId, SetId),
    Possible(SetId),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    /// Of inputs: a source column, or a larger part of a source.
    Place(usize),
    /// Of inputs: every column of a table.
    Whole(usize),
    /// Of inputs: something that could not be followed, with the text of the reason.
    Lost(usize),
    /// Of inputs: a column that is certainly not there.
    Missing(usize),
    /// Of an origin: a call to a source.
    Call(usize),
    /// Of an origin: the query at that position.
    Parameter(usize),
    /// Of an origin: a comparison with `RangeStart` or `RangeEnd`.
    Bound { is_start: bool, operator: Operator },
    /// Of an origin: rows are chosen by the range, after what keeps that from folding.
    RangeFilter(Option<&'static str>),
}

/// Sets.
impl Evaluator<'_> {
    fn add_set(&mut self, set: Set) -> SetId {
        self.sets.push(set);
        SetId(self.sets.len() as u32 - 1)
    }

    pub(super) fn leaf(&mut self, leaf: Leaf) -> SetId {
        self.add_set(Set::Leaf(leaf))
    }

    pub(super) fn set(&self, id: SetId) -> Set {
        self.sets[id.0 as usize]
    }

    pub(super) fn union(&mut self, a: SetId, b: SetId) -> SetId {
        let holds = |outer: SetId, inner: SetId| {
            outer == inner
                || inner.0 == 0
                || matches!(self.set(outer), Set::Union(x, y) if x == inner || y == inner)
        };
        match (holds(a, b), holds(b, a)) {
            (true, _) => a,
            (_, true) => b,
            _ => self.add_set(Set::Union(a, b)),
        }
    }

    /// The same value, with inputs that only may flow into it.
    pub(super) fn doubted(&mut self, value: Value) -> Value {
        if value.inputs.0 == 0 {
            value
        } else {
            Value {
                inputs: self.add_set(Set::Possible(value.inputs)),
                ..value
            }
        }
    }

    /// The leaves of some sets, each with whether it is certain. A whole table gives its columns.
    pub(super) fn leaves(&mut self, sets: impl IntoIterator<Item = SetId>) -> Vec<(Leaf, bool)> {
        let mut open: Vec<(SetId, bool)> = sets.into_iter().map(|set| (set, true)).collect();
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        while let Some((id, certain)) = open.pop() {
            // Most sets are a single leaf, and need no record of what was seen.
            let is_only = open.is_empty() && seen.is_empty();
            match self.set(id) {
                Set::Empty => {}
                _ if !is_only && !seen.insert((id, certain)) => {}
                Set::Leaf(Leaf::Whole(table)) => {
                    let inputs = self.all_columns(Shape::Table(table).into()).inputs;
                    open.push((inputs, false));
                }
                Set::Leaf(leaf) => found.push((leaf, certain)),
                Set::Possible(inner) => open.push((inner, false)),
                Set::Union(..) if !self.spend(1) => {
                    let lost = self.too_complex().inputs;
                    open = vec![(lost, false)];
                }
                Set::Union(a, b) => open.extend([(b, certain), (a, certain)]),
            }
        }
        found
    }

    pub(super) fn add_origin(&mut self, value: Value, leaf: Leaf) -> Value {
        let leaf = self.leaf(leaf);
        Value {
            origin: self.union(value.origin, leaf),
            ..value
        }
    }
}

/// Making and reading values.
impl Evaluator<'_> {
    pub(super) fn add_text(&mut self, text: impl Into<Arc<str>>) -> usize {
        self.texts.push(text.into());
        self.texts.len() - 1
    }

    pub(super) fn add_list(&mut self, items: Vec<Value>) -> usize {
        self.lists.push(items.into());
        self.lists.len() - 1
    }

    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        self.computed(&items)
            .with(Shape::List(self.add_list(items)))
    }

    pub(super) fn record(&mut self, fields: Vec<(Arc<str>, Value)>) -> Value {
        let whole = fields.iter().fold(Value::default(), |whole, (_, field)| {
            self.fed(whole, *field)
        });
        self.records.push(fields.into());
        whole.with(Shape::Record(self.records.len() - 1))
    }

    /// `value`, which also depends on `other` without holding any of it.
    pub(super) fn after(&mut self, value: Value, other: Value) -> Value {
        Value {
            origin: self.union(value.origin, other.origin),
            ..value.marked(other.marks)
        }
    }

    /// `value`, with `other` flowing into it.
    pub(super) fn fed(&mut self, value: Value, other: Value) -> Value {
        Value {
            inputs: self.union(value.inputs, other.inputs),
            ..self.after(value, other)
        }
    }

    /// Something of unknown shape that is computed from `parts`.
    pub(super) fn computed(&mut self, parts: &[Value]) -> Value {
        parts
            .iter()
            .fold(Value::default(), |whole, part| self.fed(whole, *part))
    }

    /// Any one of `choices`.
    pub(super) fn either(&mut self, choices: &[Value]) -> Value {
        let whole = self.computed(choices);
        let has_null = choices.iter().any(|choice| choice.shape == Shape::Null);
        let mut left: Vec<Value> = choices
            .iter()
            .copied()
            .filter(|choice| !matches!(choice.shape, Shape::Null | Shape::Never))
            .collect();
        left.dedup_by(|a, b| a.shape != Shape::Opaque && self.same(*a, *b));
        match left[..] {
            [] => whole.with(if has_null { Shape::Null } else { Shape::Never }),
            [only] if has_null => whole.with(only.varying().shape),
            [only] => whole.with(only.shape),
            _ if left.iter().any(|choice| choice.has_parts()) => {
                whole.with(Shape::Either(self.add_list(left)))
            }
            _ if left
                .iter()
                .all(|choice| matches!(choice.shape, Shape::Logical(_))) =>
            {
                whole.with(Shape::Logical(None))
            }
            _ => whole,
        }
    }

    pub(super) fn same(&self, a: Value, b: Value) -> bool {
        match (a.shape, b.shape) {
            (Shape::Text(a), Shape::Text(b)) => self.texts[a] == self.texts[b],
            (a, b) => a == b,
        }
    }

    /// Any one item of a list.
    pub(super) fn element(&mut self, list: Value) -> Value {
        match self.items(list) {
            Some(items) if self.spend(items.len()) => self.either(&items).varying(),
            Some(_) => self.too_complex(),
            None => list,
        }
    }

    pub(super) fn items(&self, value: Value) -> Option<Rc<[Value]>> {
        let Shape::List(list) = value.shape else {
            return None;
        };
        Some(self.lists[list].clone())
    }

    pub(super) fn text(&self, value: Value) -> Option<Arc<str>> {
        let Shape::Text(text) = value.shape else {
            return None;
        };
        Some(self.texts[text].clone())
    }

    /// One name, a list of names, or the fields of a table type.
    pub(super) fn names(&mut self, value: Value) -> Option<Vec<Arc<str>>> {
        let (Shape::List(list) | Shape::Type(list)) = value.shape else {
            return self.text(value).map(|name| vec![name]);
        };
        self.spend(self.lists[list].len()).then(|| {
            self.lists[list]
                .iter()
                .map(|item| self.text(*item))
                .collect()
        })?
    }

    /// `{{a, b}, {c, d}}`, or a single `{a, b}`, where each starts with a name.
    pub(super) fn specifications(&mut self, value: Value) -> Option<Vec<(Arc<str>, Vec<Value>)>> {
        let items = self.items(value).filter(|items| self.spend(items.len()))?;
        let split = |parts: &[Value]| {
            Some((
                self.text(*parts.first()?)?,
                parts[1..].iter().take(3).copied().collect(),
            ))
        };
        match split(&items) {
            Some(single) => Some(vec![single]),
            None => items
                .iter()
                .map(|item| split(&self.items(*item)?))
                .collect(),
        }
    }

    /// A field of a record whose fields are known.
    pub(super) fn option(&self, record: Value, name: &str) -> Option<Value> {
        let Shape::Record(fields) = record.shape else {
            return None;
        };
        self.records[fields]
            .iter()
            .rfind(|(known, _)| &**known == name)
            .map(|(_, value)| *value)
    }
}
