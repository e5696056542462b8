//! The files of one package, or of one report or model folder of a project.

use super::json::{Document, Json, JsonError};
use super::store::Store;
use super::{EntryKind, path};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Gap, GapScope};
use crate::{limits, text};

type Entries = Vec<(String, EntryKind)>;

pub(super) struct Folder<'a, 's> {
    pub store: &'a Store<'s>,
    pub path: &'a str,
    /// Its files are the members of a package, so they are no place to send a user to.
    pub is_package: bool,
    /// The folder inside it that holds all its files, if they were zipped together with one.
    wrapper: String,
    /// Relative to it, in name order.
    files: Vec<String>,
    pub links: Vec<String>,
}

impl<'a, 's> Folder<'a, 's> {
    pub fn open(store: &'a Store<'s>, path: &'a str, is_package: bool) -> Result<Self> {
        let mut folder = Self {
            store,
            path,
            is_package,
            wrapper: String::new(),
            files: Vec::new(),
            links: Vec::new(),
        };
        let mut pending = vec![String::new()];
        let mut walk = Walk::default();
        while let Some(inner) = pending.pop() {
            for (name, kind) in walk.list(store, path, &inner)? {
                let entry = path::join(&inner, &name);
                match kind {
                    EntryKind::File => folder.files.push(entry),
                    EntryKind::Link => folder.links.push(entry),
                    EntryKind::Folder if name == ".git" => {}
                    EntryKind::Folder => pending.push(entry),
                }
            }
        }

        folder.files.sort();
        folder.links.sort();
        Ok(folder)
    }

    /// Steps into the one folder that holds every file, if that folder is what is sought.
    pub fn unwrapped(self, is_sought: impl Fn(&Self) -> bool) -> Self {
        let Some((wrapper, _)) = self.files.first().and_then(|file| file.split_once('/')) else {
            return self;
        };
        let files = self
            .files
            .iter()
            .map(|file| path::below(wrapper, file).map(str::to_owned));
        let Some(files) = files.collect() else {
            return self;
        };
        let inner = Self {
            wrapper: wrapper.to_owned(),
            files,
            links: Vec::new(),
            ..self
        };
        if is_sought(&inner) { inner } else { self }
    }

    /// The name of a file as it is spelt here. Windows and packages both ignore case.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.files
            .iter()
            .map(String::as_str)
            .find(|file| file.eq_ignore_ascii_case(name))
    }

    /// The files whose names start with `prefix`, in the order in which they are stored.
    pub fn under(&self, prefix: &str) -> Vec<&str> {
        let starts = |file: &&str| {
            file.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        let mut files: Vec<_> = self
            .files
            .iter()
            .map(String::as_str)
            .filter(starts)
            .collect();
        files.sort_by_cached_key(|file| self.store.offset(&self.path_of(file)));
        files
    }

    pub fn path_of(&self, name: &str) -> String {
        path::join(self.path, &path::join(&self.wrapper, name))
    }

    pub fn text(&self, name: &str) -> Result<String> {
        self.store.text(&self.path_of(name))
    }

    /// Reads a JSON file and looks at it.
    pub fn json<T>(&self, name: &str, look: impl FnOnce(Json) -> T) -> Result<T> {
        Ok(look(Document::parse(&self.text(name)?)?.root()))
    }

    pub fn gap(&self, scope: GapScope, name: &str, reason: impl ToString) -> Gap {
        match self.is_package {
            true => Gap::new(scope, self.path, name, reason),
            false => Gap::new(scope, self.path_of(name), path::file_name(name), reason),
        }
    }

    /// Reads a file that need not be there. If it is there and cannot be read, that is a gap.
    pub fn optional<T>(
        &self,
        name: &str,
        scope: GapScope,
        gaps: &mut Vec<Gap>,
        read: impl FnOnce(&str) -> Result<T>,
    ) -> Option<T> {
        let name = self.find(name)?;
        read(name)
            .map_err(|error| gaps.push(self.gap(scope, name, error)))
            .ok()
    }
}

/// Counts what a walk over folders has listed, and stops it at the limits.
#[derive(Default)]
pub(super) struct Walk {
    files: usize,
    folders: usize,
}

impl Walk {
    /// Lists the folder at the path `inner` within `root`.
    pub fn list(&mut self, store: &Store, root: &str, inner: &str) -> Result<Entries> {
        self.count(list(store, root, inner)?)
    }

    fn count(&mut self, entries: Entries) -> Result<Entries> {
        self.folders += 1;
        self.files += entries
            .iter()
            .filter(|(_, kind)| *kind != EntryKind::Folder)
            .count();
        match self.files.max(self.folders) > limits::FILES {
            true => Err(Error::too_large(
                "The folder",
                text::count(limits::FILES, "file"),
            )),
            false => Ok(entries),
        }
    }
}

fn list(store: &Store, root: &str, inner: &str) -> Result<Entries> {
    if inner.matches('/').count() >= limits::DEPTH {
        return Err(Error::too_large(
            "The nesting of folders",
            text::count(limits::DEPTH, "level"),
        ));
    }
    store.list(&path::resolve(root, inner))
}

impl From<JsonError> for Error {
    fn from(error: JsonError) -> Self {
        match error {
            JsonError::Truncated { .. } => Self::truncated("Its JSON"),
            JsonError::Syntax { .. } => Self::damaged(format!("It {error}")),
            _ => Self::new(
                ErrorCode::TooLarge,
                format!("It {error}. Split it or make it smaller."),
            ),
        }
    }
}
