//! The verdict, then the findings by check.

use super::{Paint, Text, Tone};
use crate::checks::Severity;
use crate::output::json_name;
use crate::output::render::{Gate, Group, groups, message_with_file, not_checked, place_of, tally};
use crate::output::{EachDocument, SummaryDocument};
use crate::text::{count, list};

/// Findings shown of one check, unless all are asked for.
const MOST: usize = 10;

pub(crate) fn check(summary: &SummaryDocument, gate: Gate, all: bool, paint: Paint) -> String {
    let mut out = Text::new(paint);
    out.heading(summary.verdict, &summary.headline);
    out.line(
        0,
        Tone::Faint,
        &list(summary.inputs.iter().map(|input| &input.name), MOST),
    );
    if let Some(note) = gate.new_note(summary) {
        out.line(0, Tone::Plain, &note);
    }
    out.gaps(&summary.gaps);

    let groups = groups(
        summary
            .findings
            .iter()
            .filter(|finding| gate.counts(finding)),
    );
    let in_full =
        |group: &&Group| all || group.severity > Severity::Info || gate.fails(group.findings[0]);
    for found in groups.iter().filter(in_full) {
        group(
            &mut out,
            summary,
            found,
            if all { usize::MAX } else { MOST },
        );
    }
    let advice =
        groups
            .iter()
            .filter(|group| !in_full(group))
            .map(|group| match &group.findings[..] {
                [one] => format!("{} [{}]", message_with_file(summary, one), one.check),
                many => format!(
                    "{}: {} [{}]",
                    group.check.title,
                    count(many.len(), "finding"),
                    group.check.id
                ),
            });
    out.section(Tone::Strong, "Advice", advice);
    out.notes(&summary.notes);

    if all {
        let suppressed = summary.suppressed.iter().map(|entry| {
            format!(
                "{} [{}] Accepted: {}",
                message_with_file(summary, &entry.finding),
                entry.finding.check,
                entry.reason
            )
        });
        out.section(Tone::Strong, "Suppressed", suppressed);
        let skipped = not_checked(summary)
            .into_iter()
            .map(|group| format!("{} [{}]", group.reason, group.checks.join(", ")));
        out.section(Tone::Strong, "Not checked", skipped);
    } else {
        let (skipped, suppressed) = (
            count(summary.checks_not_run(), "check"),
            count(summary.suppressed.len(), "finding"),
        );
        out.heading(
            Tone::Faint,
            &format!("{skipped} not run in full, {suppressed} suppressed. --all lists everything."),
        );
    }
    out.text
}

fn group(out: &mut Text, summary: &SummaryDocument, group: &Group, most: usize) {
    out.heading(
        group.severity,
        &format!(
            "{}: {} [{}]",
            json_name(group.severity),
            group.check.title,
            group.check.id
        ),
    );
    for finding in group.findings.iter().take(most) {
        let new = if finding.new == Some(true) {
            "New: "
        } else {
            ""
        };
        out.line(1, Tone::Plain, &format!("- {new}{}", finding.message));
        if let Some(place) = place_of(summary, finding) {
            out.line(2, Tone::Faint, &place);
        }
    }
    if let Some(more @ 1..) = group.findings.len().checked_sub(most) {
        out.line(1, Tone::Plain, &format!("- and {more} more"));
    }
    for fix in group.fixes().into_iter().take(most) {
        out.line(1, Tone::Plain, &format!("Fix: {fix}"));
    }
    if let Some(question) = group.findings.iter().find_map(|finding| finding.question) {
        out.line(
            1,
            Tone::Faint,
            &format!("To settle it, answer `{question}` under [profile] in preflight.toml."),
        );
    }
}

pub(crate) fn each(each: &EachDocument, paint: Paint) -> String {
    let mut out = Text::new(paint);
    out.heading(each.verdict, &tally(each));
    for file in &each.files {
        let summary = &file.summary;
        out.heading(
            summary.verdict,
            &format!("{}: {}", file.path, summary.headline),
        );
        for group in groups(&summary.findings)
            .iter()
            .filter(|group| group.severity > Severity::Info)
        {
            let (severity, number) = (json_name(group.severity), group.findings.len());
            out.line(
                1,
                Tone::Plain,
                &format!(
                    "{severity}: {} ({number}) [{}]",
                    group.check.title, group.check.id
                ),
            );
        }
        for gap in &summary.gaps {
            out.line(1, Tone::Plain, &format!("not read: {gap}"));
        }
    }
    out.section(
        Tone::Bad,
        "Could not be opened",
        each.gaps.iter().map(ToString::to_string),
    );
    out.text
}
