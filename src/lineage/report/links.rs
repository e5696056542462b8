//! The pages and bookmarks that buttons, tooltips and navigators lead to.

use foldhash::HashMap;

use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{LinkKind, Object, ReportId, VisualId};
use crate::workspace::Workspace;

/// Adds an edge from each target to the visual that leads there. Returns the links that lead
/// nowhere, each as a position in its visual's list.
pub(super) fn connect(
    workspace: &Workspace,
    report: ReportId,
    graph: &mut Graph,
) -> Vec<(VisualId, usize)> {
    let targets = Targets::of(workspace, report);
    let mut dead = Vec::new();
    for (id, visual) in workspace.report_visuals(report) {
        for (position, link) in visual.links.iter().enumerate() {
            let Some(name) = link.target.as_deref() else {
                continue;
            };
            let Some(found) = targets.find(link.kind, name) else {
                // In a report that was read in part, the target may be among what was lost.
                if !workspace[report].partial {
                    dead.push((id, position));
                }
                continue;
            };

            // A navigator lists what is there, so it does not break when one of its bookmarks goes.
            let edge = match link.kind {
                LinkKind::BookmarkNavigator => Edge::possible(EdgeKind::Navigation),
                _ => Edge::certain(EdgeKind::Navigation),
            };
            for target in found {
                graph.link(*target, id, edge.clone());
            }
        }
    }
    dead
}

/// What a link can lead to in one report, by internal name.
#[derive(Default)]
struct Targets<'a> {
    pages: HashMap<&'a str, Object>,
    bookmarks: HashMap<&'a str, Object>,
    bookmark_groups: HashMap<&'a str, Vec<Object>>,
}

impl<'a> Targets<'a> {
    fn of(workspace: &'a Workspace, report: ReportId) -> Self {
        let mut targets = Self::default();
        for (id, page) in workspace.pages(report) {
            targets.pages.insert(&page.name, id.into());
        }
        for group in &workspace[report].bookmark_groups {
            targets.bookmark_groups.insert(group, Vec::new());
        }
        for (id, bookmark) in workspace.bookmarks(report) {
            targets.bookmarks.insert(&bookmark.name, id.into());
            if let Some(group) = &bookmark.group {
                targets
                    .bookmark_groups
                    .entry(group)
                    .or_default()
                    .push(id.into());
            }
        }
        targets
    }

    fn find(&self, kind: LinkKind, name: &str) -> Option<&[Object]> {
        match kind {
            LinkKind::Bookmark => self.bookmarks.get(name).map(std::slice::from_ref),
            LinkKind::BookmarkNavigator => self.bookmark_groups.get(name).map(Vec::as_slice),
            _ => self.pages.get(name).map(std::slice::from_ref),
        }
    }
}
