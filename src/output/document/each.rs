//! The result of `check --each`.

use super::{GapEntry, SCHEMA_VERSION, SummaryDocument};
use crate::checks::Verdict;
use crate::derive::{apply, json_output};
use crate::error::{Error, Result};

/// The result of checking one workspace.
pub(crate) struct Checked {
    /// What was opened together. With `--each`, that is one file or project.
    pub paths: Vec<String>,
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
    /// The files and projects that could be opened.
    pub files: Vec<FileEntry>,
}

/// The result for one file or project.
#[apply(json_output)]
pub(crate) struct FileEntry {
    /// Where it was found.
    pub path: String,
    #[serde(flatten)]
    pub summary: SummaryDocument,
}

impl Checked {
    /// The paths as one text.
    pub fn label(&self) -> String {
        self.paths.join(", ")
    }

    /// What could not be read: the whole file, or parts of it.
    pub fn gaps(&self) -> Vec<GapEntry> {
        match &self.summary {
            Ok(summary) => summary.gaps.clone(),
            Err(error) => vec![unopened(self.label(), error)],
        }
    }
}

fn unopened(file: String, error: &Error) -> GapEntry {
    // The message starts with the file's name, for which a gap has a member of its own.
    let message = error.to_string();
    let reason = message
        .strip_prefix(&format!("{file}: "))
        .unwrap_or(&message);
    GapEntry {
        reason: reason.to_owned(),
        part: String::new(),
        file,
    }
}

impl EachDocument {
    pub fn new(all_checked: Vec<Checked>) -> Self {
        let mut files = Vec::new();
        let mut gaps = Vec::new();
        for checked in all_checked {
            let path = checked.label();
            match checked.summary {
                Ok(summary) => files.push(FileEntry { path, summary }),
                Err(error) => gaps.push(unopened(path, &error)),
            }
        }

        // Verdicts are ordered from the worst to the best.
        let best_possible = if gaps.is_empty() {
            Verdict::Ready
        } else {
            Verdict::Incomplete
        };
        let verdict = files
            .iter()
            .map(|file| file.summary.verdict)
            .fold(best_possible, Verdict::min);

        Self {
            schema_version: SCHEMA_VERSION,
            verdict,
            gaps,
            files,
        }
    }
}
