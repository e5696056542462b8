use std::collections::{BTreeMap, BTreeSet};

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Cardinality, SourceId, StorageMode, TableId};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "dimension-not-dual",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Queries],
    title: "Import table that could be Dual",
    finds: "An Import table on the one side of a DirectQuery or hybrid table from the same source.",
    why: "Power BI cannot ask the source to join the two, so it sends long lists of keys with each \
        query.",
    fix: "Change the table's storage mode to Dual.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-troubleshoot",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut sources: BTreeMap<TableId, Vec<SourceId>> = BTreeMap::new();
    for (id, source) in cx.sources() {
        for table in &source.tables {
            sources.entry(*table).or_default().push(id);
        }
    }
    let only_source = |table| match sources.get(&table)?[..] {
        [only] => Some(only),
        _ => None,
    };

    let mut facts_by_dimension: BTreeMap<TableId, BTreeSet<TableId>> = BTreeMap::new();
    for join in cx.joins() {
        let fact = join.from.table;
        let dimension = join.to.table;
        if cx.workspace[join.id].cardinality == Cardinality::ManyToOne
            && cx.workspace[dimension].mode() == Some(StorageMode::Import)
            && queries_own_source(cx, fact)
            && only_source(dimension).is_some_and(|source| only_source(fact) == Some(source))
        {
            facts_by_dimension
                .entry(dimension)
                .or_default()
                .insert(fact);
        }
    }

    for (dimension, facts) in facts_by_dimension {
        let message = format!(
            "{} is imported, but filters {}, read directly from the same source.",
            cx.label(dimension),
            list(facts.iter().map(|fact| cx.label(*fact)), 3)
        );
        out.add(dimension, message).also(facts);
    }
}

/// Whether it is DirectQuery or hybrid, and not on another model, whose tables cannot be Dual.
fn queries_own_source(cx: &Context, id: TableId) -> bool {
    let table = &cx.workspace[id];
    let is_direct_query = table
        .partitions
        .iter()
        .any(|partition| partition.mode == StorageMode::DirectQuery);
    let is_hybrid = table
        .refresh_policy
        .as_ref()
        .is_some_and(|policy| policy.hybrid);
    (is_direct_query || is_hybrid) && cx.lineage.m.remote_model(id).is_none()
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
