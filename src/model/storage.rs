//! What is known of a model's stored data.

use crate::derive::{apply, stored};

/// Sizes are bytes in memory, as VertiPaq Analyzer counts them.
#[apply(stored)]
pub(crate) struct ColumnSize {
    /// Distinct values, blank included.
    pub cardinality: Option<u64>,
    pub data: u64,
    pub dictionary: u64,
    pub hierarchy: u64,
}

impl ColumnSize {
    pub fn total(&self) -> u64 {
        self.data.saturating_add(self.dictionary).saturating_add(self.hierarchy)
    }
}

/// Where a model's backup lies, so that its values can be read later.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct DataLocation {
    /// The path as the file source names it.
    pub file: String,
    /// The ZIP member, unless the file is the backup itself.
    pub member: Option<String>,
    /// Where in the file its stored bytes start.
    pub start: u64,
    /// How many bytes it takes in the file.
    pub len: u64,
    /// The ZIP deflates it, so it can only be read in order.
    pub deflated: bool,
    /// The ZIP's checksum of the member.
    pub crc32: Option<u32>,
}
