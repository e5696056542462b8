//! The data ids in the first segment of a column's partition: runs of one id, and stretches of bit-packed ids.

use crate::read::datamodel::cursor::Cursor;

const RUNS_AND_PACKING: u32 = 0xaba5a;
/// A subclass is this plus the width of a packed id in bits.
const SUBCLASS_BASE: u32 = 0xaba36;
const WORD_BYTES: u64 = 8;

/// From an `.idfmeta` file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packing {
    rows: u64,
    width: u32,
    /// What is added to a packed id.
    base: i32,
}

impl Packing {
    /// Bytes of the file's start that describe its first segment.
    pub const BYTES: u64 = 128;

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut cursor = Cursor::new(bytes);
        cursor.expect(b"<1:CP\0")?;
        cursor.u64().filter(|&segments| segments > 0)?;
        cursor.expect(b"<1:CS\0")?;
        let (rows, _) = (cursor.u64()?, cursor.u64()?);
        cursor.u32().filter(|&class| class == RUNS_AND_PACKING)?;
        let width = cursor
            .u32()?
            .checked_sub(SUBCLASS_BASE)
            .filter(|width| (1..=32).contains(width))?;
        cursor.bytes(25)?;
        let base = cursor.u32()? as i32;
        cursor.expect(b"<1:SS\0")?;
        Some(Self { rows, width, base })
    }
}

/// As much of an `.idf` file as a number of rows can need.
#[derive(Debug)]
pub(crate) struct Segment {
    /// An id, or `-1 - n` for packed ids from the `n`th on; and how many rows that covers.
    runs: Vec<(i32, u32)>,
    words: Vec<u64>,
}

impl Segment {
    /// Bytes of the file's start that [`Self::needed_bytes`] takes.
    pub const HEAD_BYTES: u64 = WORD_BYTES;

    /// How much of the file the first `rows` rows can need.
    pub fn needed_bytes(head: &[u8], rows: usize) -> Option<u64> {
        Cursor::new(head)
            .u64()?
            .checked_add(2 + rows as u64)?
            .checked_mul(WORD_BYTES)
    }

    pub fn parse(bytes: &[u8], rows: usize) -> Option<Self> {
        let mut cursor = Cursor::new(bytes);
        let run_count = cursor.len64()?;
        let runs = cursor
            .bytes(run_count.checked_mul(WORD_BYTES as usize)?)?
            .as_chunks()
            .0;
        let runs = runs
            .iter()
            .map(|run| u64::from_le_bytes(*run))
            .map(|run| (run as i32, (run >> 32) as u32));
        let words = (0..cursor.u64()?.min(rows as u64)).map(|_| cursor.u64());
        Some(Self {
            runs: runs.filter(|(_, count)| *count > 0).take(rows).collect(),
            words: words.collect::<Option<_>>()?,
        })
    }

    /// The ids of the first `rows` rows, or of all if there are fewer. Runs after those may hold anything.
    pub fn ids(&self, packing: Packing, rows: usize) -> Option<Vec<i64>> {
        let rows = packing.rows.min(rows as u64) as usize;
        let per_word = u64::from(64 / packing.width);
        let packed = |index: u64| {
            let word = self.words.get(usize::try_from(index / per_word).ok()?)?;
            let bits =
                word >> (index % per_word * u64::from(packing.width)) & ((1 << packing.width) - 1);
            Some(i64::from(packing.base) + bits as i64)
        };
        let ids = self.runs.iter().flat_map(|&(id, count)| {
            (0..u64::from(count)).map(move |n| {
                if id < 0 {
                    packed(!id as u64 + n)
                } else {
                    Some(id.into())
                }
            })
        });
        ids.take(rows)
            .collect::<Option<Vec<_>>>()
            .filter(|ids| ids.len() == rows)
    }
}
