use super::used::{self, Used};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::service::connectors::Trait;
use crate::service::facts::FACTS;

pub(super) const CHECK: Check = Check {
    id: "odbc-driver-retiring",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Bundled ODBC driver is being withdrawn",
    finds: "A connector that is moving from ODBC to ADBC, where the query asks for the old driver or does \
        not say which.",
    why: "Queries that do not choose will be switched for you, and the old driver will then be removed. \
        Results and types can differ.",
    fix: "Add Implementation=\"2.0\" to the options of the call, and test a refresh.",
    sources: &["https://learn.microsoft.com/power-query/transition-to-adbc"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let asks_for = |found: &Used, version| {
        found
            .calls()
            .any(|call| call.implementation.as_deref() == version)
    };
    let moving = used::sources(cx).filter(|found| {
        found.has(Trait::OdbcToAdbc) && (asks_for(found, Some("1.0")) || asks_for(found, None))
    });
    for group in used::grouped(moving, |found| {
        format!("{}{}", found.server(), asks_for(found, Some("1.0")))
    }) {
        let (choice, ceiling) = match asks_for(group.first(), Some("1.0")) {
            true => ("asks for the old ODBC driver", Severity::Warning),
            false => (
                "does not choose a driver, and will be moved off the old ODBC one",
                Severity::Info,
            ),
        };
        let end = &FACTS.odbc_drivers_end.value;
        let message = format!(
            "The call to {} {choice}. As of {}, its end is planned for {end}.",
            group.names(),
            FACTS.as_of
        );
        group.report(cx, out, message).at_most(ceiling);
    }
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
