//! The data ids in the first segment of a column's partition. They are stored as runs of one id,
//! with stretches of bit-packed ids between them.

use crate::read::datamodel::cursor::Cursor;

/// The class of compression that mixes runs with bit packing.
const HYBRID_CLASS: u32 = 0xaba5a;
/// The subclass of compression is this plus the width of a packed id in bits.
const SUBCLASS_BASE: u32 = 0xaba36;
/// A data file consists of 64-bit words.
const WORD_BYTES: u64 = 8;

/// How the ids of a segment are packed, from its `.idfmeta` file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packing {
    rows: u64,
    /// Bits in a packed id.
    width: u32,
    /// What is added to a packed id.
    base: i32,
}

impl Packing {
    /// Bytes of the file's start that describe its first segment.
    pub const BYTES: u64 = 128;

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        /// The fields between the subclass and the base, which decoding does not need.
        const UNUSED_BYTES: usize = 25;

        let mut cursor = Cursor::new(bytes);
        cursor.expect(b"<1:CP\0")?;
        let segment_count = cursor.u64()?;
        cursor.expect(b"<1:CS\0")?;
        let rows = cursor.u64()?;
        cursor.skip(size_of::<u64>())?;
        let class = cursor.u32()?;
        let width = cursor.u32()?.checked_sub(SUBCLASS_BASE)?;
        cursor.skip(UNUSED_BYTES)?;
        let base = cursor.u32()? as i32;
        cursor.expect(b"<1:SS\0")?;

        let is_valid = segment_count > 0 && class == HYBRID_CLASS && (1..=32).contains(&width);
        is_valid.then_some(Self { rows, width, base })
    }
}

/// Consecutive rows.
#[derive(Debug)]
struct Run {
    /// The id of every row, or `-1 - n` if the rows have the packed ids from the `n`th on.
    id: i32,
    rows: u32,
}

/// As much of an `.idf` file as a number of rows can need. The file holds a count of runs, the
/// runs, a count of words, and the words of packed ids.
#[derive(Debug)]
pub(crate) struct Segment {
    runs: Vec<Run>,
    words: Vec<u64>,
}

impl Segment {
    /// Bytes of the file's start that [`Self::needed_bytes`] takes.
    pub const HEAD_BYTES: u64 = WORD_BYTES;

    /// How much of the file the first `rows` rows can need: both counts, all the runs, and at most
    /// one word for each row.
    pub fn needed_bytes(head: &[u8], rows: usize) -> Option<u64> {
        let run_count = Cursor::new(head).u64()?;
        run_count
            .checked_add(2 + rows as u64)?
            .checked_mul(WORD_BYTES)
    }

    pub fn parse(bytes: &[u8], rows: usize) -> Option<Self> {
        let mut cursor = Cursor::new(bytes);

        let mut runs = Vec::new();
        for _ in 0..cursor.u64()? {
            let run = Run {
                id: cursor.u32()? as i32,
                rows: cursor.u32()?,
            };
            if run.rows > 0 && runs.len() < rows {
                runs.push(run);
            }
        }

        let mut words = Vec::new();
        for _ in 0..cursor.u64()?.min(rows as u64) {
            words.push(cursor.u64()?);
        }
        Some(Self { runs, words })
    }

    /// The ids of the first `rows` rows, or of all if there are fewer. The runs after those are not
    /// looked at, since they may hold anything.
    pub fn ids(&self, packing: Packing, rows: usize) -> Option<Vec<i64>> {
        let rows = packing.rows.min(rows as u64) as usize;

        let mut ids = Vec::new();
        for run in &self.runs {
            let wanted = u64::from(run.rows).min((rows - ids.len()) as u64);
            for offset in 0..wanted {
                if run.id >= 0 {
                    ids.push(run.id.into());
                } else {
                    let first_packed = (-1 - run.id) as u64;
                    ids.push(self.packed_id(packing, first_packed + offset)?);
                }
            }
        }
        (ids.len() == rows).then_some(ids)
    }

    /// Ids are packed from the low bits of a word up, and none spans two words.
    fn packed_id(&self, packing: Packing, index: u64) -> Option<i64> {
        let per_word = u64::from(u64::BITS / packing.width);
        let word = self.words.get(usize::try_from(index / per_word).ok()?)?;

        let shift = index % per_word * u64::from(packing.width);
        let mask = (1 << packing.width) - 1;
        Some(i64::from(packing.base) + (word >> shift & mask) as i64)
    }
}
