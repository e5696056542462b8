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

/// The size from which something is a large part of a model: over both a percentage of the model
/// and a number of megabytes.
struct LargeShare {
    model_bytes: u64,
    percent: u64,
    megabytes: u64,
}

/// Whether `part` is over both a share of `whole` and a size.
impl LargeShare {
    fn of(model: &Model, percent: u64, megabytes: u64) -> Self {
        let sizes = model.tables.iter().filter_map(Table::bytes);
        Self {
            model_bytes: sizes.fold(0, u64::saturating_add),
            percent,
            megabytes,
        }
    }

    fn is_exceeded_by(&self, bytes: u64) -> bool {
        bytes > self.megabytes.saturating_mul(MB)
            && u128::from(bytes) * 100 > u128::from(self.model_bytes) * u128::from(self.percent)
    }
}
