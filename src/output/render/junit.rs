//! JUnit XML: a suite for each file, and a test for each check.

use super::{Gate, message_with_file, not_checked};
use crate::checks;
use crate::output::escape::xml;
use crate::output::json_name;
use crate::output::{Checked, SummaryDocument};

/// How one test ended, and the lines that say why.
struct Case {
    stage: &'static str,
    name: String,
    ending: Option<&'static str>,
    lines: Vec<String>,
}

pub(crate) fn junit(checked: &[Checked], gate: Gate) -> String {
    let suites: String = checked.iter().map(|file| suite(file, gate)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"pbix-preflight\">\n{suites}</testsuites>\n"
    )
}

fn suite(file: &Checked, gate: Gate) -> String {
    let mut unread: Vec<_> = file.gaps().iter().map(ToString::to_string).collect();
    let summary = file.summary.as_ref().ok();
    if let Some(summary) = summary.filter(|_| !gate.allow_missing_model) {
        unread.extend(
            summary
                .reports_without_model
                .iter()
                .map(|report| format!("The model of the report {report} is not open.")),
        );
    }
    let read = Case {
        stage: "reading",
        name: "everything-read".into(),
        ending: (!unread.is_empty()).then_some("error"),
        lines: unread,
    };
    let cases: Vec<_> = std::iter::once(read)
        .chain(
            summary
                .into_iter()
                .flat_map(|summary| check_cases(summary, gate)),
        )
        .collect();
    let ended = |ending| {
        cases
            .iter()
            .filter(|case| case.ending == Some(ending))
            .count()
    };
    let (name, tests) = (xml(&file.path), cases.len());
    let (failures, errors, skipped) = (ended("failure"), ended("error"), ended("skipped"));
    let cases: String = cases.iter().map(|case| testcase(&name, case)).collect();
    format!(
        "  <testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n{cases}  </testsuite>\n"
    )
}

fn check_cases(summary: &SummaryDocument, gate: Gate) -> impl Iterator<Item = Case> {
    let not_run = not_checked(summary);
    checks::all().map(move |(stage, check)| {
        let findings: Vec<_> = summary
            .findings
            .iter()
            .filter(|finding| finding.check == check.id && gate.counts(finding))
            .collect();
        let skipped: Vec<_> = not_run
            .iter()
            .filter(|group| group.checks.contains(&check.id))
            .map(|group| group.reason.clone())
            .collect();
        let ending = if findings.iter().any(|finding| gate.fails(finding)) {
            Some("failure")
        } else if skipped.is_empty() {
            None
        } else {
            Some("skipped")
        };
        let lines = findings.iter().map(|finding| {
            format!(
                "{}: {} Fix: {}",
                json_name(finding.severity),
                message_with_file(summary, finding),
                finding.fix
            )
        });
        Case {
            stage,
            name: check.id.to_owned(),
            ending,
            lines: lines.chain(skipped).collect(),
        }
    })
}

fn testcase(
    suite: &str,
    Case {
        stage,
        name,
        ending,
        lines,
    }: &Case,
) -> String {
    let text = lines.iter().map(|line| xml(line)).collect::<Vec<_>>();
    let body = match (ending, text.first()) {
        (_, None) => String::new(),
        (Some(ending), Some(first)) => {
            format!(
                "<{ending} message=\"{first}\">{}</{ending}>",
                text.join("\n")
            )
        }
        (None, Some(_)) => format!("<system-out>{}</system-out>", text.join("\n")),
    };
    format!("    <testcase classname=\"{suite}.{stage}\" name=\"{name}\">{body}</testcase>\n")
}
