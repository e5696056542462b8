use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Connection, LiveConnection, Object, ReferenceClass, ReportId};
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "live-model-dependency",
    severity: Severity::Info,
    needs: &[Need::Report],
    title: "The report reads a model elsewhere",
    finds: "A report with a live connection, and the fields that it needs from that model.",
    why: "Only the report is published. It follows every change to the model at once, and breaks \
        as soon as one of these fields goes.",
    fix: "Give the readers Read permission on that model, and tell its owner which fields the \
        report needs.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/desktop-report-lifecycle-datasets",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, report) in cx.reports() {
        let Connection::Live(connection) = &report.connection else {
            continue;
        };

        let mut names = named_by_measures(cx, id);
        let mut fields = Vec::new();
        for (_, reference, resolution) in cx.lineage.fields.in_report(cx.workspace, id) {
            if reference.class <= ReferenceClass::Format && !reference.field.extension {
                names.push(reference.field.whole_name());
                fields.extend(resolution.object());
            }
        }
        names.sort();
        names.dedup();

        let mut message = format!(
            "{} reads {} through a live connection.",
            report.name,
            model_name(connection)
        );
        if !names.is_empty() {
            message += &format!(
                " It needs {}: {}.",
                count(names.len(), "field"),
                list(&names, 40)
            );
        }
        if cx.model().is_none() {
            message += " Open that model too, to have the fields checked.";
        }
        out.add(id, message).also(fields);
    }
}

/// The model's fields that the report's own measures name.
fn named_by_measures(cx: &Context, report: ReportId) -> Vec<String> {
    let formulas = cx
        .workspace
        .report_measures(report)
        .flat_map(|(id, _)| cx.lineage.dax.of(id));

    let mut names = Vec::new();
    for formula in formulas {
        for reference in &formula.references {
            if matches!(reference.target, Object::Column(_) | Object::Measure(_)) {
                names.push(cx.label(reference.target));
            }
        }

        // Without the model its fields are unresolved. A name without brackets is a table's.
        for unresolved in &formula.unresolved {
            if unresolved.name.ends_with(']') {
                names.push(unresolved.name.clone());
            }
        }
    }
    names
}

fn model_name(connection: &LiveConnection) -> String {
    let host = if connection.service {
        "in the Power BI service".to_owned()
    } else {
        format!("on {}", connection.server)
    };
    match connection.database.as_str() {
        "" => format!("a model {host}"),
        id if id == connection.model_id => format!("the model with the id {id} {host}"),
        name => format!("the model \"{name}\" {host}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_thin_report_lists_its_fields() {
        let connection = LiveConnection {
            service: true,
            database: "Shop".into(),
            ..LiveConnection::default()
        };
        let file = Fixture::new()
            .card("Sales[Net]")
            .visual("tableEx", &["Sales[Net]", "Item[Name]"]);
        let file = file.edit_report(|report| report.connection = Connection::Live(connection));
        let words = "\"Shop\" in the Power BI service through a live connection. It needs 2 \
            fields: Item[Name] and Sales[Net].";
        file.edit(|contents| contents.models.clear())
            .assert_fires(&CHECK, Severity::Info, words);
    }

    #[test]
    fn a_file_that_was_merely_published_has_its_own_model() {
        Fixture::new()
            .edit(|contents| contents.inputs[0].published_before = true)
            .assert_silent(&CHECK);
    }
}
