//! The bytes of the ZIP member or bare file that holds a backup, taken in few, large reads.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use flate2::bufread::DeflateDecoder;

use super::window::Window;
use super::{KEEP_NOTHING, PART, check_decoded_len, damaged};
use crate::error::{Error, Result};
use crate::model::DataLocation;
use crate::read::ReadSeek;

/// The size of a read when going forward. In a browser each read costs milliseconds, however short.
const READ_AHEAD_BYTES: u64 = 4 << 20;

enum Reader<'a> {
    Stored(&'a mut dyn ReadSeek),
    Deflated(Box<DeflateDecoder<BufReader<&'a mut dyn ReadSeek>>>),
}

/// Reads ranges of a member as it is after unzipping, which may still be compressed with XPress9.
pub(super) struct Member<'a> {
    reader: Reader<'a>,
    location: &'a DataLocation,
    window: Window,
    /// The checksum of the first `hashed_len` bytes. Reading in order keeps it up to date.
    hasher: crc32fast::Hasher,
    hashed_len: u64,
}

impl<'a> Member<'a> {
    pub fn new(file: &'a mut dyn ReadSeek, location: &'a DataLocation) -> Result<Self> {
        file.seek(SeekFrom::Start(location.start))?;
        let reader = if location.deflated {
            let buffered =
                BufReader::with_capacity(location.len.clamp(1, READ_AHEAD_BYTES) as usize, file);
            Reader::Deflated(Box::new(DeflateDecoder::new(buffered)))
        } else {
            Reader::Stored(file)
        };

        Ok(Self {
            reader,
            location,
            window: Window::default(),
            hasher: crc32fast::Hasher::new(),
            hashed_len: 0,
        })
    }

    /// The member's length, unless it is deflated and so can only be read from its start.
    pub fn seekable_len(&self) -> Option<u64> {
        (!self.location.deflated).then_some(self.location.len)
    }

    /// As much of `range` as exists. This reads ahead, and keeps the bytes from `keep_from` on.
    pub fn read(&mut self, range: Range<u64>, keep_from: u64) -> Result<&[u8]> {
        let goes_back = range.start < self.window.start;
        let can_skip_ahead = !self.location.deflated && range.start > self.window.end();
        if goes_back || can_skip_ahead {
            self.seek(range.start)?;
        }

        while self.window.end() < range.end {
            self.window.release(keep_from.min(range.start));
            if self.load(READ_AHEAD_BYTES)? == 0 {
                break;
            }
        }
        Ok(self.window.get(range))
    }

    /// Reads `range` of a seekable member without reading ahead, which suits going backwards.
    pub fn read_range(&mut self, range: Range<u64>) -> Result<&[u8]> {
        if range.start < self.window.start || range.end > self.window.end() {
            self.seek(range.start)?;
            self.load(range.end - range.start)?;
        }
        Ok(self.window.get(range))
    }

    /// How many of the bytes just before `position` are in memory.
    pub fn buffered_before(&self, position: u64) -> u64 {
        if position <= self.window.end() {
            position.saturating_sub(self.window.start)
        } else {
            0
        }
    }

    /// Reads whatever has not been hashed yet, and compares the ZIP's checksum.
    pub fn verify(&mut self, progress: &dyn Fn(f64)) -> Result<()> {
        let Some(expected) = self.location.crc32 else {
            return Ok(());
        };

        loop {
            // Asking for the first unhashed byte loads and hashes a whole read ahead.
            let next_byte = self.hashed_len..self.hashed_len + 1;
            if self.read(next_byte, KEEP_NOTHING)?.is_empty() {
                break;
            }
            if let Some(len) = self.seekable_len() {
                progress(self.hashed_len as f64 / len as f64);
            }
        }

        if !cfg!(fuzzing) && self.hasher.clone().finalize() != expected {
            return Err(damaged("it does not match its checksum"));
        }
        Ok(())
    }

    /// Makes the next load start at `position`, or at the very start if the member is deflated.
    fn seek(&mut self, position: u64) -> Result<()> {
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

    /// Appends up to `max_len` bytes to the window, and returns how many there were.
    fn load(&mut self, max_len: u64) -> Result<u64> {
        let start = self.window.end();
        let bytes = &mut self.window.bytes;
        match &mut self.reader {
            Reader::Stored(file) => {
                let len = max_len.min(self.location.len.saturating_sub(start)) as usize;
                if len > 0 {
                    file.seek(SeekFrom::Start(self.location.start.saturating_add(start)))?;
                    let old_len = bytes.len();
                    bytes.resize(old_len + len, 0);
                    file.read_exact(&mut bytes[old_len..]).map_err(read_error)?;
                }
            }
            Reader::Deflated(decoder) => {
                check_decoded_len(start, self.location.len)?;
                decoder
                    .take(max_len)
                    .read_to_end(bytes)
                    .map_err(read_error)?;
            }
        }

        let end = self.window.end();
        if self.location.crc32.is_some() && (start..end).contains(&self.hashed_len) {
            self.hasher.update(self.window.get(self.hashed_len..end));
            self.hashed_len = end;
        }
        Ok(end - start)
    }
}

fn read_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::truncated(PART),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            damaged("it cannot be unzipped")
        }
        _ => error.into(),
    }
}
