use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::{Audience, Question};
use crate::model::{Connection, ModelId, Object, ReportId, StorageMode, TableId, Visual};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "public-web-unsupported",
    severity: Severity::Error,
    needs: &[Need::Report],
    title: "Publish to web cannot show this",
    finds: "A report for Publish to web that relies on row-level security, Analysis Services, DirectQuery to \
        another semantic model, report-level measures, or an R, Python or Q&A visual.",
    why: "Publish to web does not support these, so the embed code is refused or the visuals stay blank.",
    fix: "Remove the feature from the public report, or use a secure embed instead.",
    sources: &["https://learn.microsoft.com/power-bi/collaborate-share/service-publish-to-web"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    if out.answer(Question::Audience, cx.config.profile.audience) != Some(Audience::PublicWeb) {
        return;
    }
    for (id, report) in cx.reports() {
        for (feature, severity, objects) in of_report(cx, id).into_iter().chain(
            cx.workspace
                .model_of(id)
                .into_iter()
                .flat_map(|model| of_model(cx, model)),
        ) {
            if objects.is_empty() {
                continue;
            }
            let verb = if severity == Severity::Error {
                "does not"
            } else {
                "may not"
            };
            let places = list(
                objects
                    .iter()
                    .filter(|object| **object != id.into())
                    .map(|object| cx.label(*object)),
                3,
            );
            let places = if places.is_empty() {
                places
            } else {
                format!(" ({places})")
            };
            let message = format!(
                "{} uses {feature}{places}, which Publish to web {verb} support.",
                report.name
            );
            out.add(id, message)
                .severity(severity)
                .key(feature)
                .also(objects);
        }
    }
}

/// A feature, how sure it is to fail, and where it is used.
type Use = (&'static str, Severity, Vec<Object>);

fn of_report(cx: &Context, id: ReportId) -> [Use; 5] {
    let ws = cx.workspace;
    let visuals = |is: fn(&Visual) -> bool| {
        ws.report_visuals(id)
            .filter(|(_, visual)| is(visual))
            .map(|(id, _)| id.into())
            .collect()
    };
    let live = |service| {
        let is_live =
            matches!(&ws[id].connection, Connection::Live(live) if live.service == service);
        is_live.then_some(id.into()).into_iter().collect()
    };
    [
        (
            "a live connection to Analysis Services",
            Severity::Error,
            live(false),
        ),
        (
            "a shared semantic model that may be in another workspace",
            Severity::Warning,
            live(true),
        ),
        (
            "report-level measures",
            Severity::Error,
            ws.report_measures(id).map(|(id, _)| id.into()).collect(),
        ),
        (
            "R or Python visuals",
            Severity::Error,
            visuals(Visual::is_scripted),
        ),
        (
            "Q&A visuals",
            Severity::Error,
            visuals(|visual| visual.visual_type == "qnaVisual"),
        ),
    ]
}

fn of_model(cx: &Context, model: ModelId) -> [Use; 3] {
    let ws = cx.workspace;
    let filtering = ws.roles(model).filter(|(_, role)| {
        role.permissions
            .iter()
            .any(|permission| permission.filter.is_some())
    });
    let direct = ws
        .tables(model)
        .filter(|(_, table)| table.mode() == Some(StorageMode::DirectQuery))
        .map(|(id, _)| id);
    let (remote, mut direct): (Vec<_>, Vec<_>) =
        direct.partition(|table| cx.lineage.m.remote_model(*table).is_some());
    // A composite model is allowed.
    if ws[model]
        .tables
        .iter()
        .any(|table| table.is_cached() && !table.is_auto_date())
    {
        direct.clear();
    }
    let objects = |tables: Vec<TableId>| tables.into_iter().map(Object::from).collect();
    [
        (
            "row-level security",
            Severity::Error,
            filtering.map(|(id, _)| id.into()).collect(),
        ),
        (
            "DirectQuery to another semantic model",
            Severity::Error,
            objects(remote),
        ),
        ("DirectQuery alone", Severity::Warning, objects(direct)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn public() -> Fixture {
        Fixture::new()
            .table("T", &["A"])
            .profile("audience = 'public-web'")
    }

    #[test]
    fn each_unsupported_feature_is_an_error() {
        public().role("R", "T", "T[A] = 1").assert_fires(
            &CHECK,
            Severity::Error,
            "row-level security (R)",
        );
        public().visual("pythonVisual", &["T[A]"]).assert_fires(
            &CHECK,
            Severity::Error,
            "R or Python",
        );
        Fixture::new()
            .visual("pythonVisual", &[])
            .profile("audience = 'colleagues'")
            .assert_silent(&CHECK);
    }

    #[test]
    fn direct_query_is_in_doubt_alone_and_allowed_in_a_composite_model() {
        let direct = public().mode("T", StorageMode::DirectQuery);
        direct.assert_fires(&CHECK, Severity::Warning, "may not support");
        direct.table("Imported", &["A"]).assert_silent(&CHECK);
    }
}
