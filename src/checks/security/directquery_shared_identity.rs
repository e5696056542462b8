use std::collections::BTreeSet;

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{StorageMode, TableId};
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "directquery-shared-identity",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Queries],
    title: "Everyone reads the source as one account",
    finds: "A model with DirectQuery tables and no roles.",
    why: "Unless single sign-on is on, each reader's queries run as the one account stored in the \
        service, so the source's own permissions do not tell readers apart.",
    fix: "Turn on single sign-on for the connection, or add row-level security. If it is on \
        already, say so in a [[host]] table of preflight.toml.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/desktop-use-directquery"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    if !model.roles.is_empty() || model.partial {
        return;
    }

    let with_sign_on = single_sign_on_tables(cx);
    let mut shared = Vec::new();
    for (table_id, table) in cx.tables() {
        let is_direct_query = table
            .partitions
            .iter()
            .any(|partition| partition.mode == StorageMode::DirectQuery);

        // Another semantic model always knows who is asking.
        let knows_reader =
            with_sign_on.contains(&table_id) || cx.lineage.m.remote_model(table_id).is_some();
        if is_direct_query && !knows_reader {
            shared.push(table_id);
        }
    }

    if !shared.is_empty() {
        let message = format!(
            "{} has {} and no roles. Without single sign-on, every reader sees all that the stored \
             account can.",
            model.name,
            count(shared.len(), "DirectQuery table")
        );
        out.add(id, message).also(shared);
    }
}

/// The tables that read a host for which the configuration says that single sign-on is on.
fn single_sign_on_tables(cx: &Context) -> BTreeSet<TableId> {
    let mut tables = BTreeSet::new();
    for (_, source) in cx.sources() {
        if let Some(host) = source.location.host()
            && cx.config.single_sign_on(&host) == Some(true)
        {
            tables.extend(&source.tables);
        }
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn direct(m: &str) -> Fixture {
        Fixture::new()
            .table("Sales", &["Id"])
            .query("Sales", m)
            .mode("Sales", StorageMode::DirectQuery)
    }

    #[test]
    fn a_role_or_single_sign_on_tells_readers_apart() {
        let sql = || direct(r#"Sql.Database("sql01", "shop"){[Item = "Sales"]}[Data]"#);
        sql().assert_fires(&CHECK, Severity::Info, "1 DirectQuery table");
        sql()
            .role("R", "Sales", "Sales[Id] = 1")
            .assert_silent(&CHECK);
        sql()
            .config("[[host]]\nname = 'sql01'\nsingle-sign-on = true")
            .assert_silent(&CHECK);
    }

    #[test]
    fn another_semantic_model_knows_the_reader() {
        direct(
            r#"AnalysisServices.Database("powerbi://api.powerbi.com/v1.0/myorg/Sales", "Sales")"#,
        )
        .assert_silent(&CHECK);
    }
}
