//! Copies of an analysis that may leave the machine, and how a snapshot stands in for its files.

use std::collections::BTreeMap;

use super::{Analysis, Options};
use crate::config::{Config, Suppression};
use crate::lineage::NameIndex;
use crate::model::{Object, Saved};
use crate::privacy::{anonymise_together, stripped};
use crate::read::{Snapshot, path};

impl Analysis {
    /// The same analysis without stored values.
    /// If `anonymous`, it is also without servers, paths and user names.
    pub(crate) fn shareable(&self, anonymous: bool) -> Self {
        let mut contents = stripped(&self.workspace, false);
        let baseline = self.baseline.as_ref();
        let mut published = baseline.map(|baseline| stripped(&baseline.workspace, false));
        let mut scans = self.scans.clone();
        if anonymous {
            anonymise_together(std::iter::once(&mut contents).chain(&mut published));
            for gap in scans.iter_mut().flatten().flat_map(|scan| &mut scan.gaps) {
                gap.file.clear();
            }
        }

        let config = self.shareable_config(anonymous);
        let mut options = Options::new();
        options.model.clone_from(&self.options.model);

        let mut copy = Self::unchecked(contents, published, config, None, self.today, options);
        copy.scans = scans;
        copy.check();
        copy
    }

    /// The settings that are in force, with the options of this run written into them.
    fn shareable_config(&self, anonymous: bool) -> Config {
        let mut config = self.context().config.clone();
        config.keep = super::kept(&config, &self.options);

        // The rules of a chosen stage are in the workspace already, and any rule may name a server.
        if anonymous || self.options.stage.is_some() {
            drop_stages(&mut config);
        }
        if anonymous {
            self.anonymise_config(&mut config);
        }
        config
    }

    /// Drops what names a server or a path, and free text, which may name anything.
    fn anonymise_config(&self, config: &mut Config) {
        config.host.clear();

        let names = NameIndex::new(&self.lineage.graph);
        config
            .suppress
            .retain(|rule| !self.may_name_source(rule, &names));
        for rule in &mut config.suppress {
            *rule = Suppression {
                check: rule.check.clone(),
                object: rule.object.take(),
                finding: rule.finding.take(),
                model: rule.model.as_deref().map(file_name),
                ..Suppression::default()
            };
        }

        for keep in &mut config.keep {
            keep.reason.clear();
            keep.model = keep.model.as_deref().map(file_name);
        }
        for pair in &mut config.pair {
            pair.report = file_name(&pair.report);
            pair.model = file_name(&pair.model);
        }
    }

    /// A fingerprint may be a hash of a source's address, unless the rule's object shows otherwise.
    fn may_name_source(&self, rule: &Suppression, names: &NameIndex) -> bool {
        let Some(name) = &rule.object else {
            return rule.finding.is_some();
        };
        // A source belongs to no input.
        let objects = names.find(name, |_| true);
        objects
            .first()
            .is_none_or(|object| self.workspace.input_of(*object).is_none())
    }

    /// Stores this shareable copy, with the findings of the `original` that it was made from.
    pub(crate) fn into_snapshot(self, original: &Self, anonymous: bool) -> Snapshot {
        let outcome = &original.outcome;
        let suppressed = outcome
            .suppressed
            .iter()
            .map(|suppressed| &suppressed.finding);
        let mut findings = BTreeMap::new();
        for finding in outcome.findings.iter().chain(suppressed) {
            // A source's id is a hash of its address, against which a guess could be tested.
            let is_on_source = matches!(finding.subject(), Some(Object::Source(_)));
            if !(anonymous && is_on_source) {
                findings.insert(finding.fingerprint, finding.severity);
            }
        }

        // The values of a stage's rules are the user's own text, and may be secrets.
        let mut config = self.config;
        drop_stages(&mut config);

        let saved = Saved {
            anonymous,
            config: config.to_toml(),
            findings,
            scans: self.scans,
        };
        Snapshot::new(saved, self.workspace.into_contents())
    }
}

/// Drops the stages and their rules, but not the fact that there is a pipeline.
fn drop_stages(config: &mut Config) {
    config.profile.pipeline = config.has_pipeline();
    config.stage.clear();
}

/// The last part of a path.
fn file_name(path: &str) -> String {
    path::last_parts(path).next().unwrap_or_default().to_owned()
}
