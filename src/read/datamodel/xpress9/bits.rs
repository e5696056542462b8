//! The bit stream of a block: least significant bit first, and zeros past its end.

/// Bits that can be taken after one [`Bits::refill`].
const REFILLED: u32 = 56;

#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// The first byte that `count` does not cover.
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, next: 0, buffer: 0, count: 0 }
    }

    #[inline(always)]
    pub fn refill(&mut self) {
        let word = match self.bytes.get(self.next..).and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, self.next),
        };
        self.buffer |= word << self.count;
        self.next += ((63 - self.count) >> 3) as usize;
        self.count |= REFILLED;
    }

    #[inline(always)]
    pub fn peek(&self) -> u64 {
        self.buffer
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.buffer >>= count;
        self.count -= count;
    }

    /// Takes bits that an earlier refill has loaded.
    #[inline(always)]
    pub fn take(&mut self, count: u32) -> usize {
        let value = self.buffer & ((1 << count) - 1);
        self.skip(count);
        value as usize
    }

    /// Refills, then takes.
    #[inline(always)]
    pub fn read(&mut self, count: u32) -> usize {
        self.refill();
        self.take(count)
    }

    /// How many bits have been taken.
    pub fn used(&self) -> u64 {
        self.next as u64 * 8 - u64::from(self.count)
    }
}

#[cold]
fn last_word(bytes: &[u8], from: usize) -> u64 {
    bytes.get(from..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}
