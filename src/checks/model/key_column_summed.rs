use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::identifier::split_words;
use crate::model::{ColumnId, Summarize, VisualId};
use crate::text::{count, list};
use std::collections::{BTreeMap, BTreeSet};

pub(super) const CHECK: Check = Check {
    id: "key-column-summed",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Key or year that is summed",
    finds: "A visible number column that is a relationship's key, or is named as an ID or a year, and is \
            summed by default. It is a warning where a visual sums it.",
    why: "Whoever drags it into a visual gets a total of IDs or years, which means nothing.",
    fix: "Set the column's summarization to Don't summarize, or hide it.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    let joined: BTreeSet<_> = cx
        .joins()
        .iter()
        .flat_map(|join| [join.from, join.to])
        .collect();
    let is_key = |id: ColumnId| {
        super::is_numeric(ws[id].data_type)
            && (joined.contains(&id) || is_named_as_key(&ws[id].name))
    };
    let mut summed: BTreeMap<ColumnId, BTreeSet<VisualId>> = BTreeMap::new();
    for (visual, _) in cx.visuals() {
        for (reference, column) in super::well_columns(cx, visual) {
            if reference.aggregation == Some(Summarize::Sum) && is_key(column) {
                summed.entry(column).or_default().insert(visual);
            }
        }
    }
    for (model, _) in cx.models() {
        let columns = ws.model_columns(model).filter(|(id, column)| {
            let sums = matches!(column.summarize_by, Summarize::Default | Summarize::Sum);
            sums && !column.hidden
                && !ws[id.table].hidden
                && !summed.contains_key(id)
                && is_key(*id)
        });
        let columns: Vec<_> = columns.map(|(id, _)| id).collect();
        // Where implicit measures are discouraged, nothing is summed by default.
        if !columns.is_empty() && !ws[model].discourage_implicit_measures {
            let names = list(columns.iter().map(|id| cx.label(*id)), 3);
            out.add(
                model,
                format!(
                    "Power BI sums {} by default: {names}.",
                    count(columns.len(), "key or year column")
                ),
            )
            .also(columns);
        }
    }
    for (column, visuals) in summed {
        let message = format!(
            "{} is a key or a year, but is summed in {}.",
            cx.label(column),
            count(visuals.len(), "visual")
        );
        out.add(column, message)
            .also(visuals)
            .severity(Severity::Warning)
            .fix("Count it or show it as it is, or take it out of the visual.");
    }
}

/// "Sales Last Year" and "Count of Order ID" are amounts.
fn is_named_as_key(name: &str) -> bool {
    const AMOUNTS: [&str; 9] = [
        "count", "distinct", "dcount", "sum", "total", "unique", "of", "per", "by",
    ];
    match &split_words(name)
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()[..]
    {
        words if words.iter().any(|word| AMOUNTS.contains(word)) => false,
        [.., "id" | "key"]
        | ["year"]
        | ["year", "number" | "no"]
        | ["calendar" | "fiscal" | "financial", "year"] => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::DataType;

    fn number(column: &str) -> Fixture {
        Fixture::new().edit_column(column, |column| column.data_type = DataType::Int64)
    }

    fn aggregated(column: &str, how: Summarize) -> Fixture {
        number(column)
            .card(column)
            .edit_visual(|visual| visual.references[0].aggregation = Some(how))
    }

    #[test]
    fn a_default_is_advice_and_a_sum_in_a_visual_is_a_warning() {
        number("Sales[OrderID]").assert_fires(&CHECK, Severity::Info, "Sales[OrderID]");
        aggregated("Sales[Year]", Summarize::Sum).assert_fires(
            &CHECK,
            Severity::Warning,
            "summed in 1 visual",
        );
    }

    #[test]
    fn amounts_and_counts_pass() {
        aggregated("Sales[count_JobID]", Summarize::Sum).assert_silent(&CHECK);
        aggregated("Sales[Paid Last Year]", Summarize::Sum).assert_silent(&CHECK);
        aggregated("Sales[Id]", Summarize::Count)
            .edit_column("Sales[Id]", |it| it.hidden = true)
            .assert_silent(&CHECK);
    }
}
