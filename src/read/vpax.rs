//! VertiPaq Analyzer's export: a model's definition with its sizes, and no data.

use foldhash::HashMap;

use super::folder::Folder;
use super::json::Json;
use super::{Contents, parts};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{
    Cardinality, Column, ColumnKind, ColumnSize, Direction, Expression, FieldName, GapScope, Input,
    InputFormat, Measure, Model, Partition, PartitionSource, Relationship, StorageMode, Table,
};

const VIEW: &str = "DaxVpaView.json";

pub(super) fn is_vpax(folder: &Folder) -> bool {
    folder.find(VIEW).or(folder.find("DaxModel.json")).is_some()
}

pub(super) fn read(folder: &Folder, input: Input) -> Result<Contents> {
    let mut gaps = Vec::new();
    let mut model = match (folder.find("Model.bim"), folder.find(VIEW)) {
        (Some(name), _) => parts::tmsl(folder, name, &mut gaps)?,
        (None, Some(name)) => {
            let reason = "The export has no Model.bim, so queries, storage modes and hierarchies are unknown. \
                          Export it again with the TOM model included.";
            gaps.push(folder.gap(GapScope::Model, "Model.bim", reason));
            folder.json(name, outline)?
        }
        (None, None) => {
            let message = "The export is obfuscated or lacks its model. Export it again with the TOM model included.";
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
    };
    folder.optional(VIEW, GapScope::Data, &mut gaps, |name| {
        folder.json(name, |view| add_sizes(&mut model, view))
    });
    Ok(Contents::of_model(
        Input {
            format: InputFormat::Vpax,
            ..input
        },
        model,
        gaps,
    ))
}

/// The rows of one of the view's lists, by their table and their own name.
fn index<'a>(view: Json<'a>, list: &str, name: &str) -> HashMap<(&'a str, &'a str), Json<'a>> {
    let key = |row: Json<'a>| (row.get("TableName").text(), row.get(name).text());
    view.get(list).items().map(|row| (key(row), row)).collect()
}

fn add_sizes(model: &mut Model, view: Json) {
    let number = |row: &Json, key| {
        row.get(key)
            .i64()
            .and_then(|number| u64::try_from(number).ok())
    };
    let tables = index(view, "Tables", "");
    let columns = index(view, "Columns", "ColumnName");
    let hierarchies = index(view, "UserHierarchies", "UserHierarchyName");
    let relationships = index(view, "Relationships", "RelationshipName");
    for table in model
        .tables
        .iter_mut()
        .filter(|table| table.mode() != Some(StorageMode::DirectQuery))
    {
        table.rows = tables
            .get(&(&table.name, ""))
            .and_then(|row| number(row, "RowsCount"));
        for column in &mut table.columns {
            column.size = columns
                .get(&(&table.name, &column.name))
                .map(|row| ColumnSize {
                    cardinality: number(row, "ColumnCardinality"),
                    data: number(row, "DataSize").unwrap_or(0),
                    dictionary: number(row, "DictionarySize").unwrap_or(0),
                    hierarchy: number(row, "HierarchiesSize").unwrap_or(0),
                });
        }
        for hierarchy in &mut table.hierarchies {
            hierarchy.bytes = hierarchies
                .get(&(&table.name, &hierarchy.name))
                .and_then(|row| number(row, "UsedSize"));
        }
    }
    for relationship in &mut model.relationships {
        let Some(row) = relationships.get(&("", &relationship.name)) else {
            continue;
        };
        relationship.bytes = number(row, "UsedSize");
        // The export writes 0 also when it did not look.
        relationship.has_orphans = number(row, "MissingKeys")
            .filter(|&keys| keys > 0)
            .map(|_| true);
    }
}

/// As much of the model as the view lists.
fn outline(view: Json) -> Model {
    let text = |row: Json, key| row.get(key).text().to_owned();
    let code = |row: Json, key| {
        row.get(key)
            .str()
            .filter(|code| !code.trim().is_empty())
            .map(Expression::from)
    };
    let mut rows: HashMap<(&str, &str), Vec<Json>> = HashMap::default();
    for list in ["Columns", "Measures"] {
        for row in view
            .get(list)
            .items()
            .filter(|row| !row.get("IsRowNumber").is_true())
        {
            rows.entry((list, row.get("TableName").text()))
                .or_default()
                .push(row);
        }
    }
    let column = |&row: &Json| Column {
        name: text(row, "ColumnName"),
        kind: code(row, "ColumnExpression").map_or(ColumnKind::Data, |_| ColumnKind::Calculated),
        expression: code(row, "ColumnExpression"),
        sort_by: row.get("SortByColumnName").str().map(str::to_owned),
        hidden: row.get("IsHidden").is_true(),
        ..Column::default()
    };
    let measure = |&row: &Json| Measure {
        name: text(row, "MeasureName"),
        expression: row.get("MeasureExpression").text().into(),
        format_string: text(row, "FormatString"),
        hidden: row.get("IsHidden").is_true(),
        ..Measure::default()
    };
    let table = |row: Json| {
        let name = row.get("TableName").text();
        let own = |list| rows.get(&(list, name)).into_iter().flatten();
        let source = code(row, "TableExpression").map(PartitionSource::Calculated);
        Table {
            name: name.to_owned(),
            hidden: row.get("IsHidden").is_true(),
            columns: own("Columns").map(column).collect(),
            measures: own("Measures").map(measure).collect(),
            partitions: Vec::from_iter(source.map(|source| Partition {
                source,
                ..Partition::default()
            })),
            ..Table::default()
        }
    };
    let relationships = view
        .get("Relationships")
        .items()
        .map(outline_relationship)
        .collect();
    Model {
        partial: true,
        tables: view.get("Tables").items().map(table).collect(),
        relationships,
        ..Model::default()
    }
}

fn outline_relationship(row: Json) -> Relationship {
    let end = |table, column| {
        let (table, full) = (row.get(table).text(), row.get(column).text());
        let name = full
            .split_once("'[")
            .and_then(|(_, name)| name.strip_suffix(']'))
            .unwrap_or(full);
        FieldName::new(table, name)
    };
    let is_both = row.get("CrossFilteringBehavior").text() == "BothDirections";
    Relationship {
        name: row.get("RelationshipName").text().to_owned(),
        from: end("FromTableName", "FromFullColumnName"),
        to: end("ToTableName", "ToFullColumnName"),
        inactive: row.get("IsActive").bool() == Some(false),
        cardinality: Cardinality::of(
            row.get("FromCardinalityType").text() != "One",
            row.get("ToCardinalityType").text() == "Many",
        ),
        cross_filter: if is_both {
            Direction::Both
        } else {
            Direction::One
        },
        ..Relationship::default()
    }
}
