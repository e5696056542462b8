//! `Read + Seek` over a source where each call costs milliseconds, whatever its size.

use std::io::{self, Read, Seek, SeekFrom};

/// The most that one call reads. A file up to this size is read whole, at once.
const LARGEST_READ: u64 = 8 << 20;
/// The size of the first read after a seek. It is small, since another seek may follow. Each
/// further read in sequence doubles it.
const FIRST_READ: u64 = 64 << 10;

/// A buffered reader over a function that reads a range of bytes.
pub(super) struct RangeReader<F> {
    /// `fill(offset, buffer)` fills the whole buffer, or fails.
    fill: F,
    length: u64,
    position: u64,
    buffer: Vec<u8>,
    buffer_start: u64,
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<()>> RangeReader<F> {
    pub fn new(length: u64, fill: F) -> Self {
        Self {
            fill,
            length,
            position: 0,
            buffer: Vec::new(),
            buffer_start: 0,
        }
    }

    fn buffer_end(&self) -> u64 {
        self.buffer_start + self.buffer.len() as u64
    }

    /// Loads a range that holds the current position, and if it can the `wanted` bytes from there.
    fn refill(&mut self, wanted: u64) -> io::Result<()> {
        let (start, size) = if self.length <= LARGEST_READ {
            (0, self.length)
        } else if self.position == self.buffer_end() {
            (self.position, FIRST_READ.max(2 * self.buffer.len() as u64))
        } else {
            (self.position, FIRST_READ)
        };
        let size = size.max(wanted).min(LARGEST_READ).min(self.length - start);

        self.buffer_start = start;
        self.buffer.resize(size as usize, 0);
        let filled = (self.fill)(start, &mut self.buffer);
        if filled.is_err() {
            self.buffer.clear();
        }
        filled
    }
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<()>> Read for RangeReader<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length || into.is_empty() {
            return Ok(0);
        }
        if !(self.buffer_start..self.buffer_end()).contains(&self.position) {
            self.refill(into.len() as u64)?;
        }

        let mut available = &self.buffer[(self.position - self.buffer_start) as usize..];
        let read = available.read(into)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl<F> Seek for RangeReader<F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
