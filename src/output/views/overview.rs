//! What the frame shows around every view: the verdict in a sentence, and what is open.

use super::ObjectRef;
use crate::analysis::Analysis;
use crate::checks::{Severity, Verdict, WorkspaceContext};
use crate::config::{Profile, Question};
use crate::derive::{apply, json_output};
use crate::model::{Connection, ObjectId};
use crate::text::{count, list};
use crate::workspace::PairingKind;

#[apply(json_output)]
pub(crate) struct Overview {
    /// The name of the first input.
    pub name: String,
    pub verdict: Verdict,
    pub headline: String,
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
    let (cx, ws, outcome) = (&analysis.context(), &analysis.workspace, &analysis.outcome);
    let with = |severity| {
        outcome
            .findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let (errors, warnings) = (with(Severity::Error), with(Severity::Warning));
    let reports = ws.reports().map(|(id, report)| {
        let pairing = ws.pairing(id).map(|pairing| pairing.kind);
        OpenReport {
            object: ObjectRef::new(&cx.lineage.graph, id),
            path: report.path.clone(),
            model: ws.model_of(id).map(|model| ws[model].path.clone()),
            pairing,
            owns_model: matches!(report.connection, Connection::Local(_))
                && pairing == Some(PairingKind::Declared),
        }
    });
    let findings = outcome.findings.iter().map(|finding| FindingLine {
        fingerprint: finding.fingerprint,
        severity: finding.severity,
        message: finding.message.clone(),
    });
    Overview {
        name: ws
            .inputs
            .first()
            .map(|input| input.name.clone())
            .unwrap_or_default(),
        verdict: analysis.verdict(),
        headline: analysis.headline().trim_end_matches('.').to_owned(),
        detail: detail(cx),
        errors,
        warnings,
        changes: cx.baseline.map(|baseline| baseline.diff.changes.len()),
        target: target(&cx.config.profile),
        findings: findings.collect(),
        models: ws
            .models
            .iter()
            .map(|model| OpenModel {
                name: model.name.clone(),
                path: model.path.clone(),
            })
            .collect(),
        reports: reports.collect(),
        unverified: ws.inputs.iter().any(|input| input.checksum_skipped),
    }
}

/// What was looked at.
fn detail(cx: &WorkspaceContext) -> String {
    let ws = cx.workspace;
    let tables = || {
        ws.all_tables()
            .map(|(_, table)| table)
            .filter(|table| !table.is_auto_date())
    };
    let amounts = [
        (
            cx.lineage
                .m
                .sources()
                .filter(|(_, source)| source.is_used())
                .count(),
            "source",
        ),
        (tables().count(), "table"),
        (tables().map(|table| table.measures.len()).sum(), "measure"),
        (ws.all_pages().count(), "page"),
        (ws.all_visuals().count(), "visual"),
    ];
    let present = amounts.into_iter().filter(|(amount, _)| *amount > 0);
    match list(
        present.map(|(amount, noun)| count(amount, noun)),
        amounts.len(),
    ) {
        none if none.is_empty() => "No table or page was found.".to_owned(),
        some => format!("Checked {some}."),
    }
}

fn target(profile: &Profile) -> Vec<String> {
    let main = [
        profile.licence.map(|licence| format!("{licence} licence")),
        profile.capacity.map(|capacity| capacity.to_string()),
        profile.audience.map(|audience| audience.to_string()),
        profile
            .gateway
            .map(|gateway| format!("Gateway: {}", gateway.to_string().to_lowercase())),
    ];
    let mut words: Vec<String> = main.into_iter().flatten().collect();
    let answered = Question::form()
        .iter()
        .filter(|asked| profile.answers(asked.key))
        .count();
    match answered - words.len() {
        0 => {}
        more if words.is_empty() => words.push(count(more, "answer")),
        more => words.push(count(more, "more answer")),
    }
    words
}
