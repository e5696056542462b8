//! The rows of the metadata database, arranged for following the links between them.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;

use crate::error::Error;
use crate::limits;
use crate::model::FieldName;
use crate::read::datamodel::sqlite::{Database, Row, Value};

/// The columns that were renamed after schema 17, with their earlier names.
const EARLIER_NAMES: [(&str, &str); 12] = [
    ("Type", "BindingType"),
    ("Type", "ConnectionType"),
    ("ColumnOriginID", "CalcTableSourceColumnID"),
    ("Mode", "CacheMode"),
    ("DefaultMode", "CacheMode"),
    ("FromTableID", "FromEndTableID"),
    ("FromColumnID", "FromEndColumnID"),
    ("FromCardinality", "FromEndCardinality"),
    ("ToTableID", "ToEndTableID"),
    ("ToColumnID", "ToEndColumnID"),
    ("ToCardinality", "ToEndCardinality"),
    ("Ordinal", "Index"),
];

/// The conventions that all tables of a model share.
impl Row<'_> {
    /// An enumeration, an amount or a link, under its present or its earlier name. NULL is 0, which links nothing.
    pub fn number(&self, column: &str) -> i64 {
        let mut earlier = EARLIER_NAMES
            .iter()
            .filter(|(present, _)| *present == column);
        self.integer(column)
            .or_else(|| earlier.find_map(|(_, name)| self.integer(name)))
            .unwrap_or(0)
    }

    /// A size or a count, unless it is missing or negative.
    pub fn amount(&self, column: &str) -> Option<u64> {
        self.integer(column)?.try_into().ok()
    }

    pub fn flag(&self, column: &str) -> bool {
        self.integer(column).is_some_and(|value| value != 0)
    }

    pub fn string(&self, column: &str) -> String {
        self.text(column).into_owned()
    }

    /// Text that is no longer than a path can be, so that looking it up many times stays cheap.
    pub fn short_text(&self, column: &str) -> Option<&str> {
        match self.get(column) {
            Value::Text(bytes) if bytes.len() <= limits::STORAGE_PATH_BYTES => {
                str::from_utf8(bytes).ok()
            }
            _ => None,
        }
    }

    /// The name of a column, which the engine infers unless the author gives one.
    pub fn column_name(&self) -> String {
        let explicit = self.string("ExplicitName");
        if explicit.is_empty() {
            self.string("InferredName")
        } else {
            explicit
        }
    }
}

/// Reads tables, and notes the ones that cannot be read so that the rest still loads.
pub(super) struct Tables<'a> {
    database: &'a Database<'a>,
    failures: RefCell<Vec<(&'static str, Error)>>,
}

impl<'a> Tables<'a> {
    pub fn new(database: &'a Database<'a>) -> Self {
        Self {
            database,
            failures: RefCell::default(),
        }
    }

    pub fn all(&self, table: &'static str) -> Vec<Row<'a>> {
        self.database.rows(table).unwrap_or_else(|error| {
            self.failures.borrow_mut().push((table, error));
            Vec::new()
        })
    }

    pub fn by_id(&self, table: &'static str) -> Index<'a> {
        Index(self.all(table))
    }

    /// Grouped by the link to their parent.
    pub fn by_parent(&self, table: &'static str, link: &str) -> Groups<'a> {
        Groups::new(self.all(table), link)
    }

    pub fn into_failures(self) -> Vec<(&'static str, Error)> {
        self.failures.into_inner()
    }
}

/// Rows in the order of their ids.
pub(super) struct Index<'a>(pub Vec<Row<'a>>);

impl<'a> Index<'a> {
    /// The row that a column of another row links to.
    pub fn linked(&self, from: &Row, link: &str) -> Option<&Row<'a>> {
        let position = self
            .0
            .binary_search_by_key(&from.integer(link)?, |row| row.id)
            .ok()?;
        Some(&self.0[position])
    }
}

/// Rows by their parent's id. Each is handed out once, so no link can multiply a long text.
pub(super) struct Groups<'a>(RefCell<HashMap<i64, Vec<Row<'a>>>>);

impl<'a> Groups<'a> {
    pub fn new(rows: impl IntoIterator<Item = Row<'a>>, link: &str) -> Self {
        let mut groups: HashMap<i64, Vec<Row>> = HashMap::default();
        for row in rows {
            groups.entry(row.number(link)).or_default().push(row);
        }
        Self(RefCell::new(groups))
    }

    pub fn take(&self, parent: i64) -> Vec<Row<'a>> {
        self.0.borrow_mut().remove(&parent).unwrap_or_default()
    }

    pub fn take_one(&self, parent: i64) -> Option<Row<'a>> {
        self.take(parent).into_iter().next()
    }

    pub fn map<T>(&self, parent: i64, convert: impl FnMut(&Row<'a>) -> T) -> Vec<T> {
        self.take(parent).iter().map(convert).collect()
    }

    pub fn map_in_order<T>(&self, parent: i64, convert: impl FnMut(&Row<'a>) -> T) -> Vec<T> {
        let mut rows = self.take(parent);
        rows.sort_by_cached_key(|row| row.number("Ordinal"));
        rows.iter().map(convert).collect()
    }
}

/// The kinds of object that links point to. Power BI's ids are unique across kinds, but other writers' are not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Table,
    Column,
    Measure,
    Hierarchy,
    Relationship,
    Query,
    QueryGroup,
    DataSource,
}

/// The name of every object that another can link to, and the id of its table.
#[derive(Default)]
pub(super) struct Names {
    names: HashMap<(Target, i64), (String, i64)>,
    /// Bytes of names handed out. Many links to one long name must not exhaust memory.
    spent: Cell<u64>,
}

impl Names {
    pub fn add(&mut self, target: Target, rows: &[Row]) {
        for row in rows {
            let name = match target {
                Target::Column => row.column_name(),
                Target::QueryGroup => row.string("Folder"),
                _ => row.string("Name"),
            };
            self.names.insert(
                (target, row.id),
                (name, row.integer("TableID").unwrap_or(0)),
            );
        }
    }

    pub fn exhausted(&self) -> bool {
        self.spent.get() > limits::PART_BYTES
    }

    /// The name of the object that a row's `link` points to.
    pub fn of(&self, target: Target, row: &Row, link: &str) -> Option<String> {
        self.name(target, row.number(link))
    }

    /// The same for a column, a measure or a hierarchy, with its table.
    pub fn field(&self, target: Target, row: &Row, link: &str) -> Option<FieldName> {
        let id = row.number(link);
        let (_, table) = self.names.get(&(target, id))?;
        Some(FieldName::new(
            self.name(Target::Table, *table)?,
            self.name(target, id)?,
        ))
    }

    fn name(&self, target: Target, id: i64) -> Option<String> {
        let (name, _) = self
            .names
            .get(&(target, id))
            .filter(|_| !self.exhausted())?;
        self.spent.set(self.spent.get() + name.len() as u64);
        Some(name.clone())
    }
}
