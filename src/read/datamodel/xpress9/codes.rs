//! Canonical Huffman codes, and how a block states the lengths of their code words.

use std::ops::Range;

use super::bits::Bits;
use super::word::{Details, Step, Word};

const MAX_WORD_BITS: usize = 27;
/// The lengths of a code are written in rows of this many symbols.
const ROW: usize = 16;

// The symbols of the pre-code, in which the lengths are written. Those from 0 to `MAX_WORD_BITS`
// stand for that length.
const ZEROS_TO_END_OF_ROW: u8 = 28;
const RUN_OF_ZEROS: u8 = 29;
const SAME_AS_LAST: u8 = 30;
const SAME_AS_ABOVE: u8 = 31;
const ONE_MORE_THAN_ABOVE: u8 = 32;
const PRE_CODE_SYMBOLS: usize = 33;

/// Makes a word from its symbol and its length in bits.
type Meaning<'a> = &'a dyn Fn(usize, usize) -> Word;

/// A prefix code whose words of up to `log2(SIZE)` bits are found by one look-up.
// `repr(C)` keeps `steps` at offset 0, which saves the quick loop an addition for each look-up.
#[repr(C)]
pub(super) struct Code<const SIZE: usize> {
    steps: [Step; SIZE],
    details: [Details; SIZE],
    words: WordList,
}

/// All the words of a code, to search for those that are too long for the tables.
struct WordList {
    in_order: Vec<Word>,
    /// From the shortest words to the longest.
    groups: Vec<LengthGroup>,
}

/// The words of one length, which count up from the first.
struct LengthGroup {
    bits: usize,
    /// The first of them, aligned to the top of 32 bits.
    first: u32,
    /// Their indexes in [`WordList::in_order`].
    indexes: Range<usize>,
}

impl<const SIZE: usize> Code<SIZE> {
    /// Reads the lengths of an alphabet of `size` symbols.
    pub fn read(bits: &mut Bits, size: usize, meaning: Meaning) -> Option<Self> {
        const FLAT: usize = 0;
        const CODED: usize = 1;

        match bits.take(3) {
            FLAT => Self::new(&flat_lengths(size), meaning),
            CODED => Self::new(&coded_lengths(bits, size)?, meaning),
            _ => None,
        }
    }

    fn new(lengths: &[u8], meaning: Meaning) -> Option<Self> {
        let words = WordList::new(lengths, meaning)?;
        let mut code = Self {
            steps: [Step::UNKNOWN; SIZE],
            details: [Details::default(); SIZE],
            words,
        };
        code.words.fill(&mut code.steps, &mut code.details);
        Some(code)
    }

    /// The step of the word at the start of `bits`, which is unknown if the word is long.
    #[inline(always)]
    pub fn step(&self, bits: u64) -> Step {
        self.steps[bits as usize % SIZE]
    }

    /// The details of the word at the start of `bits`, if its step is known.
    #[inline(always)]
    pub fn details(&self, bits: u64) -> Details {
        self.details[bits as usize % SIZE]
    }

    /// Takes the next word, of any length.
    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits) -> Word {
        let next = bits.peek();
        let word = match self.step(next) {
            Step::UNKNOWN => self.words.search(next),
            step => Word {
                step,
                details: self.details(next),
            },
        };
        bits.position += word.details.bits();
        word
    }
}

impl WordList {
    /// None unless the code is complete, or has a single symbol.
    fn new(lengths: &[u8], meaning: Meaning) -> Option<Self> {
        let mut counts = [0; MAX_WORD_BITS + 1];
        for &bits in lengths {
            counts[usize::from(bits)] += 1;
        }

        // Words are assigned in order of length, each aligned to the top of 32 bits.
        let mut groups = Vec::new();
        let mut next_index = [0; MAX_WORD_BITS + 1];
        let mut next_word = 0u64;
        let mut word_count = 0;
        for (bits, &count) in counts.iter().enumerate().skip(1) {
            if count == 0 {
                continue;
            }
            groups.push(LengthGroup {
                bits,
                first: u32::try_from(next_word).ok()?,
                indexes: word_count..word_count + count,
            });
            next_index[bits] = word_count;
            next_word += (count as u64) << (32 - bits);
            word_count += count;
        }

        let mut in_order = vec![Word::plain(0, 0); word_count];
        for (symbol, &bits) in lengths.iter().enumerate().filter(|(_, bits)| **bits > 0) {
            let index = &mut next_index[usize::from(bits)];
            in_order[*index] = meaning(symbol, bits.into());
            *index += 1;
        }

        let is_complete = next_word == 1 << 32;
        (is_complete || word_count == 1).then_some(Self { in_order, groups })
    }

    /// Writes each word that is short enough at every index that starts with it.
    fn fill(&self, steps: &mut [Step], details: &mut [Details]) {
        for bits in 1..=steps.len().ilog2() as usize {
            // The index grows by one bit. The shorter words ignore it, so their entries repeat.
            let half = 1 << (bits - 1);
            steps.copy_within(..half, half);
            details.copy_within(..half, half);

            let Some(group) = self.groups.iter().find(|group| group.bits == bits) else {
                continue;
            };
            for (n, word) in (0..).zip(&self.in_order[group.indexes.clone()]) {
                let index = (group.first + (n << (32 - bits))).reverse_bits() as usize;
                steps[index] = word.step;
                details[index] = word.details;
            }
        }
    }

    /// The word at the start of `bits`.
    #[inline(never)]
    fn search(&self, bits: u64) -> Word {
        let bits = (bits as u32).reverse_bits();
        let group = self
            .groups
            .iter()
            .rfind(|group| group.first <= bits)
            .unwrap_or(&self.groups[0]);
        let index = group.indexes.start + ((bits - group.first) >> (32 - group.bits)) as usize;

        // In a code with a single symbol, any bits stand for that symbol.
        self.in_order[index.min(group.indexes.end - 1)]
    }
}

/// Lengths that differ by at most one, the shorter ones first.
fn flat_lengths(size: usize) -> Vec<u8> {
    let padded_size = size.next_power_of_two();
    let long = padded_size.ilog2() as u8;

    let mut lengths = vec![long; size];
    lengths[..padded_size - size].fill(long - 1);
    lengths
}

/// Reads the code in which the lengths of the other codes are written.
fn pre_code(bits: &mut Bits) -> Option<Code<256>> {
    const INITIAL_LENGTH: u8 = 4;

    let mut lengths = [0; PRE_CODE_SYMBOLS];
    let mut current = INITIAL_LENGTH;
    for length in &mut lengths {
        let changes = bits.take(1) == 1;
        if changes {
            // The new length cannot be the current one, so the numbering skips that.
            let new = bits.take(3) as u8;
            current = if new >= current { new + 1 } else { new };
        }
        *length = current;
    }
    Code::new(&lengths, &Word::plain)
}

/// Reads the lengths of `size` symbols. A length may refer to the last one that was not zero, or to
/// the one above it in the previous row.
fn coded_lengths(bits: &mut Bits, size: usize) -> Option<Vec<u8>> {
    const INITIAL_LENGTH: u8 = 8;

    let code = pre_code(bits)?;
    let mut lengths: Vec<u8> = Vec::with_capacity(size);
    let mut last = INITIAL_LENGTH;
    while lengths.len() < size {
        let index = lengths.len();
        let left_in_row = ROW - index % ROW;
        let above = index.checked_sub(ROW).map(|above| lengths[above]);

        match code.decode(bits).details.value() {
            0 => lengths.push(0),
            ZEROS_TO_END_OF_ROW => lengths.resize(index + left_in_row, 0),
            RUN_OF_ZEROS => lengths.resize(index + zero_run(bits, left_in_row)?, 0),
            symbol => {
                last = match symbol {
                    SAME_AS_LAST => last,
                    SAME_AS_ABOVE => above?,
                    ONE_MORE_THAN_ABOVE => above? + 1,
                    length => length,
                };
                if !(1..=MAX_WORD_BITS).contains(&last.into()) {
                    return None;
                }
                lengths.push(last);
            }
        }
    }
    Some(lengths)
}

/// Reads the length of a run of zeros, which must end before its row does. It is written as a field
/// of two bits and then fields of three, for as long as each is full.
fn zero_run(bits: &mut Bits, left_in_row: usize) -> Option<usize> {
    const SHORTEST_RUN: usize = 5;

    let field = bits.take(2);
    let mut run = SHORTEST_RUN + field;
    let mut is_full = field == 0b11;
    while is_full && run < left_in_row {
        let field = bits.take(3);
        run += field;
        is_full = field == 0b111;
    }
    (run < left_in_row).then_some(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(lengths: &[u8], bits: u32) -> Option<(usize, usize)> {
        let bytes = bits.to_le_bytes();
        let mut bits = Bits::new(&bytes, 0);
        let word = Code::<256>::new(lengths, &Word::plain)?.decode(&mut bits);
        Some((word.details.value().into(), bits.position))
    }

    #[test]
    fn words_of_every_length_decode() {
        // Symbol n is n ones and then a zero. The last is all ones.
        let lengths: Vec<u8> = (1..=27).chain([27]).collect();
        for symbol in 0..=27 {
            assert_eq!(
                decode(&lengths, (1 << symbol) - 1),
                Some((symbol, lengths[symbol].into()))
            );
        }
    }

    #[test]
    fn a_code_is_complete_or_has_one_symbol() {
        assert_eq!(decode(&[0, 5, 0], 0b10110), Some((1, 5)));
        for lengths in [&[0, 0][..], &[1, 2], &[1, 1, 1]] {
            assert_eq!(decode(lengths, 0), None);
        }
    }
}
