//! Lists of objects: those that a change affects, and those that nothing uses.

use std::iter::successors;

use foldhash::HashMap;

use super::{Paint, Text, Tone};
use crate::lineage::{Effect, Usage};
use crate::output::render::Files;
use crate::output::{AffectedEntry, ImpactDocument, UnusedDocument};
use crate::text::bytes;

/// Objects shown of the path to one.
const PATH: usize = 4;

pub(crate) fn impact(impact: &ImpactDocument, files: Files, paint: Paint) -> String {
    let mut out = Text::new(paint);
    out.heading(Tone::Strong, &impact.headline);
    out.gaps(&impact.gaps);
    let by_id: HashMap<_, _> = impact
        .affected
        .iter()
        .map(|entry| (entry.id, entry))
        .collect();
    let mut affected: Vec<_> = impact.affected.iter().collect();
    affected.sort_by_key(|entry| (!entry.certain, entry.effect, entry.kind));
    for alike in affected.chunk_by(|a, b| (a.certain, a.effect) == (b.certain, b.effect)) {
        let (tone, heading) = match (alike[0].certain, alike[0].effect) {
            (true, None) => (Tone::Strong, "Needs".to_owned()),
            (false, None) => (Tone::Strong, "May need".to_owned()),
            (true, Some(effect @ (Effect::Breaks | Effect::RefreshFails))) => {
                (Tone::Bad, format!("What {}", effect.phrase()))
            }
            (true, Some(effect)) => (Tone::Caution, format!("What {}", effect.phrase())),
            (false, Some(effect)) => (
                Tone::Strong,
                format!("Not certain: what {}", effect.phrase()),
            ),
        };
        out.section(
            tone,
            &heading,
            alike
                .iter()
                .map(|entry| affected_line(entry, files, &by_id)),
        );
    }
    out.notes(&impact.notes);
    out.text
}

fn affected_line(
    entry: &AffectedEntry,
    files: Files,
    by_id: &HashMap<crate::ObjectId, &AffectedEntry>,
) -> String {
    let before = successors(by_id.get(&entry.via), |at| by_id.get(&at.via));
    let mut path: Vec<_> = before.take(PATH + 1).map(|at| at.label.as_str()).collect();
    if let Some(beyond) = path.get_mut(PATH) {
        *beyond = "…";
    }
    path.reverse();
    let step = entry
        .step
        .as_ref()
        .map(|step| format!(", at step {step}"))
        .unwrap_or_default();
    let through = if path.is_empty() {
        String::new()
    } else {
        format!(" (through {})", path.join(" > "))
    };
    format!(
        "{} {}{}{step}{through}",
        entry.kind.noun(),
        entry.label,
        files.suffix(&entry.file)
    )
}

pub(crate) fn unused(unused: &UnusedDocument, files: Files, paint: Paint) -> String {
    let mut out = Text::new(paint);
    let with = |usage| {
        unused
            .objects
            .iter()
            .filter(move |object| object.usage == usage)
    };
    let kinds = [
        (Usage::Unused, "Unused in the open reports"),
        (
            Usage::UsedByUnused,
            "Used only by unused objects: delete those first",
        ),
        (
            Usage::Held,
            "Held: not shown anywhere, but not safe to delete",
        ),
        (Usage::Unknown, "Not known"),
    ];
    let [not_used, only, held, unknown] = kinds.map(|(usage, _)| with(usage).count());
    out.heading(
        Tone::Strong,
        &format!("{not_used} unused, {only} used only by those, {held} held, {unknown} not known."),
    );
    out.gaps(&unused.gaps);
    for (usage, heading) in kinds {
        let lines = with(usage).map(|object| {
            let saved = object
                .saved_bytes
                .filter(|saved| *saved > 0)
                .map(|saved| format!(" (saves {})", bytes(saved)));
            let remarks = std::iter::once(&object.reason)
                .chain(&object.cautions)
                .map(String::as_str)
                .collect::<Vec<_>>();
            format!(
                "{} {}{}{}: {}",
                object.kind.noun(),
                object.label,
                files.suffix(&object.file),
                saved.unwrap_or_default(),
                remarks.join(" ")
            )
        });
        out.section(Tone::Strong, heading, lines);
    }
    out.notes(&unused.notes);
    out.text
}
