//! The pages of a SQLite file, and the walk over the b-tree of one table. The layout and its
//! formulas are those of SQLite's "Database File Format".

use std::borrow::Cow;

use foldhash::HashSet;

use super::ColumnPositions;
use super::record::{Row, varint};
use crate::limits::METADATA_ROWS;

// The file's header, which takes the start of page 1.
const SIGNATURE: &[u8] = b"SQLite format 3\0";
const FILE_HEADER_BYTES: usize = 100;
const PAGE_SIZE_OFFSET: usize = 16;
const RESERVED_BYTES_OFFSET: usize = 20;
const ENCODING_OFFSET: usize = 56;
const UTF8: u32 = 1;
const MIN_USABLE_BYTES: usize = 480;

// The header of a page, which starts with its type.
const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;
const CELL_COUNT_OFFSET: usize = 3;
const RIGHTMOST_CHILD_OFFSET: usize = 8;
const INTERIOR_HEADER_BYTES: usize = 12;
const LEAF_HEADER_BYTES: usize = 8;

/// An overflow page starts with the number of the next.
const PAGE_NUMBER_BYTES: usize = 4;

/// A database file, as its pages.
#[derive(Clone, Copy)]
pub(super) struct Pages<'a> {
    bytes: &'a [u8],
    page_size: usize,
    /// The size without the bytes that each page reserves at its end.
    usable_size: usize,
}

impl<'a> Pages<'a> {
    /// None unless `bytes` start with the header of a database in UTF-8.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let header = bytes.get(..FILE_HEADER_BYTES)?;
        let page_size = match u16_at(header, PAGE_SIZE_OFFSET)? {
            1 => 1 << 16,
            size => size,
        };
        let usable_size = page_size.checked_sub(usize::from(header[RESERVED_BYTES_OFFSET]))?;

        // An empty database has an encoding of 0.
        let is_valid = header.starts_with(SIGNATURE)
            && u32_at(header, ENCODING_OFFSET)? <= UTF8
            && page_size.is_power_of_two()
            && usable_size >= MIN_USABLE_BYTES;
        is_valid.then_some(Self {
            bytes,
            page_size,
            usable_size,
        })
    }

    /// The rows of the table whose b-tree starts at page `root`, or none if it is damaged. The walk
    /// stops once it has more than [`METADATA_ROWS`].
    ///
    /// Scanning for leaf pages would be simpler, but free pages may hold stale rows.
    pub fn rows<'r>(&self, root: u32, columns: &'r ColumnPositions) -> Option<Vec<Row<'r>>>
    where
        'a: 'r,
    {
        let mut rows = Vec::new();
        let mut visited = HashSet::default();
        let mut pending = vec![root];
        while let Some(number) = pending.pop()
            && rows.len() <= METADATA_ROWS
        {
            let page = self.visit(number, &mut visited)?;
            let header = if number == 1 {
                &page[FILE_HEADER_BYTES..]
            } else {
                page
            };

            match header[0] {
                INTERIOR_PAGE => {
                    // From right to left, so that the leftmost child is visited first.
                    pending.push(u32_at(header, RIGHTMOST_CHILD_OFFSET)?);
                    for cell in cells(page, header, INTERIOR_HEADER_BYTES)?
                        .into_iter()
                        .rev()
                    {
                        pending.push(u32_at(cell, 0)?);
                    }
                }
                LEAF_PAGE => {
                    let cells = cells(page, header, LEAF_HEADER_BYTES)?;
                    self.read_leaf(&cells, columns, &mut visited, &mut rows)?;
                }
                _ => return None,
            }
        }
        Some(rows)
    }

    /// A page, unless it has been visited. No page has two parents, so a repeat would be a cycle.
    fn visit(&self, number: u32, visited: &mut HashSet<u32>) -> Option<&'a [u8]> {
        if !visited.insert(number) {
            return None;
        }

        let start = (number.checked_sub(1)? as usize).checked_mul(self.page_size)?;
        self.bytes.get(start..)?.get(..self.usable_size)
    }

    /// Appends the row in each cell of a leaf page.
    fn read_leaf<'r>(
        &self,
        cells: &[&'a [u8]],
        columns: &'r ColumnPositions,
        visited: &mut HashSet<u32>,
        rows: &mut Vec<Row<'r>>,
    ) -> Option<()>
    where
        'a: 'r,
    {
        // The cells must fit in their page. If they could overlap, a small file could yield any
        // amount of text.
        let mut room = self.usable_size;
        for mut cell in cells.iter().copied() {
            let record_len = usize::try_from(varint(&mut cell)?).ok()?;
            let id = varint(&mut cell)? as i64;
            if rows.last().is_some_and(|last| last.id >= id) {
                return None;
            }

            let (local, overflow_link) = cell.split_at_checked(self.local_len(record_len))?;
            room = room.checked_sub(local.len())?;
            let record = self.with_overflow(local, record_len, overflow_link, visited)?;
            rows.push(Row::new(id, record, columns)?);
        }
        Some(())
    }

    /// Completes a record of `len` bytes from its chain of overflow pages. `link` starts with the
    /// number of the first.
    fn with_overflow(
        &self,
        local: &'a [u8],
        len: usize,
        mut link: &'a [u8],
        visited: &mut HashSet<u32>,
    ) -> Option<Cow<'a, [u8]>> {
        let mut record = Cow::Borrowed(local);
        while record.len() < len {
            let page = self.visit(u32_at(link, 0)?, visited)?;
            let content = &page[PAGE_NUMBER_BYTES..];
            let wanted = content.len().min(len - record.len());
            record.to_mut().extend_from_slice(&content[..wanted]);
            link = page;
        }
        Some(record)
    }

    /// How much of a record of `len` bytes lies in its cell.
    fn local_len(&self, len: usize) -> usize {
        let max_local = self.usable_size - 35;
        if len <= max_local {
            return len;
        }

        // If it can, the cell keeps just so much that the last overflow page is full.
        let min_local = (self.usable_size - 12) * 32 / 255 - 23;
        let filling = min_local + (len - min_local) % (self.usable_size - PAGE_NUMBER_BYTES);
        if filling <= max_local {
            filling
        } else {
            min_local
        }
    }
}

/// The page from the start of each of its cells on. Their offsets follow the page's header.
fn cells<'a>(page: &'a [u8], header: &[u8], header_len: usize) -> Option<Vec<&'a [u8]>> {
    (0..u16_at(header, CELL_COUNT_OFFSET)?)
        .map(|index| page.get(u16_at(header, header_len + 2 * index)?..))
        .collect()
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))
}
