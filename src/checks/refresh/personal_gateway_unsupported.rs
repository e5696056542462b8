use super::grading;
use super::source_group::group_by;
use super::used::{self, UsedSource};
use crate::checks::{Check, Context, Findings, Severity};
use crate::config::GatewayKind;
use crate::publish::routes::Gateway;
use crate::service::connectors::Trait;

pub(super) const CHECK: Check = Check {
    id: "personal-gateway-unsupported",
    severity: Severity::Error,
    needs: &[],
    title: "Personal gateway cannot serve this source",
    finds: "An on-premises source that is DirectQuery, live or MySQL, when the gateway is personal \
        or a script forces it to be.",
    why: "A personal gateway only imports, and does not support MySQL. A model can use just one \
        gateway.",
    fix: "Use a standard gateway, and move any Python or R steps out of the model.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/service-gateway-personal-mode",
        "https://learn.microsoft.com/power-query/connectors/mysql-database",
        "https://learn.microsoft.com/power-bi/connect-data/refresh-data",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    used::note_unread(cx, out);
    if cx.config.profile.gateway == Some(GatewayKind::Personal) {
        report_sources(cx, out, "");
        report_live_servers(cx, out);
    } else if used::sources(cx).any(|source| source.has(Trait::PersonalGatewayOnly)) {
        report_sources(cx, out, "A script ties the model to a personal gateway. ");
    }
}

fn report_sources(cx: &Context, out: &mut Findings, preface: &str) {
    let unsupported = used::sources(cx).filter(|source| needs_standard_gateway(cx, source));
    for group in group_by(unsupported, UsedSource::server_key) {
        let feature = if group.first().has(Trait::StandardGatewayOnly) {
            "this connector"
        } else {
            "DirectQuery"
        };
        let message = format!(
            "{preface}A personal gateway cannot reach {}, as it does not support {feature}.",
            group.names()
        );
        group
            .report(cx, out, message)
            .at_most(grading::max_severity(&group.first().route));
    }
}

fn needs_standard_gateway(cx: &Context, used: &UsedSource) -> bool {
    let is_direct = used
        .source
        .tables
        .iter()
        .any(|table| used::is_direct(cx, *table));
    used.route.gateway == Gateway::Required
        && !used.has(Trait::PersonalGatewayOnly)
        && (is_direct || used.has(Trait::StandardGatewayOnly))
}

fn report_live_servers(cx: &Context, out: &mut Findings) {
    for live in used::live_servers(cx) {
        if live.route.gateway == Gateway::Required {
            let message = format!(
                "A personal gateway cannot serve the live connection of {} to {}.",
                cx.label(live.report),
                live.server
            );
            out.add(live.report, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, live, loading};
    use crate::model::StorageMode;

    #[test]
    fn a_personal_gateway_only_imports() {
        let import = loading(r#"Sql.Database("sql01", "shop")"#);
        let direct = import.clone().mode("Sales", StorageMode::DirectQuery);
        direct.clone().profile("gateway = 'personal'").assert_fires(
            &CHECK,
            Severity::Error,
            "DirectQuery",
        );
        direct.query("Scores", r#"R.Execute("x")"#).assert_fires(
            &CHECK,
            Severity::Error,
            "A script ties",
        );
        live("olap01").profile("gateway = 'personal'").assert_fires(
            &CHECK,
            Severity::Error,
            "live connection",
        );
        import.profile("gateway = 'personal'").assert_silent(&CHECK);
        loading(ORDERS)
            .mode("Sales", StorageMode::DirectQuery)
            .profile("gateway = 'personal'")
            .assert_silent(&CHECK);
    }
}
