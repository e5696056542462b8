//! The loop in which most of the time of reading a model is spent.
//!
//! It decodes the common tokens, and returns to `tokens` at any other. It calls no function, so
//! that its state stays in registers. It indexes by `get` and repeats code by macros, since a build
//! that optimises for size would turn anything else into a call. A test holds it to the results of
//! the plain decoder.

use super::prelude::{FIRST_WIDE, Prelude, TABLE_BITS};
use super::tokens::{Cell, Match, State};

/// Matches are copied in pieces of this many cells. The last piece may run past the end of the
/// match, and later tokens overwrite the excess.
const PIECE: usize = 32;
/// The bits that a load of eight bytes gives at least, after its shift to the current bit.
const LOADED: usize = 57;

/// Decodes as far as it can. It stops before a token that it cannot read, or returns a match that
/// it has read but cannot copy.
#[inline(never)]
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
pub(super) fn decode<T: Cell>(
    prelude: &Prelude,
    body: &[u8],
    out: &mut [T],
    state: &mut State,
) -> Option<Match> {
    // Power BI always uses four recent offsets. The one invalid rank then gives an offset of zero,
    // which the check of the offset refuses, so the loop needs no check of the rank.
    if prelude.recent_count != 4 {
        return None;
    }
    let (main, lengths) = (&prelude.main, &prelude.lengths);
    let (mut position, mut at, mut after_match) =
        (state.position, state.at, usize::from(state.after_match));
    let reach = prelude.window - PIECE;
    macro_rules! load_or {
        ($leave:expr) => {
            match body
                .get(position / 8..position / 8 + 8)
                .and_then(<[u8]>::first_chunk)
            {
                Some(bytes) => u64::from_le_bytes(*bytes) >> (position % 8),
                None => $leave,
            }
        };
    }
    // The next step is always looked up in bits that are loaded already, so that the look-up does
    // not wait for the next load.
    let mut step = main.step(load_or!(return None));
    let left = 'tokens: loop {
        let mut bits = load_or!(break None);
        if step.plain_span().is_some() {
            let Some([first, second, third, _]) = out.get_mut(at..at + 4) else {
                break None;
            };
            after_match = 0;
            'literals: {
                macro_rules! write_to {
                    ($($cell:ident),*) => {$(
                        let Some(span) = step.plain_span() else { break 'literals };
                        *$cell = T::from(main.details(bits).value());
                        bits = bits.wrapping_shr(span as u32);
                        (position, at, step) = (position + span, at + 1, main.step(bits));
                    )*};
                }
                write_to!(first, second, third);
                continue 'tokens;
            }
            bits = load_or!(break None);
        } else if at >= out.len() {
            break None;
        }

        let (details, span) = (main.details(bits), step.span());
        let (mut length, rank) = (usize::from(details.value()), details.rank() + after_match);
        if step.is_longer() {
            let rest = bits >> details.bits();
            let (more, more_span) = (lengths.details(rest).value(), lengths.step(rest).span());
            // This also stops at a word that is too long for either table, since the span of
            // `Step::UNKNOWN` is more than a load.
            if more >= FIRST_WIDE || span + more_span + TABLE_BITS > LOADED {
                break None;
            }
            (length, position, bits) = (
                length + usize::from(more),
                position + more_span,
                bits >> more_span,
            );
        }
        let top = 1 << span;
        let offset = state
            .recent
            .promote(rank, ((bits & (top - 1) | top) >> details.bits()) as u32);
        (position, after_match, step) = (position + span, 1, main.step(bits >> span));

        let (mut to, end) = (at, at + length);
        // The subtraction wraps, so one comparison finds both an offset so short that a piece would
        // overlap its own source, and one that may reach past the window.
        if offset.wrapping_sub(length.min(PIECE)) > reach {
            break Some(Match { offset, length });
        }
        loop {
            let Some(both) = out.get_mut(to.wrapping_sub(offset)..to + PIECE) else {
                break 'tokens Some(Match { offset, length });
            };
            if let Some(&piece) = both.first_chunk::<PIECE>()
                && let Some(target) = both.last_chunk_mut()
            {
                *target = piece;
            }
            to += PIECE;
            if to >= end {
                break;
            }
        }
        at = end;
    };
    (state.position, state.at, state.after_match) = (position, at, after_match == 1);
    left
}
