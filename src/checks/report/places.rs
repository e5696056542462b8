//! Names the places of a finding in a report, the way its author would look for them.

use foldhash::HashMap;

use crate::checks::{Context, Finding, Findings};
use crate::model::{CustomVisual, PageId, ReportId, Visual, VisualId};
use crate::text::count;

/// `page "Sales"`, `hidden pages "Sales" and "Costs"` or `3 pages`. They are all of one report,
/// which is named if its model has others.
pub(in crate::checks) fn pages(cx: &Context, ids: &[PageId]) -> String {
    let is_hidden = |id: &PageId| cx.workspace[*id].hidden;
    let quoted = |id: &PageId| format!("\"{}\"", cx.workspace[*id].display_name);
    let noun = if ids.iter().all(is_hidden) {
        "hidden page"
    } else {
        "page"
    };

    let pages = match ids {
        [only] => format!("{noun} {}", quoted(only)),
        [a, b] if is_hidden(a) == is_hidden(b) => {
            format!("{noun}s {} and {}", quoted(a), quoted(b))
        }
        [a, b] if is_hidden(a) => format!("page {} and hidden page {}", quoted(b), quoted(a)),
        [a, b] => format!("page {} and hidden page {}", quoted(a), quoted(b)),
        _ => count(ids.len(), noun),
    };

    if cx.unit.reports.len() > 1
        && let Some(page) = ids.first()
    {
        format!("{pages} of {}", cx.workspace[page.report].name)
    } else {
        pages
    }
}

/// `the visual "Revenue" on page "Sales"`, or `3 visuals on 3 pages`. They are in report order.
pub(in crate::checks) fn visuals(cx: &Context, ids: &[VisualId]) -> String {
    let mut page_ids: Vec<PageId> = ids.iter().map(|id| id.page).collect();
    page_ids.dedup();
    let pages = pages(cx, &page_ids);

    let &[only] = ids else {
        return format!("{} on {pages}", count(ids.len(), "visual"));
    };
    let noun = if cx.workspace[only].hidden {
        "hidden visual"
    } else {
        "visual"
    };
    let name = &cx.lineage.graph.node(only).name;
    format!("the {noun} \"{name}\" on {pages}")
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
    let finding = out.add(report, message(visuals(cx, ids)));
    Some(finding.also(ids.iter().copied()))
}

/// Each registered custom visual, with the visuals that use it.
pub(super) fn custom_visuals<'a>(
    cx: &Context<'a>,
    report: ReportId,
) -> Vec<(&'a CustomVisual, Vec<VisualId>)> {
    let mut by_type: HashMap<&str, Vec<VisualId>> = HashMap::default();
    for (id, visual) in cx.workspace.report_visuals(report) {
        by_type.entry(&visual.visual_type).or_default().push(id);
    }

    // A visual that is registered twice has its uses listed once.
    let mut registered = Vec::new();
    for custom in &cx.workspace[report].custom_visuals {
        let uses = by_type.remove(&*custom.name).unwrap_or_default();
        registered.push((custom, uses));
    }
    registered
}
