//! What the checks find on the corpus, so that a change shows what it adds or removes. After
//! reading the difference, accept it with `INSTA_UPDATE=always cargo test --test findings`.

use std::collections::BTreeMap;
use std::path::Path;

use pbix_preflight::{Analysis, LocalFiles, Options, Severity};

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn counts_by_file_and_check() {
    let corpus = std::env::var("PBIX_CORPUS").expect("PBIX_CORPUS names the corpus folder");
    let mut files = Vec::new();
    for folder in ["pbix", "pbit", "pbip", "other"] {
        let entries = Path::new(&corpus).join(folder).read_dir().unwrap();
        files.extend(
            entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display())),
        );
    }
    files.sort();
    let (mut table, mut groups) = (String::new(), Vec::new());
    for file in files {
        let analysis = match Analysis::open(
            &LocalFiles,
            &[format!("{corpus}/{file}")],
            &Options::new().today("2026-12-25"),
        ) {
            Ok(analysis) => analysis,
            Err(error) => {
                table += &format!("{file}: refused ({:?})\n", error.code());
                continue;
            }
        };
        let mut counts = BTreeMap::new();
        for finding in analysis.summary().findings {
            *counts
                .entry((std::cmp::Reverse(finding.severity), finding.check))
                .or_insert(0) += 1;
        }
        groups.push(
            counts
                .keys()
                .filter(|(severity, _)| severity.0 > Severity::Info)
                .count(),
        );
        table += &format!("{file}: {:?}\n", analysis.verdict());
        table.extend(
            counts
                .iter()
                .map(|((severity, check), count)| format!("  {:?} {check} {count}\n", severity.0)),
        );
    }
    groups.sort_unstable();
    assert!(
        groups[groups.len() / 2] < 10,
        "the median file opens on too many errors and warnings"
    );
    insta::assert_snapshot!(table);
}
