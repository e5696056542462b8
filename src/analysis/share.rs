//! Copies of an analysis that may leave the machine, and how a snapshot stands in for its files.

use super::{Analysis, Options};
use crate::config::{Config, Suppression};
use crate::lineage::NameIndex;
use crate::model::{Object, Saved};
use crate::privacy::{anonymise_together, stripped};
use crate::read::{Snapshot, path};

impl Analysis {
    /// The same analysis without stored values, and if `anonymous` without servers, paths and user names.
    pub(crate) fn shareable(&self, anonymous: bool) -> Self {
        let mut config = self.context().config.clone();
        config.keep = super::kept(&config, &self.options);
        // The rules of a stage are in the workspace already.
        if anonymous || self.options.stage.is_some() {
            config.profile.pipeline = config.has_pipeline();
            config.stage.clear();
        }
        let mut contents = stripped(&self.workspace, false);
        let mut published = self
            .baseline
            .as_ref()
            .map(|baseline| stripped(&baseline.workspace, false));
        if anonymous {
            self.anonymise(&mut config);
            anonymise_together(std::iter::once(&mut contents).chain(&mut published));
        }
        let mut options = Options::new();
        options.model.clone_from(&self.options.model);
        let mut copy = Self::unchecked(contents, published, config, None, self.today, options);
        copy.scans.clone_from(&self.scans);
        if anonymous {
            copy.scans
                .iter_mut()
                .flatten()
                .flat_map(|scan| &mut scan.gaps)
                .for_each(|gap| gap.file.clear());
        }
        copy.check();
        copy
    }

    /// Drops what names a server or a path, and free text, which may name anything.
    fn anonymise(&self, config: &mut Config) {
        let ws = &self.workspace;
        let names = NameIndex::new(&self.lineage.graph);
        let last_name = |path: &str| path::last_parts(path).next().unwrap_or_default().to_owned();
        let is_own = |name: &String| matches!(names.find(name, |_| true)[..], [first, ..] if ws.input_of(first).is_some());
        config.host.clear();
        // A fingerprint may be a hash of a source's address, unless the rule shows that it is not.
        config
            .suppress
            .retain(|rule| rule.object.as_ref().map_or(rule.finding.is_none(), is_own));
        for rule in &mut config.suppress {
            *rule = Suppression {
                check: rule.check.clone(),
                object: rule.object.take(),
                finding: rule.finding.take(),
                model: rule.model.as_deref().map(last_name),
                ..Suppression::default()
            };
        }
        for keep in &mut config.keep {
            keep.reason.clear();
            keep.model = keep.model.as_deref().map(last_name);
        }
        for side in config
            .pair
            .iter_mut()
            .flat_map(|pair| [&mut pair.report, &mut pair.model])
        {
            *side = last_name(side);
        }
    }

    /// Stores this shareable copy, with the findings of the `original` that it was made from.
    pub(crate) fn into_snapshot(self, original: &Self, anonymous: bool) -> Snapshot {
        let suppressed = original
            .outcome
            .suppressed
            .iter()
            .map(|suppressed| &suppressed.finding);
        let findings = original.outcome.findings.iter().chain(suppressed);
        // A source's id is a hash of its address, against which a guess could be tested.
        let findings = findings
            .filter(|finding| !(anonymous && matches!(finding.subject(), Some(Object::Source(_)))));
        let findings = findings
            .map(|finding| (finding.fingerprint, finding.severity))
            .collect();
        // The values of a stage's rules are the user's own text, and may be secrets.
        let profile = crate::config::Profile {
            pipeline: self.config.has_pipeline(),
            ..self.config.profile
        };
        let config = Config {
            profile,
            stage: Vec::new(),
            ..self.config
        }
        .to_toml();
        let saved = Saved {
            anonymous,
            config,
            findings,
            scans: self.scans,
        };
        Snapshot::new(saved, self.workspace.into_contents())
    }
}
