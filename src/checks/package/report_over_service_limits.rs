use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Object, ReportFormat, ReportId};
use crate::service::facts::{FACTS, MB};
use crate::text::{bytes, thousands};

pub(super) const CHECK: Check = Check {
    id: "report-over-service-limits",
    severity: Severity::Error,
    needs: &[Need::Report],
    title: "Report over the limits of the service",
    finds: "A report with more pages, visuals on a page, resource files or bytes than the service \
        accepts.",
    why: "The service refuses a PBIR report past these limits. They are not documented for the \
        legacy format, but Desktop converts it to PBIR.",
    fix: "Split the report, or remove and shrink its images.",
    sources: &["https://learn.microsoft.com/power-bi/developer/projects/projects-report"],
    run,
};

/// Something that the service limits.
struct Quantity {
    subject: Object,
    /// What follows the amount in a sentence.
    what: &'static str,
    amount: u64,
    limit: u64,
    show: fn(u64) -> String,
}

impl Quantity {
    fn count(subject: impl Into<Object>, what: &'static str, amount: u64, limit: u64) -> Self {
        Self {
            subject: subject.into(),
            what,
            amount,
            limit,
            show: thousands,
        }
    }

    fn size(report: ReportId, what: &'static str, amount: u64, limit_mb: u64) -> Self {
        Self {
            show: bytes,
            ..Self::count(report, what, amount, limit_mb * MB)
        }
    }
}

fn run(cx: &Context, out: &mut Findings) {
    for (id, report) in cx.reports() {
        let severity = if report.format == ReportFormat::Pbir {
            Severity::Error
        } else {
            Severity::Warning
        };

        for quantity in quantities(cx, id) {
            if quantity.amount > quantity.limit {
                let message = format!(
                    "{} has {} {}; the service accepts {}.",
                    cx.label(quantity.subject),
                    (quantity.show)(quantity.amount),
                    quantity.what,
                    (quantity.show)(quantity.limit)
                );
                out.add(quantity.subject, message)
                    .severity(severity)
                    .key(quantity.what);
            }
        }
    }
}

fn quantities(cx: &Context, id: ReportId) -> Vec<Quantity> {
    let report = &cx.workspace[id];
    let pages = report.pages.len() as u64;
    let files = report.sizes.resource_files.into();
    let resources = report.sizes.resource_bytes;
    let definition = report.sizes.definition_bytes;
    let mut quantities = vec![
        Quantity::count(id, "pages", pages, FACTS.report_pages.value),
        Quantity::count(id, "resource files", files, FACTS.resource_files.value),
        Quantity::size(id, "of resources", resources, FACTS.resources_mb.value),
        Quantity::size(
            id,
            "of report files",
            definition,
            FACTS.report_files_mb.value,
        ),
    ];

    for (id, page) in cx.workspace.pages(id) {
        let visuals = page.visuals.len() as u64;
        quantities.push(Quantity::count(
            id,
            "visuals",
            visuals,
            FACTS.page_visuals.value,
        ));
    }
    quantities
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn with_resources(format: ReportFormat, files: u32) -> Fixture {
        Fixture::new().edit_report(|report| {
            report.format = format;
            report.sizes.resource_files = files;
        })
    }

    #[test]
    fn the_limits_are_certain_only_for_pbir() {
        with_resources(ReportFormat::Pbir, 1001).assert_fires(
            &CHECK,
            Severity::Error,
            "1,001 resource files",
        );
        with_resources(ReportFormat::Legacy, 1001).assert_fires(
            &CHECK,
            Severity::Warning,
            "accepts 1,000",
        );
        with_resources(ReportFormat::Pbir, 1000).assert_silent(&CHECK);
    }

    #[test]
    fn a_crowded_page_is_named() {
        Fixture::new()
            .edit_page(|page| page.visuals = vec![Default::default(); 1001])
            .assert_subjects(&CHECK, &["Main"]);
    }
}
