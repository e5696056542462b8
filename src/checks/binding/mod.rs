//! How the report binds to its model.

mod composite_on_remote_model;
mod direct_lake_target;
mod field_not_in_model;
mod live_model_dependency;
mod remote;
mod sso_calculated_object;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    field_not_in_model::CHECK,
    live_model_dependency::CHECK,
    composite_on_remote_model::CHECK,
    sso_calculated_object::CHECK,
    direct_lake_target::CHECK,
];
