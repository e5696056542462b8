//! What can go with each unused object: all that it dominates among the objects that nothing needs.

use foldhash::HashMap;

use super::{Usage, dominators};
use crate::lineage::{EdgeKind, Graph};
use crate::model::Object;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Freed {
    /// What each object dominates immediately.
    below: HashMap<Object, Vec<Object>>,
    /// The known sizes of each object and all that it dominates.
    bytes: HashMap<Object, u64>,
}

pub(super) fn size(workspace: &Workspace, object: Object) -> Option<u64> {
    match object {
        Object::Table(id) => workspace[id].bytes(),
        Object::Column(id) => workspace[id].bytes(),
        Object::Hierarchy(id) => workspace[id].bytes,
        Object::Relationship(id) => workspace[id].bytes,
        _ => None,
    }
}

impl Freed {
    pub fn new(workspace: &Workspace, graph: &Graph, unneeded: &[(Object, Usage)]) -> Self {
        // Node 0 stands for the author, who may delete any unused object.
        let nodes: HashMap<Object, usize> = unneeded
            .iter()
            .map(|(object, _)| *object)
            .zip(1..)
            .collect();
        let mut successors = vec![Vec::new(); unneeded.len() + 1];
        for (&(object, usage), node) in unneeded.iter().zip(1..) {
            let uses = graph
                .uses(object)
                .filter(|(_, edge)| edge.kind.is_use() && edge.kind != EdgeKind::Variation);
            successors[node].extend(uses.filter_map(|(used, _)| nodes.get(&used)));
            let table = graph
                .node(object)
                .parent
                .and_then(|parent| nodes.get(&parent).copied());
            match (usage, table) {
                (Usage::Unused, Some(table)) if unneeded[table - 1].1 == Usage::Unused => {
                    successors[table].push(node)
                }
                (Usage::Unused, _) => successors[0].push(node),
                _ => {}
            }
            // A table that others use is freed only with the last of its parts.
            successors[node]
                .extend(table.filter(|table| unneeded[table - 1].1 == Usage::UsedByUnused));
        }

        let mut freed = Self::default();
        for (node, dominator) in dominators::immediate(&successors).into_iter().rev() {
            let object = unneeded[node - 1].0;
            // A table's size is that of its parts, which count for themselves.
            freed.add_bytes(
                object,
                size(workspace, object).filter(|_| !matches!(object, Object::Table(_))),
            );
            if let Some((above, _)) = dominator.checked_sub(1).map(|at| unneeded[at]) {
                freed.add_bytes(above, freed.saved(object));
                freed.below.entry(above).or_default().push(object);
            }
        }
        freed
    }

    fn add_bytes(&mut self, object: Object, bytes: Option<u64>) {
        if let Some(bytes) = bytes {
            let total = self.bytes.entry(object).or_default();
            *total = total.saturating_add(bytes);
        }
    }

    pub fn saved(&self, object: Object) -> Option<u64> {
        self.bytes.get(&object).copied()
    }

    /// All that only `object` needs, each after what needs it.
    pub fn with(&self, object: Object) -> Vec<Object> {
        let (mut found, mut next) = (vec![object], 0);
        while let Some(at) = found.get(next) {
            found.extend(self.below.get(at).into_iter().flatten().rev());
            next += 1;
        }
        found.split_off(1)
    }
}
