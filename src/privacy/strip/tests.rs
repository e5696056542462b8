use super::strip_values;
use crate::fixture::Fixture;
use crate::model::PartitionSource;
use crate::syntax::{dax, m};

fn stripped(fixture: Fixture) -> String {
    let mut contents = fixture.contents;
    strip_values(&mut contents);
    let once = contents.models.clone();
    strip_values(&mut contents);
    assert_eq!(contents.models, once);
    let (code, error) = match &once[0].tables[0].partitions[0].source {
        PartitionSource::M(code) => (code, m::parse(&code.text).error),
        PartitionSource::Calculated(code) => (code, dax::parse(&code.text).error),
        other => panic!("{other:?}"),
    };
    assert_eq!(error, None, "{}", code.text);
    code.text.clone()
}

#[test]
fn m_loses_its_rows_and_keeps_its_columns() {
    for (code, wanted) in [
        (
            r#"#table({"Name"}, {{"Ada"}, {#date(1990, 1, 2)}})"#,
            r#"#table({"Name"}, {})"#,
        ),
        (
            r#"let r = {{"Ada"}} in Table.FromRows(r, {"Name"})"#,
            r#"let r = {} in Table.FromRows(r, {"Name"})"#,
        ),
        (
            r#"Table.FromRecords({[Full Name = "Ada"], [Full Name = "Bo"]})"#,
            r##"Table.FromRecords({[#"Full Name" = null]})"##,
        ),
        (
            r#"Table.FromColumns({{1, 2}, {"a", "b"}}, {"N", "T"})"#,
            r#"Table.FromColumns({{}, {}}, {"N", "T"})"#,
        ),
        (
            r#"#table({"A", "B"}, {{"Ada", Other}})"#,
            r#"#table({"A", "B"}, {{null, Other}})"#,
        ),
        (r#"Csv.Document("Name#(lf)Ada")"#, r#"Csv.Document("Name")"#),
        (
            r#"Binary.Decompress(Binary.FromText("i45WMlSKjQUA", 0), 1)"#,
            r#"Binary.Decompress(Binary.FromText("i44FAA==", 0), 1)"#,
        ),
        (
            "// #table({\"Name\"}, {\n//  {\"Ada\"}})\n1 // kept",
            "/* rows removed */\n1 // kept",
        ),
        (
            r#"Table.FromList({1..12}, null, {"Month"})"#,
            r#"Table.FromList({1..12}, null, {"Month"})"#,
        ),
    ] {
        assert_eq!(stripped(Fixture::new().query("T", code)), wanted);
    }
}

#[test]
fn dax_loses_its_rows_and_keeps_its_logic() {
    for (code, wanted) in [
        (
            r#"DATATABLE("Name", STRING, {{"Ada"}, {"Bo"}})"#,
            r#"DATATABLE("Name", STRING, {{}})"#,
        ),
        (r#"{("Ada", 1), ("Bo", -2)}"#, "{(BLANK(), BLANK())}"),
        (
            r#"UNION(ROW("Name", "Ada", "N", [M]), S)"#,
            r#"UNION(ROW("Name", BLANK(), "N", [M]), S)"#,
        ),
        (r#"FILTER(S, S[A] IN {"x"})"#, r#"FILTER(S, S[A] IN {"x"})"#),
        (
            r#"{("Sales", NAMEOF(S[A]), 0)}"#,
            r#"{("Sales", NAMEOF(S[A]), 0)}"#,
        ),
    ] {
        assert_eq!(
            stripped(Fixture::new().calculated_table("T", code, &[])),
            wanted
        );
    }
}
