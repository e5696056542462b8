//! What makes a file harder to keep.

mod unused_measure;

use super::Check;

pub(super) const CHECKS: &[Check] = &[unused_measure::CHECK];
