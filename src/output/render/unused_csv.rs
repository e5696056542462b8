//! The unused objects as a table for Excel.

use crate::output::{UnusedDocument, UnusedEntry, escape, json_name};

const HEADING: [&str; 9] = [
    "Kind",
    "Name",
    "Usage",
    "Reason",
    "Bytes",
    "Bytes saved",
    "Cautions",
    "Id",
    "File",
];

type Row = [String; HEADING.len()];

/// Gaps and notes are rows too, so that the table never says more than is known.
pub(crate) fn unused_csv(unused: &UnusedDocument) -> String {
    let mut rows = vec![HEADING.map(String::from)];
    for gap in &unused.gaps {
        rows.push(remark_row("gap", &gap.to_string(), &gap.file));
    }
    rows.extend(unused.objects.iter().map(object_row));
    rows.extend(unused.notes.iter().map(|note| remark_row("note", note, "")));
    escape::csv(rows)
}

fn object_row(object: &UnusedEntry) -> Row {
    let number = |bytes: Option<u64>| bytes.map(|bytes| bytes.to_string()).unwrap_or_default();
    [
        json_name(object.kind),
        object.label.clone(),
        json_name(object.usage),
        object.reason.clone(),
        number(object.bytes),
        number(object.saved_bytes),
        object.cautions.join(" "),
        object.id.to_string(),
        object.file.clone(),
    ]
}

/// The text goes under "Reason".
fn remark_row(kind: &str, text: &str, file: &str) -> Row {
    [kind, "", "", text, "", "", "", "", file].map(String::from)
}
