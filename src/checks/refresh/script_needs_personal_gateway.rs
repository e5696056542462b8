use super::grading;
use super::source_group::group_by;
use super::used::{self, UsedSource};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::GatewayKind;
use crate::service::connectors::Trait;

pub(super) const CHECK: Check = Check {
    id: "script-needs-personal-gateway",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Script needs a personal gateway",
    finds: "A query that runs a Python or R script, when the gateway is not a personal one.",
    why: "The service runs such steps only through a personal gateway, on a computer that has the \
        language installed.",
    fix: "Move the script upstream of Power BI, or refresh through a personal gateway.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/power-bi-data-sources",
        "https://learn.microsoft.com/power-bi/connect-data/desktop-python-in-query-editor",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    if cx.config.profile.gateway == Some(GatewayKind::Personal) {
        return;
    }

    let scripts = used::sources(cx).filter(|source| source.has(Trait::PersonalGatewayOnly));
    for group in group_by(scripts, UsedSource::server_key) {
        let function = &group.first().source.function;
        let message = format!(
            "{function} runs only through a personal gateway. {}",
            group.consequence(cx)
        );
        grading::ask_about_gateway(cx, group.report(cx, out, message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn only_a_personal_gateway_will_do() {
        let file = loading(&format!(
            r#"Python.Execute("x = dataset", [dataset = {ORDERS}])"#
        ));
        file.assert_fires(&CHECK, Severity::Warning, "Python.Execute");
        file.clone()
            .profile("gateway = 'standard'")
            .assert_fires(&CHECK, Severity::Error, "Sales");
        file.profile("gateway = 'personal'").assert_silent(&CHECK);
    }
}
