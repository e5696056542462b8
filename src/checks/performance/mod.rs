//! Size and speed.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
