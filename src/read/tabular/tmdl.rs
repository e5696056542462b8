//! Lowers the files of a TMDL folder to one tree.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::node::{TomNode, is_ignored};
use crate::syntax::tmdl::{Declaration, DeclaredValue, split_names};
use crate::text::fold;

/// A kind of object that has a name.
#[derive(Clone, Copy)]
struct ObjectType<'a> {
    /// What TMDL declares it with.
    keyword: &'a str,
    /// The key of the array that TMSL lists it in.
    collection: &'a str,
    /// The property that follows its `=`, or "" if it has none.
    default_property: &'a str,
}

impl<'a> ObjectType<'a> {
    const fn new(keyword: &'a str) -> Self {
        Self {
            keyword,
            collection: keyword,
            default_property: "",
        }
    }

    const fn listed_in(self, collection: &'a str) -> Self {
        Self { collection, ..self }
    }

    const fn assigning(self, default_property: &'a str) -> Self {
        Self {
            default_property,
            ..self
        }
    }

    fn known(keyword: &str) -> Option<Self> {
        OBJECT_TYPES
            .iter()
            .find(|known| known.keyword.eq_ignore_ascii_case(keyword))
            .copied()
    }

    /// What follows the `=` of an unknown object is taken for code, so that it is noticed if it
    /// uses fields.
    fn known_or_assumed(keyword: &'a str) -> Self {
        Self::known(keyword).unwrap_or(Self::new(keyword).assigning("expression"))
    }
}

#[rustfmt::skip]
const OBJECT_TYPES: &[ObjectType] = &[
    ObjectType::new("annotation").listed_in("annotations").assigning("value"),
    ObjectType::new("column").listed_in("columns").assigning("expression"),
    ObjectType::new("measure").listed_in("measures").assigning("expression"),
    ObjectType::new("table").listed_in("tables"),
    ObjectType::new("partition").listed_in("partitions").assigning("type"),
    ObjectType::new("relationship").listed_in("relationships").assigning("type"),
    ObjectType::new("hierarchy").listed_in("hierarchies"),
    ObjectType::new("level").listed_in("levels"),
    ObjectType::new("variation").listed_in("variations"),
    ObjectType::new("extendedProperty").listed_in("extendedProperties").assigning("value"),
    ObjectType::new("expression").listed_in("expressions").assigning("expression"),
    ObjectType::new("function").listed_in("functions").assigning("expression"),
    ObjectType::new("calculationItem").listed_in("calculationItems").assigning("expression"),
    ObjectType::new("calendar").listed_in("calendars"),
    ObjectType::new("role").listed_in("roles"),
    ObjectType::new("member").listed_in("members").assigning("memberType"),
    ObjectType::new("tablePermission").listed_in("tablePermissions").assigning("filterExpression"),
    ObjectType::new("columnPermission").listed_in("columnPermissions")
        .assigning("metadataPermission"),
    ObjectType::new("dataSource").listed_in("dataSources").assigning("type"),
    ObjectType::new("perspective").listed_in("perspectives"),
    ObjectType::new("perspectiveTable").listed_in("tables"),
    ObjectType::new("perspectiveColumn").listed_in("columns"),
    ObjectType::new("perspectiveMeasure").listed_in("measures"),
    ObjectType::new("perspectiveHierarchy").listed_in("hierarchies"),
    ObjectType::new("cultureInfo").listed_in("cultures"),
    ObjectType::new("culture").listed_in("cultures"),
];

/// Objects without a name, whose `=` gives their `expression`.
pub(super) const NAMELESS_OBJECTS: &[&str] = &[
    "source",
    "formatStringDefinition",
    "detailRowsDefinition",
    "defaultDetailRowsDefinition",
    "dataCoverageDefinition",
    "noSelectionExpression",
    "multipleOrEmptySelectionExpression",
];

/// Properties that name a field with its table, as in `Orders.'Ship Date'`.
const QUALIFIED_REFERENCES: &[&str] = &[
    "fromColumn",
    "toColumn",
    "baseColumn",
    "defaultColumn",
    "defaultHierarchy",
    "defaultMeasure",
    "parameterValuesColumn",
    "columnOrigin",
];

/// Properties that name one object, perhaps in quotes.
const PLAIN_REFERENCES: &[&str] = &[
    "sortByColumn",
    "groupByColumn",
    "column",
    "primaryColumn",
    "associatedColumn",
    "baseTable",
    "relationship",
    "expressionSource",
    "dataSource",
    "queryGroup",
];

/// The database that the files declare between them.
#[derive(Default)]
pub(super) struct Merger<'a> {
    database: TomNode<'a>,
    model: TomNode<'a>,
    /// The index of each table among the model's children, by folded name. One table may be
    /// declared in several files.
    tables: HashMap<String, usize>,
    /// The order that `ref` lines give to objects, by collection and folded name.
    ranks: HashMap<(&'a str, String), usize>,
}

impl<'a> Merger<'a> {
    /// Adds a declaration at the top of a file, or directly under the model or the database.
    pub fn add(&mut self, declaration: Declaration<'a>, file: &'a Arc<str>) {
        match (
            declaration.keyword.to_ascii_lowercase().as_str(),
            &declaration.value,
        ) {
            ("ref", DeclaredValue::Text(reference)) => {
                let reference = reference.to_string();
                self.add_ref(&reference, declaration, file);
            }
            ("database" | "model" | "createorreplace", _) => self.add_wrapper(declaration, file),
            _ => self.add_to_model(lower(declaration, file)),
        }
    }

    /// A line such as `ref table Sales` fixes the order of that object. Any lines under it declare
    /// more of the table.
    fn add_ref(&mut self, reference: &str, declaration: Declaration<'a>, file: &'a Arc<str>) {
        let (keyword, name) = reference.split_once([' ', '\t']).unwrap_or_default();
        let Some(ObjectType { collection, .. }) = ObjectType::known(keyword) else {
            return;
        };
        let name = unquoted(name.trim().to_owned().into());

        let next_rank = self.ranks.len();
        self.ranks
            .entry((collection, fold(&name)))
            .or_insert(next_rank);

        if collection == "tables" && !declaration.children.is_empty() {
            let table = Declaration {
                keyword: "table",
                name: Some(name),
                value: DeclaredValue::None,
                ..declaration
            };
            self.add_to_model(lower(table, file));
        }
    }

    /// Adds the database, the model or a script's command. All that they hold belongs to the model,
    /// but for the database's own properties.
    fn add_wrapper(&mut self, mut declaration: Declaration<'a>, file: &'a Arc<str>) {
        let is_model = declaration.keyword.eq_ignore_ascii_case("model");
        let is_database = declaration.keyword.eq_ignore_ascii_case("database");
        let children = std::mem::take(&mut declaration.children);

        let name_and_description = lower(declaration, file).children;
        let owner = if is_model {
            &mut self.model
        } else {
            &mut self.database
        };
        owner.children.extend(name_and_description);

        for child in children {
            if is_database && matches!(child.value, DeclaredValue::Text(_)) {
                self.database.children.push(lower(child, file));
            } else {
                self.add(child, file);
            }
        }
    }

    fn add_to_model(&mut self, node: TomNode<'a>) {
        let children = &mut self.model.children;
        if node.has_key("tables") {
            let name = fold(node.str("name"));
            if let Some(&index) = self.tables.get(&name) {
                children[index].children.extend(node.children);
                return;
            }
            self.tables.insert(name, children.len());
        }
        children.push(node);
    }

    /// The database. Objects that no `ref` line names come last, in the order of their files.
    pub fn finish(mut self) -> TomNode<'a> {
        self.model.children.sort_by_cached_key(|node| {
            let rank = self.ranks.get(&(node.key, fold(node.str("name"))));
            rank.copied().unwrap_or(usize::MAX)
        });

        self.database.children.push(TomNode {
            key: "model",
            ..self.model
        });
        self.database
    }
}

fn unquoted(name: Cow<'_, str>) -> Cow<'_, str> {
    if name.starts_with('\'') {
        split_names(&name).concat().into()
    } else {
        name
    }
}

/// The node that TMSL would have for a declaration.
fn lower<'a>(declaration: Declaration<'a>, file: &'a Arc<str>) -> TomNode<'a> {
    let Declaration {
        keyword,
        name,
        value,
        description,
        line,
        children,
    } = declaration;
    let property = |key, text, line| TomNode {
        key,
        text,
        file: Some(file),
        line,
        children: Vec::new(),
    };

    let mut node = property(keyword, Cow::default(), line);
    let mut default_property = None;
    if let Some(name) = name {
        let object_type = ObjectType::known_or_assumed(keyword);
        node.key = object_type.collection;
        default_property = Some(object_type.default_property);
        node.children.push(property("name", name, line));
    } else if node.has_key_in(NAMELESS_OBJECTS) {
        default_property = Some("expression");
    }
    if let Some(description) = description {
        node.children
            .push(property("description", description.into(), line));
    }

    match (value, default_property) {
        (DeclaredValue::Expression(text, line), Some(key)) => {
            node.children.push(property(key, text, line))
        }
        (DeclaredValue::Expression(text, line), None) => {
            node.text = text;
            node.line = line;
        }
        (DeclaredValue::Text(text), _) if node.has_key_in(QUALIFIED_REFERENCES) => {
            // The last name is the field's, and the one before it, if any, is the table's.
            for (name, key) in split_names(&text).into_iter().rev().zip(["field", "table"]) {
                node.children
                    .push(property(key, name.into_owned().into(), line));
            }
        }
        (DeclaredValue::Text(text), _) if node.has_key_in(PLAIN_REFERENCES) => {
            node.text = unquoted(text)
        }
        (DeclaredValue::Text(text), _) => node.text = text,
        // A property alone, such as `isHidden`, is true.
        (DeclaredValue::None, _) => node.text = "true".into(),
    }

    for child in children {
        if !is_ignored(node.key, child.keyword) {
            node.children.push(lower(child, file));
        }
    }
    node
}
