//! Canonical prefix codes, and how a block states their lengths.

use std::ops::Range;

use super::bits::Bits;
use super::word::{Details, Step, Word};

const LONGEST: usize = 27;
const ROW: usize = 16;

/// Makes a word from its symbol and its length in bits.
type Meaning<'a> = &'a dyn Fn(usize, usize) -> Word;

/// A prefix code whose words of up to `log2(SIZE)` bits are found by one look-up.
// With the steps in front, their address takes one addition less.
#[repr(C)]
pub(super) struct Code<const SIZE: usize> {
    steps: [Step; SIZE],
    details: [Details; SIZE],
    words: Words,
}

/// All the words of a code, for those that no table holds.
struct Words {
    in_order: Vec<Word>,
    /// From the shortest words to the longest.
    groups: Vec<Group>,
}

/// The words of one length, which count up from the first.
struct Group {
    bits: usize,
    /// The first of them, aligned to the top of 32 bits.
    first: u32,
    /// Their places among all the words.
    places: Range<usize>,
}

impl<const SIZE: usize> Code<SIZE> {
    /// Reads the lengths of an alphabet of `size` symbols.
    pub fn read(bits: &mut Bits, size: usize, meaning: Meaning) -> Option<Self> {
        match bits.take(3) {
            0 => Self::new(&flat_lengths(size), meaning),
            1 => Self::new(&coded_lengths(bits, size)?, meaning),
            _ => None,
        }
    }

    fn new(lengths: &[u8], meaning: Meaning) -> Option<Self> {
        let words = Words::new(lengths, meaning)?;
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

impl Words {
    /// None unless the code is complete, or has a single symbol.
    fn new(lengths: &[u8], meaning: Meaning) -> Option<Self> {
        let mut counts = [0; LONGEST + 1];
        lengths
            .iter()
            .for_each(|&bits| counts[usize::from(bits)] += 1);
        let (mut groups, mut next_places) = (Vec::new(), [0; LONGEST + 1]);
        let (mut next_word, mut len) = (0u64, 0);
        for (bits, &count) in counts
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, count)| **count > 0)
        {
            groups.push(Group {
                bits,
                first: u32::try_from(next_word).ok()?,
                places: len..len + count,
            });
            next_places[bits] = len;
            next_word += (count as u64) << (32 - bits);
            len += count;
        }
        let mut in_order = vec![Word::plain(0, 0); len];
        for (symbol, &bits) in lengths.iter().enumerate().filter(|(_, bits)| **bits > 0) {
            let place = &mut next_places[usize::from(bits)];
            in_order[*place] = meaning(symbol, bits.into());
            *place += 1;
        }
        (next_word == 1 << 32 || len == 1).then_some(Self { in_order, groups })
    }

    /// Writes each word that is short enough at every index that starts with it.
    fn fill(&self, steps: &mut [Step], details: &mut [Details]) {
        for bits in 1..=steps.len().ilog2() as usize {
            // The tables grow by one bit, which the shorter words do not care about.
            let half = 1 << (bits - 1);
            steps.copy_within(..half, half);
            details.copy_within(..half, half);
            let Some(group) = self.groups.iter().find(|group| group.bits == bits) else {
                continue;
            };
            for (n, word) in (0..).zip(&self.in_order[group.places.clone()]) {
                let index = (group.first + (n << (32 - bits))).reverse_bits() as usize;
                (steps[index], details[index]) = (word.step, word.details);
            }
        }
    }

    #[inline(never)]
    fn search(&self, bits: u64) -> Word {
        let bits = (bits as u32).reverse_bits();
        let group = self
            .groups
            .iter()
            .rfind(|group| group.first <= bits)
            .unwrap_or(&self.groups[0]);
        let place = group.places.start + ((bits - group.first) >> (32 - group.bits)) as usize;
        // A single symbol stands for whatever comes.
        self.in_order[place.min(group.places.end - 1)]
    }
}

/// Lengths that differ by at most one, the shorter ones first.
fn flat_lengths(size: usize) -> Vec<u8> {
    let long = size.next_power_of_two();
    (0..size)
        .map(|symbol| long.ilog2() as u8 - u8::from(symbol < long - size))
        .collect()
}

/// The code in which the lengths of the other codes are written.
fn pre_code(bits: &mut Bits) -> Option<Code<256>> {
    let mut length = 4;
    let lengths: [u8; 33] = std::array::from_fn(|_| {
        if bits.take(1) == 1 {
            let other = bits.take(3) as u8;
            length = other + u8::from(other >= length);
        }
        length
    });
    Code::new(&lengths, &Word::plain)
}

/// The lengths are written as rows of 16, each of which may lean on the row above.
fn coded_lengths(bits: &mut Bits, size: usize) -> Option<Vec<u8>> {
    let code = pre_code(bits)?;
    let mut lengths: Vec<u8> = Vec::with_capacity(size);
    let mut last = 8;
    while lengths.len() < size {
        let at = lengths.len();
        let left_in_row = ROW - at % ROW;
        let above = at.checked_sub(ROW).map(|above| lengths[above]);
        match code.decode(bits).details.value() {
            0 => lengths.push(0),
            28 => lengths.resize(at + left_in_row, 0),
            29 => lengths.resize(at + zero_run(bits, left_in_row)?, 0),
            symbol => {
                last = match symbol {
                    30 => last,
                    31 => above?,
                    32 => above? + 1,
                    length => length,
                };
                lengths.push((1..=LONGEST).contains(&last.into()).then_some(last)?);
            }
        }
    }
    Some(lengths)
}

/// A run of zeros that ends before its row does.
fn zero_run(bits: &mut Bits, left_in_row: usize) -> Option<usize> {
    let mut run = 5 + bits.take(2);
    let mut more = run == 8;
    while more && run < left_in_row {
        let group = bits.take(3);
        run += group;
        more = group == 7;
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
