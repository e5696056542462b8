//! Turns a block's literals and matches into output.

use super::bits::Bits;
use super::codes::Code;
use super::{Block, Fault, HEADER_BITS, HEADER_BYTES};

/// Spare cells that an output needs after the block, so that short matches are copied at a fixed size.
pub(crate) const SLACK: usize = 32;

/// One place of the output.
pub(crate) trait Cell: Copy + From<u8> {
    /// What stands for the byte `distance` places before the output's start, if such a byte may be used.
    fn before_start(distance: usize) -> Option<Self>;
}

/// A byte. The output starts with its history, so nothing lies before it.
impl Cell for u8 {
    fn before_start(_: usize) -> Option<Self> {
        None
    }
}

/// A byte, or `255 + d` for the byte `d` places before the block. It decodes a block without its history.
impl Cell for u32 {
    fn before_start(distance: usize) -> Option<Self> {
        Some(255 + distance as u32)
    }
}

impl Block {
    /// Decodes the block at the start of `packed` into `out[start..]`, which has room for it and for [`SLACK`].
    pub fn decode<T: Cell>(&self, packed: &[u8], out: &mut [T], start: usize) -> Result<(), Fault> {
        let body = packed.get(HEADER_BYTES..self.packed_len()).ok_or("a block runs past its chunk")?;
        let mut bits = Bits::new(body);
        let (window, recent_count) = (self.window(), self.recent_count());
        let (shortest_new, shortest_recent) = self.shortest_matches();
        let mut after_match = if recent_count > 0 { bits.read(1) } else { 0 };
        let mut recent = [0; 4];
        for offset in &mut recent[..recent_count] {
            let width = bits.read(5) as u32;
            if width >= window.ilog2() {
                return Err("a block's prelude is invalid");
            }
            *offset = 1 << width | bits.take(width);
        }
        let main = Code::<4096>::read(&mut bits, 704)?;
        let lengths = Code::<1024>::read(&mut bits, 256)?;
        if bits.used() != u64::from(self.prelude_bits()) {
            return Err("a block's prelude is invalid");
        }
        let (mut at, end) = (start, start + self.len);
        while at < end {
            bits.refill();
            let symbol = main.decode(&mut bits);
            if symbol < 256 {
                out[at] = T::from(symbol as u8);
                at += 1;
                after_match = 0;
                continue;
            }
            let (slot, mut length) = ((symbol - 256) / 16, symbol % 16);
            if length == 15 {
                length = match lengths.decode(&mut bits) {
                    short @ ..232 => 15 + short,
                    long => 246 + (1 << (long - 232)) + bits.read(long as u32 - 232),
                };
                bits.refill();
            }
            if let Some(width) = slot.checked_sub(recent_count) {
                recent = [1 << width | bits.take(width as u32), recent[0], recent[1], recent[2]];
                length += shortest_new;
            } else {
                let [a, b, c, d] = recent;
                recent = match slot + after_match {
                    n if n == recent_count => return Err("a match names no recent offset"),
                    0 => recent,
                    1 => [b, a, c, d],
                    2 => [c, a, b, d],
                    _ => [d, a, b, c],
                };
                length += shortest_recent;
            }
            if recent[0] > window || length > end - at {
                return Err("a match is out of bounds");
            }
            copy_match(out, at, recent[0], length)?;
            at += length;
            after_match = 1;
        }
        if bits.used() + u64::from(HEADER_BITS) != u64::from(self.total_bits) {
            return Err("a block ends in the wrong place");
        }
        Ok(())
    }
}

#[inline(always)]
fn copy_match<T: Cell>(out: &mut [T], at: usize, offset: usize, length: usize) -> Result<(), Fault> {
    match at.checked_sub(offset) {
        Some(from) if length <= 16 && length <= offset => out.copy_within(from..from + 16, at),
        _ => return copy_slowly(out, at, offset, length),
    }
    Ok(())
}

fn copy_slowly<T: Cell>(out: &mut [T], mut at: usize, offset: usize, length: usize) -> Result<(), Fault> {
    let end = at + length;
    while at < end && at < offset {
        out[at] = T::before_start(offset - at).ok_or("a match starts before the data")?;
        at += 1;
    }
    let from = at.saturating_sub(offset);
    while at < end {
        let step = (at - from).min(end - at);
        out.copy_within(from..from + step, at);
        at += step;
    }
    Ok(())
}
