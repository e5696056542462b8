//! Reads one model folder or one report folder.

use std::sync::Arc;

use super::item::{Item, REPORT_MARK};
use crate::error::Result;
use crate::model::{Gap, GapScope, Input, Model, Origin, ProjectFault, Report};
use crate::read::folder::Folder;
use crate::read::store::Store;
use crate::read::{Phase, connection, parts, path, refusal, tabular};

pub(super) fn model(
    store: &Store,
    item: &Item,
    input: &mut Input,
    gaps: &mut Vec<Gap>,
) -> Option<Model> {
    let folder = open(store, item, GapScope::Model, gaps)?;
    let has_links = note_links(&folder, GapScope::Model, gaps);
    check_json(&folder, "definition.pbism", input, gaps);
    let mut model = definition(&folder, input, gaps)?;
    parts::drafts(&folder, ".pbi/unappliedChanges.json", input, gaps);
    let cache = folder.optional(".pbi/cache.abf", GapScope::Data, gaps, |name| {
        store.backup(&folder.path_of(name))
    });
    if let Some(cache) = cache {
        model.borrow_statistics(cache.model);
    }
    // Desktop keeps here what it has published the model as. The file is the user's own, and may be anything.
    let published = folder
        .find(".pbi/localSettings.json")
        .and_then(|name| folder.json(name, connection::published_ids).ok());
    let published = published.unwrap_or_default();
    input.published_before = !published.is_empty();
    model.remote_ids.extend(published);
    model.partial |= has_links;
    model.remote_ids.extend_from_slice(&item.ids);
    Some(Model {
        name: item.name.clone(),
        path: item.path.clone(),
        ..model
    })
}

fn definition(folder: &Folder, input: &mut Input, gaps: &mut Vec<Gap>) -> Option<Model> {
    let is_bare = folder
        .find("model.tmdl")
        .or(folder.find("database.tmdl"))
        .is_some();
    let mut names = folder.under(if is_bare { "" } else { "definition/" });
    names.retain(|name| path::has_extension(name, &["tmdl"]) && !name.starts_with("TMDLScripts/"));
    if !names.is_empty() {
        return Some(tmdl(folder, &names, input, gaps));
    }
    let Some(name) = folder.find("model.bim") else {
        missing(
            folder,
            "The model folder holds neither model.bim nor a definition folder",
            GapScope::Model,
            input,
            gaps,
        );
        return None;
    };
    let failed = match parts::tmsl(folder, name, gaps) {
        Ok(model) => return Some(model),
        Err(error) => error,
    };
    gaps.push(folder.gap(GapScope::Model, name, failed));
    input.project_faults.extend(parts::json_fault(folder, name));
    None
}

fn tmdl(folder: &Folder, names: &[&str], input: &mut Input, gaps: &mut Vec<Gap>) -> Model {
    folder.store.announce(Phase::Model, folder.path);
    let texts = parts::texts(folder, names, GapScope::Model, gaps);
    let mut files: Vec<(Arc<str>, String)> = texts
        .into_iter()
        .map(|(name, text)| (folder.path_of(name).into(), with_line_feeds(text)))
        .collect();
    files.sort();
    let mut model = tabular::from_tmdl(&files, gaps, &mut input.project_faults);
    model.partial |= files.len() < names.len();
    model
}

/// A file whose lines end in a carriage return alone would read as one line, perhaps a comment.
fn with_line_feeds(text: String) -> String {
    if text.contains('\n') {
        text
    } else {
        text.replace('\r', "\n")
    }
}

pub(super) fn report(
    store: &Store,
    item: &Item,
    input: &mut Input,
    gaps: &mut Vec<Gap>,
) -> Option<Report> {
    let folder = open(store, item, GapScope::Report, gaps)?;
    let has_links = note_links(&folder, GapScope::Report, gaps);
    check_json(&folder, REPORT_MARK, input, gaps);
    if folder.find(REPORT_MARK).is_none() {
        missing(
            &folder,
            "The report folder has no definition.pbir to name its model",
            GapScope::Other,
            input,
            gaps,
        );
    }
    let Some(mut report) = parts::report(&folder, "", "report.json", input, gaps) else {
        missing(
            &folder,
            "The report folder holds neither report.json nor a definition folder",
            GapScope::Report,
            input,
            gaps,
        );
        return None;
    };
    parts::drafts(&folder, ".pbi/unappliedChanges.json", input, gaps);
    report.partial |= has_links;
    Some(Report {
        name: item.name.clone(),
        connection: item.connection.clone(),
        ..report
    })
}

fn open<'a, 's>(
    store: &'a Store<'s>,
    item: &'a Item,
    scope: GapScope,
    gaps: &mut Vec<Gap>,
) -> Option<Folder<'a, 's>> {
    Folder::open(store, &item.path, false)
        .map_err(|error| gaps.push(Gap::new(scope, &item.path, "folder", error)))
        .ok()
}

/// Records a gap for each link that stands where a part of the definition may be.
fn note_links(folder: &Folder, scope: GapScope, gaps: &mut Vec<Gap>) -> bool {
    let before = gaps.len();
    let matters = |name: &&String| {
        name.starts_with("definition")
            || matches!(name.as_str(), "model.bim" | "report.json" | "tables")
            || path::has_extension(name, &["tmdl"])
    };
    gaps.extend(
        folder
            .links
            .iter()
            .filter(matters)
            .map(|name| folder.gap(scope, name, refusal::link())),
    );
    gaps.len() > before
}

/// Power BI opens a project only if this file is valid JSON.
fn check_json(folder: &Folder, name: &str, input: &mut Input, gaps: &mut Vec<Gap>) {
    let check = |name: &str| -> Result<()> {
        folder
            .json(name, |_| ())
            .inspect_err(|_| input.project_faults.extend(parts::json_fault(folder, name)))
    };
    folder.optional(name, GapScope::Other, gaps, check);
}

fn missing(folder: &Folder, cause: &str, scope: GapScope, input: &mut Input, gaps: &mut Vec<Gap>) {
    let reason = format!(
        "{cause}. Restore it from version control, or save the project again in Power BI Desktop."
    );
    gaps.push(Gap::new(scope, folder.path, "definition", reason));
    if folder.links.is_empty() {
        let origin = Origin {
            file: folder.path.into(),
            line: 1,
        };
        input.project_faults.push(ProjectFault {
            origin,
            message: format!("{cause}."),
        });
    }
}
