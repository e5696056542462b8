//! Names the places of a finding in a report, the way its author would look for them.

use foldhash::HashMap;

use crate::checks::{Context, Finding, Findings};
use crate::model::{CustomVisual, PageId, ReportId, Visual, VisualId};
use crate::text::{count, list};

/// `page "Sales"`, or `hidden page "Sales"`.
pub(in crate::checks) fn page(cx: &Context, id: PageId) -> String {
    let page = &cx.workspace[id];
    format!("{}page \"{}\"", if page.hidden { "hidden " } else { "" }, page.display_name)
}

/// `the visual "Revenue" on page "Sales"`, or `3 visuals on page "Sales" and page "Costs"`. They are in report order.
pub(in crate::checks) fn visuals(cx: &Context, ids: &[VisualId]) -> String {
    let mut pages: Vec<PageId> = ids.iter().map(|id| id.page).collect();
    pages.dedup();
    let on = match pages.len() {
        ..=2 => list(pages.iter().map(|id| page(cx, *id)), 2),
        several if pages.iter().all(|id| cx.workspace[*id].hidden) => count(several, "hidden page"),
        several => count(several, "page"),
    };
    match ids {
        [only] => {
            let hidden = if cx.workspace[*only].hidden { "hidden " } else { "" };
            format!("the {hidden}visual \"{}\" on {on}", cx.lineage.graph.node(*only).name)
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
    cx.workspace.report_visuals(report).filter(|(id, visual)| wanted(*id, visual)).map(|(id, _)| id).collect()
}

/// One finding for some visuals of a report, if there are any. `message` is given their places.
pub(super) fn report_on<'a>(
    cx: &Context,
    out: &'a mut Findings,
    ids: &[VisualId],
    message: impl FnOnce(String) -> String,
) -> Option<&'a mut Finding> {
    let report = ids.first()?.page.report;
    Some(out.add(report, message(visuals(cx, ids))).also(ids.iter().copied()))
}

/// Each registered custom visual, with the visuals that use it.
pub(super) fn custom_visuals<'a>(
    cx: &Context<'a>,
    report: ReportId,
) -> Vec<(&'a CustomVisual, Vec<VisualId>)> {
    let registered = &cx.workspace[report].custom_visuals;
    let mut uses: HashMap<&str, Vec<VisualId>> =
        registered.iter().map(|custom| (&*custom.name, Vec::new())).collect();
    for (id, visual) in cx.workspace.report_visuals(report) {
        uses.entry(&visual.visual_type).and_modify(|uses| uses.push(id));
    }
    registered.iter().map(|custom| (custom, uses.remove(&*custom.name).unwrap_or_default())).collect()
}
