//! Markdown for a pull-request comment: the answer first, and short enough for any host.

use super::diff::{hunks, place, setting, title};
use super::{Gate, Group, groups, message_with_file, not_checked, place_of, tally};
use crate::checks::Severity;
use crate::output::escape::{markdown as plain, markdown_code};
use crate::output::json_name;
use crate::output::{ChangeEntry, DiffDocument, EachDocument, GapEntry, SummaryDocument};
use crate::text::{count, list};

/// Items shown of one list.
const MOST: usize = 10;
/// GitHub refuses a comment of over 65,536 characters. Details stop well before that, to leave room for the rest.
const ROOM: usize = 45_000;

pub(crate) fn check(summary: &SummaryDocument, gate: Gate) -> String {
    let mut out = format!("## {}\n\n", plain(&summary.headline));
    for note in gate
        .new_note(summary)
        .iter()
        .chain(&summary.notes)
        .take(MOST)
    {
        out += &format!("{}\n\n", plain(note));
    }
    out += &gaps(&summary.gaps);
    let groups = groups(
        summary
            .findings
            .iter()
            .filter(|finding| gate.counts(finding)),
    );
    let (advice, grave): (Vec<_>, Vec<_>) = groups
        .iter()
        .partition(|group| group.severity == Severity::Info);
    out += &within_room(grave.iter().map(|found| group(summary, found)), "group");
    let advice_lines = advice.iter().map(|group| {
        format!(
            "{} (`{}`): {}",
            plain(group.check.title),
            group.check.id,
            group.findings.len()
        )
    });
    out += &folded(
        &format!("Advice from {}", count(advice.len(), "check")),
        advice_lines,
    );
    let suppressed = summary.suppressed.iter().take(MOST).map(|entry| {
        format!(
            "{} Accepted: {}",
            plain(&message_with_file(summary, &entry.finding)),
            plain(&entry.reason)
        )
    });
    out += &folded(
        &format!("{} suppressed", count(summary.suppressed.len(), "finding")),
        suppressed,
    );
    let skipped = not_checked(summary)
        .into_iter()
        .map(|group| format!("{} `{}`", plain(&group.reason), group.checks.join("`, `")));
    out + &folded(
        &format!(
            "{} not run in full",
            count(summary.checks_not_run(), "check")
        ),
        skipped,
    )
}

fn group(summary: &SummaryDocument, group: &Group) -> String {
    let check = group.check;
    let lines = group.findings.iter().map(|finding| {
        let new = if finding.new == Some(true) {
            "**New.** "
        } else {
            ""
        };
        let place = place_of(summary, finding).map(|place| format!(" ({})", plain(&place)));
        format!(
            "{new}{}{}",
            plain(&finding.message),
            place.unwrap_or_default()
        )
    });
    let fixes: Vec<_> = group.fixes().into_iter().take(3).map(plain).collect();
    let source = check
        .sources
        .first()
        .map(|url| format!(" [Source]({url})"))
        .unwrap_or_default();
    let severity = if group.severity == Severity::Error {
        "Error"
    } else {
        "Warning"
    };
    format!(
        "### {severity}: {} (`{}`)\n\n{}**Fix:** {}{source}\n\n",
        plain(check.title),
        check.id,
        bullets(lines),
        fixes.join(" ")
    )
}

pub(crate) fn each(each: &EachDocument) -> String {
    let mut files: Vec<_> = each.files.iter().collect();
    files.sort_by_key(|file| file.summary.verdict);
    let rows = files.iter().map(|file| {
        let summary = &file.summary;
        let (errors, warnings) = (
            summary.count(Severity::Error),
            summary.count(Severity::Warning),
        );
        format!(
            "| {} | {} | {errors} | {warnings} | {} |\n",
            plain(&file.path),
            json_name(summary.verdict),
            summary.gaps.len()
        )
    });
    let table =
        "| File | Verdict | Errors | Warnings | Gaps |\n| --- | --- | ---: | ---: | ---: |\n";
    let all_gaps: Vec<_> = each
        .gaps
        .iter()
        .chain(each.files.iter().flat_map(|file| &file.summary.gaps))
        .cloned()
        .collect();
    format!(
        "## {}\n\n{}{table}{}",
        plain(&tally(each)),
        gaps(&all_gaps),
        within_room(rows, "file")
    )
}

pub(crate) fn diff(diff: &DiffDocument) -> String {
    let mut out = format!("## {}\n\n{}", plain(&diff.headline), gaps(&diff.gaps));
    if !diff.breaks.is_empty() {
        out += &format!(
            "### Will break\n\n{}",
            bullets(diff.breaks.iter().map(|visual| plain(&place(visual))))
        );
    }
    let mut changes: Vec<_> = diff.changes.iter().collect();
    changes.sort_by_key(|change| change.breaks.is_empty());
    if !changes.is_empty() {
        out += &format!(
            "### Changes\n\n{}",
            within_room(changes.into_iter().map(change), "change")
        );
    }
    let fates = diff.republish.iter().map(|entry| {
        format!(
            "{} ({}). {}",
            entry.what,
            json_name(entry.fate),
            plain(&entry.detail)
        )
    });
    out += &folded("When you publish over the old version", fates);
    out + &diff
        .notes
        .iter()
        .map(|note| format!("{}\n\n", plain(note)))
        .collect::<String>()
}

fn change(change: &ChangeEntry) -> String {
    let (code, settings): (Vec<_>, Vec<_>) = change
        .details
        .iter()
        .partition(|detail| !detail.lines.is_empty());
    let effects = [("Breaks", &change.breaks), ("May alter", &change.alters)]
        .into_iter()
        .filter(|(_, visuals)| !visuals.is_empty());
    let effects = effects.map(|(verb, visuals)| {
        format!(
            "{verb} {}: {}",
            count(visuals.len(), "visual"),
            list(visuals.iter().map(place), 3)
        )
    });
    let lines: Vec<_> = effects
        .chain(settings.into_iter().map(setting))
        .map(|line| plain(&line))
        .collect();
    let code = code.into_iter().map(|detail| {
        let hunks = hunks(detail);
        let shown = hunks
            .iter()
            .take(4 * MOST)
            .map(|line| line.chars().take(200).collect::<String>());
        let cut = (hunks.len() > 4 * MOST).then(|| "…".to_owned());
        format!(
            "{}:\n\n{}\n",
            plain(&detail.property),
            markdown_code("diff", &shown.chain(cut).collect::<Vec<_>>().join("\n"))
        )
    });
    let lines = if lines.is_empty() {
        String::new()
    } else {
        bullets(lines.into_iter())
    };
    format!(
        "#### {}\n\n{lines}{}",
        plain(&title(change)),
        code.collect::<String>()
    )
}

fn gaps(gaps: &[GapEntry]) -> String {
    match gaps {
        [] => String::new(),
        _ => format!(
            "### Could not be read\n\n{}",
            bullets(gaps.iter().map(|gap| plain(&gap.to_string())))
        ),
    }
}

/// A list of lines that are Markdown already, cut off after the first few.
fn bullets(lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines
        .len()
        .checked_sub(MOST + 1)
        .map(|over| format!("…and {} more", over + 1));
    lines
        .take(MOST)
        .chain(more)
        .map(|line| format!("- {line}\n"))
        .collect::<String>()
        + "\n"
}

/// As many pieces as fit, and the number of those that do not.
fn within_room(mut pieces: impl ExactSizeIterator<Item = String>, noun: &str) -> String {
    let mut out = String::new();
    while let Some(piece) = pieces.next() {
        if out.len() + piece.len() > ROOM {
            return format!(
                "{out}\nLeft out for length: {}.\n\n",
                count(pieces.len() + 1, noun)
            );
        }
        out += &piece;
    }
    out
}

fn folded(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("- {line}\n")).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("<details><summary>{title}</summary>\n\n{lines}\n</details>\n\n")
    }
}
