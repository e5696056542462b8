//! Power BI projects, and any folder or ZIP that holds projects and files.
//!
//! Nothing outside the folder given is read or, for a path into a project, outside the project's own folder.

mod item;
mod load;

use std::sync::atomic::AtomicU64;

use item::{Found, Item, ItemKind, REPORT_MARK, reach};
pub(super) use item::{is_item_file, item_name};

use super::folder::Folder;
use super::store::Store;
use super::{Contents, FileSource, MemoryFiles, ReadOptions, file, package, path, refusal};
use crate::error::Result;
use crate::limits;
use crate::model::{Connection, Input, InputFormat, Origin, ProjectFault};

/// A model with the reports that read it, or reports whose model is not here.
struct Project<'a> {
    model: Option<&'a Item>,
    reports: Vec<&'a Item>,
}

/// Reads a folder or the inside of a ZIP. What `known` already holds is left out.
pub(super) fn read_folder(store: &Store, folder: &str, known: &Contents) -> Result<Contents> {
    let is_definition =
        path::file_name(folder) == "definition" && item_name(path::parent(folder)).is_some();
    let folder = if is_definition {
        path::parent(folder)
    } else {
        folder
    };
    let entries = store.list(folder)?;
    if let Some(item) = Item::of(store, folder, &entries) {
        return Ok(read_around(store, vec![item], folder, false, known));
    }
    let is_unzipped = entries
        .iter()
        .any(|(name, _)| name == "[Content_Types].xml");
    if is_unzipped
        && let files = Folder::open(store, folder, true)?
        && package::is_package(&files)
    {
        return package::read(&files, Input::at(folder, InputFormat::Pbix));
    }
    let found = Found::search(store, folder, usize::MAX)?;
    if found.items.is_empty() && found.files.is_empty() && found.skipped.is_empty() {
        return Err(match found.has_shortcut {
            true => refusal::part_of_project(),
            false => refusal::nothing_inside(if store.is_archive() { "ZIP" } else { "folder" }),
        });
    }
    let is_whole = found.has_shortcut || found.of_kind(ItemKind::Model).next().is_some();
    let mut contents = read_items(
        store,
        &found.items,
        folder,
        is_whole.then_some(folder),
        known,
    );
    for path in found.files.iter().filter(|path| !known.holds(path)) {
        contents.add(path, read_inner_file(store, path));
    }
    for (path, error) in found.skipped {
        contents.add(&path, Err(error));
    }
    Ok(contents)
}

fn read_inner_file(store: &Store, path: &str) -> Result<Contents> {
    if !store.is_archive() {
        return file::read(store, path, false, &Contents::default());
    }
    // A file inside a ZIP cannot be read by ranges, nor opened again for its values.
    let unpacked = MemoryFiles::new().with(path, store.bytes(path)?);
    let mut contents = file::read(
        &Store::new(&unpacked, store.options, store.budget),
        path,
        false,
        &Contents::default(),
    )?;
    contents
        .models
        .iter_mut()
        .for_each(|model| model.data = None);
    Ok(contents)
}

/// Reads the project that a `definition.pbir` or `definition.pbism` belongs to.
pub(super) fn read_item_file(store: &Store, file: &str, known: &Contents) -> Result<Contents> {
    let folder = &super::nameable(store.files, path::parent(file));
    match store.list(folder)?.len() {
        0 | 1 => Err(refusal::part_of_project()),
        _ => read_folder(store, folder, known),
    }
}

/// Reads the project whose `.pbip` file names these report folders.
pub(super) fn read_shortcut(
    store: &Store,
    file: &str,
    reports: &[&str],
    known: &Contents,
) -> Result<Contents> {
    let folder = path::parent(file);
    let items: Vec<_> = reports
        .iter()
        .filter_map(|report| reach(store, folder, &path::resolve(folder, report)))
        .collect();
    if items.is_empty() {
        return Err(refusal::part_of_project());
    }
    Ok(read_around(store, items, file, true, known))
}

/// Reads some items with their models, and every report beside them that reads one of those.
fn read_around(
    store: &Store,
    mut items: Vec<Item>,
    given: &str,
    is_whole: bool,
    known: &Contents,
) -> Contents {
    let boundary = if store.is_archive() {
        given
    } else {
        path::parent(given)
    };
    let own_folder = items
        .first()
        .map(|item| path::parent(&item.path))
        .filter(|_| is_whole)
        .unwrap_or(boundary);
    let beside = Found::search(store, own_folder, 1).unwrap_or_else(|error| Found {
        skipped: vec![(own_folder.to_owned(), error)],
        ..Found::default()
    });
    let is_unread =
        |path: &str| path == own_folder || items.iter().any(|item| item.by_path() == Some(path));
    let unread: Vec<_> = beside
        .skipped
        .iter()
        .filter(|(path, _)| is_unread(path))
        .collect();

    let model_of = |report: &Item| match report.by_path() {
        Some(target) => reach(store, boundary, target).filter(|item| item.kind == ItemKind::Model),
        None => beside
            .of_kind(ItemKind::Model)
            .find(|model| report.reads(model))
            .cloned(),
    };
    items.extend(items.iter().filter_map(model_of).collect::<Vec<_>>());
    // A report that does not say what it reads may still use the only model here.
    let is_alone = beside.of_kind(ItemKind::Model).count() == 1;
    let may_read = |report: &Item, model: &Item| {
        model.kind == ItemKind::Model
            && (report.reads(model) || (is_alone && report.connection == Connection::None))
    };
    let readers = beside
        .of_kind(ItemKind::Report)
        .filter(|report| items.iter().any(|item| may_read(report, item)));
    items.extend(readers.cloned().collect::<Vec<_>>());
    // Whichever part is opened, the order and so the result are the same.
    items.sort_by(|a, b| a.path.cmp(&b.path));
    items.dedup_by(|a, b| a.path == b.path);

    let mut contents = read_items(store, &items, given, is_whole.then_some(boundary), known);
    for (path, error) in unread {
        contents.add(path, Err(error.clone()));
    }
    contents
}

fn group(items: &[Item]) -> Vec<Project<'_>> {
    let models = items.iter().filter(|item| item.kind == ItemKind::Model);
    let mut projects: Vec<_> = models
        .map(|model| Project {
            model: Some(model),
            reports: Vec::new(),
        })
        .collect();
    for report in items.iter().filter(|item| item.kind == ItemKind::Report) {
        // A repository may hold a model of one name for each stage. The nearest is the one meant.
        let distance = |model: &Item| {
            let is_exact = report.by_path() == Some(&model.path);
            (
                !is_exact,
                path::parent(&model.path) != path::parent(&report.path),
            )
        };
        let candidates = projects
            .iter_mut()
            .filter(|project| project.model.is_some_and(|model| report.reads(model)));
        match candidates.min_by_key(|project| project.model.map(distance)) {
            Some(project) => project.reports.push(report),
            None => projects.push(Project {
                model: None,
                reports: vec![report],
            }),
        }
    }
    projects
}

/// `whole` is the folder within which a model that is not found is certainly missing.
fn read_items(
    store: &Store,
    items: &[Item],
    given: &str,
    whole: Option<&str>,
    known: &Contents,
) -> Contents {
    let projects = group(items);
    let mut contents = Contents::default();
    for project in &projects {
        let first = project.model.or(project.reports.first().copied());
        let path = first
            .filter(|_| projects.len() > 1 || given == ".")
            .map_or(given, |item| &item.path);
        contents.append(read_project(
            store,
            project,
            Input::at(path, InputFormat::Project),
            whole,
            known,
        ));
    }
    contents
}

fn read_project(
    store: &Store,
    project: &Project,
    mut input: Input,
    whole: Option<&str>,
    known: &Contents,
) -> Contents {
    let mut contents = Contents::default();
    if let Some(item) = project.model.filter(|item| !known.holds(&item.path)) {
        match load::model(store, item, &mut input, &mut contents.gaps) {
            Some(model) => contents.models.push(model),
            None => input.unread_models.push(item.path.clone()),
        }
    }
    for item in project
        .reports
        .iter()
        .filter(|item| !known.holds(&item.path))
    {
        let Some(mut report) = load::report(store, item, &mut input, &mut contents.gaps) else {
            continue;
        };
        match (&mut report.connection, project.model) {
            // The two may differ in case.
            (Connection::Local(target), Some(model)) => target.clone_from(&model.path),
            (Connection::Local(target), None) => {
                note_missing_model(store, item, target, whole, &mut input)
            }
            _ => {}
        }
        contents.reports.push(report);
    }
    if !(contents.models.is_empty() && contents.reports.is_empty() && contents.gaps.is_empty()) {
        contents.inputs.push(input);
    }
    contents
}

fn note_missing_model(
    store: &Store,
    report: &Item,
    target: &str,
    whole: Option<&str>,
    input: &mut Input,
) {
    let name = path::file_name(target);
    let is_link = || {
        let entries = store.list(path::parent(target)).unwrap_or_default();
        entries
            .iter()
            .any(|(entry, kind)| entry == name && *kind == super::EntryKind::Link)
    };
    let message = if report.is_absolute {
        "definition.pbir names its model by an absolute path, which Power BI does not accept."
            .to_owned()
    } else if let Some(folder) = whole.filter(|folder| path::below(folder, target).is_some())
        && (path::parent(target) != folder || !is_link())
    {
        format!("definition.pbir points to the model folder {name}, which is missing.")
    } else {
        return;
    };
    let origin = Origin {
        file: path::join(&report.path, REPORT_MARK).into(),
        line: 1,
    };
    input.project_faults.push(ProjectFault { origin, message });
    input.unread_models.push(target.to_owned());
}

/// Each file or project under `folder` that can be checked on its own, in name order.
pub(crate) fn discover(files: &dyn FileSource, folder: &str) -> Result<Vec<String>> {
    let (folder, budget) = (
        path::tidy(folder),
        AtomicU64::new(limits::WORKSPACE_TEXT_BYTES),
    );
    if files.kind(folder)? != super::EntryKind::Folder {
        return Ok(vec![folder.to_owned()]);
    }
    let store = Store::new(
        files,
        ReadOptions {
            verify: false,
            progress: &|_| {},
        },
        &budget,
    );
    let found = Found::search(&store, folder, usize::MAX)?;
    let mut paths: Vec<String> = group(&found.items)
        .iter()
        .filter_map(entry_point)
        .chain(found.files)
        .collect();
    paths.sort();
    paths.dedup();
    let folders = paths.clone();
    paths.retain(|inner| {
        !folders
            .iter()
            .any(|outer| outer != inner && path::below(outer, inner).is_some())
    });
    if paths.is_empty() {
        Err(refusal::nothing_inside("folder"))
    } else {
        Ok(paths)
    }
}

/// The path that opens all of a project: its model, or else the nearest folder that holds its reports too.
fn entry_point(project: &Project) -> Option<String> {
    let first = project.model.or(project.reports.first().copied())?;
    let mut folder = path::parent(&first.path);
    if project
        .reports
        .iter()
        .all(|report| path::parent(&report.path) == folder)
    {
        return Some(first.path.clone());
    }
    while project
        .reports
        .iter()
        .any(|report| path::below(folder, &report.path).is_none())
        && folder != path::parent(folder)
    {
        folder = path::parent(folder);
    }
    Some(folder.to_owned())
}
