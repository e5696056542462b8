//! The one walk over the graph. What differs between questions is in their [`Rules`].

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

use crate::derive::{apply, string_enum};
use crate::lineage::{Edge, EdgeKind};
use crate::model::Object;

/// Which way to walk from an object.
#[apply(string_enum)]
pub(crate) enum Flow {
    /// Towards the sources.
    Upstream,
    /// Towards the pages.
    Downstream,
}

/// Why one of two neighbouring objects depends on the other.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Dependency {
    /// None where one contains the other.
    pub edge: Option<EdgeKind>,
    pub certain: bool,
    /// The query step at which it arises.
    pub query_step: Option<Arc<str>>,
}

impl Dependency {
    pub const CONTAINMENT: Self = Self {
        edge: None,
        certain: true,
        query_step: None,
    };
}

impl From<&Edge> for Dependency {
    fn from(edge: &Edge) -> Self {
        Self {
            edge: Some(edge.kind),
            certain: edge.certain,
            query_step: edge.step.clone(),
        }
    }
}

/// One arrival at an object.
#[derive(Debug, Clone)]
pub(in crate::lineage) struct Step<State> {
    pub object: Object,
    pub state: State,
    /// The object before it on the path. A start has itself.
    pub via: Object,
    pub dependency: Dependency,
    /// The number of steps from the start.
    pub distance: u32,
}

impl<State> Step<State> {
    pub fn start(object: Object, state: State) -> Self {
        Self {
            object,
            state,
            via: object,
            dependency: Dependency::CONTAINMENT,
            distance: 0,
        }
    }

    /// The step from this object to a neighbour.
    pub fn to(&self, object: Object, dependency: Dependency, state: State) -> Self {
        Self {
            object,
            state,
            via: self.object,
            dependency,
            distance: self.distance + 1,
        }
    }

    pub fn reached(&self, certain: bool) -> Reached {
        Reached {
            object: self.object,
            via: self.via,
            edge: self.dependency.edge,
            certain,
            distance: self.distance,
        }
    }
}

/// An object that a walk reached, with the last step of the best path to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reached {
    pub object: Object,
    /// The object before it on the path.
    pub via: Object,
    /// The edge between the two. None where one contains the other.
    pub edge: Option<EdgeKind>,
    /// Every edge of the path is certain.
    pub certain: bool,
    /// The number of steps in the path.
    pub distance: u32,
}

/// Where a walk may go, and in which order.
pub(in crate::lineage) trait Rules {
    /// What a path carries along, such as whether it is still certain.
    type State: Copy + Eq + Hash;
    /// Steps are taken lowest first. Equal ones are taken in the order in which they were found,
    /// so `()` gives a breadth-first walk.
    type Priority: Ord;

    fn priority(step: &Step<Self::State>) -> Self::Priority;

    /// The steps that lead on. Where they lead may depend on `from`'s object and state alone,
    /// because the walker leaves each object only once in each state.
    fn steps_from(&self, from: &Step<Self::State>) -> Vec<Step<Self::State>>;
}

/// Yields every step that the rules allow, so an object comes once for each way to arrive at it.
/// It keeps a queue, so a chain of any length needs no stack.
pub(in crate::lineage) struct Walker<'a, R: Rules> {
    rules: &'a R,
    /// By priority, and then by the value that `queued` had.
    pending: BTreeMap<(R::Priority, usize), Step<R::State>>,
    queued: usize,
    expanded: HashSet<(Object, R::State)>,
}

impl<'a, R: Rules> Walker<'a, R> {
    pub fn new(rules: &'a R, first_steps: impl IntoIterator<Item = Step<R::State>>) -> Self {
        let mut walker = Self {
            rules,
            pending: BTreeMap::new(),
            queued: 0,
            expanded: HashSet::default(),
        };
        walker.enqueue(first_steps);
        walker
    }

    /// The first arrival at each object, which is the one by the best path.
    pub fn first_arrivals(self) -> Vec<Step<R::State>> {
        let mut seen = HashSet::default();
        let mut arrivals = Vec::new();
        for step in self {
            if seen.insert(step.object) {
                arrivals.push(step);
            }
        }
        arrivals
    }

    fn enqueue(&mut self, steps: impl IntoIterator<Item = Step<R::State>>) {
        for step in steps {
            self.pending.insert((R::priority(&step), self.queued), step);
            self.queued += 1;
        }
    }
}

impl<R: Rules> Iterator for Walker<'_, R> {
    type Item = Step<R::State>;

    fn next(&mut self) -> Option<Self::Item> {
        let (_, step) = self.pending.pop_first()?;
        if self.expanded.insert((step.object, step.state)) {
            self.enqueue(self.rules.steps_from(&step));
        }
        Some(step)
    }
}
