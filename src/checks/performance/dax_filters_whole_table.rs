use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::Formula;
use crate::model::{ColumnId, Object, TableId};
use crate::syntax::dax::{Expr, Syntax};

pub(super) const CHECK: Check = Check {
    id: "dax-filters-whole-table",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "FILTER over a whole table",
    finds: "A filter argument of CALCULATE or CALCULATETABLE that runs FILTER over a whole table \
        to test one of its columns.",
    why: "The engine goes through the table row by row, where a filter on the column would only \
        look at its values.",
    fix: "Write the test itself as the argument, inside KEEPFILTERS to keep the same meaning.",
    sources: &[
        "https://learn.microsoft.com/dax/best-practices/dax-avoid-avoid-filter-as-filter-argument",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for formula in cx.formulas() {
        // Calculated columns and tables are evaluated at refresh, not while a reader waits.
        let owner = formula.site.owner;
        if matches!(owner, Object::Column(_) | Object::Table(_)) {
            continue;
        }

        let first_costly = formula
            .calls(&["CALCULATE", "CALCULATETABLE"])
            .flat_map(|call| call.children().skip(1))
            .filter_map(|filter| Some((filter, tested_column(formula, filter)?)))
            .find(|(_, column)| !is_small(cx, column.table));
        if let Some((filter, column)) = first_costly {
            let message = format!(
                "{} filters all of {} to test {}.",
                cx.label(owner),
                cx.label(column.table),
                cx.label(column)
            );
            out.add(owner, message).at(formula.site, filter.span());
        }
    }
}

fn is_small(cx: &Context, table: TableId) -> bool {
    let limit = cx.config.thresholds.small_table_rows;
    cx.workspace[table].rows.is_some_and(|rows| rows <= limit)
}

/// The one column that `FILTER(Table, test)` tests, if the test reads nothing else of the model.
fn tested_column(formula: &Formula, filter: Expr) -> Option<ColumnId> {
    if !filter.is_call(&["FILTER"]) {
        return None;
    }
    let table = formula.target(filter.child(0)?)?;
    let test = filter.child(1)?;

    let mut fields = test
        .descendants()
        .filter(|expr| expr.syntax() == Syntax::Field)
        .map(|field| formula.target(field));
    let Object::Column(column) = fields.next()?? else {
        return None;
    };
    let is_only_field = fields.all(|field| field == Some(column.into()));

    // A function that is given the column, such as `MAX`, may read more than the current row.
    let passes_object_to_call = test
        .descendants()
        .filter(|expr| expr.syntax() == Syntax::Call)
        .flat_map(Expr::children)
        .any(|argument| formula.target(argument).is_some());

    (is_only_field && !passes_object_to_call && table == column.table.into()).then_some(column)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn filtered(filter: &str) -> Fixture {
        Fixture::new()
            .table("Sales", &["Qty"])
            .measure("Sales[N]", "1")
            .measure("Sales[M]", &format!("CALCULATE([N], {filter})"))
    }

    #[test]
    fn only_a_plain_test_on_a_table_that_is_not_small_counts() {
        filtered("FILTER(Sales, Sales[Qty] > 1)").assert_fires(
            &CHECK,
            Severity::Info,
            "to test Sales[Qty]",
        );
        filtered("FILTER(Sales, Sales[Qty] > 1)")
            .edit_table("Sales", |table| table.rows = Some(9))
            .assert_silent(&CHECK);
        for filter in [
            "FILTER(Sales, [Qty] > [N])",
            "FILTER(ALL(Sales), [Qty] > 1)",
            "FILTER(Sales, [Qty] = MAX([Qty]))",
        ] {
            filtered(filter).assert_silent(&CHECK);
        }
    }
}
