//! The files that JavaScript hands over: blobs in a browser, and in Node bytes or paths.

use std::io;

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync};

use super::convert::io_error;
use super::disk::Disk;
use super::ranges::Ranges;
use crate::read::{EntryKind, FileSource, ReadSeek, Tree};

#[wasm_bindgen(typescript_custom_section)]
const FILE_REF: &str =
    "export interface FileRef { path: string; blob?: Blob; bytes?: Uint8Array; }";

/// A file with its content, or without: then `path` is on Node's disk.
#[derive(serde::Deserialize)]
pub(super) struct FileRef {
    path: String,
    #[serde(default, with = "serde_wasm_bindgen::preserve")]
    blob: JsValue,
    #[serde(default, with = "serde_wasm_bindgen::preserve")]
    bytes: JsValue,
}

enum Content {
    Blob(Blob),
    Bytes(Uint8Array),
}

#[derive(Default)]
pub(super) struct Files {
    given: Tree<Content>,
    disk: Option<Disk>,
}

impl Files {
    pub fn new(disk: Option<&Disk>) -> Self {
        Self {
            given: Tree::default(),
            disk: disk.map(|disk| JsValue::clone(disk).unchecked_into()),
        }
    }

    /// Takes files in, and gives the paths to open: each loose file, and each outermost folder.
    pub fn add(&mut self, files: Vec<FileRef>) -> Vec<String> {
        let mut roots: Vec<String> = Vec::new();
        let mut taken = foldhash::HashMap::default();
        for FileRef { path, blob, bytes } in files {
            let content = blob
                .dyn_into()
                .map(Content::Blob)
                .or_else(|_| bytes.dyn_into().map(Content::Bytes));
            let root = match (content, &self.disk) {
                (Ok(content), _) => {
                    let path = path.replace('\\', "/");
                    let path = path.trim_start_matches("./").trim_start_matches('/');
                    let (name, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
                    let root: &mut String = taken
                        .entry(name.to_owned())
                        .or_insert_with(|| self.free_root(name));
                    // Two loose files can have one name, too.
                    if rest.is_empty() {
                        *root = self.free_root(name);
                    }
                    self.given.insert(&format!("{root}{rest}"), content);
                    root.clone()
                }
                (Err(_), Some(disk)) => disk.portable(&path),
                (Err(_), None) => path,
            };
            if !roots.contains(&root) {
                roots.push(root);
            }
        }
        roots
    }

    /// `name`, in a numbered folder if it is in use: the published version is mostly called as the new one is.
    fn free_root(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("({number})/{name}"));
        std::iter::once(name.to_owned())
            .chain(numbered)
            .find(|root| self.given.kind(root).is_err())
            .unwrap_or_default()
    }

    /// Node's disk, for a path that is not among the files given.
    fn disk_for(&self, path: &str) -> Option<&Disk> {
        self.disk
            .as_ref()
            .filter(|_| self.given.kind(path).is_err())
    }
}

impl FileSource for Files {
    fn kind(&self, path: &str) -> io::Result<EntryKind> {
        self.disk_for(path)
            .map_or_else(|| self.given.kind(path), |disk| disk.kind(path))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(String, EntryKind)>> {
        self.disk_for(folder)
            .map_or_else(|| Ok(self.given.list(folder)), |disk| disk.list(folder))
    }

    fn folder_name(&self, folder: &str) -> Option<String> {
        Some(
            self.disk_for(folder)?
                .canonical(folder)
                .ok()?
                .rsplit('/')
                .next()?
                .to_owned(),
        )
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + '_>> {
        if let Some(disk) = self.disk_for(path) {
            return disk.open(path);
        }
        let content = self.given.get(path)?;
        let length = match content {
            Content::Blob(blob) => blob.size() as u64,
            Content::Bytes(bytes) => bytes.length().into(),
        };
        Ok(Box::new(Ranges::new(length, |offset, into: &mut [u8]| {
            let range = content
                .range(offset, offset + into.len() as u64)
                .map_err(io_error)?;
            if range.length() as usize != into.len() {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            range.copy_to(into);
            Ok(())
        })))
    }
}

impl Content {
    fn range(&self, start: u64, end: u64) -> Result<Uint8Array, JsValue> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.subarray(start as u32, end as u32)),
            Self::Blob(blob) => {
                let slice = blob.slice_with_f64_and_f64(start as f64, end as f64)?;
                Ok(Uint8Array::new(
                    &FileReaderSync::new()?.read_as_array_buffer(&slice)?.into(),
                ))
            }
        }
    }
}
