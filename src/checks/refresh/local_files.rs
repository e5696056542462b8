//! Files and folders on a drive letter, reported once for each folder.

use super::used::{self, Used};
use crate::checks::{Context, Findings, Severity};
use crate::config::GatewayKind;
use crate::publish::routes::Cause;
use crate::text::{fold, list};

/// Reports those inside a folder that OneDrive syncs, or else all the others.
pub(super) fn report(cx: &Context, out: &mut Findings, synced: bool, predicament: &str) {
    let gateway = cx.config.profile.gateway;
    if gateway == Some(GatewayKind::Personal) {
        return;
    }
    let is_synced = |found: &Used| {
        split(found)
            .0
            .split(['\\', '/'])
            .any(|folder| fold(folder).starts_with("onedrive - "))
    };
    let local = used::sources(cx)
        .filter(|found| found.route.cause == Cause::LocalFile && is_synced(found) == synced);
    for group in used::grouped(local, |found| fold(split(found).0)) {
        let folder = split(group.first()).0;
        let files: Vec<&str> = group
            .members
            .iter()
            .filter_map(|found| split(found).1)
            .collect();
        let subject = match files.len() {
            0 => format!("The folder {folder} is"),
            count => format!(
                "{} in {folder} {}",
                list(files, 3),
                if count == 1 { "is" } else { "are" }
            ),
        };
        let finding = group.report(
            cx,
            out,
            format!("{subject} {predicament}. {}", group.consequence(cx)),
        );
        if gateway != Some(GatewayKind::None) {
            used::unless_gateway(cx, finding).at_most(Severity::Warning);
        } else if synced && group.first().calls().any(|call| call.taken) {
            used::unless_no_refresh(cx, finding.severity(Severity::Error), group.tables());
        }
    }
}

/// The folder, and the file's name unless the source is the folder itself.
fn split<'a>(found: &Used<'a>) -> (&'a str, Option<&'a str>) {
    let path = found.source.location.address.trim_end_matches(['\\', '/']);
    match path
        .rsplit_once(['\\', '/'])
        .filter(|_| !found.source.function.starts_with("Folder."))
    {
        Some((folder, file)) => (folder, Some(file)),
        None => (path, None),
    }
}
