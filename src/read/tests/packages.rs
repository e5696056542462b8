//! PBIX and PBIT, and the pairing of several files.

use base64::Engine;

use super::*;
use crate::model::{Connection, PartitionSource, ReportFormat};
use crate::workspace::PairingChoice;

/// The ZIP that holds a section document.
fn queries(section: &str) -> Vec<u8> {
    zipped(&vec![file("Formulas/Section1.m", section)])
}

/// A `DataMashup` with these queries, privacy levels ignored, and an old copy of another query.
pub(super) fn mashup(section: &str) -> Vec<u8> {
    let framed = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let permissions = b"<PermissionList><FirewallEnabled>false</FirewallEnabled></PermissionList>";
    let metadata = br#"<Item><ItemPath>Section1/Old%20one</ItemPath>
        <Entry Type="LastAnalysisServicesFormulaText" Value="s&quot;earlier&quot;" /></Item>"#;
    let metadata = [vec![0; 4], framed(metadata)].concat();
    [
        vec![0; 4],
        framed(&queries(section)),
        framed(permissions),
        framed(&metadata),
    ]
    .concat()
}

/// TMSL whose one partition is a stub for the query `Orders`.
fn old_model(table: &str, connection: &str) -> String {
    let partition =
        json!({"name": "p", "source": {"query": "SELECT * FROM [Orders]", "dataSource": "d"}});
    let sources = json!([{"name": "d", "connectionString": connection}]);
    let tables = json!([{"name": table, "partitions": [partition]}]);
    json!({"model": {"dataSources": sources, "tables": tables}}).to_string()
}

pub(super) const SECTION: &str =
    "section Section1;\nshared Server = \"a;b\";\nshared Orders = Sql.Database(Server, \"d\");";

pub(super) fn old_template(table: &str, mashup: &[u8]) -> Files {
    vec![
        file("DataModelSchema", utf16(&old_model(table, "Mashup=AA"))),
        file("DataMashup", mashup),
        layout(),
    ]
}

fn first_query(model: &Model) -> &str {
    let PartitionSource::M(code) = &model.tables[0].partitions[0].source else {
        panic!("M is expected")
    };
    &code.text
}

fn shared_names(model: &Model) -> Vec<&str> {
    model
        .shared_queries
        .iter()
        .map(|query| query.name.as_str())
        .collect()
}

#[test]
fn m8_an_old_partition_takes_its_query_from_the_mashup() {
    let contents = read_one("a.pbit", zipped(&old_template("Orders", &mashup(SECTION)))).unwrap();
    let model = &contents.models[0];
    assert_eq!(
        (first_query(model), shared_names(model)),
        ("Sql.Database(Server, \"d\")", vec!["Server"])
    );
    assert!(
        model.ignores_privacy_levels && model.data_sources.is_empty() && contents.gaps.is_empty()
    );
    let draft = &contents.inputs[0].drafts[0];
    assert_eq!(
        (draft.name.as_str(), draft.expression.text.as_str()),
        ("Old one", "\"earlier\"")
    );
}

#[test]
fn a_query_named_unlike_its_table_stays_shared() {
    let contents = read_one("a.pbit", zipped(&old_template("Renamed", &mashup(SECTION)))).unwrap();
    let model = &contents.models[0];
    assert_eq!(
        (first_query(model), shared_names(model)),
        ("#\"Orders\"", vec!["Server", "Orders"])
    );
}

#[test]
fn an_old_bim_takes_its_queries_from_its_connection_string() {
    let embedded = base64::engine::general_purpose::STANDARD.encode(queries(SECTION));
    let contents = read_one(
        "a.bim",
        old_model("Orders", &format!("mashup=\"{embedded}\";x=1")),
    )
    .unwrap();
    assert_eq!(
        first_query(&contents.models[0]),
        "Sql.Database(Server, \"d\")"
    );
}

#[test]
fn an_old_model_without_its_queries_has_a_gap() {
    for mashup in [&mashup(SECTION)[..40], &mashup("section Section1;")] {
        let gaps = read_one("a.pbit", zipped(&old_template("Orders", mashup)))
            .unwrap()
            .gaps;
        assert_eq!(
            gaps.iter().map(|gap| gap.scope).collect::<Vec<_>>(),
            [GapScope::Query]
        );
    }
}

#[test]
fn p3_a_thin_report_alone_has_no_model_and_no_gap() {
    let workspace = open(vec![file("a.pbix", zipped(&thin("Sales")))], &["a.pbix"]);
    let connection = &workspace.reports[0].connection;
    assert!(matches!(connection, Connection::Live(live) if live.database == "Sales"));
    assert_eq!((pairs(&workspace), &workspace.gaps), (vec![None], &vec![]));
}

#[test]
fn p4_a_package_may_hold_pbir() {
    let members = [
        vec![file("DataModelSchema", sales_bim())],
        pbir("Report", "Total"),
    ]
    .concat();
    let workspace = open(vec![file("a.pbix", zipped(&members))], &["a.pbix"]);
    assert_eq!(workspace.reports[0].format, ReportFormat::Pbir);
    assert_eq!(
        (
            usage_of(&workspace, "Total"),
            usage_of(&workspace, "Target")
        ),
        (Some(Usage::Used), Some(Usage::Unused))
    );
}

#[test]
fn a_package_opens_however_it_was_zipped() {
    let original = read_one("a.pbit", zipped(&template())).unwrap();
    let renamed = |rename: fn(&str) -> String| {
        template()
            .into_iter()
            .map(|(name, bytes)| (rename(&name), bytes))
            .collect()
    };
    let variants: [Files; 4] = [
        renamed(|name| name.replace('/', "\\")),
        renamed(str::to_uppercase),
        renamed(|name| format!("./{name}")),
        renamed(|name| format!("Unzipped/{name}")),
    ];
    for members in variants {
        let contents = read_one(
            "a.pbit",
            zipped_with(&members, zip::CompressionMethod::Deflated),
        )
        .unwrap();
        assert_eq!(
            definition(&contents.models[0]),
            definition(&original.models[0])
        );
        assert_eq!(
            (&contents.reports[0].pages, contents.gaps),
            (&original.reports[0].pages, vec![])
        );
    }
}

#[test]
fn only_an_enabled_label_counts() {
    for (enabled, label) in [("true", Some("R&D")), ("false", None)] {
        let property = |key, value| {
            format!(
                "<property name=\"MSIP_Label_1_{key}\"><vt:lpwstr>{value}</vt:lpwstr></property>"
            )
        };
        let properties = format!(
            "<Properties>{}{}</Properties>",
            property("Enabled", enabled),
            property("Name", "R&amp;D")
        );
        let members = [template(), vec![file("docProps/custom.xml", properties)]].concat();
        assert_eq!(
            read_one("a.pbit", zipped(&members)).unwrap().inputs[0]
                .label
                .as_deref(),
            label
        );
    }
}

fn two_models_and(report: &Files) -> Files {
    let published = file(
        "Connections",
        r#"{"RemoteArtifacts": [{"DatasetId": "id-7"}]}"#,
    );
    let stock = zipped(&[template(), vec![published]].concat());
    vec![
        file("thin.pbix", zipped(report)),
        file("Sales.bim", sales_bim()),
        file("Stock.pbit", stock),
    ]
}

#[test]
fn a_thin_report_is_paired_by_name_or_id_or_else_with_the_only_model() {
    let all = ["thin.pbix", "Sales.bim", "Stock.pbit"];
    for (database, paths, wanted) in [
        (
            "SALES",
            &all[..],
            Some(("Sales.bim", PairingKind::Declared)),
        ),
        (
            "ID-7",
            &all[..],
            Some(("Stock.pbit", PairingKind::Declared)),
        ),
        (
            "other",
            &all[..2],
            Some(("Sales.bim", PairingKind::Guessed)),
        ),
        ("other", &all[..], None),
        ("other", &["thin.pbix", "Sales.bim", "lost.pbix"][..], None),
    ] {
        assert_eq!(
            pairs(&open(two_models_and(&thin(database)), paths))[0],
            wanted,
            "{database} in {paths:?}"
        );
    }
}

#[test]
fn a_choice_overrules_what_a_report_declares() {
    let mut workspace = open(two_models_and(&thin("Sales")), &["."]);
    workspace.pair(&[PairingChoice {
        report: "THIN.pbix".into(),
        model: "Stock".into(),
    }]);
    assert_eq!(
        pairs(&workspace)[1],
        Some(("Stock.pbit", PairingKind::Chosen))
    );
}

#[test]
fn files_added_one_by_one_give_the_same_workspace() {
    let source = source(two_models_and(&thin("Sales")));
    let paths = ["thin.pbix", "Sales.bim", "Stock.pbit"];
    let mut added = Contents::default();
    for path in paths {
        added.append(read_from(&source, &[path]).unwrap());
    }
    let together = read_from(&source, &paths).unwrap();
    assert_eq!(
        (added.inputs, added.models, added.reports),
        (together.inputs, together.models, together.reports)
    );
}

#[test]
fn a_report_whose_own_model_is_damaged_is_not_paired_by_guess() {
    let damaged = zipped(&vec![file("DataModel", "not a backup"), layout()]);
    let workspace = open(
        vec![file("a.pbix", damaged), file("b.bim", sales_bim())],
        &["a.pbix", "b.bim"],
    );
    assert_eq!(
        (pairs(&workspace), workspace.gaps[0].scope),
        (vec![None], GapScope::Model)
    );
    assert!(workspace.has_lost_its_model(&workspace.reports[0]));
}

#[test]
fn a_composite_model_finds_its_upstream_model() {
    let workspace = open(two_models_and(&thin("")), &["Sales.bim", "Stock.pbit"]);
    let service = "powerbi://api.powerbi.com/v1.0/myorg/Shop";
    let server = "cubes.example.com";
    assert_eq!(
        workspace.upstream_models(ModelId(0), service, "stock"),
        [ModelId(1)]
    );
    assert_eq!(
        workspace.upstream_models(ModelId(1), server, "Sales"),
        [ModelId(0)]
    );
    assert_eq!(workspace.upstream_models(ModelId(0), server, "Stock"), []);
    assert_eq!(workspace.upstream_models(ModelId(0), service, "Sales"), []);
}

#[test]
fn an_unzipped_package_opens_as_a_folder() {
    let members = [template(), vec![file("[Content_Types].xml", "")]].concat();
    let workspace = open(
        members
            .into_iter()
            .map(|(name, bytes)| (format!("Sales/{name}"), bytes))
            .collect(),
        &["Sales"],
    );
    assert_eq!(pairs(&workspace), [Some(("Sales", PairingKind::Declared))]);
}
