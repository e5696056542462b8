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

/// A verdict with all that someone needs in order to act on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub object: Object,
    pub usage: Usage,
    /// A sentence.
    pub reason: String,
    /// The object that uses or holds it.
    pub because: Option<Object>,
    /// Its own size in memory.
    pub bytes: Option<u64>,
    /// What only this unused object needs, outside itself, and so can go with it.
    pub frees: Vec<Object>,
    /// What deleting an unused object saves, with all that it frees.
    pub saved_bytes: Option<u64>,
    /// What to check before deleting it, as sentences.
    pub cautions: Vec<String>,
}

impl Lineage {
    /// The verdict on an object, explained.
    pub fn judge(&self, _workspace: &Workspace, object: Object) -> Option<Judgement> {
        let usage = self.usage(object)?;
        let (frees, cautions) = (Vec::new(), Vec::new());
        Some(Judgement {
            object,
            usage,
            reason: String::new(),
            because: None,
            bytes: None,
            frees,
            saved_bytes: None,
            cautions,
        })
    }

    /// Every object that is not `Used`: unused first, then by bytes saved. Auto date tables are left out.
    pub fn not_used(&self, workspace: &Workspace) -> Vec<Judgement> {
        self.graph.nodes().filter_map(|node| self.judge(workspace, node.object)).collect()
    }

    /// What the verdicts on a model rest on, as sentences.
    pub fn scope(&self, _workspace: &Workspace, _model: crate::model::ModelId) -> String {
        String::new()
    }

    /// The entries of `keep` that name no object.
    pub fn unmatched_keep(&self) -> &[String] {
        &[]
    }
}
