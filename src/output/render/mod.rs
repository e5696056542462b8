//! The documents as people and other tools read them.

mod diff;
mod junit;
pub(crate) mod markdown;
mod sarif;
pub(crate) mod text;

pub(crate) use junit::junit;
pub(crate) use sarif::sarif;
pub(crate) use text::Paint;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{EachDocument, FindingEntry, SummaryDocument, UnusedDocument, escape, json_name};
use crate::analysis::Analysis;
use crate::checks::{self, Check, Severity, Verdict};
use crate::text::{count, list};

/// Whether the rows of a list need to say which file they are from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Files {
    One,
    Several,
}

impl Files {
    pub fn of(analysis: &Analysis) -> Self {
        if analysis.workspace.inputs.len() > 1 {
            Self::Several
        } else {
            Self::One
        }
    }

    /// " in Sales.pbix", or nothing.
    fn suffix(self, file: &str) -> String {
        match self {
            Self::One => String::new(),
            Self::Several => format!(" in {file}"),
        }
    }
}

/// What makes `check` fail.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gate {
    pub fail_on: Option<Severity>,
    pub new_only: bool,
    pub allow_missing_model: bool,
}

impl Gate {
    /// Whether the finding is looked at, or is left out as old.
    pub fn counts(self, finding: &FindingEntry) -> bool {
        !self.new_only || finding.new != Some(false)
    }

    pub fn fails(self, finding: &FindingEntry) -> bool {
        self.counts(finding) && self.fail_on.is_some_and(|least| finding.severity >= least)
    }

    pub fn is_incomplete(self, summary: &SummaryDocument) -> bool {
        !summary.gaps.is_empty()
            || (!self.allow_missing_model && !summary.reports_without_model.is_empty())
    }

    /// Says how many findings are new, if only those count.
    fn new_note(self, summary: &SummaryDocument) -> Option<String> {
        let new = summary
            .findings
            .iter()
            .filter(|finding| self.counts(finding))
            .count();
        let old = count(summary.findings.len() - new, "finding");
        self.new_only.then(|| {
            format!(
                "{} since the baseline. Left out: {old} that it already had.",
                count(new, "new finding")
            )
        })
    }
}

/// The findings of one check that share a severity.
pub(crate) struct Group<'a> {
    pub check: &'static Check,
    pub severity: Severity,
    pub findings: Vec<&'a FindingEntry>,
}

impl Group<'_> {
    /// Each different fix, in order.
    pub fn fixes(&self) -> Vec<&str> {
        let mut seen = HashSet::default();
        self.findings
            .iter()
            .map(|finding| finding.fix.as_str())
            .filter(|fix| seen.insert(*fix))
            .collect()
    }
}

/// Groups findings that are in a document's order.
pub(crate) fn groups<'a>(findings: impl IntoIterator<Item = &'a FindingEntry>) -> Vec<Group<'a>> {
    let findings: Vec<_> = findings.into_iter().collect();
    let chunks = findings.chunk_by(|a, b| (a.check, a.severity) == (b.check, b.severity));
    let group = |chunk: &[&'a FindingEntry]| {
        Some(Group {
            check: checks::find(chunk[0].check)?.1,
            severity: chunk[0].severity,
            findings: chunk.to_vec(),
        })
    };
    chunks.filter_map(group).collect()
}

/// Checks that were not run in full for one reason, on the same files.
pub(crate) struct NotRun {
    /// The reason, after the names of the files unless it holds for all of them.
    pub reason: String,
    pub checks: Vec<&'static str>,
}

pub(crate) fn not_checked(summary: &SummaryDocument) -> Vec<NotRun> {
    let all_files: HashSet<_> = summary
        .not_checked
        .iter()
        .map(|entry| &entry.file)
        .collect();

    let mut groups: Vec<NotRun> = Vec::new();
    for of_check in summary.not_checked.chunk_by(|a, b| a.check == b.check) {
        let mut files_by_reason: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for entry in of_check {
            files_by_reason
                .entry(&entry.reason)
                .or_default()
                .insert(&entry.file);
        }

        for (reason, files) in files_by_reason {
            let reason = reason_in_files(reason, files, all_files.len());
            let check = of_check[0].check;
            match groups.iter_mut().find(|group| group.reason == reason) {
                Some(group) => group.checks.push(check),
                None => groups.push(NotRun {
                    reason,
                    checks: vec![check],
                }),
            }
        }
    }
    groups
}

/// A reason after the names of the files that it holds for, unless it holds for all `open_files`.
pub(crate) fn reason_in_files(reason: &str, files: BTreeSet<&str>, open_files: usize) -> String {
    const MOST_FILES: usize = 5;
    if files.len() == open_files {
        reason.to_owned()
    } else {
        format!("{}: {reason}", list(files, MOST_FILES))
    }
}

/// "file:line" in a project's text file. Otherwise the file alone, if several are open.
pub(crate) fn place_of(summary: &SummaryDocument, finding: &FindingEntry) -> Option<String> {
    let file = finding.file.as_ref()?;
    match finding.line {
        Some(line) => Some(format!("{file}:{line}")),
        None => (summary.inputs.len() > 1).then(|| file.clone()),
    }
}

/// A finding's message, with its place in brackets if several files are open.
pub(crate) fn message_with_file(summary: &SummaryDocument, finding: &FindingEntry) -> String {
    match place_of(summary, finding) {
        Some(place) if summary.inputs.len() > 1 => format!("{} ({place})", finding.message),
        _ => finding.message.clone(),
    }
}

/// "12 files: 2 blocked, 9 ready and 1 that could not be opened."
fn tally(each: &EachDocument) -> String {
    let with = |verdict| {
        each.files
            .iter()
            .filter(|file| file.summary.verdict == verdict)
            .count()
    };
    let parts = [
        (with(Verdict::Blocked), "blocked"),
        (with(Verdict::Incomplete), "incomplete"),
        (with(Verdict::Review), "to review"),
        (with(Verdict::Ready), "ready"),
        (each.gaps.len(), "that could not be opened"),
    ];
    let parts = parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"));
    format!(
        "{}: {}.",
        count(each.files.len() + each.gaps.len(), "file"),
        list(parts, usize::MAX)
    )
}

/// Gaps and notes are rows too, so that the table never says more than is known.
pub(crate) fn unused_csv(unused: &UnusedDocument) -> String {
    let number = |bytes: Option<u64>| bytes.map(|bytes| bytes.to_string()).unwrap_or_default();
    let heading = [
        "Kind",
        "Name",
        "Usage",
        "Reason",
        "Bytes",
        "Bytes saved",
        "Cautions",
        "Id",
        "File",
    ]
    .map(String::from);
    let objects = unused.objects.iter().map(|object| {
        let (kind, usage) = (json_name(object.kind), json_name(object.usage));
        let (bytes, saved) = (number(object.bytes), number(object.saved_bytes));
        [
            kind,
            object.label.clone(),
            usage,
            object.reason.clone(),
            bytes,
            saved,
            object.cautions.join(" "),
            object.id.to_string(),
            object.file.clone(),
        ]
    });
    let remark = |kind: &str, text: &str, file: &str| {
        [kind, "", "", text, "", "", "", "", file].map(String::from)
    };
    let gaps = unused
        .gaps
        .iter()
        .map(|gap| remark("gap", &gap.to_string(), &gap.file));
    let notes = unused.notes.iter().map(|note| remark("note", note, ""));
    escape::csv(
        std::iter::once(heading)
            .chain(gaps)
            .chain(objects)
            .chain(notes),
    )
}
