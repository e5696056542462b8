//! Gives ranges of the decoded backup, whichever way it is stored, without holding it whole.

mod buffer;
mod chunks;
mod forward;
mod member;
mod walk;
mod window;

use std::borrow::Cow;
use std::ops::Range;

use self::chunks::Chunks;
use self::forward::Forward;
use self::member::Member;
use self::walk::Walk;
use super::cursor::Cursor;
use super::xpress9::Fault;
use crate::error::{Error, ErrorCode, Result};
use crate::model::DataLocation;
use crate::read::ReadSeek;
use crate::{limits, text};

/// How messages name the backup.
pub(super) const PART: &str = "The data model";
/// Bytes of a stream's start that tell its kind.
pub(crate) const SIGNATURE_BYTES: usize = 102;

pub(super) const SINGLE_THREADED: &str = "This backup was created using XPress9 compression.\0";
pub(super) const MULTI_THREADED: &str = "This backup was created using multithreaded XPrs9.\0";
pub(super) const UNCOMPRESSED: &str = "\u{feff}STREAM_STORAGE_SIGNATURE_)!@#$%^&*(";
/// After the multi-threaded signature. The blocks themselves say where a group starts, so it goes unread.
const GROUP_HEADER_BYTES: u64 = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Uncompressed,
    Xpress9 { first_chunk: u64 },
}

impl Kind {
    pub fn of(head: &[u8]) -> Option<Self> {
        let starts = |text: &str| {
            let mut head = head.iter().copied();
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .all(|byte| head.next() == Some(byte))
        };
        let after_signature = SIGNATURE_BYTES as u64;
        [
            (UNCOMPRESSED, Self::Uncompressed),
            (
                SINGLE_THREADED,
                Self::Xpress9 {
                    first_chunk: after_signature,
                },
            ),
            (
                MULTI_THREADED,
                Self::Xpress9 {
                    first_chunk: after_signature + GROUP_HEADER_BYTES,
                },
            ),
        ]
        .into_iter()
        .find_map(|(signature, kind)| starts(signature).then_some(kind))
    }
}

pub(super) struct Stream<'a> {
    member: Member<'a>,
    stored_len: u64,
    kind: Kind,
    forward: Option<Forward>,
    walk: Option<Walk>,
    /// About how long the decoded backup is, for progress.
    len: u64,
    /// Bytes from here on are likely to be read again, so going forward holds on to them.
    keep_from: u64,
    progress: &'a dyn Fn(f64),
}

impl<'a> Stream<'a> {
    pub fn open(
        file: &'a mut dyn ReadSeek,
        location: &'a DataLocation,
        progress: &'a dyn Fn(f64),
    ) -> Result<Self> {
        let mut member = Member::new(file, location)?;
        let head = member.read(0..SIGNATURE_BYTES as u64, 0)?;
        let kind = match Kind::of(head) {
            Some(kind) => kind,
            None if head.len() < SIGNATURE_BYTES => return Err(Error::truncated(PART)),
            None => {
                let cause = format!(
                    "{PART} is damaged, or stored in a way that this version does not know"
                );
                let remedy =
                    "Save the file again in Power BI Desktop, or save it as a project (.pbip)";
                return Err(Error::new(
                    ErrorCode::Unsupported,
                    format!("{cause}. {remedy}."),
                ));
            }
        };
        let forward = match kind {
            Kind::Xpress9 { first_chunk } => Some(Forward::new(first_chunk)),
            Kind::Uncompressed => None,
        };
        let (stored_len, len, keep_from) = (location.len, u64::MAX, u64::MAX);
        Ok(Self {
            member,
            stored_len,
            kind,
            forward,
            walk: None,
            len,
            keep_from,
            progress,
        })
    }

    /// Says how long the backup claims to be, and which part of it will be read more than once.
    pub fn expect(&mut self, len: u64, keep_from: u64) -> Result<()> {
        (self.len, self.keep_from) = (len, keep_from);
        decoded_limit(len, self.stored_len)
    }

    /// Makes room for so many decoded bytes at once, so that none of them is moved later.
    pub fn reserve(&mut self, len: usize) {
        if let Some(forward) = &mut self.forward {
            forward.reserve(len);
        }
    }

    /// Whether the end of the backup is still in memory after [`Self::verify`].
    pub fn holds_what_it_decodes(&self) -> bool {
        self.walk.is_none() && self.forward.is_some()
    }

    /// Reads backwards from now on, if the stream allows it. `lengths` are as for [`Chunks::new`].
    pub fn start_walking(&mut self, lengths: [u64; 2]) -> bool {
        let Kind::Xpress9 { first_chunk } = self.kind else {
            return false;
        };
        self.walk = Chunks::new(&mut self.member, first_chunk, lengths).map(Walk::new);
        self.walk.is_some()
    }

    /// Reads forward from now on. Says whether that is a change.
    pub fn stop_walking(&mut self) -> bool {
        self.walk.take().is_some()
    }

    /// Whether ranges can be read without reading all that lies before them.
    pub fn skips(&self) -> bool {
        self.walk.is_some()
            || (self.kind == Kind::Uncompressed && self.member.stored_len().is_some())
    }

    pub fn read(&mut self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        let (len, wanted) = (self.len as f64, range.end - range.start);
        let report = self.progress;
        let bytes: Cow<_> = match (&mut self.walk, &mut self.forward) {
            (Some(walk), _) if wanted <= limits::WALK_RANGE_BYTES => walk
                .read(&mut self.member, range, &|at| report(1.0 - at as f64 / len))?
                .into(),
            (_, Some(forward)) => forward
                .read(&mut self.member, range, self.keep_from, &|at| {
                    report(at as f64 / len)
                })?
                .into(),
            (_, None) => self.member.read(range, self.keep_from)?.into(),
        };
        if (bytes.len() as u64) < wanted {
            Err(Error::truncated(PART))
        } else {
            Ok(bytes)
        }
    }

    /// Reads the rest of the member, and compares its checksum.
    pub fn verify(&mut self) -> Result<()> {
        self.member.verify(self.progress)
    }
}

/// The prefix of a chunk.
#[derive(Clone, Copy)]
struct ChunkLengths {
    raw: usize,
    packed: usize,
}

impl ChunkLengths {
    const BYTES: usize = 8;

    fn parse(bytes: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let (raw, packed) = cursor
            .u32()
            .zip(cursor.u32())
            .ok_or_else(|| Error::truncated(PART))?;
        // Bytes that do not compress grow by an eighth at most.
        if u64::from(raw) > limits::CHUNK_BYTES || u64::from(packed) > limits::CHUNK_BYTES / 4 * 5 {
            let limit = text::bytes(limits::CHUNK_BYTES);
            let what =
                format!("{PART} is damaged, or one of its chunks is over the limit of {limit}");
            return Err(Error::damaged(what));
        }
        Ok(Self {
            raw: raw as usize,
            packed: packed as usize,
        })
    }
}

/// A few bytes can claim to decode to terabytes. This bounds the time that is spent on believing them.
fn decoded_limit(decoded: u64, stored: u64) -> Result<()> {
    let limit = stored
        .saturating_mul(limits::MODEL_RATIO)
        .max(limits::MODEL_BYTES);
    if decoded > limit {
        Err(Error::too_large(
            format!("{PART}, unpacked,"),
            text::bytes(limit),
        ))
    } else {
        Ok(())
    }
}

fn corrupt(fault: Fault) -> Error {
    Error::damaged(format!("{PART} is damaged: {fault}"))
}
