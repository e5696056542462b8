//! Labels, workspaces and pipelines.

use super::Check;

pub(super) const CHECKS: &[Check] = &[];
