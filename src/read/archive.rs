//! A ZIP file, whose members are named as paths below the file's own.

use std::io::{BufReader, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::source::read_at_most;
use super::{EntryKind, ReadSeek, Tree, path};
use crate::error::{Error, ErrorCode, Result};
use crate::model::DataLocation;
use crate::{limits, text};

/// An open ZIP.
pub(super) struct Archive<'a> {
    pub path: String,
    zip: ZipArchive<BufReader<Box<dyn ReadSeek + 'a>>>,
    members: Tree<Member>,
}

/// What the ZIP's directory says of one file.
#[derive(Clone, Copy)]
pub(super) struct Member {
    index: usize,
    /// Where its header starts in the ZIP.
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
            ZipError::UnsupportedArchive(_) => unsupported_zip(),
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
            let utf8_name = str::from_utf8(entry.name_raw()).map(Into::into);
            let Ok(name) = utf8_name.or_else(|_| entry.name()) else {
                continue;
            };

            if let Some(name) = normalised_name(&name) {
                let member = Member {
                    index,
                    offset: entry.header_start(),
                    size: entry.size(),
                    is_link: entry.is_symlink(),
                };
                members.insert(&path::join(path, &name), member);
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
        for (name, kind) in &mut entries {
            if *kind == EntryKind::File
                && self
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

        // Asking for one byte more reaches the end, where the checksum is compared.
        match read_at_most(file, member.size + 1) {
            Ok(bytes) if bytes.len() as u64 == member.size => Ok(bytes),
            _ => Err(Error::damaged("It does not match its ZIP checksum")),
        }
    }

    /// Up to `max_len` bytes from the start of a member.
    pub fn head(&mut self, path: &str, max_len: u64) -> Result<Vec<u8>> {
        let member = self.member(path)?;
        let file = self.zip.by_index(member.index).map_err(member_error)?;
        Ok(read_at_most(file, max_len)?)
    }

    /// Where a member's packed bytes lie in the file.
    pub fn locate(&mut self, path: &str) -> Result<DataLocation> {
        let file = self
            .zip
            .by_index_raw(self.member(path)?.index)
            .map_err(member_error)?;
        let deflated = file.compression() == CompressionMethod::Deflated;
        if file.encrypted() || !(deflated || file.compression() == CompressionMethod::Stored) {
            return Err(unsupported_zip());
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

/// A member's name with `/` between its parts. None for a folder, and for a name that leads out of
/// the ZIP.
fn normalised_name(name: &str) -> Option<String> {
    let parts: Vec<_> = name
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let is_folder = parts.is_empty() || name.ends_with(['/', '\\']);
    if is_folder || parts.contains(&"..") {
        return None;
    }
    Some(parts.join("/"))
}

/// The number of members that a ZIP64 end record claims, or 0 if there is no such record. A plain
/// ZIP counts in 16 bits, so it cannot exceed the limit.
fn claimed_members(file: &mut dyn ReadSeek) -> Result<u64> {
    const TAIL_BYTES: u64 = 1 << 10;
    const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
    const RECORD_SIGNATURE: &[u8] = b"PK\x06\x06";
    const COUNT_OFFSET: usize = 32;

    let size = file.seek(SeekFrom::End(0))?;
    file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
    let tail = read_at_most(file, TAIL_BYTES)?;

    let locator = memchr::memmem::rfind(&tail, LOCATOR_SIGNATURE).unwrap_or(0);
    let record = memchr::memmem::rfind(&tail[..locator], RECORD_SIGNATURE);
    let count = record.and_then(|start| tail.get(start + COUNT_OFFSET..)?.first_chunk());
    Ok(count.map_or(0, |count| u64::from_le_bytes(*count)))
}

fn member_error(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => Error::damaged("Its ZIP header is damaged"),
        _ => unsupported_zip(),
    }
}

fn unsupported_zip() -> Error {
    Error::new(
        ErrorCode::Unsupported,
        "It is zipped with a password, in several volumes or by an unsupported_zip method. \
         Unzip it and open what is inside, or save it again in Power BI Desktop.",
    )
}

fn no_directory() -> Error {
    Error::new(
        ErrorCode::Truncated,
        "Its ZIP directory is missing or unreadable: the file is truncated or damaged. \
         Download or copy it again.",
    )
}
