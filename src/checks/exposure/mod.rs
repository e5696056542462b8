//! What readers can reach.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
