//! What the checks on roles share: each role's reach, and which tables hold the facts.

use std::collections::BTreeSet;

use crate::checks::Context;
use crate::lineage::Traversal;
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{Cardinality, ModelId, Object, RoleId, Summarize, TableId};
#[cfg(test)]
use crate::model::{FieldName, Role, TablePermission};
use crate::publish::roles::{self, RoleReach};
use crate::text::list;

/// The functions that add up or count the rows of a table.
pub(super) const AGGREGATIONS: &[&str] = &[
    "AVERAGE",
    "AVERAGEX",
    "COUNT",
    "COUNTA",
    "COUNTROWS",
    "COUNTX",
    "DISTINCTCOUNT",
    "DISTINCTCOUNTNOBLANK",
    "MEDIAN",
    "MEDIANX",
    "SUM",
    "SUMX",
];

/// Each model that has roles, with their reach.
pub(super) fn models<'a>(cx: &'a Context) -> impl Iterator<Item = (ModelId, Vec<RoleReach>)> + 'a {
    let with_roles = cx.models().filter(|(_, model)| !model.roles.is_empty());
    with_roles.map(|(model, _)| (model, roles::of_model(cx.workspace, cx.lineage, model)))
}

/// Every row filter of every role, with its table.
pub(super) fn filters<'a>(cx: &Context<'a>) -> Vec<(RoleId, TableId, &'a Formula)> {
    let mut filters = Vec::new();
    for reach in models(cx).flat_map(|(_, roles)| roles) {
        for (table, site) in reach.filters() {
            if let Some(formula) = cx.lineage.dax.at(site) {
                filters.push((reach.role, table, formula));
            }
        }
    }
    filters
}

/// "the role North", or "the roles North and South".
pub(super) fn the_roles(cx: &Context, roles: &[RoleId]) -> String {
    let plural = if roles.len() == 1 { "" } else { "s" };
    format!(
        "the role{plural} {}",
        list(roles.iter().map(|role| &cx.workspace[*role].name), 5)
    )
}

/// The tables that a measure or a visual adds up, and that are only ever on the many side of a
/// relationship.
pub(super) fn fact_tables(cx: &Context, model: ModelId) -> BTreeSet<TableId> {
    let (many_sides, one_sides): (BTreeSet<_>, BTreeSet<_>) = links(cx, model).unzip();
    aggregated_fields(cx, model)
        .into_iter()
        .filter_map(Object::table)
        .filter(|table| many_sides.contains(table) && !one_sides.contains(table))
        .collect()
}

/// The tables and columns that a model's measures, or the visuals of its reports, aggregate.
fn aggregated_fields(cx: &Context, model: ModelId) -> Vec<Object> {
    let mut fields = Vec::new();
    for (measure, _) in cx.workspace.model_measures(model) {
        for formula in cx.lineage.dax.of(measure) {
            let first_arguments = formula.calls(AGGREGATIONS).filter_map(|call| call.child(0));
            fields.extend(first_arguments.filter_map(|argument| formula.target(argument)));
        }
    }

    for (report, _) in cx.workspace.reports_of(model) {
        for (_, reference, resolution) in cx.lineage.fields.in_report(cx.workspace, report) {
            if matches!(
                reference.aggregation,
                Some(Summarize::Sum | Summarize::Average)
            ) {
                fields.extend(resolution.object());
            }
        }
    }
    fields
}

/// The many side and the one side of each relationship that the author made, active or not.
pub(super) fn links<'a>(
    cx: &'a Context,
    model: ModelId,
) -> impl Iterator<Item = (TableId, TableId)> + 'a {
    let joins = cx
        .joins()
        .iter()
        .filter(move |join| join.id.model == model && !join.automatic);
    joins.map(|join| match cx.workspace[join.id].cardinality {
        Cardinality::OneToMany => (join.to.table, join.from.table),
        _ => (join.from.table, join.to.table),
    })
}

/// The tables that a formula reads, itself or through measures and functions.
pub(super) fn tables_read(cx: &Context, formula: &Formula) -> BTreeSet<TableId> {
    let is_read = |reference: &&DaxReference| {
        let call = formula.tree.get(reference.node).parent();
        reference.certain && !call.is_some_and(|call| call.is_call(&["NAMEOF"]))
    };
    let (called, mut read): (Vec<Object>, Vec<Object>) = formula
        .references
        .iter()
        .filter(is_read)
        .map(|reference| reference.target)
        .partition(|target| matches!(target, Object::Measure(_) | Object::Function(_)));
    read.extend(
        cx.lineage
            .graph
            .reach(Traversal::READ_AT_QUERY_TIME, called),
    );

    read.into_iter()
        .filter(|object| matches!(object, Object::Table(_) | Object::Column(_)))
        .filter_map(Object::table)
        .collect()
}

#[cfg(test)]
pub(super) fn sales() -> crate::fixture::Fixture {
    crate::fixture::Fixture::new()
        .table("Sales", &["Amount"])
        .relationship("Sales[Region]", "Region[Name]")
        .measure("Sales[Total]", "SUM(Sales[Amount])")
}

#[cfg(test)]
pub(super) fn hiding(column: &str) -> impl FnOnce(&mut Role) {
    let FieldName { table, name } = crate::fixture::field(column);
    |role| {
        role.permissions.push(TablePermission {
            table,
            hidden_columns: vec![name],
            ..TablePermission::default()
        })
    }
}
