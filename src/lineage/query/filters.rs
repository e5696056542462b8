//! A page or report filter applies to every visual under it that runs a query.
//!
//! The graph has one `field` edge for such a filter, into the page or report. It has none into the
//! visuals, so every walk asks here.

use crate::lineage::Graph;
use crate::model::{Object, Visual, VisualId};
use crate::workspace::Workspace;

/// Whether the filters of an object's parent apply to it. Text, shapes and buttons run no query,
/// so no filter applies to them, or to a page that holds nothing else.
pub(in crate::lineage) fn inherits_filters(workspace: &Workspace, object: Object) -> bool {
    match object {
        Object::Visual(id) => workspace[id].runs_query(),
        Object::Page(id) => workspace[id].visuals.iter().any(Visual::runs_query),
        _ => false,
    }
}

impl Graph {
    /// The pages of a report, or the visuals of a page, that its filters apply to.
    pub(in crate::lineage) fn filtered_parts(&self, owner: Object) -> impl Iterator<Item = Object> {
        let parts = self.children(owner).iter().copied();
        parts.filter(|part| self.node(*part).inherits_filters)
    }

    /// The page of a visual, or the report of a page, if its filters apply to the object.
    pub(in crate::lineage) fn filtering_parent(&self, object: Object) -> Option<Object> {
        let node = self.node(object);
        if node.inherits_filters {
            node.parent
        } else {
            None
        }
    }

    /// The visuals that a page's or a report's filters apply to. Any other object has none.
    pub fn filtered_visuals(&self, owner: Object) -> Vec<VisualId> {
        let mut visuals = Vec::new();
        for part in self.filtered_parts(owner) {
            match part {
                Object::Visual(visual) => visuals.push(visual),
                page => visuals.extend(self.filtered_visuals(page)),
            }
        }
        visuals
    }
}
