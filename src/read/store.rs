//! One way to read a tree of files, whether it lies in a file source or in a ZIP.

use std::cell::RefCell;
use std::io::SeekFrom;
use std::sync::atomic::{AtomicU64, Ordering};

use super::archive::Archive;
use super::datamodel::{self, Backup};
use super::source::take;
use super::{EntryKind, FileSource, Phase, Progress, ReadOptions, encoding, path, refusal};
use crate::error::{Error, Result};
use crate::model::DataLocation;
use crate::{limits, text};

pub(super) struct Store<'a> {
    pub files: &'a dyn FileSource,
    pub options: ReadOptions<'a>,
    /// Bytes of text that may still be read, from all the inputs together.
    pub budget: &'a AtomicU64,
    archive: Option<RefCell<Archive<'a>>>,
}

impl<'a> Store<'a> {
    pub fn new(files: &'a dyn FileSource, options: ReadOptions<'a>, budget: &'a AtomicU64) -> Self {
        Self {
            files,
            options,
            budget,
            archive: None,
        }
    }

    /// The store of a ZIP's members.
    pub fn inside(&self, archive: Archive<'a>) -> Self {
        Self {
            archive: Some(RefCell::new(archive)),
            ..*self
        }
    }

    pub fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    pub fn announce(&self, phase: Phase, file: &str) {
        (self.options.progress)(Progress {
            phase,
            file: path::file_name(file).to_owned(),
            fraction: None,
        });
    }

    /// What lies directly in a folder, by name, without what other programs leave there.
    pub fn list(&self, folder: &str) -> Result<Vec<(String, EntryKind)>> {
        let mut entries = match &self.archive {
            Some(archive) => archive.borrow().list(folder),
            None => self.files.list(folder)?,
        };
        entries.retain(|(name, _)| {
            !name.starts_with("._") && !name.starts_with("~$") && name != "__MACOSX"
        });
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(entries)
    }

    pub fn size(&self, path: &str) -> Result<u64> {
        match &self.archive {
            Some(archive) => Ok(archive.borrow().member(path)?.size),
            None => Ok(self.files.open(path)?.seek(SeekFrom::End(0))?),
        }
    }

    /// Reading in order of this number never goes back in a ZIP, which is slow in a browser.
    pub fn offset(&self, path: &str) -> u64 {
        let member = self
            .archive
            .as_ref()
            .and_then(|archive| archive.borrow().member(path).ok());
        member.map_or(0, |member| member.offset)
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        if let Some(archive) = &self.archive {
            let member = archive.borrow().member(path)?;
            self.spend(member.size)?;
            return archive.borrow_mut().read(member);
        }
        let mut file = self.files.open(path)?;
        let size = file.seek(SeekFrom::End(0))?;
        self.spend(size)?;
        file.rewind()?;
        Ok(take(file, size)?)
    }

    /// Up to `most` bytes from the start of a file. A ZIP's checksum covers the whole, so it is not verified.
    pub fn head(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        match &self.archive {
            Some(archive) => archive.borrow_mut().head(path, most),
            None => Ok(take(self.files.open(path)?, most)?),
        }
    }

    pub fn text(&self, path: &str) -> Result<String> {
        let bytes = self.bytes(path)?;
        refusal::lfs_pointer(&bytes)?;
        Ok(encoding::decode(bytes))
    }

    /// Checks that a text part of this size may be unpacked.
    pub fn spend(&self, size: u64) -> Result<()> {
        if size > limits::PART_BYTES {
            return Err(Error::too_large("It", text::bytes(limits::PART_BYTES)));
        }
        let left = self
            .budget
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
                left.checked_sub(size)
            });
        left.map(drop).map_err(|_| {
            Error::too_large(
                "The text of all the open files",
                text::bytes(limits::WORKSPACE_TEXT_BYTES),
            )
        })
    }

    /// Reads a `DataModel`, an `.abf` or a project's cache.
    pub fn backup(&self, path: &str) -> Result<Backup> {
        let location = self.locate(path)?;
        let mut file = self.files.open(&location.file)?;
        datamodel::read(&mut *file, location, self.options)
    }

    fn locate(&self, path: &str) -> Result<DataLocation> {
        match &self.archive {
            Some(archive) => archive.borrow_mut().locate(path),
            None => Ok(DataLocation {
                file: path.to_owned(),
                len: self.size(path)?,
                ..DataLocation::default()
            }),
        }
    }
}
