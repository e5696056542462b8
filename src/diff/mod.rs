//! Two versions, matched object by object, and what each change does to the reports.

use foldhash::HashMap;

use crate::lineage::Lineage;
use crate::model::{Gap, Object};
use crate::workspace::Workspace;

/// The published version, and how the open files differ from it.
pub(crate) struct Baseline {
    pub workspace: Workspace,
    pub lineage: Lineage,
    /// Its own scans of stored values, when the open files are scanned.
    pub scans: Vec<Option<crate::privacy::values::ValueScan>>,
    pub diff: Diff,
}

impl Baseline {
    pub fn new(workspace: Workspace, lineage: Lineage, _new: &Workspace, _new_lineage: &Lineage) -> Self {
        Self { workspace, lineage, scans: Vec::new(), diff: Diff::default() }
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.workspace.gaps.iter().chain(&self.lineage.gaps)
    }
}

#[derive(Default)]
pub(crate) struct Diff {
    old_to_new: HashMap<Object, Object>,
    new_to_old: HashMap<Object, Object>,
}

impl Diff {
    /// What an object of the baseline has become, under whatever name.
    pub fn new_of(&self, old: impl Into<Object>) -> Option<Object> {
        self.old_to_new.get(&old.into()).copied()
    }

    /// What an object was in the baseline, under whatever name.
    pub fn old_of(&self, new: impl Into<Object>) -> Option<Object> {
        self.new_to_old.get(&new.into()).copied()
    }
}
