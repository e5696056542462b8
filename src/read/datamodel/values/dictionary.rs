//! A `.dictionary` file: the distinct values of a column. Each can be decoded without the others.

use super::value::StoredValue;
use crate::read::datamodel::cursor::Cursor;

// The types of dictionary.
const INTEGERS: u32 = 0;
const REALS: u32 = 1;
const STRINGS: u32 = 2;

// Fields that decoding does not need: at the start of the file, of its pages, and of each page.
const HASH_HEADER_BYTES: usize = 24;
const PAGES_HEADER_BYTES: usize = 17;
const PAGE_HEADER_BYTES: usize = 25;

const PAGE_START_MARK: u32 = 0xaabb_ccdd;
const PAGE_END_MARK: u32 = 0xabcd_abcd;
/// The mode of a compressed page whose UTF-16 units all have one high byte, so that only their low
/// bytes are coded.
const SHARED_HIGH_BYTE: u32 = 0xaba91;
/// The mode of a compressed page in which both bytes of each unit are coded.
const BOTH_BYTES: u32 = 0xaba92;

/// A dictionary, with its values still as little-endian bytes.
pub(crate) enum Dictionary<'a> {
    Integers32(&'a [[u8; 4]]),
    Integers64(&'a [[u8; 8]]),
    Reals(&'a [[u8; 8]]),
    Strings(Strings<'a>),
}

impl<'a> Dictionary<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor::new(bytes);
        let kind = cursor.u32()?;
        cursor.skip(HASH_HEADER_BYTES)?;
        let pages = if kind == STRINGS {
            parse_pages(&mut cursor)?
        } else {
            Vec::new()
        };

        let count = cursor.len64()?;
        let element_bytes = cursor.u32()? as usize;
        let elements = cursor.bytes(count.checked_mul(element_bytes)?)?;
        match (kind, element_bytes) {
            (INTEGERS, 4) => Some(Self::Integers32(elements.as_chunks().0)),
            (INTEGERS, 8) => Some(Self::Integers64(elements.as_chunks().0)),
            (REALS, 8) => Some(Self::Reals(elements.as_chunks().0)),
            (STRINGS, 8) => Some(Self::Strings(Strings {
                pages,
                handles: elements.as_chunks().0,
            })),
            _ => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Integers32(values) => values.len(),
            Self::Integers64(values) | Self::Reals(values) => values.len(),
            Self::Strings(strings) => strings.handles.len(),
        }
    }

    /// One value. Text of more than `max_units` UTF-16 units is cut short with an ellipsis.
    pub fn get(&self, index: usize, max_units: usize) -> Option<StoredValue> {
        Some(match self {
            Self::Integers32(values) => {
                StoredValue::Integer(i32::from_le_bytes(*values.get(index)?).into())
            }
            Self::Integers64(values) => {
                StoredValue::Integer(i64::from_le_bytes(*values.get(index)?).into())
            }
            Self::Reals(values) => StoredValue::Real(f64::from_le_bytes(*values.get(index)?)),
            Self::Strings(strings) => StoredValue::Text(strings.get(index, max_units)?),
        })
    }
}

/// The values of a dictionary of text, back to back in pages.
pub(crate) struct Strings<'a> {
    pages: Vec<Page<'a>>,
    /// A [`Handle`] for each string.
    handles: &'a [[u8; 8]],
}

/// Where a string starts.
struct Handle {
    /// In units for a plain page, and in bits for a compressed one.
    start: usize,
    page: usize,
}

impl Strings<'_> {
    fn handle(&self, index: usize) -> Option<Handle> {
        let mut cursor = Cursor::new(self.handles.get(index)?);
        Some(Handle {
            start: cursor.u32()? as usize,
            page: cursor.u32()? as usize,
        })
    }

    fn get(&self, index: usize, max_units: usize) -> Option<String> {
        let Handle { start, page } = self.handle(index)?;
        let next_in_page = self.handle(index + 1).filter(|next| next.page == page);
        let end = next_in_page.map(|next| next.start);

        // One unit more than the limit shows that the text is too long, and becomes the ellipsis.
        let mut units = self
            .pages
            .get(page)?
            .units(start, end, max_units.saturating_add(1))?;
        if units.len() > max_units {
            units[max_units] = '…' as u16;
        }
        Some(String::from_utf16_lossy(&units))
    }
}

enum Page<'a> {
    /// UTF-16 units, with a zero after each string.
    Plain(&'a [[u8; 2]]),
    Compressed(CompressedPage<'a>),
}

fn parse_pages<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<Page<'a>>> {
    cursor.skip(PAGES_HEADER_BYTES)?;
    let count = cursor.u64()?;

    let mut pages = Vec::new();
    for _ in 0..count {
        pages.push(Page::parse(cursor)?);
    }
    Some(pages)
}

impl<'a> Page<'a> {
    fn parse(cursor: &mut Cursor<'a>) -> Option<Self> {
        cursor.skip(PAGE_HEADER_BYTES)?;
        let is_compressed = cursor.u8()? != 0;
        cursor.expect(&PAGE_START_MARK.to_le_bytes())?;

        let page = if is_compressed {
            Self::Compressed(CompressedPage::parse(cursor)?)
        } else {
            cursor.skip(size_of::<u64>())?;
            let used_units = cursor.len64()?;
            let buffer_bytes = cursor.len64()?;
            Self::Plain(
                cursor
                    .bytes(buffer_bytes)?
                    .as_chunks()
                    .0
                    .get(..used_units)?,
            )
        };

        cursor.expect(&PAGE_END_MARK.to_le_bytes())?;
        Some(page)
    }

    /// Up to `max_units` of the string from `start` to `end`, or else to the end of the page.
    fn units(&self, start: usize, end: Option<usize>, max_units: usize) -> Option<Vec<u16>> {
        match self {
            Self::Plain(units) => {
                let string = units.get(start..end.unwrap_or(units.len()))?;
                let string = string.strip_suffix(&[[0, 0]]).unwrap_or(string);
                let units = string.iter().map(|unit| u16::from_le_bytes(*unit));
                Some(units.take(max_units).collect())
            }
            Self::Compressed(page) => page.units(start, end.unwrap_or(page.bit_count), max_units),
        }
    }
}

/// Strings whose bytes are Huffman coded.
struct CompressedPage<'a> {
    /// The bits, from the top bit of each 16-bit word down.
    words: &'a [[u8; 2]],
    bit_count: usize,
    /// The high byte of every unit, if they share one.
    high_byte: Option<u8>,
    code: HuffmanCode,
}

impl<'a> CompressedPage<'a> {
    fn parse(cursor: &mut Cursor<'a>) -> Option<Self> {
        let bit_count = cursor.u32()? as usize;
        let mode = cursor.u32()?;
        let buffer_bytes = cursor.len64()?;
        let high_byte = match mode {
            SHARED_HIGH_BYTE => Some(cursor.u8()?),
            BOTH_BYTES => None,
            _ => return None,
        };

        cursor.skip(size_of::<u32>())?;
        let code = HuffmanCode::new(&cursor.array()?);
        cursor.skip(size_of::<u64>())?;

        let words = cursor.bytes(buffer_bytes)?.as_chunks().0;
        Some(Self {
            words,
            bit_count,
            high_byte,
            code,
        })
    }

    /// Up to `max_units` of the string in the bits from `start` to `end`.
    fn units(&self, start: usize, end: usize, max_units: usize) -> Option<Vec<u16>> {
        if start > end || end.div_ceil(16) > self.words.len() {
            return None;
        }

        let mut bits = (start..end).map(|position| self.bit(position));
        let mut units = Vec::new();
        while bits.len() > 0 && units.len() < max_units {
            let low = self.code.decode(&mut bits)?;
            let high = match self.high_byte {
                Some(shared) => shared,
                None => self.code.decode(&mut bits)?,
            };
            units.push(u16::from_le_bytes([low, high]));
        }
        Some(units)
    }

    fn bit(&self, position: usize) -> u16 {
        let word = u16::from_le_bytes(self.words[position / 16]);
        word >> (15 - position % 16) & 1
    }
}

/// A canonical Huffman code for bytes. Few strings are ever decoded, so it goes bit by bit.
struct HuffmanCode {
    /// How many code words there are of each length.
    counts: [u16; 16],
    /// The used symbols, in the order of their code words.
    symbols: Vec<u8>,
}

impl HuffmanCode {
    /// `lengths` has four bits for each symbol, low bits first. An unused symbol has the length 0.
    fn new(lengths: &[u8; 128]) -> Self {
        let length =
            |symbol: &u8| usize::from(lengths[usize::from(symbol / 2)] >> (symbol % 2 * 4) & 15);
        let mut symbols: Vec<u8> = (0..=u8::MAX).filter(|symbol| length(symbol) > 0).collect();
        symbols.sort_by_key(length);

        let mut counts = [0; 16];
        for symbol in &symbols {
            counts[length(symbol)] += 1;
        }
        Self { counts, symbols }
    }

    /// Takes one code word, and returns its symbol.
    fn decode(&self, bits: &mut impl Iterator<Item = u16>) -> Option<u8> {
        // The rank of the bits so far among the code words of their length.
        let mut rank = 0;
        let mut shorter_words = 0;
        for &count in &self.counts[1..] {
            rank = rank << 1 | bits.next()?;
            if rank < count {
                return Some(self.symbols[usize::from(shorter_words + rank)]);
            }
            rank -= count;
            shorter_words += count;
        }
        None
    }
}
