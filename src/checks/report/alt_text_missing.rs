use super::places;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{PageKind, VisualId};

pub(super) const CHECK: Check = Check {
    id: "alt-text-missing",
    severity: Severity::Info,
    needs: &[Need::Report],
    title: "Visuals without alt text or a title",
    finds: "Data visuals that readers can see, and that have neither alt text nor a title. \
        Slicers, which have a header, and decoration are left out.",
    why: "A screen reader can announce only the type of such a visual.",
    fix: "Describe what each one shows under General, Alt text in the Format pane.",
    sources: &["https://github.com/NatVanG/PBI-InspectorV2/blob/main/Rules/Base-rules.json"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (report, _) in cx.reports() {
        let unnamed = places::find(cx, report, |id, visual| {
            let shows_data = visual.runs_query() && !visual.is_slicer();
            shows_data && can_be_seen(cx, id) && !visual.titled && !visual.has_alt_text
        });
        places::report_on(cx, out, &unnamed, |places| {
            format!("There is neither alt text nor a title for {places}.")
        });
    }
}

/// Readers reach a drillthrough page even if it is hidden.
fn can_be_seen(cx: &Context, visual: VisualId) -> bool {
    let page = &cx.workspace[visual.page];
    !cx.workspace[visual].hidden && (!page.hidden || page.kind == PageKind::Drillthrough)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_report_gets_one_finding() {
        Fixture::new()
            .card("Sales[Net]")
            .card("Sales[Tax]")
            .assert_fires(&CHECK, Severity::Info, "2 visuals");
    }

    #[test]
    fn a_title_is_enough_and_decoration_needs_nothing() {
        let file = Fixture::new()
            .card("Sales[Net]")
            .edit_visual(|visual| visual.titled = true);
        file.card("Sales[Tax]")
            .edit_visual(|visual| visual.has_alt_text = true)
            .visual("shape", &[])
            .assert_silent(&CHECK);
    }
}
