//! The result of `unused`.

use super::{GapEntry, SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::derive::apply;
use crate::lineage::Usage;
use crate::model::{Kind, ObjectId};

/// Every object that the open reports do not use.
#[apply(document)]
pub struct UnusedDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    pub gaps: Vec<GapEntry>,
    /// Sentences on what the verdicts rest on.
    pub notes: Vec<String>,
    /// The unused first, and then by bytes saved.
    pub objects: Vec<UnusedEntry>,
}

#[apply(document)]
pub struct UnusedEntry {
    pub id: ObjectId,
    pub kind: Kind,
    pub name: String,
    /// Its name with its table.
    pub label: String,
    pub usage: Usage,
    /// The file that declares it.
    pub file: String,
    pub reason: String,
    /// Its own size in memory.
    pub bytes: Option<u64>,
    /// What deleting it saves, with all that it frees.
    pub saved_bytes: Option<u64>,
    /// What only this object needs, and so can go with it.
    pub frees: Vec<ObjectId>,
    /// What to check before deleting it.
    pub cautions: Vec<String>,
}

impl Analysis {
    /// Every object that the open reports do not use. [`crate::Options::keep`] names those used from elsewhere.
    pub fn unused(&self) -> UnusedDocument {
        let (ws, graph) = (&self.workspace, &self.lineage.graph);
        let objects = self.lineage.not_used(ws).into_iter().map(|judged| {
            let node = graph.node(judged.object);
            UnusedEntry {
                id: node.id,
                kind: node.kind,
                name: node.name.clone(),
                label: graph.label(judged.object),
                usage: judged.usage,
                file: self.file_of(judged.object).to_owned(),
                reason: judged.reason,
                bytes: judged.bytes,
                saved_bytes: judged.saved_bytes,
                frees: judged.frees.iter().map(|freed| graph.id(*freed)).collect(),
                cautions: judged.cautions,
            }
        });
        let scopes = ws.models().map(|(model, _)| self.lineage.scope(ws, model));
        UnusedDocument {
            schema_version: SCHEMA_VERSION,
            gaps: self.gap_entries(),
            notes: scopes
                .chain(self.pairing_notes())
                .chain(self.unmatched_keeps())
                .collect(),
            objects: objects.collect(),
        }
    }

    pub(super) fn unmatched_keeps(&self) -> impl Iterator<Item = String> {
        self.lineage
            .unmatched_keep()
            .iter()
            .map(|name| format!("{name} is listed to keep, but nothing has that name."))
    }
}
