//! What the checks of incremental refresh share.

use crate::checks::{Context, Findings};
use crate::lineage::m::{Query, Reach};
use crate::model::{QueryId, TableId};

/// The query that the service runs for each partition: the policy's, or else the table's own.
pub(super) fn query_of<'a>(cx: &Context<'a>, table: TableId) -> Option<&'a Query> {
    let partitions = cx
        .workspace
        .partitions(table)
        .map(|(id, _)| QueryId::Partition(id));
    std::iter::once(QueryId::Policy(table))
        .chain(partitions)
        .find_map(|id| cx.lineage.m.query(id))
}

/// Each table that has a refresh policy, with [`query_of`] it.
pub(super) fn incremental_queries<'a>(
    cx: &Context<'a>,
) -> impl Iterator<Item = (TableId, &'a Query)> {
    let tables = cx
        .tables()
        .filter(|(_, table)| table.refresh_policy.is_some());
    tables.filter_map(|(table, _)| Some((table, query_of(cx, table)?)))
}

/// Reports on a table, pointing at where its query names a bound.
pub(super) fn report(out: &mut Findings, table: TableId, query: &Query, message: String) {
    let finding = out.add(table, message);
    let Some(tree) = &query.tree else { return };

    let bound = query.references.iter().find(|reference| {
        reference.reach != Reach::Never
            && matches!(
                tree.free_name(reference.node),
                Some("RangeStart" | "RangeEnd")
            )
    });
    if let Some(bound) = bound {
        finding.at(query.id, bound.span);
    }
}
