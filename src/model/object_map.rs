//! A map from objects that keeps siblings side by side.
//!
//! Most passes visit objects in order. In a hash map each visit would miss the cache once a model is large.

use foldhash::HashMap;

use super::{Object, QueryId, TableId};

/// Which list an object is in: its variant, and the positions of the objects around it.
type Siblings = (u32, u32, u32);

#[derive(Debug, Clone)]
pub(crate) struct ObjectMap<T>(HashMap<Siblings, Vec<Option<T>>>);

impl<T> Default for ObjectMap<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> ObjectMap<T> {
    pub fn get(&self, object: impl Into<Object>) -> Option<&T> {
        let (siblings, index) = place(object.into());
        self.0.get(&siblings)?.get(index as usize)?.as_ref()
    }

    pub fn contains(&self, object: Object) -> bool {
        self.get(object).is_some()
    }

    /// The place of an object's value, to read or to set.
    pub fn slot(&mut self, object: impl Into<Object>) -> &mut Option<T> {
        let (siblings, index) = place(object.into());
        let values = self.0.entry(siblings).or_default();
        while values.len() <= index as usize {
            values.push(None);
        }
        &mut values[index as usize]
    }

    pub fn insert(&mut self, object: impl Into<Object>, value: T) {
        *self.slot(object) = Some(value);
    }
}

impl<T> std::ops::Index<Object> for ObjectMap<T> {
    type Output = T;

    fn index(&self, object: Object) -> &T {
        self.get(object).expect("the object is of this workspace")
    }
}

fn place(object: Object) -> (Siblings, u32) {
    let in_table = |list, table: TableId, index| ((list, table.model.0, table.index), index);
    match object {
        Object::Source(id) => ((0, 0, 0), id.0),
        Object::SourceTable(id) => ((1, 0, 0), id.0),
        Object::SourceColumn(id) => ((2, 0, 0), id.0),
        Object::Model(id) => ((3, 0, 0), id.0),
        Object::Report(id) => ((4, 0, 0), id.0),
        Object::Query(QueryId::Shared(id)) => ((5, id.model.0, 0), id.index),
        Object::Query(QueryId::Policy(id)) => ((6, id.model.0, 0), id.index),
        Object::Query(QueryId::Polling(id)) => ((7, id.model.0, 0), id.index),
        Object::Table(id) => ((8, id.model.0, 0), id.index),
        Object::Relationship(id) => ((9, id.model.0, 0), id.index),
        Object::Function(id) => ((10, id.model.0, 0), id.index),
        Object::Role(id) => ((11, id.model.0, 0), id.index),
        Object::Query(QueryId::Partition(id)) => in_table(12, id.table, id.index),
        Object::Column(id) => in_table(13, id.table, id.index),
        Object::Hierarchy(id) => in_table(14, id.table, id.index),
        Object::Calendar(id) => in_table(15, id.table, id.index),
        Object::Measure(id) => in_table(16, id.table, id.index),
        Object::CalculationItem(id) => in_table(17, id.table, id.index),
        Object::ReportMeasure(id) => ((18, id.report.0, 0), id.index),
        Object::Page(id) => ((19, id.report.0, 0), id.index),
        Object::Bookmark(id) => ((20, id.report.0, 0), id.index),
        Object::Visual(id) => ((21, id.page.report.0, id.page.index), id.index),
    }
}
