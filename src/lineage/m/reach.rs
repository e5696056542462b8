//! M is lazy: this finds the steps that a result needs, and an order in which to evaluate them.

use foldhash::HashMap;

use super::Reach;
use crate::syntax::m::{Expr, Meaning, NodeId, Tree};

/// For each node, whether it runs.
pub(super) fn reach_of(tree: &Tree) -> Vec<Reach> {
    let mut reach = vec![Reach::Never; tree.root().index() + 1];
    let mut open = vec![(tree.root(), Reach::Always)];
    while let Some((node, level)) = open.pop() {
        if reach[node.index()] >= level {
            continue;
        }
        reach[node.index()] = level;
        open.extend(needs(tree, node).map(|needed| {
            (
                needed,
                if is_optional(tree, node, needed) {
                    Reach::Maybe
                } else {
                    level
                },
            )
        }));
    }
    reach
}

/// What evaluating `node` may evaluate next.
fn needs(tree: &Tree, node: NodeId) -> impl Iterator<Item = NodeId> {
    let only = match &tree[node] {
        Expr::Let { body, .. } => Some(*body),
        _ => tree.binding(node).map(|binding| binding.value),
    };
    only.into_iter()
        .chain(tree.children(node).take_while(move |_| only.is_none()))
}

fn is_optional(tree: &Tree, parent: NodeId, child: NodeId) -> bool {
    match &tree[parent] {
        Expr::Try { .. } => true,
        Expr::If { branches, .. } => branches
            .first()
            .is_none_or(|(condition, _)| *condition != child),
        // A record that is given a name may be read only in part.
        Expr::Name { .. } | Expr::Field { .. } => matches!(tree[child], Expr::Record(_)),
        _ => false,
    }
}

/// For each `let` and record, the positions of the bindings that are needed, each after those that it needs.
pub(super) fn binding_order(tree: &Tree) -> HashMap<NodeId, Vec<u32>> {
    let mut order: HashMap<NodeId, Vec<u32>> = HashMap::default();
    for node in post_order(
        [tree.root()],
        tree.root().index() + 1,
        NodeId::index,
        |node| needs(tree, node),
    ) {
        if let Expr::Name {
            meaning: Meaning::Binding { owner, index },
            ..
        } = tree[node]
        {
            order.entry(owner).or_default().push(index);
        }
    }
    order
}

/// All that `starts` lead to, each after what it leads to. A cycle is cut where it closes.
pub(super) fn post_order<T: Copy, I: Iterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    count: usize,
    index: impl Fn(T) -> usize,
    next: impl Fn(T) -> I,
) -> Vec<T> {
    let (mut seen, mut order) = (vec![false; count], Vec::new());
    let mut open = Vec::new();
    for start in starts {
        open.push((start, false));
        while let Some((item, is_done)) = open.pop() {
            if is_done {
                order.push(item);
            } else if !std::mem::replace(&mut seen[index(item)], true) {
                open.push((item, true));
                open.extend(next(item).map(|found| (found, false)));
            }
        }
    }
    order
}
