//! The reference cases for M.

use super::*;

#[test]
fn m1_steps_fields_and_comments_are_not_references() {
    let m = r#"let Item = #"Rates", r = Table.SelectRows(Item, each [rates] > 0) in r // Item"#;
    let (_, lineage) = loading(m)
        .shared_query("Item", "1")
        .shared_query("Rates", "1")
        .shared_query("rates", "1")
        .build();
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Query),
        ["Rates"]
    );
}

#[test]
fn m2_a_step_does_not_see_itself() {
    let file = loading("let Raw = Table.Distinct(Raw) in Raw")
        .table("T", &["Y"])
        .shared_query("Raw", &sql("raw"));
    let (_, lineage) = file.build();
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Query),
        ["Raw"]
    );
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Rows),
        ["s.raw[X]?", "s.raw[Y]?"]
    );
    assert_eq!(origins(&lineage, "T[X]"), ["s.raw[X]"]);
}

#[test]
fn m3_navigation_folds_through_parameters() {
    let m = r#"let a = Sql.Databases(Host), b = (a{[Name=Db]}[Data])
        in b{[Schema="s", Item="ord"]}[Data]"#;
    let file = loading(m)
        .shared_query("Host", &parameter("\"db1\""))
        .shared_query("Db", &parameter("\"shop\""));
    let (_, lineage) = file.build();
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Source),
        ["db1 / shop", "s.ord"]
    );
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Query),
        ["Db", "Host"]
    );
    assert!(
        lineage
            .m
            .parameters
            .iter()
            .map(|parameter| parameter.sets.len())
            .eq([1, 1])
    );
}

#[test]
fn m4_native_sql_gives_possible_tables() {
    let (_, lineage) = loading(
        r#"let a = Snowflake.Databases("h", "w"), b = a{[Name="D", Kind="Database"]}[Data]
        in Value.NativeQuery(b, "select 1 -- from s.old#(lf)from s.ord")"#,
    )
    .build();
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Source),
        ["h / D", "s.ord?"]
    );
    assert_eq!(
        lineage.m.sources().next().unwrap().1.calls[0]
            .native_queries
            .len(),
        1
    );
}

#[test]
fn m5_an_append_reads_all_its_parts() {
    let file = loading(r#"Table.Combine({Archive, Csv.Document(File.Contents("new.csv"))})"#);
    let (_, lineage) = file.shared_query("Archive", &sql("old")).build();
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Query),
        ["Archive"]
    );
    assert_eq!(origins(&lineage, "T[X]"), ["new.csv[X]", "s.old[X]"]);
}

#[test]
fn m6_a_merged_column_comes_from_the_right() {
    let m = r#"let j = Table.NestedJoin(Orders, {"ItemId"}, Item, {"Id"}, "n"),
        e = Table.ExpandTableColumn(j, "n", {"Name"}, {"n.Name"})
        in Table.RenameColumns(e, {"n.Name", "Label"})"#;
    let file = loading(m)
        .table("T", &["Label"])
        .shared_query("Orders", &sql("ord"));
    let (_, lineage) = file
        .query("Item", &sql("item"))
        .table("Item", &["Id", "Name", "Colour"])
        .build();
    assert_eq!(origins(&lineage, "T[Label]"), ["s.item[Name]"]);
    assert_eq!(
        inputs(&lineage, query(&lineage, "T"), EdgeKind::Rows),
        ["s.item[Id]", "s.ord[ItemId]"]
    );
    let feeds = |name| lineage.m.queries_fed_by(lineage.graph.find(name)[0]).len();
    assert_eq!(
        ["Item", "Item[Id]", "Item[Name]", "Item[Colour]"].map(feeds),
        [1, 1, 1, 0]
    );
}

#[test]
fn m7_a_replaced_value_is_data() {
    let m = r#"Table.ReplaceValue(Orders, "Qty", each [Price], Replacer.ReplaceValue, {"Note"})"#;
    let (_, lineage) = loading(m)
        .table("T", &["Note"])
        .shared_query("Orders", &sql("ord"))
        .build();
    assert_eq!(
        origins(&lineage, "T[Note]"),
        ["s.ord[Note]", "s.ord[Price]"]
    );
}
