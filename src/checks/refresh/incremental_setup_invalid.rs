use super::policies;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Traversal;
use crate::lineage::m::Parameter;
use crate::model::{Object, QueryId, TableId};

pub(super) const CHECK: Check = Check {
    id: "incremental-setup-invalid",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Incremental refresh is not set up",
    finds: "A table with a refresh policy, where RangeStart or RangeEnd is missing, is not a date \
        and time, or is not used by its query.",
    why: "The service sets these two parameters for each partition. Without them the refresh \
        fails, or every partition loads every row.",
    fix: "Define RangeStart and RangeEnd, spelt just so, as Date/Time parameters, and filter the \
        table on both.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-overview"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((_, model)) = cx.model() else { return };
    if model.partial {
        return;
    }

    let incremental = cx
        .tables()
        .filter(|(_, table)| table.refresh_policy.is_some());
    for (table, _) in incremental {
        let faults: Vec<String> = ["RangeStart", "RangeEnd"]
            .into_iter()
            .filter_map(|name| fault(cx, table, name))
            .collect();
        if !faults.is_empty() {
            let message = format!(
                "{} has a refresh policy, but {}.",
                cx.label(table),
                faults.join(", and ")
            );
            out.add(table, message);
        }
    }
}

/// What is wrong with the bound of that name, as a clause.
fn fault(cx: &Context, table: TableId, name: &str) -> Option<String> {
    // A parameter can also be loaded, as a table, so every query is searched.
    let mut queries = cx.workspace.queries(table.model).map(|(id, _)| id);
    let Some(bound) = queries.find(|id| cx.workspace.query_name(*id) == name) else {
        return Some(format!("there is no parameter called {name}"));
    };

    let parameter = cx
        .parameters()
        .find(|parameter| QueryId::Shared(parameter.id) == bound);
    if let Some(parameter) = parameter
        && !is_date_time(parameter)
    {
        return Some(format!(
            "{name} is of type {}, not Date/Time",
            parameter.data_type
        ));
    }

    let query = policies::query_of(cx, table)?;
    (!may_use(cx, query.id, bound)).then(|| format!("its query does not use {name}"))
}

/// By its declared type, or else by its value.
fn is_date_time(parameter: &Parameter) -> bool {
    match parameter.data_type.to_ascii_lowercase().as_str() {
        "any" => parameter
            .value
            .as_ref()
            .is_none_or(|value| value.starts_with("#datetime") || value.starts_with("DateTime.")),
        declared => matches!(declared, "datetime" | "datetime.type"),
    }
}

/// Whether `query` depends on `bound`, or on a query that could not be parsed and so may.
fn may_use(cx: &Context, query: QueryId, bound: QueryId) -> bool {
    let needed = cx
        .lineage
        .graph
        .reach(Traversal::NEEDED_QUERIES, [query.into()]);
    needed
        .into_iter()
        .any(|object| matches!(object, Object::Query(id) if id == bound || !is_parsed(cx, id)))
}

fn is_parsed(cx: &Context, id: QueryId) -> bool {
    let tree = cx.lineage.m.query(id).and_then(|query| query.tree.as_ref());
    tree.is_some_and(|tree| tree.error.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, incremental};

    #[test]
    fn both_parameters_must_exist_and_be_reached() {
        let sound = incremental(ORDERS, "[at] >= RangeStart and Before([at])")
            .shared_query("Before", "(at) => at < RangeEnd");
        sound.assert_silent(&CHECK);
        incremental(ORDERS, "[at] >= RangeStart").assert_fires(
            &CHECK,
            Severity::Error,
            "does not use RangeEnd",
        );
        let misspelt = sound
            .clone()
            .edit_model(|model| model.shared_queries[0].name = "rangestart".into());
        misspelt.assert_fires(&CHECK, Severity::Error, "no parameter called RangeStart");
        let date = r#"#date(2024, 1, 1) meta [IsParameterQuery = true, Type = "Date"]"#;
        sound
            .edit_model(|model| model.shared_queries[0].expression = date.into())
            .assert_fires(&CHECK, Severity::Error, "type Date,");
    }
}
