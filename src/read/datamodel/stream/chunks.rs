//! Finds the chunks of an XPress9 stream from its end. Hopping from the first would take a read for each.

use std::ops::Range;

use super::member::Member;
use super::{ChunkLengths, corrupt};
use crate::error::Result;
use crate::read::datamodel::xpress9::{Block, MAGIC};

/// Chunks that decode to more are left to the forward reader, since the walk takes four bytes for each.
const LONGEST: usize = 4 << 20;
/// How far before a chunk's end to read in search of its start: for the usual chunk, then for the longest.
const SEARCHES: [u64; 2] = [(2 << 20) + (64 << 10), 2 * LONGEST as u64];
/// Chunks in the longest stream that Power BI could write, with room to spare.
const MOST: usize = 1 << 18;

/// A chunk of one block.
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

    fn end(&self) -> u64 {
        self.start + self.block.len as u64
    }
}

pub(super) struct Chunks {
    /// Where the first chunk starts in the member.
    first: u64,
    /// Those found so far, from the last one backwards.
    found: Vec<Chunk>,
}

impl Chunks {
    /// Finds the last chunk. Its place in the output comes from `lengths`, the lengths that the output may have:
    /// the one that fits chunks as long as the first. A caller must confirm the choice by what it then reads.
    pub fn new(member: &mut Member, first: u64, lengths: [u64; 2]) -> Option<Self> {
        let end = member.stored_len()?;
        let usual = ChunkLengths::parse(
            member
                .read_behind(first..first + ChunkLengths::BYTES as u64)
                .ok()?,
        )
        .ok()?;
        let (packed_start, block) = chunk_ending(first..end, member).ok()?;
        let mut starts = lengths
            .into_iter()
            .filter_map(|len| len.checked_sub(block.len as u64));
        let start = starts.find(|start| start.is_multiple_of(usual.raw as u64))?;
        Some(Self {
            first,
            found: vec![Chunk {
                packed_start,
                start,
                block,
            }],
        })
    }

    /// The chunk that holds a position of the output.
    pub fn at(&mut self, position: u64, member: &mut Member) -> Result<Chunk> {
        while let Some(&next) = self
            .found
            .last()
            .filter(|earliest| earliest.start > position)
        {
            let (packed_start, block) = chunk_ending(self.first..next.packed_start, member)?;
            let fits = next.block.follows(Some(&block)) && self.found.len() < MOST;
            let start = next.start.checked_sub(block.len as u64).filter(|_| fits);
            let start = start.ok_or_else(|| corrupt("its blocks are out of order"))?;
            self.found.push(Chunk {
                packed_start,
                start,
                block,
            });
        }
        let chunk = self.found[self.found.partition_point(|chunk| chunk.start > position)];
        if position < chunk.end() {
            Ok(chunk)
        } else {
            Err(corrupt("a file lies past its end"))
        }
    }

    /// The chunks that hold a range of the output, in order.
    pub fn covering(&mut self, range: &Range<u64>, member: &mut Member) -> Result<Vec<Chunk>> {
        let (mut chunks, mut position) = (Vec::new(), range.start);
        while position < range.end {
            let chunk = self.at(position, member)?;
            position = chunk.end();
            chunks.push(chunk);
        }
        Ok(chunks)
    }
}

/// The chunk that ends where `within` does. What has been read already is searched first.
fn chunk_ending(within: Range<u64>, member: &mut Member) -> Result<(u64, Block)> {
    for reach in [member.held_before(within.end), SEARCHES[0], SEARCHES[1]] {
        let from = within
            .end
            .saturating_sub(reach)
            .max(within.start)
            .min(within.end);
        let bytes = member.read_behind(from..within.end)?;
        let mut starts = memchr::memrchr_iter(MAGIC[1], bytes)
            .filter_map(|at| at.checked_sub(ChunkLengths::BYTES + 1));
        if let Some(found) =
            starts.find_map(|at| Some((from + at as u64, only_block(&bytes[at..])?)))
        {
            return Ok(found);
        }
    }
    Err(corrupt("a chunk cannot be found"))
}

/// The block of a chunk that is exactly `bytes`, and holds no other.
fn only_block(bytes: &[u8]) -> Option<Block> {
    let payload = bytes
        .get(ChunkLengths::BYTES..)
        .filter(|payload| payload.starts_with(&MAGIC))?;
    let lengths = ChunkLengths::parse(bytes)
        .ok()
        .filter(|lengths| lengths.packed == payload.len())?;
    let fits = |block: &Block| (block.packed_len(), block.len) == (lengths.packed, lengths.raw);
    Block::parse(payload)
        .ok()
        .filter(|block| fits(block) && (1..=LONGEST).contains(&block.len))
}
