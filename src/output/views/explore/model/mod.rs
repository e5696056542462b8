//! The Model view: what each model holds, how its tables are related, and what makes it large.

mod objects;
mod preview;
mod relationships;
mod sizes;
#[cfg(test)]
mod tests;

pub(crate) use objects::ModelRows;
pub(crate) use preview::TablePreview;
pub(crate) use relationships::RelationshipDrawing;
pub(crate) use sizes::ModelSizes;

use super::{KindCount, SelectionRequest, tally};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::model::{Object, ObjectId};
use crate::output::views::ObjectRef;

/// The open models, and where the selection lies among them.
#[apply(json_output)]
pub(crate) struct ModelOutlines {
    pub models: Vec<ModelOutline>,
    pub selected_model: Option<ObjectId>,
    /// The table that the selected object is, or belongs to.
    pub selected_table: Option<ObjectId>,
}

#[apply(json_output)]
pub(crate) struct ModelOutline {
    pub object: ObjectRef,
    pub kinds: Vec<KindCount>,
    /// Part of it could not be read.
    pub partial: bool,
    /// Its file holds stored values that can be previewed and scanned.
    pub has_data: bool,
    /// Those that have stored rows.
    pub stored_tables: Vec<ObjectRef>,
}

impl ModelOutlines {
    pub fn new(cx: &WorkspaceContext, request: &SelectionRequest) -> Self {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *cx;
        let graph = &lineage.graph;
        let selected = request.object(graph);
        let models = workspace.models().map(|(id, model)| {
            let own = graph
                .nodes()
                .map(|node| node.object)
                .filter(|object| object.model() == Some(id));
            let stored = workspace
                .tables(id)
                .filter(|(_, table)| table.rows > Some(0) && !table.is_auto_date());
            ModelOutline {
                object: ObjectRef::new(graph, id),
                kinds: KindCount::list(tally(
                    graph,
                    own.filter(|object| objects::is_listed(workspace, *object)),
                )),
                partial: model.partial,
                has_data: model.data.is_some(),
                stored_tables: stored
                    .map(|(table, _)| ObjectRef::new(graph, table))
                    .collect(),
            }
        });
        Self {
            models: models.collect(),
            selected_model: selected
                .and_then(Object::model)
                .map(|model| graph.id(model)),
            selected_table: selected
                .and_then(Object::table)
                .map(|table| graph.id(table)),
        }
    }
}
