use super::used::{self, Used};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::GatewayKind;
use crate::publish::routes::needs_office_driver;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "legacy-office-file",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Access or old Excel file",
    finds: "A query that reads an Access database, or a workbook saved as .xls or .xlsb.",
    why: "These formats need the Access Database Engine. The service lacks it, so they need a gateway \
        even when the file is in the cloud.",
    fix: "Save the data as .xlsx, or install the 64-bit Access Database Engine on a gateway.",
    sources: &[
        "https://learn.microsoft.com/power-query/connectors/excel",
        "https://learn.microsoft.com/power-query/connectors/access-database",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let sources = used::sources(cx).filter(|found| !old_files(found).is_empty());
    for group in used::grouped(sources, |found| found.source.key()) {
        let message = format!(
            "Reading {} needs the Access Database Engine, which only a gateway can have. {}",
            list(old_files(group.first()), 3),
            group.consequence(cx)
        );
        let finding = used::unless_gateway(cx, group.report(cx, out, message));
        if cx.config.profile.gateway != Some(GatewayKind::None) {
            finding.at_most(Severity::Warning);
        }
    }
}

fn old_files(found: &Used) -> std::collections::BTreeSet<String> {
    let files = found
        .calls()
        .flat_map(|call| &call.readers)
        .filter(|(reader, file)| needs_office_driver(reader, file));
    files
        .map(|(_, file)| {
            if file.is_empty() {
                found.source.name()
            } else {
                file.clone()
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;

    fn workbook(name: &str) -> String {
        format!(
            r#"Excel.Workbook(SharePoint.Files("https://a.sharepoint.com/b"){{[Name="{name}"]}}[Content])"#
        )
    }

    #[test]
    fn the_extension_decides() {
        loading(&workbook("Plan.XLS"))
            .profile("gateway = 'none'")
            .assert_fires(&CHECK, Severity::Error, "Plan.XLS");
        let access = loading(r#"Access.Database(File.Contents("\\fs\a.accdb"))"#)
            .profile("gateway = 'standard'");
        access.assert_fires(&CHECK, Severity::Warning, "a.accdb");
        loading(&workbook("Plan.xlsx")).assert_silent(&CHECK);
        loading(
            r#"Table.AddColumn(Folder.Files("\\fs\a.xls"), "x", each Excel.Workbook([Content]))"#,
        )
        .assert_silent(&CHECK);
    }
}
