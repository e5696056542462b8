//! Row counts and sizes, from the metadata and the lengths of the files. No column file is read for them.
//!
//! Sizes follow VertiPaq Analyzer, so that people can compare the two.

use foldhash::HashMap;

use super::rows::{Index, Tables};
use crate::model::ColumnSize;
use crate::read::datamodel::container::{BackupFile, BackupFiles};
use crate::read::datamodel::sqlite::Row;

/// The `Type` of a dictionary that lists its values. The other kind computes them from their ids.
pub(super) const HASH_ENCODED: i64 = 1;
/// Each segment of a data file holds two lengths, which are not loaded into memory.
const LENGTH_BYTES: u64 = 8;

/// Where each file lies.
pub(super) struct FileIndex<'a> {
    files: &'a BackupFiles,
    names: Index<'a>,
    folders: Index<'a>,
}

impl<'a> FileIndex<'a> {
    pub fn new(tables: &Tables<'a>, files: &'a BackupFiles) -> Self {
        Self {
            files,
            names: tables.by_id("StorageFile"),
            folders: tables.by_id("StorageFolder"),
        }
    }

    /// The file that a row's `StorageFileID` links to.
    pub fn of(&self, owner: &Row) -> Option<&'a BackupFile> {
        let name = self.names.linked(owner, "StorageFileID")?;
        let folder = self.folders.linked(name, "StorageFolderID")?;
        self.files
            .get(folder.short_text("Path")?, name.short_text("FileName")?)
    }
}

/// The data files of one column.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: u64,
    segments: u64,
}

impl Extent {
    fn without_lengths(self, lengths: u64) -> u64 {
        self.bytes
            .saturating_sub(self.segments.saturating_mul(lengths * LENGTH_BYTES))
    }
}

pub(super) struct Storage<'a> {
    files: FileIndex<'a>,
    /// By the id of a column's storage.
    extents: HashMap<i64, Extent>,
    /// By the id of an engine table.
    engine_bytes: HashMap<i64, u64>,
    partitions: Index<'a>,
    segment_maps: Index<'a>,
    columns: Index<'a>,
    dictionaries: Index<'a>,
    attributes: Index<'a>,
    attribute_indexes: Index<'a>,
    hierarchies: Index<'a>,
    relationships: Index<'a>,
    relationship_indexes: Index<'a>,
}

impl<'a> Storage<'a> {
    pub fn new(tables: &Tables<'a>, files: &'a BackupFiles, engine_columns: &[Row]) -> Self {
        let files = FileIndex::new(tables, files);
        let segments = tables.by_id("SegmentStorage");
        let mut extents: HashMap<i64, Extent> = HashMap::default();
        for part in tables.all("ColumnPartitionStorage") {
            let Some(file) = files.of(&part) else {
                continue;
            };
            let count = segments
                .linked(&part, "SegmentStorageID")
                .and_then(|row| row.amount("SegmentCount"));
            let extent = extents.entry(part.number("ColumnStorageID")).or_default();
            extent.bytes = extent.bytes.saturating_add(file.len);
            extent.segments = extent.segments.saturating_add(count.unwrap_or(0));
        }
        let mut engine_bytes: HashMap<i64, u64> = HashMap::default();
        for column in engine_columns {
            let Some(extent) = extents.get(&column.number("ColumnStorageID")) else {
                continue;
            };
            let bytes = engine_bytes.entry(column.number("TableID")).or_default();
            *bytes = bytes.saturating_add(extent.without_lengths(1));
        }
        Self {
            files,
            extents,
            engine_bytes,
            partitions: tables.by_id("PartitionStorage"),
            segment_maps: tables.by_id("SegmentMapStorage"),
            columns: tables.by_id("ColumnStorage"),
            dictionaries: tables.by_id("DictionaryStorage"),
            attributes: tables.by_id("AttributeHierarchy"),
            attribute_indexes: tables.by_id("AttributeHierarchyStorage"),
            hierarchies: tables.by_id("HierarchyStorage"),
            relationships: tables.by_id("RelationshipStorage"),
            relationship_indexes: tables.by_id("RelationshipIndexStorage"),
        }
    }

    /// The rows of a table's partitions, or else those of the column that numbers them.
    pub fn rows(&self, partitions: &[Row], row_number: Option<&Row>) -> Option<u64> {
        let counts = partitions.iter().filter_map(|partition| {
            let storage = self.partitions.linked(partition, "PartitionStorageID")?;
            self.segment_maps
                .linked(storage, "SegmentMapStorageID")?
                .amount("RecordCount")
        });
        let numbered = || {
            self.columns
                .linked(row_number?, "ColumnStorageID")?
                .amount("Statistics_RowCount")
        };
        counts.reduce(u64::saturating_add).or_else(numbered)
    }

    pub fn column_size(&self, column: &Row) -> Option<ColumnSize> {
        let storage = self.columns.linked(column, "ColumnStorageID")?;
        let dictionary = self.dictionaries.linked(storage, "DictionaryStorageID");
        let attribute = self.attributes.linked(column, "AttributeHierarchyID");
        let index = attribute.and_then(|row| {
            self.attribute_indexes
                .linked(row, "AttributeHierarchyStorageID")
        });
        Some(ColumnSize {
            cardinality: cardinality(storage, dictionary, index),
            data: self.extents.get(&storage.id)?.without_lengths(2),
            dictionary: dictionary
                .and_then(|row| self.dictionary_bytes(row))
                .unwrap_or(0),
            hierarchy: index
                .and_then(|row| self.engine_table(row, "SystemTableID"))
                .unwrap_or(0),
        })
    }

    /// Older models do not store its size in memory. That of its file is a lower bound.
    fn dictionary_bytes(&self, dictionary: &Row) -> Option<u64> {
        dictionary
            .amount("Size")
            .filter(|&size| size > 0)
            .or_else(|| Some(self.files.of(dictionary)?.len))
    }

    pub fn hierarchy_bytes(&self, hierarchy: &Row) -> Option<u64> {
        self.engine_table(
            self.hierarchies.linked(hierarchy, "HierarchyStorageID")?,
            "SystemTableID",
        )
    }

    pub fn relationship_bytes(&self, relationship: &Row) -> Option<u64> {
        let index = self.relationship_index(relationship)?;
        let both =
            ["SystemTableID", "SecondarySystemTableID"].map(|link| self.engine_table(index, link));
        both.into_iter().flatten().reduce(u64::saturating_add)
    }

    /// Whether keys on the `from` side have no match. None where blanks alone may be what has none.
    ///
    /// `TableStorage.RIViolationCount` is no guide: it is 0 in files whose rows show orphans.
    pub fn has_orphans(&self, relationship: &Row, columns: &Index) -> Option<bool> {
        const SOME_ROW_UNMATCHED: i64 = 1;
        if self.relationship_index(relationship)?.integer("Flags")? & SOME_ROW_UNMATCHED == 0 {
            return Some(false);
        }
        // Whether one end has blanks, and how many other values it has.
        let keys = |link| {
            let column = columns.linked(relationship, link)?;
            let blank = self
                .columns
                .linked(column, "ColumnStorageID")?
                .flag("Statistics_HasNulls");
            Some((
                blank,
                self.column_size(column)?
                    .cardinality?
                    .saturating_sub(blank.into()),
            ))
        };
        let (has_blanks, from) = keys("FromColumnID")?;
        (from > 0 && (!has_blanks || from > keys("ToColumnID")?.1)).then_some(true)
    }

    fn relationship_index(&self, relationship: &Row) -> Option<&Row<'a>> {
        let storage = self
            .relationships
            .linked(relationship, "RelationshipStorageID")?;
        self.relationship_indexes
            .linked(storage, "RelationshipIndexStorageID")
    }

    fn engine_table(&self, owner: &Row, link: &str) -> Option<u64> {
        self.engine_bytes.get(&owner.integer(link)?).copied()
    }
}

/// Distinct values, blank included. The column's own statistic is often wrong where a dictionary lists them.
fn cardinality(storage: &Row, dictionary: Option<&Row>, index: Option<&Row>) -> Option<u64> {
    if let Some(index) =
        index.filter(|index| matches!(index.integer("MaterializationType"), Some(0..=2)))
    {
        return index.amount("DistinctDataCount");
    }
    match dictionary.filter(|dictionary| dictionary.number("Type") == HASH_ENCODED) {
        Some(listed) => Some(
            listed.amount("LastId")?.saturating_sub(2)
                + u64::from(storage.flag("Statistics_HasNulls")),
        ),
        None => storage.amount("Statistics_DistinctStates"),
    }
}
