//! Real files for tests. They are other people's work, so they live outside the project, in `PBIX_CORPUS`.

use std::io::Write;
use std::path::PathBuf;

/// The corpus folder. Without one the calling test returns early, and this says that it skipped.
pub(crate) fn folder() -> Option<PathBuf> {
    let folder = std::env::var_os("PBIX_CORPUS").map(PathBuf::from);
    if folder.is_none() {
        // Written past the test harness, which hides the output of a test that passes.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(std::io::stderr(), "skipped {test}: PBIX_CORPUS is not set").unwrap();
    }
    folder
}

/// The files of some corpus folders, such as `pbix`, in name order. None without a corpus.
pub(crate) fn files(folders: &[&str]) -> Vec<PathBuf> {
    let Some(corpus) = folder() else {
        return Vec::new();
    };
    let listed = folders
        .iter()
        .flat_map(|name| std::fs::read_dir(corpus.join(name)).unwrap());
    let mut files: Vec<_> = listed.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}
