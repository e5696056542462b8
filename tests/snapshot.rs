//! A snapshot that a release wrote opens whole in every later one. The fixtures are never written
//! again.

use pbix_preflight::{Analysis, ExportFormat, ExportOptions, MemoryFiles, Options};
use serde_json::Value;

const VERSION_1: &str = include_str!("fixtures/snapshot-v1.json");

fn open(text: &str) -> Analysis {
    Analysis::open(
        &MemoryFiles::new().with("saved", text),
        &["saved"],
        &Options::new().today("2026-12-25"),
    )
    .unwrap()
}

/// Asserts that `now` has all that `then` has. It may have more members.
fn assert_kept(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (key, value) in then {
                let path = format!("{path}.{key}");
                let kept = now.get(key).unwrap_or_else(|| panic!("{path} is lost"));
                assert_kept(value, kept, &path);
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (then, now) in then.iter().zip(now) {
                assert_kept(then, now, path);
            }
        }
        _ => assert_eq!(then, now, "{path}"),
    }
}

#[test]
fn version_1_loses_nothing() {
    let again = open(VERSION_1)
        .export(ExportFormat::Snapshot, &ExportOptions::new())
        .unwrap();
    let [then, now] = [VERSION_1, &again].map(|text| serde_json::from_str::<Value>(text).unwrap());

    for pointer in [
        "/inputs",
        "/models",
        "/reports",
        "/gaps",
        "/saved/config",
        "/saved/scans",
    ] {
        assert_kept(
            then.pointer(pointer).unwrap(),
            now.pointer(pointer).unwrap(),
            pointer,
        );
    }
}

/// Configurations, links and baselines store ids and fingerprints.
#[test]
fn version_1_keeps_its_ids_and_fingerprints() {
    let saved: Value = serde_json::from_str(VERSION_1).unwrap();
    let summary = open(VERSION_1).summary();

    for check in [
        "field-not-in-model",
        "secret-in-query",
        "local-file-source",
        "unused-measure",
    ] {
        let finding = summary
            .findings
            .iter()
            .find(|finding| finding.check == check)
            .unwrap();
        assert!(
            saved["saved"]["findings"]
                .get(finding.fingerprint.to_string())
                .is_some(),
            "{check}"
        );
    }
}
