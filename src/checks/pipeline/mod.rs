//! The rehearsal of a deployment pipeline whose stages are in the configuration.

mod stage_reads_test_source;
mod stage_rule_not_offered;
mod stage_rule_unmatched;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    stage_rule_unmatched::CHECK,
    stage_rule_not_offered::CHECK,
    stage_reads_test_source::CHECK,
];
