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
    pub window_log: u32,
    pub recent_count: usize,
    pub shortest_new: usize,
    pub shortest_recent: usize,
}

impl Default for Xpress9 {
    fn default() -> Self {
        let (chunk_bytes, window_log) = (2 << 20, 22);
        let (recent_count, shortest_new, shortest_recent) = (4, 4, 2);
        Self {
            chunk_bytes,
            blocks_per_chunk: 1,
            group: None,
            window_log,
            recent_count,
            shortest_new,
            shortest_recent,
        }
    }
}

impl Xpress9 {
    pub fn encode(&self, data: &[u8]) -> Vec<u8> {
        let mut out = match self.group {
            Some(_) => [utf16(MULTI_THREADED), vec![0; 40]].concat(),
            None => utf16(SINGLE_THREADED),
        };
        for session in data.chunks(
            self.group
                .map_or(usize::MAX, |chunks| chunks * self.chunk_bytes),
        ) {
            let (mut matcher, mut index) = (Matcher::new(session, 1 << self.window_log), 0);
            for chunk in session.chunks(self.chunk_bytes) {
                let mut payload = Vec::new();
                for block in chunk.chunks(self.chunk_bytes.div_ceil(self.blocks_per_chunk)) {
                    payload.extend(self.block(&mut matcher, block.len(), index));
                    index += 1;
                }
                out.extend(
                    [chunk.len(), payload.len()]
                        .map(|len| (len as u32).to_le_bytes())
                        .concat(),
                );
                out.extend(payload);
            }
        }
        out
    }

    fn block(&self, matcher: &mut Matcher, len: usize, index: u32) -> Vec<u8> {
        // All zeros: no match came before, each recent offset is 1, and both codes are flat.
        let prelude_bits = usize::from(self.recent_count > 0) + 5 * self.recent_count + 6;
        let mut bits = BitWriter::default();
        bits.write(0, prelude_bits as u32);
        let (mut recent, mut after_match) = (vec![1; self.recent_count], 0);
        let end = matcher.at + len;
        while matcher.at < end {
            let (offset, length) = match matcher.next(end) {
                Token::Literal(byte) => {
                    bits.main_symbol(byte.into());
                    after_match = 0;
                    continue;
                }
                Token::Match { offset, length } => (offset, length),
            };
            if let Some(slot) = recent
                .iter()
                .skip(after_match)
                .position(|&known| known == offset)
            {
                bits.length(slot, length - self.shortest_recent);
                recent.remove(slot + after_match);
            } else {
                bits.length(
                    self.recent_count + offset.ilog2() as usize,
                    length - self.shortest_new,
                );
                bits.write(offset, offset.ilog2());
            }
            recent.insert(0, offset);
            recent.truncate(self.recent_count);
            after_match = 1;
        }
        let settings = (self.window_log as usize - 16)
            | (self.recent_count / 2) << 3
            | (self.shortest_new - 3) << 5
            | (self.shortest_recent - 2) << 6;
        let fields = [
            len,
            8 * HEADER_BYTES + bits.len,
            prelude_bits | settings << 13,
            0,
            7,
            index as usize,
        ];
        let header = [
            &MAGIC[..],
            &fields.map(|field| (field as u32).to_le_bytes()).concat(),
        ]
        .concat();
        [&header[..], &crc32c(&header).to_le_bytes(), &bits.bytes].concat()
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

    fn word(&mut self, word: usize, length: u32) {
        self.write(word.reverse_bits() >> (usize::BITS - length), length);
    }

    fn main_symbol(&mut self, symbol: usize) {
        if symbol < 320 {
            self.word(symbol, 9)
        } else {
            self.word(symbol + 320, 10)
        }
    }

    /// The symbol of a match, and what it takes to say that the match is `extra` longer than the
    /// shortest.
    fn length(&mut self, slot: usize, extra: usize) {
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
        let (data, at) = (&self.data[..end], self.at);
        let earlier = data
            .get(at..at + 4)
            .and_then(|key| self.seen.insert(key, at));
        let Some(from) = earlier.filter(|from| at - from <= self.window) else {
            self.at += 1;
            return Token::Literal(data[at]);
        };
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
    let frame = |raw: &[u8]| {
        let packed = Some(xpress8_frame(raw))
            .filter(|packed| packed.len() < raw.len())
            .unwrap_or(raw.to_vec());
        [
            [raw.len(), packed.len()]
                .map(|len| (len as u16).to_le_bytes())
                .concat(),
            packed,
        ]
        .concat()
    };
    data.chunks(4096).flat_map(frame).collect()
}

fn xpress8_frame(raw: &[u8]) -> Vec<u8> {
    let (mut matcher, mut out) = (Matcher::new(raw, 1 << 13), Vec::new());
    let (mut flags_at, mut tokens, mut half_used) = (0, 0, None);
    while matcher.at < raw.len() {
        if tokens % 32 == 0 {
            flags_at = out.len();
            out.extend([0; 4]);
        }
        match matcher.next(raw.len()) {
            Token::Literal(byte) => out.push(byte),
            Token::Match { offset, length } => {
                let (flag, extra) = (31 - tokens % 32, length - 3);
                out[flags_at + flag / 8] |= 1 << (flag % 8);
                out.extend((((offset - 1) << 3 | extra.min(7)) as u16).to_le_bytes());
                if let Some(nibble) = extra.checked_sub(7).map(|rest| rest.min(15) as u8) {
                    if let Some(at) = half_used.take() {
                        out[at] |= nibble << 4;
                    } else {
                        half_used = Some(out.len());
                        out.push(nibble);
                    }
                }
                out.extend(extra.checked_sub(22).map(|rest| rest.min(255) as u8));
                out.extend(
                    (extra >= 277)
                        .then_some((extra as u16).to_le_bytes())
                        .into_iter()
                        .flatten(),
                );
            }
        }
        tokens += 1;
    }
    out
}
