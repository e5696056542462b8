//! The parts that packages and projects share: the report, a TMSL model, and drafts.

use std::sync::Arc;

use super::folder::Folder;
use super::json::Json;
use super::report::{self, PbirFile};
use super::{Phase, encoding, mashup, path, tabular};
use crate::error::{Error, Result};
use crate::model::{
    Draft, Expression, Gap, GapScope, Input, Language, Model, Origin, ProjectFault, Report,
};

/// Reads the report whose files start with `prefix`: PBIR if it is there, else the file `layout`.
pub(super) fn report(
    folder: &Folder,
    prefix: &str,
    layout: &str,
    input: &mut Input,
    gaps: &mut Vec<Gap>,
) -> Option<Report> {
    folder.store.announce(Phase::Report, folder.path);
    let definition = format!("{prefix}definition/");
    let mut names = folder.under(&definition);
    names.retain(|name| path::has_extension(name, &["json"]));
    let mut report = match folder.find(layout) {
        _ if !names.is_empty() => pbir(folder, &names, definition.len(), input, gaps),
        Some(name) => legacy(folder, name, input, gaps),
        None => return None,
    };
    let resources = ["StaticResources/", "CustomVisuals/"]
        .map(|name| folder.under(&format!("{prefix}{name}")))
        .concat();
    let sizes = resources
        .iter()
        .filter_map(|name| folder.store.size(&folder.path_of(name)).ok());
    report.sizes.resource_bytes = sizes.fold(0, u64::saturating_add);
    report.sizes.resource_files = resources.len() as u32;
    report::mark_scripted(&mut report, |name, most| {
        let name = folder.find(&format!("{prefix}{name}"))?;
        folder.store.head(&folder.path_of(name), most).ok()
    });
    report.path = folder.path.to_owned();
    Some(report)
}

fn legacy(folder: &Folder, name: &str, input: &mut Input, gaps: &mut Vec<Gap>) -> Report {
    let mut report = match folder.optional(name, GapScope::Report, gaps, |name| folder.text(name)) {
        Some(text) if folder.is_package => report::legacy(&text, folder.path, name, gaps),
        Some(text) => report::legacy_project(
            &text,
            &folder.path_of(name),
            gaps,
            &mut input.project_faults,
        ),
        None => {
            return Report {
                partial: true,
                ..Report::default()
            };
        }
    };
    let mobile = if folder.is_package {
        "Report/MobileState"
    } else {
        "mobileState.json"
    };
    match folder.optional(mobile, GapScope::Report, gaps, |name| folder.text(name)) {
        Some(text) => {
            let Gap { file, part, .. } = folder.gap(GapScope::Report, mobile, "");
            report::mobile_state(&text, &file, &part, &mut report, gaps);
        }
        None => report.partial |= folder.find(mobile).is_some(),
    }
    report
}

fn pbir(
    folder: &Folder,
    names: &[&str],
    prefix: usize,
    input: &mut Input,
    gaps: &mut Vec<Gap>,
) -> Report {
    let mut texts = texts(folder, names, GapScope::Report, gaps);
    texts.sort();
    let displays: Vec<_> = texts
        .iter()
        .map(|(name, _)| {
            if folder.is_package {
                name.to_string()
            } else {
                folder.path_of(name)
            }
        })
        .collect();
    let files: Vec<_> = texts
        .iter()
        .zip(&displays)
        .map(|((name, text), display)| PbirFile {
            path: &name[prefix..],
            display,
            text,
        })
        .collect();
    let package = folder.is_package.then_some(folder.path);
    let mut report = report::pbir(&files, package, gaps, &mut input.project_faults);
    report.partial |= texts.len() < names.len();
    report
}

/// Each of the files that can be read, with its text. The others are gaps.
pub(super) fn texts<'a>(
    folder: &Folder,
    names: &[&'a str],
    scope: GapScope,
    gaps: &mut Vec<Gap>,
) -> Vec<(&'a str, String)> {
    let mut texts = Vec::new();
    for &name in names {
        match folder.text(name) {
            Ok(text) => texts.push((name, text)),
            Err(error) => gaps.push(folder.gap(scope, name, error)),
        }
    }
    texts
}

/// The fault of a project's file that is not valid JSON.
pub(super) fn json_fault(folder: &Folder, name: &str) -> Option<ProjectFault> {
    let text = (!folder.is_package)
        .then(|| folder.text(name).ok())
        .flatten()?;
    let error = super::json::Document::parse(&text).err()?;
    let origin = Origin {
        file: Arc::from(folder.path_of(name)),
        line: error.line()?,
    };
    Some(ProjectFault {
        origin,
        message: format!("{} {error}.", path::file_name(name)),
    })
}

/// Reads the TMSL model in the file `name`.
pub(super) fn tmsl(folder: &Folder, name: &str, gaps: &mut Vec<Gap>) -> Result<Model> {
    folder.store.announce(Phase::Model, folder.path);
    let (file, part) = if folder.is_package {
        (folder.path.to_owned(), Some(name))
    } else {
        (folder.path_of(name), None)
    };
    let read = |root: Json| {
        tabular::find_database(root).map(|database| tabular::from_tmsl(database, &file, part, gaps))
    };
    let mut model = folder
        .json(name, read)?
        .ok_or_else(|| Error::damaged("It defines no model"))?;
    match folder.find("DataMashup") {
        Some(_) => mashup::forget_embedded(&mut model),
        None => mashup::apply_embedded(&mut model, &|size| folder.store.spend(size)),
    }
    Ok(model)
}

/// Reads the queries as last edited, and the tabs of the DAX query and TMDL views.
pub(super) fn drafts(folder: &Folder, unapplied: &str, input: &mut Input, gaps: &mut Vec<Gap>) {
    let query = |query: Json| {
        let text = query.get("text");
        let lines = text.str().into_iter().chain(text.items().map(Json::text));
        draft(
            query.get("name").text(),
            Language::M,
            lines.collect::<Vec<_>>().join("\n"),
        )
    };
    let queries = |root: Json| root.get("queries").items().map(query).collect::<Vec<_>>();
    let found = folder.optional(unapplied, GapScope::Other, gaps, |name| {
        folder.json(name, queries)
    });
    input.unapplied_queries.extend(found.unwrap_or_default());

    for (prefix, extension, language) in [
        ("DAXQueries/", "dax", Language::Dax),
        ("TMDLScripts/", "tmdl", Language::Tmdl),
    ] {
        let mut names = folder.under(prefix);
        names.retain(|name| path::has_extension(name, &[extension]));
        for (name, text) in texts(folder, &names, GapScope::Other, gaps) {
            let mut draft = draft(&encoding::percent_decode(path::stem(name)), language, text);
            draft.expression.origin = (!folder.is_package).then(|| Origin {
                file: folder.path_of(name).into(),
                line: 1,
            });
            input.drafts.push(draft);
        }
    }
}

pub(super) fn draft(name: &str, language: Language, text: String) -> Draft {
    Draft {
        name: name.to_owned(),
        language,
        expression: Expression {
            text,
            ..Expression::default()
        },
    }
}
