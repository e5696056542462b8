//! Maps the metadata database, of any schema version, to the model.
//!
//! Nothing here asks for the version: a table or a column that a file lacks reads as empty.

mod expression;
pub(super) mod layout;
mod rows;
mod storage;
mod table;
mod words;

use self::expression::{checked, unchecked, unless_blank};
use self::rows::{Index, Names, Tables, Target};
use self::storage::Storage;
use self::table::TableReader;
use super::container::Catalogue;
use super::sqlite::{Database, Row};
use crate::error::{Error, Result};
use crate::model::{
    Annotation, DataLocation, DataSource, Direction, FieldName, Function, Gap, GapScope, Model,
    Perspective, Relationship, Role, SharedQuery, TablePermission,
};
use crate::{limits, text};

/// The author's own objects, without those of the engine's tables.
struct Objects<'a> {
    columns: Vec<Row<'a>>,
    measures: Vec<Row<'a>>,
    hierarchies: Vec<Row<'a>>,
    partitions: Vec<Row<'a>>,
    /// Those of tables.
    annotations: Vec<Row<'a>>,
}

/// The model, and a gap for each list that could not be read.
pub(super) fn read(catalogue: &Catalogue, location: &DataLocation) -> Result<(Model, Vec<Gap>)> {
    let database = Database::open(&catalogue.metadata)?;
    let (lists, statistics) = (Tables::new(&database), Tables::new(&database));
    let mut model = model(own_tables(&database)?, &lists, &statistics, catalogue)?;
    let part = location.member.as_deref().unwrap_or("DataModel");
    let gaps = |tables: Tables, scope| {
        let gap =
            move |(list, error)| Gap::new(scope, &location.file, format!("{part}: {list}"), error);
        tables.into_failures().into_iter().map(gap)
    };
    let mut found: Vec<Gap> = gaps(lists, GapScope::Model).collect();
    model.partial = !found.is_empty();
    found.extend(gaps(statistics, GapScope::Data));
    Ok((model, found))
}

/// The tables that the author made, or that Power BI made for them.
fn own_tables<'a>(database: &'a Database) -> Result<Index<'a>> {
    if !database.has("Table") {
        return Err(Error::damaged(
            "The data model is damaged: it has no list of tables",
        ));
    }
    let mut tables = database.rows("Table")?;
    tables.retain(|table| !words::is_engine_table(table));
    Ok(Index(tables))
}

fn model<'a>(
    tables: Index,
    lists: &Tables<'a>,
    statistics: &Tables<'a>,
    catalogue: &'a Catalogue,
) -> Result<Model> {
    let is_own = |row: &Row| tables.linked(row, "TableID").is_some();
    let (columns, engine_columns): (Vec<_>, Vec<_>) =
        lists.all("Column").into_iter().partition(is_own);
    let partitions = lists.all("Partition").into_iter().filter(is_own).collect();
    let mut annotations = lists.all("Annotation");
    let of_model: Vec<_> = annotations
        .extract_if(.., |row| row.number("ObjectType") == words::MODEL)
        .collect();
    annotations.retain(|row| row.number("ObjectType") == words::TABLE);
    let [measures, hierarchies, relationships, queries, sources] = [
        "Measure",
        "Hierarchy",
        "Relationship",
        "Expression",
        "DataSource",
    ]
    .map(|list| lists.all(list));

    let mut names = Names::default();
    names.add(Target::Table, &tables.0);
    names.add(Target::Column, &columns);
    names.add(Target::Measure, &measures);
    names.add(Target::Hierarchy, &hierarchies);
    names.add(Target::Relationship, &relationships);
    names.add(Target::Query, &queries);
    names.add(Target::QueryGroup, &lists.all("QueryGroup"));
    names.add(Target::DataSource, &sources);

    let root = lists.all("Model").into_iter().next();
    let default_mode = root
        .as_ref()
        .and_then(|row| words::mode(row.number("DefaultMode")))
        .unwrap_or_default();
    let storage = Storage::new(statistics, &catalogue.files, &engine_columns);
    let columns = Index(columns);
    let relationships = relationships
        .iter()
        .map(|row| relationship(row, &names, &storage, &columns))
        .collect();
    let objects = Objects {
        columns: columns.0,
        measures,
        hierarchies,
        partitions,
        annotations,
    };
    let reader = TableReader::new(lists, objects, &names, &storage, default_mode);

    let model = Model {
        compatibility_level: catalogue.compatibility_level,
        tables: tables.0.iter().map(|row| reader.table(row)).collect(),
        relationships,
        annotations: of_model.iter().map(annotation).collect(),
        roles: roles(lists, &names),
        shared_queries: queries
            .iter()
            .map(|row| shared_query(row, &names))
            .collect(),
        functions: lists.all("Function").iter().map(function).collect(),
        data_sources: sources.iter().map(data_source).collect(),
        perspectives: perspectives(lists, &names),
        cultures: lists
            .all("Culture")
            .iter()
            .map(|row| row.string("Name"))
            .collect(),
        ..root.map(|row| settings(&row, &names)).unwrap_or_default()
    };
    if names.exhausted() {
        return Err(Error::too_large(
            "The text of the data model's names",
            text::bytes(limits::PART_BYTES),
        ));
    }
    Ok(model)
}

fn settings(row: &Row, names: &Names) -> Model {
    #[derive(Default, serde::Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct AccessOptions {
        fast_combine: bool,
    }
    let access: AccessOptions =
        serde_json::from_str(&row.text("DataAccessOptions")).unwrap_or_default();
    Model {
        description: row.string("Description"),
        culture: row.string("Culture"),
        discourage_implicit_measures: row.flag("DiscourageImplicitMeasures"),
        ignores_privacy_levels: access.fast_combine,
        default_measure: names.field(Target::Measure, row, "DefaultMeasureID"),
        ..Model::default()
    }
}

fn annotation(row: &Row) -> Annotation {
    Annotation {
        name: row.string("Name"),
        value: row.string("Value"),
    }
}

fn relationship(row: &Row, names: &Names, storage: &Storage, columns: &Index) -> Relationship {
    let end = |table, column| {
        let table_alone =
            || FieldName::new(names.of(Target::Table, row, table).unwrap_or_default(), "");
        names
            .field(Target::Column, row, column)
            .unwrap_or_else(table_alone)
    };
    Relationship {
        name: row.string("Name"),
        from: end("FromTableID", "FromColumnID"),
        to: end("ToTableID", "ToColumnID"),
        inactive: row.integer("IsActive") == Some(0),
        cardinality: words::cardinality(row.number("FromCardinality"), row.number("ToCardinality")),
        cross_filter: words::direction(row.number("CrossFilteringBehavior"), Direction::Automatic),
        security_filter: words::direction(row.number("SecurityFilteringBehavior"), Direction::None),
        date_part_only: row.number("JoinOnDateBehavior") == 2,
        relies_on_integrity: row.flag("RelyOnReferentialIntegrity"),
        bytes: storage.relationship_bytes(row),
        has_orphans: storage.has_orphans(row, columns),
        ..Relationship::default()
    }
}

fn roles(lists: &Tables, names: &Names) -> Vec<Role> {
    let members = lists.by_parent("RoleMembership", "RoleID");
    let tables = lists.by_parent("TablePermission", "RoleID");
    let columns = lists.by_parent("ColumnPermission", "TablePermissionID");
    let hides = |row: &Row| row.number("MetadataPermission") == words::HIDDEN_FROM_ROLE;
    let permission = |row: &Row| TablePermission {
        table: names.of(Target::Table, row, "TableID").unwrap_or_default(),
        filter: unless_blank(checked(row, "FilterExpression")),
        hidden: hides(row),
        hidden_columns: (columns.take(row.id).iter().filter(|column| hides(column)))
            .filter_map(|column| names.of(Target::Column, column, "ColumnID"))
            .collect(),
    };
    let role = |row: &Row| Role {
        name: row.string("Name"),
        description: row.string("Description"),
        model_permission: words::model_permission(row.number("ModelPermission")),
        members: members.map(row.id, |member| member.string("MemberName")),
        permissions: tables.map(row.id, permission),
        ..Role::default()
    };
    lists.all("Role").iter().map(role).collect()
}

fn shared_query(row: &Row, names: &Names) -> SharedQuery {
    SharedQuery {
        name: row.string("Name"),
        expression: unchecked(row, "Expression"),
        description: row.string("Description"),
        group: names
            .of(Target::QueryGroup, row, "QueryGroupID")
            .unwrap_or_default(),
        bound_column: names.field(Target::Column, row, "ParameterValuesColumnID"),
        lineage_tag: row.string("LineageTag"),
        ..SharedQuery::default()
    }
}

fn function(row: &Row) -> Function {
    Function {
        name: row.string("Name"),
        expression: checked(row, "Expression"),
        description: row.string("Description"),
        hidden: row.flag("IsHidden"),
        lineage_tag: row.string("LineageTag"),
        ..Function::default()
    }
}

/// A backup encrypts its connection strings, so only a structured source says where it leads.
fn data_source(row: &Row) -> DataSource {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Details {
        protocol: String,
        address: serde_json::Map<String, serde_json::Value>,
    }
    let details: Details = serde_json::from_str(&row.text("ConnectionDetails")).unwrap_or_default();
    let part = |(name, value): (String, serde_json::Value)| {
        Some(Annotation {
            name,
            value: value.as_str()?.into(),
        })
    };
    DataSource {
        name: row.string("Name"),
        protocol: details.protocol,
        address: details.address.into_iter().filter_map(part).collect(),
        ..DataSource::default()
    }
}

fn perspectives(lists: &Tables, names: &Names) -> Vec<Perspective> {
    let tables = lists.by_parent("PerspectiveTable", "PerspectiveID");
    let members = [
        (Target::Column, "PerspectiveColumn", "ColumnID"),
        (Target::Measure, "PerspectiveMeasure", "MeasureID"),
        (Target::Hierarchy, "PerspectiveHierarchy", "HierarchyID"),
    ]
    .map(|(target, list, link)| (target, lists.by_parent(list, "PerspectiveTableID"), link));
    let perspective = |row: &Row| {
        let mut perspective = Perspective {
            name: row.string("Name"),
            ..Perspective::default()
        };
        for table in tables.take(row.id) {
            perspective
                .tables
                .extend(names.of(Target::Table, &table, "TableID"));
            for (target, fields, link) in &members {
                perspective.fields.extend(
                    fields
                        .take(table.id)
                        .iter()
                        .filter_map(|row| names.field(*target, row, link)),
                );
            }
        }
        perspective
    };
    lists.all("Perspective").iter().map(perspective).collect()
}
