//! The result of `impact`.

use super::{GapEntry, SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::derive::apply;
use crate::error::{Error, ErrorCode, Result};
use crate::lineage::{Action, EdgeKind, Effect, Reached, Traversal};
use crate::model::{Kind, ObjectId};
use crate::text::count;

/// What some changes would do, or what an object rests on.
#[apply(document)]
pub struct ImpactDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    /// What could not be read, and so may hide more.
    pub gaps: Vec<GapEntry>,
    /// The object asked about. Of several changes, the first.
    pub object: ObjectId,
    /// The changes asked about. It is empty in a list of what an object rests on.
    pub changes: Vec<WhatIfEntry>,
    /// The answer as a sentence.
    pub headline: String,
    /// Sentences on what the list assumes or cannot show.
    pub notes: Vec<String>,
    /// The objects that are reached: the certain ones, then the possible ones. Each comes after its
    /// `via`.
    pub affected: Vec<AffectedEntry>,
}

/// One change that was asked about.
#[apply(document)]
pub struct WhatIfEntry {
    /// The object's id.
    pub id: ObjectId,
    /// The object's name with its table or page.
    pub label: String,
    /// The file that declares it. Null for a source, which many may read.
    pub file: Option<String>,
    /// What is done to it.
    pub action: Action,
}

/// An object that a change reaches, or that the object asked about rests on.
#[apply(document)]
pub struct AffectedEntry {
    /// Its id.
    pub id: ObjectId,
    /// What sort of object it is.
    pub kind: Kind,
    /// Its own name.
    pub name: String,
    /// Its name with its table or page.
    pub label: String,
    /// The file that declares it. For a source, the first input in name order that reads it.
    pub file: String,
    /// Every edge of the path is certain.
    pub certain: bool,
    /// The object before it on the shortest path.
    pub via: ObjectId,
    /// The kind of edge between it and `via`. Null where one contains the other.
    pub edge: Option<EdgeKind>,
    /// What the change does to it. Null in a list of what an object rests on.
    pub effect: Option<Effect>,
    /// The query step that fails.
    pub step: Option<String>,
}

impl Analysis {
    /// What breaks without an object, named as `Table`, `Table[Field]` or by its id.
    pub fn impact(&self, name: &str) -> Result<ImpactDocument> {
        self.what_if(&[(name, Action::Delete)])
    }

    /// What breaks once all of some changes are made. Each is an object's name and what is done to
    /// it. There must be at least one.
    pub fn what_if(&self, changes: &[(&str, Action)]) -> Result<ImpactDocument> {
        let changes = changes
            .iter()
            .map(|(name, action)| Ok((self.object(name)?, *action)))
            .collect::<Result<Vec<_>>>()?;
        let Some(&(first, _)) = changes.first() else {
            return Err(Error::new(ErrorCode::Usage, "Name at least one change."));
        };

        let graph = &self.lineage.graph;
        let impact = self.lineage.what_if(&self.workspace, &changes);
        let affected = impact.affected.iter().map(|affected| AffectedEntry {
            effect: Some(affected.effect),
            step: affected.step.clone(),
            ..self.affected_entry(&affected.reached)
        });
        let changes = changes.iter().map(|&(object, action)| WhatIfEntry {
            id: graph.id(object),
            label: graph.label(object),
            file: self.workspace.file_of(object).map(str::to_owned),
            action,
        });
        let notes = impact.notes.iter().cloned().chain(self.pairing_notes());

        Ok(ImpactDocument {
            schema_version: SCHEMA_VERSION,
            gaps: self.gap_entries(),
            object: graph.id(first),
            changes: changes.collect(),
            headline: impact.summary(graph),
            notes: notes.collect(),
            affected: affected.collect(),
        })
    }

    /// All that an object depends on, back to the sources.
    pub fn upstream(&self, name: &str) -> Result<ImpactDocument> {
        let graph = &self.lineage.graph;
        let object = self.object(name)?;
        let reached = graph.paths(Traversal::DEPENDENCIES, [object]);

        let headline = format!(
            "{} rests on {}.",
            graph.label(object),
            count(reached.len(), "object")
        );
        Ok(ImpactDocument {
            schema_version: SCHEMA_VERSION,
            gaps: self.gap_entries(),
            object: graph.id(object),
            changes: Vec::new(),
            headline,
            notes: self.pairing_notes().collect(),
            affected: reached
                .iter()
                .map(|reached| self.affected_entry(reached))
                .collect(),
        })
    }

    fn affected_entry(&self, reached: &Reached) -> AffectedEntry {
        let graph = &self.lineage.graph;
        let node = graph.node(reached.object);
        AffectedEntry {
            id: node.id,
            kind: node.kind,
            name: node.name.clone(),
            label: graph.label(reached.object),
            file: self.file_of(reached.object).to_owned(),
            certain: reached.certain,
            via: graph.id(reached.via),
            edge: reached.edge,
            effect: None,
            step: None,
        }
    }
}
