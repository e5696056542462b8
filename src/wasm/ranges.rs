//! `Read + Seek` over a source where each call costs milliseconds, whatever its size.

use std::io::{self, Read, Seek, SeekFrom};

/// A file up to this size is taken in one call.
const WHOLE: u64 = 8 << 20;
/// After a jump little is read, since another jump may follow. Reading on in order doubles it, up to `WHOLE`.
const AFTER_JUMP: u64 = 64 << 10;

/// `fill(offset, buffer)` fills the whole buffer.
pub(super) struct Ranges<F> {
    fill: F,
    length: u64,
    position: u64,
    buffer: Vec<u8>,
    buffer_start: u64,
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<()>> Ranges<F> {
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

    fn refill(&mut self, wanted: u64) -> io::Result<()> {
        let (start, size) = match self.position {
            _ if self.length <= WHOLE => (0, self.length),
            next if next == self.buffer_end() => {
                (next, (2 * self.buffer.len() as u64).max(AFTER_JUMP))
            }
            elsewhere => (elsewhere, AFTER_JUMP),
        };
        self.buffer_start = start;
        self.buffer.resize(
            size.max(wanted).min(WHOLE).min(self.length - start) as usize,
            0,
        );
        (self.fill)(start, &mut self.buffer).inspect_err(|_| self.buffer.clear())
    }
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<()>> Read for Ranges<F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length || into.is_empty() {
            return Ok(0);
        }
        if !(self.buffer_start..self.buffer_end()).contains(&self.position) {
            self.refill(into.len() as u64)?;
        }
        let read = (&self.buffer[(self.position - self.buffer_start) as usize..]).read(into)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl<F> Seek for Ranges<F> {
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
