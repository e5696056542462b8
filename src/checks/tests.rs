//! Several models at once: each stands alone.

use super::{Check, Severity, find, run, suppression_of};
use crate::config::Config;
use crate::fixture::Fixture;
use crate::lineage::{Action, NameIndex, Usage};
use crate::model::{Connection, Gap, GapScope, LiveConnection, Object, StorageMode};

fn check(id: &str) -> &'static Check {
    find(id).unwrap().1
}

/// A file whose table is read from the author's disk, and which has one unused measure.
fn shop(name: &str) -> Fixture {
    Fixture::new()
        .named(name)
        .query(
            "Sales",
            r#"Csv.Document(File.Contents("C:\data\sales.csv"))"#,
        )
        .measure("Sales[Net]", "1")
        .measure("Sales[Old]", "2")
        .card("Sales[Net]")
}

fn thin_report(field: &str) -> Fixture {
    Fixture::new()
        .named("Thin")
        .measure(field, "1")
        .card(field)
        .thin("Elsewhere")
}

/// The file of each finding that is not suppressed, and whether the finding is new.
fn files(fixture: &Fixture, id: &str) -> Vec<(String, Option<bool>)> {
    fixture.with_context(|cx| {
        let findings = run(cx, [check(id)].into_iter()).findings;
        findings
            .iter()
            .map(|finding| (finding.file(cx.workspace).unwrap(), finding.new))
            .collect()
    })
}

fn usage(fixture: &Fixture, model: &str, name: &str) -> Usage {
    let (workspace, lineage) = fixture.build();
    let found = NameIndex::new(&lineage.graph).find_in(&workspace, name, Some(model));
    lineage.usage(found[0]).unwrap()
}

#[test]
fn two_models_on_one_source_have_a_finding_each_and_only_the_added_one_is_new() {
    for both in [shop("A").beside(shop("B")), shop("B").beside(shop("A"))] {
        let mut found = files(&both.baseline(shop("A")), "local-file-source");
        found.sort();
        assert_eq!(
            found,
            [
                ("A.pbix".into(), Some(false)),
                ("B.pbix".into(), Some(true))
            ]
        );
    }
}

#[test]
fn a_source_that_only_another_model_read_before_is_new() {
    let before = shop("A").beside(shop("B").query("Sales", "#table({}, {})"));
    let after = shop("A").beside(shop("B")).baseline(before);

    assert_eq!(
        files(&after, "local-file-source"),
        [
            ("A.pbix".into(), Some(false)),
            ("B.pbix".into(), Some(true))
        ]
    );
    assert_eq!(
        files(&after, "republish-new-source"),
        [("B.pbix".into(), Some(true))]
    );
}

#[test]
fn a_saved_suppression_accepts_its_own_finding_in_any_order() {
    for id in ["local-file-source", "unused-measure"] {
        let saved = shop("A").beside(shop("B")).with_context(|cx| {
            let of_b = &run(cx, [check(id)].into_iter()).findings[1];
            Config {
                suppress: vec![suppression_of(cx, of_b)],
                ..Config::default()
            }
            .to_toml()
        });

        for both in [shop("A").beside(shop("B")), shop("B").beside(shop("A"))] {
            assert_eq!(
                files(&both.config(&saved), id),
                [("A.pbix".into(), None)],
                "{saved}"
            );
        }
        assert_eq!(files(&shop("B").config(&saved), id), []);
    }
}

#[test]
fn a_suppression_is_narrowed_by_model_or_file() {
    for narrowing in ["model = 'b'", "model = 'B.pbix'", "file = './B.pbix'"] {
        let rule = format!("[[suppress]]\ncheck = 'local-file-source'\n{narrowing}");
        let both = shop("A").beside(shop("B")).config(&rule);
        assert_eq!(files(&both, "local-file-source"), [("A.pbix".into(), None)]);
    }
}

#[test]
fn a_rule_for_a_model_that_is_not_open_is_not_idle() {
    let idle = |model: &str| {
        let rule =
            format!("[[suppress]]\ncheck = 'unused-measure'\nobject = 'Gone'\nmodel = '{model}'");
        let check = check("unused-measure");
        shop("A")
            .config(&rule)
            .with_context(|cx| run(cx, [check].into_iter()).idle_suppressions)
    };
    assert_eq!(idle("A"), [0]);
    assert!(idle("B").is_empty());
}

#[test]
fn keep_is_narrowed_by_model() {
    let both = shop("A")
        .beside(shop("B"))
        .config("[[keep]]\nobject = 'Sales[Old]'\nmodel = 'B'");
    assert_eq!(usage(&both, "A", "Sales[Old]"), Usage::Unused);
    assert_eq!(usage(&both, "B", "Sales[Old]"), Usage::Used);
}

#[test]
fn a_finding_on_the_profile_is_listed_once() {
    let both = shop("A")
        .beside(shop("B"))
        .profile("licence = 'free'\nworkspace = 'shared'");
    both.assert_fires(
        check("licence-cannot-publish"),
        Severity::Error,
        "Free licence",
    );
}

#[test]
fn a_gap_hides_uses_in_its_own_model_only() {
    let unparsable = shop("B").measure("Sales[Bad]", "1 +");
    for damaged in [unparsable, shop("B").gap(GapScope::Report)] {
        let both = shop("A").beside(damaged);
        assert_eq!(usage(&both, "A", "Sales[Old]"), Usage::Unused);
        assert_eq!(usage(&both, "B", "Sales[Old]"), Usage::Unknown);
        assert_eq!(both.not_checked(check("unused-measure")), None);
    }
}

#[test]
fn a_file_that_could_not_be_opened_may_be_a_report_on_any_model() {
    let lost = Gap::new(GapScope::Input, "Lost.pbix", "file", "It is damaged.");
    let file = shop("A").edit(|contents| contents.gaps.push(lost));
    assert_eq!(usage(&file, "A", "Sales[Old]"), Usage::Unknown);
}

#[test]
fn a_gap_in_a_composite_model_hides_uses_upstream() {
    let connection =
        r#"AnalysisServices.Database("powerbi://api.powerbi.com/v1.0/myorg/Team", "A")"#;
    let composite = Fixture::new()
        .named("Composite")
        .query("Sales", connection)
        .mode("Sales", StorageMode::DirectQuery)
        .without_report();

    assert_eq!(
        usage(&shop("A").beside(composite.clone()), "A", "Sales[Old]"),
        Usage::Unused
    );
    assert_eq!(
        usage(
            &shop("A").beside(composite.gap(GapScope::Model)),
            "A",
            "Sales[Old]"
        ),
        Usage::Unknown
    );
}

#[test]
fn stored_data_in_one_file_does_not_stand_in_for_another() {
    let with_data =
        shop("B").edit_column("Sales[Id]", |column| column.size = Some(Default::default()));
    assert_eq!(with_data.not_checked(check("column-too-costly")), None);

    let reason = shop("A")
        .beside(with_data)
        .not_checked(check("column-too-costly"));
    assert_eq!(reason.as_deref(), Some("The file holds no stored data."));
}

#[test]
fn an_unpaired_report_holds_what_it_names_in_every_model_that_it_could_read() {
    let all = shop("A")
        .beside(shop("B"))
        .beside(thin_report("Sales[Old]"));
    assert_eq!(usage(&all, "A", "Sales[Old]"), Usage::Held);
    assert_eq!(usage(&all, "B", "Sales[Old]"), Usage::Held);

    let (workspace, lineage) = all.build();
    let impact = lineage.what_if(
        &workspace,
        &[(lineage.graph.find("Sales[Old]")[0], Action::Delete)],
    );
    let visual = impact
        .affected
        .iter()
        .find(|affected| matches!(affected.reached.object, Object::Visual(_)));
    assert!(!visual.unwrap().reached.certain);
}

#[test]
fn the_measures_of_an_unpaired_report_hold_what_they_name() {
    let measure = crate::model::ReportMeasure {
        table: "Sales".into(),
        name: "Twice".into(),
        expression: "[Old] * 2".into(),
        ..Default::default()
    };
    let thin = thin_report("Sales[Twice]")
        .edit_visual(|visual| visual.references[0].field.extension = true)
        .edit_report(|report| report.measures.push(measure));
    assert_eq!(
        usage(&shop("A").beside(shop("B")).beside(thin), "A", "Sales[Old]"),
        Usage::Held
    );
}

#[test]
fn a_report_on_analysis_services_holds_nothing_in_a_pbix() {
    let live = LiveConnection {
        server: "olap01".into(),
        database: "Cube".into(),
        ..LiveConnection::default()
    };
    let thin =
        thin_report("Sales[Old]").edit_report(|report| report.connection = Connection::Live(live));
    assert_eq!(
        usage(&shop("A").beside(shop("B")).beside(thin), "A", "Sales[Old]"),
        Usage::Unused
    );
}

#[test]
fn a_gap_in_an_unpaired_report_counts_against_the_models_that_have_its_fields() {
    let beside = |field| {
        shop("A")
            .beside(shop("B"))
            .beside(thin_report(field).gap(GapScope::Report))
    };
    assert_eq!(
        usage(&beside("Sales[Net]"), "A", "Sales[Old]"),
        Usage::Unknown
    );
    assert_eq!(
        usage(&beside("Stock[Level]"), "A", "Sales[Old]"),
        Usage::Unused
    );
}

#[test]
fn a_report_whose_fields_a_model_mostly_lacks_is_not_its_own() {
    let unrelated =
        thin_report("Sales[Old]").visual("tableEx", &["Stock[A]", "Stock[B]", "Stock[C]"]);
    assert_eq!(
        usage(
            &shop("A").beside(shop("B")).beside(unrelated),
            "A",
            "Sales[Old]"
        ),
        Usage::Unused
    );
}

#[test]
fn a_report_with_many_stale_fields_still_holds_the_rest() {
    let stale = |table: &str| {
        let fields = ["A", "B", "C"].map(|name| format!("{table}[{name}]"));
        thin_report("Sales[Old]").visual("tableEx", &fields.each_ref().map(String::as_str))
    };
    let in_known_tables = shop("A").beside(shop("B")).beside(stale("Sales"));
    assert_eq!(usage(&in_known_tables, "A", "Sales[Old]"), Usage::Held);

    let namesake = shop("B").edit_model(|model| model.name = "A".into());
    let named_by_its_connection = shop("A").beside(namesake).beside(stale("Stock").thin("A"));
    assert_eq!(
        usage(&named_by_its_connection, "A.pbix", "Sales[Old]"),
        Usage::Held
    );
}

#[test]
fn a_composite_model_that_lost_its_connection_still_holds_what_it_may_read() {
    let composite = Fixture::new()
        .named("Composite")
        .edit_table("Sales", |table| {
            table.partitions[0].mode = StorageMode::DirectQuery;
            table.partitions[0].source = crate::model::PartitionSource::Entity {
                entity: "Sales".into(),
                schema: String::new(),
                shared_query: "Lost".into(),
            };
        })
        .measure("Sales[Old]", r#"EXTERNALMEASURE("Old", DOUBLE, "Lost")"#)
        .card("Sales[Old]");
    assert_eq!(
        usage(&shop("A").beside(composite), "A", "Sales[Old]"),
        Usage::Held
    );
}

#[test]
fn a_composite_model_that_lost_its_tables_hides_uses_upstream() {
    let connection =
        r#"AnalysisServices.Database("powerbi://api.powerbi.com/v1.0/myorg/Team", "A")"#;
    let composite = Fixture::new()
        .named("Composite")
        .shared_query("Link", connection)
        .edit_model(|model| model.partial = true);
    assert_eq!(
        usage(&shop("A").beside(composite), "A", "Sales[Old]"),
        Usage::Unknown
    );
}

#[test]
fn a_model_file_that_could_not_be_opened_is_no_report() {
    let lost = Gap::new(GapScope::Input, "Lost.bim", "file", "It is damaged.");
    let file = shop("A").edit(|contents| contents.gaps.push(lost));
    assert_eq!(usage(&file, "A", "Sales[Old]"), Usage::Unused);
}

#[test]
fn one_shared_table_does_not_make_a_new_model_an_old_one() {
    let with_tables = |name: &str| {
        shop(name)
            .table(&format!("{name}1"), &[])
            .table(&format!("{name}2"), &[])
    };
    let new = with_tables("C").baseline(with_tables("A").beside(with_tables("B")));
    assert_eq!(
        files(&new, "local-file-source"),
        [("C.pbix".into(), Some(true))]
    );
}

#[test]
fn an_exact_path_chooses_among_models_whose_paths_end_alike() {
    let at = |path: &str| shop(path).edit_model(|model| model.name = "Shop".into());
    let (workspace, _) = at("Shop").beside(at("old/Shop")).build();
    let names: Vec<_> = workspace
        .models()
        .map(|(id, _)| workspace.distinct_model_name(id))
        .collect();
    assert_eq!(names, ["Shop.pbix", "old/Shop.pbix"]);
    assert_eq!(workspace.models_meant("./shop.pbix").len(), 1);
}

#[test]
fn a_misspelt_model_in_keep_is_noticed() {
    let unmatched = |model: &str| {
        let config = format!("[[keep]]\nobject = 'Sales[Old]'\nmodel = '{model}'");
        shop("Shop")
            .config(&config)
            .build()
            .1
            .unmatched_keep()
            .to_vec()
    };
    assert_eq!(unmatched("Shopp"), ["Sales[Old] in Shopp"]);
    assert!(unmatched("Finance").is_empty());
}

#[test]
fn a_report_whose_model_is_lost_holds_only_what_it_names() {
    let lost = |field| {
        shop("Lost")
            .card(field)
            .gap(GapScope::Model)
            .edit(|contents| {
                let model = contents.models.remove(0);
                contents.inputs[0].unread_models.push(model.path);
            })
    };
    assert_eq!(
        usage(&shop("A").beside(lost("Sales[Old]")), "A", "Sales[Old]"),
        Usage::Held
    );
    assert_eq!(
        usage(&shop("A").beside(lost("Sales[Net]")), "A", "Sales[Old]"),
        Usage::Unused
    );
}
