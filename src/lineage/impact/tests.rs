use super::Action::{self, Delete, Rename};
use crate::fixture::Fixture;
use crate::lineage::Traversal;
use crate::lineage::tests::shop;
use crate::model::{Kind, Kpi, Object, Place, ReferenceClass, ReportId, SourceId};

/// Each affected object with its effect, `?` if it is only possible, and its step.
fn after(fixture: &Fixture, action: Action, name: &str) -> Vec<String> {
    let (workspace, lineage) = fixture.build();
    let impact = lineage.what_if(&workspace, &[(lineage.named(name), action)]);
    let line = |found: &super::Affected| {
        let doubt = if found.reached.certain { "" } else { "?" };
        let step = found
            .step
            .as_ref()
            .map_or(String::new(), |step| format!(" at {step}"));
        format!(
            "{:?}{doubt} {}{step}",
            found.effect,
            lineage.graph.describe(found.reached.object)
        )
    };
    impact.affected.iter().map(line).collect()
}

#[track_caller]
fn assert_has(lines: &[String], present: &[&str], absent: &[&str]) {
    assert!(
        present
            .iter()
            .all(|line| lines.iter().any(|found| found == line)),
        "{lines:#?}"
    );
    assert!(
        !absent
            .iter()
            .any(|words| lines.iter().any(|found| found.contains(words))),
        "{lines:#?}"
    );
}

fn sales() -> Fixture {
    shop()
        .measure("Orders[Units]", "SUM(Orders[Qty])")
        .card("Orders[Units]")
        .card("Item[Name]")
}

#[test]
fn a_break_reaches_visuals_pages_and_reports_by_the_shortest_path() {
    let fixture = sales()
        .report("Other")
        .visual("tableEx", &["Orders[Units]", "Orders[Qty]"]);
    let (workspace, lineage) = fixture.build();
    let impact = lineage.impact(&workspace, lineage.named("Orders[Qty]"));
    let path = |report| {
        impact
            .path(ReportId(report).into())
            .into_iter()
            .map(|object| lineage.graph.label(object))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        path(0),
        [
            "Orders[Qty]",
            "Orders[Units]",
            "V1 on page Main",
            "Main",
            "Test"
        ]
    );
    assert_eq!(path(1), ["Orders[Qty]", "V1 on page Main", "Main", "Other"]);
    assert_eq!(
        impact.summary(&lineage.graph),
        "Deleting Orders[Qty] breaks 1 measure and 2 visuals on 2 pages in 2 reports."
    );
    assert_has(&after(&fixture, Delete, "Orders[Qty]"), &[], &["V2"]);
}

#[test]
fn formatting_dormancy_and_doubt_are_told_from_breaking() {
    let fixture = sales()
        .referring("Orders[Units]", ReferenceClass::Format, Place::Formatting)
        .card("Item[Name]")
        .referring("Orders[Qty]", ReferenceClass::Dormant, Place::Filter)
        .measure("Metrics[M]", "SUM([Qty])")
        .measure("Metrics[Rows]", "COUNTROWS(DISTINCT(Orders))");
    let expected = [
        "LosesFormatting visual V2 on page Main",
        "Dormant visual V3 on page Main",
        "Breaks? measure Metrics[M]",
        "MayAlter measure Metrics[Rows]",
    ];
    assert_has(&after(&fixture, Delete, "Orders[Qty]"), &expected, &[]);
}

#[test]
fn a_lost_sort_order_shows_in_visuals_but_not_in_dax() {
    let fixture = shop()
        .edit_column("Calendar[Month]", |column| {
            column.sort_by = Some("MonthNo".into())
        })
        .measure("Metrics[M]", "MAX(Calendar[Month])")
        .card("Calendar[Month]");
    assert_has(
        &after(&fixture, Delete, "Calendar[MonthNo]"),
        &["LosesFormatting visual V1 on page Main"],
        &["Breaks", "Metrics[M]"],
    );
}

#[test]
fn a_page_filter_breaks_the_queries_under_it() {
    let filter = sales().reference("Item[Rank]", ReferenceClass::Live, Place::Filter);
    let fixture = sales()
        .visual("textbox", &[])
        .edit_page(|page| page.references.push(filter))
        .page("Next")
        .card("Item[Name]");
    assert_has(
        &after(&fixture, Delete, "Item[Rank]"),
        &["Breaks page Main", "Breaks visual V2 on page Main"],
        &["V3", "Next"],
    );
}

#[test]
fn a_table_takes_its_parts_with_it_but_a_broken_one_spares_its_measures() {
    assert_has(
        &after(&sales(), Delete, "Orders"),
        &[
            "Removed measure Orders[Units]",
            "Breaks visual V1 on page Main",
        ],
        &["V2"],
    );
    let fixture = shop()
        .calculated_table("Top", "VALUES(Item[Rank])", &["n"])
        .measure("Top[One]", "1");
    assert_has(
        &after(&fixture, Delete, "Item[Rank]"),
        &["Breaks column Top[n]"],
        &["One"],
    );
}

#[test]
fn relationships_are_not_wandered_through() {
    let relationship = "Orders[ItemId] → Item[Id]";
    assert_eq!(
        after(&sales(), Delete, "Item[Id]"),
        [format!("Breaks relationship {relationship}")]
    );
    let fixture = sales().page("Alone").card("Orders[Units]");
    assert_has(
        &after(&fixture, Delete, relationship),
        &["MayAlter? visual V1 on page Main"],
        &["V2", "Alone"],
    );
}

#[test]
fn an_auto_date_table_goes_with_its_column() {
    let lines = after(&shop().auto_date("Orders[Note]"), Delete, "Orders[Note]");
    assert_has(
        &lines,
        &["Removed column LocalDateTable_1[Year]"],
        &["Breaks"],
    );
}

#[test]
fn only_what_names_a_broken_part_of_a_kpi_breaks() {
    let kpi = Kpi {
        target: Some("[Target]".into()),
        ..Kpi::default()
    };
    let fixture = shop()
        .edit_measure("Orders[Revenue]", |measure| measure.kpi = Some(kpi.into()))
        .measure("Metrics[Short]", "[_Revenue Goal] - 1")
        .measure("Metrics[Twice]", "[Revenue] * 2");
    let expected = [
        "Breaks measure Metrics[Short]",
        "LosesFormatting measure Orders[Revenue]",
    ];
    assert_eq!(after(&fixture, Delete, "Metrics[Target]"), expected);
}

fn loaded() -> Fixture {
    let query = r#"let Db = Sql.Database("dw", "shop"),
        Rows = Db{[Schema = "dbo", Item = "fact"]}[Data],
        Recent = Table.SelectRows(Rows, each [year] > 2020) in Recent"#;
    Fixture::new()
        .table("Sales", &["Qty", "Price"])
        .query("Sales", query)
        .card("Sales[Qty]")
        .card("Sales[Price]")
}

#[test]
fn a_lost_source_column_fails_the_refresh_and_breaks_only_what_shows_it() {
    let (_, lineage) = loaded().build();
    let id = |name| {
        let mut nodes = lineage.graph.nodes();
        nodes
            .find(|node| node.kind == Kind::SourceColumn && node.name == name)
            .unwrap()
            .id
            .to_string()
    };
    assert_has(
        &after(&loaded(), Delete, &id("year")),
        &["RefreshFails query Sales at Recent"],
        &["visual", "column"],
    );
    assert_has(
        &after(&loaded(), Rename, &id("Qty")),
        &["Breaks visual V1 on page Main"],
        &["V2"],
    );
}

#[test]
fn a_visual_rests_on_its_source_which_takes_everything_with_it() {
    let (workspace, lineage) = loaded().build();
    let source = Object::Source(SourceId(0));
    let upstream = lineage
        .graph
        .paths(Traversal::DEPENDENCIES, [lineage.named("V1 on page Main")]);
    let rests_on = |object| {
        upstream
            .iter()
            .any(|reached| reached.object == object && reached.certain)
    };
    assert!(rests_on(source) && !rests_on(lineage.named("Sales[Price]")));
    let summary = lineage.impact(&workspace, source).summary(&lineage.graph);
    assert!(
        summary.ends_with("2 visuals on 1 page, and stops the refresh of 1 query and 1 table."),
        "{summary}"
    );
}

#[test]
fn a_rename_breaks_only_other_reports() {
    assert_eq!(after(&sales(), Rename, "Orders[Units]"), [""; 0]);
    let shared = sales()
        .report("Other")
        .page("Far")
        .card("Orders[Units]")
        .report_measure("Item[Own]", "[Units]");
    assert_has(
        &after(&shared, Rename, "Orders[Units]"),
        &["Breaks visual V1 on page Far", "Breaks measure Item[Own]"],
        &["Main"],
    );
    assert_has(
        &after(&shared, Rename, "Orders"),
        &["Breaks visual V1 on page Far"],
        &["Main", "Own"],
    );
    assert_eq!(after(&shared, Rename, "Orders[Qty]"), [""; 0]);
}

#[test]
fn changes_add_up() {
    let (workspace, lineage) = sales().build();
    let changes = ["Orders[Units]", "Item[Name]"].map(|name| (lineage.named(name), Delete));
    assert_eq!(
        lineage
            .what_if(&workspace, &changes)
            .summary(&lineage.graph),
        "Making 2 changes breaks 2 visuals on 1 page."
    );
}

#[test]
fn a_field_that_an_unpaired_report_shows_is_never_said_to_break_nothing() {
    let thin = shop().card("Metrics[Late]").named("Thin").thin("Elsewhere");
    let (workspace, lineage) = shop()
        .named("A")
        .beside(shop().named("B"))
        .beside(thin)
        .build();

    for (action, verb) in [(Delete, "Deleting"), (Rename, "Renaming")] {
        let impact = lineage.what_if(&workspace, &[(lineage.named("Metrics[Late]"), action)]);
        assert_eq!(
            impact.summary(&lineage.graph),
            format!("{verb} Metrics[Late] may affect 1 visual on 1 page.")
        );
        let scope = impact.notes.last().unwrap();
        assert!(scope.contains("1 report without a model (Thin)"), "{scope}");
    }
}
