//! Canonical prefix codes, and how a block states their lengths.

use super::bits::Bits;

const LONGEST: usize = 27;
const ROW: usize = 16;

/// A symbol and the length of its word.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Entry(u16);

impl Entry {
    /// Stands for any word that is too long for the table. Its symbol is in no alphabet.
    const LONG: Self = Self(u16::MAX);

    fn new(symbol: u16, length: u8) -> Self {
        Self(symbol << 6 | u16::from(length))
    }

    #[inline(always)]
    pub fn symbol(self) -> usize {
        usize::from(self.0 >> 6)
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        usize::from(self.0 & 63)
    }
}

/// A prefix code whose words of up to `log2(SIZE)` bits are found by one look-up.
pub(super) struct Code<const SIZE: usize> {
    table: [Entry; SIZE],
    /// The longer words in order, each aligned to the top of 32 bits.
    long: Vec<(u32, Entry)>,
}

impl<const SIZE: usize> Code<SIZE> {
    /// Reads the lengths of an alphabet of `size` symbols.
    pub fn read(bits: &mut Bits, size: usize) -> Option<Self> {
        match bits.take(3) {
            0 => Self::new(&flat_lengths(size)),
            1 => Self::new(&coded_lengths(bits, size)?),
            _ => None,
        }
    }

    /// None unless the code is complete, or has a single symbol.
    fn new(lengths: &[u8]) -> Option<Self> {
        let used = (0..).zip(lengths).filter(|(_, length)| **length > 0);
        let mut entries: Vec<Entry> = used.map(|(symbol, &length)| Entry::new(symbol, length)).collect();
        if let [only] = entries[..] {
            return Some(Self { table: [only; SIZE], long: Vec::new() });
        }
        entries.sort_by_key(|entry| entry.length());
        let mut code = Self { table: [Entry::LONG; SIZE], long: Vec::new() };
        let mut next = 0u64;
        for entry in entries {
            let (word, step) = (u32::try_from(next).ok()?, 1 << entry.length());
            if step <= SIZE {
                (word.reverse_bits() as usize..SIZE).step_by(step).for_each(|slot| code.table[slot] = entry);
            } else {
                code.long.push((word, entry));
            }
            next += 1 << (32 - entry.length());
        }
        (next == 1 << 32).then_some(code)
    }

    /// The word at the start of `bits`, if it is short.
    #[inline(always)]
    pub fn look_up(&self, bits: u64) -> Entry {
        self.table[bits as usize % SIZE]
    }

    /// Takes the word that a look-up has found, and gives its symbol.
    #[inline(always)]
    pub fn take(&self, mut entry: Entry, bits: &mut Bits) -> usize {
        if entry == Entry::LONG {
            entry = self.search(bits.peek());
        }
        bits.position += entry.length();
        entry.symbol()
    }

    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits) -> usize {
        self.take(self.look_up(bits.peek()), bits)
    }

    #[cold]
    #[inline(never)]
    fn search(&self, bits: u64) -> Entry {
        let bits = (bits as u32).reverse_bits();
        self.long[self.long.partition_point(|(word, _)| *word <= bits) - 1].1
    }
}

/// Lengths that differ by at most one, the shorter ones first.
fn flat_lengths(size: usize) -> Vec<u8> {
    let long = size.next_power_of_two();
    (0..size).map(|symbol| long.ilog2() as u8 - u8::from(symbol < long - size)).collect()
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
    Code::new(&lengths)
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
        match code.decode(bits) {
            0 => lengths.push(0),
            28 => lengths.resize(at + left_in_row, 0),
            29 => lengths.resize(at + zero_run(bits, left_in_row)?, 0),
            symbol => {
                last = match symbol {
                    30 => last,
                    31 => above?,
                    32 => above? + 1,
                    length => length as u8,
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
        Some((Code::<256>::new(lengths)?.decode(&mut bits), bits.position))
    }

    #[test]
    fn words_of_every_length_decode() {
        // Symbol n is n ones and then a zero. The last is all ones.
        let lengths: Vec<u8> = (1..=27).chain([27]).collect();
        for symbol in 0..=27 {
            assert_eq!(decode(&lengths, (1 << symbol) - 1), Some((symbol, lengths[symbol].into())));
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
