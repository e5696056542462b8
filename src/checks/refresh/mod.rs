//! Whether the service can refresh the model.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
