//! Formatting objects: `objects.<object>[].properties.<property>`.

use foldhash::HashSet;

use super::fields::{Fields, Scope, Site};
use super::{digest, filters};
use crate::model::{Filter, Place, ReferenceClass};
use crate::read::json::Json;

/// One formatting object, such as `title`.
#[derive(Clone, Copy)]
pub(super) struct Object<'d>(pub Json<'d>);

impl<'d> Object<'d> {
    /// A property of the first entry that has it. Files from before 2018 have plain members and no entries.
    pub fn get(self, name: &str) -> Property<'d> {
        let mut values = self
            .0
            .items()
            .map(|entry| entry.get("properties").get(name));
        Property(
            values
                .find(|value| value.exists())
                .unwrap_or(self.0.get(name)),
        )
    }

    /// Whether it has `show` false, and nowhere true or given by a measure.
    fn is_off(self) -> bool {
        let shows = self
            .0
            .items()
            .map(|entry| Property(entry.at(&["properties", "show"])));
        let mut shows = shows.filter(|show| show.0.exists()).peekable();
        shows.peek().is_some() && shows.all(|show| show.flag() == Some(false))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Property<'d>(pub Json<'d>);

impl<'d> Property<'d> {
    /// A literal, with its type built in: `'text'`, `12L`, `true`.
    pub fn literal(self) -> Option<&'d str> {
        self.0.at(&["expr", "Literal", "Value"]).str()
    }

    /// A field or a rule gives its value.
    pub fn is_computed(self) -> bool {
        self.0.get("expr").is_object() && self.literal().is_none()
    }

    pub fn flag(self) -> Option<bool> {
        self.0.bool().or_else(|| self.literal()?.parse().ok())
    }

    /// Literal text that is not blank.
    pub fn text(self) -> Option<String> {
        let quoted = || {
            Some(
                self.literal()?
                    .strip_prefix('\'')?
                    .strip_suffix('\'')?
                    .replace("''", "'"),
            )
        };
        self.0
            .str()
            .map(str::to_owned)
            .or_else(quoted)
            .filter(|text| !text.trim().is_empty())
    }

    pub fn has_text(self) -> bool {
        self.is_computed() || self.text().is_some()
    }
}

/// The columns of a visual, to which formatting entries attach by `selector.metadata`.
#[derive(Default)]
pub(super) struct Columns<'d> {
    pub query_refs: HashSet<&'d str>,
    /// A field parameter can bring back a column that is not there now.
    pub switchable: bool,
}

impl Columns<'_> {
    /// The strongest class that the fields of an entry can have.
    fn ceiling(&self, entry: Json) -> ReferenceClass {
        match entry.at(&["selector", "metadata"]).str() {
            Some(column) if !self.query_refs.contains(column) && self.switchable => {
                ReferenceClass::Dormant
            }
            Some(column) if !self.query_refs.contains(column) => ReferenceClass::Stale,
            _ => ReferenceClass::Live,
        }
    }
}

/// Adds the fields of formatting objects, and returns the slicer selections among them.
pub(super) fn add(
    objects: Json,
    columns: &Columns,
    scope: &Scope,
    fields: &mut Fields,
) -> Vec<Filter> {
    let mut selections = Vec::new();
    for (object, entries) in objects.members() {
        if !entries.is_array() {
            fields.add_in(entries, scope, Site::UNKNOWN);
        }
        let shown = if Object(entries).is_off() {
            ReferenceClass::Dormant
        } else {
            ReferenceClass::Format
        };
        for entry in entries.items() {
            let ceiling = columns.ceiling(entry);
            for (property, value) in entry.get("properties").members() {
                if is_selection(object, property) {
                    selections.extend(filters::selection(property, value, fields, ceiling));
                } else {
                    let site =
                        Site::new(shown.max(ceiling), Place::Formatting).named(object, property);
                    fields.add_in(value, scope, site);
                }
            }
            fields.add_rest(entry, &["properties"]);
        }
    }
    selections
}

/// Adds the fields in the formatting of a report, page or group, which have no columns.
pub(super) fn add_plain(objects: Json, fields: &mut Fields) {
    add(objects, &Columns::default(), &Scope::default(), fields);
}

pub(super) fn is_selection(object: &str, property: &str) -> bool {
    object == "general" && matches!(property, "filter" | "selfFilter")
}

/// A hash of formatting objects without their selections, which are compared as filters.
pub(super) fn hash(objects: Json) -> u64 {
    let mut sum = 0u64;
    for (object, entries) in objects.members() {
        let mut of_object = 0u64;
        for entry in entries.items() {
            let selector = digest::of(entry.get("selector"));
            let properties = entry
                .get("properties")
                .members()
                .filter(|(name, _)| !is_selection(object, name));
            for (property, value) in properties {
                of_object =
                    of_object.wrapping_add(digest::named(property, digest::of(value) ^ selector));
            }
        }
        sum = sum.wrapping_add(digest::named(object, of_object));
    }
    sum
}
