//! Reads a range near the end of an XPress9 stream without decoding what lies before it.
//!
//! A block parses without its history, into cells that hold a byte or point to one before the block. Each byte
//! of the range is a question that follows such pointers back until a literal answers it. Nothing is guessed:
//! the walk ends when no question is left, at the start of the session if need be.

use std::ops::Range;

use super::member::Member;
use super::{ChunkLengths, corrupt};
use crate::error::Result;
use crate::read::datamodel::xpress9::{Block, HEADER_BYTES, MAGIC, SLACK};

/// Chunks that decode to more are left to the forward reader, since a cell takes four bytes.
const LONGEST_CHUNK: usize = 4 << 20;
/// How far before a chunk's end to look for its start: the usual chunk first, then the longest.
const SEARCHES: [u64; 2] = [(2 << 20) + (64 << 10), 2 * LONGEST_CHUNK as u64];

/// A chunk of one block.
#[derive(Clone, Copy)]
struct Chunk {
    /// Where its prefix starts in the member.
    packed_start: u64,
    /// Where its bytes start in the output.
    start: u64,
    block: Block,
}

/// The byte at `position` of the output is wanted at `target` in the result.
#[derive(Clone, Copy)]
struct Question {
    position: u64,
    target: u32,
}

pub(super) struct Walk {
    first_chunk: u64,
    /// The chunks found so far, from the last one backwards.
    chunks: Vec<Chunk>,
    cells: Vec<u32>,
}

impl Walk {
    /// Finds the last chunk. Hopping from the first one would take a read for each, so its place in the output
    /// comes from `lengths`, the lengths that the output may have: the one that fits chunks of `chunk_len`.
    /// A caller must confirm the choice by what it then reads.
    pub fn new(member: &mut Member, first_chunk: u64, chunk_len: u64, lengths: [u64; 2]) -> Option<Self> {
        let mut walk = Self { first_chunk, chunks: Vec::new(), cells: Vec::new() };
        let (packed_start, block) = walk.chunk_ending_at(member.stored_len()?, member).ok()?;
        let starts = lengths.into_iter().filter_map(|len| len.checked_sub(block.len as u64));
        let start = starts.into_iter().find(|start| start.is_multiple_of(chunk_len))?;
        walk.chunks.push(Chunk { packed_start, start, block });
        Some(walk)
    }

    /// `progress` hears of each position that the walk has gone back to.
    pub fn read(
        &mut self,
        member: &mut Member,
        range: Range<u64>,
        progress: &dyn Fn(u64),
    ) -> Result<Vec<u8>> {
        if range.end > self.chunks[0].start + self.chunks[0].block.len as u64 {
            return Err(corrupt("a file lies past its end"));
        }
        let mut result = vec![0; (range.end - range.start) as usize];
        let mut questions: Vec<Question> = Vec::new();
        // Pairs of targets that turned out to want the same byte: the one that waits, and the one that asks on.
        let mut merged: Vec<(u32, u32)> = Vec::new();
        for number in 0.. {
            let chunk = self.chunk(number, member)?;
            let own = range.start.max(chunk.start)..range.end.min(chunk.start + chunk.block.len as u64);
            let inside = questions.split_off(questions.partition_point(|asked| asked.position < chunk.start));
            if !(own.is_empty() && inside.is_empty()) {
                let cells = self.decode(chunk, member)?;
                let own = own.map(|position| Question { position, target: (position - range.start) as u32 });
                for Question { position, target } in own.chain(inside) {
                    match cells[(position - chunk.start) as usize] {
                        byte @ ..=255 => result[target as usize] = byte as u8,
                        pointer => match chunk.start.checked_sub(u64::from(pointer - 255)) {
                            Some(position) => questions.push(Question { position, target }),
                            None => return Err(corrupt("a match starts before the data")),
                        },
                    }
                }
                merge(&mut questions, &mut merged);
                progress(chunk.start);
            }
            if questions.is_empty() && chunk.start <= range.start {
                break;
            } else if chunk.block.index == 0 && !questions.is_empty() {
                return Err(corrupt("a match starts before the data"));
            }
        }
        for &(waiting, asking) in merged.iter().rev() {
            result[waiting as usize] = result[asking as usize];
        }
        Ok(result)
    }

    /// The chunk that is `number` before the last. Callers go back one at a time.
    fn chunk(&mut self, number: usize, member: &mut Member) -> Result<Chunk> {
        if number == self.chunks.len() {
            let next = self.chunks[number - 1];
            let (packed_start, block) = self.chunk_ending_at(next.packed_start, member)?;
            let start = next.start.checked_sub(block.len as u64).filter(|_| next.block.follows(Some(&block)));
            let start = start.ok_or_else(|| corrupt("its blocks are out of order"))?;
            self.chunks.push(Chunk { packed_start, start, block });
        }
        Ok(self.chunks[number])
    }

    /// Looks back from `end` for a valid header whose lengths lead exactly there.
    fn chunk_ending_at(&self, end: u64, member: &mut Member) -> Result<(u64, Block)> {
        for reach in SEARCHES {
            let from = end.saturating_sub(reach).max(self.first_chunk).min(end);
            let bytes = member.read_behind(from..end)?;
            let found = memchr::memmem::find_iter(bytes, &MAGIC).find_map(|at| {
                let prefix = at.checked_sub(ChunkLengths::BYTES)?;
                let lengths = ChunkLengths::parse(&bytes[prefix..]).ok()?;
                let block = Block::parse(bytes.get(at..at + HEADER_BYTES)?).ok()?;
                let fits = lengths.packed == bytes.len() - at
                    && (lengths.packed, lengths.raw) == (block.packed_len(), block.len)
                    && (1..=LONGEST_CHUNK).contains(&block.len);
                fits.then_some((from + prefix as u64, block))
            });
            if let Some(found) = found {
                return Ok(found);
            }
        }
        Err(corrupt("a chunk cannot be found"))
    }

    fn decode(&mut self, chunk: Chunk, member: &mut Member) -> Result<&[u32]> {
        let start = chunk.packed_start + ChunkLengths::BYTES as u64;
        let packed = member.read_behind(start..start + chunk.block.packed_len() as u64)?;
        self.cells.resize(chunk.block.len + SLACK, 0);
        chunk.block.decode(packed, &mut self.cells, 0).map_err(corrupt)?;
        Ok(&self.cells)
    }
}

/// Sorts the questions by position and leaves one for each.
fn merge(questions: &mut Vec<Question>, merged: &mut Vec<(u32, u32)>) {
    questions.sort_by_key(|question| question.position);
    questions.dedup_by(|waiting, asking| {
        let same = waiting.position == asking.position;
        if same {
            merged.push((waiting.target, asking.target));
        }
        same
    });
}
