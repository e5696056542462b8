//! Carries a change down the graph. Harm only ever weakens along a path, so the strongest is settled first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::{Action, Affected, Effect, Reached, rename};
use crate::lineage::{Edge, EdgeKind, Lineage};
use crate::model::{DaxPart, MeasureId, Object, TableId, Visual};
use crate::syntax::dax::Syntax;
use crate::text::same_name;
use crate::workspace::Workspace;

/// An effect, with how far it carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Harm {
    pub possible: bool,
    pub effect: Effect,
    /// It shows on this object, and does not pass to those that depend on it.
    pub stops: bool,
}

impl Harm {
    pub const REMOVED: Self = Self {
        possible: false,
        effect: Effect::Removed,
        stops: false,
    };

    fn at_most(self, effect: Effect) -> Self {
        Self {
            effect: self.effect.max(effect),
            ..self
        }
    }

    fn stopped(self) -> Self {
        Self {
            stops: true,
            ..self
        }
    }

    fn doubted(self) -> Self {
        Self {
            possible: true,
            ..self
        }
    }

    /// Whether the object can no longer be evaluated at all.
    fn is_fatal(self) -> bool {
        self.effect <= Effect::Breaks
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Step<'a> {
    harm: Harm,
    distance: u32,
    object: Object,
    via: Object,
    edge: Option<EdgeKind>,
    /// Ordered so that an edge that names its step wins.
    step: Reverse<Option<&'a str>>,
}

pub(super) struct Spread<'a> {
    pub workspace: &'a Workspace,
    pub lineage: &'a Lineage,
    open: BinaryHeap<Reverse<Step<'a>>>,
}

pub(super) fn of_fault(
    workspace: &Workspace,
    lineage: &Lineage,
    objects: HashSet<Object>,
) -> Vec<Affected> {
    let mut spread = Spread {
        workspace,
        lineage,
        open: BinaryHeap::new(),
    };
    objects
        .iter()
        .for_each(|object| spread.leave(*object, Harm::REMOVED.at_most(Effect::Breaks), 0));
    settle(spread, objects)
}

pub(super) fn of_changes(
    workspace: &Workspace,
    lineage: &Lineage,
    changes: &[(Object, Action)],
) -> Vec<Affected> {
    let mut spread = Spread {
        workspace,
        lineage,
        open: BinaryHeap::new(),
    };
    for &(object, action) in changes {
        let at_source = matches!(
            object,
            Object::Source(_) | Object::SourceTable(_) | Object::SourceColumn(_)
        );
        if action == Action::Delete || at_source {
            spread.leave(object, Harm::REMOVED, 0);
            spread.across_relationship(object);
        } else {
            rename::start(&mut spread, object);
        }
    }
    settle(spread, changes.iter().map(|(object, _)| *object).collect())
}

/// Lists each object that is not `listed` yet, with the strongest harm that reaches it.
fn settle(mut spread: Spread, mut listed: HashSet<Object>) -> Vec<Affected> {
    let (mut followed, mut removed) = (HashSet::default(), listed.clone());
    let mut affected = Vec::new();
    while let Some(Reverse(Step {
        harm,
        distance,
        object,
        via,
        edge,
        step,
    })) = spread.open.pop()
    {
        if listed.insert(object) {
            let effect = match harm.effect {
                // A table without its source is still there, with its last rows, until someone refreshes it.
                Effect::Breaks
                    if matches!(object, Object::Query(_)) || edge == Some(EdgeKind::Load) =>
                {
                    Effect::RefreshFails
                }
                // Power BI deletes an auto date table with its date column.
                Effect::Breaks
                    if removed.contains(&via)
                        && spread.lineage.is_automatic(spread.workspace, object) =>
                {
                    Effect::Removed
                }
                effect => effect,
            };
            removed.extend((effect == Effect::Removed).then_some(object));
            let reached = Reached {
                object,
                via,
                edge,
                certain: !harm.possible,
                distance,
            };
            affected.push(Affected {
                reached,
                effect,
                step: step.0.map(str::to_owned),
            });
        }
        if followed.insert((object, harm)) {
            spread.leave(object, harm, distance);
        }
    }
    affected
}

impl<'a> Spread<'a> {
    fn leave(&mut self, object: Object, harm: Harm, distance: u32) {
        if let Object::Visual(_) | Object::Page(_) | Object::Bookmark(_) = object
            && let Some(parent) = self.lineage.graph.node(object).parent
            && harm.effect != Effect::Removed
        {
            self.reach(parent, object, harm.stopped(), distance);
        }
        if harm.stops {
            return;
        }
        for (user, edge) in self.lineage.graph.users(object) {
            self.cross(object, user, edge, harm, distance);
            if let (Object::Measure(measure), EdgeKind::Property, true) =
                (user, edge.kind, harm.is_fatal())
            {
                self.through_kpi(object, measure, harm.at_most(Effect::Breaks), distance);
            }
        }
        for &child in self.lineage.graph.children(object) {
            if self.passes_down(child, harm) {
                self.reach(child, object, harm, distance);
            }
        }
        if let (Object::Table(_), Effect::Removed) = (object, harm.effect) {
            for (query, _) in self
                .lineage
                .graph
                .uses(object)
                .filter(|(_, edge)| edge.kind == EdgeKind::Load)
            {
                self.reach(query, object, harm, distance);
            }
        }
    }

    /// A measure outlives a broken part of its KPI, but whatever names that part breaks.
    fn through_kpi(&mut self, broken: Object, measure: MeasureId, harm: Harm, distance: u32) {
        let (workspace, Lineage { graph, dax, .. }) = (self.workspace, self.lineage);
        for formula in dax.of(measure).iter().filter(|it| {
            it.references
                .iter()
                .any(|to| to.target == broken && to.certain)
        }) {
            let part = match formula.site.part {
                DaxPart::KpiTarget => "Goal",
                DaxPart::KpiStatus => "Status",
                DaxPart::KpiTrend => "Trend",
                _ => continue,
            };
            let name = format!("_{} {part}", workspace[measure].name);
            for (user, edge) in graph.users(measure) {
                let shown = workspace
                    .references(user)
                    .iter()
                    .any(|it| same_name(&it.field.name, &name));
                let mut named = dax
                    .of(user)
                    .iter()
                    .flat_map(|formula| formula.root().descendants());
                if shown
                    || named.any(|expr| {
                        expr.syntax() == Syntax::Field && same_name(&expr.name(), &name)
                    })
                {
                    self.cross(broken, user, edge, harm, distance);
                }
            }
        }
    }

    /// Whether harm to a container is harm to this part of it.
    fn passes_down(&self, child: Object, harm: Harm) -> bool {
        match child {
            _ if harm.effect == Effect::Removed => true,
            // A measure only lives in its table. It suffers through what it names.
            Object::Column(_) => harm.is_fatal() || harm.effect == Effect::MayAlter,
            Object::Page(id) => self.workspace[id].visuals.iter().any(Visual::runs_query),
            Object::Visual(id) => self.workspace[id].runs_query(),
            _ => false,
        }
    }

    /// Reaches an object without an edge.
    pub fn reach(&mut self, object: Object, via: Object, harm: Harm, distance: u32) {
        let step = Step {
            harm,
            distance: distance + 1,
            object,
            via,
            edge: None,
            step: Reverse(None),
        };
        self.open.push(Reverse(step));
    }

    /// Carries harm along one edge.
    pub fn cross(&mut self, from: Object, to: Object, edge: &'a Edge, harm: Harm, distance: u32) {
        let Some(mut next) = beyond(from, to, edge.kind, harm) else {
            return;
        };
        next.possible |= !edge.certain;
        let mut push = |object, via, harm, kind, distance| {
            let step = Reverse(edge.step.as_deref());
            self.open.push(Reverse(Step {
                harm,
                distance,
                object,
                via,
                edge: kind,
                step,
            }));
        };
        push(to, from, next, Some(edge.kind), distance + 1);
        if let (Object::SourceColumn(_), Object::Column(column)) = (from, to) {
            push(
                column.table.into(),
                to,
                next.at_most(Effect::RefreshFails).stopped(),
                None,
                distance + 2,
            );
        }
    }

    /// Without an active relationship, a visual that reads the filtered table may show other numbers, if its
    /// page has a field of the table that filters.
    fn across_relationship(&mut self, object: Object) {
        let Object::Relationship(id) = object else {
            return;
        };
        let (workspace, Lineage { graph, joins, .. }) = (self.workspace, self.lineage);
        let readers = |tables: Vec<TableId>| {
            let columns = tables
                .iter()
                .flat_map(|table| workspace.columns(*table))
                .map(|(id, _)| id.into());
            let starts = columns.chain(tables.iter().map(|table| Object::from(*table)));
            graph.downstream(starts, |edge| {
                matches!(edge.kind, EdgeKind::Dax | EdgeKind::Field)
            })
        };
        let harm = Harm::REMOVED.at_most(Effect::MayAlter).doubted();
        for (filtering, filtered) in joins.sides(id) {
            let (filtering, filtered) = (readers(filtering), readers(filtered));
            for (page, _) in workspace.all_pages() {
                let visuals = workspace
                    .visuals(page)
                    .map(|(visual, _)| Object::from(visual));
                if visuals
                    .clone()
                    .chain([page.into(), page.report.into()])
                    .any(|it| filtering.contains(&it))
                {
                    visuals
                        .filter(|it| filtered.contains(it))
                        .for_each(|it| self.reach(it, object, harm, 0));
                }
            }
        }
    }
}

/// What harm to `from` becomes on the other side of an edge.
fn beyond(from: Object, to: Object, kind: EdgeKind, harm: Harm) -> Option<Harm> {
    use EdgeKind::*;
    let removed = harm.effect == Effect::Removed;
    let harm = harm.at_most(Effect::Breaks);
    let filters_visuals = matches!(to, Object::Page(_) | Object::Report(_));
    // A lost sort order or KPI shows where the field is shown. DAX that reads the field gives what it gave.
    if harm.effect >= Effect::LosesFormatting {
        return (kind == Field && !filters_visuals).then_some(harm);
    }
    let next = match kind {
        Source | Query | Load | Value | Remote => harm,
        Dax | Field | GroupBy => harm,
        Rows | Mention => harm.at_most(Effect::RefreshFails),
        WholeTable | Parameter => harm.at_most(Effect::MayAlter),
        Property | SortBy if harm.is_fatal() => harm.at_most(Effect::LosesFormatting),
        Format if harm.is_fatal() => harm.at_most(Effect::LosesFormatting).stopped(),
        Format => harm.at_most(Effect::LosesFormatting).doubted().stopped(),
        Dormant if harm.is_fatal() => harm.at_most(Effect::Dormant).stopped(),
        Relationship | Variation if harm.is_fatal() => harm,
        Aggregation if harm.is_fatal() => harm.stopped(),
        // Visuals have their own edges from the columns of the levels that they show.
        Level if harm.is_fatal() && matches!(to, Object::Hierarchy(_)) => harm.stopped(),
        Level if harm.is_fatal() => harm,
        CalculationItem if removed => harm.at_most(Effect::MayAlter),
        // An item's fault shows only where that item is chosen.
        CalculationItem => harm.doubted(),
        RowSecurity | ObjectSecurity if removed || matches!(from, Object::Relationship(_)) => {
            harm.at_most(Effect::MayAlter)
        }
        Navigation if removed => harm.at_most(Effect::LosesFormatting).stopped(),
        _ => return None,
    };
    // The rows of the last refresh stay, so a failed one harms nothing that reads them.
    let stale = next.effect == Effect::RefreshFails && !matches!(to, Object::Query(_));
    Some(if stale { next.stopped() } else { next })
}
