//! Turns what a formula uses into edges of the graph.

use super::facts::ResolvedNames;
use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::DaxSite;
use crate::workspace::Workspace;

pub(super) fn link(
    workspace: &Workspace,
    graph: &mut Graph,
    site: DaxSite,
    resolved: &ResolvedNames,
) {
    for &(origin, column) in &resolved.passed_through {
        graph.link(origin, column, Edge::certain(EdgeKind::Value));
    }

    let edge = |kind, certain| Edge {
        kind: if site.part.defines_owner() {
            kind
        } else {
            EdgeKind::Property
        },
        certain,
        step: None,
    };
    for reference in &resolved.references {
        graph.link(
            reference.target,
            site.owner,
            edge(EdgeKind::Dax, reference.certain),
        );
    }
    for &(object, certain) in &resolved.implied {
        graph.link(object, site.owner, edge(EdgeKind::Dax, certain));
    }
    for &(table, certain) in &resolved.whole_tables {
        for (column, _) in workspace.columns(table) {
            graph.link(column, site.owner, edge(EdgeKind::WholeTable, certain));
        }
    }
}
