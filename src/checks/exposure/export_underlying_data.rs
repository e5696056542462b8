use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::DataExport;

pub(super) const CHECK: Check = Check {
    id: "export-underlying-data",
    severity: Severity::Info,
    needs: &[Need::Report],
    title: "Underlying data can be exported",
    finds: "A report whose settings let readers export the rows behind its visuals.",
    why: "Readers who also have Build permission can save those rows to Excel. Security roles \
        still apply, and switching this off does not secure the model.",
    fix: "Unless they need the rows, allow only summarised data in the report settings, under \
        Export data.",
    sources: &[
        "https://learn.microsoft.com/power-bi/guidance/powerbi-implementation-planning-security-content-creator-planning",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, report) in cx.reports() {
        if report.export == DataExport::Underlying {
            let message = format!(
                "{} lets readers with Build permission export the rows behind its visuals.",
                report.name
            );
            out.add(id, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn summarised_data_alone_is_fine() {
        Fixture::new().assert_silent(&CHECK);
        Fixture::new()
            .edit_report(|report| report.export = DataExport::Underlying)
            .assert_subjects(&CHECK, &["Test"]);
    }
}
