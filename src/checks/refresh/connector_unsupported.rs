use super::source_group::group_by;
use super::used::{self, UsedSource};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::service::connectors::Trait;

pub(super) const CHECK: Check = Check {
    id: "connector-unsupported",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Connector is retired or cannot refresh",
    finds: "A connector that Microsoft has retired or deprecated, or lists as not refreshable in \
        the service.",
    why: "A retired connector may go on working for a while, but it gets no fixes and can be \
        removed.",
    fix: "Move to the connector that replaces it.",
    sources: &[
        "https://learn.microsoft.com/power-query/connectors/connector-end-of-support",
        "https://learn.microsoft.com/power-bi/connect-data/power-bi-data-sources",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let unsupported = used::sources(cx).filter(|source| status(source).is_some());
    for group in group_by(unsupported, UsedSource::connector_key) {
        let message = format!(
            "The {} connector, which feeds {}, {}.",
            group.first().source.connector_name(),
            group.table_names(cx),
            status(group.first()).unwrap_or_default()
        );
        group.report(cx, out, message);
    }
}

/// What is wrong with its connector, as a predicate: "is deprecated".
fn status(used: &UsedSource) -> Option<String> {
    match used.source.connector?.end_of_life() {
        Some((state, Some(date))) => Some(format!("was {state} as of {date}")),
        Some((state, None)) => Some(format!("is {state}")),
        None if used.has(Trait::NotRefreshable) => {
            Some("cannot be refreshed in the service".into())
        }
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn the_date_is_given() {
        loading("Stripe.Tables()").assert_fires(
            &CHECK,
            Severity::Warning,
            "retired as of 2021-04-08",
        );
        loading(r#"Hdfs.Files("nn01")"#).assert_fires(
            &CHECK,
            Severity::Warning,
            "cannot be refreshed",
        );
        loading(ORDERS)
            .shared_query("Old", "Stripe.Tables()")
            .assert_silent(&CHECK);
    }
}
