//! A map from objects to values, with one array for each list of sibling objects.
//!
//! Most passes visit objects in order, such as each column of a table in turn. A hash map with
//! one entry for each object would miss the cache on every visit once a model is large.

use foldhash::HashMap;

use super::{ModelId, Object, PageId, QueryId, ReportId, TableId};

#[derive(Debug, Clone)]
pub(crate) struct ObjectMap<T>(HashMap<Siblings, Vec<Option<T>>>);

impl<T> Default for ObjectMap<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> ObjectMap<T> {
    pub fn get(&self, object: impl Into<Object>) -> Option<&T> {
        let (siblings, index) = locate(object.into());
        self.0.get(&siblings)?.get(index as usize)?.as_ref()
    }

    pub fn contains(&self, object: Object) -> bool {
        self.get(object).is_some()
    }

    /// The place of an object's value, to read or to set.
    pub fn slot(&mut self, object: impl Into<Object>) -> &mut Option<T> {
        let (siblings, index) = locate(object.into());
        let index = index as usize;

        let values = self.0.entry(siblings).or_default();
        if values.len() <= index {
            values.resize_with(index + 1, || None);
        }
        &mut values[index]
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

/// A list of objects that have one kind and one parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Siblings {
    Sources,
    SourceTables,
    SourceColumns,
    Models,
    Reports,
    SharedQueries(ModelId),
    PolicyQueries(ModelId),
    PollingQueries(ModelId),
    Tables(ModelId),
    Relationships(ModelId),
    Functions(ModelId),
    Roles(ModelId),
    Partitions(TableId),
    Columns(TableId),
    Hierarchies(TableId),
    Calendars(TableId),
    Measures(TableId),
    CalculationItems(TableId),
    ReportMeasures(ReportId),
    Pages(ReportId),
    Bookmarks(ReportId),
    Visuals(PageId),
}

/// The list that an object is in, and its index there.
fn locate(object: Object) -> (Siblings, u32) {
    match object {
        Object::Source(id) => (Siblings::Sources, id.0),
        Object::SourceTable(id) => (Siblings::SourceTables, id.0),
        Object::SourceColumn(id) => (Siblings::SourceColumns, id.0),
        Object::Model(id) => (Siblings::Models, id.0),
        Object::Report(id) => (Siblings::Reports, id.0),
        Object::Query(QueryId::Shared(id)) => (Siblings::SharedQueries(id.model), id.index),
        Object::Query(QueryId::Policy(id)) => (Siblings::PolicyQueries(id.model), id.index),
        Object::Query(QueryId::Polling(id)) => (Siblings::PollingQueries(id.model), id.index),
        Object::Query(QueryId::Partition(id)) => (Siblings::Partitions(id.table), id.index),
        Object::Table(id) => (Siblings::Tables(id.model), id.index),
        Object::Relationship(id) => (Siblings::Relationships(id.model), id.index),
        Object::Function(id) => (Siblings::Functions(id.model), id.index),
        Object::Role(id) => (Siblings::Roles(id.model), id.index),
        Object::Column(id) => (Siblings::Columns(id.table), id.index),
        Object::Hierarchy(id) => (Siblings::Hierarchies(id.table), id.index),
        Object::Calendar(id) => (Siblings::Calendars(id.table), id.index),
        Object::Measure(id) => (Siblings::Measures(id.table), id.index),
        Object::CalculationItem(id) => (Siblings::CalculationItems(id.table), id.index),
        Object::ReportMeasure(id) => (Siblings::ReportMeasures(id.report), id.index),
        Object::Page(id) => (Siblings::Pages(id.report), id.index),
        Object::Bookmark(id) => (Siblings::Bookmarks(id.report), id.index),
        Object::Visual(id) => (Siblings::Visuals(id.page), id.index),
    }
}
