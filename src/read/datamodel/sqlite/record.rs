//! One row of a table. Its record is a header with the serial type of each value, then the values.
//! A value is decoded only when it is asked for.

use std::borrow::Cow;

use super::ColumnPositions;

/// The first serial type of a blob. From here on even types are blobs and odd ones text, each a
/// byte longer than the last.
const FIRST_VARIABLE_TYPE: u64 = 12;

/// One value of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SqlValue<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

#[derive(Debug, Clone)]
pub(crate) struct Row<'a> {
    /// The rowid, which is the `ID` column of every table of a model.
    pub id: i64,
    record: Cow<'a, [u8]>,
    columns: &'a ColumnPositions,
}

impl<'a> Row<'a> {
    /// None unless the record's values fit in it.
    pub(super) fn new(
        id: i64,
        record: Cow<'a, [u8]>,
        columns: &'a ColumnPositions,
    ) -> Option<Self> {
        let (mut types, values) = split_record(&record)?;
        let mut len = 0u64;
        while !types.is_empty() {
            len = len.checked_add(value_len(varint(&mut types)?))?;
        }

        (len <= values.len() as u64).then_some(Self {
            id,
            record,
            columns,
        })
    }

    /// A column that the table lacks is NULL. So is one that only this row lacks, since an upgrade
    /// adds columns without rewriting rows.
    pub fn get(&self, column: &str) -> SqlValue<'_> {
        self.columns
            .get(column)
            .and_then(|&position| self.value_at(position))
            .unwrap_or(SqlValue::Null)
    }

    pub fn integer(&self, column: &str) -> Option<i64> {
        match self.get(column) {
            SqlValue::Integer(value) => Some(value),
            SqlValue::Real(value) => Some(value as i64),
            _ => None,
        }
    }

    /// Empty for NULL.
    pub fn text(&self, column: &str) -> Cow<'_, str> {
        match self.get(column) {
            SqlValue::Text(bytes) => String::from_utf8_lossy(bytes),
            _ => Cow::default(),
        }
    }

    fn value_at(&self, position: usize) -> Option<SqlValue<'_>> {
        let (mut types, values) = split_record(&self.record)?;
        let mut start = 0;
        for _ in 0..position {
            start += value_len(varint(&mut types)?) as usize;
        }

        let serial_type = varint(&mut types)?;
        let bytes = values.get(start..start + value_len(serial_type) as usize)?;
        Some(match serial_type {
            // 10 and 11 are reserved.
            0 | 10 | 11 => SqlValue::Null,
            1..=6 => SqlValue::Integer(signed_big_endian(bytes)),
            7 => SqlValue::Real(f64::from_bits(signed_big_endian(bytes) as u64)),
            8 => SqlValue::Integer(0),
            9 => SqlValue::Integer(1),
            even if even % 2 == 0 => SqlValue::Blob(bytes),
            _ => SqlValue::Text(bytes),
        })
    }
}

/// The number in one to eight bytes.
fn signed_big_endian(bytes: &[u8]) -> i64 {
    let high = i64::from(bytes[0] as i8);
    bytes[1..]
        .iter()
        .fold(high, |number, &byte| number << 8 | i64::from(byte))
}

/// The serial types and the values. The record starts with the length of its header, which counts
/// that length too.
fn split_record(record: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut rest = record;
    let header_len = usize::try_from(varint(&mut rest)?).ok()?;
    let types_len = header_len.checked_sub(record.len() - rest.len())?;
    rest.split_at_checked(types_len)
}

/// The bytes that a value of this serial type takes.
fn value_len(serial_type: u64) -> u64 {
    const FIXED_LENS: [u64; FIRST_VARIABLE_TYPE as usize] = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

    match serial_type.checked_sub(FIRST_VARIABLE_TYPE) {
        Some(twice_the_len) => twice_the_len / 2,
        None => FIXED_LENS[serial_type as usize],
    }
}

/// Takes a variable-length integer off the front: up to eight bytes that give seven bits each and
/// have their top bit set if more follow, and perhaps a ninth that gives eight.
#[inline]
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(*bytes.split_off_first()?))
}
