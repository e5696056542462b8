//! The analysis in forms to keep or share. None holds a secret or a stored value.

use crate::analysis::Analysis;
use crate::derive::{apply, word};
use crate::error::Result;

/// What to export.
#[apply(word)]
#[derive(clap::ValueEnum)]
#[non_exhaustive]
pub enum ExportFormat {
    /// One interactive page.
    Html,
    /// A data dictionary with lineage.
    Markdown,
    /// Every object, for Excel.
    Csv,
    /// A diagram of lineage, for Mermaid.
    Mermaid,
    /// A diagram of lineage, for Graphviz.
    Dot,
    /// OpenLineage events with column lineage.
    Openlineage,
    /// The analysis, to open again without the original.
    Snapshot,
}

/// How to export. Everything is optional.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct ExportOptions {
    pub(crate) object: Option<String>,
    pub(crate) anonymous: bool,
}

impl Analysis {
    /// The text of an export.
    pub fn export(&self, _format: ExportFormat, _options: &ExportOptions) -> Result<String> {
        Err(crate::Error::new(crate::ErrorCode::Unsupported, "Nothing can be exported yet."))
    }
}
