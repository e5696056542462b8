//! Maps a database, above its tables.

use foldhash::HashSet;

use super::node::Node;
use super::table::{MODES, table};
use crate::model::{
    Annotation, Cardinality, Column, ColumnKind, DataSource, Direction, FieldName, Function, Model,
    Perspective, Relationship, Role, SharedQuery, Table, TablePermission,
};

const DIRECTIONS: &[(&str, Direction)] = &[
    ("bothDirections", Direction::Both),
    ("automatic", Direction::Automatic),
    ("none", Direction::None),
];

pub(super) fn model(database: &Node) -> Model {
    let node = database.child("model").unwrap_or(database);
    let default_mode = node.word("defaultMode", MODES).unwrap_or_default();
    // Tools leave this name on every database, so it identifies none.
    let ids = [database.str("id"), database.str("name")]
        .into_iter()
        .filter(|id| !matches!(*id, "" | "SemanticModel"));
    let mut model = Model {
        remote_ids: ids.map(str::to_owned).collect(),
        description: node.string("description"),
        culture: node.string("culture"),
        compatibility_level: database.str("compatibilityLevel").parse().ok(),
        discourage_implicit_measures: node.flag("discourageImplicitMeasures"),
        ignores_privacy_levels: node
            .child("dataAccessOptions")
            .is_some_and(|options| options.flag("fastCombine")),
        default_measure: node.field("defaultMeasure", ""),
        tables: node.list("tables", |node| table(node, default_mode)),
        relationships: node.list("relationships", relationship),
        roles: node.list("roles", role),
        shared_queries: node.list("expressions", shared_query),
        functions: node.list("functions", function),
        data_sources: node.list("dataSources", data_source),
        perspectives: node.list("perspectives", perspective),
        cultures: node.list("cultures", Node::name),
        annotations: annotations(node),
        ..Model::default()
    };
    infer_origin_columns(&mut model);
    model
}

pub(super) fn annotations(owner: &Node) -> Vec<Annotation> {
    owner.list("annotations", |node| Annotation {
        name: node.name(),
        value: node.string("value"),
    })
}

/// A backup says which column a calculated table passes through. The text formats show it as `Table[Name]`.
fn infer_origin_columns(model: &mut Model) {
    let named = |column: &Column| {
        let (table, name) = column.source_column.strip_suffix(']')?.split_once('[')?;
        let is_open = column.kind == ColumnKind::CalculatedTable && column.origin_column.is_none();
        (is_open && !table.is_empty()).then(|| FieldName::new(table, name))
    };
    if !model
        .tables
        .iter()
        .flat_map(|table| &table.columns)
        .any(|column| named(column).is_some())
    {
        return;
    }
    let fields = |table: &'_ Table| -> Vec<FieldName> {
        table
            .columns
            .iter()
            .map(|column| FieldName::new(&table.name, &column.name))
            .collect()
    };
    let known: HashSet<FieldName> = model.tables.iter().flat_map(fields).collect();
    for column in model.tables.iter_mut().flat_map(|table| &mut table.columns) {
        if let Some(origin) = named(column).filter(|origin| known.contains(origin)) {
            column.origin_column = Some(origin);
        }
    }
}

fn relationship(node: &Node) -> Relationship {
    Relationship {
        name: node.name(),
        from: node.field("fromColumn", "fromTable").unwrap_or_default(),
        to: node.field("toColumn", "toTable").unwrap_or_default(),
        inactive: node.says("isActive", "false"),
        cardinality: Cardinality::of(
            !node.says("fromCardinality", "one"),
            node.says("toCardinality", "many"),
        ),
        cross_filter: node
            .word("crossFilteringBehavior", DIRECTIONS)
            .unwrap_or_default(),
        security_filter: node
            .word("securityFilteringBehavior", DIRECTIONS)
            .unwrap_or_default(),
        date_part_only: node.says("joinOnDateBehavior", "datePartOnly"),
        relies_on_integrity: node.flag("relyOnReferentialIntegrity"),
        origin: node.origin(),
        ..Relationship::default()
    }
}

fn role(node: &Node) -> Role {
    let hides = |node: &Node| node.says("metadataPermission", "none");
    let permission = |node: &Node| TablePermission {
        table: node.name(),
        filter: node.optional_code("filterExpression"),
        hidden: hides(node),
        hidden_columns: node
            .all("columnPermissions")
            .filter(|column| hides(column))
            .map(Node::name)
            .collect(),
    };
    Role {
        name: node.name(),
        description: node.string("description"),
        model_permission: node
            .child("modelPermission")
            .map_or("none", |word| &word.text)
            .to_owned(),
        members: node.list("members", |member| {
            member
                .child("memberName")
                .map_or(member.name(), |name| name.text.to_string())
        }),
        permissions: node.list("tablePermissions", permission),
        origin: node.origin(),
    }
}

fn shared_query(node: &Node) -> SharedQuery {
    SharedQuery {
        name: node.name(),
        expression: node.code("expression"),
        description: node.string("description"),
        group: node.string("queryGroup"),
        bound_column: node.field("parameterValuesColumn", "parameterValuesTable"),
        lineage_tag: node.string("lineageTag"),
        origin: node.origin(),
    }
}

fn function(node: &Node) -> Function {
    Function {
        name: node.name(),
        expression: node.code("expression"),
        description: node.string("description"),
        hidden: node.flag("isHidden"),
        lineage_tag: node.string("lineageTag"),
        origin: node.origin(),
    }
}

fn data_source(node: &Node) -> DataSource {
    let details = |details: &Node| {
        let parts = details.all("address").flat_map(|address| &address.children);
        let address = parts.map(|part| Annotation {
            name: part.key.to_owned(),
            value: part.text.to_string(),
        });
        (details.string("protocol"), address.collect())
    };
    let (protocol, address) = node
        .child("connectionDetails")
        .map(|node| node.as_object(details))
        .unwrap_or_default();
    DataSource {
        name: node.name(),
        connection_string: node.string("connectionString"),
        protocol,
        address,
    }
}

fn perspective(node: &Node) -> Perspective {
    let fields = |table: &Node| -> Vec<FieldName> {
        let fields = ["columns", "measures", "hierarchies"]
            .into_iter()
            .flat_map(|key| table.all(key));
        let table = table.str("name");
        fields
            .map(|field| FieldName::new(table, field.name()))
            .collect()
    };
    Perspective {
        name: node.name(),
        tables: node.list("tables", Node::name),
        fields: node.all("tables").flat_map(fields).collect(),
    }
}
