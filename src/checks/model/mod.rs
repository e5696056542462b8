//! The model's definitions.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
