//! The Report view: the pages of a report, and one of them in full.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::impact::{ImaginedChange, what_if};
use super::page::{Marks, PageDrawing};
use super::{counted, page_of};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::lineage::{EdgeKind, Impact};
use crate::model::{
    Bookmark, BookmarkId, Field, Filter, FilterKind, Object, ObjectId, PageId, ReportId,
};
use crate::output::views::ObjectRef;

const MOST_VISUALS: usize = 180;

#[apply(json_input)]
pub(crate) struct ReportRequest {
    /// The page or report that the reader has just picked. It outranks the selection.
    pub picked: Option<ObjectId>,
    pub selected: Option<ObjectId>,
    /// The page to stay on, unless the selection or what is marked lies only elsewhere.
    pub last_page: Option<ObjectId>,
    /// Without any, what depends on the selection is marked instead.
    pub changes: Vec<ImaginedChange>,
}

#[apply(json_output)]
pub(crate) struct ReportSlice {
    pub reports: Vec<ObjectRef>,
    /// None if no report is open.
    pub current: Option<ReportDetail>,
}

#[apply(json_output)]
pub(crate) struct ReportDetail {
    pub object: ObjectRef,
    /// Without all of its model, no visual can be known to be broken.
    pub has_model: bool,
    pub partial: bool,
    /// The selected object whose dependants are marked, unless imagined changes are.
    pub marked_for: Option<ObjectRef>,
    pub pages: Vec<PageTab>,
    pub page: Option<PageDrawing>,
    /// Those of the report, then of the page, then of its visuals.
    pub filters: Vec<FilterRow>,
    pub bookmarks: Vec<BookmarkRow>,
    /// What leads away from the page, and to it.
    pub routes: Vec<NavigationRow>,
}

#[apply(json_output)]
pub(crate) struct PageTab {
    pub object: ObjectRef,
    pub hidden: bool,
    pub broken: usize,
    pub affected: usize,
}

/// A filter's values are never kept, so none is here.
#[apply(json_output)]
pub(crate) struct FilterRow {
    pub owner: ObjectRef,
    pub field: String,
    pub kind: FilterKind,
    /// It has a condition, and is not just an empty card.
    pub applied: bool,
    pub hidden: bool,
    pub locked: bool,
}

#[apply(json_output)]
pub(crate) struct BookmarkRow {
    pub object: ObjectRef,
    pub page: Option<ObjectRef>,
    pub filters: usize,
    /// How many buttons and navigators lead to it.
    pub buttons: usize,
}

#[apply(json_output)]
pub(crate) struct NavigationRow {
    pub from: ObjectRef,
    pub to: ObjectRef,
}

impl ReportSlice {
    pub fn new(cx: &WorkspaceContext, request: &ReportRequest) -> Self {
        let reports = cx
            .workspace
            .reports()
            .map(|(id, _)| ObjectRef::new(&cx.lineage.graph, id));
        Self {
            reports: reports.collect(),
            current: ReportDetail::new(cx, request),
        }
    }
}

impl ReportDetail {
    fn new(cx: &WorkspaceContext, request: &ReportRequest) -> Option<Self> {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *cx;
        let object = |id: Option<ObjectId>| Some(lineage.graph.by_id(id?)?.object);
        let selected = object(request.selected);
        let is_field = |object: &Object| {
            object.report().is_none() || matches!(object, Object::ReportMeasure(_))
        };
        let marked_for = selected.filter(|object| request.changes.is_empty() && is_field(object));
        let impact = marked_for.map_or_else(
            || what_if(cx, &request.changes),
            |object| lineage.impact(workspace, object),
        );

        let affected = counted(
            impact
                .affected
                .iter()
                .filter_map(|found| page_of(found.reached.object)),
        );
        let last_page = object(request.last_page).filter(|page| {
            affected.is_empty() || page_of(*page).is_some_and(|page| affected.contains_key(&page))
        });
        let most_affected = affected
            .iter()
            .rev()
            .max_by_key(|(_, visuals)| **visuals)
            .map(|(page, _)| Object::Page(*page));
        let wish = object(request.picked)
            .or(selected.filter(|it| !is_field(it)))
            .or(last_page)
            .or(most_affected);
        let largest = workspace
            .reports()
            .min_by_key(|(_, report)| Reverse(report.pages.len()))
            .map(|(id, _)| id);
        let id = wish.and_then(Object::report).or(largest)?;
        let page = page_for(cx, id, wish);
        let visual = selected.and_then(|object| {
            if let Object::Visual(id) = object {
                Some(id)
            } else {
                None
            }
        });
        let marks = Marks {
            impact,
            selected: visual,
        };
        Some(Self {
            object: ObjectRef::new(&lineage.graph, id),
            has_model: workspace
                .model_of(id)
                .is_some_and(|model| !workspace[model].partial),
            partial: workspace[id].partial,
            marked_for: marked_for.map(|object| ObjectRef::new(&lineage.graph, object)),
            pages: workspace
                .pages(id)
                .map(|(page, _)| tab(cx, page, &marks.impact))
                .collect(),
            page: page.map(|page| PageDrawing::new(cx, page, &marks, MOST_VISUALS)),
            filters: filters(cx, id, page),
            bookmarks: bookmarks(cx, id),
            routes: page.map(|page| routes(cx, page)).unwrap_or_default(),
        })
    }
}

/// The page that shows `wish`, else the one that readers see first.
fn page_for(cx: &WorkspaceContext, report: ReportId, wish: Option<Object>) -> Option<PageId> {
    let name = match wish {
        Some(Object::Bookmark(id)) => &cx.workspace[id].page,
        _ => &cx.workspace[report].opening_page,
    };
    let mut pages = cx.workspace.pages(report);
    let named = pages.clone().find(|(_, page)| page.name == *name);
    wish.and_then(page_of)
        .or(named.or_else(|| pages.next()).map(|(id, _)| id))
}

fn tab(cx: &WorkspaceContext, id: PageId, impact: &Impact) -> PageTab {
    let visuals = cx.workspace.visuals(id).map(|(visual, _)| visual);
    PageTab {
        object: ObjectRef::new(&cx.lineage.graph, id),
        hidden: cx.workspace[id].hidden,
        broken: visuals
            .clone()
            .filter(|visual| cx.lineage.fields.is_broken(*visual))
            .count(),
        affected: visuals
            .filter(|visual| impact.of((*visual).into()).is_some())
            .count(),
    }
}

fn filters(cx: &WorkspaceContext, report: ReportId, page: Option<PageId>) -> Vec<FilterRow> {
    let mut owners: Vec<(Object, &[Filter])> = vec![(report.into(), &cx.workspace[report].filters)];
    if let Some(page) = page {
        owners.push((page.into(), &cx.workspace[page].filters));
        owners.extend(
            cx.workspace
                .visuals(page)
                .map(|(id, visual)| (id.into(), &visual.filters[..])),
        );
    }
    let all = owners
        .into_iter()
        .flat_map(|(owner, filters)| filters.iter().map(move |filter| (owner, filter)));
    // Every field of a visual has an empty card of its own, which says nothing.
    let telling = all.filter(|(owner, filter)| {
        filter.condition.is_some() || !matches!(owner, Object::Visual(_))
    });
    let row = |(owner, filter): (Object, &Filter)| FilterRow {
        owner: ObjectRef::new(&cx.lineage.graph, owner),
        field: filter
            .subject
            .as_ref()
            .or(filter.valued.first())
            .map(Field::to_string)
            .unwrap_or_default(),
        kind: filter.kind,
        applied: filter.condition.is_some(),
        hidden: filter.hidden,
        locked: filter.locked,
    };
    telling.map(row).collect()
}

fn bookmarks(cx: &WorkspaceContext, report: ReportId) -> Vec<BookmarkRow> {
    let graph = &cx.lineage.graph;
    let pages: foldhash::HashMap<&str, PageId> = cx
        .workspace
        .pages(report)
        .map(|(id, page)| (page.name.as_str(), id))
        .collect();
    let row = |(id, bookmark): (BookmarkId, &Bookmark)| BookmarkRow {
        object: ObjectRef::new(graph, id),
        page: pages
            .get(bookmark.page.as_str())
            .map(|page| ObjectRef::new(graph, *page)),
        filters: bookmark
            .filters
            .iter()
            .filter(|filter| filter.condition.is_some())
            .count(),
        buttons: graph
            .users(id)
            .filter(|(_, edge)| edge.kind == EdgeKind::Navigation)
            .count(),
    };
    cx.workspace.bookmarks(report).map(row).collect()
}

/// A button depends on its target, so the graph's edge runs against the way that a reader goes.
fn routes(cx: &WorkspaceContext, page: PageId) -> Vec<NavigationRow> {
    let graph = &cx.lineage.graph;
    let away = cx.workspace.visuals(page).flat_map(|(visual, _)| {
        graph
            .uses(visual)
            .map(move |(target, edge)| (false, Object::from(visual), target, edge.kind))
    });
    let towards = graph
        .users(page)
        .filter(|(user, _)| page_of(*user) != Some(page));
    let towards = towards.map(|(user, edge)| (true, user, page.into(), edge.kind));
    let routes: BTreeSet<_> = away
        .chain(towards)
        .filter(|(.., kind)| *kind == EdgeKind::Navigation)
        .collect();
    let row = |(_, from, to, _)| NavigationRow {
        from: ObjectRef::new(graph, from),
        to: ObjectRef::new(graph, to),
    };
    routes.into_iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn detail(selected: &str, picked: Option<&str>) -> ReportDetail {
        let file = Fixture::new()
            .table("Sales", &["Amount", "Region"])
            .card("Sales[Region]");
        file.page("Money")
            .card("Sales[Amount]")
            .card("Sales[Gone]")
            .with_context(|cx| {
                let id = |name: &str| cx.lineage.graph.id(cx.lineage.graph.find(name)[0]);
                let request = ReportRequest {
                    picked: picked.map(id),
                    selected: Some(id(selected)),
                    last_page: None,
                    changes: Vec::new(),
                };
                ReportDetail::new(cx, &request).unwrap()
            })
    }

    #[test]
    fn it_opens_on_the_selected_visual_until_another_page_is_picked() {
        assert_eq!(
            detail("V2 on page Money", None).page.unwrap().object.name,
            "Money"
        );
        assert_eq!(
            detail("V2 on page Money", Some("Main"))
                .page
                .unwrap()
                .object
                .name,
            "Main"
        );
    }

    #[test]
    fn a_selected_field_marks_the_visuals_that_show_it() {
        let ReportDetail { pages, page, .. } = detail("Sales[Amount]", None);
        assert_eq!(
            pages
                .iter()
                .map(|tab| (tab.affected, tab.broken))
                .collect::<Vec<_>>(),
            [(0, 0), (1, 1)]
        );
        assert_eq!(page.unwrap().object.name, "Money");
    }
}
