//! PBIX and PBIT: a ZIP that holds a report and, unless it is thin, a model.

use super::datamodel::Backup;
use super::folder::Folder;
use super::json::Json;
use super::mashup::{self, Mashup};
use super::{Contents, Phase, connection, label, parts, path};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Connection, Gap, GapScope, Input, InputFormat, LiveConnection, Model};

pub(super) fn is_package(folder: &Folder) -> bool {
    let members = ["DataModel", "DataModelSchema", "Report/Layout"];
    let is_there = |name: &str| folder.find(name).is_some();
    // A project may call its folder `Report` too.
    let has_pbir =
        !folder.under("Report/definition/").is_empty() && !is_there("Report/definition.pbir");
    members.into_iter().any(is_there)
        || has_pbir
        || (is_there("Version") && is_there("[Content_Types].xml"))
}

pub(super) fn read(folder: &Folder, mut input: Input) -> Result<Contents> {
    let mut gaps = Vec::new();
    let name = path::stem(folder.path);
    let connections = folder.optional("Connections", GapScope::Other, &mut gaps, |name| {
        folder.json(name, connections)
    });
    let (live, remote_ids) = connections.unwrap_or_default();
    input.published_before = !remote_ids.is_empty();
    input.label = folder
        .optional("docProps/custom.xml", GapScope::Other, &mut gaps, |name| {
            folder.text(name)
        })
        .and_then(|properties| label::in_properties(&properties));

    let mut report = parts::report(folder, "Report/", "Report/Layout", &mut input, &mut gaps);
    let backup = folder.find("DataModel").map(|name| {
        folder.store.announce(Phase::Model, folder.path);
        folder.store.backup(&folder.path_of(name))
    });
    parts::drafts(folder, "UnappliedChanges", &mut input, &mut gaps);
    let has_model = folder
        .find("DataModel")
        .or(folder.find("DataModelSchema"))
        .is_some();
    let mut model = model(folder, backup, &mut input, &mut gaps).map(|model| Model {
        name: name.to_owned(),
        path: folder.path.to_owned(),
        remote_ids: [remote_ids, model.remote_ids].concat(),
        ..model
    });
    queries(folder, model.as_mut(), &mut input, &mut gaps);

    if model.is_none()
        && report
            .as_ref()
            .is_none_or(|report| report.partial && report.pages.is_empty())
    {
        return Err(nothing_read(&gaps));
    }
    if report.is_none() {
        let reason = Error::damaged("The package holds no report");
        gaps.push(folder.gap(GapScope::Report, "Report/Layout", reason));
    }
    let live = live.filter(|_| !has_model);
    if model.is_none() && live.is_none() {
        input.unread_models.push(folder.path.to_owned());
        if !has_model {
            let reason =
                Error::damaged("The package holds neither a model nor a connection to one");
            gaps.push(folder.gap(GapScope::Model, "DataModel", reason));
        }
    }
    if let Some(report) = &mut report {
        report.name = name.to_owned();
        report.connection = live.map_or_else(
            || Connection::Local(folder.path.to_owned()),
            Connection::Live,
        );
    }
    Ok(Contents {
        inputs: vec![input],
        models: Vec::from_iter(model),
        reports: Vec::from_iter(report),
        gaps,
    })
}

/// The live connection, and the ids of the models that this file has been published as.
fn connections(root: Json) -> (Option<LiveConnection>, Vec<String>) {
    (
        root.get("Connections").items().next().map(connection::live),
        connection::published_ids(root),
    )
}

fn model(
    folder: &Folder,
    backup: Option<Result<Backup>>,
    input: &mut Input,
    gaps: &mut Vec<Gap>,
) -> Option<Model> {
    let mut inner_gaps = Vec::new();
    let model = if let Some(backup) = backup {
        let backup = folder.optional("DataModel", GapScope::Model, gaps, |_| backup)?;
        input.checksum_skipped = !backup.read_to_end;
        inner_gaps = backup.gaps;
        Some(backup.model)
    } else {
        // A thin template has no schema, and differs from a thin report by its extension alone.
        if folder.find("DataModelSchema").is_some() || path::has_extension(folder.path, &["pbit"]) {
            input.format = InputFormat::Pbit;
        }
        folder.optional("DataModelSchema", GapScope::Model, gaps, |name| {
            parts::tmsl(folder, name, &mut inner_gaps)
        })
    };
    gaps.append(&mut inner_gaps);
    model
}

/// Reads `DataMashup`, which an old model cannot do without.
fn queries(folder: &Folder, mut model: Option<&mut Model>, input: &mut Input, gaps: &mut Vec<Gap>) {
    let is_needed = model.as_deref().is_some_and(mashup::has_stubs);
    let scope = if is_needed {
        GapScope::Query
    } else {
        GapScope::Other
    };
    let first_gap = gaps.len();
    let read = |name: &str| {
        Mashup::read(&folder.store.bytes(&folder.path_of(name))?, &|size| {
            folder.store.spend(size)
        })
    };
    let mut lost_queries = false;
    if let Some(mashup) = folder.optional("DataMashup", scope, gaps, read) {
        lost_queries = is_needed && mashup.lost_queries;
        input.drafts.extend(mashup.apply(model.as_deref_mut()));
    }
    if gaps.len() == first_gap && (lost_queries || model.as_deref().is_some_and(mashup::has_stubs))
    {
        gaps.push(folder.gap(
            scope,
            "DataMashup",
            Error::damaged("Some of the Power Query code is missing"),
        ));
    }
}

fn nothing_read(gaps: &[Gap]) -> Error {
    match gaps
        .iter()
        .find(|gap| matches!(gap.scope, GapScope::Model | GapScope::Report))
    {
        Some(gap) => Error::new(ErrorCode::Damaged, format!("{}: {}", gap.part, gap.reason)),
        None => Error::damaged("The package holds neither a model nor a report"),
    }
}
