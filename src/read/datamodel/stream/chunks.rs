//! Finds the chunks of an XPress9 stream from its end, by searching for their headers. Following
//! their lengths from the first chunk would take one read for each.

use std::ops::Range;

use super::member::Member;
use super::{ChunkLengths, damaged};
use crate::error::Result;
use crate::limits::{WALK_CHUNK_BYTES, WALK_CHUNKS};
use crate::read::datamodel::xpress9::{Block, MAGIC};

/// How far before its end the start of one of Power BI's 2 MiB chunks can lie.
const USUAL_SEARCH_BYTES: u64 = (2 << 20) + (64 << 10);
/// The same for the longest chunk that the walk accepts.
const LONGEST_SEARCH_BYTES: u64 = 2 * WALK_CHUNK_BYTES as u64;

/// A chunk that consists of one block.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    /// Where its prefix starts in the member.
    packed_start: u64,
    /// Where its bytes start in the output.
    pub start: u64,
    pub block: Block,
}

impl Chunk {
    /// Where its block lies in the member.
    pub fn payload(&self) -> Range<u64> {
        let start = self.packed_start + ChunkLengths::BYTES as u64;
        start..start + self.block.packed_len() as u64
    }

    /// Where its bytes end in the output.
    fn end(&self) -> u64 {
        self.start + self.block.len as u64
    }
}

/// The chunks of a stream, found as far back as they have been asked for.
pub(super) struct ChunkIndex {
    /// Where the first chunk starts in the member.
    first_chunk: u64,
    /// From the last chunk backwards. Never empty.
    found: Vec<Chunk>,
}

impl ChunkIndex {
    /// Finds the last chunk, and works out where it starts in the output.
    ///
    /// `possible_lens` are the lengths that the whole output may have. All chunks but the last are
    /// as long as the first, so the right length makes the last start at a multiple of that. The
    /// caller must confirm the choice by what it then reads.
    pub fn new(member: &mut Member, first_chunk: u64, possible_lens: [u64; 2]) -> Option<Self> {
        let member_len = member.seekable_len()?;
        let first_prefix = first_chunk..first_chunk + ChunkLengths::BYTES as u64;
        let first_prefix = member.read_range(first_prefix).ok()?;
        let usual_len = ChunkLengths::parse(first_prefix).ok()?.decoded as u64;

        let (packed_start, block) = find_last_chunk(first_chunk..member_len, member).ok()?;
        let start = possible_lens
            .into_iter()
            .filter_map(|len| len.checked_sub(block.len as u64))
            .find(|start| start.is_multiple_of(usual_len))?;

        let last = Chunk {
            packed_start,
            start,
            block,
        };
        Some(Self {
            first_chunk,
            found: vec![last],
        })
    }

    /// The chunk that holds a position of the output.
    pub fn at(&mut self, position: u64, member: &mut Member) -> Result<Chunk> {
        while let Some(&earliest) = self.found.last()
            && earliest.start > position
        {
            let previous = self.chunk_before(earliest, member)?;
            self.found.push(previous);
        }

        let chunk = self.found[self.found.partition_point(|chunk| chunk.start > position)];
        if position >= chunk.end() {
            return Err(damaged("a file lies past its end"));
        }
        Ok(chunk)
    }

    /// The chunks that hold a range of the output, in order.
    pub fn covering(&mut self, range: &Range<u64>, member: &mut Member) -> Result<Vec<Chunk>> {
        let mut chunks = Vec::new();
        let mut position = range.start;
        while position < range.end {
            let chunk = self.at(position, member)?;
            position = chunk.end();
            chunks.push(chunk);
        }
        Ok(chunks)
    }

    fn chunk_before(&self, next: Chunk, member: &mut Member) -> Result<Chunk> {
        let (packed_start, block) = find_last_chunk(self.first_chunk..next.packed_start, member)?;

        if let Some(start) = next.start.checked_sub(block.len as u64)
            && next.block.follows(Some(&block))
            && self.found.len() < WALK_CHUNKS
        {
            Ok(Chunk {
                packed_start,
                start,
                block,
            })
        } else {
            Err(damaged("its blocks are out of order"))
        }
    }
}

/// The start and the block of the chunk that ends where `within` does. The bytes that are in memory
/// already are searched first.
fn find_last_chunk(within: Range<u64>, member: &mut Member) -> Result<(u64, Block)> {
    // The search is for the second byte of the block's magic number, which follows the prefix.
    const SOUGHT_OFFSET: usize = ChunkLengths::BYTES + 1;

    let buffered = member.buffered_before(within.end);
    for search_len in [buffered, USUAL_SEARCH_BYTES, LONGEST_SEARCH_BYTES] {
        let search_start = within
            .end
            .saturating_sub(search_len)
            .max(within.start)
            .min(within.end);
        let bytes = member.read_range(search_start..within.end)?;

        for hit in memchr::memrchr_iter(MAGIC[1], bytes) {
            if let Some(start) = hit.checked_sub(SOUGHT_OFFSET)
                && let Some(block) = only_block(&bytes[start..])
            {
                return Ok((search_start + start as u64, block));
            }
        }
    }
    Err(damaged("a chunk cannot be found"))
}

/// The block, if `bytes` are exactly one chunk and that chunk holds exactly one block.
fn only_block(bytes: &[u8]) -> Option<Block> {
    let payload = bytes.get(ChunkLengths::BYTES..)?;
    if !payload.starts_with(&MAGIC) {
        return None;
    }

    let lengths = ChunkLengths::parse(bytes).ok()?;
    let block = Block::parse(payload).ok()?;
    let fills_chunk = lengths.packed == payload.len()
        && lengths.packed == block.packed_len()
        && lengths.decoded == block.len;
    (fills_chunk && (1..=WALK_CHUNK_BYTES).contains(&block.len)).then_some(block)
}
