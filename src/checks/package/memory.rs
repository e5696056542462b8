//! The size of a model in the service's memory, estimated from the stored sizes of its tables.

use crate::config::Config;
use crate::model::{Model, Table};
use crate::service::facts::Capacity;

/// The bytes of the cached tables that `counts` accepts.
pub(super) fn bytes_of(model: &Model, counts: impl Fn(&Table) -> bool) -> u64 {
    let tables = model
        .tables
        .iter()
        .filter(|table| table.is_cached() && counts(table));
    tables.filter_map(Table::bytes).fold(0, u64::saturating_add)
}

/// The capacity to measure against: the profile's, else the smallest. Shared capacity limits the
/// file instead.
pub(super) fn target(config: &Config) -> Option<Capacity> {
    match config.profile.capacity {
        Some(Capacity::Shared) => None,
        Some(capacity) => Some(capacity),
        None => Capacity::all().find(|capacity| capacity.is_fabric()),
    }
}

pub(super) fn percent_of(limit: u64, percent: u64) -> u64 {
    limit.saturating_mul(percent) / 100
}

#[cfg(test)]
pub(super) fn model_of(megabytes: u64) -> crate::fixture::Fixture {
    let size = crate::model::ColumnSize {
        data: megabytes << 20,
        ..Default::default()
    };
    crate::fixture::Fixture::new().edit_column("Sales[Id]", |column| column.size = Some(size))
}
