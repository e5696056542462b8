//! Gives each identifier its meaning within one expression.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Expr, Meaning, NodeId, Tree};

/// Sets the meaning of every name that the expression itself defines.
///
/// `qualified` lists, in order, the names that were written as `Section1!Name`. They stay free.
pub(super) fn resolve(tree: &mut Tree, qualified: &[NodeId]) {
    let mut scopes = Scopes::default();
    // A node comes after its descendants, so a walk backwards meets a scope before its contents.
    for id in (0..=tree.root().0).rev().map(NodeId) {
        scopes.leave_all_without(tree, id);
        match &tree[id] {
            Expr::Let { .. } | Expr::Record(_) | Expr::Function { .. } => scopes.enter(tree, id),
            Expr::Name {
                name, inclusive, ..
            } if qualified.binary_search(&id).is_err() => {
                let resolved = scopes.lookup(tree, id, name, *inclusive);
                if let Expr::Name { meaning, .. } = &mut tree.nodes[id.index()].expr {
                    *meaning = resolved;
                }
            }
            _ => {}
        }
    }
}

/// The scopes around the current node.
#[derive(Default)]
struct Scopes {
    /// Each `let`, record and function, innermost last.
    owners: Vec<NodeId>,
    /// The declarations of each name, innermost last.
    visible: HashMap<Arc<str>, Vec<Meaning>>,
}

impl Scopes {
    fn enter(&mut self, tree: &Tree, owner: NodeId) {
        for (name, meaning) in declarations(tree, owner) {
            self.visible.entry(name.clone()).or_default().push(meaning);
        }
        self.owners.push(owner);
    }

    /// Leaves the scopes that do not contain `node`.
    fn leave_all_without(&mut self, tree: &Tree, node: NodeId) {
        while let Some(owner) = self.owners.pop_if(|owner| !tree.contains(*owner, node)) {
            for (name, _) in declarations(tree, owner) {
                if let Some(meanings) = self.visible.get_mut(name) {
                    meanings.pop();
                }
            }
        }
    }

    /// A step sees its siblings but not itself, unless the name is `inclusive`, as `@name` is.
    fn lookup(&self, tree: &Tree, node: NodeId, name: &str, inclusive: bool) -> Meaning {
        let is_own_step = |meaning: Meaning| match meaning {
            Meaning::Binding { owner, index } => {
                tree.contains(tree.bindings(owner)[index as usize].value, node)
            }
            _ => false,
        };
        let candidates = self.visible.get(name).into_iter().flatten().copied();
        candidates
            .rev()
            .find(|meaning| inclusive || !is_own_step(*meaning))
            .unwrap_or(Meaning::Free)
    }
}

/// The parameters, steps or fields that `owner` declares.
fn declarations(tree: &Tree, owner: NodeId) -> impl Iterator<Item = (&Arc<str>, Meaning)> {
    let parameters = match &tree[owner] {
        Expr::Function { parameters, .. } => parameters.as_slice(),
        _ => &[],
    };
    let parameters = (0..)
        .zip(parameters)
        .map(move |(index, name)| (name, Meaning::Parameter { owner, index }));
    let bindings = (0..)
        .zip(tree.bindings(owner))
        .map(move |(index, binding)| (&binding.name, Meaning::Binding { owner, index }));
    parameters.chain(bindings)
}
