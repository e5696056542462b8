//! How far the reading has come.

use crate::derive::{apply, json_output, string_enum};

/// One report of progress.
#[apply(json_output)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub phase: Phase,
    /// The file being read. Empty once all are read.
    pub file: String,
    /// How much of this phase is done, from 0 to 1, if that is known.
    pub fraction: Option<f64>,
}

/// A stretch of the work.
#[apply(string_enum)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Phase {
    Opening,
    Model,
    Report,
    Lineage,
    Checks,
    Values,
}
