//! `check`: the gate.

use super::args::{CheckArgs, CheckFormat, Subject};
use super::inputs::Inputs;
use super::{Answer, Exit};
use crate::error::{Error, ErrorCode, Result};
use crate::output::render::{self, Gate, Paint};
use crate::output::{Checked, EachDocument, SummaryDocument, to_json};
use crate::read::{self, EntryKind, FileSource};

pub(super) fn run(inputs: &Inputs, args: &CheckArgs, colour: bool) -> Result<Answer> {
    let gate = Gate {
        fail_on: args.fail_on.severity(),
        new_only: args.new_only,
        allow_missing_model: args.allow_missing_model,
    };
    let checked = if args.each {
        each(inputs, &args.subject)?
    } else {
        // The process ends next, and freeing a large model object by object takes a tenth of the run.
        let summary = std::mem::ManuallyDrop::new(inputs.analyse(&args.subject)?).summary();
        vec![Checked {
            path: args.subject.paths.join(", "),
            summary: Ok(summary),
        }]
    };
    let exit = exit(&checked, gate);
    let paint = Paint(colour);
    let text = match (args.format, &checked[..]) {
        (CheckFormat::Sarif, _) => render::sarif(&checked),
        (CheckFormat::Junit, _) => render::junit(&checked, gate),
        (
            CheckFormat::Text,
            [
                Checked {
                    summary: Ok(one), ..
                },
            ],
        ) if !args.each => render::text::check(one, gate, args.all, paint),
        (
            CheckFormat::Json,
            [
                Checked {
                    summary: Ok(one), ..
                },
            ],
        ) if !args.each => to_json(one),
        (
            CheckFormat::Markdown,
            [
                Checked {
                    summary: Ok(one), ..
                },
            ],
        ) if !args.each => render::markdown::check(one, gate),
        (CheckFormat::Text, _) => render::text::each(&EachDocument::new(checked), paint),
        (CheckFormat::Json, _) => to_json(&EachDocument::new(checked)),
        (CheckFormat::Markdown, _) => render::markdown::each(&EachDocument::new(checked)),
    };
    Ok(Answer { text, exit })
}

fn exit(checked: &[Checked], gate: Gate) -> Exit {
    let summaries = || checked.iter().map(|checked| checked.summary.as_ref());
    let fails =
        |summary: &SummaryDocument| summary.findings.iter().any(|finding| gate.fails(finding));
    if summaries().flatten().any(fails) {
        Exit::Findings
    } else if summaries().any(|summary| summary.map_or(true, |summary| gate.is_incomplete(summary)))
    {
        Exit::Incomplete
    } else {
        Exit::Done
    }
}

/// Checks every file and project on its own. One that cannot be opened does not stop the rest.
fn each(inputs: &Inputs, subject: &Subject) -> Result<Vec<Checked>> {
    let mut paths = Vec::new();
    for path in inputs.paths(&subject.paths)? {
        match inputs.kind(&path) {
            // A folder with nothing to check is opened all the same, and so listed with its cause.
            Ok(EntryKind::Folder) => {
                paths.extend(read::discover(inputs, &path).unwrap_or_else(|_| vec![path]))
            }
            _ => paths.push(path),
        }
    }
    let checked = inputs.host.each(&paths, &|path| {
        let subject = Subject {
            paths: vec![path.to_owned()],
            ..subject.clone()
        };
        Checked {
            path: path.to_owned(),
            summary: inputs.analyse(&subject).map(|analysis| analysis.summary()),
        }
    });
    let errors: Vec<_> = checked
        .iter()
        .filter_map(|checked| checked.summary.as_ref().err())
        .collect();
    // A wrong configuration or argument is the caller's mistake, not a bad file.
    if let Some(mistake) = errors
        .iter()
        .find(|error| matches!(error.code(), ErrorCode::Config | ErrorCode::Usage))
    {
        return Err((*mistake).clone());
    }
    if errors.len() == checked.len() {
        let all: Vec<_> = errors.iter().map(ToString::to_string).collect();
        return Err(Error::new(errors[0].code(), all.join("\n")));
    }
    Ok(checked)
}
