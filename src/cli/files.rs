//! The machine's own files.

use std::fs::{self, File};
use std::io;
use std::path::{MAIN_SEPARATOR_STR, PathBuf};

use crate::read::{EntryKind, FileSource, ReadSeek};

/// The files of this machine. They are only ever read.
#[derive(Debug, Clone, Copy, Default)]
pub struct LocalFiles;

/// The path with the system's own separator. Windows accepts `/` in most paths, but not in the long
/// form that starts `\\?\`.
pub(super) fn native(path: &str) -> PathBuf {
    if path.is_empty() {
        ".".into()
    } else {
        path.replace('/', MAIN_SEPARATOR_STR).into()
    }
}

impl FileSource for LocalFiles {
    fn kind(&self, path: &str) -> io::Result<EntryKind> {
        match kind_of(fs::metadata(native(path))?.file_type()) {
            EntryKind::Link => Err(io::Error::other("it is a pipe or a device, not a file")),
            kind => Ok(kind),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(String, EntryKind)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(native(folder))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            entries.push((name, kind_of(entry.file_type()?)));
        }
        Ok(entries)
    }

    fn folder_name(&self, folder: &str) -> Option<String> {
        let real_path = fs::canonicalize(native(folder)).ok()?;
        Some(real_path.file_name()?.to_string_lossy().into_owned())
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(Box::new(File::open(native(path))?))
    }
}

/// Pipes and devices are passed over like links: reading one might never end.
fn kind_of(file_type: fs::FileType) -> EntryKind {
    if file_type.is_file() {
        EntryKind::File
    } else if file_type.is_dir() {
        EntryKind::Folder
    } else {
        EntryKind::Link
    }
}
