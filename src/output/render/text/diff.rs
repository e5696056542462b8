//! The changes, those that break something first.

use super::{Paint, Text, Tone};
use crate::output::DiffDocument;
use crate::output::json_name;
use crate::output::render::diff::{hunks, place, setting, title};
use crate::text::{count, list};

/// Visuals named for one change.
const MOST: usize = 3;

pub(crate) fn diff(diff: &DiffDocument, paint: Paint) -> String {
    let mut out = Text::new(paint);
    out.heading(
        if diff.breaks.is_empty() {
            Tone::Strong
        } else {
            Tone::Bad
        },
        &diff.headline,
    );
    out.gaps(&diff.gaps);
    out.section(Tone::Bad, "Will break", diff.breaks.iter().map(place));
    let mut changes: Vec<_> = diff.changes.iter().collect();
    changes.sort_by_key(|change| change.breaks.is_empty());
    if !changes.is_empty() {
        out.heading(Tone::Strong, "Changes");
    }
    for change in changes {
        out.line(1, Tone::Strong, &title(change));
        for detail in &change.details {
            if detail.lines.is_empty() {
                out.line(2, Tone::Plain, &setting(detail));
                continue;
            }
            out.line(2, Tone::Plain, &format!("{}:", detail.property));
            for line in hunks(detail) {
                let tone = match line.chars().next() {
                    Some('-') => Tone::Bad,
                    Some('+') => Tone::Good,
                    _ => Tone::Faint,
                };
                out.line(3, tone, &line);
            }
        }
        for (tone, verb, visuals) in [
            (Tone::Bad, "Breaks", &change.breaks),
            (Tone::Faint, "May alter", &change.alters),
        ] {
            if !visuals.is_empty() {
                out.line(
                    2,
                    tone,
                    &format!(
                        "{verb} {}: {}",
                        count(visuals.len(), "visual"),
                        list(visuals.iter().map(place), MOST)
                    ),
                );
            }
        }
    }
    let fates = diff.republish.iter().map(|entry| {
        format!(
            "{} ({}). {}",
            entry.what,
            json_name(entry.fate),
            entry.detail
        )
    });
    out.section(Tone::Strong, "When you publish over the old version", fates);
    out.notes(&diff.notes);
    out.text
}
