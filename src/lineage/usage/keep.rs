//! The objects that `[[keep]]` in the configuration names.

use crate::config::Keep;
use crate::lineage::{Lineage, NameIndex};
use crate::model::Object;
use crate::text::nearest;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Kept {
    /// The objects that are named, and the parts of each table among them.
    pub objects: Vec<Object>,
    /// The names that stand for no object.
    pub unmatched: Vec<String>,
}

impl Kept {
    pub fn find(workspace: &Workspace, lineage: &Lineage, entries: &[Keep]) -> Self {
        let mut kept = Self::default();
        if entries.is_empty() {
            return kept;
        }

        let names = NameIndex::new(&lineage.graph);
        for entry in entries {
            let found = names.find_in(workspace, &entry.object, entry.model.as_deref());
            if found.is_empty() && is_for_open_files(workspace, entry) {
                kept.unmatched.push(match &entry.model {
                    Some(model) => format!("{} in {model}", entry.object),
                    None => entry.object.clone(),
                });
            }

            for object in found {
                kept.objects.push(object);
                if matches!(object, Object::Table(_)) {
                    kept.objects.extend(lineage.graph.children(object));
                }
            }
        }
        kept
    }
}

/// One configuration may serve many files, so an entry for a model that is not open is no mistake,
/// unless the name looks like a misspelling of an open model's.
fn is_for_open_files(workspace: &Workspace, entry: &Keep) -> bool {
    let Some(written) = &entry.model else {
        return true;
    };
    let names = workspace.models.iter().map(|model| model.name.as_str());
    !workspace.models_meant(written).is_empty() || nearest(written, names).is_some()
}
