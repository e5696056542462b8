//! One question, answered for every object at once.
//!
//! Writing each answer out would take quadratic room: in a chain of 1,000 measures with a visual
//! each, the first measure reaches 1,000 visuals, the second 999, and so on. So a set lists its own
//! objects and the other sets that it includes, and the whole is no larger than the graph.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Rules, Step};
use crate::model::Object;

#[derive(Default)]
pub(crate) struct SharedSets {
    pub sets: Vec<SharedSet>,
    /// The position of each start's answer. A start whose answer is empty has none.
    answers: HashMap<Object, usize>,
}

pub(crate) struct SharedSet {
    pub objects: Vec<Object>,
    /// The positions of earlier sets, whose objects belong to this one too.
    pub includes: Vec<usize>,
}

/// Each object in each state that a walk reaches, with an edge for each step.
struct StateGraph<State> {
    graph: DiGraph<Step<State>, ()>,
    starts: Vec<NodeIndex>,
}

impl SharedSets {
    /// For each start, the objects that its own walk reaches in a state that `is_wanted` accepts.
    pub(in crate::lineage) fn new<R: Rules>(
        rules: &R,
        starts: impl Iterator<Item = Step<R::State>>,
        is_wanted: impl Fn(Object, R::State) -> bool,
    ) -> Self {
        let StateGraph { graph, starts } = state_graph(rules, starts);
        let mut shared = Self::default();

        // The nodes of a cycle reach the same objects, so they share a set. Each strongly connected
        // component comes after those that it leads to.
        let mut set_of_node = vec![None; graph.node_count()];
        for component in kosaraju_scc(&graph) {
            let objects = component
                .iter()
                .map(|node| &graph[*node])
                .filter(|step| is_wanted(step.object, step.state))
                .map(|step| step.object);
            let includes: BTreeSet<usize> = component
                .iter()
                .flat_map(|node| graph.neighbors(*node))
                .filter_map(|next| set_of_node[next.index()])
                .collect();

            let set = shared.add(objects.collect(), Vec::from_iter(includes));
            for node in component {
                set_of_node[node.index()] = set;
            }
        }

        for start in starts {
            if let Some(set) = set_of_node[start.index()] {
                shared.answers.insert(graph[start].object, set);
            }
        }
        shared
    }

    /// The position of the set that answers for an object, unless the answer is empty.
    pub fn answer_for(&self, object: Object) -> Option<usize> {
        self.answers.get(&object).copied()
    }

    /// Gives the position of a set with that content, which is new only if it has to be.
    fn add(&mut self, objects: Vec<Object>, includes: Vec<usize>) -> Option<usize> {
        if objects.is_empty() && includes.len() <= 1 {
            return includes.first().copied();
        }
        self.sets.push(SharedSet { objects, includes });
        Some(self.sets.len() - 1)
    }
}

fn state_graph<R: Rules>(
    rules: &R,
    starts: impl Iterator<Item = Step<R::State>>,
) -> StateGraph<R::State> {
    let mut graph = DiGraph::new();
    let mut nodes = HashMap::default();
    let mut node_of = |graph: &mut DiGraph<_, _>, step: Step<R::State>| {
        *nodes
            .entry((step.object, step.state))
            .or_insert_with(|| graph.add_node(step))
    };

    let mut start_nodes = Vec::new();
    for start in starts {
        start_nodes.push(node_of(&mut graph, start));
    }

    // New nodes are added at the end, so the graph is its own queue.
    let mut expanded = 0;
    while expanded < graph.node_count() {
        let from = NodeIndex::new(expanded);
        for step in rules.steps_from(&graph[from]) {
            let to = node_of(&mut graph, step);
            graph.add_edge(from, to, ());
        }
        expanded += 1;
    }
    StateGraph {
        graph,
        starts: start_nodes,
    }
}
