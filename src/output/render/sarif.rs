//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::NotRun;
use crate::checks::{self, Check, Severity};
use crate::model::ObjectId;
use crate::output::{Checked, FindingEntry, to_json};

pub(crate) fn sarif(checked: &[Checked]) -> String {
    let rules: Vec<_> = checks::all().collect();
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    let notice = |level: &str, text: String| json!({ "level": level, "message": message(&text) });
    let mut complete = true;
    let mut line_hashes = LineHashes::default();
    for file in checked {
        let gaps = file.gaps();
        complete &= gaps.is_empty();
        notifications.extend(
            gaps.iter()
                .map(|gap| notice("error", format!("Not read: {gap}"))),
        );
        let Ok(summary) = &file.summary else { continue };
        let alone = summary
            .reports_without_model
            .iter()
            .map(|report| format!("The model of the report {report} is not open."));
        notifications.extend(alone.map(|text| notice("warning", text)));
        notifications.extend(
            summary
                .notes
                .iter()
                .map(|note| notice("note", note.clone())),
        );
        for NotRun { reason, checks } in super::not_checked(summary) {
            notifications.push(notice(
                "note",
                format!(
                    "Not checked in {}: {}. {reason}",
                    file.path,
                    checks.join(", ")
                ),
            ));
        }
        let index = |finding: &FindingEntry| {
            rules
                .iter()
                .position(|(_, check)| check.id == finding.check)
        };
        for finding in &summary.findings {
            results.push(result(finding, index(finding), file, &mut line_hashes));
        }
        for suppressed in &summary.suppressed {
            let mut result = result(
                &suppressed.finding,
                index(&suppressed.finding),
                file,
                &mut line_hashes,
            );
            result["suppressions"] =
                json!([{ "kind": "external", "justification": suppressed.reason }]);
            results.push(result);
        }
    }
    to_json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "pbix-preflight",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|(stage, check)| rule(stage, check)).collect::<Vec<_>>(),
            } },
            "invocations": [{ "executionSuccessful": complete, "toolExecutionNotifications": notifications }],
            "results": results,
        }],
    }))
}

fn rule(stage: &str, check: &Check) -> Value {
    let help = format!(
        "{}\n\nWhy: {}\n\nFix: {}",
        check.finds, check.why, check.fix
    );
    let mut rule = json!({
        "id": check.id,
        "shortDescription": { "text": check.title },
        "fullDescription": { "text": check.finds },
        "help": { "text": help },
        "defaultConfiguration": { "level": level(check.severity) },
        "properties": { "tags": [stage] },
    });
    if let Some(source) = check.sources.first() {
        rule["helpUri"] = json!(source);
    }
    rule
}

/// The values of `primaryLocationLineHash`, the only fingerprint by which GitHub tells results apart.
#[derive(Default)]
struct LineHashes {
    repeats: foldhash::HashMap<ObjectId, u32>,
}

impl LineHashes {
    /// Unique within a run, and the same in whatever order the files are given.
    fn next(&mut self, finding: &FindingEntry, file: &str) -> String {
        let hash = finding.portable_fingerprint.with(file);
        let repeat = self.repeats.entry(hash).or_default();
        *repeat += 1;
        format!("{hash}:{repeat}")
    }
}

fn result(
    finding: &FindingEntry,
    rule_index: Option<usize>,
    checked: &Checked,
    line_hashes: &mut LineHashes,
) -> Value {
    let file = finding.file.as_ref().unwrap_or(&checked.path);
    // Code scanning shows a result only on a line, so one in a package gets the first.
    let mut location = json!({ "physicalLocation": {
        "artifactLocation": { "uri": uri(file) },
        "region": { "startLine": finding.line.unwrap_or(1).max(1) },
    } });
    if let Some(subject) = &finding.subject {
        location["logicalLocations"] = json!([{ "fullyQualifiedName": subject }]);
    }
    let mut result = json!({
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [location],
        "partialFingerprints": {
            "pbixPreflight/v1": finding.fingerprint,
            "primaryLocationLineHash": line_hashes.next(finding, finding.file.as_deref().unwrap_or_default()),
        },
    });
    if let Some(new) = finding.new {
        result["baselineState"] = json!(if new { "new" } else { "unchanged" });
    }
    result
}

/// In a SARIF message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// A relative path stays relative, so that it is found in the repository.
fn uri(path: &str) -> String {
    let (start, rest) = match path.as_bytes() {
        [drive, b':', ..] if drive.is_ascii_alphabetic() => {
            (format!("file:///{}", &path[..2]), &path[2..])
        }
        [b'/', b'/', ..] => ("file:".to_owned(), path),
        [b'/', ..] => ("file://".to_owned(), path),
        _ => (String::new(), path.trim_start_matches("./")),
    };
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    std::iter::once(start)
        .chain(rest.bytes().map(encode))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::uri;

    #[test]
    fn paths_become_uris() {
        assert_eq!(
            uri("./My Sales.Report/é.json"),
            "My%20Sales.Report/%C3%A9.json"
        );
        assert_eq!(uri("C:/bi/a#1.pbix"), "file:///C:/bi/a%231.pbix");
        assert_eq!(uri("/srv/a.pbix"), "file:///srv/a.pbix");
    }
}
