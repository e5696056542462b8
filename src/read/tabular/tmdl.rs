//! Lowers the files of a TMDL folder to one tree.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::node::{Node, is_unread};
use crate::syntax::tmdl::{Declaration, Value, split_names};
use crate::text::fold;

/// Each kind of object: its keyword, its key in TMSL, and the property that follows its `=`.
const OBJECTS: &[(&str, &str, &str)] = &[
    ("annotation", "annotations", "value"),
    ("column", "columns", "expression"),
    ("measure", "measures", "expression"),
    ("table", "tables", ""),
    ("partition", "partitions", "type"),
    ("relationship", "relationships", "type"),
    ("hierarchy", "hierarchies", ""),
    ("level", "levels", ""),
    ("variation", "variations", ""),
    ("extendedProperty", "extendedProperties", "value"),
    ("expression", "expressions", "expression"),
    ("function", "functions", "expression"),
    ("calculationItem", "calculationItems", "expression"),
    ("calendar", "calendars", ""),
    ("role", "roles", ""),
    ("member", "members", "memberType"),
    ("tablePermission", "tablePermissions", "filterExpression"),
    (
        "columnPermission",
        "columnPermissions",
        "metadataPermission",
    ),
    ("dataSource", "dataSources", "type"),
    ("perspective", "perspectives", ""),
    ("perspectiveTable", "tables", ""),
    ("perspectiveColumn", "columns", ""),
    ("perspectiveMeasure", "measures", ""),
    ("perspectiveHierarchy", "hierarchies", ""),
    ("cultureInfo", "cultures", ""),
    ("culture", "cultures", ""),
];

/// Objects without a name, whose `=` gives their `expression`.
const DEFINITIONS: &[&str] = &[
    "source",
    "formatStringDefinition",
    "detailRowsDefinition",
    "defaultDetailRowsDefinition",
    "dataCoverageDefinition",
    "noSelectionExpression",
    "multipleOrEmptySelectionExpression",
];

/// Properties that name a field with its table.
const FIELDS: &[&str] = &[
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
const NAMES: &[&str] = &[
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
    database: Node<'a>,
    model: Node<'a>,
    /// Where in the model each table stands, since one may be spread over files.
    tables: HashMap<String, usize>,
    /// The order that `ref` lines give.
    order: HashMap<(&'a str, String), usize>,
}

impl<'a> Merger<'a> {
    pub fn add(&mut self, mut declaration: Declaration<'a>, file: &'a Arc<str>) {
        let keyword = declaration.keyword.to_ascii_lowercase();
        match (keyword.as_str(), &declaration.value) {
            ("ref", Value::Text(reference)) => {
                let (keyword, name) = reference.split_once([' ', '\t']).unwrap_or_default();
                let Some((_, key, _)) = object(keyword) else {
                    return;
                };
                let name = one_name(name.trim().to_owned().into());
                let place = self.order.len();
                self.order.entry((key, fold(&name))).or_insert(place);
                if *key == "tables" && !declaration.children.is_empty() {
                    let table = Declaration {
                        keyword: "table",
                        name: Some(name),
                        value: Value::None,
                        ..declaration
                    };
                    self.add(table, file);
                }
            }
            ("database" | "model" | "createorreplace", _) => {
                let children = std::mem::take(&mut declaration.children);
                let owner = if keyword == "model" {
                    &mut self.model
                } else {
                    &mut self.database
                };
                owner
                    .children
                    .append(&mut lower(declaration, file).children);
                for child in children {
                    match child.value {
                        Value::Text(_) if keyword == "database" => {
                            self.database.children.push(lower(child, file))
                        }
                        _ => self.add(child, file),
                    }
                }
            }
            _ => self.merge(lower(declaration, file)),
        }
    }

    fn merge(&mut self, mut node: Node<'a>) {
        let end = self.model.children.len();
        let place = if node.is("tables") {
            *self.tables.entry(fold(node.str("name"))).or_insert(end)
        } else {
            end
        };
        match self.model.children.get_mut(place) {
            Some(first) => first.children.append(&mut node.children),
            None => self.model.children.push(node),
        }
    }

    pub fn finish(mut self) -> Node<'a> {
        let place = |node: &Node<'a>| self.order.get(&(node.key, fold(node.str("name")))).copied();
        self.model
            .children
            .sort_by_cached_key(|node| place(node).unwrap_or(usize::MAX));
        self.database.children.push(Node {
            key: "model",
            ..self.model
        });
        self.database
    }
}

fn object(keyword: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    OBJECTS
        .iter()
        .find(|(known, ..)| known.eq_ignore_ascii_case(keyword))
}

fn one_name(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.starts_with('\'') {
        split_names(&text).concat().into()
    } else {
        text
    }
}

fn lower<'a>(declaration: Declaration<'a>, file: &'a Arc<str>) -> Node<'a> {
    let Declaration {
        keyword,
        name,
        value,
        description,
        line,
        children,
    } = declaration;
    let leaf = |key, text, line| Node {
        key,
        text,
        file: Some(file),
        line,
        children: Vec::new(),
    };
    let among = |keys: &[&str]| keys.iter().any(|key| key.eq_ignore_ascii_case(keyword));
    let mut node = leaf(keyword, "".into(), line);
    let default_property = match &name {
        Some(_) => {
            let (_, key, property) = *object(keyword).unwrap_or(&(keyword, keyword, "expression"));
            node.key = key;
            Some(property)
        }
        None => among(DEFINITIONS).then_some("expression"),
    };
    // Room to spare would leave a hole beside each node, over which the whole model would then be scattered.
    let own_count = match &value {
        Value::Expression(..) => usize::from(default_property.is_some()),
        Value::Text(_) if among(FIELDS) => 2,
        _ => 0,
    };
    let read_count = children
        .iter()
        .filter(|child| !is_unread(node.key, child.keyword))
        .count();
    node.children.reserve_exact(
        usize::from(name.is_some()) + usize::from(description.is_some()) + own_count + read_count,
    );
    node.children
        .extend(name.map(|name| leaf("name", name, line)));
    node.children
        .extend(description.map(|words| leaf("description", words.into(), line)));
    match (value, default_property) {
        (Value::Expression(text, line), Some(property)) => {
            node.children.push(leaf(property, text, line))
        }
        (Value::Expression(text, line), None) => (node.text, node.line) = (text, line),
        (Value::Text(text), _) if among(FIELDS) => {
            let names = split_names(&text).into_iter().rev().zip(["field", "table"]);
            node.children
                .extend(names.map(|(name, key)| leaf(key, name.into_owned().into(), line)));
        }
        (Value::Text(text), _) => node.text = if among(NAMES) { one_name(text) } else { text },
        (Value::None, _) => node.text = "true".into(),
    }
    let read = children
        .into_iter()
        .filter(|child| !is_unread(node.key, child.keyword));
    node.children.extend(read.map(|child| lower(child, file)));
    node
}
