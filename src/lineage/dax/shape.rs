//! The columns of a table expression, which a row context offers to names in brackets.

use std::rc::Rc;

use crate::model::{ColumnId, TableId};

/// A shape wider than this forgets its oldest columns and counts as open, so joining shapes takes bounded time.
const WIDEST: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Output {
    Model(ColumnId),
    /// A column that the expression makes, by its folded name.
    Made(Rc<str>),
}

#[derive(Debug, Clone, Default)]
pub(super) struct Shape {
    /// The tables whose columns are all there.
    pub tables: Vec<TableId>,
    pub columns: Vec<Output>,
    /// It may have other columns.
    pub open: bool,
}

/// What an expression gives, as far as names are concerned.
#[derive(Debug, Clone)]
pub(super) enum Value {
    /// A scalar, or a table of unknown columns.
    Unknown,
    Column(Output),
    Table(Rc<Shape>),
}

impl Shape {
    pub fn of(table: TableId) -> Self {
        Self {
            tables: vec![table],
            ..Self::default()
        }
    }

    pub fn add(&mut self, value: &Value) {
        match value {
            Value::Unknown => self.open = true,
            Value::Column(output) => self.columns.push(output.clone()),
            Value::Table(shape) => {
                self.tables.extend(&shape.tables);
                self.tables.sort();
                self.tables.dedup();
                self.columns.extend(shape.columns.iter().cloned());
                self.open |= shape.open;
            }
        }
        if self.columns.len() > WIDEST {
            self.columns.drain(..self.columns.len() - WIDEST / 2);
            self.open = true;
        }
    }

    /// The model's tables that its rows come from.
    pub fn origins(&self) -> Vec<TableId> {
        let of_columns = self.columns.iter().filter_map(|output| match output {
            Output::Model(column) => Some(column.table),
            Output::Made(_) => None,
        });
        self.tables.iter().copied().chain(of_columns).collect()
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        Self::Table(Rc::new(shape))
    }
}

impl Value {
    /// The value where a table is expected.
    pub fn shape(&self) -> Rc<Shape> {
        match self {
            Self::Table(shape) => shape.clone(),
            _ => Rc::new(Self::joined([self])),
        }
    }

    pub fn joined<'a>(values: impl IntoIterator<Item = &'a Value>) -> Shape {
        let mut shape = Shape::default();
        values.into_iter().for_each(|value| shape.add(value));
        shape
    }
}
