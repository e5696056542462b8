//! A model's objects of one kind, as the rows of a table.

use std::cmp::Reverse;

use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::lineage::Usage;
use crate::model::{
    Cardinality, ColumnKind, DataType, Direction, Expression, Hierarchy, Kind, Object, ObjectId,
    PartitionSource, QueryId, Relationship, StorageMode, Table,
};
use crate::output::views::ObjectRef;
use crate::output::views::explore::{MOST_ROWS, excerpt, is_broken, model_of};
use crate::text::fold;
use crate::workspace::Workspace;

#[apply(json_input)]
pub(crate) struct ObjectsRequest {
    pub model: ObjectId,
    pub kind: Kind,
    /// Only objects whose name, with their table's, holds this.
    pub filter: String,
}

#[apply(json_output)]
pub(crate) struct ModelRows {
    /// The largest, if there are too many to send.
    pub rows: Vec<ModelRow>,
    pub total: usize,
}

#[apply(json_output)]
pub(crate) struct ModelRow {
    pub object: ObjectRef,
    pub hidden: bool,
    pub broken: bool,
    pub usage: Option<Usage>,
    /// How many objects depend on it directly.
    pub users: usize,
    /// Its storage mode, data type or cardinality, in words.
    pub nature: String,
    /// The start of its DAX or M, on one line.
    pub code: String,
    /// A table's rows, or a column's distinct values.
    pub values: Option<u64>,
    pub bytes: Option<u64>,
}

#[derive(Default)]
struct Facts<'a> {
    hidden: bool,
    nature: String,
    code: Option<&'a Expression>,
    values: Option<u64>,
    bytes: Option<u64>,
}

impl ModelRows {
    pub fn new(cx: &WorkspaceContext, request: &ObjectsRequest) -> Self {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *cx;
        let graph = &lineage.graph;
        let model = model_of(graph, request.model);
        let filter = fold(request.filter.trim());
        let mut found: Vec<(Object, Facts)> = graph
            .nodes()
            .filter(|node| {
                node.kind == request.kind && model.is_some() && node.object.model() == model
            })
            .filter(|node| is_listed(workspace, node.object))
            .filter(|node| filter.is_empty() || fold(&graph.label(node.object)).contains(&filter))
            .map(|node| (node.object, facts(workspace, node.object)))
            .collect();
        let total = found.len();
        if total > MOST_ROWS {
            found.sort_by_key(|(_, facts)| Reverse(facts.bytes));
        }
        let row = |(object, facts): (Object, Facts)| ModelRow {
            object: ObjectRef::new(graph, object),
            hidden: facts.hidden,
            broken: is_broken(cx, object),
            usage: lineage.usage(object),
            users: graph
                .users(object)
                .map(|(user, _)| user)
                .collect::<foldhash::HashSet<_>>()
                .len(),
            nature: facts.nature,
            code: facts
                .code
                .map(|code| excerpt(&code.text))
                .unwrap_or_default(),
            values: facts.values,
            bytes: facts.bytes,
        };
        Self {
            rows: found.into_iter().take(MOST_ROWS).map(row).collect(),
            total,
        }
    }
}

/// Auto date tables are listed, but not their insides: Power BI makes those, and nobody can edit them.
pub(super) fn is_listed(workspace: &Workspace, object: Object) -> bool {
    matches!(object, Object::Table(_))
        || !object
            .table()
            .is_some_and(|table| workspace[table].is_auto_date())
}

fn facts(workspace: &Workspace, object: Object) -> Facts<'_> {
    let dax = |hidden, code| Facts {
        hidden,
        code: Some(code),
        ..Facts::default()
    };
    match object {
        Object::Table(id) => {
            let table = &workspace[id];
            let nature = table_nature(table).to_owned();
            Facts {
                hidden: table.hidden,
                nature,
                code: None,
                values: table.rows,
                bytes: table.bytes(),
            }
        }
        Object::Column(id) => {
            let column = &workspace[id];
            let calculated = if column.kind == ColumnKind::Calculated {
                ", calculated"
            } else {
                ""
            };
            Facts {
                hidden: column.hidden,
                nature: format!("{}{calculated}", type_name(column.data_type)),
                code: column.expression.as_ref(),
                values: column.size.as_ref().and_then(|size| size.cardinality),
                bytes: column.bytes(),
            }
        }
        Object::Relationship(id) => Facts {
            nature: relationship_nature(&workspace[id]),
            bytes: workspace[id].bytes,
            ..Facts::default()
        },
        Object::Hierarchy(id) => {
            let Hierarchy {
                hidden,
                levels,
                bytes,
                ..
            } = &workspace[id];
            let levels: Vec<&str> = levels.iter().map(|level| level.name.as_str()).collect();
            Facts {
                hidden: *hidden,
                nature: levels.join(" › "),
                bytes: *bytes,
                ..Facts::default()
            }
        }
        Object::Query(QueryId::Shared(id)) => Facts {
            nature: "Not loaded".into(),
            ..dax(false, &workspace[id].expression)
        },
        Object::Query(QueryId::Partition(id)) => match &workspace[id].source {
            PartitionSource::M(code) | PartitionSource::Native { query: code, .. } => Facts {
                nature: "Loaded".into(),
                ..dax(false, code)
            },
            _ => Facts {
                nature: "Loaded".into(),
                ..Facts::default()
            },
        },
        Object::Query(_) => Facts {
            nature: "Refresh policy".into(),
            ..Facts::default()
        },
        Object::Measure(id) => dax(workspace[id].hidden, &workspace[id].expression),
        Object::Function(id) => dax(workspace[id].hidden, &workspace[id].expression),
        Object::CalculationItem(id) => dax(false, &workspace[id].expression),
        _ => Facts::default(),
    }
}

fn table_nature(table: &Table) -> &'static str {
    match table.mode() {
        _ if table.is_auto_date() => "Auto date/time",
        _ if table.calculation_group.is_some() => "Calculation group",
        _ if table.is_field_parameter() => "Field parameter",
        _ if table.is_calculated() => "Calculated",
        Some(StorageMode::Import) => "Import",
        Some(StorageMode::DirectQuery) => "DirectQuery",
        Some(StorageMode::Dual) => "Dual",
        Some(StorageMode::DirectLake) => "Direct Lake",
        Some(StorageMode::Mixed) => "Mixed",
        None => "",
    }
}

/// As Power BI Desktop names it.
fn type_name(data_type: DataType) -> &'static str {
    match data_type {
        DataType::String => "Text",
        DataType::Int64 => "Whole number",
        DataType::Double => "Decimal number",
        DataType::Decimal => "Fixed decimal",
        DataType::DateTime => "Date/time",
        DataType::Boolean => "True/false",
        DataType::Binary => "Binary",
        DataType::Variant => "Any",
        DataType::Unknown => "Unknown",
    }
}

fn relationship_nature(relationship: &Relationship) -> String {
    let cardinality = match relationship.cardinality {
        Cardinality::ManyToOne => "Many to one",
        Cardinality::OneToMany => "One to many",
        Cardinality::OneToOne => "One to one",
        Cardinality::ManyToMany => "Many to many",
    };
    let direction = if relationship.cross_filter == Direction::Both {
        ", both ways"
    } else {
        ""
    };
    format!(
        "{cardinality}{direction}{}",
        if relationship.inactive {
            ", inactive"
        } else {
            ""
        }
    )
}
