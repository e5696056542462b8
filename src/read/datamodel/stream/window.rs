//! The part of a long stream that is in memory.

use std::ops::Range;

use super::buffer::Buffer;

/// Moving the kept bytes to the front costs a copy, so it waits until this many can be dropped.
const WORTH_DROPPING: u64 = 8 << 20;

#[derive(Default)]
pub(super) struct Window {
    /// The place of the first byte in the stream.
    pub start: u64,
    pub bytes: Buffer,
}

impl Window {
    /// An empty one that will hold megabytes.
    pub fn large() -> Self {
        Self {
            start: 0,
            bytes: Buffer::large(),
        }
    }

    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Empties it, to be filled from `start`.
    pub fn restart(&mut self, start: u64) {
        self.start = start;
        self.bytes.resize(0);
    }

    /// As much of `range` as it holds. The range must not start before the window.
    pub fn get(&self, range: Range<u64>) -> &[u8] {
        let index = |position: u64| (position.min(self.end()) - self.start) as usize;
        &self.bytes[index(range.start)..index(range.end)]
    }

    /// Says that the bytes before `position` are no longer needed.
    pub fn release(&mut self, position: u64) {
        let unneeded = position.min(self.end()).saturating_sub(self.start);
        if unneeded >= WORTH_DROPPING || unneeded == self.bytes.len() as u64 {
            self.bytes.copy_within(unneeded as usize.., 0);
            self.bytes.resize(self.bytes.len() - unneeded as usize);
            self.start += unneeded;
        }
    }
}
