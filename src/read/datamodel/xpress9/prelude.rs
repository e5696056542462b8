//! What a block says before its first token: its two codes, and the offsets that it takes over.

use std::hint::select_unpredictable as select;

use super::Block;
use super::bits::Bits;
use super::codes::Code;
use super::word::{NEW, Word};

/// The longest word of the main code that one look-up finds. Four of them fit in one load of bits.
pub(super) const TABLE_BITS: usize = 13;
/// The words of the code of lengths from this one on are followed by bits of their own.
pub(super) const FIRST_WIDE: u8 = 232;

#[repr(C)]
pub(super) struct Prelude {
    pub main: Code<{ 1 << TABLE_BITS }>,
    pub lengths: Code<2048>,
    pub window: usize,
    pub recent_count: usize,
    pub recent: Recent,
    pub after_match: bool,
}

impl Prelude {
    pub fn read(block: &Block, bits: &mut Bits) -> Option<Self> {
        let (window, recent_count) = (block.window(), block.recent_count());
        let after_match = recent_count > 0 && bits.take(1) == 1;
        let mut recent = Recent([0; 8]);
        for offset in &mut recent.0[..recent_count] {
            let width = Some(bits.take(5)).filter(|&width| width < window.ilog2() as usize)?;
            *offset = bits.number(width) as u32;
        }
        let main = Code::read(bits, 704, &|symbol, bits| main_word(block, symbol, bits))?;
        let lengths = Code::read(bits, 256, &Word::plain)?;
        let is_whole = bits.position == block.prelude_bits() as usize;
        is_whole.then_some(Self {
            main,
            lengths,
            window,
            recent_count,
            recent,
            after_match,
        })
    }
}

/// After the 256 literals come 16 lengths for each recent offset, and then for each width of a new one.
fn main_word(block: &Block, symbol: usize, bits: usize) -> Word {
    let Some(code) = symbol.checked_sub(256) else {
        return Word::plain(symbol, bits);
    };
    let (slot, extra) = (code / 16, code % 16);
    let (shortest_new, shortest_recent) = block.shortest_matches();
    match slot.checked_sub(block.recent_count()) {
        Some(width) => Word::of_match(shortest_new + extra, bits, NEW, width, extra == 15),
        None => Word::of_match(shortest_recent + extra, bits, slot, 0, extra == 15),
    }
}

/// Offsets by rank: those of the last four matches, the latest first, then zeros, then twice a new one.
#[derive(Clone, Copy)]
pub(super) struct Recent([u32; 8]);

impl Recent {
    /// Moves the offset of that rank, or else `new`, to the front, and gives it. No branch could be predicted.
    #[inline(always)]
    pub fn promote(&mut self, rank: usize, new: u32) -> usize {
        (self.0[NEW], self.0[NEW + 1]) = (new, new);
        let ([a, b, c, d, ..], offset) = (self.0, self.0[rank % 8]);
        (self.0[0], self.0[1]) = (offset, select(rank > 0, a, b));
        (self.0[2], self.0[3]) = (select(rank > 1, b, c), select(rank > 2, c, d));
        offset as usize
    }
}
