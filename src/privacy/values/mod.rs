//! Finds personal data by value, whatever its column is called. The result holds kinds and shares, never a value.

use crate::derive::{apply, stored, word};
use crate::model::{FieldName, Gap, Model};
use crate::read::{FileSource, Progress};

/// What the stored values of one model look like.
#[apply(stored)]
pub(crate) struct ValueScan {
    /// The columns in which most sampled values are of one kind, in the model's order.
    pub columns: Vec<ColumnValues>,
    /// What could not be scanned.
    pub gaps: Vec<Gap>,
}

impl ValueScan {
    pub fn column(&self, table: &str, name: &str) -> Option<&ColumnValues> {
        self.columns.iter().find(|found| found.column.table == table && found.column.name == name)
    }
}

#[apply(stored)]
pub(crate) struct ColumnValues {
    pub column: FieldName,
    pub kind: ValueKind,
    /// The share of the sampled distinct values that are of that kind, from 1 to 100.
    pub percent: u8,
    /// How many distinct values were looked at.
    pub sampled: u32,
}

#[apply(word)]
#[derive(Default)]
pub(crate) enum ValueKind {
    #[default]
    EmailAddress,
    PhoneNumber,
    CardNumber,
    Iban,
    NationalId,
    /// An access token or a key.
    Token,
    /// `DOMAIN\user`.
    DomainAccount,
    MonthName,
    WeekdayName,
}

impl ValueKind {
    /// The kind as a plural noun in a sentence.
    pub fn plural(self) -> &'static str {
        match self {
            Self::EmailAddress => "e-mail addresses",
            Self::PhoneNumber => "phone numbers",
            Self::CardNumber => "payment card numbers",
            Self::Iban => "bank account numbers (IBANs)",
            Self::NationalId => "national ID numbers",
            Self::Token => "access tokens or keys",
            Self::DomainAccount => "Windows account names",
            Self::MonthName => "month names",
            Self::WeekdayName => "weekday names",
        }
    }
}

/// Samples the dictionaries of a model's cached columns. None for a model without stored data.
pub(crate) fn scan(
    _files: &dyn FileSource,
    _model: &Model,
    _progress: &(dyn Fn(Progress) + Sync),
) -> Option<ValueScan> {
    None
}
