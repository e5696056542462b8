use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::{DATE_SETS, Formula};
use crate::model::{ColumnId, DataType, Object, TableId};
use crate::text::count;
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    id: "date-table-unmarked",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Date table that is not marked",
    finds: "Time intelligence over a table that is not marked as a date table, and is related by something \
            other than its date.",
    why: "DAX then leaves the table's other filters in place, so year-to-date and last-year figures are wrong \
          without any error.",
    fix: "Select the table in Power BI Desktop and choose Mark as date table.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
        "https://learn.microsoft.com/power-bi/transform-model/desktop-date-tables",
    ],
    run,
};

/// These take the dates as their second argument.
const TOTALS: &[&str] = &[
    "TOTALMTD",
    "TOTALQTD",
    "TOTALYTD",
    "OPENINGBALANCEMONTH",
    "OPENINGBALANCEQUARTER",
    "OPENINGBALANCEYEAR",
    "CLOSINGBALANCEMONTH",
    "CLOSINGBALANCEQUARTER",
    "CLOSINGBALANCEYEAR",
];

fn run(cx: &Context, out: &mut Findings) {
    let mut users: BTreeMap<ColumnId, Vec<Object>> = BTreeMap::new();
    for formula in cx
        .formulas()
        .filter(|it| !matches!(it.site.owner, Object::Column(_) | Object::Table(_)))
    {
        let dates = formula.calls(DATE_SETS).filter_map(|call| call.child(0));
        let dates = dates.chain(formula.calls(TOTALS).filter_map(|call| call.child(1)));
        for date in dates {
            if let Some(Object::Column(column)) = formula.target(date)
                && needs_mark(cx, column)
            {
                let known = users.entry(column).or_default();
                if known.last() != Some(&formula.site.owner) && !clears(formula, column.table) {
                    known.push(formula.site.owner);
                }
            }
        }
    }
    for (column, users) in users.into_iter().filter(|(_, users)| !users.is_empty()) {
        let message = format!(
            "{} is not marked as a date table, but time intelligence reads {} in {}.",
            cx.label(column.table),
            cx.label(column),
            count(users.len(), "expression")
        );
        out.add(column.table, message)
            .also(users)
            .key(&cx.workspace[column].name);
    }
}

/// DAX clears the table's filters by itself where the table is marked, or is related by a date.
fn needs_mark(cx: &Context, column: ColumnId) -> bool {
    let (ws, joins) = (cx.workspace, &cx.lineage.joins);
    let incoming = joins
        .hops(column.table)
        .iter()
        .filter_map(|hop| joins.get(hop.id))
        .filter(|join| join.to.table == column.table);
    let mut keys = incoming.map(|join| ws[join.to].data_type).peekable();
    !ws[column.table].data_category.eq_ignore_ascii_case("time")
        && cx
            .lineage
            .joins
            .hops(column.table)
            .iter()
            .all(|hop| hop.filters)
        && keys.peek().is_some()
        && keys.all(|key| !matches!(key, DataType::DateTime | DataType::Unknown))
}

/// Whether the author clears the table's filters by hand.
fn clears(formula: &Formula, table: TableId) -> bool {
    formula.calls(&["ALL", "REMOVEFILTERS"]).any(|call| {
        call.children()
            .any(|it| formula.target(it) == Some(table.into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn year_to_date(dax: &str) -> Fixture {
        Fixture::new()
            .relationship("Sales[Day]", "Days[Key]")
            .table("Days", &["Date"])
            .measure("Sales[YTD]", dax)
    }

    #[test]
    fn a_mark_a_date_key_or_a_cleared_filter_settles_it() {
        let plain = || year_to_date("TOTALYTD(1, Days[Date])");
        plain().assert_fires(
            &CHECK,
            Severity::Warning,
            "reads Days[Date] in 1 expression",
        );
        plain()
            .edit_table("Days", |table| table.data_category = "Time".into())
            .assert_silent(&CHECK);
        plain()
            .edit_column("Days[Key]", |column| column.data_type = DataType::DateTime)
            .assert_silent(&CHECK);
        year_to_date("CALCULATE(1, DATESYTD(Days[Date]), ALL(Days))").assert_silent(&CHECK);
    }
}
