//! The way from a connector's call down to a table and its columns.

use std::sync::Arc;

use super::Evaluator;
use super::sources::Call;
use super::value::{Leaf, Marks, Shape, Value};
use crate::lineage::m::{AddressKind, Location};
use crate::model::QueryId;
use crate::service::connectors::Connector;
use crate::syntax::m::{Expr, NodeId};

/// A part of a source, as one query reached it. A place always comes after its parent.
pub(in crate::lineage::m) struct Place {
    pub call: usize,
    pub parent: Option<usize>,
    pub segment: Segment,
    pub query: QueryId,
    pub step: Option<Arc<str>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::lineage::m) enum Segment {
    /// The source itself.
    Root,
    /// A schema, table, file or sheet that navigation chose.
    Item(String),
    /// What a reader made of a file.
    Content,
    /// A table that native SQL names.
    SqlTable(String),
    Column(Arc<str>),
}

/// What selects a row of a navigation table, and where that is written.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    pub site: Option<(usize, NodeId)>,
}

/// The fields of a navigation row that lead further down.
const WAYS_DOWN: [&str; 5] = ["Data", "Content", "Items", "Objects", "Table"];
/// The keys of a navigation row that name a database, or what stands for one.
const DATABASE_KEYS: [&str; 5] = [
    "Catalog",
    "dataflowId",
    "lakehouseId",
    "warehouseId",
    "datamartId",
];
/// The keys that name an item, best first.
const NAME_KEYS: [&str; 8] = [
    "Item",
    "Name",
    "name",
    "entity",
    "EntitySetName",
    "Title",
    "Id",
    "Key",
];

impl Evaluator<'_> {
    pub(super) fn add_place(
        &mut self,
        call: usize,
        parent: Option<usize>,
        segment: Segment,
    ) -> usize {
        self.trace.places.push(Place {
            call,
            parent,
            segment,
            query: self.query_id(),
            step: self.step.clone(),
        });
        self.trace.places.len() - 1
    }

    pub(super) fn place_value(&mut self, place: usize) -> Value {
        Value {
            shape: Shape::Place(place),
            inputs: self.leaf(Leaf::Place(place)),
            marks: Marks::SOURCE,
            ..Value::default()
        }
    }

    /// A new place under `parent`, which `from` stands for.
    pub(super) fn descend(&mut self, from: Value, parent: usize, segment: Segment) -> Value {
        let place = self.add_place(self.trace.places[parent].call, Some(parent), segment);
        let value = self.place_value(place);
        self.after(value, from)
    }

    /// A column of something that may have any. Each column of a computed value holds what that value does.
    pub(super) fn column_of(&mut self, value: Value, name: &Arc<str>) -> Value {
        match value.shape {
            Shape::Entry { place, key } if WAYS_DOWN.contains(&&**name) => {
                self.navigate(value, place, self.keys[key])
            }
            Shape::Entry { place, .. } | Shape::Place(place) => {
                self.descend(value, place, Segment::Column(name.clone()))
            }
            _ => value.with(Shape::Opaque),
        }
    }

    /// `target{key}`.
    pub(super) fn item(&mut self, target: Value, key: Value) -> Value {
        let item = match (target.shape, key.shape) {
            (Shape::Either(_), _) => {
                return self.for_each_choice(target, &|this, choice| this.item(choice, key));
            }
            (Shape::List(list), Shape::Number(index)) => self.lists[list]
                .get(index as usize)
                .copied()
                .unwrap_or_default(),
            (Shape::Place(place), _)
                if self.is_collection(target) || matches!(key.shape, Shape::Record(_)) =>
            {
                self.keys.push(Key {
                    value: key,
                    site: self.site,
                });
                target.with(Shape::Entry {
                    place,
                    key: self.keys.len() - 1,
                })
            }
            _ => self.element(target),
        };
        self.after(item, key)
    }

    /// One step down. It may choose a database, an item, or both at once.
    fn navigate(&mut self, mut from: Value, mut place: usize, key: Key) -> Value {
        let locating = self.locating_field(place, key.value);
        if let Some(field) = locating {
            (from, place) = self.refine(from, place, key, field);
        }
        let is_given = |part: &Value| part.shape != Shape::Null || part.marks.any(Marks::UNSET);
        let part = |name: &str| self.option(key.value, name).filter(is_given);
        let name = match key.value.shape {
            Shape::Record(_) if locating.is_some() && part("Item").is_none() => return from,
            // The list of workspaces is a stop on the way to one.
            Shape::Record(_)
                if part("Id").and_then(|id| self.text(id)).as_deref() == Some("Workspaces") =>
            {
                return from.with(Shape::Place(place));
            }
            Shape::Record(record) => {
                let last = || {
                    self.records[record]
                        .last()
                        .filter(|(name, _)| &**name != "Schema")
                        .map(|(_, part)| *part)
                };
                let parts = [
                    part("Schema"),
                    NAME_KEYS.iter().find_map(|name| part(name)).or_else(last),
                ];
                parts
                    .into_iter()
                    .flatten()
                    .map(|part| self.written(part))
                    .collect::<Vec<_>>()
                    .join(".")
            }
            Shape::Number(index) => format!("item {}", index + 1.0),
            _ => self.written(key.value).to_string(),
        };
        self.descend(from, place, Segment::Item(Location::part(&name)))
    }

    /// The field of a key that is part of the source's location: a workspace or a database.
    fn locating_field(&self, place: usize, key: Value) -> Option<&'static str> {
        let place = &self.trace.places[place];
        let call = &self.trace.calls[place.call];
        if place.segment != Segment::Root || !call.location.database.is_empty() {
            return None;
        }
        let lists_databases = [
            ".Databases",
            ".Catalogs",
            "BigQuery.Database",
            "BigQueryAad.Database",
        ];
        let is_database = match self.option(key, "Kind").and_then(|kind| self.text(kind)) {
            Some(kind) => &*kind == "Database",
            None => lists_databases
                .iter()
                .any(|ending| call.facts.function.ends_with(ending)),
        };
        let mut fields = DATABASE_KEYS
            .into_iter()
            .chain(["workspaceId"])
            .chain(is_database.then_some("Name"));
        fields.find(|field| self.option(key, field).is_some())
    }

    /// Makes a call whose location includes one field of the key.
    fn refine(&mut self, from: Value, place: usize, key: Key, field: &str) -> (Value, usize) {
        let parent = self.trace.places[place].call;
        let value = self.option(key.value, field).unwrap_or_default();
        let outer_site = std::mem::replace(&mut self.site, key.site);
        let site = self.site_within(|tree, node| match tree[node] {
            Expr::Item { key, .. } => tree.field(key, field),
            _ => None,
        });
        self.site = outer_site;
        self.trace.calls[parent].is_refined = true;
        let Call {
            connector,
            location,
            facts,
            ..
        } = &self.trace.calls[parent];
        let (connector, mut location, mut facts) = (*connector, location.clone(), facts.clone());
        (facts.query, facts.step, facts.used) = (
            self.query_id(),
            self.step.clone(),
            self.queries.list[self.query].used,
        );
        (facts.native_queries, facts.readers) = Default::default();
        let text = Location::part(&self.written(value));
        if field == "workspaceId" {
            (location.kind, location.address, facts.address_site) = (AddressKind::Name, text, site);
        } else {
            (location.database, facts.database_site) = (text, site);
        }
        self.note_parameters(&mut facts, value);
        let call = Call {
            connector,
            location,
            facts,
            parent: Some(parent),
            is_refined: false,
        };
        let (refined, place) = self.connect(call);
        (self.after(refined, from), place)
    }

    /// Parses a file. Parsing one cell of a table gives values that all come from that cell.
    pub(super) fn read_content(
        &mut self,
        reader: Option<&'static Connector>,
        content: Value,
    ) -> Value {
        let read = self.for_each_choice(content, &|this, content| {
            let Shape::Place(place) = content.shape else {
                return content.with(Shape::Opaque);
            };
            let Place { call, segment, .. } = &this.trace.places[place];
            let location = &this.trace.calls[*call].location;
            let file = match segment {
                Segment::Root => location.to_string(),
                Segment::Item(name) => name.clone(),
                Segment::Column(name) if &**name == "Content" => String::new(),
                _ => return content.with(Shape::Opaque),
            };
            let call = *call;
            this.trace.calls[call]
                .facts
                .readers
                .extend(reader.map(|reader| (reader, file)));
            this.descend(content, place, Segment::Content)
        });
        let folds = reader
            .is_some_and(|reader| matches!(reader.function, "Access.Database" | "DeltaLake.Table"));
        if folds {
            read
        } else {
            read.marked(Marks::PARSED)
        }
    }

    /// Whether a place is a parsed file or one of its sheets.
    pub(super) fn is_file_content(&self, place: usize) -> bool {
        let path = std::iter::successors(Some(place), |place| self.trace.places[*place].parent);
        path.take(3)
            .any(|place| self.trace.places[place].segment == Segment::Content)
    }
}
