//! What is in the file, and whether it may be uploaded.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
