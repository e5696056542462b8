//! How the report binds to its model.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
