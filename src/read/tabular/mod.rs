//! Models kept as text: TMSL (`model.bim`, a template's schema) and TMDL.

mod model;
mod node;
mod table;
mod tmdl;

use std::sync::Arc;

use node::Node;
pub(super) use table::parameter_kind;

use super::json::Json;
use super::path;
use crate::limits;
use crate::model::{Gap, GapScope, Model, Origin, ProjectFault};
use crate::syntax::tmdl::{Declaration, LineError, MERGE_CONFLICT, parse};

/// The database in a TMSL document, which may be wrapped in a deployment command.
pub(super) fn find_database(root: Json) -> Option<Json> {
    let command = root.get("createOrReplace").or(root.get("create")).or(root);
    let database = command.get("database").or(command);
    let model = database.get("model");
    let is_stated = ["tables", "culture", "expressions", "annotations"]
        .iter()
        .any(|key| model.get(key).exists());
    (model.is_object() && (is_stated || database.get("compatibilityLevel").exists()))
        .then_some(database)
}

/// Reads a TMSL database from `file`, or from its member `part`.
pub(super) fn from_tmsl(
    database: Json,
    file: &str,
    part: Option<&str>,
    gaps: &mut Vec<Gap>,
) -> Model {
    let shared = Arc::from(file);
    let database = Node::from_json("database", database, part.is_none().then_some(&shared));
    map(
        &database,
        &|node, scope, reason| {
            Gap::new(
                scope,
                file,
                part.map_or_else(|| line_part(node.line), str::to_owned),
                reason,
            )
        },
        gaps,
    )
}

/// Reads the files of a TMDL folder, each as its path and its text.
pub(super) fn from_tmdl(
    files: &[(Arc<str>, String)],
    gaps: &mut Vec<Gap>,
    faults: &mut Vec<ProjectFault>,
) -> Model {
    let mut merger = tmdl::Merger::default();
    let mut budget = limits::TMDL_DECLARATIONS;
    let mut lost_lines = false;
    for (file, text) in files {
        let mut document = parse(text, budget);
        budget -= document.size;
        let is_table = |root: &Declaration| {
            ["table", "ref"]
                .iter()
                .any(|word| root.keyword.eq_ignore_ascii_case(word))
        };
        if document.errors.is_empty()
            && path::file_name(path::parent(file)) == "tables"
            && !document.roots.iter().any(is_table)
        {
            document.errors.push(LineError {
                line: 1,
                problem: "should declare a table, and no line does",
            });
        }
        for error in document.errors {
            lost_lines = true;
            let reason = format!(
                "This line {}. Repair it, or restore the file from version control.",
                error.problem
            );
            gaps.push(Gap::new(
                GapScope::Model,
                &**file,
                line_part(error.line),
                reason,
            ));
            if error.problem == MERGE_CONFLICT {
                let origin = Origin {
                    file: file.clone(),
                    line: error.line,
                };
                faults.push(ProjectFault {
                    origin,
                    message: "The file holds an unresolved merge conflict.".into(),
                });
            }
        }
        document
            .roots
            .into_iter()
            .for_each(|declaration| merger.add(declaration, file));
    }
    let gap = |node: &Node, scope, reason| {
        Gap::new(
            scope,
            node.file.map_or("", |file| file),
            line_part(node.line),
            reason,
        )
    };
    let mut model = map(&merger.finish(), &gap, gaps);
    model.partial |= lost_lines;
    model
}

fn line_part(line: u32) -> String {
    format!("line {line}")
}

type MakeGap<'a> = &'a dyn Fn(&Node, GapScope, String) -> Gap;

fn map(database: &Node, gap: MakeGap, gaps: &mut Vec<Gap>) -> Model {
    let mut model = model::model(database);
    let mut pending = vec![database];
    let first = gaps.len();
    while let Some(owner) = pending.pop() {
        for node in &owner.children {
            let Some((scope, reason)) = unread(owner, node) else {
                continue;
            };
            model.partial |= scope == GapScope::Model;
            if gaps.len() - first < limits::LISTED_MODEL_GAPS {
                gaps.push(gap(node, scope, reason));
            }
        }
        let free_form = |node: &Node| node.is("annotations") || node.is("extendedProperties");
        pending.extend(
            owner
                .children
                .iter()
                .rev()
                .filter(|node| !node.children.is_empty() && !free_form(node)),
        );
    }
    model
}

/// Why the mapping lost something in `node`, if it did. An unknown key alone loses nothing.
fn unread(owner: &Node, node: &Node) -> Option<(GapScope, String)> {
    const CODE_OWNERS: &[&str] = &[
        "columns",
        "measures",
        "source",
        "expressions",
        "functions",
        "calculationItems",
        "formatStringDefinition",
        "detailRowsDefinition",
        "defaultDetailRowsDefinition",
        "dataCoverageDefinition",
        "noSelectionExpression",
        "multipleOrEmptySelectionExpression",
    ];
    const CODE_KEYS: &[&str] = &[
        "filterExpression",
        "targetExpression",
        "statusExpression",
        "trendExpression",
        "sourceExpression",
        "pollingExpression",
    ];
    let is_field = ["columns", "measures", "hierarchies", "partitions"]
        .iter()
        .any(|key| node.is(key));
    let is_misplaced = is_field && owner.is("model");
    let is_nameless = (node.is("tables")
        || (is_field && owner.is("tables") && !node.is("partitions")))
        && node.child("name").is_none()
        && !node.says("type", "rowNumber");
    if is_misplaced || is_nameless {
        let fault = if is_misplaced {
            "stands outside any table"
        } else {
            "has no name"
        };
        let reason = format!(
            "One of the {} {fault}. Repair it, or save the model again.",
            node.key
        );
        return Some((GapScope::Model, reason));
    }
    let is_unknown_code = match node.is("expression") {
        true => !CODE_OWNERS.iter().any(|key| owner.is(key)),
        false => node.key.ends_with("Expression") && !CODE_KEYS.iter().any(|key| node.is(key)),
    };
    (is_unknown_code && node.text.contains('[') && !node.text.starts_with('{')).then(|| {
        let key = if node.is("expression") {
            owner.key
        } else {
            node.key
        };
        let reason = format!(
            "This version cannot read `{key}`, whose code may use fields. Update pbix-preflight."
        );
        (GapScope::Dax, reason)
    })
}
