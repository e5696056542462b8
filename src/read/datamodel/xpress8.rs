//! XPress8, which compresses each file of a backup from before 2018. It is the plain LZ77 of
//! Microsoft's MS-XCA specification, in frames that are decoded one by one.

use super::cursor::Cursor;

const MIN_MATCH: usize = 3;

// The length of a match is written in fields of 3, 4, 8 and 16 bits. Each field that is full is
// followed by the next. The first three add up, and the last replaces them.
const FULL_AFTER_3_BITS: usize = 7;
const FULL_AFTER_4_BITS: usize = FULL_AFTER_3_BITS + 15;
const FULL_AFTER_8_BITS: usize = FULL_AFTER_4_BITS + 255;

/// Decodes a file of `len` bytes. None if it is damaged or has another length.
pub(super) fn decode(packed: &[u8], len: usize) -> Option<Vec<u8>> {
    let mut input = Cursor::new(packed);
    let mut out = Vec::new();
    while !input.is_empty() {
        let frame_len = usize::from(input.u16()?);
        let packed_len = usize::from(input.u16()?);
        let payload = input.bytes(packed_len)?;

        let start = out.len();
        if frame_len > len - start {
            return None;
        }
        if frame_len == packed_len {
            // A frame that does not compress is stored as it is.
            out.extend_from_slice(payload);
        } else {
            out.resize(start + frame_len, 0);
            Frame::new(payload).decode(&mut out[start..])?;
        }
    }
    (out.len() == len).then_some(out)
}

/// The tokens of one frame.
struct Frame<'a> {
    input: Cursor<'a>,
    /// A bit for each of 32 tokens, from the top bit down, which is set for a match.
    flags: u32,
    unread_flags: u32,
    /// Two matches share a byte for their 4-bit lengths. This is the half that the second takes.
    spare_nibble: Option<u8>,
}

impl<'a> Frame<'a> {
    fn new(payload: &'a [u8]) -> Self {
        Self {
            input: Cursor::new(payload),
            flags: 0,
            unread_flags: 0,
            spare_nibble: None,
        }
    }

    fn decode(mut self, out: &mut [u8]) -> Option<()> {
        let mut position = 0;
        while position < out.len() {
            if !self.next_is_match()? {
                out[position] = self.input.u8()?;
                position += 1;
                continue;
            }

            // The top 13 bits are the offset less one, and the low 3 start the length.
            let token = usize::from(self.input.u16()?);
            let source = position.checked_sub((token >> 3) + 1)?;
            let end = position + self.match_length(token & 7)?;
            if end > out.len() {
                return None;
            }

            // A match may overlap itself, so each step copies only what has been written.
            while position < end {
                let step = (position - source).min(end - position);
                out.copy_within(source..source + step, position);
                position += step;
            }
        }
        Some(())
    }

    fn next_is_match(&mut self) -> Option<bool> {
        if self.unread_flags == 0 {
            self.flags = self.input.u32()?;
            self.unread_flags = u32::BITS;
        }

        self.unread_flags -= 1;
        Some(self.flags >> self.unread_flags & 1 == 1)
    }

    fn match_length(&mut self, first_field: usize) -> Option<usize> {
        let mut length = first_field;
        if length == FULL_AFTER_3_BITS {
            length += usize::from(self.nibble()?);
        }
        if length == FULL_AFTER_4_BITS {
            length += usize::from(self.input.u8()?);
        }
        if length == FULL_AFTER_8_BITS {
            length = usize::from(self.input.u16()?);
        }
        Some(MIN_MATCH + length)
    }

    fn nibble(&mut self) -> Option<u8> {
        if let Some(spare) = self.spare_nibble.take() {
            return Some(spare);
        }

        let byte = self.input.u8()?;
        self.spare_nibble = Some(byte >> 4);
        Some(byte & 15)
    }
}
