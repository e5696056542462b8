//! The bytes of the ZIP member or bare file that holds a backup, taken in few, large reads.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use flate2::bufread::DeflateDecoder;

use super::window::Window;
use super::{PART, decoded_limit};
use crate::error::{Error, Result};
use crate::model::DataLocation;
use crate::read::ReadSeek;

/// The size of a read when going forward. In a browser each read costs milliseconds, whatever its size.
const SLAB: u64 = 4 << 20;
/// From this length on, a huge page is quicker than the small ones that it stands for.
const LARGE: u64 = 256 << 10;

enum Reader<'a> {
    Stored(&'a mut dyn ReadSeek),
    Deflated(Box<DeflateDecoder<BufReader<&'a mut dyn ReadSeek>>>),
}

pub(super) struct Member<'a> {
    reader: Reader<'a>,
    location: &'a DataLocation,
    window: Window,
    /// The checksum of the first `hashed` bytes. Reading in order keeps it up to date.
    hasher: crc32fast::Hasher,
    hashed: u64,
}

impl<'a> Member<'a> {
    pub fn new(file: &'a mut dyn ReadSeek, location: &'a DataLocation) -> Result<Self> {
        file.seek(SeekFrom::Start(location.start))?;
        let reader = if location.deflated {
            let buffered = BufReader::with_capacity(location.len.clamp(1, SLAB) as usize, file);
            Reader::Deflated(Box::new(DeflateDecoder::new(buffered)))
        } else {
            Reader::Stored(file)
        };
        let window = if location.deflated || location.len < LARGE {
            Window::default()
        } else {
            Window::large()
        };
        Ok(Self {
            reader,
            location,
            window,
            hasher: crc32fast::Hasher::new(),
            hashed: 0,
        })
    }

    /// Its length, if it can be read in any order.
    pub fn stored_len(&self) -> Option<u64> {
        (!self.location.deflated).then_some(self.location.len)
    }

    /// As much of `range` as exists. It reads ahead, and holds on to what it has read from `keep_from` on.
    pub fn read(&mut self, range: Range<u64>, keep_from: u64) -> Result<&[u8]> {
        let keep_from = keep_from.min(range.start);
        if range.start < self.window.start
            || (!self.location.deflated && range.start > self.window.end())
        {
            self.jump(range.start)?;
        }
        while self.window.end() < range.end {
            self.window.release(keep_from);
            if self.load(SLAB)? == 0 {
                break;
            }
        }
        Ok(self.window.get(range))
    }

    /// `range` of a stored member, without reading ahead.
    pub fn read_behind(&mut self, range: Range<u64>) -> Result<&[u8]> {
        if range.start < self.window.start || range.end > self.window.end() {
            self.jump(range.start)?;
            self.load(range.end - range.start)?;
        }
        Ok(self.window.get(range))
    }

    /// How many of the bytes just before `position` are in memory.
    pub fn held_before(&self, position: u64) -> u64 {
        if position <= self.window.end() {
            position.saturating_sub(self.window.start)
        } else {
            0
        }
    }

    /// Reads whatever has not been read in order yet, and compares the ZIP's checksum.
    pub fn verify(&mut self, progress: &dyn Fn(f64)) -> Result<()> {
        let Some(expected) = self.location.crc32 else {
            return Ok(());
        };
        while !self
            .read(self.hashed..self.hashed + 1, u64::MAX)?
            .is_empty()
        {
            if let Some(len) = self.stored_len() {
                progress(self.hashed as f64 / len as f64);
            }
        }
        if !cfg!(fuzzing) && self.hasher.clone().finalize() != expected {
            return Err(Error::damaged(format!(
                "{PART} is damaged: it does not match its checksum"
            )));
        }
        Ok(())
    }

    /// Makes the next load start at `position`, or at the very start if the member is deflated.
    fn jump(&mut self, position: u64) -> Result<()> {
        match &mut self.reader {
            Reader::Stored(_) => self.window.restart(position),
            Reader::Deflated(decoder) => {
                decoder
                    .get_mut()
                    .seek(SeekFrom::Start(self.location.start))?;
                decoder.reset_data();
                self.window.restart(0);
            }
        }
        Ok(())
    }

    /// Appends up to `most` bytes to the window, and says how many there were.
    fn load(&mut self, most: u64) -> Result<u64> {
        let from = self.window.end();
        let bytes = &mut self.window.bytes;
        match &mut self.reader {
            Reader::Stored(file) => {
                let (held, len) = (
                    bytes.len(),
                    most.min(self.location.len.saturating_sub(from)) as usize,
                );
                if len > 0 {
                    file.seek(SeekFrom::Start(self.location.start.saturating_add(from)))?;
                    bytes.resize(held + len);
                    file.read_exact(&mut bytes[held..]).map_err(read_error)?;
                }
            }
            Reader::Deflated(decoder) => {
                decoded_limit(from, self.location.len)?;
                decoder
                    .take(most)
                    .read_to_end(bytes.on_heap())
                    .map_err(read_error)?;
            }
        }
        let end = self.window.end();
        if self.location.crc32.is_some() && (from..end).contains(&self.hashed) {
            self.hasher.update(self.window.get(self.hashed..end));
            self.hashed = end;
        }
        Ok(end - from)
    }
}

fn read_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::truncated(PART),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            Error::damaged(format!("{PART} is damaged: it cannot be unzipped"))
        }
        _ => error.into(),
    }
}
