//! Turns a block's literals and matches into output. This decodes the whole format, and `quick`
//! only saves time.

use super::bits::Bits;
use super::prelude::{FIRST_WIDE, Prelude, Recent};
use super::{Block, Fault, HEADER_BITS, HEADER_BYTES, quick};

const OUT_OF_BOUNDS: Fault = "a match is out of bounds";

/// One byte's worth of output.
pub(crate) trait Cell: Copy + From<u8> {
    /// The cell for the byte `distance` before the output's start, if a match may reach there.
    fn before_start(distance: usize) -> Option<Self>;
}

/// A byte. The output starts with its history, so nothing lies before it.
impl Cell for u8 {
    fn before_start(_: usize) -> Option<Self> {
        None
    }
}

/// A byte, or `255 + d` for the byte `d` before the block. With these the backward walk decodes a
/// block without its history.
impl Cell for u32 {
    fn before_start(distance: usize) -> Option<Self> {
        Some(255 + distance as u32)
    }
}

/// How far the decoding of a block has come.
pub(super) struct State {
    /// The position in the bits of the block.
    pub position: usize,
    /// The position in the output.
    pub at: usize,
    /// Straight after a match, the same offset would only have made that match longer. So rank 0
    /// then means the second most recent offset, and so on.
    pub after_match: bool,
    pub recent: Recent,
}

/// A match that has been read, and is still to be copied.
pub(super) struct Match {
    pub offset: usize,
    pub length: usize,
}

/// [`quick::decode`], or a stand-in that decodes nothing.
type Shortcut<T> = fn(&Prelude, &[u8], &mut [T], &mut State) -> Option<Match>;

impl Block {
    /// Decodes the block at the start of `packed` into `out[start..]`, which has room for it.
    pub fn decode<T: Cell>(&self, packed: &[u8], out: &mut [T], start: usize) -> Result<(), Fault> {
        self.decode_with(quick::decode, packed, out, start)
    }

    /// The same without the quick loop, to test that against.
    #[cfg(any(fuzzing, all(test, not(target_arch = "wasm32"))))]
    pub fn decode_plainly<T: Cell>(
        &self,
        packed: &[u8],
        out: &mut [T],
        start: usize,
    ) -> Result<(), Fault> {
        self.decode_with(|_, _, _, _| None, packed, out, start)
    }

    fn decode_with<T: Cell>(
        &self,
        shortcut: Shortcut<T>,
        packed: &[u8],
        out: &mut [T],
        start: usize,
    ) -> Result<(), Fault> {
        let body = packed
            .get(HEADER_BYTES..self.packed_len())
            .ok_or("a block runs past its chunk")?;
        let mut bits = Bits::new(body, 0);
        let Some(prelude) = &Prelude::read(self, &mut bits) else {
            return Err("a block's prelude is invalid");
        };

        let out = &mut out[..start + self.len];
        let mut state = State {
            position: bits.position,
            at: start,
            after_match: prelude.after_match,
            recent: prelude.recent,
        };
        loop {
            let found = match shortcut(prelude, body, out, &mut state) {
                None if state.at == out.len() => break,
                None => token(prelude, body, out, &mut state)?,
                found => found,
            };

            if let Some(Match { offset, length }) = found {
                if offset == 0 || offset > prelude.window || length > out.len() - state.at {
                    return Err(OUT_OF_BOUNDS);
                }
                copy(out, state.at, offset, length)?;
                state.at += length;
            }
        }

        if state.position != (self.total_bits - HEADER_BITS) as usize {
            return Err("a block ends in the wrong place");
        }
        Ok(())
    }
}

/// Writes a literal or reads a match.
#[inline(always)]
fn token<T: Cell>(
    prelude: &Prelude,
    body: &[u8],
    out: &mut [T],
    state: &mut State,
) -> Result<Option<Match>, Fault> {
    let mut bits = Bits::new(body, state.position);
    let word = prelude.main.decode(&mut bits);
    if word.step.plain_span().is_some() {
        out[state.at] = T::from(word.details.value());
        state.position = bits.position;
        state.at += 1;
        state.after_match = false;
        return Ok(None);
    }

    let mut length = usize::from(word.details.value());
    if word.step.is_longer() {
        length += match prelude.lengths.decode(&mut bits).details.value() {
            short @ ..FIRST_WIDE => usize::from(short),
            wide => usize::from(FIRST_WIDE) - 1 + bits.number(usize::from(wide - FIRST_WIDE)),
        };
    }

    let offset_width = word.step.span() - word.details.bits();
    let new_offset = bits.number(offset_width);
    let rank = word.details.rank() + usize::from(state.after_match);
    if rank == prelude.recent_count {
        return Err(OUT_OF_BOUNDS);
    }

    state.position = bits.position;
    state.after_match = true;
    let offset = state.recent.promote(rank, new_offset as u32);
    Ok(Some(Match { offset, length }))
}

/// Writes a match at `at`.
#[inline(always)]
fn copy<T: Cell>(out: &mut [T], mut at: usize, offset: usize, length: usize) -> Result<(), Fault> {
    let end = at + length;
    while at < end && at < offset {
        out[at] = T::before_start(offset - at).ok_or("a match starts before the data")?;
        at += 1;
    }

    // A match may overlap itself, so each step copies only what has been written.
    let from = at.saturating_sub(offset);
    while at < end {
        let step = (at - from).min(end - at);
        out.copy_within(from..from + step, at);
        at += step;
    }
    Ok(())
}
