//! Secrets, personal data, and what sharing gives away.

mod author_identity_in_file;
mod columns;
mod data_values_in_definition;
mod export_underlying_data;
mod hidden_is_not_secure;
mod public_web_exposes_model;
mod public_web_unsupported;
mod secret_in_query;
mod sensitive_column_exposed;
mod sensitive_values_exposed;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    secret_in_query::CHECK,
    sensitive_column_exposed::CHECK,
    sensitive_values_exposed::CHECK,
    author_identity_in_file::CHECK,
    hidden_is_not_secure::CHECK,
    public_web_exposes_model::CHECK,
    public_web_unsupported::CHECK,
    data_values_in_definition::CHECK,
    export_underlying_data::CHECK,
];
