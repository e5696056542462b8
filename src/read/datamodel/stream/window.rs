//! The part of a long stream that is in memory.

use std::ops::Range;

/// Dropping bytes moves the rest to the front, so it waits until this many can be dropped at once.
const MIN_DROPPED_BYTES: u64 = 8 << 20;

/// Consecutive bytes of a stream, addressed by their positions in the stream.
#[derive(Default)]
pub(super) struct Window {
    /// The position of the first byte.
    pub start: u64,
    pub bytes: Vec<u8>,
}

impl Window {
    /// The position after the last byte.
    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Empties the window, to be filled from `start`.
    pub fn restart(&mut self, start: u64) {
        self.start = start;
        self.bytes.clear();
    }

    /// As much of `range` as the window holds. The range must not start before the window.
    pub fn get(&self, range: Range<u64>) -> &[u8] {
        let index = |position: u64| (position.min(self.end()) - self.start) as usize;
        &self.bytes[index(range.start)..index(range.end)]
    }

    /// Allows the bytes before `position` to be dropped.
    pub fn release(&mut self, position: u64) {
        let unneeded = position.min(self.end()).saturating_sub(self.start);
        if unneeded >= MIN_DROPPED_BYTES || unneeded == self.bytes.len() as u64 {
            self.bytes.drain(..unneeded as usize);
            self.start += unneeded;
        }
    }
}
