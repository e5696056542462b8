//! Finds the fields in any JSON by their shape, since a list of paths would miss each new formatting option.

use foldhash::{HashMap, HashSet};

use super::reader::Reader;
use crate::model::{
    Field, FieldKind, Place, Reference, ReferenceClass, Summarize, VariationName, VisualCalculation,
};
use crate::read::json::{Json, JsonKind};

/// Members that hold only residue, wherever they stand.
const RESIDUE: &[&str] = &[
    "cachedDisplayNames",
    "cachedFilterDisplayItems",
    "expansionStates",
    "filterExpressionMetadata",
    "selector",
];

/// What the place of some JSON means for the fields in it.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub class: ReferenceClass,
    pub place: Place,
    /// The field well, or the formatting object.
    pub owner: &'a str,
    pub property: &'a str,
    aggregation: Option<Summarize>,
}

impl Site<'_> {
    /// A place that no rule knows. Its fields are then neither unused nor broken.
    pub const UNKNOWN: Self = Self::new(ReferenceClass::Dormant, Place::Other);

    pub const fn new(class: ReferenceClass, place: Place) -> Self {
        Self {
            class,
            place,
            owner: "",
            property: "",
            aggregation: None,
        }
    }

    pub fn named<'a>(self, owner: &'a str, property: &'a str) -> Site<'a> {
        Site {
            class: self.class,
            place: self.place,
            owner,
            property,
            aggregation: None,
        }
    }

    fn detail(self) -> String {
        if self.property.is_empty() {
            self.owner.to_owned()
        } else {
            [self.owner, ".", self.property].concat()
        }
    }
}

/// A table, as a `SourceRef` or an entry of a `From` names it.
#[derive(Clone, Copy)]
struct Entity<'a> {
    table: &'a str,
    /// It stands for the report's own measures on that table.
    extension: bool,
}

impl<'a> Entity<'a> {
    fn of(json: Json<'a>) -> Option<Self> {
        Some(Self {
            table: json.get("Entity").str()?,
            extension: !json.get("Schema").text().is_empty(),
        })
    }
}

/// The aliases of one `From`. Every filter and subquery has its own, and they reuse letters.
#[derive(Default)]
pub(super) struct Scope<'a> {
    aliases: HashMap<&'a str, Option<Entity<'a>>>,
    outer: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    pub fn of(query: Json<'a>, outer: Option<&'a Scope<'a>>) -> Self {
        let aliases = query
            .get("From")
            .items()
            .map(|entry| (entry.get("Name").text(), Entity::of(entry)))
            .collect();
        Self { aliases, outer }
    }

    /// What an alias stands for, if it is declared. That of a subquery stands for no table.
    fn alias(&self, name: &str) -> Option<Option<Entity<'a>>> {
        std::iter::successors(Some(self), |scope| scope.outer)
            .find_map(|scope| scope.aliases.get(name).copied())
    }
}

/// Collects what one report, page, visual or bookmark names.
pub(super) struct Fields<'r> {
    pub reader: &'r Reader,
    pub found: Vec<Reference>,
    pub calculations: Vec<VisualCalculation>,
}

impl<'r> Fields<'r> {
    pub fn new(reader: &'r Reader) -> Self {
        Self {
            reader,
            found: Vec::new(),
            calculations: Vec::new(),
        }
    }

    /// Each reference once, in the order found.
    pub fn finish(mut self) -> Vec<Reference> {
        if self.found.len() > 1 {
            let mut seen = HashSet::default();
            let first: Vec<bool> = self
                .found
                .iter()
                .map(|reference| seen.insert(reference))
                .collect();
            let mut first = first.into_iter();
            self.found.retain(|_| first.next() == Some(true));
        }
        self.found
    }

    /// Adds the fields in JSON that stands outside any query, and returns them.
    pub fn add(&mut self, json: Json, site: Site) -> &[Reference] {
        self.add_in(json, &Scope::default(), site)
    }

    pub fn add_in(&mut self, json: Json, scope: &Scope, site: Site) -> &[Reference] {
        let start = self.found.len();
        self.walk(json, scope, site);
        &self.found[start..]
    }

    /// Adds the fields in the members of an object that no rule has read.
    pub fn add_rest(&mut self, json: Json, known: &[&str]) {
        for (key, value) in json.members().filter(|(key, _)| !known.contains(key)) {
            self.member(key, value, &Scope::default(), Site::UNKNOWN);
        }
    }

    /// Recursion is bounded by the limit on the nesting of JSON.
    fn walk(&mut self, json: Json, scope: &Scope, site: Site) {
        match json.kind() {
            JsonKind::Array => json.items().for_each(|item| self.walk(item, scope, site)),
            JsonKind::Object if json.get("From").is_array() => {
                let scope = Scope::of(json, Some(scope));
                json.members()
                    .for_each(|(key, value)| self.member(key, value, &scope, site));
            }
            JsonKind::Object => json
                .members()
                .for_each(|(key, value)| self.member(key, value, scope, site)),
            _ => {}
        }
    }

    pub fn member(&mut self, key: &str, value: Json, scope: &Scope, site: Site) {
        match key {
            "Literal" if value.get("Value").exists() => {}
            "Column" | "Measure" | "GroupRef" | "Hierarchy" | "HierarchyLevel" | "Aggregation"
                if self.field(key, value, scope, site) => {}
            "Aggregation" => self.walk(
                value,
                scope,
                Site {
                    aggregation: Some(summary(value)),
                    ..site
                },
            ),
            "NativeVisualCalculation" | "NativeMeasure" | "NativeColumn" if value.is_object() => {
                self.calculation(value, key != "NativeVisualCalculation", site);
                self.walk(value, scope, site);
            }
            _ if RESIDUE.contains(&key) => {
                self.walk(
                    value,
                    scope,
                    Site::new(ReferenceClass::Stale, Place::Selector),
                );
            }
            _ => self.walk(value, scope, site),
        }
    }

    /// Adds a node if it names a field of the model. One that names the output of a subquery does not.
    #[inline(never)]
    fn field(&mut self, key: &str, node: Json, scope: &Scope, site: Site) -> bool {
        let Some((kind, name, level, source)) = parts(key, node) else {
            return false;
        };
        let variation = source.get("PropertyVariationSource");
        let source = variation.get("Expression").or(source).get("SourceRef");
        let (entity, class) = match source
            .get("Source")
            .str()
            .map(|alias| (alias, scope.alias(alias)))
        {
            Some((_, Some(entity))) => (entity, site.class),
            // Only a hand edit loses an alias, and then nothing is certain about the field.
            Some((table, None)) => (
                Some(Entity {
                    table,
                    extension: false,
                }),
                site.class.max(ReferenceClass::Dormant),
            ),
            None => (Entity::of(source), site.class),
        };
        let Some(Entity { table, extension }) = entity else {
            return false;
        };
        let text_bytes = table.len() + name.len() + site.owner.len() + site.property.len();
        if !self.reader.admits::<Reference>(text_bytes) {
            return true;
        }
        let field = Field {
            kind,
            table: table.to_owned(),
            name: name.to_owned(),
            level: level.map(str::to_owned),
            variation: variation.get("Property").str().map(|column| VariationName {
                column: column.to_owned(),
                name: variation.get("Name").text().to_owned(),
            }),
            extension: extension && kind == FieldKind::Measure,
        };
        let aggregation = site.aggregation.filter(|_| kind != FieldKind::Measure);
        self.found.push(Reference {
            field,
            class,
            place: site.place,
            detail: site.detail(),
            aggregation,
        });
        true
    }

    #[inline(never)]
    fn calculation(&mut self, node: Json, against_model: bool, site: Site) {
        let Some(text) = node.get("Expression").str() else {
            return;
        };
        // Sorts, filters and selectors repeat the calculations of the field wells.
        let is_new =
            site.place == Place::Well || (against_model && site.class != ReferenceClass::Stale);
        if is_new && self.reader.admits::<VisualCalculation>(text.len()) {
            let name = node
                .get("Name")
                .or(node.get("ProposedName"))
                .text()
                .to_owned();
            self.calculations.push(VisualCalculation {
                name,
                expression: text.into(),
                against_model,
            });
        }
    }
}

/// The kind, name, level and source of a node that has the shape of a field. A visual chooses its own role
/// names, so the key alone proves nothing.
fn parts<'d>(key: &str, node: Json<'d>) -> Option<(FieldKind, &'d str, Option<&'d str>, Json<'d>)> {
    let source = node.get("Expression");
    Some(match key {
        "Column" | "GroupRef" => (FieldKind::Column, node.get("Property").str()?, None, source),
        "Measure" => (
            FieldKind::Measure,
            node.get("Property").str()?,
            None,
            source,
        ),
        "Hierarchy" => (
            FieldKind::Hierarchy,
            node.get("Hierarchy").str()?,
            None,
            source,
        ),
        "HierarchyLevel" => {
            let (kind, name, _, source) = parts("Hierarchy", source.get("Hierarchy"))?;
            (kind, name, Some(node.get("Level").str()?), source)
        }
        _ => (FieldKind::Table, "", None, source),
    })
}

fn summary(aggregation: Json) -> Summarize {
    match aggregation.get("Function").i64() {
        Some(0) => Summarize::Sum,
        Some(1) => Summarize::Average,
        Some(2) => Summarize::DistinctCount,
        Some(3) => Summarize::Min,
        Some(4) => Summarize::Max,
        Some(5) => Summarize::Count,
        _ => Summarize::Default,
    }
}
