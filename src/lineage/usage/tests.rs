use super::Usage::{Held, Unknown, Unused, Used, UsedByUnused};
use super::explain::Judgement;
use crate::fixture::{Fixture, field};
use crate::lineage::tests::shop;
use crate::model::{
    AlternateOf, Draft, Gap, GapScope, Language, Perspective, Place, ReferenceClass,
};

fn judge(fixture: &Fixture, name: &str) -> (Judgement, Vec<String>) {
    let (workspace, lineage) = fixture.build();
    let judgement = lineage.judge(&workspace, lineage.named(name)).unwrap();
    let frees = judgement
        .frees
        .iter()
        .map(|freed| lineage.graph.label(*freed))
        .collect();
    (judgement, frees)
}

#[test]
fn a_sort_column_is_used_with_the_column_that_it_sorts() {
    let sorted = shop().edit_column("Calendar[Month]", |column| {
        column.sort_by = Some("MonthNo".into())
    });
    sorted.assert_usage(UsedByUnused, &["Calendar[MonthNo]"]);
    sorted
        .visual("slicer", &["Calendar[Month]"])
        .assert_usage(Used, &["Calendar[MonthNo]"]);
}

#[test]
fn a_role_uses_the_relationships_that_carry_its_filter() {
    let secured = shop().role("Own", "Item", "[Colour] = USERNAME()");
    secured.assert_usage(Used, &["Item[Colour]", "Orders[ItemId] → Item[Id]"]);
    secured.assert_usage(Held, &["Orders[Placed] → Calendar[Date]"]);
}

#[test]
fn a_field_parameter_uses_every_field_that_it_offers() {
    let dax = r#"{("U", NAMEOF(Orders[Units]), 0), ("T", NAMEOF([Target]), 1)}"#;
    let picker = shop()
        .calculated_table("Pick", dax, &["Pick", "Fields", "Order"])
        .edit_column("Pick[Pick]", |column| {
            column.sort_by = Some("Order".into());
            column.group_by = vec!["Fields".into()];
        });
    let chart = picker.card("Orders[Units]").referring(
        "Pick[Pick]",
        ReferenceClass::Live,
        Place::FieldParameter,
    );
    chart.assert_usage(
        Used,
        &[
            "Orders[Units]",
            "Metrics[Target]",
            "Pick[Pick]",
            "Pick[Fields]",
            "Pick[Order]",
        ],
    );
}

#[test]
fn a_calculation_group_uses_all_its_items() {
    let group = shop().calculation_group(
        "When",
        &[
            ("Now", "SELECTEDMEASURE()"),
            ("Gap", "SELECTEDMEASURE() - [Target]"),
        ],
    );
    group.assert_usage(UsedByUnused, &["When[Gap]", "Metrics[Target]"]);
    let used = group
        .measure("Metrics[M]", r#"CALCULATE([Units], When[Name] = "Now")"#)
        .card("Metrics[M]");
    used.assert_usage(Used, &["When[Now]", "When[Gap]", "Metrics[Target]"]);
}

#[test]
fn a_dynamic_format_string_is_a_use() {
    let format = Some(r#"IF([Late], "0", "0.0")"#.into());
    let formatted =
        shop().edit_measure("Orders[Revenue]", |measure| measure.dynamic_format = format);
    formatted
        .card("Orders[Revenue]")
        .assert_usage(Used, &["Metrics[Late]"]);
}

#[test]
fn an_aggregation_is_used_with_its_detail() {
    let detail = AlternateOf {
        summarization: "sum".into(),
        table: "Orders".into(),
        column: Some("Qty".into()),
    };
    let aggregated = shop().edit_column("OrdersAgg[Qty]", |column| {
        column.alternate_of = Some(detail)
    });
    aggregated.assert_usage(Used, &["OrdersAgg[Qty]", "OrdersAgg", "Orders[Qty]"]);
}

#[test]
fn perspectives_translations_and_query_tabs_are_no_uses() {
    let mentioned = shop().edit(|contents| {
        let model = &mut contents.models[0];
        model.cultures.push("fr-FR".into());
        model.perspectives.push(Perspective {
            fields: vec![field("Orders[Note]")],
            ..Perspective::default()
        });
        let expression = "EVALUATE VALUES(Orders[Note])".into();
        contents.inputs[0].drafts.push(Draft {
            language: Language::Dax,
            expression,
            ..Draft::default()
        });
    });
    mentioned.assert_usage(Unused, &["Orders[Note]"]);
}

#[test]
fn a_dynamic_parameter_uses_its_column() {
    let bound = shop()
        .shared_query("Hue", r#""Red" meta [IsParameterQuery = true]"#)
        .edit_model(|model| model.shared_queries[0].bound_column = Some(field("Item[Colour]")))
        .query(
            "Orders",
            r#"Table.SelectRows(Sql.Database("db", "shop"){[Item = "o"]}[Data], each [c] = Hue)"#,
        );
    bound
        .card("Orders[Qty]")
        .assert_usage(Used, &["Item[Colour]", "Hue"]);
}

#[test]
fn a_relationship_holds_its_columns_and_an_inactive_one_is_itself_unused() {
    shop().assert_usage(
        Held,
        &[
            "Orders[ItemId]",
            "Item",
            "Orders[Shipped]",
            "Orders[ItemId] → Item[Id]",
        ],
    );
    shop().assert_usage(Unused, &["Orders[Shipped] → Calendar[Date]"]);
    assert_eq!(
        judge(&shop(), "Item[Id]").0.reason,
        "Held by relationship Orders[ItemId] → Item[Id]."
    );
}

#[test]
fn doubt_dormancy_and_keys_hold() {
    let fixture = shop()
        .measure("Metrics[M]", "SUM([Qty])")
        .card("Metrics[M]")
        .referring("Metrics[Tint]", ReferenceClass::Dormant, Place::Filter)
        .edit_column("Orders[Id]", |column| column.key = true)
        .edit_model(|model| model.default_measure = Some(field("Metrics[Late]")));
    fixture.assert_usage(
        Held,
        &[
            "Orders[Qty]",
            "Metrics[Tint]",
            "Orders[Id]",
            "Metrics[Late]",
        ],
    );
}

#[test]
fn a_table_that_feeds_a_used_query_is_held() {
    let fixture = Fixture::new()
        .table("Rates", &["Id", "Rate"])
        .query(
            "Rates",
            r#"Sql.Database("db", "shop"){[Schema = "s", Item = "r"]}[Data]"#,
        )
        .table("Sales", &["Id"])
        .query(
            "Sales",
            r#"Table.NestedJoin(#table({"Id"}, {}), {"Id"}, Rates, {"Id"}, "n")"#,
        )
        .card("Sales[Id]");
    fixture.assert_usage(Held, &["Rates", "Rates[Id]"]);
    assert_eq!(
        judge(&fixture, "Rates").0.reason,
        "It feeds query Sales: disable its load instead of deleting it."
    );
}

#[test]
fn a_column_that_another_table_loads_from_its_query_is_held() {
    let fixture = Fixture::new()
        .table("Old", &["Qty", "Note"])
        .query(
            "Old",
            r#"Sql.Database("db", "shop"){[Schema = "s", Item = "old"]}[Data]"#,
        )
        .table("All", &["Qty"])
        .query(
            "All",
            r#"Table.SelectColumns(Table.Combine({Old, #table({"Qty"}, {})}), {"Qty"})"#,
        )
        .table("Copy", &["Qty"])
        .query("Copy", "All")
        .card("Copy[Qty]");
    fixture.assert_usage(Held, &["Old[Qty]", "All[Qty]"]);
    fixture.assert_usage(Unused, &["Old[Note]"]);
}

#[test]
fn a_table_is_unused_only_with_all_its_parts() {
    shop().assert_usage(Unused, &["Metrics"]);
    shop()
        .measure("Orders[M]", "[Target]")
        .assert_usage(UsedByUnused, &["Metrics"]);
    shop()
        .card("Metrics[Target]")
        .assert_usage(Used, &["Metrics"]);
}

#[test]
fn an_auto_date_table_holds_nothing() {
    let fixture = shop().auto_date("Orders[Note]");
    fixture.assert_usage(Unused, &["Orders[Note]"]);
    fixture.assert_usage(Held, &["LocalDateTable_1", "LocalDateTable_1[Year]"]);
}

#[test]
fn an_unused_object_frees_what_only_it_needs() {
    let fixture = shop()
        .measure("Orders[A]", "[B] + SUM(Orders[Price])")
        .measure("Orders[B]", "SUM(Orders[Qty])")
        .measure("Orders[C]", "SUM(Orders[Price])")
        .sized("Orders[Qty]", 100)
        .sized("Orders[Price]", 20)
        .calculated_column("Spare[y]", "[x]")
        .sized("Spare[x]", 3)
        .sized("Spare[y]", 4);
    let (judgement, frees) = judge(&fixture, "Orders[A]");
    assert_eq!(
        (judgement.saved_bytes, frees),
        (
            Some(100),
            vec!["Orders[B]".to_owned(), "Orders[Qty]".to_owned()]
        )
    );
    assert_eq!(judge(&fixture, "Spare").0.saved_bytes, Some(7));
}

#[test]
fn a_column_of_an_iterated_table_without_a_key_comes_with_a_caution() {
    let fixture = shop()
        .measure("Metrics[M]", "SUMX(Orders, [Units]) + SUMX(Item, [Units])")
        .card("Metrics[M]");
    assert!(judge(&fixture, "Orders[Note]").0.cautions[0].contains("no key"));
    assert_eq!(judge(&fixture, "Item[Rank]").0.cautions, [""; 0]);
}

#[test]
fn what_cannot_be_seen_is_unknown() {
    let secured = shop().role("Own", "Item", "[Colour] = USERNAME()");
    let gap = |scope| {
        secured
            .clone()
            .edit(|contents| contents.gaps.push(Gap::new(scope, "Test.pbix", "", "")))
    };
    for blind in [
        secured.clone().without_report(),
        gap(GapScope::Report),
        secured.clone().measure("Metrics[M]", "1 +"),
    ] {
        blind.assert_usage(Unknown, &["Orders[Note]", "Metrics[Tint]"]);
        blind.assert_usage(Used, &["Item[Colour]"]);
    }
    gap(GapScope::Query).assert_usage(Unknown, &["Orders[Note]"]);
    gap(GapScope::Query).assert_usage(Unused, &["Metrics[Tint]"]);
    gap(GapScope::Data).assert_usage(Unused, &["Orders[Note]"]);
}

#[test]
fn what_is_kept_is_used_with_all_that_it_needs() {
    let (workspace, mut lineage) = shop().measure("Metrics[M]", "SUM(Orders[Qty])").build();
    lineage.keep(
        &workspace,
        &["metrics[m]", "Item", "Gone"].map(crate::config::Keep::named),
    );
    assert_eq!(
        ["Orders[Qty]", "Item[Rank]"].map(|name| lineage.usage(lineage.named(name))),
        [Some(Used); 2]
    );
    assert_eq!(lineage.unmatched_keep(), ["Gone"]);
}
