//! The backup container: a header, files back to back, a log that names them and a directory that places them.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;

use super::stream::{PART, Stream, UNCOMPRESSED};
use super::xml::{self, Element};
use super::xpress8;
use crate::error::{Error, ErrorCode, Result};
use crate::{limits, text};

const PAGE: u64 = 4096;
/// The start of the backup, which is kept because the database's own XML lies in it.
const HEAD_BYTES: u64 = 64 << 10;
/// How much is kept before the directory when reading forward. The metadata and the log are nearly always in it.
const TAIL_BYTES: u64 = 16 << 20;
/// Up to this length, decoding everything is as quick as walking backwards, and verifies the checksum as well.
const SHORT_BYTES: u64 = 32 << 20;
const TRAILER_BYTES: u64 = 4;
const METADATA: &str = "metadata.sqlitedb";

/// One file of the backup.
#[derive(Debug, Clone)]
pub(crate) struct File {
    /// Its place in the backup, without any trailer.
    pub stored: Range<u64>,
    /// Its length when unpacked.
    pub len: u64,
}

/// The files, by their paths inside the database's folder.
#[derive(Default)]
pub(crate) struct Files(HashMap<Box<str>, File>);

impl Files {
    pub fn get(&self, folder: &str, name: &str) -> Option<&File> {
        self.0.get([folder, "\\", name].concat().as_str())
    }
}

struct Header {
    directory: Range<u64>,
    /// Each file ends in a checksum. The ZIP's own covers the same bytes.
    trailers: bool,
    /// Each file but the log is compressed with XPress8.
    compressed: bool,
}

impl Header {
    fn parse(page: &[u8]) -> Result<Self> {
        let xml = xml::to_utf8(&page[2 * UNCOMPRESSED.chars().count()..]);
        let flag = |name| Element::named(name).is_true(&xml);
        if flag("EncryptionFlag") {
            let message =
                format!("{PART} is an encrypted backup. Back it up again without a password.");
            return Err(Error::new(ErrorCode::Encrypted, message));
        }
        let [offset, size] =
            ["m_cbOffsetHeader", "DataSize"].map(|name| Element::named(name).number(&xml));
        let directory = span(offset, size).ok_or_else(|| damaged("its header cannot be read"))?;
        Ok(Self {
            directory,
            trailers: flag("ErrorCode"),
            compressed: flag("ApplyCompression"),
        })
    }
}

/// An open backup.
pub(crate) struct Container<'a> {
    stream: Stream<'a>,
    header: Header,
    head: Vec<u8>,
}

/// What describes the model.
pub(crate) struct Catalogue<'a> {
    pub files: Files,
    pub compatibility_level: Option<u32>,
    /// A SQLite database.
    pub metadata: Cow<'a, [u8]>,
}

impl<'a> Container<'a> {
    pub(super) fn open(mut stream: Stream<'a>) -> Result<Self> {
        let header = Header::parse(&stream.read(0..PAGE)?)?;
        stream.expect(
            header.directory.end,
            header.directory.start.saturating_sub(TAIL_BYTES),
        )?;
        let head = stream
            .read(0..HEAD_BYTES.min(header.directory.end))?
            .into_owned();
        Ok(Self {
            stream,
            header,
            head,
        })
    }

    /// Reads the catalogue, and says whether every byte was read and verified on the way.
    ///
    /// Unless `whole` is asked for, only the end of a long backup is read.
    pub fn catalogue(&mut self, whole: bool) -> Result<(Catalogue<'_>, bool)> {
        let end = self.header.directory.end;
        let whole = whole || end <= SHORT_BYTES;
        if !whole {
            // Power BI pads the directory to a whole page, and other writers do not.
            self.stream.start_walking([end.next_multiple_of(PAGE), end]);
        }
        if !self.stream.skips() {
            self.stream
                .reserve(end.min(SHORT_BYTES).next_multiple_of(PAGE) as usize);
        }
        let catalogue = match self.read_catalogue() {
            // The stream is laid out in another way, or is damaged. Going forward tells which.
            Err(_) if self.stream.stop_walking() => self.read_catalogue(),
            result => result,
        };
        let whole = whole || !self.stream.skips();
        self.stream.stop_walking();
        let (mut catalogue, in_stream) = catalogue?;
        if whole {
            self.stream.verify()?;
        }
        if let Some(metadata) = in_stream {
            catalogue.metadata = self.read(&metadata)?;
        }
        Ok((catalogue, whole))
    }

    /// The content of a file. Files are quickest to read in the order in which they are stored.
    pub fn read(&mut self, file: &File) -> Result<Cow<'_, [u8]>> {
        within_limit(file.len)?;
        let compressed = self.header.compressed;
        unpack(self.bytes(file.stored.clone())?, file, compressed)
    }

    /// The first `len` bytes of a file, or all of a shorter one. It may give more.
    pub fn read_start(&mut self, file: &File, len: u64) -> Result<Cow<'_, [u8]>> {
        if self.header.compressed {
            return self.read(file);
        }
        self.bytes(file.stored.start..file.stored.end.min(file.stored.start.saturating_add(len)))
    }

    fn bytes(&mut self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        within_limit(range.end - range.start)?;
        if range.end <= self.head.len() as u64 {
            return Ok(self.head[range.start as usize..range.end as usize].into());
        }
        self.stream.read(range)
    }

    /// Metadata that the stream holds on to is not copied. Its file is given instead.
    fn read_catalogue(&mut self) -> Result<(Catalogue<'static>, Option<File>)> {
        let is_held = self.stream.holds_what_it_decodes();
        let directory = xml::to_utf8(&self.bytes(self.header.directory.clone())?);
        let places = places(&directory, &self.header)
            .ok_or_else(|| damaged("its directory cannot be read"))?;
        let log_place = places
            .last()
            .ok_or_else(|| damaged("its directory is empty"))?
            .1
            .clone();
        // The metadata lies just before the log, and one walk for both is half the work of two.
        let before_log = places
            .iter()
            .rev()
            .nth(1)
            .map_or(log_place.start, |(_, place)| place.start);
        let together =
            before_log <= log_place.start && log_place.end - before_log <= limits::WALK_RANGE_BYTES;
        let tail_start = if together {
            before_log
        } else {
            log_place.start
        };
        let tail = self.bytes(tail_start..log_place.end)?;
        let in_tail = |range: &Range<u64>| {
            let offset = |position: u64| usize::try_from(position.checked_sub(tail_start)?).ok();
            tail.get(offset(range.start)?..offset(range.end)?)
        };
        let log = xml::to_utf8(in_tail(&log_place).unwrap_or_default());
        let (files, database) = files(&log, places.into_iter().collect())?;
        let metadata = files
            .0
            .get(METADATA)
            .ok_or_else(|| damaged("its metadata is missing"))?;
        within_limit(metadata.len)?;
        let in_stream = is_held.then(|| metadata.clone());
        let metadata = if is_held {
            Cow::default()
        } else if let Some(stored) = in_tail(&metadata.stored) {
            unpack(stored.to_vec().into(), metadata, self.header.compressed)?
        } else {
            self.read(metadata)?.into_owned().into()
        };
        let database = database
            .map(|file| self.read(&file).map(|bytes| xml::to_utf8(&bytes)))
            .transpose()?;
        let compatibility_level =
            database.and_then(|xml| xml::prefixed_number(&xml, "CompatibilityLevel"));
        Ok((
            Catalogue {
                files,
                compatibility_level,
                metadata,
            },
            in_stream,
        ))
    }
}

/// The key and the place of each file, in the directory's order.
fn places<'a>(directory: &'a [u8], header: &Header) -> Option<Vec<(Cow<'a, str>, Range<u64>)>> {
    // Finding both ends just where the header says also proves that a walk knew its place in the stream.
    let last = directory
        .iter()
        .rposition(|byte| *byte != 0 && !byte.is_ascii_whitespace())?;
    if !directory.starts_with(b"<") || !directory[..=last].ends_with(b"</VirtualDirectory>") {
        return None;
    }
    let trailer = if header.trailers { TRAILER_BYTES } else { 0 };
    let [entry, key, offset, size] =
        ["BackupFile", "Path", "m_cbOffsetHeader", "Size"].map(Element::named);
    let place = |entry| {
        let place = span(
            offset.number(entry),
            size.number(entry).map(|size| size.saturating_sub(trailer)),
        )?;
        (place.end <= header.directory.end).then_some((key.text(entry)?, place))
    };
    entry.all(directory).map(place).collect()
}

/// The files in the database's folder, and the database's own XML, which lies beside that folder.
fn files(log: &[u8], places: HashMap<Cow<str>, Range<u64>>) -> Result<(Files, Option<File>)> {
    let [entry, path, key, size] =
        ["BackupFile", "Path", "StoragePath", "Size"].map(Element::named);
    let file = |entry| {
        let stored = places.get(&key.text(entry)?)?.clone();
        Some((
            path.text(entry)?,
            File {
                len: size.number(entry).unwrap_or(stored.end - stored.start),
                stored,
            },
        ))
    };
    let listed: Vec<_> = entry.all(log).filter_map(file).collect();
    let Some(folder) = listed
        .iter()
        .rev()
        .find_map(|(path, _)| path.strip_suffix(METADATA))
    else {
        if !listed
            .iter()
            .any(|(path, _)| path.ends_with(".dim.xml") || path.ends_with(".cub.xml"))
        {
            return Err(damaged("its metadata is missing"));
        }
        let cause = format!("{PART} is too old: it is from before compatibility level 1200");
        let message = format!("{cause}. Open the file in Power BI Desktop and save it again.");
        return Err(Error::new(ErrorCode::Unsupported, message));
    };
    let database = listed
        .iter()
        .find(|(path, _)| path.ends_with(".db.xml"))
        .map(|(_, file)| file.clone());
    let inside = listed
        .iter()
        .filter_map(|(path, file)| Some((path.strip_prefix(folder)?.into(), file.clone())));
    Ok((Files(inside.collect()), database))
}

fn unpack<'a>(stored: Cow<'a, [u8]>, file: &File, compressed: bool) -> Result<Cow<'a, [u8]>> {
    if !compressed {
        return Ok(stored);
    }
    let unpacked = xpress8::decode(&stored, file.len as usize);
    unpacked
        .map(Cow::Owned)
        .ok_or_else(|| damaged("one of its files cannot be unpacked"))
}

fn span(start: Option<u64>, len: Option<u64>) -> Option<Range<u64>> {
    Some(start?..start?.checked_add(len?)?)
}

fn within_limit(len: u64) -> Result<()> {
    if len > limits::PART_BYTES {
        return Err(Error::too_large(
            "A file inside the data model",
            text::bytes(limits::PART_BYTES),
        ));
    }
    Ok(())
}

fn damaged(fault: &str) -> Error {
    Error::damaged(format!("{PART} is damaged: {fault}"))
}
