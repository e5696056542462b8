//! What a block says before its first token: its two codes, and the recent offsets at its start.

use std::hint::select_unpredictable as select;

use super::Block;
use super::bits::Bits;
use super::codes::Code;
use super::word::{NEW, Word};

/// The longest word of the main code that one look-up finds. Four such words fit in one load.
pub(super) const TABLE_BITS: usize = 13;
/// In the code of lengths, the symbols from this one on are followed by extra bits.
pub(super) const FIRST_WIDE: u8 = 232;

const LITERALS: usize = 256;
/// A slot is a recent offset, or the width of a new one. The main code has this many match lengths
/// for each, of which the last is continued in the code of lengths.
const LENGTHS_PER_SLOT: usize = 16;
const MAIN_SYMBOLS: usize = 704;
const LENGTH_SYMBOLS: usize = 256;

/// All that is needed to decode the tokens of a block.
#[repr(C)]
pub(super) struct Prelude {
    /// The code of literals and of the starts of matches.
    pub main: Code<{ 1 << TABLE_BITS }>,
    /// The code in which the length of a long match continues.
    pub lengths: Code<2048>,
    pub window: usize,
    pub recent_count: usize,
    pub recent: Recent,
    /// Whether the previous block ended in a match.
    pub after_match: bool,
}

impl Prelude {
    pub fn read(block: &Block, bits: &mut Bits) -> Option<Self> {
        let window = block.window();
        let recent_count = block.recent_count();
        let after_match = recent_count > 0 && bits.take(1) == 1;

        let mut recent = Recent([0; 8]);
        for offset in &mut recent.0[..recent_count] {
            let width = bits.take(5);
            if width >= window.ilog2() as usize {
                return None;
            }
            *offset = bits.number(width) as u32;
        }

        let main = Code::read(bits, MAIN_SYMBOLS, &|symbol, bits| {
            main_word(block, symbol, bits)
        })?;
        let lengths = Code::read(bits, LENGTH_SYMBOLS, &Word::plain)?;

        let has_stated_length = bits.position == block.prelude_bits() as usize;
        has_stated_length.then_some(Self {
            main,
            lengths,
            window,
            recent_count,
            recent,
            after_match,
        })
    }
}

/// What a symbol of the main code means. After the literals come the slots of the recent offsets,
/// and then those of the widths of a new offset.
fn main_word(block: &Block, symbol: usize, bits: usize) -> Word {
    let Some(match_symbol) = symbol.checked_sub(LITERALS) else {
        return Word::plain(symbol, bits);
    };

    let slot = match_symbol / LENGTHS_PER_SLOT;
    let extra_length = match_symbol % LENGTHS_PER_SLOT;
    let is_longer = extra_length == LENGTHS_PER_SLOT - 1;
    match slot.checked_sub(block.recent_count()) {
        Some(width) => {
            let length = block.shortest_new_match() + extra_length;
            Word::of_match(length, bits, NEW, width, is_longer)
        }
        None => {
            let length = block.shortest_recent_match() + extra_length;
            Word::of_match(length, bits, slot, 0, is_longer)
        }
    }
}

/// Offsets by rank. Ranks 0 to 3 are those of the last four matches, the latest first. Ranks 4 and
/// 5 are zero, which is invalid. [`NEW`] and the rank after it both hold the new offset, since a
/// rank goes up by one after a match.
#[derive(Clone, Copy)]
pub(super) struct Recent([u32; 8]);

impl Recent {
    /// Moves the offset of that rank to the front, and returns it. This is part of the quick loop,
    /// and has no branch because the processor could not predict one.
    #[inline(always)]
    pub fn promote(&mut self, rank: usize, new: u32) -> usize {
        self.0[NEW] = new;
        self.0[NEW + 1] = new;

        let [first, second, third, fourth, ..] = self.0;
        let offset = self.0[rank % 8];
        self.0[0] = offset;
        self.0[1] = select(rank > 0, first, second);
        self.0[2] = select(rank > 1, second, third);
        self.0[3] = select(rank > 2, third, fourth);
        offset as usize
    }
}
