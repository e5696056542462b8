//! Names the places of a finding in a report, the way its author would look for them.

use foldhash::HashMap;

use crate::checks::{Context, Finding, Findings};
use crate::model::{CustomVisual, PageId, ReportId, Visual, VisualId};
use crate::text::count;

/// `page "Sales"`, `hidden pages "Sales" and "Costs"` or `3 pages`. They are all of one report, which is named
/// if its model has others.
pub(in crate::checks) fn pages(cx: &Context, ids: &[PageId]) -> String {
    let hidden = |id: &PageId| cx.workspace[*id].hidden;
    let noun = if ids.iter().all(hidden) {
        "hidden page"
    } else {
        "page"
    };
    let named = |id: &PageId| format!("\"{}\"", cx.workspace[*id].display_name);
    let pages = match ids {
        [only] => format!("{noun} {}", named(only)),
        [a, b] if hidden(a) == hidden(b) => format!("{noun}s {} and {}", named(a), named(b)),
        [a, b] if hidden(a) => format!("page {} and hidden page {}", named(b), named(a)),
        [a, b] => format!("page {} and hidden page {}", named(a), named(b)),
        _ => count(ids.len(), noun),
    };
    match ids.first().filter(|_| cx.unit.reports.len() > 1) {
        Some(page) => format!("{pages} of {}", cx.workspace[page.report].name),
        None => pages,
    }
}

/// `the visual "Revenue" on page "Sales"`, or `3 visuals on 3 pages`. They are in report order.
pub(in crate::checks) fn visuals(cx: &Context, ids: &[VisualId]) -> String {
    let mut on: Vec<PageId> = ids.iter().map(|id| id.page).collect();
    on.dedup();
    let on = pages(cx, &on);
    match ids {
        [only] => {
            let hidden = if cx.workspace[*only].hidden {
                "hidden "
            } else {
                ""
            };
            format!(
                "the {hidden}visual \"{}\" on {on}",
                cx.lineage.graph.node(*only).name
            )
        }
        _ => format!("{} on {on}", count(ids.len(), "visual")),
    }
}

/// The visuals of a report that `wanted` accepts.
pub(super) fn find(
    cx: &Context,
    report: ReportId,
    wanted: impl Fn(VisualId, &Visual) -> bool,
) -> Vec<VisualId> {
    cx.workspace
        .report_visuals(report)
        .filter(|(id, visual)| wanted(*id, visual))
        .map(|(id, _)| id)
        .collect()
}

/// One finding for some visuals of a report, if there are any. `message` is given their places.
pub(super) fn report_on<'a>(
    cx: &Context,
    out: &'a mut Findings,
    ids: &[VisualId],
    message: impl FnOnce(String) -> String,
) -> Option<&'a mut Finding> {
    let report = ids.first()?.page.report;
    Some(
        out.add(report, message(visuals(cx, ids)))
            .also(ids.iter().copied()),
    )
}

/// Each registered custom visual, with the visuals that use it.
pub(super) fn custom_visuals<'a>(
    cx: &Context<'a>,
    report: ReportId,
) -> Vec<(&'a CustomVisual, Vec<VisualId>)> {
    let registered = &cx.workspace[report].custom_visuals;
    let mut uses: HashMap<&str, Vec<VisualId>> = registered
        .iter()
        .map(|custom| (&*custom.name, Vec::new()))
        .collect();
    for (id, visual) in cx.workspace.report_visuals(report) {
        uses.entry(&visual.visual_type)
            .and_modify(|uses| uses.push(id));
    }
    registered
        .iter()
        .map(|custom| (custom, uses.remove(&*custom.name).unwrap_or_default()))
        .collect()
}
