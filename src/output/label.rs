//! The values of enums in words. Those of the model have their labels in `model`.

use crate::lineage::Usage;
use crate::publish::routes::Gateway;

/// The string by which JSON writes a variant of an enum without fields, such as `usedByUnused`.
/// Other formats use it where a script or a filter should find the same word as in JSON.
pub(crate) fn json_name(variant: impl serde::Serialize) -> String {
    let quoted = super::to_compact_json(&variant);
    quoted.trim_matches('"').to_owned()
}

impl Usage {
    /// As a cell of a table shows it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Used => "Used",
            Self::Held => "Held",
            Self::UsedByUnused => "Used by unused",
            Self::Unused => "Unused",
            Self::Unknown => "Unknown",
        }
    }
}

impl Gateway {
    /// As a cell of a table shows it.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Required => "Required",
            Self::NotRequired => "Not required",
            Self::Unknown => "Unknown",
        }
    }
}
