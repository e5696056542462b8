use super::LargeShare;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::EdgeKind;
use crate::model::{Column, ColumnId, ColumnKind, DataType};
use crate::text::bytes;

pub(super) const CHECK: Check = Check {
    id: "column-too-costly",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Sizes],
    title: "Costly column",
    finds: "One column that is a large part of the model, and is a date with a time, a \
        floating-point number, nearly unique text, or calculated.",
    why: "Such columns compress badly. They bring the model nearer its size limit and slow every \
        refresh.",
    fix: "Split, round or remove the column, or compute it at the source.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/import-modeling-data-reduction"],
    run,
};

/// A column with more dates than two centuries have days must hold times too.
const MAX_DAYS: u64 = 73_050;

fn run(cx: &Context, out: &mut Findings) {
    let Some((model_id, model)) = cx.model() else {
        return;
    };
    let limits = &cx.config.thresholds;
    let large = LargeShare::of(model, limits.costly_column_percent, limits.costly_column_mb);

    for (id, column) in cx.workspace.model_columns(model_id) {
        let table = &cx.workspace[id.table];
        let size = column.bytes().unwrap_or(0);
        if table.is_auto_date() || !large.is_exceeded_by(size) {
            continue;
        }
        let Some((cause, fix)) = cause_and_fix(column, table.rows) else {
            continue;
        };

        let message = format!(
            "{} takes {} of the model's {}, and {cause}.",
            cx.label(id),
            bytes(size),
            bytes(large.model_bytes)
        );
        let fix = if is_key(cx, id) {
            "A relationship needs it: replace it with a whole-number key from the source."
        } else {
            fix
        };
        out.add(id, message).fix(fix);
    }
}

/// Whether a relationship of the author's joins on it.
fn is_key(cx: &Context, column: ColumnId) -> bool {
    cx.lineage.graph.users(column).any(|(user, edge)| {
        edge.kind == EdgeKind::Relationship && !cx.lineage.is_automatic(cx.workspace, user)
    })
}

/// Why the column is large, and what to do about it.
fn cause_and_fix(column: &Column, rows: Option<u64>) -> Option<(&'static str, &'static str)> {
    let values = column
        .size
        .as_ref()
        .and_then(|size| size.cardinality)
        .unwrap_or(0);
    let is_nearly_unique = rows.is_some_and(|rows| values > rows / 2);

    Some(match (column.data_type, column.kind) {
        (DataType::DateTime, _) if values > MAX_DAYS => (
            "holds dates with times",
            "Split it into a date and a time, or drop the time.",
        ),
        (DataType::Double, _) => (
            "holds floating-point numbers",
            "Round it, or make it a fixed decimal number.",
        ),
        (DataType::String, _) if is_nearly_unique => (
            "holds text that differs on most rows",
            "Remove it, shorten it, or split it into parts that repeat.",
        ),
        (_, ColumnKind::Calculated) => (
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
