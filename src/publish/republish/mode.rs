//! The changes of connection that the service refuses to publish over the old version.

use crate::diff::{Baseline, Version};
use crate::model::{Connection, LiveConnection, ModelId, Object, ReportId, StorageMode};
use crate::workspace::{Unit, Workspace};

pub(crate) struct ModeChange {
    /// The model or the report.
    pub object: Object,
    /// A clause: "was all Import and is now DirectQuery".
    pub how: &'static str,
    /// Microsoft documents the refusal.
    pub documented: bool,
}

/// The changes of a unit's model, and then of its reports.
pub(crate) fn mode_changes(baseline: &Baseline, new: Version, unit: &Unit) -> Vec<ModeChange> {
    let of_model = unit
        .model
        .and_then(|model| change_of_model(baseline, new.workspace, model));
    let of_reports = unit
        .reports
        .iter()
        .filter_map(|report| change_of_report(baseline, new.workspace, *report));
    of_model.into_iter().chain(of_reports).collect()
}

/// The storage mode of a whole model, as far as overwriting cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ModelMode {
    Import,
    DirectQuery,
    Composite,
}

impl ModelMode {
    fn of(workspace: &Workspace, model: ModelId) -> Self {
        let modes: Vec<_> = workspace[model]
            .tables
            .iter()
            .filter(|table| !table.is_calculated() && table.calculation_group.is_none())
            .filter_map(|table| table.mode())
            .collect();

        if modes.iter().all(|mode| *mode == StorageMode::Import) {
            Self::Import
        } else if modes.iter().all(|mode| *mode == StorageMode::DirectQuery) {
            Self::DirectQuery
        } else {
            Self::Composite
        }
    }
}

fn change_of_model(baseline: &Baseline, new: &Workspace, model: ModelId) -> Option<ModeChange> {
    let old = &baseline.workspace;
    let published = baseline.diff.old_of(model)?.model()?;
    if old[published].partial || new[model].partial {
        return None;
    }

    let (how, documented) = match (ModelMode::of(old, published), ModelMode::of(new, model)) {
        (ModelMode::Import, ModelMode::DirectQuery) => {
            ("was all Import and is now DirectQuery", true)
        }
        (ModelMode::Import, ModelMode::Composite) => {
            ("was all Import and now has other storage modes", false)
        }
        _ => return None,
    };
    Some(ModeChange {
        object: model.into(),
        how,
        documented,
    })
}

fn change_of_report(baseline: &Baseline, new: &Workspace, report: ReportId) -> Option<ModeChange> {
    let old = &baseline.workspace;
    let published = baseline.diff.old_of(report)?.report()?;

    let how = match (&old[published].connection, &new[report].connection) {
        (Connection::Local(_), Connection::Live(_))
            if ModelMode::of(old, old.model_of(published)?) == ModelMode::Import =>
        {
            "had an Import model of its own and is now a live connection"
        }
        (Connection::Live(_), Connection::Local(_)) => {
            "was a live connection and now has a model of its own"
        }
        (Connection::Live(before), Connection::Live(after))
            if name_different_models(before, after) && !is_anonymous(old) && !is_anonymous(new) =>
        {
            "now points at another model"
        }
        _ => return None,
    };
    Some(ModeChange {
        object: report.into(),
        how,
        documented: true,
    })
}

fn name_different_models(before: &LiveConnection, after: &LiveConnection) -> bool {
    let differ = |a: &str, b: &str| !a.is_empty() && !b.is_empty() && !a.eq_ignore_ascii_case(b);

    // One format names a model by id where another uses its name, which proves nothing.
    if before.model_id.is_empty() && after.model_id.is_empty() {
        differ(&before.server, &after.server) || differ(&before.database, &after.database)
    } else {
        differ(&before.model_id, &after.model_id)
    }
}

/// An anonymous snapshot has stand-ins for the server and the model, so they cannot be compared.
fn is_anonymous(workspace: &Workspace) -> bool {
    workspace.saved().is_some_and(|saved| saved.anonymous)
}
