use super::source_group::group_by;
use super::used::{self, UsedSource};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::service::connectors::Trait;
use crate::service::facts::FACTS;

pub(super) const CHECK: Check = Check {
    id: "odbc-driver-retiring",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Bundled ODBC driver is being withdrawn",
    finds: "A connector that is moving from ODBC to ADBC, where the query asks for the old driver \
        or does not say which.",
    why: "Queries that do not choose will be switched for you, and the old driver will then be \
        removed. Results and types can differ.",
    fix: "Add Implementation=\"2.0\" to the options of the call, and test a refresh.",
    sources: &["https://learn.microsoft.com/power-query/transition-to-adbc"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let affected = used::sources(cx).filter(|source| {
        source.has(Trait::OdbcToAdbc) && (asks_for_odbc(source) || leaves_driver_open(source))
    });
    let key = |source: &UsedSource| format!("{}{}", source.server_key(), asks_for_odbc(source));

    for group in group_by(affected, key) {
        let (choice, ceiling) = if asks_for_odbc(group.first()) {
            ("asks for the old ODBC driver", Severity::Warning)
        } else {
            (
                "does not choose a driver, and will be moved off the old ODBC one",
                Severity::Info,
            )
        };
        let message = format!(
            "The call to {} {choice}. As of {}, its end is planned for {}.",
            group.names(),
            FACTS.as_of,
            FACTS.odbc_drivers_end.value
        );
        group.report(cx, out, message).at_most(ceiling);
    }
}

fn asks_for_odbc(source: &UsedSource) -> bool {
    source
        .calls()
        .any(|call| call.implementation.as_deref() == Some("1.0"))
}

fn leaves_driver_open(source: &UsedSource) -> bool {
    source.calls().any(|call| call.implementation.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;

    #[test]
    fn the_implementation_decides() {
        let with = |options: &str| {
            loading(&format!(
                r#"Snowflake.Databases("a.snowflakecomputing.com", "w", [{options}])"#
            ))
        };
        with(r#"Implementation = "1.0""#).assert_fires(
            &CHECK,
            Severity::Warning,
            "asks for the old",
        );
        with("").assert_fires(&CHECK, Severity::Info, "does not choose");
        with(r#"Implementation = "2.0""#).assert_silent(&CHECK);
        loading(r#"Odbc.DataSource("dsn=snow")"#).assert_silent(&CHECK);
    }
}
