use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::identifier::split_words;
use crate::model::{Column, ColumnId, DataType, QueryId, VisualId};
use crate::syntax::dax::Expr;
use crate::syntax::m;
use crate::text::{count, same_name};
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    id: "month-name-unsorted",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Report],
    title: "Months or weekdays in alphabetical order",
    finds: "A text column of month or weekday names that is on an axis or in a slicer, and has no sort-by \
            column.",
    why: "April comes before January, and Friday before Monday.",
    fix: "Select the column, choose Sort by column, and pick the month's or the day's number.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

const AXES: [&str; 4] = ["Category", "Axis", "Rows", "Columns"];
/// Twelve months and a blank.
const MOST_NAMES: u64 = 13;

fn run(cx: &Context, out: &mut Findings) {
    let mut shown: BTreeMap<ColumnId, Vec<VisualId>> = BTreeMap::new();
    for (id, visual) in cx.visuals() {
        for (reference, column) in super::well_columns(cx, id) {
            let on_axis = visual.is_slicer()
                || AXES
                    .iter()
                    .any(|axis| reference.detail.eq_ignore_ascii_case(axis));
            let Column {
                data_type, sort_by, ..
            } = &cx.workspace[column];
            if on_axis
                && reference.aggregation.is_none()
                && *data_type == DataType::String
                && sort_by.is_none()
            {
                shown.entry(column).or_default().push(id);
            }
        }
    }
    for (id, visuals) in shown {
        let column = &cx.workspace[id];
        let few = column
            .size
            .as_ref()
            .and_then(|size| size.cardinality)
            .is_none_or(|values| values <= MOST_NAMES);
        let (holds, severity) = match format_of(cx, id) {
            Some(format) if format.starts_with("mmm") || format.starts_with("ddd") => {
                ("holds", Severity::Warning)
            }
            None if is_named_in_m(cx, id) => ("holds", Severity::Warning),
            None if few && is_named_so(&column.name) => ("seems to hold", Severity::Info),
            _ => continue,
        };
        let message = format!(
            "{} {holds} names of months or weekdays, and has no sort-by column. It is shown in {}.",
            cx.label(id),
            count(visuals.len(), "visual")
        );
        out.add(id, message).also(visuals).severity(severity);
    }
}

/// The pattern, in lower case, of the `FORMAT` call that makes a column.
fn format_of(cx: &Context, id: ColumnId) -> Option<String> {
    let is_name = |expr: Expr| {
        expr.string()
            .is_some_and(|name| same_name(&name, &cx.workspace[id].name))
    };
    let own = cx
        .lineage
        .dax
        .of(id)
        .iter()
        .map(|formula| formula.value(formula.root()));
    let in_table = cx.lineage.dax.of(id.table).iter().flat_map(|formula| {
        let calls = formula.calls(&["ADDCOLUMNS", "SELECTCOLUMNS", "ROW"]);
        calls
            .filter_map(|call| call.children().skip_while(|it| !is_name(*it)).nth(1))
            .map(|it| formula.value(it))
    });
    Some(
        own.chain(in_table)
            .find(|value| value.is_call(&["FORMAT"]))?
            .child(1)?
            .string()?
            .to_lowercase(),
    )
}

/// Whether its table's query adds it as nothing but the name of a month or a weekday.
fn is_named_in_m(cx: &Context, id: ColumnId) -> bool {
    let name = cx.workspace[id].source_column.as_str();
    let queries = cx
        .workspace
        .partitions(id.table)
        .filter_map(|(id, _)| cx.lineage.m.query(QueryId::Partition(id)));
    queries.filter_map(|query| query.tree.as_ref()).any(|tree| {
        tree.nodes().any(|(node, _)| match tree.call(node) {
            Some(("Table.AddColumn", &[_, new, function, ..])) if tree.text(new) == Some(name) => {
                let m::Expr::Function { body, .. } = &tree[function] else {
                    return false;
                };
                matches!(
                    tree.call(*body),
                    Some(("Date.MonthName" | "Date.DayOfWeekName", _))
                )
            }
            _ => false,
        })
    })
}

fn is_named_so(name: &str) -> bool {
    let mut words = split_words(name);
    words.retain(|word| {
        ![
            "short", "long", "full", "abbr", "calendar", "fiscal", "english", "of",
        ]
        .contains(&word.as_str())
    });
    [
        "month",
        "monthname",
        "weekday",
        "weekdayname",
        "dayname",
        "dayweek",
        "dayweekname",
        "daynameweek",
    ]
    .contains(&words.concat().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn sliced(fixture: Fixture) -> Fixture {
        fixture
            .table("Days", &["Month"])
            .visual("slicer", &["Days[Month]"])
    }

    #[test]
    fn its_dax_makes_it_certain_and_its_name_only_likely() {
        sliced(Fixture::new()).assert_fires(&CHECK, Severity::Info, "seems to hold");
        let made = Fixture::new().calculated_table(
            "Days",
            r#"ADDCOLUMNS(CALENDAR(1, 9), "Month", FORMAT([Date], "MMM"))"#,
            &["Month"],
        );
        sliced(made).assert_fires(&CHECK, Severity::Warning, "Days[Month] holds");
    }

    #[test]
    fn sorted_numbered_and_unshown_columns_pass() {
        sliced(Fixture::new().edit_column("Days[Month]", |it| it.sort_by = Some("No".into())))
            .assert_silent(&CHECK);
        sliced(Fixture::new().calculated_column("Days[Month]", r#"FORMAT(1, "yyyy-MM")"#))
            .assert_silent(&CHECK);
        Fixture::new()
            .table("Days", &["Month"])
            .card("Days[Month]")
            .assert_silent(&CHECK);
    }

    #[test]
    fn its_query_makes_it_certain_too() {
        let added = |value: &str| {
            let query =
                format!(r#"Table.AddColumn(#table({{"On"}}, {{}}), "Month", each {value})"#);
            sliced(Fixture::new().query("Days", &query))
        };
        added("Date.MonthName([On])").assert_fires(&CHECK, Severity::Warning, "Days[Month] holds");
        added(r#""1 " & Date.MonthName([On])"#).assert_fires(
            &CHECK,
            Severity::Info,
            "seems to hold",
        );
    }
}
