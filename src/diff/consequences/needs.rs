//! Tries the fields of every report on both versions of its model.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::TestedVisual;
use crate::diff::Version;
use crate::diff::matching::Matches;
use crate::lineage::report::{ModelFinder, Resolution, Resolver, model_fields, owners};
use crate::lineage::{Action, Affected};
use crate::model::{ModelId, Object, ReferenceClass, ReportId};

/// A report, with a model that it reads or could read.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    /// The report in each version. At least one has it.
    old_report: Option<ReportId>,
    pub new_report: Option<ReportId>,
    pub old_model: ModelId,
    pub new_model: ModelId,
    /// The report is paired with the model. Otherwise it has no model, and this is one candidate.
    pub is_paired: bool,
}

/// A field that the queries of some visuals need, in both versions of a model.
pub(super) struct FieldNeed {
    pub visuals: Vec<TestedVisual>,
    pub old: Resolution,
    pub new: Resolution,
}

/// One trial for each report and each model that it may read, among the models of both versions.
pub(super) fn trials(old: Version, new: Version, matches: &Matches) -> Vec<Trial> {
    let mut trials = trials_of_new_reports(old, new, matches);

    for (report, _) in old.workspace.reports() {
        if matches.new_of(report.into()).is_some() {
            continue;
        }
        let paired = old.workspace.model_of(report);
        for &old_model in paired
            .iter()
            .chain(old.lineage.possible_pairs.models_of(report))
        {
            if let Some(new_model) = matches.new_model(old_model) {
                trials.push(Trial {
                    old_report: Some(report),
                    new_report: None,
                    old_model,
                    new_model,
                    is_paired: paired.is_some(),
                });
            }
        }
    }
    trials
}

fn trials_of_new_reports(old: Version, new: Version, matches: &Matches) -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut finder = None;
    for (report, _) in new.workspace.reports() {
        let paired = new.workspace.model_of(report);
        let trial = |old_model, new_model| Trial {
            old_report: matches.old_of(report.into()).and_then(Object::report),
            new_report: Some(report),
            old_model,
            new_model,
            is_paired: paired.is_some(),
        };
        if let Some(new_model) = paired {
            trials.extend(
                matches
                    .old_model(new_model)
                    .map(|old_model| trial(old_model, new_model)),
            );
            continue;
        }

        // The candidates are sought in the old version, because the change may have taken away the
        // very fields by which the report's model would be known.
        let finder =
            finder.get_or_insert_with(|| ModelFinder::new(old.workspace, &old.lineage.names));

        for old_model in
            finder.models_having(&model_fields(new.workspace, &new.lineage.names, report))
        {
            if let Some(new_model) = matches.new_model(old_model)
                && new.workspace.could_read(report, new_model)
            {
                trials.push(trial(old_model, new_model));
            }
        }
    }
    trials
}

impl Trial {
    /// Every field that a query of the report needs.
    pub fn needs(self, old: Version, new: Version) -> Vec<FieldNeed> {
        let (version, report) = match (self.new_report, self.old_report) {
            (Some(report), _) => (new, report),
            (None, Some(report)) => (old, report),
            (None, None) => return Vec::new(),
        };
        let old_resolver = resolver(old, self.old_model, self.old_report);
        let new_resolver = resolver(new, self.new_model, self.new_report);

        let mut needs = Vec::new();
        for owner in owners(version.workspace, report) {
            let references = version.workspace.references(owner).iter();
            for reference in references.filter(|reference| reference.class == ReferenceClass::Live)
            {
                needs.push(FieldNeed {
                    visuals: self.visuals_of(version, owner),
                    old: old_resolver.resolve(&reference.field),
                    new: new_resolver.resolve(&reference.field),
                });
            }
        }

        // The measures of a report that only the old version has cannot be sought in the new one.
        if self.new_report.is_none() {
            needs.retain(|need| !matches!(need.old.object(), Some(Object::ReportMeasure(_))));
        }
        needs
    }

    /// Whether the new version's graph has certain edges from the model into the report.
    fn is_in_new_graph(self) -> bool {
        self.is_paired && self.new_report.is_some()
    }

    /// A visual itself, or those that the filters of a page or report apply to.
    fn visuals_of(self, version: Version, owner: Object) -> Vec<TestedVisual> {
        let visuals = match owner {
            Object::Visual(visual) => vec![visual],
            _ => version.lineage.graph.filtered_visuals(owner),
        };
        let tested = match self.new_report {
            Some(_) => TestedVisual::New,
            None => TestedVisual::LeftBehind,
        };
        visuals.into_iter().map(tested).collect()
    }
}

fn resolver(version: Version, model: ModelId, report: Option<ReportId>) -> Resolver {
    Resolver {
        workspace: version.workspace,
        names: &version.lineage.names,
        model: Some(model),
        report,
    }
}

/// Finds the visuals that depend on objects of the new version. The new graph alone cannot, because
/// it lacks the reports that only the old version has, and may lack an unpaired report's edges.
pub(super) struct VisualFinder<'a> {
    new: Version<'a>,
    /// The visuals of such reports, by the objects that they need.
    outside_users: HashMap<Object, Vec<TestedVisual>>,
}

impl<'a> VisualFinder<'a> {
    pub fn new(old: Version, new: Version<'a>, trials: &[Trial]) -> Self {
        let mut outside_users: HashMap<Object, Vec<TestedVisual>> = HashMap::default();
        for trial in trials.iter().filter(|trial| !trial.is_in_new_graph()) {
            for need in trial.needs(old, new) {
                for object in need.new.objects {
                    outside_users
                        .entry(object)
                        .or_default()
                        .extend(&need.visuals);
                }
            }
        }
        Self { new, outside_users }
    }

    /// The visuals that need one of `roots`, or need something that their loss would affect in a
    /// way that `counts`.
    pub fn visuals_needing(
        &self,
        roots: &[Object],
        counts: impl Fn(&Affected) -> bool,
    ) -> BTreeSet<TestedVisual> {
        let deletions: Vec<_> = roots.iter().map(|root| (*root, Action::Delete)).collect();
        let mut affected = self.new.lineage.affected_by(self.new.workspace, &deletions);
        affected.retain(counts);

        let mut visuals = BTreeSet::new();
        for object in roots
            .iter()
            .chain(affected.iter().map(|affected| &affected.reached.object))
        {
            visuals.extend(self.outside_users.get(object).into_iter().flatten());
            if let Object::Visual(visual) = object {
                visuals.insert(TestedVisual::New(*visual));
            }
        }
        visuals
    }
}
