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

use foldhash::HashMap;

use crate::lineage::Lineage;
use crate::model::{Gap, ModelId, Object};
use crate::privacy::values::ValueScan;
use crate::workspace::Workspace;
use matching::Matches;

/// One of the two versions.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub workspace: &'a Workspace,
    pub lineage: &'a Lineage,
}

impl Version<'_> {
    /// This version as a snapshot would hold it. A diff's positions are used on the original, so there is no such
    /// copy if masking changes which objects there are.
    fn masked(self, anonymous: bool) -> Option<(Workspace, Lineage)> {
        let workspace = self
            .workspace
            .with_contents(crate::privacy::stripped(self.workspace, anonymous));
        let lineage = Lineage::new(&workspace, &[]);
        let same = lineage.graph.nodes().map(|node| node.object).eq(self
            .lineage
            .graph
            .nodes()
            .map(|node| node.object));
        same.then_some((workspace, lineage))
    }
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
    /// If one side is a snapshot, the other is masked in the same way before they are compared, so that what the
    /// snapshot left out is no change.
    pub fn new(workspace: Workspace, lineage: Lineage, new: Version) -> Self {
        let versions = [
            Version {
                workspace: &workspace,
                lineage: &lineage,
            },
            new,
        ];
        let masking = |version: &Version| version.workspace.saved().map(|saved| saved.anonymous);
        let strongest = versions.iter().filter_map(masking).max();
        let copies = versions
            .map(|version| version.masked(strongest.filter(|_| masking(&version) != strongest)?));
        let [old, new] = [0, 1].map(|side| {
            copies[side]
                .as_ref()
                .map_or(versions[side], |(workspace, lineage)| Version {
                    workspace,
                    lineage,
                })
        });
        let diff = Diff::new(old, new);
        Self {
            scans: workspace.saved_scans(),
            workspace,
            lineage,
            diff,
        }
    }

    pub fn version(&self) -> Version<'_> {
        Version {
            workspace: &self.workspace,
            lineage: &self.lineage,
        }
    }

    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        let scanned = self.scans.iter().flatten().flat_map(|scan| &scan.gaps);
        self.workspace
            .gaps
            .iter()
            .chain(&self.lineage.gaps)
            .chain(scanned)
    }
}

pub(crate) struct Diff {
    matches: Matches,
    /// By kind of object, and then by name.
    pub changes: Vec<Change>,
    /// The visuals that work with the old version and not with the new, once for each cause.
    pub breaks: Vec<Break>,
    /// For each model of the new version, the positions of the changes inside it.
    changes_by_model: HashMap<ModelId, Vec<usize>>,
}

impl Diff {
    fn new(old: Version, new: Version) -> Self {
        let matches = Matches::new(old, new);
        let changes = changes::list(old, new, &matches);
        let breaks = consequences::breaks(old, new, &matches, &changes);

        let mut changes_by_model: HashMap<_, Vec<_>> = HashMap::default();
        for (position, change) in changes.iter().enumerate() {
            let successor = || matches.new_of(change.old?.model()?.into());
            if let Some(model) = change.new.or_else(successor).and_then(Object::model) {
                changes_by_model.entry(model).or_default().push(position);
            }
        }
        Self {
            matches,
            changes,
            breaks,
            changes_by_model,
        }
    }

    /// The changes inside one model of the new version, each with its position.
    pub fn changes_in(&self, model: ModelId) -> impl Iterator<Item = (usize, &Change)> {
        let positions = self.changes_by_model.get(&model).into_iter().flatten();
        positions.map(|position| (*position, &self.changes[*position]))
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
        let start = self
            .breaks
            .partition_point(|broken| broken.cause < Some(change));
        let end = self
            .breaks
            .partition_point(|broken| broken.cause <= Some(change));
        &self.breaks[start..end]
    }
}
