//! The visuals that each change breaks, and those whose numbers it may alter.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::matching::Matches;
use super::{Change, ChangeKind, Diff, Version};
use crate::lineage::report::{Resolution, Resolver, owners};
use crate::lineage::{Action, Effect};
use crate::model::{
    DaxPart, DaxSite, Direction, EngineState, Kind, Object, ReferenceClass, VisualId,
};
use crate::text::{fold, qualified};

/// A visual that will read the new model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shown {
    /// In a report of the new version, or one opened beside it.
    New(VisualId),
    /// In a report that only the old version has. Publishing leaves that report in the service.
    Left(VisualId),
}

impl Shown {
    /// The visual, with the version that holds it.
    pub fn within<'a>(self, old: Version<'a>, new: Version<'a>) -> (Version<'a>, VisualId) {
        match self {
            Self::New(visual) => (new, visual),
            Self::Left(visual) => (old, visual),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Break {
    /// The position of the change that breaks it, if one change can be named.
    pub cause: Option<usize>,
    pub visual: Shown,
}

/// A field that the queries of some visuals need, in both versions of the model.
struct Need {
    visuals: Vec<Shown>,
    old: Resolution,
    new: Resolution,
}

/// Every field that a visual's query needs, in every report that will read a matched model.
fn needs(old: Version, new: Version, matches: &Matches) -> Vec<Need> {
    let resolver = |version, model, report| {
        let Version { workspace, lineage } = version;
        Resolver {
            workspace,
            names: &lineage.names,
            model: Option::and_then(model, Object::model),
            report,
        }
    };
    let mut needs = Vec::new();
    let mut add =
        |own: Version, report, shown: fn(VisualId) -> Shown, before: Resolver, after: Resolver| {
            for owner in owners(own.workspace, report) {
                let live = own
                    .workspace
                    .references(owner)
                    .iter()
                    .filter(|reference| reference.class == ReferenceClass::Live);
                needs.extend(live.map(|reference| Need {
                    visuals: visuals_under(own, owner).into_iter().map(shown).collect(),
                    old: before.resolve(&reference.field),
                    new: after.resolve(&reference.field),
                }));
            }
        };
    for (report, _) in new.workspace.reports() {
        let model = new.workspace.model_of(report).map(Object::from);
        let was = matches.old_of(report.into()).and_then(Object::report);
        add(
            new,
            report,
            Shown::New,
            resolver(old, model.and_then(|model| matches.old_of(model)), was),
            resolver(new, model, Some(report)),
        );
    }
    for (report, _) in old
        .workspace
        .reports()
        .filter(|(report, _)| matches.new_of((*report).into()).is_none())
    {
        let model = old.workspace.model_of(report).map(Object::from);
        add(
            old,
            report,
            Shown::Left,
            resolver(old, model, Some(report)),
            resolver(new, model.and_then(|model| matches.new_of(model)), None),
        );
    }
    // A report's own measure is found in the old version, and cannot be sought in the new.
    needs.retain(|need| {
        !matches!(
            (need.visuals.first(), need.old.object()),
            (Some(Shown::Left(_)), Some(Object::ReportMeasure(_)))
        )
    });
    needs
}

/// A visual itself, or those whose queries the filters of a page or report apply to.
fn visuals_under(version: Version, owner: Object) -> Vec<VisualId> {
    match owner {
        Object::Visual(visual) => vec![visual],
        _ => version.lineage.graph.filtered_visuals(owner),
    }
}

/// The visuals that need one of `roots`, or anything that their loss would reach in a way that `counts`.
fn reached(
    new: Version,
    roots: &[Object],
    users: &HashMap<Object, Vec<Shown>>,
    counts: impl Fn(Effect, bool) -> bool,
) -> BTreeSet<Shown> {
    let changes: Vec<_> = roots.iter().map(|root| (*root, Action::Delete)).collect();
    let impact = new.lineage.what_if(new.workspace, &changes);
    let affected = impact
        .affected
        .iter()
        .filter(|found| counts(found.effect, found.reached.certain));
    let mut visuals = BTreeSet::new();
    for object in roots
        .iter()
        .copied()
        .chain(affected.map(|found| found.reached.object))
    {
        visuals.extend(users.get(&object).into_iter().flatten());
        if let Object::Visual(visual) = object {
            visuals.insert(Shown::New(visual));
        }
    }
    visuals
}

/// The new graph lacks the reports that are left behind, so their uses are kept apart.
fn left_users(needs: &[Need]) -> HashMap<Object, Vec<Shown>> {
    let mut users: HashMap<Object, Vec<Shown>> = HashMap::default();
    for need in needs
        .iter()
        .filter(|need| matches!(need.visuals.first(), Some(Shown::Left(_))))
    {
        need.new
            .objects
            .iter()
            .for_each(|object| users.entry(*object).or_default().extend(&need.visuals));
    }
    users
}

pub(super) fn breaks(
    old: Version,
    new: Version,
    matches: &Matches,
    changes: &[Change],
) -> Vec<Break> {
    if changes.is_empty() {
        return Vec::new();
    }
    let causes = Causes::new(old, changes);
    let needs = needs(old, new, matches);
    let mut breaks = BTreeSet::new();
    for need in needs
        .iter()
        .filter(|need| need.new.is_missing() && need.old.object().is_some())
    {
        let cause = causes.of_lost(&need.old.objects);
        breaks.extend(need.visuals.iter().map(|visual| Break {
            cause,
            visual: *visual,
        }));
    }
    let users = left_users(&needs);
    for (cause, formulas) in newly_broken(old, new, matches, &causes) {
        let visuals = reached(new, &formulas, &users, |effect, certain| {
            certain && effect == Effect::Breaks
        });
        breaks.extend(visuals.into_iter().map(|visual| Break { cause, visual }));
    }
    // A visual can also be edited to name what neither version has.
    let explained: BTreeSet<_> = breaks.iter().map(|broken| broken.visual).collect();
    for (position, change) in changes.iter().enumerate() {
        if let (Some(Object::Visual(was)), Some(Object::Visual(is))) = (change.old, change.new)
            && new.lineage.fields.is_broken(is)
            && !old.lineage.fields.is_broken(was)
            && !explained.contains(&Shown::New(is))
        {
            breaks.insert(Break {
                cause: Some(position),
                visual: Shown::New(is),
            });
        }
    }
    breaks.into_iter().collect()
}

/// The objects whose DAX worked and no longer does, by the change that is to blame.
fn newly_broken(
    old: Version,
    new: Version,
    matches: &Matches,
    causes: &Causes,
) -> BTreeMap<Option<usize>, Vec<Object>> {
    let is_broken = |version: Version, site: DaxSite| {
        let state = version
            .workspace
            .dax(site)
            .map(|expression| expression.state);
        let lacks_a_name = || {
            version
                .lineage
                .dax
                .at(site)
                .is_some_and(|formula| formula.unresolved.iter().any(|name| name.certain))
        };
        state == Some(EngineState::Broken) || (state != Some(EngineState::Valid) && lacks_a_name())
    };
    let mut broken: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for formula in new.lineage.dax.formulas() {
        let DaxSite { owner, part } = formula.site;
        let was = matches.old_of(owner);
        let was_broken = was.is_some_and(|owner| is_broken(old, DaxSite { owner, part }));
        if !matches!(part, DaxPart::Main | DaxPart::Partition(_))
            || was_broken
            || !is_broken(new, formula.site)
        {
            continue;
        }
        let mut blamed: Vec<_> = formula
            .unresolved
            .iter()
            .filter_map(|name| causes.by_name.get(&fold(&name.name)))
            .copied()
            .collect();
        if blamed.is_empty() {
            blamed.extend(was.and_then(|was| causes.by_old.get(&was)));
        }
        blamed
            .into_iter()
            .for_each(|cause| broken.entry(Some(cause)).or_default().push(owner));
    }
    broken
}

/// Finds changes by the old objects that they touch.
struct Causes<'a> {
    changes: &'a [Change],
    by_old: HashMap<Object, usize>,
    /// By each way in which DAX named an object that is gone or renamed.
    by_name: HashMap<String, usize>,
}

impl<'a> Causes<'a> {
    fn new(old: Version, changes: &'a [Change]) -> Self {
        let graph = &old.lineage.graph;
        let (mut by_old, mut by_name) = (HashMap::default(), HashMap::default());
        for (position, change) in changes.iter().enumerate() {
            let Some(object) = change.old else { continue };
            by_old.insert(object, position);
            if change.change != ChangeKind::Modified
                && matches!(
                    change.kind,
                    Kind::Table | Kind::Column | Kind::Measure | Kind::Function
                )
            {
                for lost in std::iter::once(&object).chain(graph.children(object)) {
                    let names = [graph.label(*lost), qualified("", &graph.node(*lost).name)];
                    by_name.extend(names.map(|name| (fold(&name), position)));
                }
            }
        }
        Self {
            changes,
            by_old,
            by_name,
        }
    }

    /// The change that took away one of the objects that a field stood for.
    fn of_lost(&self, objects: &[Object]) -> Option<usize> {
        let with_tables = objects
            .iter()
            .flat_map(|object| [Some(*object), object.table().map(Object::Table)])
            .flatten();
        let touching = with_tables.filter_map(|object| self.by_old.get(&object).copied());
        touching.min_by_key(|position| self.changes[*position].change)
    }
}

impl Diff {
    /// For each change, the visuals whose numbers it may alter without breaking them.
    pub fn altered(&self, old: Version, new: Version) -> Vec<Vec<Shown>> {
        let users = left_users(&needs(old, new, &self.matches));
        let altered = |(position, change): (usize, &Change)| {
            let roots = self.roots(old, new, change);
            if roots.is_empty() {
                return Vec::new();
            }
            let mut visuals = reached(new, &roots, &users, |effect, _| effect <= Effect::MayAlter);
            for broken in self.broken_by(position) {
                visuals.remove(&broken.visual);
            }
            visuals.into_iter().collect()
        };
        self.changes.iter().enumerate().map(altered).collect()
    }

    /// The objects of the new version from which a change's effect on numbers spreads.
    fn roots(&self, old: Version, new: Version, change: &Change) -> Vec<Object> {
        let comes_or_goes = matches!(change.change, ChangeKind::Added | ChangeKind::Removed);
        let Some(object) = change.new.or(change.old) else {
            return Vec::new();
        };
        let (version, in_new): (_, &dyn Fn(Object) -> Option<Object>) = if change.new.is_some() {
            (new, &Some)
        } else {
            (old, &|object| self.new_of(object))
        };
        let ws = version.workspace;
        let roots: Vec<Object> = match object {
            _ if !comes_or_goes && !change.details.iter().any(|detail| detail.alters) => Vec::new(),
            // Filters pass into the `from` table, and into the other if they run both ways.
            Object::Relationship(id) if !(comes_or_goes && ws[id].inactive) => {
                let both = ws[id].cross_filter != Direction::One || !comes_or_goes;
                let ends = std::iter::once(&ws[id].from).chain(both.then_some(&ws[id].to));
                ends.filter_map(|end| version.lineage.names.table(id.model, &end.table))
                    .map(Object::from)
                    .collect()
            }
            // Its members may see other rows anywhere.
            Object::Role(id) => ws.tables(id.model).map(|(table, _)| table.into()).collect(),
            Object::CalculationItem(id) if comes_or_goes => vec![id.table.into()],
            Object::Query(query) if comes_or_goes => {
                query.table().map(Object::from).into_iter().collect()
            }
            _ if comes_or_goes => Vec::new(),
            Object::Page(_) | Object::Report(_) => visuals_under(new, object)
                .into_iter()
                .map(Object::from)
                .collect(),
            // A slicer's selection filters the rest of its page.
            Object::Visual(id) if ws[id].is_slicer() => visuals_under(new, id.page.into())
                .into_iter()
                .map(Object::from)
                .collect(),
            _ => vec![object],
        };
        roots.into_iter().filter_map(in_new).collect()
    }
}
