//! How the report binds to its model.

mod composite_on_remote_model;
mod direct_lake_target;
mod field_not_in_model;
mod live_model_dependency;
mod remote;
mod republish_breaks_fields;
mod republish_changes_roles;
mod republish_mode_change;
mod republish_new_source;
mod republish_wipes_partitions;
mod sso_calculated_object;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    field_not_in_model::CHECK,
    live_model_dependency::CHECK,
    composite_on_remote_model::CHECK,
    sso_calculated_object::CHECK,
    direct_lake_target::CHECK,
    republish_breaks_fields::CHECK,
    republish_mode_change::CHECK,
    republish_new_source::CHECK,
    republish_changes_roles::CHECK,
    republish_wipes_partitions::CHECK,
];
