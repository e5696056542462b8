//! Our own snapshot of a workspace, which stands in for its files. `docs/exports.md` describes the format.

use super::Contents;
use crate::derive::{apply, snapshot_struct};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Gap, Input, Model, Report, Saved};

/// Raise it only with a migration from every earlier version, and a fixture of the new one under test.
const VERSION: u32 = 1;

/// The models and reports as they were read, with secrets masked and data values dropped. Opening it works out
/// the lineage and runs the checks again.
#[apply(snapshot_struct)]
pub(crate) struct Snapshot {
    /// The version of this format. It is the first member, by which the file is known.
    pub pbix_preflight_snapshot: u32,
    pub saved: Saved,
    pub inputs: Vec<Input>,
    pub models: Vec<Model>,
    pub reports: Vec<Report>,
    pub gaps: Vec<Gap>,
}

impl Snapshot {
    pub fn new(
        saved: Saved,
        Contents {
            inputs,
            models,
            reports,
            gaps,
        }: Contents,
    ) -> Self {
        Self {
            pbix_preflight_snapshot: VERSION,
            saved,
            inputs,
            models,
            reports,
            gaps,
        }
    }
}

/// Whether the first member of this JSON marks it as a snapshot.
pub(super) fn is_snapshot(text: &str) -> bool {
    let members = text.trim_start().strip_prefix('{');
    members.is_some_and(|members| {
        members
            .trim_start()
            .starts_with("\"pbixPreflightSnapshot\"")
    })
}

pub(super) fn read(text: &str) -> Result<Contents> {
    let damaged = |what: &dyn std::fmt::Display| {
        Error::new(
            ErrorCode::Damaged,
            format!("The snapshot is damaged: {what}. Export it again."),
        )
    };
    // This also holds the file to the limits on JSON, before any of it is built.
    let version = super::json::Document::parse(text)?
        .root()
        .get("pbixPreflightSnapshot")
        .f64();
    if version.is_some_and(|version| version > f64::from(VERSION)) {
        return Err(Error::new(
            ErrorCode::Unsupported,
            "A newer pbix-preflight wrote this snapshot. Update to open it.",
        ));
    }
    let Snapshot {
        saved,
        mut inputs,
        models,
        reports,
        mut gaps,
        ..
    } = serde_json::from_str(text).map_err(|error| damaged(&error))?;
    let mut owners = models
        .iter()
        .map(|model| model.input)
        .chain(reports.iter().map(|report| report.input))
        .chain(gaps.iter().filter_map(|gap| gap.input));
    if (models.is_empty() && reports.is_empty())
        || owners.any(|input| input as usize >= inputs.len())
    {
        return Err(damaged(&"its models and reports do not match its inputs"));
    }

    // A snapshot need not store the input of a gap. Its path then says which model or report it is in.
    for gap in gaps.iter_mut().filter(|gap| gap.input.is_none()) {
        let of_models = models.iter().map(|model| (&model.path, model.input));
        let of_reports = reports.iter().map(|report| (&report.path, report.input));
        let holder = of_models
            .chain(of_reports)
            .find(|(path, _)| super::path::below(path, &gap.file).is_some());
        gap.input = holder.map(|(_, input)| input);
    }

    inputs[0].saved = Some(saved);
    Ok(Contents {
        inputs,
        models,
        reports,
        gaps,
    })
}
