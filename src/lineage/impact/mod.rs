//! What a change would do, and what an object rests on.

mod rename;
mod spread;
mod summary;
#[cfg(test)]
mod tests;

use foldhash::{HashMap, HashSet};

use super::{EdgeKind, Lineage};
use crate::derive::{apply, string_enum};
use crate::model::Object;
use crate::workspace::Workspace;

/// What a change does to an object, gravest first.
#[apply(string_enum)]
#[non_exhaustive]
pub enum Effect {
    /// It is part of what is deleted.
    Removed,
    /// It shows an error. For a page or a report: something on it does.
    Breaks,
    /// The query, or the table that it loads, no longer refreshes.
    RefreshFails,
    /// It still works, but its numbers or its rows may differ.
    MayAlter,
    /// It loses only formatting, or another feature such as a sort order or a KPI.
    LosesFormatting,
    /// Nothing shows until someone uses the bookmark or the empty filter.
    Dormant,
}

impl Effect {
    /// The words that follow an object's name.
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Removed => "goes with it",
            Self::Breaks => "breaks",
            Self::RefreshFails => "fails to refresh",
            Self::MayAlter => "may give other results",
            Self::LosesFormatting => "loses formatting",
            Self::Dormant => "keeps a dead reference",
        }
    }
}

/// What is done to an object in a what-if.
#[apply(string_enum)]
#[non_exhaustive]
pub enum Action {
    /// It is deleted, or it disappears from its source.
    Delete,
    /// It is renamed: a model object in Power BI Desktop, or a source object at its source.
    Rename,
}

/// An object that a walk reached.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reached {
    pub object: Object,
    /// The one before it on the shortest of the strongest paths.
    pub via: Object,
    /// The edge between the two. None where one contains the other.
    pub edge: Option<EdgeKind>,
    /// Every edge of the path is certain.
    pub certain: bool,
    /// The number of steps in the path.
    pub distance: u32,
}

/// An object that a change reaches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Affected {
    pub reached: Reached,
    pub effect: Effect,
    /// The query step that fails, or at which the value is read.
    pub step: Option<String>,
}

/// All that a set of changes reaches.
#[derive(Debug, Clone, Default)]
pub(crate) struct Impact {
    pub changes: Vec<(Object, Action)>,
    /// Certain before possible, then gravest first, then nearest first. Each comes after its `via`.
    pub affected: Vec<Affected>,
    /// What the list assumes or cannot show, as sentences.
    pub notes: Vec<String>,
    positions: HashMap<Object, usize>,
}

impl Impact {
    pub fn of(&self, object: Object) -> Option<&Affected> {
        self.positions
            .get(&object)
            .map(|position| &self.affected[*position])
    }
}

impl Lineage {
    /// What would happen without `object`.
    pub fn impact(&self, workspace: &Workspace, object: Object) -> Impact {
        self.what_if(workspace, &[(object, Action::Delete)])
    }

    /// What would happen after all of `changes`.
    pub fn what_if(&self, workspace: &Workspace, changes: &[(Object, Action)]) -> Impact {
        let affected = spread::of_changes(workspace, self, changes);
        let positions = affected
            .iter()
            .enumerate()
            .map(|(at, found)| (found.reached.object, at))
            .collect();
        let mut impact = Impact {
            changes: changes.to_vec(),
            affected,
            notes: Vec::new(),
            positions,
        };
        impact.notes = summary::notes(workspace, self, &impact);
        impact
    }

    /// What suffers while `objects` are there but cannot be evaluated.
    pub fn fault(&self, workspace: &Workspace, objects: HashSet<Object>) -> Vec<Affected> {
        spread::of_fault(workspace, self, objects)
    }

    /// All that `object` rests on, back to the sources: certain before possible, then nearest first.
    pub fn dependencies(&self, workspace: &Workspace, object: Object) -> Vec<Reached> {
        let mut found = vec![Reached {
            object,
            via: object,
            edge: None,
            certain: true,
            distance: 0,
        }];
        let mut seen = HashSet::from_iter([object]);
        for certain_only in [true, false] {
            let mut next = 0;
            while let Some(at) = found.get(next).cloned() {
                next += 1;
                for (source, edge, certain) in self.rests_on(workspace, &at, object) {
                    if (certain || !certain_only) && seen.insert(source) {
                        let distance = at.distance + 1;
                        found.push(Reached {
                            object: source,
                            via: at.object,
                            edge,
                            certain: certain_only,
                            distance,
                        });
                    }
                }
            }
        }
        found.split_off(1)
    }

    /// One step up from `at`: through edges, into the parts of `start`, and out to what holds the data.
    fn rests_on(
        &self,
        workspace: &Workspace,
        at: &Reached,
        start: Object,
    ) -> Vec<(Object, Option<EdgeKind>, bool)> {
        let parent = self.graph.node(at.object).parent;
        let descended = at.object == start || (at.edge.is_none() && parent == Some(at.via));
        // Of all that a page or a report uses, only its filters concern a visual under it.
        let filters_only = !descended && matches!(at.object, Object::Page(_) | Object::Report(_));
        let counts = |kind: EdgeKind| {
            if filters_only {
                kind == EdgeKind::Field
            } else {
                kind.is_use()
            }
        };
        let edges = self
            .graph
            .uses(at.object)
            .filter(|(_, edge)| counts(edge.kind));
        let mut next: Vec<_> = edges
            .map(|(source, edge)| (source, Some(edge.kind), edge.certain))
            .collect();
        next.reverse();
        if descended {
            next.extend(
                self.graph
                    .children(at.object)
                    .iter()
                    .map(|child| (*child, None, true)),
            );
        }
        let rests_on_parent = match at.object {
            Object::Column(_) | Object::SourceColumn(_) | Object::SourceTable(_) => true,
            // The filters of a page and of a report apply to each query under them.
            Object::Visual(id) => workspace[id].runs_query(),
            Object::Page(_) => true,
            _ => false,
        };
        next.extend(
            parent
                .filter(|_| rests_on_parent)
                .map(|parent| (parent, None, true)),
        );
        next
    }
}
