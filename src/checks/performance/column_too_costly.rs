use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::EdgeKind;
use crate::model::{Column, ColumnKind, DataType};
use crate::text::bytes;

pub(super) const CHECK: Check = Check {
    id: "column-too-costly",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Sizes],
    title: "Costly column",
    finds: "One column that is a large part of the model, and is a date with a time, a floating-point number, \
            nearly unique text, or calculated.",
    why: "Such columns compress badly. They bring the model nearer its size limit and slow every refresh.",
    fix: "Split, round or remove the column, or compute it at the source.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/import-modeling-data-reduction"],
    run,
};

/// A column with more dates than two centuries have days must hold times too.
const MOST_DAYS: u64 = 73_050;

fn run(cx: &Context, out: &mut Findings) {
    let (ws, limits) = (cx.workspace, &cx.config.thresholds);
    for (model, found) in cx.models() {
        let total = super::model_bytes(found);
        for (id, column) in ws
            .model_columns(model)
            .filter(|(id, _)| !ws[id.table].is_auto_date())
        {
            let size = column.bytes().unwrap_or(0);
            if super::is_large(
                size,
                total,
                limits.costly_column_percent,
                limits.costly_column_mb,
            ) && let Some((cause, fix)) = cause(column, ws[id.table].rows)
            {
                let is_key = cx.lineage.graph.users(id).any(|(user, edge)| {
                    edge.kind == EdgeKind::Relationship && !cx.lineage.is_automatic(ws, user)
                });
                let fix = if is_key {
                    "A relationship needs it: replace it with a whole-number key from the source."
                } else {
                    fix
                };
                out.add(
                    id,
                    format!(
                        "{} takes {} of the model's {}, and {cause}.",
                        cx.label(id),
                        bytes(size),
                        bytes(total)
                    ),
                )
                .fix(fix);
            }
        }
    }
}

/// Why the column is large, and what to do about it.
fn cause(column: &Column, rows: Option<u64>) -> Option<(&'static str, &'static str)> {
    let values = column
        .size
        .as_ref()
        .and_then(|size| size.cardinality)
        .unwrap_or(0);
    Some(match column.data_type {
        DataType::DateTime if values > MOST_DAYS => (
            "holds dates with times",
            "Split it into a date and a time, or drop the time.",
        ),
        DataType::Double => (
            "holds floating-point numbers",
            "Round it, or make it a fixed decimal number.",
        ),
        DataType::String if rows.is_some_and(|rows| values > rows / 2) => (
            "holds text that differs on most rows",
            "Remove it, shorten it, or split it into parts that repeat.",
        ),
        _ if column.kind == ColumnKind::Calculated => (
            "is calculated",
            "Compute it at the source, or use a measure.",
        ),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn large(data_type: DataType) -> Fixture {
        Fixture::new()
            .sized("Sales[Big]", 11 << 20)
            .edit_column("Sales[Big]", |column| column.data_type = data_type)
    }

    #[test]
    fn it_must_be_large_for_the_model_and_of_a_costly_kind() {
        large(DataType::Double).assert_fires(&CHECK, Severity::Warning, "floating-point");
        large(DataType::DateTime).assert_silent(&CHECK);
        large(DataType::Double)
            .sized("Sales[Rest]", 200 << 20)
            .assert_silent(&CHECK);
    }
}
