use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Object, ReportFormat};
use crate::service::facts::{FACTS, MB};
use crate::text::{bytes, thousands};

pub(super) const CHECK: Check = Check {
    id: "report-over-service-limits",
    severity: Severity::Error,
    needs: &[Need::Report],
    title: "Report over the limits of the service",
    finds: "A report with more pages, visuals on a page, resource files or bytes than the service \
        accepts.",
    why: "The service refuses a PBIR report past these limits. They are not documented for the legacy \
        format, but Desktop converts it to PBIR.",
    fix: "Split the report, or remove and shrink its images.",
    sources: &["https://learn.microsoft.com/power-bi/developer/projects/projects-report"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, report) in cx.reports() {
        let severity = if report.format == ReportFormat::Pbir {
            Severity::Error
        } else {
            Severity::Warning
        };
        let mut judge =
            |subject: Object, what: &str, amount: u64, limit: u64, show: fn(u64) -> String| {
                if amount > limit {
                    let message = format!(
                        "{} has {} {what}; the service accepts {}.",
                        cx.label(subject),
                        show(amount),
                        show(limit)
                    );
                    out.add(subject, message).severity(severity).key(what);
                }
            };
        let (whole, sizes) = (Object::from(id), report.sizes);
        judge(
            whole,
            "pages",
            report.pages.len() as u64,
            FACTS.report_pages.value,
            thousands,
        );
        judge(
            whole,
            "resource files",
            sizes.resource_files.into(),
            FACTS.resource_files.value,
            thousands,
        );
        judge(
            whole,
            "of resources",
            sizes.resource_bytes,
            FACTS.resources_mb.value * MB,
            bytes,
        );
        judge(
            whole,
            "of report files",
            sizes.definition_bytes,
            FACTS.report_files_mb.value * MB,
            bytes,
        );
        for (id, page) in cx.workspace.pages(id) {
            judge(
                id.into(),
                "visuals",
                page.visuals.len() as u64,
                FACTS.page_visuals.value,
                thousands,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn with_resources(format: ReportFormat, files: u32) -> Fixture {
        Fixture::new()
            .edit_report(|report| (report.format, report.sizes.resource_files) = (format, files))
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
