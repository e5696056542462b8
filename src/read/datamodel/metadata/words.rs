//! The enumerations of the metadata database. A value that is not known takes the mildest meaning.

use crate::model::{Cardinality, ColumnKind, DataType, Direction, StorageMode, Summarize};
use crate::read::datamodel::sqlite::Row;

/// The `Type` of the hidden column that numbers a table's rows.
pub(super) const ROW_NUMBER: i64 = 3;
/// Values of `ObjectType`.
pub(super) const MODEL: i64 = 1;
pub(super) const TABLE: i64 = 3;
/// The `MetadataPermission` that hides an object from a role.
pub(super) const HIDDEN_FROM_ROLE: i64 = 1;

/// Whether the engine keeps this table for itself, as the index of a column, a relationship or a hierarchy.
pub(super) fn is_engine_table(table: &Row) -> bool {
    table.number("SystemFlags") & 1 == 1
}

pub(super) fn data_type(column: &Row) -> DataType {
    const AUTOMATIC: i64 = 1;
    let explicit = column.number("ExplicitDataType");
    match if explicit <= AUTOMATIC {
        column.number("InferredDataType")
    } else {
        explicit
    } {
        2 => DataType::String,
        6 => DataType::Int64,
        8 => DataType::Double,
        9 => DataType::DateTime,
        10 => DataType::Decimal,
        11 => DataType::Boolean,
        17 => DataType::Binary,
        20 => DataType::Variant,
        _ => DataType::Unknown,
    }
}

pub(super) fn column_kind(value: i64) -> ColumnKind {
    match value {
        2 => ColumnKind::Calculated,
        4 => ColumnKind::CalculatedTable,
        _ => ColumnKind::Data,
    }
}

pub(super) fn summarize(value: i64) -> Summarize {
    match value {
        2 => Summarize::None,
        3 => Summarize::Sum,
        4 => Summarize::Min,
        5 => Summarize::Max,
        6 => Summarize::Count,
        7 => Summarize::Average,
        8 => Summarize::DistinctCount,
        _ => Summarize::Default,
    }
}

/// None where the model's default applies.
pub(super) fn mode(value: i64) -> Option<StorageMode> {
    match value {
        1 => Some(StorageMode::DirectQuery),
        2 => None,
        4 => Some(StorageMode::Dual),
        5 => Some(StorageMode::DirectLake),
        _ => Some(StorageMode::Import),
    }
}

pub(super) fn cardinality(from: i64, to: i64) -> Cardinality {
    match (from, to) {
        (1, 1) => Cardinality::OneToOne,
        (1, 2) => Cardinality::OneToMany,
        (_, 2) => Cardinality::ManyToMany,
        _ => Cardinality::ManyToOne,
    }
}

/// `third` is the meaning of 3, which differs between cross-filtering and security.
pub(super) fn direction(value: i64, third: Direction) -> Direction {
    match value {
        2 => Direction::Both,
        3 => third,
        _ => Direction::One,
    }
}

pub(super) fn model_permission(value: i64) -> String {
    word(
        &[
            "",
            "none",
            "read",
            "readRefresh",
            "refresh",
            "administrator",
        ],
        value,
    )
}

pub(super) fn summarization(value: i64) -> String {
    word(&["groupBy", "sum", "count", "min", "max"], value)
}

pub(super) fn granularity(value: i64) -> String {
    word(&["day", "month", "quarter", "year"], value)
}

fn word(words: &[&str], value: i64) -> String {
    usize::try_from(value)
        .ok()
        .and_then(|index| words.get(index))
        .copied()
        .unwrap_or_default()
        .to_owned()
}
