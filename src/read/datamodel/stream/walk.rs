//! Reads a range near the end of an XPress9 stream without decoding what lies before it.
//!
//! A block parses without its history, into cells that hold a byte or point to one before the block. Each
//! earlier byte that the range points to is a question, which follows such pointers back until a literal answers
//! it. Nothing is guessed: the walk ends when no question is left, at the start of the session if need be.

use std::ops::Range;

use super::chunks::{Chunk, Chunks};
use super::corrupt;
use super::member::Member;
use crate::error::{Error, Result};

/// Real streams raise thousands of questions. Past this many, going forward takes less time and memory.
const MOST_QUESTIONS: usize = 1 << 20;
/// Carrying a question past a chunk costs about as much as decoding this many bytes.
const QUESTION_COST: u64 = 16;

/// The byte at `position` of the output is wanted at `target` in the buffer.
#[derive(Clone, Copy)]
struct Question {
    position: u64,
    target: u32,
}

pub(super) struct Walk {
    chunks: Chunks,
    cells: Vec<u32>,
}

impl Walk {
    pub fn new(chunks: Chunks) -> Self {
        Self {
            chunks,
            cells: Vec::new(),
        }
    }

    /// `progress` hears of each position that the walk has gone back to.
    pub fn read(
        &mut self,
        member: &mut Member,
        range: Range<u64>,
        progress: &dyn Fn(u64),
    ) -> Result<Vec<u8>> {
        let own = self.chunks.covering(&range, member)?;
        let reach = |chunk: &Chunk| chunk.start.saturating_sub(chunk.block.window() as u64);
        // The buffer holds the range, and before it the few bytes that the range needs.
        let base = own.iter().map(reach).fold(range.start, u64::min);
        let index = |position: u64| (position - base) as usize;
        let mut buffer = vec![0; index(range.end)];

        let mut questions = Vec::new();
        for chunk in own.iter().filter(|chunk| reach(chunk) < range.start) {
            for &cell in &self.decode(chunk, member)?[chunk.overlap(&range)] {
                let Some(position) = chunk
                    .source_of(cell)?
                    .filter(|&source| source < range.start)
                else {
                    continue;
                };
                // Until its answer comes, a byte only says that it has been asked for.
                if std::mem::replace(&mut buffer[index(position)], 1) == 0 {
                    questions.push(Question {
                        position,
                        target: index(position) as u32,
                    });
                }
                if questions.len() > MOST_QUESTIONS {
                    return Err(not_worth_walking());
                }
            }
        }
        self.answer(questions, &mut buffer, member, progress)?;

        for chunk in &own {
            let first = index(chunk.start.max(range.start));
            for (at, &cell) in (first..).zip(&self.decode(chunk, member)?[chunk.overlap(&range)]) {
                buffer[at] = chunk
                    .source_of(cell)?
                    .map_or(cell as u8, |source| buffer[index(source)]);
            }
        }
        buffer.drain(..index(range.start));
        Ok(buffer)
    }

    /// Goes back chunk by chunk, skipping those in which no question falls.
    fn answer(
        &mut self,
        mut questions: Vec<Question>,
        buffer: &mut [u8],
        member: &mut Member,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        // Pairs of targets that turned out to want the same byte: the one that waits, and the one that asks on.
        let mut merged: Vec<(u32, u32)> = Vec::new();
        let mut budget = 4 * QUESTION_COST * MOST_QUESTIONS as u64;
        merge(&mut questions, &mut merged);
        while let Some(latest) = questions.last() {
            let chunk = self.chunks.at(latest.position, member)?;
            budget += chunk.block.len as u64;
            budget = budget
                .checked_sub(QUESTION_COST * questions.len() as u64)
                .ok_or_else(not_worth_walking)?;
            let cells = self.decode(&chunk, member)?;
            let earlier = questions.partition_point(|question| question.position < chunk.start);
            for Question { position, target } in questions.split_off(earlier) {
                let cell = cells[(position - chunk.start) as usize];
                match chunk.source_of(cell)? {
                    Some(position) => questions.push(Question { position, target }),
                    None => buffer[target as usize] = cell as u8,
                }
            }
            merge(&mut questions, &mut merged);
            progress(chunk.start);
        }
        for &(waiting, asking) in merged.iter().rev() {
            buffer[waiting as usize] = buffer[asking as usize];
        }
        Ok(())
    }

    fn decode(&mut self, chunk: &Chunk, member: &mut Member) -> Result<&[u32]> {
        self.cells.resize(self.cells.len().max(chunk.block.len), 0);
        chunk
            .block
            .decode(member.read_behind(chunk.payload())?, &mut self.cells, 0)
            .map_err(corrupt)?;
        Ok(&self.cells)
    }
}

impl Chunk {
    /// The cells that lie in a range of the output.
    fn overlap(&self, range: &Range<u64>) -> Range<usize> {
        let cell = |position: u64| {
            position
                .saturating_sub(self.start)
                .min(self.block.len as u64) as usize
        };
        cell(range.start)..cell(range.end)
    }

    /// The position that a cell points to. None if it holds its byte.
    #[inline]
    fn source_of(&self, cell: u32) -> Result<Option<u64>> {
        let distance = u64::from(cell.saturating_sub(255));
        match distance {
            0 => Ok(None),
            _ if distance <= self.start && self.block.index > 0 => Ok(Some(self.start - distance)),
            _ => Err(corrupt("a match starts before the data")),
        }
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

/// Like any failure of a walk, it makes the container read forward instead.
fn not_worth_walking() -> Error {
    corrupt("it cannot be read from its end")
}
