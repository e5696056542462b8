//! The result of `check`.

use std::collections::BTreeSet;

use super::{SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::checks::{Finding, Severity, Verdict};
use crate::derive::apply;
use crate::model::{Gap, Object, ObjectId, SourceId};
use crate::publish::routes::{self, Gateway};
use crate::text::{count, list};

/// The verdict and the findings.
#[apply(document)]
pub struct SummaryDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    pub verdict: Verdict,
    /// The verdict as a sentence.
    pub headline: String,
    /// The day that checks with a date were run for.
    pub today: String,
    pub inputs: Vec<InputEntry>,
    /// The gravest first.
    pub findings: Vec<FindingEntry>,
    /// The findings that the configuration accepts.
    pub suppressed: Vec<SuppressedEntry>,
    /// Sentences on what the result assumes, and on entries of the configuration that match nothing.
    pub notes: Vec<String>,
    pub not_checked: Vec<NotCheckedEntry>,
    pub gaps: Vec<GapEntry>,
    /// The names of the reports whose model is not open.
    pub reports_without_model: Vec<String>,
    pub sources: Vec<SourceEntry>,
}

/// A file or a project that was opened.
#[apply(document)]
pub struct InputEntry {
    pub name: String,
    /// A folder has no size.
    pub bytes: Option<u64>,
    /// Only the needed ranges of a large model were read, so its checksum was not verified.
    pub checksum_skipped: bool,
}

#[apply(document)]
pub struct FindingEntry {
    pub check: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// The subject first, then the other places that the same cause touches.
    pub objects: Vec<ObjectId>,
    /// The subject's name.
    pub subject: Option<String>,
    /// The file that it is in. Null for a finding on the target profile alone.
    pub file: Option<String>,
    /// In a project's text file, the line.
    pub line: Option<u32>,
    /// The key of the profile whose answer would settle it.
    pub question: Option<&'static str>,
    /// The same for the same finding in every run on the same files, given in the same order.
    pub fingerprint: ObjectId,
    /// Tells it from the other findings of its model or report, whatever else is open. `finding` in a
    /// `[[suppress]]` table takes it.
    pub portable_fingerprint: ObjectId,
    /// Whether the baseline lacks it. Null without a baseline.
    pub new: Option<bool>,
}

#[apply(document)]
pub struct SuppressedEntry {
    #[serde(flatten)]
    pub finding: FindingEntry,
    pub reason: String,
}

/// A check that could not do all of its work.
#[apply(document)]
pub struct NotCheckedEntry {
    pub check: &'static str,
    /// The input that it was not run on in full.
    pub file: String,
    pub reason: String,
}

/// Something that could not be read.
#[apply(document)]
pub struct GapEntry {
    pub file: String,
    pub part: String,
    pub reason: String,
}

#[apply(document)]
pub struct SourceEntry {
    pub id: ObjectId,
    pub connector: String,
    pub location: String,
    pub gateway: Gateway,
    /// Why it does or does not need a gateway.
    pub reason: String,
    /// The kinds of credential that the connector accepts.
    pub credentials: Vec<&'static str>,
    /// The loaded tables that it feeds.
    pub tables: Vec<ObjectId>,
    /// The first of `files`.
    pub file: String,
    /// The inputs whose models name it, in name order.
    pub files: Vec<String>,
}

impl GapEntry {
    pub(crate) fn new(gap: &Gap) -> Self {
        Self {
            file: gap.file.clone(),
            part: gap.part.clone(),
            reason: gap.reason.clone(),
        }
    }
}

impl std::fmt::Display for GapEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { file, part, reason } = self;
        if part.is_empty() {
            write!(f, "{file}: {reason}")
        } else {
            write!(f, "{file}, {part}: {reason}")
        }
    }
}

impl SummaryDocument {
    /// The number of checks that were not run in full, on one file or more.
    pub(crate) fn checks_not_run(&self) -> usize {
        self.not_checked.chunk_by(|a, b| a.check == b.check).count()
    }

    /// The number of findings of one severity.
    pub(crate) fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }
}

impl Analysis {
    /// The verdict and the findings: the JSON of `check`.
    pub fn summary(&self) -> SummaryDocument {
        let (ws, outcome, cx) = (&self.workspace, &self.outcome, self.context());
        let inputs = ws.inputs.iter().map(|input| InputEntry {
            name: input.name.clone(),
            bytes: input.bytes,
            checksum_skipped: input.checksum_skipped,
        });
        let suppressed = outcome.suppressed.iter().map(|suppressed| SuppressedEntry {
            finding: self.finding_entry(&suppressed.finding),
            reason: self.config.suppress[suppressed.by].reason.clone(),
        });
        let not_checked = outcome.not_checked.iter().map(|entry| NotCheckedEntry {
            check: entry.check.id,
            file: ws.units()[entry.unit].file.clone(),
            reason: entry.skipped.reason.clone(),
        });
        SummaryDocument {
            schema_version: SCHEMA_VERSION,
            verdict: self.verdict(),
            headline: self.headline(),
            today: self.today.to_string(),
            inputs: inputs.collect(),
            findings: outcome
                .findings
                .iter()
                .map(|finding| self.finding_entry(finding))
                .collect(),
            suppressed: suppressed.collect(),
            notes: self.notes(),
            not_checked: not_checked.collect(),
            gaps: self.gap_entries(),
            reports_without_model: cx
                .reports_without_model()
                .map(|report| ws[report].name.clone())
                .collect(),
            sources: self.source_entries(),
        }
    }

    /// The verdict as a sentence.
    pub(crate) fn headline(&self) -> String {
        let cx = self.context();
        let counted = |severity, noun| {
            let number = self
                .outcome
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count();
            (number > 0).then(|| count(number, noun))
        };
        let found = list(
            [
                counted(Severity::Error, "error"),
                counted(Severity::Warning, "warning"),
            ]
            .into_iter()
            .flatten(),
            2,
        );
        let unread = match (cx.all_gaps().count(), cx.reports_without_model().count()) {
            (0, 0) => None,
            (0, 1) => Some("the report's model is not open".to_owned()),
            (0, reports) => Some(format!("the models of {reports} reports are not open")),
            (gaps, _) => Some(format!("{} could not be read", count(gaps, "part"))),
        };
        match (self.verdict(), unread) {
            (Verdict::Ready, _) => "Ready to publish: no errors or warnings.".to_owned(),
            (Verdict::Review, _) => format!("Review before publishing: {found}."),
            (Verdict::Blocked, None) => format!("Not ready to publish: {found}."),
            (Verdict::Blocked, Some(unread)) => {
                format!("Not ready to publish: {found}, and {unread}.")
            }
            (Verdict::Incomplete, unread) if found.is_empty() => {
                format!("Not fully checked: {}.", unread.unwrap_or_default())
            }
            (Verdict::Incomplete, unread) => {
                format!(
                    "Not fully checked: {}. The rest has {found}.",
                    unread.unwrap_or_default()
                )
            }
        }
    }

    pub(crate) fn source_entries(&self) -> Vec<SourceEntry> {
        let (cx, graph) = (self.context(), &self.lineage.graph);
        let sources = self.lineage.m.sources().map(|(id, source)| {
            let route = routes::route(source, cx.config);
            let files: Vec<_> = self.files_reading(id).map(str::to_owned).collect();
            SourceEntry {
                id: graph.id(id),
                connector: source.connector_name().to_owned(),
                location: source.location.to_string(),
                gateway: route.gateway,
                reason: route.reason,
                credentials: route.credentials,
                tables: source.tables.iter().map(|table| graph.id(*table)).collect(),
                file: files.first().cloned().unwrap_or_default(),
                files,
            }
        });
        sources.collect()
    }

    /// The inputs whose models name a source, in name order.
    fn files_reading(&self, source: SourceId) -> impl Iterator<Item = &str> {
        let models = self.lineage.m[source]
            .calls
            .iter()
            .map(|call| call.query.model());
        let files: BTreeSet<_> = models
            .map(|model| self.workspace.unit_of(model).file.as_str())
            .collect();
        files.into_iter()
    }

    /// The file that declares an object. For a source or a part of one, the first that reads it.
    pub(crate) fn file_of(&self, object: Object) -> &str {
        let facts = &self.lineage.m;
        let source = match object {
            Object::Source(id) => id,
            Object::SourceTable(id) => facts[id].source,
            Object::SourceColumn(id) => facts[facts[id].table].source,
            _ => return self.workspace.file_of(object).unwrap_or_default(),
        };
        self.files_reading(source).next().unwrap_or_default()
    }

    pub(crate) fn gap_entries(&self) -> Vec<GapEntry> {
        self.context().all_gaps().map(GapEntry::new).collect()
    }

    /// What a reader should know of the result, besides its findings and gaps.
    pub(crate) fn notes(&self) -> Vec<String> {
        let ws = &self.workspace;
        let unverified = ws.inputs.iter().filter(|input| input.checksum_skipped).map(|input| {
            format!("Only the needed parts of {} were read, so its checksum was not verified. A full verification, with --verify, reads it all.", input.name)
        });
        let idle = self.outcome.idle_suppressions.iter().map(|rule| {
            let rule = &self.config.suppress[*rule];
            let object = rule
                .object
                .as_ref()
                .map(|object| format!(" for {object}"))
                .unwrap_or_default();
            format!(
                "The suppression of {}{object} matches no finding. Remove it, or correct it.",
                rule.check
            )
        });
        self.guesses()
            .chain(unverified)
            .chain(idle)
            .chain(self.unmatched_keeps())
            .collect()
    }

    /// A sentence for each pairing that is a guess.
    pub(super) fn guesses(&self) -> impl Iterator<Item = String> {
        let ws = &self.workspace;
        ws.reports().filter_map(|(id, report)| {
            let pairing = ws.pairing(id)?;
            Some(format!(
                "That the report {} reads the model {} is a guess: {}.",
                report.name,
                ws[pairing.model].name,
                pairing.guess?.reason()
            ))
        })
    }

    fn finding_entry(&self, finding: &Finding) -> FindingEntry {
        let (ws, graph) = (&self.workspace, &self.lineage.graph);
        FindingEntry {
            check: finding.check.id,
            severity: finding.severity,
            message: finding.message.clone(),
            fix: finding.remedy().to_owned(),
            objects: finding
                .objects
                .iter()
                .map(|object| graph.id(*object))
                .collect(),
            subject: finding.subject().map(|subject| graph.label(subject)),
            file: finding.file(ws),
            line: finding.place(ws).map(|place| place.line),
            question: finding.question.map(|question| question.key()),
            fingerprint: finding.fingerprint,
            portable_fingerprint: finding.portable_fingerprint,
            new: finding.new,
        }
    }
}
