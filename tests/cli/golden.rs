//! The exact output for the sample, kept in `tests/snapshots/`. After reading a difference, accept
//! it with `INSTA_UPDATE=always cargo test --all-features --test cli golden`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Folder, items};

/// A copy of the sample whose lines end in `line_end`, however git checked it out.
fn sample(line_end: &str) -> Folder {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample");

    // An empty configuration stops the search for one in the folders above.
    let copy = Folder::with(&[("preflight.toml", b"")]);
    let mut pending = vec![root.join("current"), root.join("published")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let text = text.replace("\r\n", "\n").replace('\n', line_end);
            copy.write(path.strip_prefix(&root).unwrap(), text);
        }
    }
    copy
}

/// What a command prints for the sample. It must be the same with the line ends of Windows.
fn output_of(command: &str) -> String {
    let [unix, windows] = ["\n", "\r\n"].map(|line_end| {
        let ran = sample(line_end).run(&format!("{command} --today 2026-12-25"));
        assert_eq!(ran.stderr, "");
        ran.stdout
    });
    assert_eq!(unix, windows);
    unix
}

fn assert_golden(name: &str, output: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../snapshots");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(format!("sample_{name}"), output));
}

const CHECK: &str = "check current --baseline published";

#[test]
fn check_as_text() {
    assert_golden("check_text", &output_of(CHECK));
}

#[test]
fn check_as_text_with_everything() {
    assert_golden("check_text_all", &output_of(&format!("{CHECK} --all")));
}

#[test]
fn check_as_markdown() {
    assert_golden(
        "check_markdown",
        &output_of(&format!("{CHECK} --format markdown")),
    );
}

/// The golden file leaves out what a release or a new check would change: the version, the rules
/// without a result, and the positions of the rules.
#[test]
fn check_as_sarif() {
    let mut log: Value =
        serde_json::from_str(&output_of(&format!("{CHECK} --format sarif"))).unwrap();
    let run = &mut log["runs"][0];
    let rules = run["tool"]["driver"]["rules"].take();

    let mut used_rules = Vec::new();
    for result in run["results"].as_array_mut().unwrap() {
        let index = result.as_object_mut().unwrap().remove("ruleIndex").unwrap();
        let rule = &items(&rules)[index.as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        if !used_rules.contains(&rule) {
            used_rules.push(rule);
        }
    }

    let driver = &mut run["tool"]["driver"];
    assert_eq!(driver["version"].take(), env!("CARGO_PKG_VERSION"));
    driver["rules"] = json!(used_rules);
    assert_golden("check_sarif", &serde_json::to_string_pretty(&log).unwrap());
}

#[test]
fn plan_as_text() {
    assert_golden("plan_text", &output_of("plan current --baseline published"));
}

#[test]
fn diff_as_text() {
    assert_golden("diff_text", &output_of("diff published current"));
}

#[test]
fn diff_as_markdown() {
    assert_golden(
        "diff_markdown",
        &output_of("diff published current --format markdown"),
    );
}
