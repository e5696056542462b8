//! The result of `check --each`.

use super::{GapEntry, SCHEMA_VERSION, SummaryDocument};
use crate::checks::Verdict;
use crate::derive::{apply, json_output};
use crate::error::Result;

/// One file or project, checked on its own.
pub(crate) struct Checked {
    pub path: String,
    pub summary: Result<SummaryDocument>,
}

/// Many files, each checked on its own.
#[apply(json_output)]
pub(crate) struct EachDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    /// The worst of them all.
    pub verdict: Verdict,
    /// The files that could not be opened. Each of the others has its own gaps.
    pub gaps: Vec<GapEntry>,
    pub files: Vec<FileEntry>,
}

#[apply(json_output)]
pub(crate) struct FileEntry {
    pub path: String,
    #[serde(flatten)]
    pub summary: SummaryDocument,
}

impl Checked {
    /// What could not be read: the whole file, or its own gaps.
    pub fn gaps(&self) -> Vec<GapEntry> {
        match &self.summary {
            Ok(summary) => summary.gaps.clone(),
            Err(error) => {
                let message = error.to_string();
                let reason = message
                    .strip_prefix(&format!("{}: ", self.path))
                    .unwrap_or(&message)
                    .to_owned();
                vec![GapEntry {
                    file: self.path.clone(),
                    part: String::new(),
                    reason,
                }]
            }
        }
    }
}

impl EachDocument {
    pub fn new(checked: Vec<Checked>) -> Self {
        let gaps: Vec<_> = checked
            .iter()
            .filter(|file| file.summary.is_err())
            .flat_map(Checked::gaps)
            .collect();
        let opened = |Checked { path, summary }| {
            Some(FileEntry {
                path,
                summary: summary.ok()?,
            })
        };
        let files: Vec<_> = checked.into_iter().filter_map(opened).collect();
        let best = if gaps.is_empty() {
            Verdict::Ready
        } else {
            Verdict::Incomplete
        };
        let verdict = files
            .iter()
            .map(|file| file.summary.verdict)
            .fold(best, Verdict::min);
        Self {
            schema_version: SCHEMA_VERSION,
            verdict,
            gaps,
            files,
        }
    }
}
