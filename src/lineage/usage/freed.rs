//! What can be deleted with each unused object: all that it dominates among the objects that
//! nothing needs. `A` dominates `B` if every path of uses that keeps `B` passes through `A`.

use foldhash::HashMap;

use super::{Usage, UsageVerdict, dominators};
use crate::lineage::{EdgeKind, Graph};
use crate::model::{Object, ObjectMap};
use crate::workspace::Workspace;

/// The node above every unused object. It stands for the author, who may delete any of them.
const ROOT: usize = 0;

#[derive(Default)]
pub(super) struct Freed {
    /// What each object dominates immediately, the last in the graph's walk first.
    dominated: HashMap<Object, Vec<Object>>,
    /// The known sizes of each object and all that it dominates.
    bytes: HashMap<Object, u64>,
}

/// An object's size in memory, if the file tells it.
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
    pub fn new(workspace: &Workspace, graph: &Graph, verdicts: &ObjectMap<UsageVerdict>) -> Self {
        let is_unneeded = |object: &Object| {
            let usage = verdicts.get(*object).map(|verdict| verdict.usage);
            matches!(usage, Some(Usage::Unused | Usage::UsedByUnused))
        };
        let unneeded: Vec<Object> = graph
            .nodes()
            .map(|node| node.object)
            .filter(is_unneeded)
            .collect();
        let object_at = |node: usize| unneeded[node - 1];
        let dominators = dominators::immediate(&what_each_keeps(graph, &unneeded, verdicts));

        // From the leaves up, so that each total is complete before it is added to the one above.
        let mut freed = Self::default();
        for (node, dominator) in dominators.into_iter().rev() {
            let object = object_at(node);
            // A table's size is that of its parts, which count for themselves.
            if !matches!(object, Object::Table(_)) {
                freed.add_bytes(object, size(workspace, object));
            }
            if dominator != ROOT {
                let above = object_at(dominator);
                freed.add_bytes(above, freed.saved_bytes(object));
                freed.dominated.entry(above).or_default().push(object);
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

    pub fn saved_bytes(&self, object: Object) -> Option<u64> {
        self.bytes.get(&object).copied()
    }

    /// All that only `object` needs, each after what needs it.
    pub fn freed_by(&self, object: Object) -> Vec<Object> {
        let mut found = vec![object];
        let mut next = 0;
        while let Some(above) = found.get(next) {
            found.extend(self.dominated.get(above).into_iter().flatten().rev());
            next += 1;
        }
        found.split_off(1)
    }
}

/// For [`ROOT`] and then for each unneeded object, the nodes that it keeps from being deleted.
fn what_each_keeps(
    graph: &Graph,
    unneeded: &[Object],
    verdicts: &ObjectMap<UsageVerdict>,
) -> Vec<Vec<usize>> {
    let nodes: HashMap<Object, usize> = unneeded.iter().copied().zip(ROOT + 1..).collect();
    let mut keeps = vec![Vec::new(); unneeded.len() + 1];

    for &object in unneeded {
        let node = nodes[&object];
        let uses = graph
            .uses(object)
            .filter(|(_, edge)| edge.kind.is_use() && edge.kind != EdgeKind::Variation);
        keeps[node].extend(uses.filter_map(|(used, _)| nodes.get(&used)));

        let table = graph.node(object).parent;
        let table_if = |usage| {
            let table = table?;
            let node = *nodes.get(&table)?;
            (verdicts[table].usage == usage).then_some(node)
        };

        // An unused part of an unused table goes with that table.
        if verdicts[object].usage == Usage::Unused {
            keeps[table_if(Usage::Unused).unwrap_or(ROOT)].push(node);
        }
        // A table that others use is freed only with the last of its parts.
        keeps[node].extend(table_if(Usage::UsedByUnused));
    }
    keeps
}
