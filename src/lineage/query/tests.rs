use super::*;
use crate::fixture::Fixture;
use crate::lineage::tests::shop;
use crate::model::{Place, ReferenceClass};

/// A page that filters by `Item[Rank]` and has an empty card for `Item[Colour]`, in a report that
/// filters by `Calendar[Month]`. Its second visual, and the only one of the next page, are text.
fn filtered() -> Fixture {
    let filter = |field, class| shop().reference(field, class, Place::Filter);
    shop()
        .card("Orders[Qty]")
        .visual("textbox", &[])
        .edit_page(|page| {
            page.references = vec![
                filter("Item[Rank]", ReferenceClass::Live),
                filter("Item[Colour]", ReferenceClass::Dormant),
            ];
        })
        .page("About")
        .visual("textbox", &[])
        .edit_report(|report| {
            report.references = vec![filter("Calendar[Month]", ReferenceClass::Live)];
        })
}

/// The labels of what a traversal reaches, with `?` after what is only possible.
fn paths(fixture: &Fixture, traversal: Traversal, start: &str) -> Vec<String> {
    let (_, lineage) = fixture.build();
    let label = |reached: &Reached| {
        let doubt = if reached.certain { "" } else { "?" };
        lineage.graph.label(reached.object) + doubt
    };
    let found = lineage.graph.paths(traversal, [lineage.named(start)]);
    found.iter().map(label).collect()
}

#[test]
fn a_visual_takes_in_the_filters_above_it_only_if_it_runs_a_query() {
    assert_eq!(
        paths(&filtered(), Traversal::INPUTS, "V1 on page Main"),
        [
            "Orders[Qty]",
            "Main",
            "Item[Rank]",
            "Test",
            "Calendar[Month]"
        ]
    );
    assert_eq!(
        paths(&filtered(), Traversal::INPUTS, "V2 on page Main"),
        [""; 0]
    );
    assert_eq!(
        paths(&filtered(), Traversal::INPUTS, "About"),
        ["V1 on page About"]
    );
}

#[test]
fn a_report_filter_reaches_the_visuals_that_run_a_query() {
    assert_eq!(
        paths(
            &filtered(),
            Traversal::FIELD_READERS_AND_FILTERED,
            "Calendar[Month]"
        ),
        ["Test", "Main", "V1 on page Main"]
    );
    assert_eq!(
        paths(&filtered(), Traversal::FIELD_READERS, "Calendar[Month]"),
        ["Test"]
    );
}

#[test]
fn possible_edges_are_followed_on_request_and_after_certain_ones() {
    let fixture = shop()
        .measure("Metrics[Guess]", "SUM([Qty])")
        .measure("Metrics[Sure]", "SUM(Orders[Qty])")
        .measure("Metrics[Far]", "[Sure]");
    assert_eq!(
        paths(&fixture, Traversal::DAX_USERS, "Orders[Qty]"),
        ["Metrics[Sure]", "Metrics[Far]"]
    );
    assert_eq!(
        paths(&fixture, Traversal::DAX_USERS.or_possible(), "Orders[Qty]"),
        ["Metrics[Sure]", "Metrics[Far]", "Metrics[Guess]?"]
    );
}

#[test]
fn the_answers_for_a_chain_take_room_in_proportion_to_its_length() {
    const LENGTH: usize = 200;
    let mut fixture = Fixture::new().measure("T[M0]", "1");
    for link in 1..=LENGTH {
        let measure = format!("T[M{link}]");
        fixture = fixture
            .measure(&measure, &format!("[M{}]", link - 1))
            .card(&measure);
    }
    let (workspace, lineage) = fixture.build();

    let shared = lineage.visuals_broken_by_each(&workspace);
    let entries: usize = shared
        .sets
        .iter()
        .map(|set| set.objects.len() + set.includes.len())
        .sum();
    assert!((LENGTH..10 * LENGTH).contains(&entries), "{entries}");
}
