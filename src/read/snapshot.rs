//! Our own snapshot of a workspace, which stands in for its files.

use super::Contents;
use crate::error::{Error, ErrorCode, Result};

/// Whether the first member of this JSON marks it as a snapshot.
pub(super) fn is_snapshot(text: &str) -> bool {
    let members = text.trim_start().strip_prefix('{');
    members.is_some_and(|members| members.trim_start().starts_with("\"pbixPreflightSnapshot\""))
}

pub(super) fn read(_text: &str) -> Result<Contents> {
    Err(Error::new(ErrorCode::Unsupported, "A snapshot cannot be read yet."))
}
