use super::used::{self, Used};
use crate::checks::Finding;
use crate::checks::{Check, Context, Findings, Severity};
use crate::config::GatewayKind;
use crate::publish::routes::Cause;

pub(super) const CHECK: Check = Check {
    id: "source-on-localhost",
    severity: Severity::Error,
    needs: &[],
    title: "Source on this computer",
    finds: "A server or web address that means \"this computer\", such as localhost or .\\SQLEXPRESS.",
    why: "Once published, the name means the computer that runs the refresh. It works only if the \
        gateway is on the same one as the source.",
    fix: "Use the server's network name.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/refresh-data"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    used::note_unread(cx, out);
    let local = used::sources(cx).filter(|found| found.route.cause == Cause::ThisMachine);
    for group in used::grouped(local, Used::server) {
        let verb = if group.is_plural() { "are" } else { "is" };
        let message = format!(
            "{} {verb} on the author's own computer. {}",
            group.names(),
            group.consequence(cx)
        );
        grade(cx, group.report(cx, out, message));
    }
    for (report, server, _) in
        used::live_connections(cx).filter(|(.., route)| route.cause == Cause::ThisMachine)
    {
        let message = format!(
            "{} is connected live to {server}, on the author's own computer.",
            cx.label(report)
        );
        grade(cx, out.add(report, message));
    }
}

fn grade(cx: &Context, finding: &mut Finding) {
    if cx.config.profile.gateway != Some(GatewayKind::None) {
        used::unless_gateway(cx, finding).at_most(Severity::Warning);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{live, loading};

    #[test]
    fn this_machine_has_many_names() {
        for server in [r".\SQLEXPRESS", "LOCALHOST,1433", "127.0.0.1", "(local)"] {
            let file = loading(&format!(r#"Sql.Database("{server}", "shop")"#));
            file.clone()
                .profile("gateway = 'none'")
                .assert_fires(&CHECK, Severity::Error, server);
            file.profile("gateway = 'standard'")
                .assert_fires(&CHECK, Severity::Warning, server);
        }
        live("localhost:51542").assert_fires(&CHECK, Severity::Warning, "connected live");
        loading(r#"Web.Contents("https://localhost.example.com")"#).assert_silent(&CHECK);
    }
}
