use std::collections::BTreeSet;

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{FieldKind, FilterKind, Page, Visual};

pub(super) const CHECK: Check = Check {
    id: "visual-heavy-query",
    severity: Severity::Info,
    needs: &[Need::Report],
    title: "Heavy visual",
    finds: "A visual with very many fields, or one that shows items with no data across several \
        tables, or a page with many Top N or measure filters.",
    why: "Each of these makes the query much larger, so the visual is slow and may run out of \
        memory in the service.",
    fix: "Show fewer fields, turn off Show items with no data, or filter on columns.",
    sources: &["https://github.com/NatVanG/PBI-InspectorV2/blob/main/Rules/Base-rules.json"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let limits = &cx.config.thresholds;
    for (id, visual) in cx.visuals() {
        let fields = visual.wells().count();
        if fields as u64 > limits.fields_per_visual {
            out.add(id, format!("{} has {fields} fields.", cx.label(id)));
        } else if visual.shows_items_with_no_data
            && let tables @ 2.. = grouping_tables(visual)
        {
            let message = format!(
                "{} shows items with no data across {tables} tables.",
                cx.label(id)
            );
            out.add(id, message);
        }
    }

    for (id, page) in cx.pages() {
        let filters = heavy_filters(page);
        if filters as u64 > limits.heavy_filters_per_page {
            let message = format!(
                "Page {} has {filters} Top N or measure filters.",
                page.display_name
            );
            out.add(id, message);
        }
    }
}

/// How many tables the visual groups by.
fn grouping_tables(visual: &Visual) -> usize {
    let tables: BTreeSet<_> = visual
        .wells()
        .filter(|well| well.field.kind != FieldKind::Measure && well.aggregation.is_none())
        .map(|well| &well.field.table)
        .collect();
    tables.len()
}

/// How many Top N and measure filters are in force on a page and its visible visuals.
fn heavy_filters(page: &Page) -> usize {
    page.visuals
        .iter()
        .filter(|visual| !visual.hidden)
        .flat_map(|visual| &visual.filters)
        .chain(&page.filters)
        .filter(|filter| filter.condition.is_some())
        .filter(|filter| matches!(filter.kind, FilterKind::TopN | FilterKind::Measure))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::Filter;

    #[test]
    fn many_fields_or_empty_items_across_tables_are_heavy() {
        Fixture::new()
            .visual("tableEx", &["T[a]"; 21])
            .assert_fires(&CHECK, Severity::Info, "21 fields");
        let all_items = |fields| {
            Fixture::new()
                .visual("tableEx", fields)
                .edit_visual(|visual| visual.shows_items_with_no_data = true)
        };
        all_items(&["T[a]", "U[b]"]).assert_fires(&CHECK, Severity::Info, "across 2 tables");
        all_items(&["T[a]", "T[b]"]).assert_silent(&CHECK);
    }

    #[test]
    fn only_filters_with_a_condition_count() {
        let filtered = |condition| {
            let filter = Filter {
                kind: FilterKind::TopN,
                condition,
                ..Filter::default()
            };
            Fixture::new()
                .card("T[a]")
                .edit_visual(|visual| visual.filters = vec![filter; 5])
        };
        filtered(Some("set".into())).assert_fires(&CHECK, Severity::Info, "5 Top N");
        filtered(None).assert_silent(&CHECK);
    }
}
