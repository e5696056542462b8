//! What the frame shows around every view: the verdict in a sentence, and what is open.

use super::ObjectRef;
use crate::analysis::Analysis;
use crate::checks::{Severity, Verdict, WorkspaceContext};
use crate::config::{Profile, Question};
use crate::derive::{apply, json_output};
use crate::model::{Connection, ObjectId, ReportId};
use crate::text::{count, list};
use crate::workspace::PairingKind;

#[apply(json_output)]
pub(crate) struct Overview {
    /// The name of the first input.
    pub name: String,
    pub verdict: Verdict,
    pub headline: String,
    /// What was checked, as a sentence.
    pub detail: String,
    pub errors: usize,
    pub warnings: usize,
    /// How many changes there are, if the published version is open.
    pub changes: Option<usize>,
    /// The profile's main answers, in a word or two each.
    pub target: Vec<String>,
    pub findings: Vec<FindingLine>,
    pub models: Vec<OpenModel>,
    pub reports: Vec<OpenReport>,
    /// Only parts of a model were read, so its checksum has not been compared.
    pub unverified: bool,
}

#[apply(json_output)]
pub(crate) struct FindingLine {
    pub fingerprint: ObjectId,
    pub severity: Severity,
    pub message: String,
}

#[apply(json_output)]
pub(crate) struct OpenModel {
    pub name: String,
    pub path: String,
}

#[apply(json_output)]
pub(crate) struct OpenReport {
    pub object: ObjectRef,
    pub path: String,
    /// The path of its model.
    pub model: Option<String>,
    pub pairing: Option<PairingKind>,
    /// Its model came with it, so there is no pairing to choose.
    pub owns_model: bool,
}

pub(crate) fn overview(analysis: &Analysis) -> Overview {
    let cx = &analysis.context();
    let workspace = cx.workspace;

    let findings = analysis.outcome.findings.iter().map(|finding| FindingLine {
        fingerprint: finding.fingerprint,
        severity: finding.severity,
        message: finding.message.clone(),
    });
    let models = workspace.models.iter().map(|model| OpenModel {
        name: model.name.clone(),
        path: model.path.clone(),
    });
    let reports = workspace.reports().map(|(id, _)| open_report(cx, id));
    let first_input = workspace.inputs.first();

    Overview {
        name: first_input
            .map(|input| input.name.clone())
            .unwrap_or_default(),
        verdict: analysis.verdict(),
        headline: analysis.headline().trim_end_matches('.').to_owned(),
        detail: what_was_checked(cx),
        errors: analysis.count_findings(Severity::Error),
        warnings: analysis.count_findings(Severity::Warning),
        changes: cx.baseline.map(|baseline| baseline.diff.changes.len()),
        target: main_answers(&cx.config.profile),
        findings: findings.collect(),
        models: models.collect(),
        reports: reports.collect(),
        unverified: workspace.inputs.iter().any(|input| input.checksum_skipped),
    }
}

fn open_report(cx: &WorkspaceContext, id: ReportId) -> OpenReport {
    let workspace = cx.workspace;
    let report = &workspace[id];
    let pairing = workspace.pairing(id).map(|pairing| pairing.kind);
    let names_local_model = matches!(report.connection, Connection::Local(_));

    OpenReport {
        object: ObjectRef::new(&cx.lineage.graph, id),
        path: report.path.clone(),
        model: workspace
            .model_of(id)
            .map(|model| workspace[model].path.clone()),
        pairing,
        owns_model: names_local_model && pairing == Some(PairingKind::Declared),
    }
}

/// "Checked 2 sources, 5 tables and 12 measures."
fn what_was_checked(cx: &WorkspaceContext) -> String {
    let workspace = cx.workspace;
    let sources = cx
        .lineage
        .m
        .sources()
        .filter(|(_, source)| source.is_used());
    let tables: Vec<_> = workspace
        .all_tables()
        .map(|(_, table)| table)
        .filter(|table| !table.is_auto_date())
        .collect();

    let amounts = [
        (sources.count(), "source"),
        (tables.len(), "table"),
        (
            tables.iter().map(|table| table.measures.len()).sum(),
            "measure",
        ),
        (workspace.all_pages().count(), "page"),
        (workspace.all_visuals().count(), "visual"),
    ];
    let parts: Vec<_> = amounts
        .into_iter()
        .filter(|(amount, _)| *amount > 0)
        .map(|(amount, noun)| count(amount, noun))
        .collect();

    if parts.is_empty() {
        "No table or page was found.".to_owned()
    } else {
        format!("Checked {}.", list(parts, usize::MAX))
    }
}

/// The answers that matter most, and a count of the others: "Pro licence", "2 more answers".
fn main_answers(profile: &Profile) -> Vec<String> {
    let main = [
        profile.licence.map(|licence| format!("{licence} licence")),
        profile.capacity.map(|capacity| capacity.to_string()),
        profile.audience.map(|audience| audience.to_string()),
        profile
            .gateway
            .map(|gateway| format!("Gateway: {}", gateway.to_string().to_lowercase())),
    ];
    let mut answers: Vec<String> = main.into_iter().flatten().collect();

    let answered = Question::form()
        .iter()
        .filter(|question| profile.answers(question.key))
        .count();
    let others = answered - answers.len();
    if others > 0 {
        let noun = if answers.is_empty() {
            "answer"
        } else {
            "more answer"
        };
        answers.push(count(others, noun));
    }
    answers
}
