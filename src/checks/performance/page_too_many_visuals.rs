use crate::checks::{Check, Context, Findings, Need, Severity};

pub(super) const CHECK: Check = Check {
    id: "page-too-many-visuals",
    severity: Severity::Warning,
    needs: &[Need::Report],
    title: "Crowded page",
    finds: "A page with many visible visuals that query the model. Slicers, text, shapes, images \
        and buttons do not count.",
    why: "Each sends its own queries when the page opens and after every click, and only a few run \
        at once.",
    fix: "Split the page, or merge cards into one visual.",
    sources: &[
        "https://learn.microsoft.com/power-bi/guidance/power-bi-optimization",
        "https://github.com/NatVanG/PBI-InspectorV2/blob/main/Rules/Base-rules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let limit = cx.config.thresholds.visuals_per_page;
    for (id, page) in cx.pages() {
        let querying = page
            .visuals
            .iter()
            .filter(|visual| visual.runs_query() && !visual.hidden && !visual.is_slicer())
            .count();

        if querying as u64 > limit {
            let message = format!(
                "Page {} shows {querying} visuals that query the model. Over {limit} tend to be \
                 slow.",
                page.display_name
            );
            out.add(id, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn only_visible_data_visuals_count() {
        let full = (0..20)
            .fold(Fixture::new(), |page, _| page.card("T[a]"))
            .visual("slicer", &["T[a]"])
            .visual("shape", &[]);
        let crowded = full.card("T[a]");
        crowded.assert_fires(&CHECK, Severity::Warning, "21 visuals");
        crowded
            .edit_visual(|visual| visual.hidden = true)
            .assert_silent(&CHECK);
    }
}
