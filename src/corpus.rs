//! Real files for tests. They are other people's work, so they live outside the project, in the
//! folder that `PBIX_CORPUS` names. Tests that read them are marked `#[ignore]`, and `npm test`
//! includes those when the variable is set.

use std::path::PathBuf;

pub(crate) fn folder() -> PathBuf {
    std::env::var_os("PBIX_CORPUS")
        .expect("PBIX_CORPUS names the corpus folder")
        .into()
}

/// The files of some corpus folders, such as `pbix`, in name order.
pub(crate) fn files(folders: &[&str]) -> Vec<PathBuf> {
    let corpus = folder();
    let mut files: Vec<_> = folders
        .iter()
        .flat_map(|name| std::fs::read_dir(corpus.join(name)).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!files.is_empty(), "the corpus has no files in {folders:?}");

    files.sort();
    files
}
