//! The list of the checks, and the explanation of one.

use super::{Paint, Printer, Tone};
use crate::checks::{Check, STAGES};
use crate::output::json_name;

pub(crate) fn catalogue(paint: Paint) -> String {
    let mut out = Printer::new(paint);
    for (stage, checks) in STAGES {
        let lines = checks.iter().map(|check| {
            format!(
                "{:33} {:8} {}",
                check.id,
                json_name(check.severity),
                check.title
            )
        });
        out.section(Tone::Strong, stage, lines);
    }
    out.text
}

pub(crate) fn explain(stage: &str, check: &Check, paint: Paint) -> String {
    let mut out = Printer::new(paint);
    out.heading(Tone::Strong, &format!("{} [{}]", check.title, check.id));
    let severity = json_name(check.severity);
    out.line(
        0,
        Tone::Faint,
        &format!("Stage: {stage}. Severity: {severity}."),
    );

    out.section(Tone::Strong, "What it finds", [check.finds]);
    out.section(Tone::Strong, "Why it matters", [check.why]);
    out.section(Tone::Strong, "How to fix it", [check.fix]);
    out.section(Tone::Strong, "Sources", check.sources);
    out.text
}
