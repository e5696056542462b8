//! Reads a range near the end of an XPress9 stream without decoding all that lies before it.
//!
//! A block can be parsed without its history, into cells that each hold either a byte or a back
//! reference to a byte before the block. The walk collects the back references of the wanted range,
//! and follows each from chunk to chunk until it meets a byte. Nothing is guessed: the walk ends
//! when every reference is resolved, at the start of the session if need be.

use std::ops::Range;

use super::chunks::{Chunk, ChunkIndex};
use super::damaged;
use super::member::Member;
use crate::error::{Error, Result};
use crate::limits::WALK_BACK_REFERENCES;

/// Carrying one back reference past a chunk costs about as much as decoding this many bytes.
const REFERENCE_COST: u64 = 16;
/// How much more than decoding its chunks a walk may cost before it gives up.
const INITIAL_BUDGET: u64 = 4 * REFERENCE_COST * WALK_BACK_REFERENCES as u64;

/// A byte of the buffer that is not known yet.
#[derive(Clone, Copy)]
struct BackReference {
    /// The position in the output of an earlier byte that it equals.
    source: u64,
    /// Its index in the buffer.
    target: u32,
}

/// A back reference that was dropped because another has the same source.
struct Duplicate {
    target: u32,
    /// The target of the reference that is still followed.
    same_as: u32,
}

/// The wanted range, after the stretch of output that its chunks may copy from. Of that stretch,
/// only the bytes that are copied get filled in.
struct Buffer {
    /// The position of the first byte in the output.
    start: u64,
    bytes: Vec<u8>,
}

impl Buffer {
    fn index(&self, position: u64) -> usize {
        (position - self.start) as usize
    }
}

/// Reads ranges of one stream by walking back from its end.
pub(super) struct BackwardWalk {
    chunks: ChunkIndex,
    /// The chunk that was parsed last. The allocation serves every chunk.
    cells: Vec<u32>,
}

impl BackwardWalk {
    pub fn new(chunks: ChunkIndex) -> Self {
        Self {
            chunks,
            cells: Vec::new(),
        }
    }

    /// Reads `range`. `progress` is called with each position that the walk has gone back to.
    pub fn read(
        &mut self,
        member: &mut Member,
        range: Range<u64>,
        progress: &dyn Fn(u64),
    ) -> Result<Vec<u8>> {
        let chunks = self.chunks.covering(&range, member)?;
        let start = chunks
            .iter()
            .map(Chunk::history_start)
            .fold(range.start, u64::min);
        let mut buffer = Buffer {
            start,
            bytes: vec![0; (range.end - start) as usize],
        };

        let references = self.references_before(&range, &chunks, &buffer, member)?;
        self.resolve(references, &mut buffer.bytes, member, progress)?;
        self.fill_range(&range, &chunks, &mut buffer, member)?;

        let history_len = buffer.index(range.start);
        buffer.bytes.drain(..history_len);
        Ok(buffer.bytes)
    }

    /// One back reference for each byte before `range` that the range copies.
    fn references_before(
        &mut self,
        range: &Range<u64>,
        chunks: &[Chunk],
        buffer: &Buffer,
        member: &mut Member,
    ) -> Result<Vec<BackReference>> {
        let mut references = Vec::new();
        let mut is_listed = vec![false; buffer.index(range.start)];
        for chunk in chunks
            .iter()
            .filter(|chunk| chunk.history_start() < range.start)
        {
            for &cell in &self.parse(chunk, member)?[chunk.cells_in(range)] {
                let Some(source) = chunk.source_of(cell)? else {
                    continue;
                };
                let target = buffer.index(source);
                if source >= range.start || is_listed[target] {
                    continue;
                }

                is_listed[target] = true;
                references.push(BackReference {
                    source,
                    target: target as u32,
                });
                if references.len() > WALK_BACK_REFERENCES {
                    return Err(too_costly());
                }
            }
        }
        Ok(references)
    }

    /// Follows the references back and writes their bytes. Chunks that none points into are not
    /// parsed.
    fn resolve(
        &mut self,
        mut references: Vec<BackReference>,
        buffer: &mut [u8],
        member: &mut Member,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        let mut duplicates = Vec::new();
        let mut budget = INITIAL_BUDGET;
        sort_and_deduplicate(&mut references, &mut duplicates);

        while let Some(latest) = references.last() {
            let chunk = self.chunks.at(latest.source, member)?;
            let cost = REFERENCE_COST * references.len() as u64;
            budget = (budget + chunk.block.len as u64)
                .checked_sub(cost)
                .ok_or_else(too_costly)?;

            let cells = self.parse(&chunk, member)?;
            let first_inside =
                references.partition_point(|reference| reference.source < chunk.start);
            for BackReference { source, target } in references.split_off(first_inside) {
                let cell = cells[(source - chunk.start) as usize];
                match chunk.source_of(cell)? {
                    Some(source) => references.push(BackReference { source, target }),
                    None => buffer[target as usize] = cell as u8,
                }
            }

            sort_and_deduplicate(&mut references, &mut duplicates);
            progress(chunk.start);
        }

        // Latest first, because the reference that stood in for one may have been dropped later.
        for duplicate in duplicates.iter().rev() {
            buffer[duplicate.target as usize] = buffer[duplicate.same_as as usize];
        }
        Ok(())
    }

    /// Writes the bytes of `range`, once those that it copies from before itself are in the buffer.
    fn fill_range(
        &mut self,
        range: &Range<u64>,
        chunks: &[Chunk],
        buffer: &mut Buffer,
        member: &mut Member,
    ) -> Result<()> {
        for chunk in chunks {
            let first_index = buffer.index(chunk.start.max(range.start));
            let cells = &self.parse(chunk, member)?[chunk.cells_in(range)];
            for (index, &cell) in (first_index..).zip(cells) {
                buffer.bytes[index] = match chunk.source_of(cell)? {
                    Some(source) => buffer.bytes[buffer.index(source)],
                    None => cell as u8,
                };
            }
        }
        Ok(())
    }

    /// The cells of a chunk, perhaps followed by stale ones.
    fn parse(&mut self, chunk: &Chunk, member: &mut Member) -> Result<&[u32]> {
        if self.cells.len() < chunk.block.len {
            self.cells.resize(chunk.block.len, 0);
        }

        let packed = member.read_range(chunk.payload())?;
        chunk
            .block
            .decode(packed, &mut self.cells, 0)
            .map_err(damaged)?;
        Ok(&self.cells)
    }
}

impl Chunk {
    /// The earliest position that it may copy from.
    fn history_start(&self) -> u64 {
        self.start.saturating_sub(self.block.window() as u64)
    }

    /// The indexes of its cells that lie in a range of the output.
    fn cells_in(&self, range: &Range<u64>) -> Range<usize> {
        let index = |position: u64| {
            position
                .saturating_sub(self.start)
                .min(self.block.len as u64)
        };
        index(range.start) as usize..index(range.end) as usize
    }

    /// The position that a cell refers to, or none if the cell holds its byte.
    #[inline]
    fn source_of(&self, cell: u32) -> Result<Option<u64>> {
        let distance = u64::from(cell.saturating_sub(u8::MAX.into()));
        if distance == 0 {
            return Ok(None);
        }

        let starts_session = self.block.index == 0;
        if starts_session || distance > self.start {
            return Err(damaged("a match starts before the data"));
        }
        Ok(Some(self.start - distance))
    }
}

/// Sorts the references by source, and moves all but one for each source to `duplicates`.
fn sort_and_deduplicate(references: &mut Vec<BackReference>, duplicates: &mut Vec<Duplicate>) {
    references.sort_by_key(|reference| reference.source);

    for same_source in references.chunk_by(|a, b| a.source == b.source) {
        let same_as = same_source[0].target;
        for dropped in &same_source[1..] {
            duplicates.push(Duplicate {
                target: dropped.target,
                same_as,
            });
        }
    }
    references.dedup_by_key(|reference| reference.source);
}

/// No user sees this error: after any failure of a walk, the container reads forward instead.
fn too_costly() -> Error {
    damaged("it cannot be read from its end")
}
