//! The commands that answer a question, and never fail on what they find.

use super::args::*;
use super::inputs::Inputs;
use super::usage;
use crate::analysis::Analysis;
use crate::checks::{self, Check};
use crate::error::Result;
use crate::lineage::Action;
use crate::output::render::{self, Files, Paint, text};
use crate::output::{ExportOptions, to_json};
use crate::text::nearest;

pub(super) fn inspect(inputs: &Inputs, args: &InspectArgs) -> Result<String> {
    Ok(to_json(&inputs.analyse(&args.subject)?.inspect()))
}

pub(super) fn plan(inputs: &Inputs, args: &PlanArgs, colour: bool) -> Result<String> {
    let plan = inputs.analyse(&args.subject)?.plan();
    Ok(match args.format {
        TextOrJson::Text => text::plan(&plan, Paint(colour)),
        TextOrJson::Json => to_json(&plan),
    })
}

pub(super) fn impact(inputs: &Inputs, args: &ImpactArgs, colour: bool) -> Result<String> {
    let analysis = inputs.analyse_with(&Subject::of(&args.paths), |options| {
        args.model.narrow(options)
    })?;
    let deleted = args
        .object
        .iter()
        .chain(&args.delete)
        .map(|name| (name.as_str(), Action::Delete));
    let changes: Vec<_> = deleted
        .chain(
            args.rename
                .iter()
                .map(|name| (name.as_str(), Action::Rename)),
        )
        .collect();
    let impact = match &args.object {
        Some(name) if args.upstream => analysis.upstream(name)?,
        _ => analysis.what_if(&changes)?,
    };
    Ok(match args.format {
        TextOrJson::Text => text::impact(&impact, Files::of(&analysis), Paint(colour)),
        TextOrJson::Json => to_json(&impact),
    })
}

pub(super) fn unused(inputs: &Inputs, args: &UnusedArgs, colour: bool) -> Result<String> {
    let analysis = inputs.analyse_with(&Subject::of(&args.paths), |options| {
        options.keep(&args.keep)
    })?;
    let unused = analysis.unused();
    Ok(match args.format {
        UnusedFormat::Text => text::unused(&unused, Files::of(&analysis), Paint(colour)),
        UnusedFormat::Json => to_json(&unused),
        UnusedFormat::Csv => render::unused_csv(&unused),
    })
}

pub(super) fn diff(inputs: &Inputs, args: &DiffArgs, colour: bool) -> Result<String> {
    let open = |reports: &[String]| {
        let paths = std::iter::once(&args.new).chain(reports).cloned().collect();
        inputs.analyse(&Subject {
            paths,
            baseline: vec![args.old.clone()],
            ..Subject::default()
        })
    };
    let mut analysis = open(&args.report)?;
    // Such a report is tested anyway. Opened beside the new version, it would bring the old model along and read that.
    let others: Vec<_> = args
        .report
        .iter()
        .filter(|path| !opens_old_model(inputs, &analysis, path))
        .cloned()
        .collect();
    if others.len() < args.report.len() {
        analysis = open(&others)?;
    }
    let diff = analysis
        .diff()
        .ok_or_else(|| usage("Name the old version."))?;
    Ok(match args.format {
        DiffFormat::Text => text::diff(&diff, Paint(colour)),
        DiffFormat::Json => to_json(&diff),
        DiffFormat::Markdown => render::markdown::diff(&diff),
    })
}

/// Whether `path` is, by any route, one that opens a model of the old version.
fn opens_old_model(inputs: &Inputs, analysis: &Analysis, path: &str) -> bool {
    analysis
        .baseline
        .as_ref()
        .is_some_and(|old| inputs.is_among(path, old.workspace.paths_that_open_a_model()))
}

pub(super) fn export(inputs: &Inputs, args: &ExportArgs) -> Result<String> {
    let options = ExportOptions {
        object: args.object.clone(),
        anonymous: args.anonymous,
    };
    inputs
        .analyse_with(&args.subject, |options| args.model.narrow(options))?
        .export(args.format, &options)
}

pub(super) fn explain(args: &ExplainArgs, colour: bool) -> Result<String> {
    let find = |id: &String| {
        checks::find(id).ok_or_else(|| {
            let remedy = nearest(id, checks::ids())
                .map_or("`explain` alone lists them.".to_owned(), |near| {
                    format!("Did you mean {near}?")
                });
            usage(format!("There is no check called {id}. {remedy}"))
        })
    };
    let entry = |(stage, check): (&str, &Check)| {
        let Check {
            id,
            severity,
            title,
            finds,
            why,
            fix,
            sources,
            ..
        } = check;
        serde_json::json!({
            "id": id, "stage": stage, "severity": severity, "title": title, "summary": finds, "why": why, "fix": fix, "sources": sources,
        })
    };
    Ok(
        match (args.check.as_ref().map(find).transpose()?, args.format) {
            (None, TextOrJson::Text) => text::catalogue(Paint(colour)),
            (None, TextOrJson::Json) => to_json(&checks::all().map(entry).collect::<Vec<_>>()),
            (Some((stage, check)), TextOrJson::Text) => text::explain(stage, check, Paint(colour)),
            (Some(found), TextOrJson::Json) => to_json(&[entry(found)]),
        },
    )
}
