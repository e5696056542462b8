//! A ZIP file, whose members are named as paths below the file's own.

use std::io::{BufReader, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::source::take;
use super::{EntryKind, ReadSeek, Tree, path};
use crate::error::{Error, ErrorCode, Result};
use crate::model::DataLocation;
use crate::{limits, text};

pub(super) struct Archive<'a> {
    pub path: String,
    zip: ZipArchive<BufReader<Box<dyn ReadSeek + 'a>>>,
    members: Tree<Member>,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    index: usize,
    pub offset: u64,
    /// Unpacked, as the directory claims.
    pub size: u64,
    is_link: bool,
}

impl<'a> Archive<'a> {
    pub fn open(mut file: Box<dyn ReadSeek + 'a>, path: &str) -> Result<Self> {
        let too_many = || Error::too_large("The ZIP", text::count(limits::FILES, "member"));
        if claimed_members(&mut file)? > limits::FILES as u64 {
            return Err(too_many());
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| match error {
            ZipError::UnsupportedArchive(_) => unusual(),
            ZipError::Io(error) => error.into(),
            _ => no_directory(),
        })?;
        // A package that is cut short can end in the directory of a ZIP that it holds.
        if zip.offset() > 0 {
            return Err(no_directory());
        }
        if zip.len() > limits::FILES {
            return Err(too_many());
        }
        let mut members = Tree::default();
        for index in 0..zip.len() {
            let Ok(entry) = zip.by_index_data(index) else {
                continue;
            };
            // Windows and macOS write UTF-8 names without the flag that says so.
            let raw = std::str::from_utf8(entry.name_raw()).map(Into::into);
            let Ok(name) = raw.or_else(|_| entry.name()) else {
                continue;
            };
            let parts: Vec<_> = name
                .split(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "."))
                .collect();
            if !name.ends_with(['/', '\\']) && !parts.is_empty() && !parts.contains(&"..") {
                let (offset, size, is_link) =
                    (entry.header_start(), entry.size(), entry.is_symlink());
                members.insert(
                    &path::join(path, &parts.join("/")),
                    Member {
                        index,
                        offset,
                        size,
                        is_link,
                    },
                );
            }
        }
        Ok(Self {
            path: path.to_owned(),
            zip,
            members,
        })
    }

    pub fn member(&self, path: &str) -> Result<Member> {
        Ok(*self.members.get(path)?)
    }

    pub fn list(&self, folder: &str) -> Vec<(String, EntryKind)> {
        let mut entries = self.members.list(folder);
        for (name, kind) in entries
            .iter_mut()
            .filter(|(_, kind)| *kind == EntryKind::File)
        {
            if self
                .member(&path::join(folder, name))
                .is_ok_and(|member| member.is_link)
            {
                *kind = EntryKind::Link;
            }
        }
        entries
    }

    /// Unpacks a member, whose size the caller has checked, and verifies its checksum.
    pub fn read(&mut self, member: Member) -> Result<Vec<u8>> {
        let file = self.zip.by_index(member.index).map_err(member_error)?;
        match take(file, member.size + 1) {
            Ok(bytes) if bytes.len() as u64 == member.size => Ok(bytes),
            _ => Err(Error::damaged("It does not match its ZIP checksum")),
        }
    }

    pub fn head(&mut self, path: &str, most: u64) -> Result<Vec<u8>> {
        Ok(take(
            self.zip
                .by_index(self.member(path)?.index)
                .map_err(member_error)?,
            most,
        )?)
    }

    /// Where a member's packed bytes lie in the file.
    pub fn locate(&mut self, path: &str) -> Result<DataLocation> {
        let file = self
            .zip
            .by_index_raw(self.member(path)?.index)
            .map_err(member_error)?;
        let deflated = file.compression() == CompressionMethod::Deflated;
        if file.encrypted() || !(deflated || file.compression() == CompressionMethod::Stored) {
            return Err(unusual());
        }
        Ok(DataLocation {
            file: self.path.clone(),
            member: path::below(&self.path, path).map(str::to_owned),
            start: file.data_start().unwrap_or_default(),
            len: file.compressed_size(),
            deflated,
            crc32: Some(file.crc32()),
        })
    }
}

/// The count in a ZIP64 end record, if there is one. A plain ZIP cannot claim more than the limit.
fn claimed_members(file: &mut dyn ReadSeek) -> Result<u64> {
    const TAIL: u64 = 1 << 10;
    let size = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL)))?;
    let tail = take(file, TAIL)?;
    let locator = memchr::memmem::rfind(&tail, b"PK\x06\x07").unwrap_or(0);
    let record = memchr::memmem::rfind(&tail[..locator], b"PK\x06\x06");
    let count = record.and_then(|at| tail.get(at + 32..)?.first_chunk());
    Ok(count.map_or(0, |count| u64::from_le_bytes(*count)))
}

fn member_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => Error::damaged("Its ZIP header is damaged"),
        _ => unusual(),
    }
}

fn unusual() -> Error {
    Error::new(
        ErrorCode::Unsupported,
        "It is zipped with a password, in several volumes or by an unusual method. \
         Unzip it and open what is inside, or save it again in Power BI Desktop.",
    )
}

fn no_directory() -> Error {
    Error::new(
        ErrorCode::Truncated,
        "Its ZIP directory is missing or unreadable: the file is truncated or damaged. Download or copy it again.",
    )
}
