//! The result of `impact`.

use super::{GapEntry, SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::derive::apply;
use crate::error::{Error, ErrorCode, Result};
use crate::lineage::{Action, EdgeKind, Effect, Reached, Traversal};
use crate::model::{Kind, Object, ObjectId};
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
    pub changes: Vec<WhatIfEntry>,
    /// The answer as a sentence.
    pub headline: String,
    /// Sentences on what the list assumes or cannot show.
    pub notes: Vec<String>,
    /// Certain before possible. Each comes after its `via`.
    pub affected: Vec<AffectedEntry>,
}

#[apply(document)]
pub struct WhatIfEntry {
    pub id: ObjectId,
    pub label: String,
    /// The file that declares it. Null for a source, which many may read.
    pub file: Option<String>,
    pub action: Action,
}

#[apply(document)]
pub struct AffectedEntry {
    pub id: ObjectId,
    pub kind: Kind,
    pub name: String,
    /// Its name with its table or page.
    pub label: String,
    /// The file that declares it. For a source, the first input in name order that reads it.
    pub file: String,
    /// Every edge of the path is certain.
    pub certain: bool,
    /// The one before it on the shortest path.
    pub via: ObjectId,
    /// The edge between the two. Null where one contains the other.
    pub edge: Option<EdgeKind>,
    /// Null in a list of what an object rests on.
    pub effect: Option<Effect>,
    /// The query step that fails.
    pub step: Option<String>,
}

impl Analysis {
    /// What breaks without an object, named as `Table`, `Table[Field]` or by its id.
    pub fn impact(&self, name: &str) -> Result<ImpactDocument> {
        self.what_if(&[(name, Action::Delete)])
    }

    /// What breaks after all of some changes.
    pub fn what_if(&self, changes: &[(&str, Action)]) -> Result<ImpactDocument> {
        let graph = &self.lineage.graph;
        let changes = changes
            .iter()
            .map(|(name, action)| Ok((self.object(name)?, *action)))
            .collect::<Result<Vec<_>>>()?;
        let (first, _) = changes
            .first()
            .ok_or_else(|| Error::new(ErrorCode::Usage, "Name at least one change."))?;
        let impact = self.lineage.what_if(&self.workspace, &changes);
        let affected = impact.affected.iter().map(|found| AffectedEntry {
            effect: Some(found.effect),
            step: found.step.clone(),
            ..self.affected_entry(&found.reached)
        });
        let entry = |(object, action): &(Object, Action)| WhatIfEntry {
            id: graph.id(*object),
            label: graph.label(*object),
            file: self.workspace.file_of(*object).map(str::to_owned),
            action: *action,
        };
        Ok(ImpactDocument {
            schema_version: SCHEMA_VERSION,
            gaps: self.gap_entries(),
            object: graph.id(*first),
            changes: changes.iter().map(entry).collect(),
            headline: impact.summary(graph),
            notes: impact
                .notes
                .iter()
                .cloned()
                .chain(self.pairing_notes())
                .collect(),
            affected: affected.collect(),
        })
    }

    /// All that an object rests on, back to the sources.
    pub fn upstream(&self, name: &str) -> Result<ImpactDocument> {
        let (object, graph) = (self.object(name)?, &self.lineage.graph);
        let reached = graph.paths(Traversal::DEPENDENCIES, [object]);
        Ok(ImpactDocument {
            schema_version: SCHEMA_VERSION,
            gaps: self.gap_entries(),
            object: graph.id(object),
            changes: Vec::new(),
            headline: format!(
                "{} rests on {}.",
                graph.label(object),
                count(reached.len(), "object")
            ),
            notes: self.pairing_notes().collect(),
            affected: reached
                .iter()
                .map(|reached| self.affected_entry(reached))
                .collect(),
        })
    }

    /// A sentence for each report whose model is guessed, or is not open.
    pub(super) fn pairing_notes(&self) -> impl Iterator<Item = String> {
        let alone = self.context().reports_without_model();
        self.guesses().chain(alone.map(|report| {
            let name = &self.workspace[report].name;
            if self.lineage.possible_pairs.models_of(report).is_empty() {
                format!("The report {name} is left out: its model is not open.")
            } else {
                format!("The report {name} is paired with no model, so what it names counts as possibly used in each that it could read. A [[pair]] in preflight.toml settles it.")
            }
        }))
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
