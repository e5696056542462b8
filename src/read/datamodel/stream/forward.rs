//! Decodes an XPress9 stream from its start, in bounded memory.

use std::ops::Range;

use super::member::Member;
use super::window::Window;
use super::{ChunkLengths, PART, corrupt};
use crate::error::{Error, Result};
use crate::read::datamodel::xpress9::Block;

pub(super) struct Forward {
    window: Window,
    /// Where the first and the next chunk start in the member.
    first_chunk: u64,
    next_chunk: u64,
    previous: Option<Block>,
    /// Where the current session starts in the output.
    session_start: u64,
}

impl Forward {
    pub fn new(first_chunk: u64) -> Self {
        Self {
            window: Window::large(),
            first_chunk,
            next_chunk: first_chunk,
            previous: None,
            session_start: 0,
        }
    }

    pub fn reserve(&mut self, len: usize) {
        self.window.bytes.reserve(len);
    }

    /// As much of `range` as exists. It holds on to what it decodes from `keep_from` on.
    pub fn read(
        &mut self,
        member: &mut Member,
        range: Range<u64>,
        keep_from: u64,
        progress: &dyn Fn(u64),
    ) -> Result<&[u8]> {
        if range.start < self.window.start {
            *self = Self::new(self.first_chunk);
        }
        while self.window.end() < range.end {
            let history = self.previous.map_or(0, |block| block.window() as u64);
            self.window.release(
                keep_from
                    .min(range.start)
                    .min(self.window.end().saturating_sub(history)),
            );
            match self.decode_chunk(member) {
                Ok(true) => progress(self.window.end()),
                Ok(false) => break,
                Err(error) => {
                    // Part of the chunk is in the window, and must not be taken for data later.
                    *self = Self::new(self.first_chunk);
                    return Err(error);
                }
            }
        }
        Ok(self.window.get(range))
    }

    /// Appends the next chunk to the window, if there is one.
    fn decode_chunk(&mut self, member: &mut Member) -> Result<bool> {
        let payload_start = self.next_chunk + ChunkLengths::BYTES as u64;
        let prefix = member.read(self.next_chunk..payload_start, u64::MAX)?;
        if prefix.is_empty() {
            return Ok(false);
        }
        let lengths = ChunkLengths::parse(prefix)?;
        self.next_chunk = payload_start + lengths.packed as u64;
        let mut payload = member.read(payload_start..self.next_chunk, u64::MAX)?;
        if payload.len() < lengths.packed {
            return Err(Error::truncated(PART));
        }
        let mut left = lengths.raw;
        while !payload.is_empty() {
            let block = Block::parse(payload).map_err(corrupt)?;
            left = left
                .checked_sub(block.len)
                .ok_or_else(|| corrupt("a block is longer than its chunk"))?;
            self.decode_block(block, payload)?;
            payload = &payload[block.packed_len()..];
        }
        if left > 0 || lengths.raw == 0 {
            return Err(corrupt("a chunk has the wrong length"));
        }
        Ok(true)
    }

    fn decode_block(&mut self, block: Block, packed: &[u8]) -> Result<()> {
        if !block.follows(self.previous.as_ref()) {
            return Err(corrupt("its blocks are out of order"));
        }
        if block.index == 0 {
            self.session_start = self.window.end();
        }
        self.previous = Some(block);
        let session = self.session_start.saturating_sub(self.window.start) as usize;
        let bytes = &mut self.window.bytes;
        let held = bytes.len();
        bytes.resize(held + block.len);
        block
            .decode(packed, &mut bytes[session..], held - session)
            .map_err(corrupt)
    }
}
