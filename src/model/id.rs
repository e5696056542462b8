//! The ids and kinds that outputs give to objects.

use std::fmt;

use crate::derive::{apply, string_enum};

/// What sort of thing an object is.
#[apply(string_enum)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Kind {
    Source,
    SourceTable,
    SourceColumn,
    Parameter,
    Query,
    Model,
    Table,
    Column,
    Hierarchy,
    Calendar,
    Relationship,
    Function,
    Measure,
    CalculationItem,
    Role,
    Visual,
    Page,
    Bookmark,
    Report,
}

impl Kind {
    /// The kind as a noun in a sentence. Ids hash it, so it never changes.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::SourceTable => "source table",
            Self::SourceColumn => "source column",
            Self::Parameter => "parameter",
            Self::Query => "query",
            Self::Model => "model",
            Self::Table => "table",
            Self::Column => "column",
            Self::Hierarchy => "hierarchy",
            Self::Calendar => "calendar",
            Self::Relationship => "relationship",
            Self::Function => "function",
            Self::Measure => "measure",
            Self::CalculationItem => "calculation item",
            Self::Role => "role",
            Self::Visual => "visual",
            Self::Page => "page",
            Self::Bookmark => "bookmark",
            Self::Report => "report",
        }
    }
}

/// A hash of an object's kind and path of names, written as 16 hexadecimal digits.
///
/// It is the same across runs, saves, formats and releases, because configurations and links store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(with = "String")
)]
pub struct ObjectId(u64);

impl ObjectId {
    /// Where every path starts.
    pub(crate) const ROOT: Self = Self(0xcbf2_9ce4_8422_2325);

    /// The id of the object of that kind and name inside this one.
    pub(crate) fn child(self, kind: Kind, name: &str) -> Self {
        self.with(kind.noun()).with(name)
    }

    /// Adds one more name to the path: FNV-1a over its bytes and a terminator, then a mix of the high bits.
    pub(crate) fn with(self, name: &str) -> Self {
        let hash = name.bytes().chain([0xff]).fold(self.0, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(hash ^ (hash >> 29))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let is_id = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id
            .then(|| u64::from_str_radix(text, 16).ok().map(Self))
            .flatten()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl serde::Serialize for ObjectId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for ObjectId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom("an id is 16 hexadecimal digits"))
    }
}
