//! Copies of an analysis that may leave the machine, and how a snapshot stands in for its files.

use super::{Analysis, Options};
use crate::config::{Config, Suppression};
use crate::diff::{Baseline, Diff, Version};
use crate::lineage::Lineage;
use crate::model::{Object, Saved, ValueScan};
use crate::privacy;
use crate::read::{Contents, Snapshot};
use crate::workspace::Workspace;

impl Analysis {
    /// The same analysis without stored values, and if `anonymous` without servers, paths and user names.
    pub(crate) fn shareable(&self, anonymous: bool) -> Self {
        let mut config = self.context().config.clone();
        config.keep.extend(self.options.keep.iter().map(|object| crate::config::Keep { object: object.clone(), reason: String::new() }));
        // The rules of a stage are in the workspace already.
        if anonymous || self.options.stage.is_some() {
            config.profile.pipeline = config.has_pipeline();
            config.stage.clear();
        }
        if anonymous {
            self.anonymise(&mut config);
        }
        let published = self.baseline.as_ref().map(|baseline| stripped(&baseline.workspace, anonymous));
        let mut copy = Self::unchecked(stripped(&self.workspace, anonymous), published, config, self.today, Options::new());
        copy.scans.clone_from(&self.scans);
        if anonymous {
            copy.scans.iter_mut().flatten().flat_map(|scan| &mut scan.gaps).for_each(|gap| gap.file.clear());
        }
        copy.check();
        copy
    }

    /// Drops what names a server or a path, and free text, which may name anything.
    fn anonymise(&self, config: &mut Config) {
        let ws = &self.workspace;
        let is_own = |name: &String| matches!(self.lineage.graph.find(name)[..], [first, ..] if ws.input_of(first).is_some());
        config.host.clear();
        config.suppress.retain(|rule| rule.object.as_ref().is_none_or(is_own));
        for rule in &mut config.suppress {
            *rule = Suppression { check: rule.check.clone(), object: rule.object.take(), ..Suppression::default() };
        }
        config.keep.iter_mut().for_each(|keep| keep.reason.clear());
        for side in config.pair.iter_mut().flat_map(|pair| [&mut pair.report, &mut pair.model]) {
            *side = side.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        }
    }

    /// Stores this shareable copy, with the findings of the `original` that it was made from.
    pub(crate) fn into_snapshot(self, original: &Self, anonymous: bool) -> Snapshot {
        let suppressed = original.outcome.suppressed.iter().map(|suppressed| &suppressed.finding);
        let findings = original.outcome.findings.iter().chain(suppressed);
        // A source's id is a hash of its address, against which a guess could be tested.
        let findings = findings.filter(|finding| !(anonymous && matches!(finding.subject(), Some(Object::Source(_)))));
        let findings = findings.map(|finding| (finding.fingerprint, finding.severity)).collect();
        let saved = Saved { anonymous, config: self.config.to_toml(), findings, scans: self.scans };
        let Workspace { inputs, models, reports, gaps, .. } = self.workspace;
        Snapshot::new(saved, Contents { inputs, models, reports, gaps })
    }
}

fn stripped(workspace: &Workspace, anonymous: bool) -> Contents {
    let Workspace { inputs, models, reports, gaps, .. } = workspace.clone();
    let mut contents = Contents { inputs, models, reports, gaps };
    privacy::strip_values(&mut contents);
    if anonymous {
        privacy::anonymise(&mut contents);
    }
    contents
}

/// What a snapshot among the inputs was saved with.
pub(super) fn saved(inputs: &[crate::model::Input]) -> Option<&Saved> {
    inputs.iter().find_map(|input| input.saved.as_ref())
}

/// The scans that a snapshot kept, if it is all that is open.
pub(super) fn saved_scans(workspace: &Workspace) -> Vec<Option<ValueScan>> {
    let scans = saved(&workspace.inputs).map(|saved| &saved.scans);
    scans.filter(|scans| scans.len() == workspace.models.len()).cloned().unwrap_or_default()
}

/// Compares two versions. If one is a snapshot, the other is masked in the same way first, so that what the
/// snapshot left out is no change.
pub(super) fn compare(old: Workspace, old_lineage: Lineage, new: Version) -> Baseline {
    let masking = [&old, new.workspace].map(|workspace| saved(&workspace.inputs).map(|saved| saved.anonymous));
    let strongest = masking.into_iter().max().flatten();
    let masked = |version: Version, own: Option<bool>| {
        let anonymous = strongest.filter(|_| own != strongest)?;
        let workspace = version.workspace.with_contents(stripped(version.workspace, anonymous));
        let lineage = Lineage::new(&workspace, &[]);
        // The diff's positions are used on the original, so both must have the same objects.
        let objects = |lineage: &Lineage| lineage.graph.nodes().map(|node| node.object).collect::<Vec<_>>();
        (objects(&lineage) == objects(version.lineage)).then_some((workspace, lineage))
    };
    let versions = [Version { workspace: &old, lineage: &old_lineage }, new];
    let copies = [0, 1].map(|side| masked(versions[side], masking[side]));
    let [before, after] = [0, 1].map(|side| copies[side].as_ref().map_or(versions[side], |(workspace, lineage)| Version { workspace, lineage }));
    let diff = Diff::new(before, after);
    Baseline { scans: saved_scans(&old), workspace: old, lineage: old_lineage, diff }
}
