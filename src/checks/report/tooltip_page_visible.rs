use crate::checks::{Check, Context, Findings, Need, Severity};
use foldhash::HashSet;

use crate::model::{LinkKind, PageKind};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "tooltip-page-visible",
    severity: Severity::Info,
    needs: &[Need::Report],
    title: "Tooltip or drillthrough page is not hidden",
    finds: "A tooltip or drillthrough page that shows in the list of pages. A drillthrough page that \
        opens the report, or that a button navigates to, is taken to be meant for that.",
    why: "Readers who open it directly see it without the context that it was built for.",
    fix: "Right-click the tab of the page and choose Hide.",
    sources: &["https://github.com/NatVanG/PBI-InspectorV2/blob/main/Rules/Base-rules.json"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, report) in cx.reports().filter(|(_, report)| report.pages.len() > 1) {
        let links = cx
            .workspace
            .report_visuals(id)
            .flat_map(|(_, visual)| &visual.links);
        let targets = links
            .filter(|link| link.kind == LinkKind::Page)
            .filter_map(|link| link.target.as_ref());
        let opened: HashSet<&String> = targets.chain([&report.opening_page]).collect();
        for (kind, noun) in [
            (PageKind::Tooltip, "tooltip"),
            (PageKind::Drillthrough, "drillthrough"),
        ] {
            let pages = cx.workspace.pages(id).filter(|(_, page)| {
                page.kind == kind
                    && !page.hidden
                    && (kind == PageKind::Tooltip || !opened.contains(&page.name))
            });
            let pages: Vec<_> = pages.map(|(page, _)| page).collect();
            let names = list(
                pages.iter().map(|page| format!("\"{}\"", cx.label(*page))),
                4,
            );
            let message = match pages.len() {
                0 => continue,
                1 => format!("The {noun} page {names} is not hidden."),
                _ => format!("The {noun} pages {names} are not hidden."),
            };
            out.add_general(message).also(pages);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn with_page(kind: PageKind) -> Fixture {
        Fixture::new()
            .page("Detail")
            .edit_page(|page| page.kind = kind)
    }

    #[test]
    fn a_tooltip_page_should_be_hidden() {
        with_page(PageKind::Tooltip).assert_fires(
            &CHECK,
            Severity::Info,
            "tooltip page \"Detail\"",
        );
        with_page(PageKind::Tooltip)
            .edit_page(|page| page.hidden = true)
            .assert_silent(&CHECK);
    }

    #[test]
    fn a_drillthrough_page_may_open_the_report() {
        with_page(PageKind::Drillthrough).assert_subjects(&CHECK, &["Detail"]);
        with_page(PageKind::Drillthrough)
            .edit_report(|report| report.opening_page = "Detail".into())
            .assert_silent(&CHECK);
    }
}
