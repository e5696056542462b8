//! One self-contained page. The findings and the plan are plain HTML; a script adds the lineage explorer.

use base64::Engine;
use sha2::{Digest, Sha256};

use super::{code, unread};
use crate::analysis::Analysis;
use crate::checks::Severity;
use crate::model::ObjectId;
use crate::output::escape::xml as plain;
use crate::output::json_name;
use crate::output::render::{NotRun, groups, not_checked};
use crate::output::{SummaryDocument, to_compact_json};
use crate::text::{count, list};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("explorer.js");

pub(super) fn page(analysis: &Analysis) -> String {
    let summary = analysis.summary();
    let hash = |text| {
        format!(
            "'sha256-{}'",
            base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text))
        )
    };
    let policy = format!(
        "default-src 'none'; script-src {}; style-src {}; img-src data:; base-uri 'none'; form-action 'none'",
        hash(SCRIPT),
        hash(STYLE)
    );
    let title = plain(&list(summary.inputs.iter().map(|input| &input.name), 3));
    let (verdict, headline, today) = (
        json_name(summary.verdict),
        plain(&summary.headline),
        &summary.today,
    );
    let remarks = items(
        summary
            .gaps
            .iter()
            .map(unread)
            .chain(summary.notes.iter().cloned()),
    );
    let (findings, plan, data) = (
        findings(&summary),
        plan(analysis),
        objects(analysis).replace('<', "\\u003c"),
    );
    format!(
        r##"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{STYLE}</style>
<header>
<p><b>{title}</b> checked by pbix-preflight on {today}</p>
<nav><a href="#findings">Findings</a> <a href="#lineage">Lineage</a> <a href="#plan">Publish plan</a></nav>
</header>
<main>
<h1 class="{verdict}">{headline}</h1>
{remarks}
<section id="findings"><h2>Findings</h2>{findings}</section>
<section id="lineage"><h2>Lineage</h2><noscript>The lineage explorer needs scripts.</noscript></section>
<section id="plan"><h2>Publish plan</h2>{plan}</section>
</main>
<script type="application/json" id="objects">{data}</script>
<script type="module">{SCRIPT}</script>
</html>
"##
    )
}

fn items(lines: impl Iterator<Item = String>) -> String {
    let items: String = lines
        .map(|line| format!("<li>{}</li>", plain(&line)))
        .collect();
    if items.is_empty() {
        items
    } else {
        format!("<ul>{items}</ul>")
    }
}

fn folded(title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!(
            "<details><summary>{}</summary>{body}</details>\n",
            plain(title)
        )
    }
}

/// Text that leads to an object in the explorer.
fn linked(text: &str, object: Option<ObjectId>) -> String {
    object.map_or_else(
        || plain(text),
        |id| format!("<a href=\"#{id}\">{}</a>", plain(text)),
    )
}

fn findings(summary: &SummaryDocument) -> String {
    let mut html = String::new();
    for group in groups(&summary.findings) {
        let (severity, title) = (json_name(group.severity), plain(group.check.title));
        let open = if group.severity == Severity::Error {
            " open"
        } else {
            ""
        };
        let lines = group.findings.iter().map(|finding| {
            let show = finding
                .objects
                .first()
                .map(|id| linked("Show", Some(*id)))
                .unwrap_or_default();
            format!("<li>{} {show}</li>", plain(&finding.message))
        });
        let (number, lines, why, fix) = (
            group.findings.len(),
            lines.collect::<String>(),
            plain(group.check.why),
            plain(&group.fixes().join(" ")),
        );
        html += &format!(
            "<details{open}><summary><span class=\"badge {severity}\">{severity}</span> {title} <small>{number}</small></summary>\
             <ul>{lines}</ul><p><b>Why</b> {why}</p><p><b>Fix</b> {fix}</p></details>\n"
        );
    }
    let suppressed = summary
        .suppressed
        .iter()
        .map(|entry| format!("{} Accepted: {}", entry.finding.message, entry.reason));
    let skipped = not_checked(summary)
        .into_iter()
        .map(|NotRun { reason, checks }| format!("{reason} ({})", checks.join(", ")));
    html += &folded(
        &format!("{} suppressed", count(summary.suppressed.len(), "finding")),
        &items(suppressed),
    );
    html + &folded(
        &format!(
            "{} not run in full",
            count(summary.checks_not_run(), "check")
        ),
        &items(skipped),
    )
}

fn plan(analysis: &Analysis) -> String {
    let plan = analysis.plan().plan;
    let mut html = String::new();
    for step in plan.steps.iter().filter(|step| step.applies) {
        html += &format!(
            "<h3>{}</h3><p>{}</p>{}",
            plain(step.title),
            plain(&step.answer),
            items(step.facts.iter().cloned())
        );
        for table in &step.tables {
            let heading: String = table
                .columns
                .iter()
                .map(|column| format!("<th>{}</th>", plain(column)))
                .collect();
            let rows = table.rows.iter().map(|row| {
                let cells = row.cells.iter().enumerate().map(|(at, cell)| {
                    format!("<td>{}</td>", linked(cell, row.object.filter(|_| at == 0)))
                });
                format!("<tr>{}</tr>", cells.collect::<String>())
            });
            html += &folded(
                &table.title,
                &format!(
                    "<table><tr>{heading}</tr>{}</table>",
                    rows.collect::<String>()
                ),
            );
        }
    }
    html + "<h3>After you publish</h3>"
        + &items(
            plan.todos
                .iter()
                .map(|todo| format!("{}. {}", todo.title, todo.detail)),
        )
}

/// What `explorer.js` reads: each object with its code and the ids of what it uses.
fn objects(analysis: &Analysis) -> String {
    let (ws, graph) = (&analysis.workspace, &analysis.lineage.graph);
    let objects = graph.nodes().map(|node| {
        let uses = graph
            .uses(node.object)
            .filter(|(_, edge)| edge.kind.is_use())
            .map(|(object, edge)| (graph.id(object), edge.certain));
        serde_json::json!({
            "id": node.id,
            "kind": node.kind.noun(),
            "label": graph.label(node.object),
            "parent": node.parent.map(|parent| graph.id(parent)),
            "usage": analysis.lineage.usage(node.object).map(|usage| usage.label()),
            "code": code(ws, node.object),
            "uses": uses.collect::<Vec<_>>(),
        })
    });
    to_compact_json(&objects.collect::<Vec<_>>())
}
