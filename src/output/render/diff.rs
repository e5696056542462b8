//! How changes are worded, in text and in Markdown alike.

use crate::output::json_name;
use crate::output::{ChangeEntry, DetailEntry, LineSide, ShownEntry};

/// Unchanged lines shown on each side of a changed one.
const CONTEXT: usize = 2;

/// "renamed column Sales[Qty] to Sales[Quantity]".
pub(super) fn title(change: &ChangeEntry) -> String {
    let from = change
        .old_name
        .as_ref()
        .map(|old| format!("{old} to "))
        .unwrap_or_default();
    let inferred = if change.inferred {
        " (inferred from an equal definition)"
    } else {
        ""
    };
    format!(
        "{} {} {from}{}{inferred}",
        json_name(change.change),
        change.kind.noun(),
        change.name
    )
}

pub(super) fn setting(detail: &DetailEntry) -> String {
    let [old, new] =
        [&detail.old, &detail.new].map(|value| if value.is_empty() { "(none)" } else { value });
    format!("{}: {old} → {new}", detail.property)
}

pub(super) fn place(shown: &ShownEntry) -> String {
    format!(
        "{} on page {} of {}",
        shown.visual, shown.page, shown.report
    )
}

/// The changed lines with a few around them, each after `-`, `+` or a space.
pub(super) fn hunks(detail: &DetailEntry) -> Vec<String> {
    let lines = &detail.lines;
    let mut shown: Vec<String> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let near = &lines[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)];
        match line.side {
            LineSide::Old => shown.push(format!("- {}", line.text)),
            LineSide::New => shown.push(format!("+ {}", line.text)),
            LineSide::Both if near.iter().any(|line| line.side != LineSide::Both) => {
                shown.push(format!("  {}", line.text))
            }
            LineSide::Both if shown.last().is_none_or(|last| last != "…") => {
                shown.push("…".to_owned())
            }
            LineSide::Both => {}
        }
    }
    shown
}
