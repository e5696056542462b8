//! What makes a model large or a report slow.

mod auto_date_time;
mod column_too_costly;
mod dax_error_handling;
mod dax_filters_whole_table;
mod dimension_not_dual;
mod large_table_full_refresh;
mod page_too_many_visuals;
mod rls_costly_filter;
mod unused_column;
mod visual_heavy_query;

use super::Check;
use crate::model::{Model, Table};
use crate::service::facts::MB;

pub(super) const CHECKS: &[Check] = &[
    auto_date_time::CHECK,
    unused_column::CHECK,
    column_too_costly::CHECK,
    large_table_full_refresh::CHECK,
    dimension_not_dual::CHECK,
    rls_costly_filter::CHECK,
    dax_filters_whole_table::CHECK,
    dax_error_handling::CHECK,
    page_too_many_visuals::CHECK,
    visual_heavy_query::CHECK,
];

fn model_bytes(model: &Model) -> u64 {
    model
        .tables
        .iter()
        .filter_map(Table::bytes)
        .fold(0, u64::saturating_add)
}

/// Whether `part` is over both a share of `whole` and a size.
fn is_large(part: u64, whole: u64, percent: u64, megabytes: u64) -> bool {
    part > megabytes.saturating_mul(MB)
        && u128::from(part) * 100 > u128::from(whole) * u128::from(percent)
}
