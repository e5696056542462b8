//! The pages and bookmarks that buttons, tooltips and navigators lead to.

use foldhash::HashMap;

use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{LinkKind, Object, ReportId, VisualId};
use crate::workspace::Workspace;

/// Adds an edge from each target to the visual that leads there, and returns the links that lead nowhere.
pub(super) fn connect(
    workspace: &Workspace,
    id: ReportId,
    graph: &mut Graph,
) -> Vec<(VisualId, usize)> {
    let report = &workspace[id];
    let pages: HashMap<&str, Object> = workspace
        .pages(id)
        .map(|(id, page)| (&*page.name, id.into()))
        .collect();
    let bookmarks: HashMap<&str, Object> = workspace
        .bookmarks(id)
        .map(|(id, it)| (&*it.name, id.into()))
        .collect();
    let mut groups: HashMap<&str, Vec<Object>> = report
        .bookmark_groups
        .iter()
        .map(|name| (&**name, Vec::new()))
        .collect();
    for (id, bookmark) in workspace.bookmarks(id) {
        if let Some(group) = &bookmark.group {
            groups.entry(group).or_default().push(id.into());
        }
    }
    let mut dead = Vec::new();
    for (visual, found) in workspace.report_visuals(id) {
        for (position, link) in found.links.iter().enumerate() {
            let Some(name) = link.target.as_deref() else {
                continue;
            };
            let targets = match link.kind {
                LinkKind::Bookmark => bookmarks.get(name).map(std::slice::from_ref),
                LinkKind::BookmarkNavigator => groups.get(name).map(Vec::as_slice),
                _ => pages.get(name).map(std::slice::from_ref),
            };
            // A navigator lists what is there, so it does not break when one of its bookmarks goes.
            let edge = if link.kind == LinkKind::BookmarkNavigator {
                Edge::possible
            } else {
                Edge::certain
            };
            match targets {
                Some(targets) => targets
                    .iter()
                    .for_each(|it| graph.link(*it, visual, edge(EdgeKind::Navigation))),
                None if report.partial => {}
                None => dead.push((visual, position)),
            }
        }
    }
    dead
}
