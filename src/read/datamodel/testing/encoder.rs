//! Plain encoders for both compressions: greedy matches and, for XPress9, flat codes.

use foldhash::HashMap;

use super::utf16;
use crate::read::datamodel::stream::{MULTI_THREADED, SINGLE_THREADED};
use crate::read::datamodel::xpress9::{HEADER_BYTES, MAGIC, crc32c};

/// The settings of an XPress9 stream. The defaults are Power BI's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Xpress9 {
    pub chunk_bytes: usize,
    pub blocks_per_chunk: usize,
    /// Chunks in each session of a multi-threaded stream.
    pub group: Option<usize>,
    /// The window is two to the power of this.
    pub window_log: u32,
    /// How many recent offsets are remembered.
    pub recent_count: usize,
    /// The length of the shortest match with a new offset.
    pub shortest_new: usize,
    /// The length of the shortest match with a recent offset.
    pub shortest_recent: usize,
}

impl Default for Xpress9 {
    fn default() -> Self {
        Self {
            chunk_bytes: 2 << 20,
            blocks_per_chunk: 1,
            group: None,
            window_log: 22,
            recent_count: 4,
            shortest_new: 4,
            shortest_recent: 2,
        }
    }
}

impl Xpress9 {
    pub fn encode(&self, data: &[u8]) -> Vec<u8> {
        let (mut out, session_bytes) = match self.group {
            Some(chunks) => {
                let group_header = vec![0; 40];
                (
                    [utf16(MULTI_THREADED), group_header].concat(),
                    chunks * self.chunk_bytes,
                )
            }
            None => (utf16(SINGLE_THREADED), usize::MAX),
        };

        for session in data.chunks(session_bytes) {
            self.write_session(session, &mut out);
        }
        out
    }

    fn write_session(&self, session: &[u8], out: &mut Vec<u8>) {
        let block_bytes = self.chunk_bytes.div_ceil(self.blocks_per_chunk);
        let mut matcher = Matcher::new(session, 1 << self.window_log);
        let mut index = 0;
        for chunk in session.chunks(self.chunk_bytes) {
            let mut payload = Vec::new();
            for block in chunk.chunks(block_bytes) {
                let body = self.block_body(&mut matcher, block.len());
                payload.extend(self.block_header(block.len(), body.len, index));
                payload.extend(body.bytes);
                index += 1;
            }

            out.extend((chunk.len() as u32).to_le_bytes());
            out.extend((payload.len() as u32).to_le_bytes());
            out.extend(payload);
        }
    }

    /// One bit says whether a match came before, five give each recent offset, and three give the
    /// kind of each of the two codes.
    fn prelude_bits(&self) -> usize {
        usize::from(self.recent_count > 0) + 5 * self.recent_count + 2 * 3
    }

    fn block_header(&self, len: usize, body_bits: usize, index: usize) -> Vec<u8> {
        const RESERVED: usize = 0;
        const SESSION: usize = 7;

        let flags = self.prelude_bits()
            | (self.window_log as usize - 16) << 13
            | (self.recent_count / 2) << 16
            | (self.shortest_new - 3) << 18
            | (self.shortest_recent - 2) << 19;
        let total_bits = 8 * HEADER_BYTES + body_bits;

        let mut header = MAGIC.to_vec();
        for field in [len, total_bits, flags, RESERVED, SESSION, index] {
            header.extend((field as u32).to_le_bytes());
        }
        header.extend(crc32c(&header).to_le_bytes());
        header
    }

    /// The prelude, and the tokens for the next `len` bytes.
    fn block_body(&self, matcher: &mut Matcher, len: usize) -> BitWriter {
        // All zeros: no match came before, each recent offset is 1, and both codes are flat.
        let mut bits = BitWriter::default();
        bits.write(0, self.prelude_bits() as u32);
        let mut recent = vec![1; self.recent_count];
        let mut after_match = false;

        let end = matcher.at + len;
        while matcher.at < end {
            let (offset, length) = match matcher.next(end) {
                Token::Literal(byte) => {
                    bits.main_symbol(byte.into());
                    after_match = false;
                    continue;
                }
                Token::Match { offset, length } => (offset, length),
            };

            // Straight after a match, the slots start at the second most recent offset.
            let skipped = usize::from(after_match);
            if let Some(slot) = recent
                .iter()
                .skip(skipped)
                .position(|&known| known == offset)
            {
                bits.match_symbol(slot, length - self.shortest_recent);
                recent.remove(slot + skipped);
            } else {
                let width = offset.ilog2();
                bits.match_symbol(
                    self.recent_count + width as usize,
                    length - self.shortest_new,
                );
                bits.write(offset, width);
            }
            recent.insert(0, offset);
            recent.truncate(self.recent_count);
            after_match = true;
        }
        bits
    }
}

#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    len: usize,
}

impl BitWriter {
    /// The low `count` bits of `value`, the lowest first.
    fn write(&mut self, value: usize, count: u32) {
        for bit in 0..count {
            self.bytes.resize(self.len / 8 + 1, 0);
            self.bytes[self.len / 8] |= ((value >> bit & 1) as u8) << (self.len % 8);
            self.len += 1;
        }
    }

    /// A code word, the highest bit first.
    fn word(&mut self, word: usize, length: u32) {
        self.write(word.reverse_bits() >> (usize::BITS - length), length);
    }

    /// In the flat code of 704 symbols, the first 320 take 9 bits and the others 10.
    fn main_symbol(&mut self, symbol: usize) {
        if symbol < 320 {
            self.word(symbol, 9)
        } else {
            self.word(symbol + 320, 10)
        }
    }

    /// The symbol of a match, and what it takes to say that the match is `extra` longer than the
    /// shortest.
    fn match_symbol(&mut self, slot: usize, extra: usize) {
        self.main_symbol(256 + 16 * slot + extra.min(15));
        match extra {
            ..15 => {}
            15..247 => self.word(extra - 15, 8),
            _ => {
                let width = (extra - 246).ilog2();
                self.word(232 + width as usize, 8);
                self.write(extra - 246, width);
            }
        }
    }
}

enum Token {
    Literal(u8),
    Match { offset: usize, length: usize },
}

/// Splits data into tokens, taking the first match that it finds.
struct Matcher<'a> {
    data: &'a [u8],
    window: usize,
    at: usize,
    /// Where a token last started with these four bytes.
    seen: HashMap<&'a [u8], usize>,
}

impl<'a> Matcher<'a> {
    fn new(data: &'a [u8], window: usize) -> Self {
        Self {
            data,
            window,
            at: 0,
            seen: HashMap::default(),
        }
    }

    /// The next token, which stops at `end` or before.
    fn next(&mut self, end: usize) -> Token {
        let data = &self.data[..end];
        let at = self.at;
        let earlier = data
            .get(at..at + 4)
            .and_then(|key| self.seen.insert(key, at));
        let Some(from) = earlier.filter(|from| at - from <= self.window) else {
            self.at += 1;
            return Token::Literal(data[at]);
        };

        // Long steps first, which keeps the tests of long backups quick.
        let mut length = 4;
        for step in [4096, 1] {
            while data
                .get(at + length..at + length + step)
                .is_some_and(|next| data[from + length..].starts_with(next))
            {
                length += step;
            }
        }
        self.at += length;
        Token::Match {
            offset: at - from,
            length,
        }
    }
}

pub(crate) fn xpress8(data: &[u8]) -> Vec<u8> {
    const FRAME_BYTES: usize = 4096;

    let mut out = Vec::new();
    for raw in data.chunks(FRAME_BYTES) {
        let packed = xpress8_frame(raw);
        let payload = if packed.len() < raw.len() {
            &packed
        } else {
            raw
        };
        out.extend((raw.len() as u16).to_le_bytes());
        out.extend((payload.len() as u16).to_le_bytes());
        out.extend(payload);
    }
    out
}

fn xpress8_frame(raw: &[u8]) -> Vec<u8> {
    let mut matcher = Matcher::new(raw, 1 << 13);
    let mut out = Vec::new();
    let mut flags_index = 0;
    let mut half_used_byte = None;
    let mut token_count = 0;
    while matcher.at < raw.len() {
        if token_count % 32 == 0 {
            flags_index = out.len();
            out.extend([0; 4]);
        }

        match matcher.next(raw.len()) {
            Token::Literal(byte) => out.push(byte),
            Token::Match { offset, length } => {
                let flag = 31 - token_count % 32;
                out[flags_index + flag / 8] |= 1 << (flag % 8);
                xpress8_match(offset, length - 3, &mut half_used_byte, &mut out);
            }
        }
        token_count += 1;
    }
    out
}

/// Writes a match that is `extra` longer than the shortest, in fields of 3, 4, 8 and 16 bits.
fn xpress8_match(
    offset: usize,
    extra: usize,
    half_used_byte: &mut Option<usize>,
    out: &mut Vec<u8>,
) {
    out.extend((((offset - 1) << 3 | extra.min(7)) as u16).to_le_bytes());

    if extra >= 7 {
        let nibble = (extra - 7).min(15) as u8;
        if let Some(index) = half_used_byte.take() {
            out[index] |= nibble << 4;
        } else {
            *half_used_byte = Some(out.len());
            out.push(nibble);
        }
    }
    if extra >= 7 + 15 {
        out.push((extra - 7 - 15).min(255) as u8);
    }
    if extra >= 7 + 15 + 255 {
        out.extend((extra as u16).to_le_bytes());
    }
}
