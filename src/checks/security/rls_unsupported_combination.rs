use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::BTreeMap;

use super::secured;
use crate::model::{QueryId, RoleId, TableId};

pub(super) const CHECK: Check = Check {
    id: "rls-unsupported-combination",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax, Need::Queries],
    title: "Row filter where it is not supported",
    finds: "A row filter on a calculation group or on a table of another semantic model, or in a model with \
        a column bound to a Power Query parameter.",
    why: "Power BI does not support these combinations, so the role may fail or leave data unfiltered.",
    fix: "Move the filter to an ordinary table or to the source model, or remove the binding to the \
        parameter.",
    sources: &[
        "https://learn.microsoft.com/analysis-services/tabular-models/calculation-groups",
        "https://learn.microsoft.com/power-bi/transform-model/desktop-composite-models",
        "https://learn.microsoft.com/power-bi/connect-data/desktop-dynamic-m-query-parameters",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut filtered: BTreeMap<TableId, Vec<RoleId>> = BTreeMap::new();
    for (role, table, _) in secured::filters(cx) {
        filtered.entry(table).or_default().push(role);
    }
    for (&table, roles) in &filtered {
        let kind = match cx.lineage.m.remote_model(table) {
            _ if cx.workspace[table].calculation_group.is_some() => "is a calculation group",
            Some(_) if !cx.workspace[table].is_cached() => "belongs to another semantic model",
            _ => continue,
        };
        let message = format!(
            "{} {kind}, so {} cannot filter it.",
            cx.label(table),
            secured::the_roles(cx, roles)
        );
        out.add(table, message).also(roles.iter().copied());
    }
    for (model, _) in cx
        .models()
        .filter(|(model, _)| filtered.keys().any(|table| table.model == *model))
    {
        for (id, query) in cx.workspace.shared_queries(model) {
            if let Some(column) = &query.bound_column {
                let message = format!(
                    "{column} is bound to the parameter {}, which does not work with row-level security.",
                    query.name
                );
                out.add(QueryId::Shared(id), message);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::field;
    use crate::model::CalculationGroup;

    #[test]
    fn a_calculation_group_cannot_be_filtered() {
        let group = secured::sales()
            .table("Time", &["Name"])
            .edit_table("Time", |table| {
                table.calculation_group = Some(CalculationGroup::default())
            });
        group
            .clone()
            .role("R", "Time", "Time[Name] = 1")
            .assert_fires(&CHECK, Severity::Warning, "calculation group");
        group
            .role("R", "Region", "Region[Name] = 1")
            .assert_silent(&CHECK);
    }

    #[test]
    fn a_bound_parameter_matters_only_with_a_row_filter() {
        let bound = secured::sales()
            .shared_query("P", "1")
            .edit_model(|model| model.shared_queries[0].bound_column = Some(field("Region[Name]")));
        bound.assert_silent(&CHECK);
        bound
            .role("R", "Region", "Region[Name] = 1")
            .assert_subjects(&CHECK, &["P"]);
    }
}
