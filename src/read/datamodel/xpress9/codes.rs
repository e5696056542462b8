//! Canonical prefix codes, and how a block states their lengths.

use super::Fault;
use super::bits::Bits;

const LONGEST: usize = 27;
const ROW: usize = 16;
const INVALID: Fault = "a prefix code is invalid";

/// A prefix code whose words of up to `log2(SIZE)` bits are found by one look-up.
pub(super) struct Code<const SIZE: usize> {
    /// `symbol << 5 | length`, or 0 for a longer word.
    table: [u16; SIZE],
    /// How many words there are of each length.
    counts: [u32; LONGEST + 1],
    /// The used symbols, in the order of their words.
    symbols: Vec<u16>,
}

impl<const SIZE: usize> Code<SIZE> {
    /// Reads the lengths of an alphabet of `size` symbols.
    pub fn read(bits: &mut Bits, size: usize) -> Result<Self, Fault> {
        match bits.read(3) {
            0 => Self::new(&flat_lengths(size)),
            1 => Self::new(&coded_lengths(bits, size)?),
            _ => Err(INVALID),
        }
    }

    fn new(lengths: &[u8]) -> Result<Self, Fault> {
        let mut symbols: Vec<u16> = (0..).zip(lengths).filter(|(_, n)| **n > 0).map(|(s, _)| s).collect();
        let length_of = |symbol: u16| lengths[usize::from(symbol)];
        symbols.sort_by_key(|&symbol| length_of(symbol));
        let entry = |symbol: u16| symbol << 5 | u16::from(length_of(symbol));
        let mut code = Self { table: [0; SIZE], counts: [0; LONGEST + 1], symbols: Vec::new() };
        if let [only] = symbols[..] {
            code.table.fill(entry(only));
            return Ok(code);
        }
        // The next word, aligned to the top of 32 bits.
        let mut word = 0u64;
        for &symbol in &symbols {
            let length = length_of(symbol);
            code.counts[usize::from(length)] += 1;
            if 1 << length <= SIZE {
                let first = (word as u32).reverse_bits() as usize;
                code.table.iter_mut().skip(first).step_by(1 << length).for_each(|slot| *slot = entry(symbol));
            }
            word += 1 << (32 - length);
        }
        if word != 1 << 32 {
            return Err(INVALID);
        }
        Ok(Self { symbols, ..code })
    }

    /// Takes one symbol from bits that have been refilled.
    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits) -> usize {
        let mut entry = self.table[bits.peek() as usize % SIZE];
        if entry == 0 {
            entry = self.search(bits.peek());
        }
        bits.skip(u32::from(entry & 31));
        usize::from(entry >> 5)
    }

    #[cold]
    fn search(&self, bits: u64) -> u16 {
        let (mut rank, mut shorter) = (0, 0);
        for length in 1..=LONGEST {
            rank = rank << 1 | (bits >> (length - 1)) as u32 & 1;
            if rank < self.counts[length] {
                return self.symbols[(shorter + rank) as usize] << 5 | length as u16;
            }
            rank -= self.counts[length];
            shorter += self.counts[length];
        }
        unreachable!("a complete code has a word for any bits")
    }
}

/// Lengths that differ by at most one, the shorter ones first.
pub(super) fn flat_lengths(size: usize) -> Vec<u8> {
    let long = size.next_power_of_two();
    (0..size).map(|symbol| long.ilog2() as u8 - u8::from(symbol < long - size)).collect()
}

/// The code in which the lengths of the other codes are written.
fn pre_code(bits: &mut Bits) -> Result<Code<256>, Fault> {
    let mut length = 4;
    let lengths: [u8; 33] = std::array::from_fn(|_| {
        if bits.read(1) == 1 {
            let other = bits.take(3) as u8;
            length = other + u8::from(other >= length);
        }
        length
    });
    Code::new(&lengths)
}

fn coded_lengths(bits: &mut Bits, size: usize) -> Result<Vec<u8>, Fault> {
    let code = pre_code(bits)?;
    let mut lengths: Vec<u8> = Vec::with_capacity(size);
    let mut last = 8;
    while lengths.len() < size {
        let at = lengths.len();
        let left_in_row = ROW - at % ROW;
        let above = at.checked_sub(ROW).map(|above| lengths[above]);
        bits.refill();
        let symbol = code.decode(bits);
        let zeros = match symbol {
            0 => 1,
            28 => left_in_row,
            29 => zero_run(bits, left_in_row)?,
            _ => 0,
        };
        if zeros > 0 {
            lengths.resize(at + zeros, 0);
            continue;
        }
        last = match symbol {
            30 => last,
            31 => above.ok_or(INVALID)?,
            32 => above.ok_or(INVALID)? + 1,
            length => length as u8,
        };
        if !(1..=LONGEST).contains(&usize::from(last)) {
            return Err(INVALID);
        }
        lengths.push(last);
    }
    Ok(lengths)
}

/// A run of zeros that ends before its row does.
fn zero_run(bits: &mut Bits, left_in_row: usize) -> Result<usize, Fault> {
    let mut run = 5 + bits.read(2);
    let mut more = run == 8;
    while more && run < left_in_row {
        let group = bits.read(3);
        run += group;
        more = group == 7;
    }
    if run < left_in_row { Ok(run) } else { Err(INVALID) }
}
