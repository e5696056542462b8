use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{ColumnKind, DataType, StorageMode, Table, TableId};
use crate::text::thousands;

pub(super) const CHECK: Check = Check {
    id: "large-table-full-refresh",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Sizes],
    title: "Large table reloaded whole",
    finds: "A very large Import table with one partition, no refresh policy, and a date to divide \
        it by.",
    why: "Every refresh reads all its rows again, which loads the source and may run past the time \
        limit.",
    fix: "Set up incremental refresh on the table.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-overview",
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, table) in cx.tables() {
        if let Some(rows) = table.rows
            && rows > cx.config.thresholds.large_table_rows
            && is_reloaded_whole(table)
            && has_date(cx, id)
        {
            let message = format!(
                "Each refresh reloads all {} rows of {}.",
                thousands(rows),
                table.name
            );
            out.add(id, message);
        }
    }
}

fn is_reloaded_whole(table: &Table) -> bool {
    table.mode() == Some(StorageMode::Import)
        && !table.is_calculated()
        && table.partitions.len() == 1
        && table.refresh_policy.is_none()
        && !table.excluded_from_refresh
}

/// Whether it loads a date, or looks one up in a date table.
fn has_date(cx: &Context, table: TableId) -> bool {
    let columns = &cx.workspace[table].columns;
    let hops = cx.lineage.joins.hops(table);
    columns
        .iter()
        .any(|column| column.kind == ColumnKind::Data && column.data_type == DataType::DateTime)
        || hops
            .iter()
            .any(|hop| hop.looks_up && cx.workspace[hop.other].data_category == "Time")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::RefreshPolicy;

    #[test]
    fn it_needs_a_date_and_no_policy() {
        let large = Fixture::new()
            .sized("Sales[Day]", 1)
            .edit_table("Sales", |table| table.rows = Some(30_000_000));
        large.assert_silent(&CHECK);
        let dated = large.edit_column("Sales[Day]", |column| column.data_type = DataType::DateTime);
        dated.assert_fires(&CHECK, Severity::Info, "30,000,000 rows");
        dated
            .edit_table("Sales", |table| {
                table.refresh_policy = Some(RefreshPolicy::default())
            })
            .assert_silent(&CHECK);
    }
}
