use super::local_files::{self, Folder};
use crate::checks::{Check, Context, Findings, Need, Severity};

pub(super) const CHECK: Check = Check {
    id: "synced-folder-path",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Cloud file read through its local copy",
    finds: "A query that reads a file from a local folder that OneDrive keeps in step.",
    why: "The file is in the cloud already, but the query names the copy on one computer, so it \
        needs a gateway.",
    fix: "Read the same file by its SharePoint address, which needs no gateway.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/power-bi-data-sources"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let problem = "read from OneDrive's local copy, which the service cannot see";
    local_files::report(cx, out, Folder::Synced, problem);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;

    #[test]
    fn only_a_synced_folder_counts() {
        let synced = loading(r#"Folder.Files("C:\Users\a\OneDrive - Acme\Data")"#);
        synced.assert_fires(&CHECK, Severity::Warning, "OneDrive's local copy");
        synced
            .profile("gateway = 'none'")
            .assert_fires(&CHECK, Severity::Error, "Data");
        loading(r#"File.Contents("C:\Data\OneDrive - usage.csv")"#).assert_silent(&CHECK);
    }
}
