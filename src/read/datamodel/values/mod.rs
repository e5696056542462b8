//! Stored values, decoded on request: the first rows of a table, or a sample of each dictionary.
//!
//! A long stream is only quick to read in order, so the files are sorted by position and read in as
//! few passes as their dependencies allow. No more than one dictionary is in memory at a time.

pub(super) mod dictionary;
pub(super) mod segment;
mod value;

use self::dictionary::Dictionary;
use self::segment::{Packing, Segment};
use self::value::StoredValue;
use super::container::Container;
use super::metadata::layout::{self, Encoding, SegmentFiles, StoredColumn, StoredTable};
use super::progress_reporter;
use super::stream::Stream;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{DataType, FieldName, Model};
use crate::read::{FileSource, Phase, Progress};
use crate::{limits, text};

/// The data id that stands for a blank.
pub(super) const BLANK_ID: i64 = 2;
/// The data id of the first value in a dictionary.
const FIRST_VALUE_ID: i64 = 3;

/// The first rows of a table, in the engine's order, which is not that of the source.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Preview {
    pub columns: Vec<PreviewColumn>,
}

/// One column of a [`Preview`].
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
    progress: &dyn Fn(Progress),
) -> Result<Preview> {
    with_stored_tables(files, model, progress, |container, tables| {
        let Some(stored) = tables
            .iter()
            .find(|stored| text::same_name(&stored.name, table))
        else {
            return Err(no_data(&format!("The table '{table}'")));
        };

        let max_rows = limits::PREVIEW_CELLS / stored.columns.len().max(1);
        let rows = rows.min(max_rows).min(limits::PREVIEW_ROWS);
        Ok(Preview {
            columns: first_rows(container, &stored.columns, rows),
        })
    })
}

/// Calls `visit` with up to `size` values of each column of text or whole numbers that has a
/// dictionary.
pub(crate) fn sample(
    files: &dyn FileSource,
    model: &Model,
    size: usize,
    progress: &dyn Fn(Progress),
    visit: &mut dyn FnMut(Sample),
) -> Result<()> {
    with_stored_tables(files, model, progress, |container, tables| {
        let mut columns = Vec::new();
        for table in &tables {
            for column in &table.columns {
                if matches!(column.data_type, DataType::String | DataType::Int64) {
                    columns.push((&table.name, column));
                }
            }
        }
        columns.sort_by_key(|(_, column)| dictionary_position(column));

        for (table, column) in columns {
            let values = match &column.encoding {
                Encoding::Dictionary(file) => container.read(file).and_then(|bytes| {
                    sample_dictionary(&bytes, size, column.data_type).ok_or_else(undecodable)
                }),
                Encoding::Lost if !column.partitions.is_empty() => Err(undecodable()),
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

/// Opens the backup of `model` again, and calls `read` with it and with where its values lie.
fn with_stored_tables<T>(
    files: &dyn FileSource,
    model: &Model,
    progress: &dyn Fn(Progress),
    read: impl FnOnce(&mut Container, Vec<StoredTable>) -> Result<T>,
) -> Result<T> {
    let location = model.data.as_ref().ok_or_else(|| no_data("This model"))?;
    let mut file = files.open(&location.file)?;
    let progress = progress_reporter(Phase::Values, location, progress);
    let mut container = Container::open(Stream::open(&mut *file, location, &progress)?)?;

    let (catalogue, _) = container.catalogue(false)?;
    let tables = layout::stored_tables(&catalogue)?;
    drop(catalogue);
    read(&mut container, tables)
}

/// Up to `size` values, at even distances through the dictionary.
fn sample_dictionary(bytes: &[u8], size: usize, data_type: DataType) -> Option<Vec<String>> {
    let dictionary = Dictionary::parse(bytes)?;
    let len = dictionary.len() as u64;
    let size = len.min(size as u64);

    let mut values = Vec::new();
    for step in 0..size {
        let value = dictionary.get((step * len / size) as usize, limits::SAMPLE_TEXT_UNITS)?;
        values.push(value.display(data_type));
    }
    Some(values)
}

/// Makes one pass for the data ids of all columns, and another for their dictionaries.
fn first_rows(
    container: &mut Container,
    columns: &[StoredColumn],
    rows: usize,
) -> Vec<PreviewColumn> {
    let mut ids: Vec<_> = first_ids(container, columns, rows)
        .into_iter()
        .enumerate()
        .collect();
    ids.sort_by_key(|(index, _)| dictionary_position(&columns[*index]));

    let mut previews: Vec<_> = columns
        .iter()
        .map(|column| PreviewColumn {
            name: column.name.clone(),
            values: Vec::new(),
            unreadable: None,
        })
        .collect();
    for (index, ids) in ids {
        match ids.and_then(|ids| column_values(container, &columns[index], &ids)) {
            Ok(values) => previews[index].values = values,
            Err(error) => previews[index].unreadable = Some(error.to_string()),
        }
    }
    previews
}

/// The rows that one partition adds to one column of a preview.
struct SegmentRead<'a> {
    column: usize,
    rows: usize,
    files: Option<&'a SegmentFiles>,
    /// Empty until they are read.
    ids: Result<Vec<i64>>,
}

/// The data ids of the first `rows` rows of each column.
fn first_ids(
    container: &mut Container,
    columns: &[StoredColumn],
    rows: usize,
) -> Vec<Result<Vec<i64>>> {
    let mut reads = plan_reads(columns, rows);

    let mut in_stored_order: Vec<&mut SegmentRead> = reads.iter_mut().collect();
    in_stored_order.sort_by_key(|read| read.files.map(|files| files.data.stored.start));
    for read in in_stored_order {
        read.ids = match read.files {
            Some(files) => segment_ids(container, files, read.rows),
            None => Err(undecodable()),
        };
    }

    let mut ids: Vec<Result<Vec<i64>>> = vec![Ok(Vec::new()); columns.len()];
    for read in reads {
        match (&mut ids[read.column], read.ids) {
            (Ok(ids), Ok(more)) => ids.extend(more),
            (ids, Err(error)) => *ids = Err(error),
            (Err(_), Ok(_)) => {}
        }
    }
    ids
}

/// Shares out `rows` over the partitions of each column, in the order of the rows.
fn plan_reads(columns: &[StoredColumn], rows: usize) -> Vec<SegmentRead<'_>> {
    let mut reads = Vec::new();
    for (column, stored) in columns.iter().enumerate() {
        let mut remaining = rows;
        for partition in &stored.partitions {
            let rows = partition.rows.min(remaining as u64) as usize;
            if rows > 0 {
                let files = partition.files.as_ref();
                reads.push(SegmentRead {
                    column,
                    rows,
                    files,
                    ids: Ok(Vec::new()),
                });
                remaining -= rows;
            }
        }
    }
    reads
}

fn segment_ids(container: &mut Container, files: &SegmentFiles, rows: usize) -> Result<Vec<i64>> {
    let head = container.read_start(&files.data, Segment::HEAD_BYTES)?;
    let needed_bytes = Segment::needed_bytes(&head, rows).ok_or_else(undecodable)?;

    let segment = Segment::parse(&container.read_start(&files.data, needed_bytes)?, rows);
    let packing = Packing::parse(&container.read_start(&files.description, Packing::BYTES)?);
    segment
        .zip(packing)
        .and_then(|(segment, packing)| segment.ids(packing, rows))
        .ok_or_else(undecodable)
}

/// The values that a column's data ids stand for, as text.
fn column_values(
    container: &mut Container,
    column: &StoredColumn,
    ids: &[i64],
) -> Result<Vec<Option<String>>> {
    let data_type = column.data_type;
    match &column.encoding {
        Encoding::Dictionary(file) if ids.iter().any(|&id| id != BLANK_ID) => {
            let bytes = container.read(file)?;
            let dictionary = Dictionary::parse(&bytes).ok_or_else(undecodable)?;
            display_all(ids, data_type, |id| {
                let index = usize::try_from(id - FIRST_VALUE_ID).ok()?;
                dictionary.get(index, limits::PREVIEW_TEXT_UNITS)
            })
        }
        &Encoding::Computed { base, magnitude } => display_all(ids, data_type, |id| {
            StoredValue::computed(id, base, magnitude, data_type)
        }),
        // Only blanks can be shown without a dictionary.
        _ => display_all(ids, data_type, |_| None),
    }
}

/// Fails if `value_of` has no value for an id that is not the blank's.
fn display_all(
    ids: &[i64],
    data_type: DataType,
    value_of: impl Fn(i64) -> Option<StoredValue>,
) -> Result<Vec<Option<String>>> {
    let mut cells = Vec::new();
    for &id in ids {
        if id == BLANK_ID {
            cells.push(None);
        } else {
            let value = value_of(id).ok_or_else(undecodable)?;
            cells.push(Some(value.display(data_type)));
        }
    }
    Ok(cells)
}

fn dictionary_position(column: &StoredColumn) -> Option<u64> {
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
