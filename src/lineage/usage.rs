//! Which objects are used.

use foldhash::HashMap;

use super::Lineage;
use crate::derive::{apply, word};
use crate::model::Object;
use crate::workspace::Workspace;

/// Whether anything in the open files needs an object.
#[apply(word)]
#[non_exhaustive]
pub enum Usage {
    /// A report, a role or a policy reaches it.
    Used,
    /// Only a relationship, a dormant reference, a possible edge or another query holds it.
    Held,
    /// Only unused objects use it. Delete those first.
    UsedByUnused,
    /// Nothing in the open files uses it.
    Unused,
    /// There is no report, or a gap could hide a use.
    Unknown,
}

#[derive(Default)]
pub(super) struct Usages(HashMap<Object, Usage>);

impl Usages {
    pub fn of(&self, object: Object) -> Option<Usage> {
        self.0.get(&object).copied()
    }
}

pub(super) fn classify(_workspace: &Workspace, _lineage: &Lineage, _keep: &[String]) -> Usages {
    Usages::default()
}
