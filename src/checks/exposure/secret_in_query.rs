use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::BTreeSet;

use crate::checks::{CodeSite, Finding};
use crate::model::{Annotation, Connection, InputId, Object, PartitionSource};
use crate::privacy::Secret;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "secret-in-query",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries, Need::Dax],
    title: "Credential written in the file",
    finds: "A password, token, signature or key written out in a query, parameter, DAX expression, comment \
        or draft. It is a warning when only its name suggests that it is one.",
    why: "Everyone who gets the file, its repository or edit rights on the model can read it. This tool \
        masks it in all its output, but the file still holds it.",
    fix: "Treat it as leaked and change it. Remove it from the code, and enter the new one as the \
        credential of the data source.",
    sources: &[
        "https://learn.microsoft.com/powerquery-m/web-contents",
        "https://learn.microsoft.com/power-bi/guidance/powerbi-implementation-planning-security-content-creator-planning",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut reported = BTreeSet::new();
    for (object, site, text) in code(cx) {
        if let Some((secret, span)) = Secret::masked_in(text).min() {
            let kinds = kinds_in([text]);
            let place = format!(
                "The {} {}",
                cx.lineage.graph.node(object).kind.noun(),
                cx.label(object)
            );
            rate(out.add(object, holds(&place, &kinds)), secret).at(site, span);
            reported.extend(
                kinds
                    .into_iter()
                    .map(|kind| (cx.workspace.input_of(object), kind)),
            );
        }
    }
    // Drafts and annotations mostly hold copies, which go when the code is mended.
    for (input, _) in cx.inputs() {
        for (place, texts) in other_texts(cx, input) {
            let mut kinds = kinds_in(texts);
            kinds.retain(|kind| !reported.contains(&(Some(input), *kind)));
            if let Some(&secret) = kinds.first() {
                let message = holds(&format!("{place} in {}", cx.workspace[input].name), &kinds);
                rate(out.add_for_input(input, message), secret).key(place);
            }
        }
    }
}

fn kinds_in<'a>(texts: impl IntoIterator<Item = &'a str>) -> BTreeSet<Secret> {
    texts
        .into_iter()
        .flat_map(Secret::masked_in)
        .map(|(secret, _)| secret)
        .collect()
}

fn holds(place: &str, kinds: &BTreeSet<Secret>) -> String {
    format!(
        "{place} holds {} in plain text.",
        list(kinds.iter().map(|kind| kind.noun()), usize::MAX)
    )
}

fn rate(finding: &mut Finding, surest: Secret) -> &mut Finding {
    finding.severity(if surest.is_certain() {
        Severity::Error
    } else {
        Severity::Warning
    })
}

/// All M and DAX, used or not.
fn code<'a>(cx: &'a Context) -> impl Iterator<Item = (Object, CodeSite, &'a str)> {
    let queries = cx
        .models()
        .flat_map(|(model, _)| cx.workspace.queries(model));
    let m = queries.filter_map(|(query, m)| Some((query.into(), query.into(), m?.text.as_str())));
    m.chain(
        cx.formulas()
            .map(|formula| (formula.site.owner, formula.site.into(), formula.tree.text())),
    )
}

fn other_texts<'a>(cx: &Context<'a>, id: InputId) -> [(&'static str, Vec<&'a str>); 4] {
    let input = &cx.workspace[id];
    let drafts = input
        .unapplied_queries
        .iter()
        .chain(&input.drafts)
        .map(|draft| &*draft.expression.text)
        .collect();
    let (mut connections, mut native, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for (_, report) in cx.reports().filter(|(_, report)| report.input == id.0) {
        if let Connection::Live(live) = &report.connection {
            connections.push(&*live.server);
        }
    }
    let values = |settings: &'a [Annotation]| settings.iter().map(|setting| &*setting.value);
    for (_, model) in cx.models().filter(|(_, model)| model.input == id.0) {
        connections.extend(
            model
                .data_sources
                .iter()
                .flat_map(|source| values(&source.address).chain([&*source.connection_string])),
        );
        notes.extend(values(&model.annotations).chain([&*model.description]));
        notes.extend(model.shared_queries.iter().map(|query| &*query.description));
        for table in &model.tables {
            notes.extend(values(&table.annotations).chain([&*table.description]));
            notes.extend(table.columns.iter().map(|column| &*column.description));
            notes.extend(table.measures.iter().map(|measure| &*measure.description));
            native.extend(table.partitions.iter().filter_map(
                |partition| match &partition.source {
                    PartitionSource::Native { query, .. } => Some(&*query.text),
                    _ => None,
                },
            ));
        }
    }
    [
        ("A connection string", connections),
        ("A native query", native),
        ("A description or annotation", notes),
        ("A draft or an unapplied query", drafts),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::Draft;

    const ODBC: &str = r#"Odbc.Query("Server=hr01;Uid=report;Pwd=made-up-K3v8Rn5c", "select 1")"#;

    #[test]
    fn a_password_is_an_error_even_in_a_query_that_is_not_loaded() {
        Fixture::new().shared_query("Old", ODBC).assert_fires(
            &CHECK,
            Severity::Error,
            "The query Old holds a password",
        );
    }

    #[test]
    fn a_name_alone_gives_a_warning() {
        Fixture::new()
            .shared_query("ApiKey", r#""made-up-7Qm2xV9p""#)
            .assert_fires(&CHECK, Severity::Warning, "named like a key");
    }

    #[test]
    fn a_draft_is_reported_unless_it_is_a_copy() {
        let draft = Draft {
            expression: ODBC.into(),
            ..Draft::default()
        };
        let drafted = Fixture::new().edit(|contents| contents.inputs[0].drafts.push(draft));
        drafted.assert_fires(&CHECK, Severity::Error, "A draft");
        drafted
            .query("Staff", ODBC)
            .assert_subjects(&CHECK, &["Staff"]);
    }

    #[test]
    fn a_placeholder_and_the_name_of_a_key_are_no_secrets() {
        let m = r#"Web.Contents("https://example.com", [ApiKeyName = "api_key", Headers = [Authorization = "Bearer <token>"]])"#;
        Fixture::new().query("Api", m).assert_silent(&CHECK);
    }
}
