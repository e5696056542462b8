//! A read-only walk of SQLite's table b-trees. SQLite itself would need a C toolchain to build for the browser.

mod record;
mod schema;

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use self::record::varint;
pub(super) use self::record::{Row, Value};
use crate::error::{Error, Result};
use crate::limits::METADATA_ROWS;
use crate::text;

const SIGNATURE: &[u8] = b"SQLite format 3\0";
const FILE_HEADER_BYTES: usize = 100;
const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;

/// The position of each column, by name. The order depends on a file's upgrades, not on its version.
type Columns = HashMap<Box<str>, usize>;

struct Table {
    root: u32,
    sql: String,
    columns: OnceCell<Columns>,
}

pub(super) struct Database<'a> {
    pages: Pages<'a>,
    /// By name in lower case.
    tables: HashMap<String, Table>,
}

impl<'a> Database<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let unreadable =
            || Error::damaged("The data model is damaged: its metadata cannot be read");
        let pages = Pages::new(bytes).ok_or_else(unreadable)?;
        let columns = ["type", "name", "table", "root", "sql"]
            .into_iter()
            .map(Box::from)
            .zip(0..)
            .collect();
        let rows = pages.rows(1, &columns).ok_or_else(unreadable)?;
        let tables = rows
            .iter()
            .filter(|row| row.text("type") == "table")
            .filter_map(|row| {
                let root = u32::try_from(row.integer("root")?).ok()?;
                let table = Table {
                    root,
                    sql: row.text("sql").into_owned(),
                    columns: OnceCell::new(),
                };
                Some((row.text("name").to_ascii_lowercase(), table))
            });
        Ok(Self {
            tables: tables.collect(),
            pages,
        })
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.contains_key(&table.to_ascii_lowercase())
    }

    /// The rows of a table, in the order of their ids. A table that the file's version lacks has none.
    pub fn rows(&self, name: &str) -> Result<Vec<Row<'_>>> {
        let Some(table) = self.tables.get(&name.to_ascii_lowercase()) else {
            return Ok(Vec::new());
        };
        let columns = table
            .columns
            .get_or_init(|| schema::column_names(&table.sql).zip(0..).collect());
        let part = || format!("The data model's {name} list");
        match self.pages.rows(table.root, columns) {
            Some(rows) if rows.len() > METADATA_ROWS => {
                Err(Error::too_large(part(), text::count(METADATA_ROWS, "row")))
            }
            Some(rows) => Ok(rows),
            None => Err(Error::damaged(format!("{} is damaged", part()))),
        }
    }
}

#[derive(Clone, Copy)]
struct Pages<'a> {
    bytes: &'a [u8],
    size: usize,
    /// The size without the bytes that each page reserves.
    usable: usize,
}

impl<'a> Pages<'a> {
    fn new(bytes: &'a [u8]) -> Option<Self> {
        let header = bytes
            .get(..FILE_HEADER_BYTES)
            .filter(|header| header.starts_with(SIGNATURE))?;
        let size = match u16_at(header, 16)? {
            1 => 1 << 16,
            size => size,
        };
        let usable = size.checked_sub(usize::from(header[20]))?;
        let is_utf8 = u32_at(header, 56)? <= 1;
        (size.is_power_of_two() && usable >= 480 && is_utf8).then_some(Self {
            bytes,
            size,
            usable,
        })
    }

    /// A page that this walk has not met yet. No page has two parents, so a repeat would be a cycle.
    fn page(&self, number: u32, seen: &mut HashSet<u32>) -> Option<&'a [u8]> {
        let start = (number.checked_sub(1)? as usize).checked_mul(self.size)?;
        self.bytes
            .get(start..)?
            .get(..self.usable)
            .filter(|_| seen.insert(number))
    }

    /// Walks from the root, because free pages may hold stale rows. It stops early past [`METADATA_ROWS`].
    fn rows<'r>(&self, root: u32, columns: &'r Columns) -> Option<Vec<Row<'r>>>
    where
        'a: 'r,
    {
        let (mut rows, mut seen, mut pending) = (Vec::<Row>::new(), HashSet::default(), vec![root]);
        while let Some(number) = pending.pop().filter(|_| rows.len() <= METADATA_ROWS) {
            let page = self.page(number, &mut seen)?;
            let header = &page[if number == 1 { FILE_HEADER_BYTES } else { 0 }..];
            let pointers = if header[0] == INTERIOR_PAGE {
                &header[12..]
            } else {
                &header[8..]
            };
            let pointers = pointers.as_chunks().0.get(..u16_at(header, 3)?)?;
            let cells = pointers
                .iter()
                .map(|pointer| page.get(usize::from(u16::from_be_bytes(*pointer))..));
            match header[0] {
                INTERIOR_PAGE => {
                    pending.push(u32_at(header, 8)?);
                    for cell in cells.rev() {
                        pending.push(u32_at(cell?, 0)?);
                    }
                }
                LEAF_PAGE => {
                    // Cells that overlap could make a small file yield any amount of text.
                    let mut room = self.usable;
                    for cell in cells {
                        let (id, record) = self.leaf_cell(cell?, &mut room, &mut seen)?;
                        if rows.last().is_some_and(|last| last.id >= id) {
                            return None;
                        }
                        rows.push(Row::new(id, record, columns)?);
                    }
                }
                _ => return None,
            }
        }
        Some(rows)
    }

    fn leaf_cell(
        &self,
        mut cell: &'a [u8],
        room: &mut usize,
        seen: &mut HashSet<u32>,
    ) -> Option<(i64, Cow<'a, [u8]>)> {
        let len = usize::try_from(varint(&mut cell)?).ok()?;
        let id = varint(&mut cell)? as i64;
        let (local, rest) = cell.split_at_checked(self.local_len(len))?;
        *room = room.checked_sub(local.len())?;
        let mut record = Cow::Borrowed(local);
        let mut link = rest;
        while record.len() < len {
            link = self.page(u32_at(link, 0)?, seen)?;
            let more = (len - record.len()).min(self.usable - 4);
            record.to_mut().extend_from_slice(&link[4..4 + more]);
        }
        Some((id, record))
    }

    /// How much of a record lies in its cell. The rest lies in a chain of overflow pages.
    fn local_len(&self, len: usize) -> usize {
        let (most, least) = (self.usable - 35, (self.usable - 12) * 32 / 255 - 23);
        if len <= most {
            return len;
        }
        Some(least + (len - least) % (self.usable - 4))
            .filter(|&local| local <= most)
            .unwrap_or(least)
    }
}

fn u16_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}
