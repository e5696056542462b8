//! Which model each report reads.

use super::Workspace;
use crate::derive::{apply, word};
use crate::model::{Connection, ModelId, Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pairing {
    pub model: ModelId,
    pub kind: PairingKind,
}

/// How a report came to be paired with its model.
#[apply(word)]
#[non_exhaustive]
pub enum PairingKind {
    /// The report names the model.
    Declared,
    /// It was the only model given. Findings that rest on a guess are warnings at most.
    Guessed,
    /// The user settled it.
    Chosen,
}

/// A pairing that the user settles. Each side is a name or the end of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PairingChoice {
    pub report: String,
    pub model: String,
}

pub(super) fn find(workspace: &Workspace, report: &Report, _choices: &[PairingChoice]) -> Option<Pairing> {
    let Connection::Local(path) = &report.connection else { return None };
    let (model, _) = workspace.models().find(|(_, model)| model.path == *path)?;
    Some(Pairing { model, kind: PairingKind::Declared })
}
