use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::used;
use crate::model::{SourceId, TableId};
use crate::publish::routes::{Cause, Gateway};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "cloud-source-via-gateway",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Cloud source goes through the gateway",
    finds: "A table whose query combines a cloud source with one that needs a gateway.",
    why: "The whole query then runs on the gateway, and fails unless the gateway may reach the cloud \
        source too.",
    fix: "Add the cloud source to the gateway, or allow users' cloud sources in the gateway's settings.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/refresh-data"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let sources: BTreeMap<SourceId, _> = used::sources(cx).map(|found| (found.id, found)).collect();
    // For each cloud server: its first source, a source that brings in the gateway, and the tables.
    let mut mixed: BTreeMap<String, (SourceId, SourceId, BTreeSet<TableId>)> = BTreeMap::new();
    for query in cx.queries() {
        let read = query.sources.iter().filter_map(|id| sources.get(id));
        let private = read.clone().find(|found| {
            found.route.gateway == Gateway::Required && found.route.cause != Cause::Script
        });
        let Some(private) = private else { continue };
        for cloud in read.filter(|found| found.route.gateway == Gateway::NotRequired) {
            mixed
                .entry(cloud.server())
                .or_insert((cloud.id, private.id, BTreeSet::new()))
                .2
                .extend(query.id.table());
        }
    }
    for (cloud, private, tables) in mixed.into_values() {
        let message = format!(
            "{} is combined with {} in {}, so the service must reach it through the gateway too.",
            cx.label(cloud),
            cx.label(private),
            list(tables.iter().map(|table| cx.label(*table)), 3)
        );
        used::unless_no_refresh(cx, out.add(cloud, message), tables.iter().copied()).also(tables);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn one_query_counts_but_separate_tables_do_not() {
        let separate = loading(ORDERS).query(
            "Stock",
            r#"Sql.Database("sql01", "erp"){[Item="stock"]}[Data]"#,
        );
        separate.assert_silent(&CHECK);
        separate
            .query("Both", "Table.Combine({Sales, Stock})")
            .assert_fires(&CHECK, Severity::Warning, "sql01 / erp in Both");
    }
}
