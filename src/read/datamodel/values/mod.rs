//! Stored values, decoded on request: the first rows of a table, or a sample of each dictionary.
//!
//! A long stream is only quick to read in order, so the files are sorted by place and read in as few passes as
//! their dependencies allow. No more than one dictionary is in memory at a time.

pub(super) mod dictionary;
pub(super) mod segment;
mod value;

use self::dictionary::Dictionary;
use self::segment::{Packing, Segment};
use self::value::Value;
use super::container::{BackupFile, Container};
use super::metadata::layout::{self, Encoding, StoredColumn, StoredTable};
use super::progress_reporter;
use super::stream::Stream;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DataType, FieldName, Model};
use crate::read::{FileSource, Phase, Progress};
use crate::{limits, text};

const BLANK_ID: i64 = 2;
const FIRST_VALUE_ID: i64 = 3;

/// The first rows of a table, in the engine's order, which is not that of the source.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Preview {
    pub columns: Vec<PreviewColumn>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PreviewColumn {
    pub name: String,
    /// As text, with None for a blank. Empty if the column is unreadable.
    pub values: Vec<Option<String>>,
    /// Why its values could not be read.
    pub unreadable: Option<String>,
}

/// Some distinct values of a column, evenly spread over its dictionary.
pub(crate) struct Sample {
    pub column: FieldName,
    pub data_type: DataType,
    pub values: Result<Vec<String>>,
}

/// Reads up to `rows` rows of a table.
pub(crate) fn preview(
    files: &dyn FileSource,
    model: &Model,
    table: &str,
    rows: usize,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Preview> {
    with_tables(files, model, progress, |container, tables| {
        let found = tables
            .iter()
            .find(|stored| text::same_name(&stored.name, table));
        let columns = &found
            .ok_or_else(|| no_data(&format!("The table '{table}'")))?
            .columns;
        let rows = rows
            .min(limits::PREVIEW_ROWS)
            .min(limits::PREVIEW_CELLS / columns.len().max(1));
        Ok(Preview {
            columns: first_rows(container, columns, rows, limits::PREVIEW_TEXT_UNITS),
        })
    })
}

/// Hands `visit` up to `size` values of each column of text or whole numbers that has a dictionary.
pub(crate) fn sample(
    files: &dyn FileSource,
    model: &Model,
    size: usize,
    progress: &(dyn Fn(Progress) + Sync),
    visit: &mut dyn FnMut(Sample),
) -> Result<()> {
    with_tables(files, model, progress, |container, tables| {
        let mut columns: Vec<_> = (tables.iter())
            .flat_map(|table| {
                table
                    .columns
                    .iter()
                    .map(move |column| (&table.name, column))
            })
            .filter(|(_, column)| matches!(column.data_type, DataType::String | DataType::Int64))
            .collect();
        columns.sort_by_key(|(_, column)| dictionary_place(column));
        for (table, column) in columns {
            let values = match &column.encoding {
                Encoding::Dictionary(file) => container.read(file).and_then(|bytes| {
                    spread(&bytes, size, column.data_type).ok_or_else(undecodable)
                }),
                Encoding::Lost if !column.parts.is_empty() => Err(undecodable()),
                _ => continue,
            };
            visit(Sample {
                column: FieldName::new(table, &column.name),
                data_type: column.data_type,
                values,
            });
        }
        Ok(())
    })
}

fn with_tables<T>(
    files: &dyn FileSource,
    model: &Model,
    progress: &(dyn Fn(Progress) + Sync),
    read: impl FnOnce(&mut Container, Vec<StoredTable>) -> Result<T>,
) -> Result<T> {
    let location = model.data.as_ref().ok_or_else(|| no_data("This model"))?;
    let (mut file, progress) = (
        files.open(&location.file)?,
        progress_reporter(Phase::Values, location, progress),
    );
    let mut container = Container::open(Stream::open(&mut *file, location, &progress)?)?;
    let tables = layout::stored_tables(&container.catalogue(false)?.0)?;
    read(&mut container, tables)
}

fn spread(dictionary: &[u8], size: usize, data_type: DataType) -> Option<Vec<String>> {
    let dictionary = Dictionary::parse(dictionary)?;
    let (len, size) = (dictionary.len() as u64, size.min(dictionary.len()) as u64);
    (0..size)
        .map(|n| {
            Some(
                dictionary
                    .get((n * len / size) as usize, limits::SAMPLE_TEXT_UNITS)?
                    .display(data_type),
            )
        })
        .collect()
}

/// One pass for the ids of all columns, and another for the dictionaries that give them their meaning.
fn first_rows(
    container: &mut Container,
    columns: &[StoredColumn],
    rows: usize,
    longest: usize,
) -> Vec<PreviewColumn> {
    let mut ids: Vec<_> = first_ids(container, columns, rows)
        .into_iter()
        .enumerate()
        .collect();
    ids.sort_by_key(|(position, _)| dictionary_place(&columns[*position]));
    let decode = |(position, ids): (usize, Result<Vec<i64>>)| {
        let column = &columns[position];
        let (values, unreadable) =
            match ids.and_then(|ids| values(container, column, &ids, longest)) {
                Ok(values) => (values, None),
                Err(error) => (Vec::new(), Some(error.to_string())),
            };
        (
            position,
            PreviewColumn {
                name: column.name.clone(),
                values,
                unreadable,
            },
        )
    };
    let mut decoded: Vec<_> = ids.into_iter().map(decode).collect();
    decoded.sort_by_key(|(position, _)| *position);
    decoded.into_iter().map(|(_, column)| column).collect()
}

/// What one partition adds to one column.
struct Slice<'a> {
    column: usize,
    rows: usize,
    files: Option<&'a (BackupFile, BackupFile)>,
    ids: Result<Vec<i64>>,
}

fn first_ids(
    container: &mut Container,
    columns: &[StoredColumn],
    rows: usize,
) -> Vec<Result<Vec<i64>>> {
    let mut slices = Vec::new();
    for (column, stored) in columns.iter().enumerate() {
        let mut left = rows;
        for part in &stored.parts {
            let rows = part.rows.min(left as u64) as usize;
            left -= rows;
            slices.extend((rows > 0).then(|| Slice {
                column,
                rows,
                files: part.files.as_ref(),
                ids: Ok(Vec::new()),
            }));
        }
    }
    let mut by_place: Vec<&mut Slice> = slices.iter_mut().collect();
    by_place.sort_by_key(|slice| slice.files.map(|(data, _)| data.stored.start));
    for slice in by_place {
        slice.ids = slice
            .files
            .ok_or_else(undecodable)
            .and_then(|files| segment_ids(container, files, slice.rows));
    }
    let mut ids: Vec<Result<Vec<i64>>> = vec![Ok(Vec::new()); columns.len()];
    for slice in slices {
        match (&mut ids[slice.column], slice.ids) {
            (Ok(ids), Ok(more)) => ids.extend(more),
            (ids, Err(error)) => *ids = Err(error),
            (Err(_), Ok(_)) => {}
        }
    }
    ids
}

fn segment_ids(
    container: &mut Container,
    (data, description): &(BackupFile, BackupFile),
    rows: usize,
) -> Result<Vec<i64>> {
    let needed = Segment::needed_bytes(&container.read_start(data, Segment::HEAD_BYTES)?, rows);
    let segment = Segment::parse(
        &container.read_start(data, needed.ok_or_else(undecodable)?)?,
        rows,
    );
    let packing = Packing::parse(&container.read_start(description, Packing::BYTES)?);
    segment
        .zip(packing)
        .and_then(|(segment, packing)| segment.ids(packing, rows))
        .ok_or_else(undecodable)
}

fn values(
    container: &mut Container,
    column: &StoredColumn,
    ids: &[i64],
    longest: usize,
) -> Result<Vec<Option<String>>> {
    let show = |value: &dyn Fn(i64) -> Option<Value>| {
        let cell = |&id: &i64| {
            if id == BLANK_ID {
                Some(None)
            } else {
                Some(Some(value(id)?.display(column.data_type)))
            }
        };
        ids.iter()
            .map(cell)
            .collect::<Option<_>>()
            .ok_or_else(undecodable)
    };
    match &column.encoding {
        Encoding::Dictionary(file) if ids.iter().any(|&id| id != BLANK_ID) => {
            let bytes = container.read(file)?;
            let dictionary = Dictionary::parse(&bytes).ok_or_else(undecodable)?;
            show(&|id| dictionary.get(usize::try_from(id - FIRST_VALUE_ID).ok()?, longest))
        }
        &Encoding::Computed { base, magnitude } => {
            show(&|id| Value::computed(id, base, magnitude, column.data_type))
        }
        _ => show(&|_| None),
    }
}

fn dictionary_place(column: &StoredColumn) -> Option<u64> {
    match &column.encoding {
        Encoding::Dictionary(file) => Some(file.stored.start),
        _ => None,
    }
}

fn no_data(subject: &str) -> Error {
    Error::new(
        ErrorCode::Usage,
        format!("{subject} has no stored rows. Open a refreshed .pbix file to see some."),
    )
}

fn undecodable() -> Error {
    Error::damaged("The column's stored values cannot be decoded")
}
