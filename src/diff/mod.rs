//! Two versions, matched object by object, and what each change does to the reports.

mod changes;
mod consequences;
mod matching;
mod properties;
#[cfg(test)]
mod tests;

pub use changes::ChangeKind;
pub(crate) use changes::{Change, Detail};
pub(crate) use consequences::{Break, Shown};

use crate::lineage::Lineage;
use crate::model::{Gap, Object};
use crate::privacy::values::ValueScan;
use crate::workspace::Workspace;
use matching::Matches;

/// One of the two versions.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub workspace: &'a Workspace,
    pub lineage: &'a Lineage,
}

/// The published version, and how the open files differ from it.
pub(crate) struct Baseline {
    pub workspace: Workspace,
    pub lineage: Lineage,
    /// Its own scans of stored values, when the open files are scanned.
    pub scans: Vec<Option<ValueScan>>,
    pub diff: Diff,
}

impl Baseline {
    pub fn new(workspace: Workspace, lineage: Lineage, new: &Workspace, new_lineage: &Lineage) -> Self {
        let old = Version { workspace: &workspace, lineage: &lineage };
        let diff = Diff::new(old, Version { workspace: new, lineage: new_lineage });
        Self { workspace, lineage, scans: Vec::new(), diff }
    }

    pub fn version(&self) -> Version<'_> {
        Version { workspace: &self.workspace, lineage: &self.lineage }
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        let scanned = self.scans.iter().flatten().flat_map(|scan| &scan.gaps);
        self.workspace.gaps.iter().chain(&self.lineage.gaps).chain(scanned)
    }
}

pub(crate) struct Diff {
    matches: Matches,
    /// By kind of object, and then by name.
    pub changes: Vec<Change>,
    /// The visuals that work with the old version and not with the new, once for each cause.
    pub breaks: Vec<Break>,
}

impl Diff {
    pub fn new(old: Version, new: Version) -> Self {
        let matches = Matches::new(old, new);
        let changes = changes::list(old, new, &matches);
        let breaks = consequences::breaks(old, new, &matches, &changes);
        Self { matches, changes, breaks }
    }

    /// What an object of the baseline has become, under whatever name.
    pub fn new_of(&self, old: impl Into<Object>) -> Option<Object> {
        self.matches.new_of(old.into())
    }

    /// What an object was in the baseline, under whatever name.
    pub fn old_of(&self, new: impl Into<Object>) -> Option<Object> {
        self.matches.old_of(new.into())
    }

    /// The visuals that the change at one position breaks.
    pub fn broken_by(&self, change: usize) -> &[Break] {
        let start = self.breaks.partition_point(|broken| broken.cause < Some(change));
        let end = self.breaks.partition_point(|broken| broken.cause <= Some(change));
        &self.breaks[start..end]
    }
}
