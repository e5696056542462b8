//! What a check may read.

use crate::config::Config;
use crate::diff::Baseline;
use crate::lineage::Lineage;
use crate::model::{ModelId, Object};
use crate::privacy::values::ValueScan;
use crate::service::facts::Date;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub workspace: &'a Workspace,
    pub lineage: &'a Lineage,
    /// With a stage's own profile filled in, if one is rehearsed.
    pub config: &'a Config,
    pub today: Date,
    /// The published version, and what changed since.
    pub baseline: Option<&'a Baseline>,
    /// One for each model once values are scanned, and empty before. A model without stored data has none.
    pub scans: &'a [Option<ValueScan>],
}

impl<'a> Context<'a> {
    /// How a message names an object.
    pub fn label(&self, object: impl Into<Object>) -> String {
        self.lineage.graph.label(object)
    }

    pub fn scan(&self, model: ModelId) -> Option<&'a ValueScan> {
        self.scans.get(model.index())?.as_ref()
    }
}
