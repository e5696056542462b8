//! Row-level and object-level security.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
