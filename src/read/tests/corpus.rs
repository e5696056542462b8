//! Real files.

use std::collections::BTreeSet;
use std::path::Path;

use super::*;

fn read_real(path: &Path) -> Result<Contents> {
    read_one(
        path.file_name().unwrap().to_str().unwrap(),
        std::fs::read(path).unwrap(),
    )
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn every_template_project_and_export_opens_without_a_gap() {
    for path in crate::corpus::files(&["pbit", "pbip", "other"]) {
        match read_real(&path) {
            Ok(contents) => assert_eq!(contents.gaps, [], "{path:?}"),
            Err(error) => assert_eq!(error.code(), ErrorCode::Encrypted, "{error}"),
        }
    }
}

/// Every leaf of a definition by its path of names, without what stored data or a later save would
/// change.
fn leaves(value: &Value, path: &str, all: &mut BTreeSet<String>) {
    const SKIPPED: &[&str] = &[
        "size",
        "rows",
        "bytes",
        "state",
        "error",
        "hasOrphans",
        "remoteIds",
        "annotations",
        "compatibilityLevel",
    ];
    match value {
        Value::Object(members) => {
            for (key, member) in members
                .iter()
                .filter(|(key, _)| !SKIPPED.contains(&key.as_str()))
            {
                leaves(member, &format!("{path}.{key}"), all);
            }
        }
        Value::Array(items) => {
            for item in items {
                leaves(item, &format!("{path}[{}]", item["name"]), all);
            }
        }
        Value::String(text) => {
            all.insert(format!("{path} = {}", text.replace('\r', "").trim()));
        }
        _ => {
            all.insert(format!("{path} = {value}"));
        }
    }
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn one_model_reads_the_same_from_every_format() {
    let corpus = crate::corpus::folder();
    for pair in [
        ["pbix/bc-finance.pbix", "pbip/bc-finance.zip"],
        ["pbix/bc-projects.pbix", "pbip/bc-projects.zip"],
        ["pbit/engine-analytics.pbit", "pbip/engine-analytics.zip"],
        ["pbix/inventory.pbix", "pbip/inventory-bim-legacy.zip"],
        ["pbix/inventory.pbix", "pbip/inventory-tmdl-pbir.zip"],
        ["pbix/contoso.pbix", "other/contoso.vpax"],
        ["pbix/vaccini.pbix", "other/vaccini.vpax"],
    ] {
        let [a, b] = pair.map(|path| {
            let mut all = BTreeSet::new();
            leaves(
                &definition(&read_real(&corpus.join(path)).unwrap().models[0]),
                "",
                &mut all,
            );
            all
        });
        // Only the PBIX knows the types that the engine inferred, and the twins' parameters differ.
        let is_expected =
            |leaf: &&String| leaf.contains("].dataType = ") || leaf.contains("IsParameterQuery");
        assert_eq!(
            a.symmetric_difference(&b).find(|leaf| !is_expected(leaf)),
            None,
            "{pair:?}"
        );
    }
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn a_project_takes_its_sizes_from_its_cache() {
    let corpus = crate::corpus::folder();
    let cache = std::fs::read(corpus.join("other/spark-monitoring.abf")).unwrap();
    let cached = read_one("a.abf", &cache).unwrap().models.remove(0);
    let table = cached
        .tables
        .iter()
        .find(|table| table.rows > Some(0))
        .unwrap();
    let partition = json!({"source": {"type": "m"}});
    let bim = json!({"model": {"tables": [{"name": table.name, "partitions": [partition]}]}});
    let files = vec![
        file("S.SemanticModel/model.bim", bim.to_string()),
        file("S.SemanticModel/.pbi/cache.abf", cache),
    ];
    let tables = &open(files, &["S.SemanticModel"]).models[0].tables;
    assert_eq!((tables.len(), tables[0].rows), (1, table.rows));
}
