//! How the page and the worker name an object to each other.

use crate::derive::{apply, json_input, json_output};
use crate::lineage::Graph;
use crate::model::{Kind, Object, ObjectId};

/// Enough to draw an object's link.
#[apply(json_output)]
pub(crate) struct ObjectRef {
    pub id: ObjectId,
    pub kind: Kind,
    pub name: String,
    /// Where it is, if its name alone does not say: a field's table, or a visual's page.
    pub context: Option<String>,
}

impl ObjectRef {
    pub fn new(graph: &Graph, object: impl Into<Object>) -> Self {
        let node = graph.node(object);
        let parent = node.parent.map(|parent| graph.node(parent));
        let context = parent.filter(|parent| !matches!(parent.kind, Kind::Model | Kind::Report));
        Self {
            id: node.id,
            kind: node.kind,
            name: node.name.clone(),
            context: context.map(|parent| parent.name.clone()),
        }
    }

    pub fn all<T: Into<Object>>(graph: &Graph, objects: impl IntoIterator<Item = T>) -> Vec<Self> {
        objects
            .into_iter()
            .map(|object| Self::new(graph, object))
            .collect()
    }
}

/// How `preflight.toml` names an object: as people would, unless that name means another object too.
pub(crate) fn setting_name(graph: &Graph, object: Object) -> String {
    let label = graph.label(object);
    if graph.find(&label) == [object] {
        label
    } else {
        graph.id(object).to_string()
    }
}

/// Asks about one object.
#[apply(json_input)]
pub(crate) struct ObjectRequest {
    pub id: ObjectId,
}
