//! Decodes an XPress9 stream from its start, in bounded memory.

use std::ops::Range;

use super::member::Member;
use super::window::Window;
use super::{ChunkLengths, KEEP_NOTHING, PART, damaged};
use crate::error::{Error, Result};
use crate::read::datamodel::xpress9::Block;

/// Decodes chunk after chunk. A read that goes back before its window starts it again.
pub(super) struct ForwardDecoder {
    /// The latest part of the output.
    window: Window,
    /// Where the first chunk starts in the member.
    first_chunk: u64,
    /// Where the next chunk starts in the member.
    next_chunk: u64,
    previous_block: Option<Block>,
    /// Where the current session starts in the output. No match may reach before it.
    session_start: u64,
}

impl ForwardDecoder {
    pub fn new(first_chunk: u64) -> Self {
        Self {
            window: Window::default(),
            first_chunk,
            next_chunk: first_chunk,
            previous_block: None,
            session_start: 0,
        }
    }

    /// As much of `range` as exists. The output from `keep_from` on stays in memory, and `progress`
    /// is called with each position that has been reached.
    pub fn read(
        &mut self,
        member: &mut Member,
        range: Range<u64>,
        keep_from: u64,
        progress: &dyn Fn(u64),
    ) -> Result<&[u8]> {
        if range.start < self.window.start {
            self.restart();
        }

        while self.window.end() < range.end {
            let needed_from = keep_from.min(range.start).min(self.history_start());
            self.window.release(needed_from);

            match self.decode_chunk(member) {
                Ok(true) => progress(self.window.end()),
                Ok(false) => break,
                Err(error) => {
                    // Part of the chunk is in the window, and must not be taken for data later.
                    self.restart();
                    return Err(error);
                }
            }
        }
        Ok(self.window.get(range))
    }

    fn restart(&mut self) {
        *self = Self::new(self.first_chunk);
    }

    /// The earliest position that the next block may copy from.
    fn history_start(&self) -> u64 {
        let history = self.previous_block.map_or(0, |block| block.window() as u64);
        self.window.end().saturating_sub(history)
    }

    /// Appends the next chunk to the window. Returns false at the end of the stream.
    fn decode_chunk(&mut self, member: &mut Member) -> Result<bool> {
        let payload_start = self.next_chunk + ChunkLengths::BYTES as u64;
        let prefix = member.read(self.next_chunk..payload_start, KEEP_NOTHING)?;
        if prefix.is_empty() {
            return Ok(false);
        }

        let lengths = ChunkLengths::parse(prefix)?;
        self.next_chunk = payload_start + lengths.packed as u64;
        let mut payload = member.read(payload_start..self.next_chunk, KEEP_NOTHING)?;
        if payload.len() < lengths.packed {
            return Err(Error::truncated(PART));
        }

        let mut remaining = lengths.decoded;
        while !payload.is_empty() {
            let block = Block::parse(payload).map_err(damaged)?;
            remaining = remaining
                .checked_sub(block.len)
                .ok_or_else(|| damaged("a block is longer than its chunk"))?;
            self.decode_block(block, payload)?;
            payload = &payload[block.packed_len()..];
        }

        if remaining > 0 || lengths.decoded == 0 {
            return Err(damaged("a chunk has the wrong length"));
        }
        Ok(true)
    }

    fn decode_block(&mut self, block: Block, packed: &[u8]) -> Result<()> {
        if !block.follows(self.previous_block.as_ref()) {
            return Err(damaged("its blocks are out of order"));
        }
        if block.index == 0 {
            self.session_start = self.window.end();
        }
        self.previous_block = Some(block);

        let session_index = self.session_start.saturating_sub(self.window.start) as usize;
        let bytes = &mut self.window.bytes;
        let history_len = bytes.len() - session_index;
        bytes.resize(bytes.len() + block.len, 0);
        block
            .decode(packed, &mut bytes[session_index..], history_len)
            .map_err(damaged)
    }
}
