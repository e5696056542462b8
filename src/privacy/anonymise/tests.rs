use super::*;
use crate::config::Config;
use crate::fixture::Fixture;
use crate::publish::routes::route;

const QUERIES: &[&str] = &[
    r#"Sql.Database(Host & ".corp", "acmeshop")"#,
    r#"Sql.Database("tcp:acme.database.windows.net,1433", "acmeshop")"#,
    r#"Sql.Databases("db.acme.example"){[Name = "acmeshop"]}[Data]"#,
    r#"PostgreSQL.Database("192.168.7.7:5432", "acmeshop")"#,
    r#"Sql.Database(".\ACME", "acmeshop")"#,
    r#"Excel.Workbook(File.Contents("C:\Users\jsmith\OneDrive - Acme\Acme Budget.xls"))"#,
    r#"Folder.Files("\\acmefiles\share")"#,
    r#"SharePoint.Files("https://acme-my.sharepoint.com/personal/jsmith_acme_com")"#,
    r#"Web.Contents("https://acme.example", [RelativePath = "people/jsmith"])
        // was on acme01, in D:\Old Files\jsmith"#,
    r#"Odbc.DataSource("Driver={X};Server=acme02;Uid=jsmith")
        // Sql.Database("acmeold", "acmeolddb")"#,
];

fn file() -> Fixture {
    let host = r#""acme01" meta [IsParameterQuery = true,
        List = {"acme01", "acmelive"}, DefaultValue = "acmetest"]"#;
    let host = Fixture::new().shared_query("Host", host).shared_query(
        "Spare Server",
        r#""acmespare" meta [IsParameterQuery = true]"#,
    );
    (0..)
        .zip(QUERIES)
        .fold(host, |file, (number, m)| {
            file.query(&format!("T{number}"), m)
        })
        .role(
            "R",
            "T0",
            r#"USERNAME() IN {"jsmith@acme.example", "ACME\jsmith"}"#,
        )
        .edit(|contents| contents.inputs[0].path = "/home/jsmith/Test.pbix".into())
        .edit_role("R", |role| role.members.push("J Smith, jsmith".into()))
        .edit_table("T0", |table| {
            table.description = "See https://wiki.acme.example/jsmith.".into()
        })
}

#[test]
fn no_server_path_or_user_is_left_and_a_second_pass_changes_nothing() {
    let once = file().edit(anonymise);
    let text = serde_json::to_string(&(&once.contents.inputs, &once.contents.models))
        .unwrap()
        .to_lowercase();
    assert!(
        ["acme", "smith", "192.168"]
            .iter()
            .all(|word| !text.contains(word)),
        "{text}"
    );
    assert_eq!(
        once.clone().edit(anonymise).contents.models,
        once.contents.models
    );
}

#[test]
fn each_source_keeps_its_connector_and_its_route() {
    let routes = |file: Fixture| -> Vec<_> {
        let (_, lineage) = file.build();
        assert_eq!(lineage.gaps, []);
        lineage
            .m
            .sources()
            .map(|(_, source)| {
                (
                    source.function.clone(),
                    route(source, &Config::default()).cause,
                )
            })
            .collect()
    };
    let before = routes(file());
    assert_eq!(before.len(), QUERIES.len());
    assert_eq!(routes(file().edit(anonymise)), before);
}

#[test]
fn a_server_that_is_named_like_a_keyword_of_the_snapshot_is_hidden_too() {
    let file = file()
        .query("Odd", r#"Sql.Database("int64", "acmeshop")"#)
        .table("Odd", &["Id"])
        .edit_table("Odd", |table| {
            table.columns[0].data_type = crate::model::DataType::Int64
        })
        .edit(anonymise);
    let text = serde_json::to_string(&file.contents.models).unwrap();
    assert!(!text.to_lowercase().contains("smith"), "{text}");
    assert_eq!(text.matches("int64").count(), 1, "only the type stays");
}

/// A stored anonymous snapshot is compared with a file that is anonymised later.
#[test]
fn stand_ins_are_numbered_in_a_fixed_order() {
    let file = Fixture::new()
        .query("T", r#"Sql.Database("second", "third")"#)
        .shared_query("Server", r#""first""#)
        .role("R", "T", "TRUE()")
        .edit_role("R", |role| role.members.push("fifth".into()))
        .edit_model(|model| {
            model.description = "https://seventh".into();
            model.remote_ids.push("sixth".into());
            model.data_sources.push(crate::model::DataSource {
                connection_string: "Server=fourth".into(),
                ..Default::default()
            });
        })
        .edit(anonymise);
    let model = &file.contents.models[0];
    assert_eq!(
        [
            &model.shared_queries[0].expression.text,
            &model.data_sources[0].connection_string,
            &model.roles[0].members[0],
            &model.remote_ids[0],
            &model.description,
        ],
        [
            "\"anon1\"",
            "Server=anon4",
            "anon5",
            "anon6",
            "https://anon7"
        ]
    );
}

#[test]
fn the_scheme_pbidedicated_takes_a_number_as_in_stored_snapshots() {
    let mut stand_ins = StandIns::default();
    assert_eq!(stand_ins.hide("pbidedicated://west"), "anon1://anon2");
    assert_eq!(stand_ins.hide("powerbi://west"), "powerbi://anon2");
}
