//! A `.dictionary` file: the distinct values of a column. Any one can be decoded without the others.

use super::value::Value;
use crate::read::datamodel::cursor::Cursor;

const PAGE_START: u32 = 0xaabb_ccdd;
const PAGE_END: u32 = 0xabcd_abcd;
/// Modes of a compressed page: a symbol is the low byte of a UTF-16 unit, or either of its bytes.
const ONE_HIGH_BYTE: u32 = 0xaba91;
const BOTH_BYTES: u32 = 0xaba92;

pub(crate) enum Dictionary<'a> {
    Integers32(&'a [[u8; 4]]),
    Integers64(&'a [[u8; 8]]),
    Reals(&'a [[u8; 8]]),
    Strings {
        pages: Vec<Page<'a>>,
        /// For each string, where it starts and the number of its page.
        handles: &'a [[u8; 8]],
    },
}

impl<'a> Dictionary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor::new(bytes);
        let kind = cursor.u32()?;
        cursor.bytes(24)?;
        let pages = if kind == 2 {
            pages(&mut cursor)?
        } else {
            Vec::new()
        };
        let (count, size) = (cursor.len64()?, cursor.u32()? as usize);
        let elements = cursor.bytes(count.checked_mul(size)?)?;
        match (kind, size) {
            (0, 4) => Some(Self::Integers32(elements.as_chunks().0)),
            (0, 8) => Some(Self::Integers64(elements.as_chunks().0)),
            (1, 8) => Some(Self::Reals(elements.as_chunks().0)),
            (2, 8) => Some(Self::Strings {
                pages,
                handles: elements.as_chunks().0,
            }),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Integers32(values) => values.len(),
            Self::Integers64(values)
            | Self::Reals(values)
            | Self::Strings {
                handles: values, ..
            } => values.len(),
        }
    }

    /// Text of more than `longest` UTF-16 units is cut short with an ellipsis.
    pub fn get(&self, index: usize, longest: usize) -> Option<Value> {
        Some(match self {
            Self::Integers32(values) => {
                Value::Integer(i32::from_le_bytes(*values.get(index)?).into())
            }
            Self::Integers64(values) => {
                Value::Integer(i64::from_le_bytes(*values.get(index)?).into())
            }
            Self::Reals(values) => Value::Real(f64::from_le_bytes(*values.get(index)?)),
            Self::Strings { pages, handles } => {
                let handle = |index: usize| {
                    let handle = u64::from_le_bytes(*handles.get(index)?);
                    Some((handle as u32 as usize, (handle >> 32) as usize))
                };
                let (start, page) = handle(index)?;
                let end = handle(index + 1)
                    .filter(|(_, next_page)| *next_page == page)
                    .map(|(end, _)| end);
                let mut units = pages
                    .get(page)?
                    .units(start, end, longest.saturating_add(1))?;
                if units.len() > longest {
                    units[longest] = '…' as u16;
                }
                Value::Text(String::from_utf16_lossy(&units))
            }
        })
    }
}

pub(crate) enum Page<'a> {
    /// UTF-16 units, with a zero after each string.
    Plain(&'a [[u8; 2]]),
    Compressed {
        /// Read from the top bit of each word down.
        words: &'a [[u8; 2]],
        bits: usize,
        high_byte: Option<u8>,
        code: Code,
    },
}

fn pages<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<Page<'a>>> {
    cursor.bytes(17)?;
    (0..cursor.u64()?).map(|_| Page::parse(cursor)).collect()
}

impl<'a> Page<'a> {
    fn parse(cursor: &mut Cursor<'a>) -> Option<Self> {
        cursor.bytes(25)?;
        let compressed = cursor.u8()? != 0;
        cursor.expect(&PAGE_START.to_le_bytes())?;
        let page = if compressed {
            let (bits, mode, size) = (cursor.u32()? as usize, cursor.u32()?, cursor.len64()?);
            let high_byte = match mode {
                ONE_HIGH_BYTE => Some(cursor.u8()?),
                BOTH_BYTES => None,
                _ => return None,
            };
            let (_, lengths, _) = (cursor.u32()?, cursor.array()?, cursor.u64()?);
            Self::Compressed {
                words: cursor.bytes(size)?.as_chunks().0,
                bits,
                high_byte,
                code: Code::new(&lengths),
            }
        } else {
            let (_, used, size) = (cursor.u64()?, cursor.len64()?, cursor.len64()?);
            Self::Plain(cursor.bytes(size)?.as_chunks().0.get(..used)?)
        };
        cursor.expect(&PAGE_END.to_le_bytes())?;
        Some(page)
    }

    /// Up to `most` units of the string from `start` to `end`, or to the end of the page.
    fn units(&self, start: usize, end: Option<usize>, most: usize) -> Option<Vec<u16>> {
        match self {
            Self::Plain(units) => {
                let string = units.get(start..end.unwrap_or(units.len()))?;
                let string = string.strip_suffix(&[[0, 0]]).unwrap_or(string);
                Some(
                    string
                        .iter()
                        .take(most)
                        .map(|unit| u16::from_le_bytes(*unit))
                        .collect(),
                )
            }
            Self::Compressed {
                words,
                bits,
                high_byte,
                code,
            } => {
                let end = Some(end.unwrap_or(*bits))
                    .filter(|&end| start <= end && end.div_ceil(16) <= words.len())?;
                let mut bits =
                    (start..end).map(|at| u16::from_le_bytes(words[at / 16]) >> (15 - at % 16) & 1);
                let mut units = Vec::new();
                while bits.len() > 0 && units.len() < most {
                    let low = code.decode(&mut bits)?;
                    units.push(u16::from_le_bytes([
                        low,
                        high_byte.or_else(|| code.decode(&mut bits))?,
                    ]));
                }
                Some(units)
            }
        }
    }
}

/// A canonical prefix code for bytes. Few strings are ever decoded, so it goes bit by bit.
pub(crate) struct Code {
    /// How many words there are of each length.
    counts: [u16; 16],
    /// The used symbols, in the order of their words.
    symbols: Vec<u8>,
}

impl Code {
    fn new(nibbles: &[u8; 128]) -> Self {
        let length =
            |symbol: &u8| usize::from(nibbles[usize::from(symbol / 2)] >> (symbol % 2 * 4) & 15);
        let mut symbols: Vec<u8> = (0..=u8::MAX).filter(|symbol| length(symbol) > 0).collect();
        symbols.sort_by_key(length);
        let mut counts = [0; 16];
        symbols
            .iter()
            .for_each(|symbol| counts[length(symbol)] += 1);
        Self { counts, symbols }
    }

    fn decode(&self, bits: &mut impl Iterator<Item = u16>) -> Option<u8> {
        let (mut rank, mut shorter) = (0, 0);
        for &count in &self.counts[1..] {
            rank = rank << 1 | bits.next()?;
            if rank < count {
                return Some(self.symbols[usize::from(shorter + rank)]);
            }
            rank -= count;
            shorter += count;
        }
        None
    }
}
