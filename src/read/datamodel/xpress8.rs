//! XPress8, which compresses each file of a backup from before 2018: the plain LZ77 of [MS-XCA], in frames.

use super::cursor::Cursor;

/// Decodes a file of `len` bytes. None if it is damaged or has another length.
pub(super) fn decode(packed: &[u8], len: usize) -> Option<Vec<u8>> {
    let mut input = Cursor::new(packed);
    let mut out = Vec::new();
    while !input.is_empty() {
        let (raw_len, packed_len) = (usize::from(input.u16()?), usize::from(input.u16()?));
        let payload = input.bytes(packed_len)?;
        if raw_len > len - out.len() {
            return None;
        } else if raw_len == packed_len {
            out.extend_from_slice(payload);
        } else {
            decode_frame(Cursor::new(payload), raw_len, &mut out)?;
        }
    }
    (out.len() == len).then_some(out)
}

fn decode_frame(mut input: Cursor, len: usize, out: &mut Vec<u8>) -> Option<()> {
    let start = out.len();
    out.resize(start + len, 0);
    let frame = &mut out[start..];
    let (mut flags, mut flags_left, mut saved_nibble, mut at) = (0u32, 0, None, 0);
    while at < len {
        if flags_left == 0 {
            (flags, flags_left) = (input.u32()?, 32);
        }
        flags_left -= 1;
        if flags >> flags_left & 1 == 0 {
            frame[at] = input.u8()?;
            at += 1;
            continue;
        }
        let token = usize::from(input.u16()?);
        let from = at.checked_sub((token >> 3) + 1)?;
        let end = at + 3 + match_length(token & 7, &mut input, &mut saved_nibble)?;
        if end > len {
            return None;
        }
        while at < end {
            let step = (at - from).min(end - at);
            frame.copy_within(from..from + step, at);
            at += step;
        }
    }
    Some(())
}

/// Each field that is full continues in a wider one. Two matches share a byte for their nibbles.
fn match_length(
    mut length: usize,
    input: &mut Cursor,
    saved_nibble: &mut Option<u8>,
) -> Option<usize> {
    if length == 7 {
        length += usize::from(match saved_nibble.take() {
            Some(nibble) => nibble,
            None => {
                let byte = input.u8()?;
                *saved_nibble = Some(byte >> 4);
                byte & 15
            }
        });
    }
    if length == 22 {
        length += usize::from(input.u8()?);
    }
    if length == 277 {
        length = usize::from(input.u16()?);
    }
    Some(length)
}
