//! What publishing over the old version replaces, keeps and resets.

mod fates;
mod mode;
#[cfg(test)]
mod tests;

pub(crate) use fates::fates;
pub use fates::{Fate, RepublishEntry};
pub(crate) use mode::mode_changes;

use crate::diff::{Baseline, Version};
use crate::model::{ModelId, Object, SourceId};

/// The sources that a model's loaded tables read, and that its published version did not.
pub(crate) fn new_sources(baseline: &Baseline, new: Version, model: ModelId) -> Vec<SourceId> {
    let Some(Object::Model(published)) = baseline.diff.old_of(model) else {
        return Vec::new();
    };
    if baseline.workspace[published].partial {
        return Vec::new();
    }

    let was_used = |source: SourceId| match baseline.diff.old_of(source) {
        Some(Object::Source(old)) => baseline
            .lineage
            .m
            .source_in(published, old)
            .is_some_and(|old| old.is_used()),
        _ => false,
    };
    let used = new.lineage.m.used_sources(model).map(|(id, _)| id);
    used.filter(|source| !was_used(*source)).collect()
}
