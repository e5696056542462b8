use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Cardinality, SourceId, StorageMode, TableId};
use crate::text::list;
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    id: "dimension-not-dual",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Queries],
    title: "Import table that could be Dual",
    finds: "An Import table on the one side of a DirectQuery or hybrid table from the same source.",
    why: "Power BI cannot ask the source to join the two, so it sends long lists of keys with each query.",
    fix: "Change the table's storage mode to Dual.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-troubleshoot",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    let mut sources: BTreeMap<TableId, Vec<SourceId>> = BTreeMap::new();
    for (id, source) in cx.sources() {
        source
            .tables
            .iter()
            .for_each(|table| sources.entry(*table).or_default().push(id));
    }
    let mut facts: BTreeMap<TableId, Vec<TableId>> = BTreeMap::new();
    for join in cx
        .joins()
        .iter()
        .filter(|join| ws[join.id].cardinality == Cardinality::ManyToOne)
    {
        let (many, one) = (join.from.table, join.to.table);
        let queries = ws[many]
            .partitions
            .iter()
            .any(|partition| partition.mode == StorageMode::DirectQuery)
            || ws[many]
                .refresh_policy
                .as_ref()
                .is_some_and(|policy| policy.hybrid);
        let same_source = sources
            .get(&one)
            .is_some_and(|own| own.len() == 1 && sources.get(&many) == Some(own));
        // A table of another model cannot be Dual.
        if queries
            && same_source
            && ws[one].mode() == Some(StorageMode::Import)
            && cx.lineage.m.remote_model(many).is_none()
        {
            facts.entry(one).or_default().push(many);
        }
    }
    for (table, mut facts) in facts {
        facts.sort();
        facts.dedup();
        let names = list(facts.iter().map(|fact| &ws[*fact].name), 3);
        out.add(
            table,
            format!(
                "{} is imported, but filters {names}, read directly from the same source.",
                ws[table].name
            ),
        )
        .also(facts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn star(server: &str) -> Fixture {
        let read = |server: &str, item: &str| {
            format!(r#"Sql.Database("{server}", "shop"){{[Schema = "s", Item = "{item}"]}}[Data]"#)
        };
        let related = Fixture::new()
            .relationship("Sales[Key]", "Item[Key]")
            .mode("Sales", StorageMode::DirectQuery);
        related
            .query("Sales", &read("dw", "sales"))
            .query("Item", &read(server, "item"))
    }

    #[test]
    fn only_an_import_table_of_the_same_source_counts() {
        star("dw").assert_subjects(&CHECK, &["Item"]);
        star("other").assert_silent(&CHECK);
        star("dw")
            .mode("Item", StorageMode::Dual)
            .assert_silent(&CHECK);
    }
}
