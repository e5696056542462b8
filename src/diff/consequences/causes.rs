//! Finds the change that is to blame for something that stopped working.

use foldhash::HashMap;

use crate::diff::{Change, ChangeKind, Version};
use crate::model::{Kind, ModelId, Object};
use crate::text::{fold, qualified};

/// The positions of changes, by the objects of the old version that they touch.
pub(super) struct Causes<'a> {
    changes: &'a [Change],
    by_object: HashMap<Object, usize>,
    /// By old model, and by each way in which DAX could name an object that is gone or renamed.
    by_name: HashMap<(Option<ModelId>, String), usize>,
}

impl<'a> Causes<'a> {
    pub fn new(old: Version, changes: &'a [Change]) -> Self {
        let mut causes = Self {
            changes,
            by_object: HashMap::default(),
            by_name: HashMap::default(),
        };
        for (position, change) in changes.iter().enumerate() {
            let Some(object) = change.old else { continue };
            causes.by_object.insert(object, position);

            let is_named_by_dax = matches!(
                change.kind,
                Kind::Table | Kind::Column | Kind::Measure | Kind::Function
            );
            if is_named_by_dax && change.change != ChangeKind::Modified {
                causes.add_names(old, object, position);
            }
        }
        causes
    }

    /// Adds `Table[Field]` and `[Field]` for an object and each of its parts.
    fn add_names(&mut self, old: Version, object: Object, position: usize) {
        let graph = &old.lineage.graph;
        let model = old.workspace.model_behind(object);
        for &lost in std::iter::once(&object).chain(graph.children(object)) {
            for name in [graph.label(lost), qualified("", &graph.node(lost).name)] {
                self.by_name.insert((model, fold(&name)), position);
            }
        }
    }

    /// The change to an object of the old version.
    pub fn of_object(&self, object: Object) -> Option<usize> {
        self.by_object.get(&object).copied()
    }

    /// The change that took a name, as DAX writes it, out of a model of the old version.
    pub fn of_name(&self, model: Option<ModelId>, name: &str) -> Option<usize> {
        self.by_name.get(&(model, fold(name))).copied()
    }

    /// The change that took away one of the objects that a field stood for, or that object's table.
    /// A removal is blamed before a rename, and a rename before a modification.
    pub fn of_lost_field(&self, objects: &[Object]) -> Option<usize> {
        objects
            .iter()
            .flat_map(|object| [Some(*object), object.table().map(Object::Table)])
            .filter_map(|object| self.of_object(object?))
            .min_by_key(|position| self.changes[*position].change)
    }
}
