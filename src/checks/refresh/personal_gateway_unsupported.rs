use super::used::{self, Used};
use crate::checks::{Check, Context, Findings, Severity};
use crate::config::GatewayKind;
use crate::publish::routes::Gateway;
use crate::service::connectors::Trait;

pub(super) const CHECK: Check = Check {
    id: "personal-gateway-unsupported",
    severity: Severity::Error,
    needs: &[],
    title: "Personal gateway cannot serve this source",
    finds: "An on-premises source that is DirectQuery, live or MySQL, when the gateway is personal or a \
        script forces it to be.",
    why: "A personal gateway only imports, and does not support MySQL. A model can use just one gateway.",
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
    let is_personal = cx.config.profile.gateway == Some(GatewayKind::Personal);
    let scripts = used::sources(cx).filter(|found| found.has(Trait::PersonalGatewayOnly));
    let scripted: foldhash::HashSet<_> = scripts
        .flat_map(|found| &found.source.tables)
        .map(|table| table.model)
        .collect();
    let unsupported = used::sources(cx).filter(|found| {
        let tables = &found.source.tables;
        let is_direct = tables.iter().any(|table| used::is_direct(cx, *table));
        found.route.gateway == Gateway::Required
            && !found.has(Trait::PersonalGatewayOnly)
            && (is_direct || found.has(Trait::StandardGatewayOnly))
            && (is_personal || tables.iter().any(|table| scripted.contains(&table.model)))
    });
    for group in used::grouped(unsupported, Used::server) {
        let forced = if is_personal {
            ""
        } else {
            "A script ties the model to a personal gateway. "
        };
        let usage = if group.first().has(Trait::StandardGatewayOnly) {
            "this connector"
        } else {
            "DirectQuery"
        };
        let message = format!(
            "{forced}A personal gateway cannot reach {}, as it does not support {usage}.",
            group.names()
        );
        group
            .report(cx, out, message)
            .at_most(used::ceiling(&group.first().route));
    }
    for (report, server, route) in used::live_connections(cx) {
        if is_personal && route.gateway == Gateway::Required {
            let name = cx.label(report);
            out.add(
                report,
                format!(
                    "A personal gateway cannot serve the live connection of {name} to {server}."
                ),
            );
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
