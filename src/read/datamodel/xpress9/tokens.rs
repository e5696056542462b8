//! Turns a block's literals and matches into output.

use std::hint::select_unpredictable as select;

use super::bits::Bits;
use super::codes::{Code, Entry};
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
        let mut bits = Bits::new(body, 0);
        let prelude = Prelude::read(self, &mut bits).ok_or("a block's prelude is invalid")?;
        let used = decode_tokens(self, &prelude, body, &mut out[..start + self.len + SLACK], start)?;
        if used != (self.total_bits - HEADER_BITS) as usize {
            return Err("a block ends in the wrong place");
        }
        Ok(())
    }
}

/// Four of its short words fit in one load of bits.
type MainCode = Code<8192>;

/// What a block says before its first token.
struct Prelude {
    after_match: bool,
    recent: [usize; 4],
    main: MainCode,
    lengths: Code<1024>,
}

impl Prelude {
    fn read(block: &Block, bits: &mut Bits) -> Option<Self> {
        let after_match = block.recent_count() > 0 && bits.take(1) == 1;
        let mut recent = [0; 4];
        for offset in &mut recent[..block.recent_count()] {
            let width = Some(bits.take(5)).filter(|&width| width < block.window().ilog2() as usize)?;
            *offset = 1 << width | bits.take(width);
        }
        let (main, lengths) = (Code::read(bits, 704)?, Code::read(bits, 256)?);
        (bits.position == block.prelude_bits() as usize).then_some(Self {
            after_match,
            recent,
            main,
            lengths,
        })
    }
}

/// Fills `out` from `at` up to its slack, and says how many bits that took.
///
/// Most of the time of reading a model is spent here, and most of that on branches that cannot be predicted. So
/// the kinds of match are told apart by selecting, not by branching.
#[inline(never)]
fn decode_tokens<T: Cell>(
    block: &Block,
    prelude: &Prelude,
    body: &[u8],
    out: &mut [T],
    mut at: usize,
) -> Result<usize, Fault> {
    let (window, recent_count) = (block.window(), block.recent_count());
    let (shortest_new, shortest_recent) = block.shortest_matches();
    let (mut recent, end) = (prelude.recent, out.len() - SLACK);
    let mut match_end = if prelude.after_match { at } else { usize::MAX };
    let mut bits = Bits::new(body, block.prelude_bits() as usize);
    while at < end {
        let symbol = prelude.main.take(literals(&prelude.main, &mut bits, out, &mut at, end), &mut bits);
        if symbol < 256 {
            out[at] = T::from(symbol as u8);
            at += 1;
            continue;
        }
        let (slot, mut length) = ((symbol - 256) / 16, symbol % 16);
        if length == 15 {
            length = match prelude.lengths.decode(&mut bits) {
                short @ ..232 => 15 + short,
                long => 246 + (1 << (long - 232)) + bits.take(long - 232),
            };
        }
        let is_new = slot >= recent_count;
        let width = slot.saturating_sub(recent_count);
        let new = 1 << width | bits.take(width);
        // Straight after a match, the same offset again would only have made that match longer.
        let rank = select(is_new, 4, slot + usize::from(at == match_end));
        let offset = select(is_new, new, recent[rank % 4]);
        let [a, b, c, d] = recent;
        recent = [offset, select(rank > 0, a, b), select(rank > 1, b, c), select(rank > 2, c, d)];
        length += select(is_new, shortest_new, shortest_recent);
        if (!is_new & (rank == recent_count)) | (offset > window) | (length > end - at) {
            return Err("a match is out of bounds");
        }
        copy_match(out, at, offset, length)?;
        at += length;
        match_end = at;
    }
    Ok(bits.position)
}

/// Writes a run of literals with short words, and gives the entry that ends it. There is always room left for
/// that entry's token.
#[inline(always)]
fn literals<T: Cell>(code: &MainCode, bits: &mut Bits, out: &mut [T], at: &mut usize, end: usize) -> Entry {
    let mut entry = code.look_up(bits.peek());
    while let Some([first, second, third, _]) = out.get_mut(*at..*at + 4).filter(|_| *at + 4 <= end) {
        // The first entry comes from the load before, so that no look-up waits for this one.
        let mut word = bits.peek();
        // Written out, because a build for size does not unroll loops.
        macro_rules! write_to {
            ($($cell:ident),*) => {$(
                if entry.symbol() >= 256 {
                    break;
                }
                *$cell = T::from(entry.symbol() as u8);
                *at += 1;
                bits.position += entry.length();
                word >>= entry.length();
                entry = code.look_up(word);
            )*};
        }
        write_to!(first, second, third);
    }
    entry
}

#[inline(always)]
fn copy_match<T: Cell>(out: &mut [T], at: usize, offset: usize, length: usize) -> Result<(), Fault> {
    if offset > at || offset < length.min(SLACK) {
        return copy_slowly(out, at, offset, length);
    }
    const NO_ROOM: Fault = "a match is out of bounds";
    let mut done = 0;
    loop {
        // A build for size calls a function to index by a range, but inlines `get`.
        let (from, to) = (at - offset + done, at + done);
        let piece: [T; SLACK] = *out.get(from..from + SLACK).and_then(<[T]>::first_chunk).ok_or(NO_ROOM)?;
        *out.get_mut(to..to + SLACK).and_then(<[T]>::first_chunk_mut).ok_or(NO_ROOM)? = piece;
        done += SLACK;
        if done >= length {
            return Ok(());
        }
    }
}

#[inline(never)]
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
