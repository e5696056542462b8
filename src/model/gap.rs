//! What could not be read, and where things stand in their files.

use std::sync::Arc;

use crate::derive::{apply, snapshot_struct, string_enum};

/// Something that could not be read. Any gap rules out the verdict `ready`.
#[apply(snapshot_struct)]
pub(crate) struct Gap {
    pub file: String,
    /// What in the file could not be read. It is empty if that is the whole file.
    pub part: String,
    /// The cause, then the remedy.
    pub reason: String,
    pub scope: GapScope,
    /// The position of the input that the gap lies in. It is absent for a file that could not be
    /// opened at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<u32>,
}

/// What a gap may hide, which decides what is "not checked" and what may still be called broken or
/// unused.
#[apply(string_enum)]
#[derive(Default)]
pub(crate) enum GapScope {
    /// A whole input, which might have held anything.
    #[default]
    Input,
    /// Objects of a model.
    Model,
    /// Pages, visuals or other uses of fields.
    Report,
    /// The meaning of one DAX expression.
    Dax,
    /// Power Query code.
    Query,
    /// Stored values or their sizes.
    Data,
    /// A part that holds neither objects nor uses, such as the label.
    Other,
}

impl Gap {
    pub fn new(
        scope: GapScope,
        file: impl Into<String>,
        part: impl Into<String>,
        reason: impl ToString,
    ) -> Self {
        Self {
            file: file.into(),
            part: part.into(),
            reason: reason.to_string(),
            scope,
            input: None,
        }
    }
}

/// A line of a project's text file. Objects read from a package have none.
#[apply(snapshot_struct)]
pub(crate) struct Origin {
    /// The path as the file source names it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
}
