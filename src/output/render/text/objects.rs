//! Lists of objects: those that a change affects, and those that nothing uses.

use std::iter::successors;

use foldhash::HashMap;

use super::{Paint, Printer, Tone};
use crate::lineage::{Effect, Usage};
use crate::model::ObjectId;
use crate::output::render::Files;
use crate::output::{AffectedEntry, ImpactDocument, UnusedDocument, UnusedEntry};
use crate::text::bytes;

/// Of the path to an affected object, this many of the nearest objects are shown.
const MOST_IN_PATH: usize = 4;

const USAGE_HEADINGS: [(Usage, &str); 4] = [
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

type AffectedById<'a> = HashMap<ObjectId, &'a AffectedEntry>;

pub(crate) fn impact(impact: &ImpactDocument, files: Files, paint: Paint) -> String {
    let mut out = Printer::new(paint);
    out.heading(Tone::Strong, &impact.headline);
    out.gaps(&impact.gaps);

    let by_id: AffectedById = impact
        .affected
        .iter()
        .map(|entry| (entry.id, entry))
        .collect();
    let mut affected: Vec<_> = impact.affected.iter().collect();
    affected.sort_by_key(|entry| (!entry.certain, entry.effect, entry.kind));

    for alike in affected.chunk_by(|a, b| a.certain == b.certain && a.effect == b.effect) {
        let (tone, heading) = effect_heading(alike[0]);
        let lines = alike
            .iter()
            .map(|entry| affected_line(entry, files, &by_id));
        out.section(tone, &heading, lines);
    }

    out.notes(&impact.notes);
    out.text
}

/// The heading of the entries that have this one's effect and certainty.
fn effect_heading(entry: &AffectedEntry) -> (Tone, String) {
    // A list of what an object depends on has no effects.
    let Some(effect) = entry.effect else {
        let heading = if entry.certain { "Needs" } else { "May need" };
        return (Tone::Strong, heading.to_owned());
    };
    if !entry.certain {
        return (
            Tone::Strong,
            format!("Not certain: what {}", effect.phrase()),
        );
    }

    let tone = match effect {
        Effect::Breaks | Effect::RefreshFails => Tone::Bad,
        _ => Tone::Caution,
    };
    (tone, format!("What {}", effect.phrase()))
}

fn affected_line(entry: &AffectedEntry, files: Files, by_id: &AffectedById) -> String {
    let mut line = format!("{} {}", entry.kind.noun(), entry.label);
    line += &files.suffix(&entry.file);
    if let Some(step) = &entry.step {
        line += &format!(", at step {step}");
    }

    let path = path_to(entry, by_id);
    if !path.is_empty() {
        line += &format!(" (through {})", path.join(" > "));
    }
    line
}

/// The labels of the objects between the changed one and `entry`. A long path starts with "…".
fn path_to<'a>(entry: &AffectedEntry, by_id: &AffectedById<'a>) -> Vec<&'a str> {
    let nearest_first = successors(by_id.get(&entry.via), |earlier| by_id.get(&earlier.via));
    let mut path: Vec<_> = nearest_first
        .take(MOST_IN_PATH + 1)
        .map(|earlier| earlier.label.as_str())
        .collect();

    if path.len() > MOST_IN_PATH {
        path[MOST_IN_PATH] = "…";
    }
    path.reverse();
    path
}

pub(crate) fn unused(unused: &UnusedDocument, files: Files, paint: Paint) -> String {
    let objects_with = |usage| {
        unused
            .objects
            .iter()
            .filter(move |object| object.usage == usage)
    };

    let mut out = Printer::new(paint);
    let headline = format!(
        "{} unused, {} used only by those, {} held, {} not known.",
        objects_with(Usage::Unused).count(),
        objects_with(Usage::UsedByUnused).count(),
        objects_with(Usage::Held).count(),
        objects_with(Usage::Unknown).count()
    );
    out.heading(Tone::Strong, &headline);
    out.gaps(&unused.gaps);

    for (usage, heading) in USAGE_HEADINGS {
        let lines = objects_with(usage).map(|object| unused_line(object, files));
        out.section(Tone::Strong, heading, lines);
    }

    out.notes(&unused.notes);
    out.text
}

fn unused_line(object: &UnusedEntry, files: Files) -> String {
    let mut line = format!("{} {}", object.kind.noun(), object.label);
    line += &files.suffix(&object.file);
    if let Some(saved @ 1..) = object.saved_bytes {
        line += &format!(" (saves {})", bytes(saved));
    }

    line += &format!(": {}", object.reason);
    for caution in &object.cautions {
        line += &format!(" {caution}");
    }
    line
}
