//! Finds the report and model folders of projects, and reads how they name themselves and each other.

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Connection, Model};
use crate::read::folder::Walk;
use crate::read::json::{Document, Json};
use crate::read::store::Store;
use crate::read::{EntryKind, connection, path, refusal};
use crate::text::same_name;

/// Inside a folder, files are picked by extension, so that unrelated ones are never opened.
const FILE_EXTENSIONS: &[&str] = &["pbix", "pbit", "bim", "vpax", "abf"];
const ITEM_EXTENSIONS: &[&str] = &["Report", "SemanticModel", "Dataset"];
const MODEL_MARKS: &[&str] = &[
    "definition.pbism",
    "definition.pbidataset",
    "model.tmdl",
    "database.tmdl",
];
pub(super) const REPORT_MARK: &str = "definition.pbir";

type Entries = [(String, EntryKind)];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    Model,
    Report,
}

/// A report folder or a model folder.
#[derive(Debug, Clone)]
pub(super) struct Item {
    pub kind: ItemKind,
    pub path: String,
    pub name: String,
    /// Its display name and logical id in Fabric.
    pub ids: Vec<String>,
    /// How a report names its model.
    pub connection: Connection,
    /// The `byPath` is absolute, which Power BI refuses.
    pub is_absolute: bool,
}

/// Whether a file of this name defines the folder that it lies in.
pub(in crate::read) fn is_item_file(name: &str) -> bool {
    [REPORT_MARK, "definition.pbism", "definition.pbidataset"]
        .iter()
        .any(|mark| mark.eq_ignore_ascii_case(name))
}

/// The name of the item in `folder`, if the folder's own name gives one.
pub(in crate::read) fn item_name(folder: &str) -> Option<&str> {
    path::has_extension(folder, ITEM_EXTENSIONS).then(|| path::stem(folder))
}

impl Item {
    /// The item that a folder with these entries is, if it is one.
    pub fn of(store: &Store, folder: &str, entries: &Entries) -> Option<Self> {
        let entry = |name: &str| {
            entries
                .iter()
                .find(|(entry, _)| entry.eq_ignore_ascii_case(name))
        };
        let has = |name: &str| entry(name).is_some();
        let is_model_folder = path::has_extension(folder, &ITEM_EXTENSIONS[1..]);
        let kind = if has(REPORT_MARK)
            || (path::has_extension(folder, &["Report"])
                && (has("report.json") || has("definition")))
        {
            ItemKind::Report
        } else if MODEL_MARKS.iter().any(|mark| has(mark))
            || (is_model_folder && (has("model.bim") || has("definition")))
        {
            ItemKind::Model
        } else {
            return None;
        };
        let mut item = Self {
            kind,
            path: folder.to_owned(),
            name: String::new(),
            ids: Vec::new(),
            connection: Connection::None,
            is_absolute: false,
        };
        // What fails here is reported when the item itself is read.
        let text = |name| {
            let (name, _) = entry(name).filter(|(_, kind)| *kind == EntryKind::File)?;
            store.text(&path::join(folder, name)).ok()
        };
        for text in [
            ".platform",
            "item.metadata.json",
            "item.config.json",
            REPORT_MARK,
        ]
        .into_iter()
        .filter_map(text)
        {
            if let Ok(document) = Document::parse(&text) {
                item.take_from(document.root());
            }
        }
        match item_name(folder) {
            Some(name) => item.name = name.to_owned(),
            None if item.name.is_empty() => {
                item.name = path::file_name(folder).trim_end_matches(".zip").to_owned()
            }
            None => {}
        }
        Some(item)
    }

    fn take_from(&mut self, root: Json) {
        let name = root.get("metadata").or(root).get("displayName").str();
        let id = root.get("config").or(root).get("logicalId").str();
        // Desktop writes an id of zeros until the item has been in Fabric.
        let id = id.filter(|id| id.contains(|digit| !matches!(digit, '0' | '-')));
        self.name.extend(name.filter(|_| self.name.is_empty()));
        self.ids
            .extend([name, id].into_iter().flatten().map(str::to_owned));
        let reference = root.get("datasetReference");
        if let Some(relative) = reference.at(&["byPath", "path"]).str() {
            self.is_absolute = path::is_absolute(relative);
            let target = if self.is_absolute {
                relative.replace('\\', "/")
            } else {
                path::resolve(&self.path, relative)
            };
            self.connection = Connection::Local(target);
        } else if reference.get("byConnection").is_object() {
            self.connection = Connection::Live(connection::live(reference.get("byConnection")));
        }
    }

    /// Where this report's relative `byPath` leads.
    pub fn by_path(&self) -> Option<&str> {
        match &self.connection {
            Connection::Local(target) if !self.is_absolute => Some(target),
            _ => None,
        }
    }

    /// Whether this report says that it reads `model`.
    pub fn reads(&self, model: &Self) -> bool {
        match &self.connection {
            Connection::Live(live) => live.names(&model.identity()),
            _ => self
                .by_path()
                .is_some_and(|target| same_name(target, &model.path)),
        }
    }

    /// A model with nothing but this item's names.
    fn identity(&self) -> Model {
        Model {
            name: self.name.clone(),
            path: self.path.clone(),
            remote_ids: self.ids.clone(),
            ..Model::default()
        }
    }
}

/// What a folder holds, at any depth or among its own entries.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub items: Vec<Item>,
    pub files: Vec<String>,
    /// A `.pbip` file was seen, so whole projects were given.
    pub has_shortcut: bool,
    /// Folders and links that may hold something, and why each was not read.
    pub skipped: Vec<(String, Error)>,
}

impl Found {
    /// Searches `root`, down to `depth` levels of folders.
    pub fn search(store: &Store, root: &str, depth: usize) -> Result<Self> {
        let (mut found, mut walk) = (Self::default(), Walk::default());
        let mut pending = vec![(String::new(), 0)];
        while let Some((inner, level)) = pending.pop() {
            let folder = path::resolve(root, &inner);
            let entries = match walk.list(store, root, &inner) {
                Ok(entries) => entries,
                Err(error) if level == 0 || error.code() == ErrorCode::TooLarge => {
                    return Err(error);
                }
                Err(error) => {
                    found.skipped.push((folder, error));
                    continue;
                }
            };
            if let Some(item) = Item::of(store, &folder, &entries) {
                found.items.push(item);
                continue;
            }
            for (name, kind) in entries.iter().filter(|_| level < depth).rev() {
                let is_file = path::has_extension(name, FILE_EXTENSIONS);
                match kind {
                    EntryKind::Folder
                        if matches!(name.as_str(), ".git" | ".pbi" | "node_modules") => {}
                    EntryKind::Folder => pending.push((path::join(&inner, name), level + 1)),
                    EntryKind::File if is_file => found.files.push(path::join(&folder, name)),
                    EntryKind::File => found.has_shortcut |= path::has_extension(name, &["pbip"]),
                    EntryKind::Link if is_file || item_name(name).is_some() => {
                        found
                            .skipped
                            .push((path::join(&folder, name), refusal::link()));
                    }
                    EntryKind::Link => {}
                }
            }
        }
        found.files.sort();
        Ok(found)
    }

    pub fn of_kind(&self, kind: ItemKind) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.kind == kind)
    }
}

/// The item at `target`, if it can be reached from `boundary` without leaving it or following a link.
pub(super) fn reach(store: &Store, boundary: &str, target: &str) -> Option<Item> {
    let mut folder = boundary.to_owned();
    for part in path::below(boundary, target)?
        .split('/')
        .filter(|part| !part.is_empty())
    {
        let mut entries = store.list(&folder).ok()?;
        entries.retain(|(name, kind)| *kind == EntryKind::Folder && same_name(name, part));
        let (name, _) = entries
            .iter()
            .find(|(name, _)| name == part)
            .or(entries.first())?;
        folder = path::join(&folder, name);
    }
    Item::of(store, &folder, &store.list(&folder).ok()?)
}
