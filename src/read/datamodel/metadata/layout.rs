//! Which files hold each column's values, and how they are encoded.

use super::rows::{Groups, Index, Tables};
use super::storage::{FileIndex, HASH_ENCODED};
use super::{own_tables, words};
use crate::error::{Error, Result};
use crate::model::DataType;
use crate::read::datamodel::container::{BackupFile, Catalogue};
use crate::read::datamodel::sqlite::{Database, Row, Value};

const VALUE_ENCODED: i64 = 2;

pub(crate) struct StoredTable {
    pub name: String,
    pub columns: Vec<StoredColumn>,
}

pub(crate) struct StoredColumn {
    pub name: String,
    pub data_type: DataType,
    pub encoding: Encoding,
    /// One for each partition that has rows, in the engine's order.
    pub parts: Vec<Part>,
}

/// How a column's data ids stand for values.
pub(crate) enum Encoding {
    /// A file lists the values.
    Dictionary(BackupFile),
    /// The value is `(id + base) / magnitude`.
    Computed { base: i64, magnitude: f64 },
    /// It has no values but blanks.
    Empty,
    /// The file that should list the values is not in the backup.
    Lost,
}

pub(crate) struct Part {
    pub rows: u64,
    /// The data ids, and the file that describes their packing. None if either is not in the backup.
    pub files: Option<(BackupFile, BackupFile)>,
}

struct Layout<'a> {
    files: FileIndex<'a>,
    columns: Index<'a>,
    dictionaries: Index<'a>,
    parts: Groups<'a>,
    partitions: Index<'a>,
    segment_maps: Index<'a>,
    segments: Index<'a>,
}

pub(crate) fn stored_tables(catalogue: &Catalogue) -> Result<Vec<StoredTable>> {
    let database = Database::open(&catalogue.metadata)?;
    if !database.has("ColumnStorage") {
        return Err(Error::damaged(
            "The data model does not say where its values are stored",
        ));
    }
    let tables = Tables::new(&database);
    let layout = Layout {
        files: FileIndex::new(&tables, &catalogue.files),
        columns: tables.by_id("ColumnStorage"),
        dictionaries: tables.by_id("DictionaryStorage"),
        parts: tables.by_parent("ColumnPartitionStorage", "ColumnStorageID"),
        partitions: tables.by_id("PartitionStorage"),
        segment_maps: tables.by_id("SegmentMapStorage"),
        segments: tables.by_id("SegmentStorage"),
    };
    let columns = tables.by_parent("Column", "TableID");
    if let Some((_, error)) = tables.into_failures().into_iter().next() {
        return Err(error);
    }
    let table = |row: &Row| {
        let columns = columns
            .take(row.id)
            .into_iter()
            .filter(|row| row.number("Type") != words::ROW_NUMBER);
        StoredTable {
            name: row.string("Name"),
            columns: columns.map(|row| layout.column(&row)).collect(),
        }
    };
    Ok(own_tables(&database)?.0.iter().map(table).collect())
}

impl Layout<'_> {
    fn column(&self, row: &Row) -> StoredColumn {
        let storage = self.columns.linked(row, "ColumnStorageID");
        let dictionary =
            storage.and_then(|storage| self.dictionaries.linked(storage, "DictionaryStorageID"));
        let mut parts = self.parts.take(row.number("ColumnStorageID"));
        let position = |part: &Row| {
            self.partitions
                .linked(part, "PartitionStorageID")?
                .integer("StoragePosition")
        };
        parts.sort_by_cached_key(position);
        StoredColumn {
            name: row.column_name(),
            data_type: words::data_type(row),
            encoding: dictionary.map_or(Encoding::Lost, |dictionary| self.encoding(dictionary)),
            parts: parts.iter().filter_map(|part| self.part(part)).collect(),
        }
    }

    fn encoding(&self, dictionary: &Row) -> Encoding {
        match dictionary.number("Type") {
            HASH_ENCODED if dictionary.number("StorageFileID") != 0 => self
                .files
                .of(dictionary)
                .cloned()
                .map_or(Encoding::Lost, Encoding::Dictionary),
            VALUE_ENCODED => Encoding::Computed {
                base: dictionary.number("BaseId"),
                magnitude: match dictionary.get("Magnitude") {
                    Value::Real(magnitude) => magnitude,
                    _ => dictionary.number("Magnitude") as f64,
                },
            },
            _ => Encoding::Empty,
        }
    }

    fn part(&self, row: &Row) -> Option<Part> {
        let partition = self.partitions.linked(row, "PartitionStorageID")?;
        let rows = self
            .segment_maps
            .linked(partition, "SegmentMapStorageID")?
            .amount("RecordCount")?;
        let description = self
            .segments
            .linked(row, "SegmentStorageID")
            .and_then(|segments| self.files.of(segments));
        (rows > 0).then(|| Part {
            rows,
            files: self.files.of(row).cloned().zip(description.cloned()),
        })
    }
}
