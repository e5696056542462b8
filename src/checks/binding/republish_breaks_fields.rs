use std::collections::BTreeSet;

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::diff::{Baseline, ChangeKind, Shown};
use crate::model::{Kind, Object};
use crate::text::{count, list};
use crate::workspace::PairingKind;

pub(super) const CHECK: Check = Check {
    id: "republish-breaks-fields",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Baseline],
    title: "Published field removed or renamed",
    finds: "A table, column, measure or hierarchy of the published model that is gone or has another name. It is an error if another open report uses it.",
    why: "Every report on the model reads the new version at once, and its visuals that name the old field break.",
    fix: "Keep the old name until the reports that depend on it are updated.",
    sources: &[
        "https://learn.microsoft.com/power-bi/create-reports/desktop-upload-desktop-files",
        "https://learn.microsoft.com/power-bi/connect-data/desktop-report-lifecycle-datasets",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some(baseline) = cx.overwritten() else {
        return;
    };
    for (position, change) in cx.changes(baseline) {
        let is_field = matches!(
            change.kind,
            Kind::Table | Kind::Column | Kind::Measure | Kind::Hierarchy
        );
        let Some((old, model)) = change
            .old
            .filter(|_| is_field)
            .and_then(|old| Some((old, old.model()?)))
        else {
            continue;
        };
        let (noun, old_name) = (change.kind.noun(), baseline.lineage.graph.label(old));
        let what = match change.change {
            ChangeKind::Removed => format!("The published {noun} {old_name} is gone."),
            ChangeKind::Renamed => {
                format!("The published {noun} {old_name} is now {}.", change.name)
            }
            _ => continue,
        };
        // The file's own report is replaced along with the model, and has a check of its own.
        let broken = baseline
            .diff
            .broken_by(position)
            .iter()
            .map(|broken| broken.visual);
        let elsewhere: Vec<_> = broken
            .filter(|visual| is_elsewhere(cx, baseline, *visual))
            .collect();
        let reports = elsewhere
            .iter()
            .map(|visual| visual.within(baseline.version(), cx.version()));
        let certain = reports.clone().any(|(version, id)| {
            version
                .workspace
                .pairing(id.page.report)
                .is_some_and(|pairing| pairing.kind != PairingKind::Guessed)
        });
        let reports: BTreeSet<_> = reports
            .map(|(version, id)| &version.workspace[id.page.report].name)
            .collect();
        let effect = match elsewhere.len() {
            0 => "Any report or workbook that uses it and is not open here will break.".to_owned(),
            number => format!(
                "That breaks {} in {}.",
                count(number, "visual"),
                list(reports, 3)
            ),
        };
        let holder = old
            .table()
            .and_then(|table| baseline.diff.new_of(table))
            .or_else(|| baseline.diff.new_of(model));
        let Some(subject) = change.new.or(holder) else {
            continue;
        };
        let open = elsewhere.iter().filter_map(|visual| {
            if let Shown::New(id) = visual {
                Some(Object::from(*id))
            } else {
                None
            }
        });
        let severity = if certain {
            Severity::Error
        } else {
            Severity::Warning
        };
        out.add(subject, format!("{what} {effect}"))
            .key(old_name)
            .also(open)
            .severity(severity);
    }
}

/// Whether the visual is in a report that is not published from the model's own file.
fn is_elsewhere(cx: &Context, baseline: &Baseline, visual: Shown) -> bool {
    let (version, id) = visual.within(baseline.version(), cx.version());
    let (ws, report) = (version.workspace, id.page.report);
    let own = |model| {
        ws.reports_of(model)
            .filter(|(_, other)| other.input == ws[model].input)
            .map(|(id, _)| id)
            .eq([report])
    };
    matches!(visual, Shown::Left(_)) || !ws.model_of(report).is_some_and(own)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn published() -> Fixture {
        Fixture::new().table("Sales", &["Qty", "Note"])
    }

    #[test]
    fn a_removed_column_warns_of_reports_that_are_not_open() {
        let new = Fixture::new()
            .table("Sales", &["Qty"])
            .baseline(published());
        new.assert_fires(&CHECK, Severity::Warning, "Sales[Note] is gone");
    }

    #[test]
    fn it_is_an_error_if_another_open_report_uses_it() {
        let new = Fixture::new()
            .table("Sales", &["Qty"])
            .report("Regional")
            .card("Sales[Note]")
            .baseline(published());
        new.assert_fires(&CHECK, Severity::Error, "breaks 1 visual in Regional");
    }

    #[test]
    fn an_added_column_or_a_first_publish_is_fine() {
        published()
            .table("Sales", &["More"])
            .baseline(published())
            .assert_silent(&CHECK);
        Fixture::new()
            .table("Sales", &["Qty"])
            .baseline(published())
            .profile("overwrite = false")
            .assert_silent(&CHECK);
    }
}
