//! The findings, grouped for reading, and all that the verdict does not cover.

use super::ObjectRef;
use super::code::CodePlace;
use super::facts::line_of;
use super::reference::setting_name;
use crate::checks::{self, Context, Finding, Need, Outcome, Severity};
use crate::config::{CheckLevel, Question, Suppression};
use crate::derive::{apply, json_output, string_enum};
use crate::model::ObjectId;
use crate::output::GapEntry;

#[apply(json_output)]
pub(crate) struct VerdictSlice {
    /// The gravest first.
    pub groups: Vec<FindingGroup>,
    pub suppressed: Vec<SuppressedLine>,
    /// The suppressions that match nothing.
    pub idle: Vec<SuppressedLine>,
    pub unchecked: Vec<UncheckedGroup>,
    pub gaps: Vec<GapEntry>,
    /// The reports whose model is not open.
    pub unpaired: Vec<ObjectRef>,
    /// The titles of the checks that ran in full and found nothing.
    pub passed: Vec<&'static str>,
}

/// The findings of one check that have one severity.
#[apply(json_output)]
pub(crate) struct FindingGroup {
    pub check: &'static str,
    pub stage: &'static str,
    pub severity: Severity,
    pub title: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    pub source: Option<&'static str>,
    pub findings: Vec<FindingView>,
}

#[apply(json_output)]
pub(crate) struct FindingView {
    pub fingerprint: ObjectId,
    pub title: &'static str,
    pub severity: Severity,
    pub message: String,
    /// Only where it is not the check's own.
    pub fix: Option<String>,
    pub objects: Vec<ObjectRef>,
    /// The published version is open, and does not have it.
    pub is_new: bool,
    pub place: Option<CodePlace>,
    /// The name of a project's file, with the line.
    pub origin: Option<String>,
    pub question: Option<Question>,
}

#[apply(json_output)]
pub(crate) struct SuppressedLine {
    pub message: String,
    pub reason: String,
    /// The position of its suppression in the configuration.
    pub rule: usize,
}

/// The checks that did not run in full for one reason.
#[apply(json_output)]
pub(crate) struct UncheckedGroup {
    pub reason: String,
    pub question: Option<Question>,
    pub remedy: Option<UncheckedRemedy>,
    /// Their titles.
    pub checks: Vec<&'static str>,
}

/// What the user can do in the page so that a check runs.
#[apply(string_enum)]
pub(crate) enum UncheckedRemedy {
    Scan,
    Baseline,
}

impl FindingView {
    pub(super) fn new(cx: &Context, finding: &Finding) -> Self {
        Self {
            fingerprint: finding.fingerprint,
            title: finding.check.title,
            severity: finding.severity,
            message: finding.message.clone(),
            fix: finding.fix.clone(),
            objects: ObjectRef::all(&cx.lineage.graph, finding.objects.iter().copied()),
            is_new: finding.new == Some(true),
            place: finding
                .code
                .and_then(|(site, span)| CodePlace::new(cx, site, span)),
            origin: finding.origin.as_ref().map(line_of),
            question: finding.question,
        }
    }
}

pub(crate) fn verdict(cx: &Context, outcome: &Outcome, gaps: Vec<GapEntry>) -> VerdictSlice {
    let groups = groups(cx, outcome);
    let line = |message, rule: usize| SuppressedLine {
        message,
        reason: cx.config.suppress[rule].reason.clone(),
        rule,
    };
    let idle = |&rule: &usize| {
        let suppression = &cx.config.suppress[rule];
        let object = suppression
            .object
            .as_ref()
            .map(|name| format!(" on {name}"))
            .unwrap_or_default();
        line(
            format!(
                "The suppression of {}{object} matches no finding.",
                suppression.check
            ),
            rule,
        )
    };
    let passed = checks::all().filter(|(_, check)| {
        cx.config.checks.get(check.id) != Some(&CheckLevel::Off)
            && groups.iter().all(|group| group.check != check.id)
            && outcome
                .suppressed
                .iter()
                .all(|accepted| accepted.finding.check.id != check.id)
            && outcome
                .not_checked
                .iter()
                .all(|(skipped, _)| skipped.id != check.id)
    });
    VerdictSlice {
        suppressed: outcome
            .suppressed
            .iter()
            .map(|one| line(one.finding.message.clone(), one.by))
            .collect(),
        idle: outcome.idle_suppressions.iter().map(idle).collect(),
        unchecked: unchecked(cx, outcome),
        gaps,
        unpaired: ObjectRef::all(&cx.lineage.graph, cx.reports_without_model()),
        passed: passed.map(|(_, check)| check.title).collect(),
        groups,
    }
}

fn groups(cx: &Context, outcome: &Outcome) -> Vec<FindingGroup> {
    let runs = outcome
        .findings
        .chunk_by(|a, b| a.check.id == b.check.id && a.severity == b.severity);
    let group = |findings: &[Finding]| {
        let Finding {
            check, severity, ..
        } = findings[0];
        FindingGroup {
            check: check.id,
            stage: checks::all()
                .find(|(_, known)| known.id == check.id)
                .map_or("", |(stage, _)| stage),
            severity,
            title: check.title,
            why: check.why,
            fix: check.fix,
            source: check.sources.first().copied(),
            findings: findings
                .iter()
                .map(|finding| FindingView::new(cx, finding))
                .collect(),
        }
    };
    runs.map(group).collect()
}

fn unchecked(cx: &Context, outcome: &Outcome) -> Vec<UncheckedGroup> {
    let can_scan =
        cx.scans.is_empty() && cx.workspace.models.iter().any(|model| model.data.is_some());
    let remedy = |need: &Need| match need {
        Need::Values if can_scan => Some(UncheckedRemedy::Scan),
        Need::Baseline if cx.baseline.is_none() && !cx.workspace.models.is_empty() => {
            Some(UncheckedRemedy::Baseline)
        }
        _ => None,
    };
    let mut groups: Vec<UncheckedGroup> = Vec::new();
    for (check, skipped) in &outcome.not_checked {
        let reason = skipped
            .question
            .map_or(skipped.reason.as_str(), |question| question.wording());
        match groups.iter_mut().find(|group| group.reason == reason) {
            Some(group) => group.checks.push(check.title),
            None => groups.push(UncheckedGroup {
                reason: reason.to_owned(),
                question: skipped.question,
                remedy: check.needs.iter().find_map(remedy),
                checks: vec![check.title],
            }),
        }
    }
    groups.sort_by_key(|group| group.question.is_some());
    groups
}

/// The rule that accepts one finding and, as far as a rule can say it, no other. It has no reason yet.
pub(crate) fn suppression(cx: &Context, finding: &Finding) -> Suppression {
    let ws = cx.workspace;
    let object = finding
        .subject()
        .map(|subject| setting_name(&cx.lineage.graph, subject));
    // An id holds no name of a model or report, so alone it would match in unrelated files.
    let by_id = finding
        .subject()
        .filter(|_| object.as_deref().and_then(ObjectId::parse).is_some());
    let path = by_id
        .and_then(|subject| {
            subject
                .model()
                .map(|id| &ws[id].path)
                .or(subject.report().map(|id| &ws[id].path))
        })
        .or(finding.input.map(|input| &ws[input].path));
    Suppression {
        check: finding.check.id.to_owned(),
        object,
        file: path
            .and_then(|path| path.rsplit('/').next())
            .map(str::to_owned),
        reason: String::new(),
    }
}
