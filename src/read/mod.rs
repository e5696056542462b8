//! Bytes to the types of `model`. Nothing here resolves a name or judges a file.

pub(crate) mod datamodel;
mod json;
mod progress;
pub(crate) mod report;
mod source;

pub use progress::{Phase, Progress};
pub(crate) use source::Tree;
pub use source::{EntryKind, FileSource, MemoryFiles, ReadSeek};

use crate::error::Result;
use crate::model::{Gap, Input, Model, Report};

#[derive(Clone, Copy)]
pub(crate) struct ReadOptions<'a> {
    /// Read every model to its end, so that its ZIP checksum is verified.
    pub verify: bool,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// All that some paths hold.
#[derive(Debug, Clone, Default)]
pub(crate) struct Contents {
    pub inputs: Vec<Input>,
    pub models: Vec<Model>,
    pub reports: Vec<Report>,
    pub gaps: Vec<Gap>,
}

/// Reads files and folders. A bad one is a gap, unless none can be opened.
pub(crate) fn read(_files: &dyn FileSource, _paths: &[String], _options: ReadOptions) -> Result<Contents> {
    Err(crate::error::Error::new(crate::error::ErrorCode::Unsupported, "No format can be read yet."))
}
