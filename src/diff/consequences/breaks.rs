//! The visuals that work with the old version and not with the new.

use std::collections::{BTreeMap, BTreeSet};

use super::TestedVisual;
use super::causes::Causes;
use super::needs::{Trial, VisualFinder, trials};
use crate::diff::matching::Matches;
use crate::diff::{Change, Version};
use crate::lineage::dax::Formula;
use crate::lineage::{Affected, Effect};
use crate::model::{DaxPart, DaxSite, EngineState, Object};
use crate::syntax::dax::{Expr, Syntax};
use crate::text::qualified;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Break {
    /// The position of the change that breaks it, if one change can be named.
    pub cause: Option<usize>,
    pub visual: TestedVisual,
}

/// Each list is in the order of the causes, and has a visual once for each cause.
#[derive(Default)]
pub(in crate::diff) struct Breaks {
    pub certain: Vec<Break>,
    /// In reports that are paired with no model. They break if they read the model that changed.
    pub possible: Vec<Break>,
}

/// The objects whose DAX stopped working, by the position of the change that is to blame.
type BrokenFormulas = BTreeMap<usize, Vec<Object>>;

impl Breaks {
    pub fn find(old: Version, new: Version, matches: &Matches, changes: &[Change]) -> Self {
        if changes.is_empty() {
            return Self::default();
        }
        let finder = BreakFinder {
            old,
            new,
            matches,
            causes: Causes::new(old, changes),
        };
        let (paired, unpaired): (Vec<Trial>, Vec<Trial>) = trials(old, new, matches)
            .into_iter()
            .partition(|trial| trial.is_paired);
        let mut formulas = finder.broken_formulas();

        let mut certain = finder.through_lost_fields(&paired);
        certain.extend(finder.through_formulas(&paired, &formulas, |affected| {
            affected.certain_effect() == Some(Effect::Breaks)
        }));
        certain.extend(finder.edited_visuals(changes, &certain));

        let mut possible = finder.through_lost_fields(&unpaired);
        if !unpaired.is_empty() {
            finder.add_report_measures(&unpaired, &mut formulas);
            possible.extend(finder.through_formulas(&unpaired, &formulas, |affected| {
                affected.effect == Effect::Breaks
            }));
        }
        possible.retain(|found| finder.is_unpaired(found.visual) && !certain.contains(found));

        Self {
            certain: Vec::from_iter(certain),
            possible: Vec::from_iter(possible),
        }
    }
}

struct BreakFinder<'a> {
    old: Version<'a>,
    new: Version<'a>,
    matches: &'a Matches,
    causes: Causes<'a>,
}

impl BreakFinder<'_> {
    /// The visuals that need a field which only the old model has.
    fn through_lost_fields(&self, trials: &[Trial]) -> BTreeSet<Break> {
        let mut breaks = BTreeSet::new();
        for need in trials
            .iter()
            .flat_map(|trial| trial.needs(self.old, self.new))
        {
            if need.new.is_missing() && need.old.object().is_some() {
                let cause = self.causes.of_lost_field(&need.old.objects);
                breaks.extend(
                    need.visuals
                        .into_iter()
                        .map(|visual| Break { cause, visual }),
                );
            }
        }
        breaks
    }

    /// The visuals that need an object whose DAX stopped working.
    fn through_formulas(
        &self,
        trials: &[Trial],
        formulas: &BrokenFormulas,
        counts: fn(&Affected) -> bool,
    ) -> Vec<Break> {
        let finder = VisualFinder::new(self.old, self.new, trials);
        let mut breaks = Vec::new();
        for (&position, owners) in formulas {
            for visual in finder.visuals_needing(owners, counts) {
                breaks.push(Break {
                    cause: Some(position),
                    visual,
                });
            }
        }
        breaks
    }

    /// The visuals that were edited to name what neither version has.
    fn edited_visuals(&self, changes: &[Change], known: &BTreeSet<Break>) -> Vec<Break> {
        let explained: BTreeSet<_> = known.iter().map(|found| found.visual).collect();
        let mut breaks = Vec::new();
        for (position, change) in changes.iter().enumerate() {
            if let (Some(Object::Visual(old)), Some(Object::Visual(new))) = (change.old, change.new)
                && self.new.lineage.fields.is_broken(new)
                && !self.old.lineage.fields.is_broken(old)
                && !explained.contains(&TestedVisual::New(new))
            {
                breaks.push(Break {
                    cause: Some(position),
                    visual: TestedVisual::New(new),
                });
            }
        }
        breaks
    }

    fn broken_formulas(&self) -> BrokenFormulas {
        let mut broken = BrokenFormulas::new();
        for formula in self.new.lineage.dax.formulas() {
            let DaxSite { owner, part } = formula.site;
            let defines_value = matches!(part, DaxPart::Main | DaxPart::Partition(_));
            let was_broken = self
                .matches
                .old_of(owner)
                .is_some_and(|owner| is_broken(self.old, DaxSite { owner, part }));

            if defines_value && !was_broken && is_broken(self.new, formula.site) {
                for cause in self.causes_of(formula) {
                    broken.entry(cause).or_default().push(owner);
                }
            }
        }
        broken
    }

    /// The changes that took away a name that a formula uses, or else the edit of the formula.
    fn causes_of(&self, formula: &Formula) -> Vec<usize> {
        let owner = formula.site.owner;
        let new_model = self.new.workspace.model_behind(owner);
        let old_model = new_model.and_then(|model| self.matches.old_model(model));

        let mut causes: Vec<_> = formula
            .unresolved
            .iter()
            .filter_map(|unresolved| self.causes.of_name(old_model, &unresolved.name))
            .collect();
        if causes.is_empty() {
            causes.extend(
                self.matches
                    .old_of(owner)
                    .and_then(|old| self.causes.of_object(old)),
            );
        }
        causes
    }

    /// Nothing is known to be missing from the DAX of an unpaired report, which has no model to be
    /// read against. So the names in its measures are compared with those that the changes took.
    fn add_report_measures(&self, unpaired: &[Trial], broken: &mut BrokenFormulas) {
        for trial in unpaired {
            let Some(report) = trial.new_report else {
                continue;
            };
            for (measure, _) in self.new.workspace.report_measures(report) {
                let formulas = self.new.lineage.dax.of(measure).iter();
                for expr in formulas.flat_map(|formula| formula.root().descendants()) {
                    if let Some(cause) = self.cause_of_lost_name(*trial, expr) {
                        broken.entry(cause).or_default().push(measure.into());
                    }
                }
            }
        }
    }

    fn cause_of_lost_name(&self, trial: Trial, expr: Expr) -> Option<usize> {
        let names = &self.new.lineage.names;
        let written = match expr.syntax() {
            Syntax::Name | Syntax::Table => expr.name().into_owned(),
            // DAX finds a measure that has only moved to another table.
            Syntax::Field if names.measure(trial.new_model, &expr.name()).is_none() => {
                qualified(&expr.table().unwrap_or_default(), &expr.name())
            }
            _ => return None,
        };
        self.causes.of_name(Some(trial.old_model), &written)
    }

    fn is_unpaired(&self, visual: TestedVisual) -> bool {
        let (version, id) = visual.within(self.old, self.new);
        version.workspace.model_of(id.page.report).is_none()
    }
}

/// The engine's own verdict wins. Without one, DAX is broken if it surely names something missing.
fn is_broken(version: Version, site: DaxSite) -> bool {
    match version
        .workspace
        .dax(site)
        .map(|expression| expression.state)
    {
        Some(EngineState::Broken) => true,
        Some(EngineState::Valid) => false,
        _ => version
            .lineage
            .dax
            .at(site)
            .is_some_and(|formula| formula.unresolved.iter().any(|name| name.certain)),
    }
}
