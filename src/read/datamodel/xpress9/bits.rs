//! The bit stream of a block: least significant bit first, and zeros past its end.

/// A position in the bits of a block.
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    /// How many bits have been taken. A block is short enough for this to fit in 32 bits.
    pub position: usize,
}

impl<'a> Bits<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// The next 57 bits or more, without taking them.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = self.position / 8;
        let next_bytes = self.bytes.get(start..start + 8);
        let word = match next_bytes.and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// Takes a number of `count` bits.
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> usize {
        let value = self.peek() & ((1 << count) - 1);
        self.position += count;
        value as usize
    }

    /// Takes `width` bits, and puts an implied 1 above them: `01` of width 2 gives 5.
    #[inline(always)]
    pub fn number(&mut self, width: usize) -> usize {
        1 << width | self.take(width)
    }
}

/// The fewer than eight bytes from `from` on, padded with zeros.
#[cold]
#[inline(never)]
fn last_word(bytes: &[u8], from: usize) -> u64 {
    bytes
        .get(from..)
        .unwrap_or_default()
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
}
