//! Real reports, against what a separate reader found in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Status;
use crate::lineage::Lineage;
use crate::model::{ReferenceClass, Visual};
use crate::read::{MemoryFiles, ReadOptions, read};
use crate::workspace::Workspace;

/// For each file: its broken visuals, then its live and its formatting references that do not
/// resolve. Every other file has none.
const EXPECTED: &[(&str, [usize; 3])] = &[
    ("bc-projects.pbix", [0, 0, 2]),
    ("bc-projects.zip", [0, 0, 2]),
    ("bc-sales.pbix", [0, 0, 1]),
    ("blog-demo-2018-04.pbix", [8, 17, 0]),
    ("blog-demo-2018-05.pbix", [8, 17, 0]),
    ("engine-analytics.pbit", [3, 3, 0]),
    ("engine-analytics.zip", [3, 3, 0]),
    ("finops-several-reports.zip", [1, 1, 0]),
    ("ols-sample.pbix", [1, 1, 0]),
    ("parent-child-broken.pbix", [1, 3, 0]),
    ("rls-sample.pbix", [0, 0, 1]),
    ("semantic-model-audit.pbit", [1, 5, 0]),
    ("spark-monitoring.zip", [33, 76, 3]),
];

fn open(path: &Path) -> (String, Workspace) {
    let name = path.file_name().unwrap().to_str().unwrap().to_owned();
    let files = MemoryFiles::new().with(&name, std::fs::read(path).unwrap());
    let contents = read(
        &files,
        std::slice::from_ref(&name),
        ReadOptions {
            verify: false,
            progress: &|_| (),
        },
    );
    (name, Workspace::new(contents.unwrap(), &[]))
}

/// A field counts once for each owner and class.
fn count_faults(workspace: &Workspace) -> [usize; 3] {
    let fields = Lineage::new(workspace, &[]).fields;
    let references = workspace
        .reports()
        .flat_map(|(report, _)| fields.in_report(workspace, report));
    let unresolved: BTreeSet<_> = references
        .filter(|(.., resolution)| !matches!(resolution.status, Status::Found | Status::Unchecked))
        .map(|(owner, reference, _)| (reference.class, owner, reference.field.to_string()))
        .collect();
    let of_class = |wanted| {
        unresolved
            .iter()
            .filter(|(class, ..)| *class == wanted)
            .count()
    };
    let broken = workspace
        .all_visuals()
        .filter(|(id, _)| fields.is_broken(*id))
        .count();
    [
        broken,
        of_class(ReferenceClass::Live),
        of_class(ReferenceClass::Format),
    ]
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn unresolved_references_match_a_separate_reader() {
    let mut wrong = Vec::new();
    for path in crate::corpus::files(&["pbix", "pbit", "pbip"]) {
        let (name, workspace) = open(&path);
        let expected = EXPECTED
            .iter()
            .find(|(file, _)| *file == name)
            .map_or([0; 3], |(_, counts)| *counts);
        let found = count_faults(&workspace);
        if found != expected || workspace.reports.iter().any(|report| report.partial) {
            wrong.push(format!("{name}: found {found:?}, expected {expected:?}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

/// Each visual by its name, without what a conversion drops or rewrites.
fn visuals(path: &Path) -> BTreeMap<String, Visual> {
    let pages = open(path).1.reports.remove(0).pages;
    let comparable = |mut visual: Visual| {
        visual
            .references
            .retain(|reference| reference.class != ReferenceClass::Stale);
        (
            visual.name.clone(),
            Visual {
                origin: None,
                ..visual
            },
        )
    };
    pages
        .into_iter()
        .flat_map(|page| page.visuals)
        .map(comparable)
        .collect()
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn a_report_that_desktop_converted_to_pbir_reads_alike() {
    let corpus = crate::corpus::folder();
    let [legacy, pbir, project] = [
        "pbix/bc-finance-2025.pbix",
        "pbix/bc-finance.pbix",
        "pbip/bc-finance.zip",
    ]
    .map(|path| visuals(&corpus.join(path)));
    assert_eq!(pbir, project);
    let changed: Vec<_> = legacy
        .iter()
        .filter(|(name, visual)| pbir.get(*name) != Some(visual))
        .collect();
    // Its authors changed one visual between the two versions.
    assert_eq!(changed.len(), 1, "{changed:#?}");
}
