//! Sets aside the findings that the configuration accepts.

use std::iter::successors;

use super::{Context, Finding, Outcome};
use crate::config::Suppression;
use crate::model::{Object, ObjectId};
use crate::text::same_name;

#[derive(Clone)]
pub(crate) struct Suppressed {
    pub finding: Finding,
    /// The position of its suppression in the configuration.
    pub by: usize,
}

pub(super) fn apply(cx: &Context, outcome: &mut Outcome) {
    let rules = &cx.config.suppress;
    let mut idle = vec![true; rules.len()];
    for finding in std::mem::take(&mut outcome.findings) {
        let by = accepting(cx, &finding);
        by.iter().for_each(|rule| idle[*rule] = false);
        match by.first() {
            Some(&by) => outcome.suppressed.push(Suppressed { finding, by }),
            None => outcome.findings.push(finding),
        }
    }
    // One configuration may serve many files. A rule is idle only if it had its chance here.
    let had_its_chance = |rule: &Suppression| {
        let paths = cx.workspace.inputs.iter().map(|input| &input.path);
        let mut paths = paths
            .chain(cx.workspace.models.iter().map(|model| &model.path))
            .chain(cx.workspace.reports.iter().map(|report| &report.path));
        rule.file
            .as_ref()
            .is_none_or(|file| paths.any(|path| names_file(file, path)))
            && !outcome
                .not_checked
                .iter()
                .any(|(check, _)| check.id == rule.check)
    };
    outcome.idle_suppressions = (0..rules.len())
        .filter(|&rule| idle[rule] && had_its_chance(&rules[rule]))
        .collect();
}

/// The rules that accept a finding: those that name its subject, or else those that between them name all of
/// its other places. Accepting one place of several must not hide the rest.
fn accepting(cx: &Context, finding: &Finding) -> Vec<usize> {
    let applies = |rule: &Suppression| {
        rule.check == finding.check.id
            && rule
                .file
                .as_ref()
                .is_none_or(|file| is_in(cx, finding, file))
    };
    let rules: Vec<_> = cx
        .config
        .suppress
        .iter()
        .enumerate()
        .filter(|(_, rule)| applies(rule))
        .collect();
    let naming = |object: Option<Object>| -> Vec<usize> {
        let names = |name: &String| object.is_some_and(|object| names_object(cx, name, object));
        rules
            .iter()
            .filter(|(_, rule)| rule.object.as_ref().is_none_or(names))
            .map(|(index, _)| *index)
            .collect()
    };
    let whole = naming(finding.subject());
    if !whole.is_empty() || rules.is_empty() {
        return whole;
    }
    let places: Vec<_> = finding
        .objects
        .iter()
        .skip(1)
        .map(|place| naming(Some(*place)))
        .collect();
    if places.iter().any(Vec::is_empty) {
        Vec::new()
    } else {
        places.concat()
    }
}

/// Whether `name` is the object, or the table or page that holds it.
fn names_object(cx: &Context, name: &str, object: Object) -> bool {
    let (graph, id) = (&cx.lineage.graph, ObjectId::parse(name));
    // A model and its report share their name, which a table may have too.
    let holder = |object: &Object| {
        graph
            .node(*object)
            .parent
            .filter(|parent| !matches!(parent, Object::Model(_) | Object::Report(_)))
    };
    successors(Some(object), holder)
        .any(|object| id == Some(graph.id(object)) || same_name(&graph.label(object), name))
}

fn is_in(cx: &Context, finding: &Finding, file: &str) -> bool {
    let ws = cx.workspace;
    let inputs = finding.input.into_iter().chain(
        finding
            .objects
            .iter()
            .filter_map(|object| ws.input_of(*object)),
    );
    let models = finding
        .objects
        .iter()
        .filter_map(|object| object.model())
        .map(|model| &ws[model].path);
    let reports = finding
        .objects
        .iter()
        .filter_map(|object| object.report())
        .map(|report| &ws[report].path);
    // A finding on a source or on the profile is in no file of its own.
    let mut paths: Vec<_> = inputs
        .map(|input| &ws[input].path)
        .chain(models)
        .chain(reports)
        .collect();
    if paths.is_empty() {
        paths.extend(ws.inputs.iter().map(|input| &input.path));
    }
    paths.into_iter().any(|path| names_file(file, path))
}

/// Whether `file` is the whole of `path`, or its last parts.
fn names_file(file: &str, path: &str) -> bool {
    let mut parts = path.rsplit(['/', '\\']);
    file.rsplit(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .all(|part| parts.next().is_some_and(|last| same_name(last, part)))
}
