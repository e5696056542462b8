//! A read-only SQLite reader, which lists the rows of a table. SQLite itself would need a C
//! toolchain to build for the browser.

mod btree;
mod record;
mod schema;

use std::cell::OnceCell;

use foldhash::HashMap;

use self::btree::Pages;
pub(super) use self::record::{Row, SqlValue};
use crate::error::{Error, Result};
use crate::limits::METADATA_ROWS;
use crate::text;

/// The root page of the table that lists all the others.
const SCHEMA_ROOT: u32 = 1;
const SCHEMA_COLUMNS: [&str; 5] = ["type", "name", "tbl_name", "rootpage", "sql"];

/// The position of each column, by name. The order depends on the upgrades that a file has been
/// through, and not only on its version.
type ColumnPositions = HashMap<Box<str>, usize>;

struct Table {
    root_page: u32,
    /// Its `CREATE TABLE` statement.
    sql: String,
    columns: OnceCell<ColumnPositions>,
}

impl Table {
    /// The table that a row of the schema describes, if it describes one.
    fn from_schema(row: &Row) -> Option<Self> {
        if row.text("type") != "table" {
            return None;
        }

        Some(Self {
            root_page: u32::try_from(row.integer("rootpage")?).ok()?,
            sql: row.text("sql").into_owned(),
            columns: OnceCell::new(),
        })
    }

    fn columns(&self) -> &ColumnPositions {
        self.columns
            .get_or_init(|| schema::column_names(&self.sql).zip(0..).collect())
    }
}

/// A database file in memory.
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

        let schema_columns = SCHEMA_COLUMNS.into_iter().map(Box::from).zip(0..).collect();
        let mut tables = HashMap::default();
        for row in pages
            .rows(SCHEMA_ROOT, &schema_columns)
            .ok_or_else(unreadable)?
        {
            if let Some(table) = Table::from_schema(&row) {
                tables.insert(row.text("name").to_ascii_lowercase(), table);
            }
        }
        Ok(Self { pages, tables })
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.contains_key(&table.to_ascii_lowercase())
    }

    /// The rows of a table, in the order of their ids. A table that the file lacks has none.
    pub fn rows(&self, name: &str) -> Result<Vec<Row<'_>>> {
        let Some(table) = self.tables.get(&name.to_ascii_lowercase()) else {
            return Ok(Vec::new());
        };

        let part = format!("The data model's {name} list");
        let Some(rows) = self.pages.rows(table.root_page, table.columns()) else {
            return Err(Error::damaged(format!("{part} is damaged")));
        };
        if rows.len() > METADATA_ROWS {
            return Err(Error::too_large(part, text::count(METADATA_ROWS, "row")));
        }
        Ok(rows)
    }
}
