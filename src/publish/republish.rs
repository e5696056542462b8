//! What publishing over the old version replaces, keeps and resets.

use crate::derive::{apply, json_output, string_enum};
use crate::diff::{Baseline, ChangeKind, Version};
use crate::model::{Connection, Kind, ModelId, Object, SourceId, StorageMode};
use crate::text::{count, list};
use crate::workspace::{Unit, Workspace};

/// What happens in the service to one thing.
#[apply(json_output)]
#[non_exhaustive]
pub struct RepublishEntry {
    pub fate: Fate,
    pub what: &'static str,
    /// Whole sentences.
    pub detail: String,
}

/// What publishing over an old version does to something.
#[apply(string_enum)]
#[non_exhaustive]
pub enum Fate {
    /// The service will not overwrite it.
    Refused,
    /// The file's own takes its place.
    Replaced,
    /// What was set or built in the service is lost, or must be set again.
    Reset,
    /// It stays as it is in the service.
    Kept,
}

/// Names shown of one list.
const MOST: usize = 5;

/// How a model's data is reached, as far as overwriting cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Import,
    DirectQuery,
    Composite,
}

fn reach(workspace: &Workspace, model: ModelId) -> Reach {
    let loaded = workspace[model]
        .tables
        .iter()
        .filter(|table| !table.is_calculated() && table.calculation_group.is_none());
    let modes: Vec<_> = loaded.filter_map(|table| table.mode()).collect();
    match () {
        () if modes.iter().all(|mode| *mode == StorageMode::Import) => Reach::Import,
        () if modes.iter().all(|mode| *mode == StorageMode::DirectQuery) => Reach::DirectQuery,
        () => Reach::Composite,
    }
}

/// A change of connection that the service refuses to publish over the old version.
pub(crate) struct ModeChange {
    pub object: Object,
    /// A clause: "was all Import and is now DirectQuery".
    pub how: &'static str,
    /// Microsoft documents the refusal.
    pub documented: bool,
}

pub(crate) fn mode_changes(baseline: &Baseline, new: Version, unit: &Unit) -> Vec<ModeChange> {
    let (old, ws) = (&baseline.workspace, new.workspace);
    let of_models = unit.model.into_iter().filter_map(|model| {
        let was = baseline.diff.old_of(model)?.model()?;
        let (how, documented) = match (reach(old, was), reach(ws, model)) {
            (Reach::Import, Reach::DirectQuery) => ("was all Import and is now DirectQuery", true),
            (Reach::Import, Reach::Composite) => {
                ("was all Import and now has other storage modes", false)
            }
            _ => return None,
        };
        (!old[was].partial && !ws[model].partial).then_some(ModeChange {
            object: model.into(),
            how,
            documented,
        })
    });
    // An anonymous snapshot has stand-ins for the server and the model.
    let is_anonymous = [old, ws]
        .iter()
        .any(|side| side.saved().is_some_and(|saved| saved.anonymous));
    let of_reports = unit.reports.iter().filter_map(|&report| {
        let now = &ws[report];
        let was = baseline.diff.old_of(report)?.report()?;
        let how = match (&old[was].connection, &now.connection) {
            (Connection::Local(_), Connection::Live(_))
                if reach(old, old.model_of(was)?) == Reach::Import =>
            {
                "had an Import model of its own and is now a live connection"
            }
            (Connection::Live(_), Connection::Local(_)) => {
                "was a live connection and now has a model of its own"
            }
            (Connection::Live(before), Connection::Live(after)) if !is_anonymous => {
                let differs = |a: &str, b: &str| {
                    (!a.is_empty() && !b.is_empty()).then(|| !a.eq_ignore_ascii_case(b))
                };
                let by_name = || {
                    // One format names a model by id where another uses its name, which proves nothing.
                    let comparable = before.model_id.is_empty() && after.model_id.is_empty();
                    comparable
                        && [
                            differs(&before.server, &after.server),
                            differs(&before.database, &after.database),
                        ]
                        .contains(&Some(true))
                };
                differs(&before.model_id, &after.model_id)
                    .unwrap_or_else(by_name)
                    .then_some("now points at another model")?
            }
            _ => return None,
        };
        Some(ModeChange {
            object: report.into(),
            how,
            documented: true,
        })
    });
    of_models.chain(of_reports).collect()
}

/// The sources that a model's loaded tables read, and that its published version did not.
pub(crate) fn new_sources(baseline: &Baseline, new: Version, model: ModelId) -> Vec<SourceId> {
    let Some(Object::Model(published)) = baseline.diff.old_of(model) else {
        return Vec::new();
    };
    if baseline.workspace[published].partial {
        return Vec::new();
    }

    let was_used = |source: SourceId| match baseline.diff.old_of(source) {
        Some(Object::Source(old)) => baseline
            .lineage
            .m
            .source_in(published, old)
            .is_some_and(|old| old.is_used()),
        _ => false,
    };
    new.lineage
        .m
        .used_sources(model)
        .map(|(id, _)| id)
        .filter(|source| !was_used(*source))
        .collect()
}

/// What happens to each thing that these two versions have.
pub(crate) fn fates(baseline: &Baseline, new: Version) -> Vec<RepublishEntry> {
    let (ws, graph, diff) = (new.workspace, &new.lineage.graph, &baseline.diff);
    let mut fates = Vec::new();
    let mut add = |fate, what, detail: String| fates.push(RepublishEntry { fate, what, detail });
    let changed = |kind, ways: &[ChangeKind]| -> Vec<&String> {
        let matching = diff
            .changes
            .iter()
            .filter(|change| change.kind == kind && ways.contains(&change.change));
        matching
            .map(|change| change.old_name.as_ref().unwrap_or(&change.name))
            .collect()
    };
    for ModeChange { object, how, .. } in ws
        .units()
        .iter()
        .flat_map(|unit| mode_changes(baseline, new, unit))
        .filter(|change| change.documented)
    {
        add(
            Fate::Refused,
            "Overwriting",
            format!(
                "{} {how}, so it must be published under a new name.",
                graph.label(object)
            ),
        );
    }
    let reports: Vec<_> = ws
        .reports()
        .filter(|(id, _)| diff.old_of(*id).is_some())
        .map(|(_, report)| &report.name)
        .collect();
    if !reports.is_empty() {
        add(
            Fate::Replaced,
            "Report",
            format!(
                "{}: edits made in the service never reach the file, so they are lost.",
                list(reports, MOST)
            ),
        );
    }
    let models: Vec<_> = ws
        .models()
        .filter(|(id, _)| diff.old_of(*id).is_some())
        .collect();
    let tables = || models.iter().flat_map(|(_, model)| &model.tables);
    if !models.is_empty() {
        let data = if tables().any(|table| table.is_cached() && table.rows.is_some()) {
            " Its imported rows are replaced too, even if the file's are older."
        } else {
            ""
        };
        add(
            Fate::Replaced,
            "Model",
            format!("The file's definition takes the place of the published one.{data}"),
        );
        let broken: std::collections::BTreeSet<_> =
            diff.breaks.iter().map(|broken| broken.visual).collect();
        let effect = if broken.is_empty() {
            "Those that are not open could not be tested".to_owned()
        } else {
            format!(
                "In those that are open, {} will break",
                count(broken.len(), "visual")
            )
        };
        add(
            Fate::Kept,
            "Other reports",
            format!("They read the new model at once. {effect}."),
        );
        if tables().any(|table| table.is_cached()) {
            add(
                Fate::Kept,
                "Refresh schedule",
                "If there is one, a refresh starts at once.".to_owned(),
            );
        }
        let new_sources: std::collections::BTreeSet<_> = models
            .iter()
            .flat_map(|(model, _)| new_sources(baseline, new, *model))
            .collect();
        if new
            .lineage
            .m
            .sources()
            .any(|(id, source)| source.is_used() && !new_sources.contains(&id))
        {
            add(
                Fate::Kept,
                "Credentials",
                "Unchanged sources should keep their credentials and gateway.".to_owned(),
            );
        }
        if !new_sources.is_empty() {
            let names = list(new_sources.iter().map(|source| graph.label(*source)), MOST);
            add(
                Fate::Reset,
                "New sources",
                format!("The next refresh fails until someone signs in to {names}."),
            );
        }
        let parameters: Vec<_> = new
            .lineage
            .m
            .parameters
            .iter()
            .map(|parameter| &ws[parameter.id].name)
            .collect();
        if !parameters.is_empty() {
            add(
                Fate::Reset,
                "Parameter values",
                format!(
                    "The file's values of {} replace any set in the service.",
                    list(parameters, MOST)
                ),
            );
        }
        let incremental: Vec<_> = baseline
            .workspace
            .all_tables()
            .filter(|(_, table)| table.refresh_policy.is_some())
            .map(|(_, table)| &table.name)
            .collect();
        if !incremental.is_empty() {
            add(
                Fate::Reset,
                "Incremental partitions",
                format!(
                    "The history loaded into {} is removed, and must be loaded again.",
                    list(incremental, MOST)
                ),
            );
        }
        let same_name = |(id, role): (crate::model::RoleId, &crate::model::Role)| {
            diff.old_of(id)
                .filter(|old| baseline.lineage.graph.node(*old).name == role.name)
                .map(|_| role.name.clone())
        };
        let kept: Vec<_> = models
            .iter()
            .flat_map(|(model, _)| ws.roles(*model))
            .filter_map(same_name)
            .collect();
        if !kept.is_empty() {
            add(
                Fate::Kept,
                "Role members",
                format!(
                    "{} should keep their members. Microsoft does not confirm it, so check.",
                    list(kept, MOST)
                ),
            );
        }
        let unsettled = changed(
            Kind::Role,
            &[ChangeKind::Removed, ChangeKind::Renamed, ChangeKind::Added],
        );
        if !unsettled.is_empty() {
            add(
                Fate::Reset,
                "Role members",
                format!(
                    "A new role has no members, and a renamed or removed one may lose them: check {}.",
                    list(unsettled, MOST)
                ),
            );
        }
    }
    let label = |workspace: &Workspace| {
        workspace
            .inputs
            .iter()
            .find_map(|input| input.label.clone())
    };
    match (label(&baseline.workspace), label(ws)) {
        (Some(old), None) => add(
            Fate::Kept,
            "Sensitivity label",
            format!("The file has no label, so {old} stays."),
        ),
        (Some(old), Some(new)) if old != new => add(
            Fate::Replaced,
            "Sensitivity label",
            format!("Power BI asks whether {new} should replace {old}."),
        ),
        _ => {}
    }
    add(
        Fate::Kept,
        "Links and permissions",
        "The items should keep their ids, so links, sharing and endorsement stay.".to_owned(),
    );
    fates.sort_by_key(|entry| entry.fate);
    fates
}
