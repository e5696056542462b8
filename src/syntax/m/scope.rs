//! Gives each identifier its meaning within one expression.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Expr, Meaning, NodeId, Tree};

/// Walks the nodes backwards, which meets each scope before everything inside it.
/// The `qualified` names, in order, were written with a section and so stay free.
pub(super) fn resolve(tree: &mut Tree, qualified: &[NodeId]) {
    let mut visible: HashMap<Arc<str>, Vec<Meaning>> = HashMap::default();
    let mut open: Vec<NodeId> = Vec::new();
    for id in (0..=tree.root().0).rev().map(NodeId) {
        while let Some(left) = open.pop_if(|scope| !tree.contains(*scope, id)) {
            for (name, _) in declarations(tree, left) {
                visible.get_mut(name).and_then(Vec::pop);
            }
        }
        match &tree[id] {
            Expr::Let { .. } | Expr::Record(_) | Expr::Function { .. } => {
                for (name, meaning) in declarations(tree, id) {
                    visible.entry(name.clone()).or_default().push(meaning);
                }
                open.push(id);
            }
            Expr::Name {
                name, inclusive, ..
            } => {
                // A step sees its siblings but not itself, unless it says `@`.
                let sees = |meaning: &&Meaning| match **meaning {
                    Meaning::Binding { owner, index } if !inclusive => {
                        !tree.contains(tree.bindings(owner)[index as usize].value, id)
                    }
                    _ => true,
                };
                let found = visible
                    .get(name)
                    .and_then(|all| all.iter().rfind(sees))
                    .copied();
                let is_qualified = qualified.binary_search(&id).is_ok();
                if let (Some(found), false, Expr::Name { meaning, .. }) =
                    (found, is_qualified, &mut tree.nodes[id.index()].expr)
                {
                    *meaning = found;
                }
            }
            _ => {}
        }
    }
}

fn declarations(tree: &Tree, owner: NodeId) -> impl Iterator<Item = (&Arc<str>, Meaning)> {
    let parameters = match &tree[owner] {
        Expr::Function { parameters, .. } => parameters.as_slice(),
        _ => &[],
    };
    let parameters = parameters
        .iter()
        .zip((0..).map(move |index| Meaning::Parameter { owner, index }));
    let names = tree.bindings(owner).iter().map(|binding| &binding.name);
    parameters.chain(names.zip((0..).map(move |index| Meaning::Binding { owner, index })))
}
