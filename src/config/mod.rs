//! `preflight.toml`: the target profile, severities, suppressions, pairings and stages.

use crate::derive::{apply, word};

/// How much a finding matters, least first.
#[apply(word)]
pub enum Severity {
    /// Advice.
    Info,
    /// Harm is likely.
    Warning,
    /// Publishing, a refresh or a visual will fail, or data will leak.
    Error,
}
