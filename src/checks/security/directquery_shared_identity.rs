use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::BTreeSet;

use crate::model::{StorageMode, TableId};
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "directquery-shared-identity",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Queries],
    title: "Everyone reads the source as one account",
    finds: "A model with DirectQuery tables and no roles.",
    why: "Unless single sign-on is on, each reader's queries run as the one account stored in the service, \
        so the source's own permissions do not tell readers apart.",
    fix: "Turn on single sign-on for the connection, or add row-level security. If it is on already, say \
        so in a [[host]] table of preflight.toml.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/desktop-use-directquery"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let signs_in =
        |host: Option<String>| host.and_then(|host| cx.config.single_sign_on(&host)) == Some(true);
    let sources = cx
        .sources()
        .filter(|(_, source)| signs_in(source.location.host()));
    let personal: BTreeSet<TableId> = sources
        .flat_map(|(_, source)| source.tables.iter().copied())
        .collect();
    for (id, model) in cx
        .models()
        .filter(|(_, model)| model.roles.is_empty() && !model.partial)
    {
        let tables: Vec<TableId> = cx
            .workspace
            .tables(id)
            .filter(|(_, table)| {
                table
                    .partitions
                    .iter()
                    .any(|partition| partition.mode == StorageMode::DirectQuery)
            })
            .map(|(table, _)| table)
            // Another semantic model always knows who is asking.
            .filter(|table| {
                !personal.contains(table) && cx.lineage.m.remote_model(*table).is_none()
            })
            .collect();
        if !tables.is_empty() {
            let message = format!(
                "{} has {} and no roles. Without single sign-on, every reader sees all that the stored account can.",
                model.name,
                count(tables.len(), "DirectQuery table")
            );
            out.add(id, message).also(tables);
        }
    }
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
