use super::*;
use crate::fixture::Fixture;
use crate::model::{DataSource, PartitionSource};

/// Sales comes from a literal server, and Budget from a site that a parameter names.
pub(crate) fn three_stages(test: &str, production: &str) -> Fixture {
    let site = r#""https://a.sharepoint.com/sites/plan-dev"
        meta [IsParameterQuery = true, Type = "Text"]"#;
    let stages = format!(
        "[[stage]]\nname = 'Dev'\n\
         [[stage]]\nname = 'Test'\n{test}\n\
         [[stage]]\nname = 'Live'\n{production}"
    );
    Fixture::new()
        .shared_query("Site", site)
        .query(
            "Sales",
            r#"Sql.Database("sql-dev", "shop"){[Item = "sales"]}[Data]"#,
        )
        .query(
            "Budget",
            r#"Csv.Document(Web.Contents(Site & "/budget.csv"))"#,
        )
        .config(&stages)
}

pub(crate) const TO_TEST: &str = "source-rule = [{ from = 'SQL-DEV', to = 'sql02' }]";
pub(crate) const TO_LIVE: &str =
    "source-rule = [{ from = 'sql-dev', to = 'dw.database.windows.net', to-database = 'live' }]
    parameter-rule = [{ name = 'Site', value = 'https://a.sharepoint.com/sites/plan' }]";

fn rehearse(fixture: &Fixture) -> Pipeline {
    fixture.with_context(|cx| cx.pipeline.clone())
}

fn sources(stage: &Rehearsal) -> Vec<&str> {
    stage
        .sources
        .iter()
        .map(|source| source.name.as_str())
        .collect()
}

#[test]
fn each_stage_reads_what_its_rules_say() {
    let stages = rehearse(&three_stages(TO_TEST, TO_LIVE)).stages;
    let budget = "https://a.sharepoint.com/sites/plan-dev/budget.csv";
    assert_eq!(sources(&stages[0]), ["sql-dev / shop", budget]);
    assert_eq!(sources(&stages[1]), ["sql02 / shop", budget]);
    assert_eq!(
        sources(&stages[2]),
        [
            "dw.database.windows.net / live",
            "https://a.sharepoint.com/sites/plan/budget.csv"
        ]
    );
    assert_eq!(
        stages
            .iter()
            .map(|stage| stage.sources[0].gateway)
            .collect::<Vec<_>>(),
        [Gateway::Required, Gateway::Required, Gateway::NotRequired]
    );
    assert!(
        stages
            .iter()
            .flat_map(|stage| &stage.rules)
            .all(|rule| rule.fault.is_none())
    );
}

#[test]
fn a_stage_without_a_rule_inherits_from_the_one_before() {
    let inherited = rehearse(&three_stages(TO_TEST, ""))
        .stages
        .remove(2)
        .sources
        .remove(0);
    assert_eq!(
        (inherited.name.as_str(), inherited.since),
        ("sql02 / shop", 1)
    );
    let renamed = rehearse(&three_stages(
        TO_TEST,
        "source-rule = [{ from = 'sql02', to-database = 'live' }]",
    ));
    assert_eq!(sources(&renamed.stages[2])[0], "sql02 / live");
}

#[test]
fn a_password_in_a_rule_is_masked_like_any_other() {
    let fixture = three_stages(
        "",
        "parameter-rule = [{ name = 'Pwd', value = 'made-up-K3v8Rn5c' }]",
    )
    .shared_query(
        "Pwd",
        r#"null meta [IsParameterQuery = true, Type = "Text"]"#,
    );
    let staged = fixture
        .with_context(|cx| Pipeline::default().enter(2, cx.workspace, cx.lineage, cx.config));
    assert!(
        staged.models[0].shared_queries[1]
            .expression
            .text
            .starts_with("\"•••")
    );
}

#[test]
fn a_rule_moves_a_declared_source_however_its_server_is_quoted() {
    for connection_string in [
        "Data Source=sql-dev;Initial Catalog=shop",
        r#"Data Source="sql-dev";Initial Catalog="shop""#,
        "Data Source = 'sql-dev' ;Initial Catalog={shop}",
        r#"App="a;Server=decoy";Data Source={sql-dev};Initial Catalog=shop"#,
    ] {
        let declared = DataSource {
            name: "dw".into(),
            connection_string: connection_string.into(),
            ..DataSource::default()
        };
        let native = PartitionSource::Native {
            data_source: "dw".into(),
            query: "SELECT * FROM sales".into(),
        };
        let fixture = three_stages(TO_TEST, TO_LIVE)
            .edit_model(|model| model.data_sources.push(declared))
            .edit_table("Sales", |table| table.partitions[0].source = native);

        let stages = rehearse(&fixture).stages;
        let read: Vec<&str> = stages.iter().map(|stage| sources(stage)[0]).collect();
        assert_eq!(
            read,
            [
                "sql-dev / shop",
                "sql02 / shop",
                "dw.database.windows.net / live"
            ],
            "{connection_string}"
        );
        assert_eq!(stages[1].rules[0].fault, None);
    }
}
