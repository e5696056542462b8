//! One row of a table: a header of types, then the values. Values are decoded only when asked for.

use std::borrow::Cow;

use super::Columns;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value<'a> {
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
    columns: &'a Columns,
}

impl<'a> Row<'a> {
    /// None unless the record's values fit in it.
    pub(super) fn new(id: i64, record: Cow<'a, [u8]>, columns: &'a Columns) -> Option<Self> {
        let (mut types, values) = split(&record)?;
        let mut len = 0u64;
        while !types.is_empty() {
            len = len.checked_add(width(varint(&mut types)?))?;
        }
        (len <= values.len() as u64).then_some(Self {
            id,
            record,
            columns,
        })
    }

    /// A column that the table or this row lacks is NULL: upgrades add columns without rewriting rows.
    pub fn get(&self, column: &str) -> Value<'_> {
        self.columns
            .get(column)
            .and_then(|&position| self.at(position))
            .unwrap_or(Value::Null)
    }

    pub fn integer(&self, column: &str) -> Option<i64> {
        match self.get(column) {
            Value::Integer(value) => Some(value),
            Value::Real(value) => Some(value as i64),
            _ => None,
        }
    }

    /// Empty for NULL.
    pub fn text(&self, column: &str) -> Cow<'_, str> {
        match self.get(column) {
            // Checking first is several times quicker than the lossy conversion.
            Value::Text(bytes) => {
                str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
            }
            _ => Cow::default(),
        }
    }

    pub(super) fn at(&self, position: usize) -> Option<Value<'_>> {
        let (mut types, values) = split(&self.record)?;
        let mut start = 0;
        for _ in 0..position {
            start += width(varint(&mut types)?) as usize;
        }
        let kind = varint(&mut types)?;
        let bytes = values.get(start..start + width(kind) as usize)?;
        let signed = || {
            bytes[1..]
                .iter()
                .fold(i64::from(bytes[0] as i8), |n, &byte| {
                    n << 8 | i64::from(byte)
                })
        };
        Some(match kind {
            0 | 10 | 11 => Value::Null,
            1..=6 => Value::Integer(signed()),
            7 => Value::Real(f64::from_bits(signed() as u64)),
            8 | 9 => Value::Integer(kind as i64 - 8),
            _ if kind % 2 == 0 => Value::Blob(bytes),
            _ => Value::Text(bytes),
        })
    }
}

/// The types and the values.
#[inline]
fn split(record: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut rest = record;
    let header_len = usize::try_from(varint(&mut rest)?).ok()?;
    rest.split_at_checked(header_len.checked_sub(record.len() - rest.len())?)
}

/// The bytes that a value of this type takes.
#[inline]
fn width(kind: u64) -> u64 {
    const FIXED: [u8; 12] = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];
    if kind < 12 {
        u64::from(FIXED[kind as usize])
    } else {
        (kind - 12) / 2
    }
}

/// Nearly every one takes a single byte, and each look at a value passes those of all the columns before it.
#[inline(always)]
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    match **bytes {
        [byte @ ..0x80, ref rest @ ..] => {
            *bytes = rest;
            Some(byte.into())
        }
        _ => long_varint(bytes),
    }
}

fn long_varint(bytes: &mut &[u8]) -> Option<u64> {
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
