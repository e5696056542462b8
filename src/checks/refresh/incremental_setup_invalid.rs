use super::policies;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Traversal;
use crate::model::{Object, QueryId, TableId};

pub(super) const CHECK: Check = Check {
    id: "incremental-setup-invalid",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Incremental refresh is not set up",
    finds: "A table with a refresh policy, where RangeStart or RangeEnd is missing, is not a date and \
        time, or is not used by its query.",
    why: "The service sets these two parameters for each partition. Without them the refresh fails, or \
        every partition loads every row.",
    fix: "Define RangeStart and RangeEnd, spelt just so, as Date/Time parameters, and filter the table \
        on both.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-overview"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (table, _) in cx
        .tables()
        .filter(|(_, table)| table.refresh_policy.is_some())
    {
        let faults: Vec<String> = ["RangeStart", "RangeEnd"]
            .into_iter()
            .filter_map(|name| fault(cx, table, name))
            .collect();
        if !faults.is_empty() && !cx.workspace[table.model].partial {
            out.add(
                table,
                format!(
                    "{} has a refresh policy, but {}.",
                    cx.label(table),
                    faults.join(", and ")
                ),
            );
        }
    }
}

fn fault(cx: &Context, table: TableId, name: &str) -> Option<String> {
    // A parameter can also be loaded, as a table.
    let Some((id, _)) = cx
        .workspace
        .queries(table.model)
        .find(|(id, _)| cx.workspace.query_name(*id) == name)
    else {
        return Some(format!("there is no parameter called {name}"));
    };
    if let Some(parameter) = cx
        .parameters()
        .find(|parameter| QueryId::Shared(parameter.id) == id)
    {
        let is_date_time = match parameter.data_type.to_ascii_lowercase().as_str() {
            "any" => parameter.value.as_ref().is_none_or(|value| {
                value.starts_with("#datetime") || value.starts_with("DateTime.")
            }),
            declared => matches!(declared, "datetime" | "datetime.type"),
        };
        if !is_date_time {
            return Some(format!(
                "{name} is of type {}, not Date/Time",
                parameter.data_type
            ));
        }
    }
    let query = policies::query_of(cx, table)?;
    let needed = cx
        .lineage
        .graph
        .reach(Traversal::NEEDED_QUERIES, [query.id.into()]);
    let is_unread = |object: &Object| {
        let Object::Query(id) = object else {
            return false;
        };
        cx.lineage
            .m
            .query(*id)
            .and_then(|query| query.tree.as_ref())
            .is_none_or(|tree| tree.error.is_some())
    };
    let may_use = needed.contains(&id.into()) || needed.iter().any(is_unread);
    (!may_use).then(|| format!("its query does not use {name}"))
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
