//! Immediate dominators by Lengauer and Tarjan's method, without recursion. petgraph's own method takes
//! quadratic time on a long chain of measures that all read one column.

const NONE: usize = usize::MAX;

/// For each node that node 0 reaches, but for node 0: the node and its immediate dominator, which comes earlier.
pub(super) fn immediate(successors: &[Vec<usize>]) -> Vec<(usize, usize)> {
    // From here on a node goes by its number in a depth-first walk.
    let (mut number, mut nodes, mut parent) =
        (vec![NONE; successors.len()], Vec::new(), Vec::new());
    let mut predecessors: Vec<Vec<usize>> = Vec::new();
    let mut open = vec![(0, 0)];
    while let Some((node, from)) = open.pop() {
        if number[node] == NONE {
            number[node] = nodes.len();
            nodes.push(node);
            parent.push(from);
            predecessors.push(Vec::new());
            open.extend(
                successors[node]
                    .iter()
                    .rev()
                    .map(|next| (*next, number[node])),
            );
        }
        predecessors[number[node]].push(from);
    }

    let count = nodes.len();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: (0..count).collect(),
        semi: (0..count).collect(),
    };
    let (mut dominator, mut buckets) = (vec![0; count], vec![Vec::new(); count]);
    for node in (1..count).rev() {
        for &predecessor in &predecessors[node] {
            let best = forest.least(predecessor);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        buckets[forest.semi[node]].push(node);
        forest.ancestor[node] = parent[node];
        for waiting in std::mem::take(&mut buckets[parent[node]]) {
            let best = forest.least(waiting);
            dominator[waiting] = if forest.semi[best] < forest.semi[waiting] {
                best
            } else {
                parent[node]
            };
        }
    }
    for node in 1..count {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node]];
        }
    }
    (1..count)
        .map(|node| (nodes[node], nodes[dominator[node]]))
        .collect()
}

struct Forest {
    ancestor: Vec<usize>,
    best: Vec<usize>,
    semi: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator between `node` and its tree's root. Shortens that path.
    fn least(&mut self, node: usize) -> usize {
        let mut path = Vec::new();
        let mut at = node;
        while self.ancestor[at] != NONE && self.ancestor[self.ancestor[at]] != NONE {
            path.push(at);
            at = self.ancestor[at];
        }
        for &at in path.iter().rev() {
            let above = self.ancestor[at];
            if self.semi[self.best[above]] < self.semi[self.best[at]] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[node]
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::{DiGraph, NodeIndex};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::lineage::tests::seeded())]

        #[test]
        fn agrees_with_petgraph(edges in prop::collection::vec((0..12usize, 0..12usize), 1..30)) {
            let mut successors = vec![Vec::new(); 12];
            edges.iter().for_each(|(from, to)| successors[*from].push(*to));
            let graph = DiGraph::<(), (), usize>::from_edges(&edges);
            let oracle = simple_fast(&graph, NodeIndex::new(0));
            let expected = graph.node_indices().filter_map(|node| Some((node.index(), oracle.immediate_dominator(node)?.index())));
            let mut found = super::immediate(&successors);
            found.sort_unstable();
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
        }
    }
}
