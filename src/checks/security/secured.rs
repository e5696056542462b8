//! What the checks on roles share: each role's reach, and which tables hold the facts.

use std::collections::BTreeSet;

use crate::checks::Context;
use crate::lineage::EdgeKind;
use crate::lineage::dax::Formula;
use crate::model::{Cardinality, ModelId, Object, RoleId, Summarize, TableId};
#[cfg(test)]
use crate::model::{FieldName, Role, TablePermission};
use crate::publish::roles::{self, RoleReach};
use crate::text::list;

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
    let of_role = |reach: RoleReach| {
        let with_formula = |(table, site)| Some((reach.role, table, cx.lineage.dax.at(site)?));
        reach.filters().filter_map(with_formula).collect::<Vec<_>>()
    };
    models(cx)
        .flat_map(|(_, roles)| roles)
        .flat_map(of_role)
        .collect()
}

/// "the role North", or "the roles North and South".
pub(super) fn the_roles(cx: &Context, roles: &[RoleId]) -> String {
    let plural = if roles.len() == 1 { "" } else { "s" };
    format!(
        "the role{plural} {}",
        list(roles.iter().map(|role| &cx.workspace[*role].name), 5)
    )
}

/// The tables that are only on the many side of their relationships, and that a measure or a visual adds up.
pub(super) fn fact_tables(cx: &Context, model: ModelId) -> BTreeSet<TableId> {
    let measures = cx
        .workspace
        .model_measures(model)
        .flat_map(|(measure, _)| cx.lineage.dax.of(measure));
    let by_measures = measures.flat_map(|formula| {
        formula
            .calls(AGGREGATIONS)
            .filter_map(|call| formula.target(call.child(0)?))
    });
    let uses = cx
        .workspace
        .reports_of(model)
        .flat_map(|(report, _)| cx.lineage.fields.in_report(cx.workspace, report));
    let by_visuals = uses
        .filter(|(_, reference, _)| {
            matches!(
                reference.aggregation,
                Some(Summarize::Sum | Summarize::Average)
            )
        })
        .filter_map(|(.., resolution)| resolution.object());
    let aggregated: BTreeSet<TableId> = by_measures
        .chain(by_visuals)
        .filter_map(Object::table)
        .collect();
    let (many, one): (BTreeSet<_>, BTreeSet<_>) = links(cx, model).unzip();
    aggregated
        .into_iter()
        .filter(|table| many.contains(table) && !one.contains(table))
        .collect()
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
    let read = formula.references.iter().filter(|found| {
        found.certain
            && !formula
                .tree
                .get(found.node)
                .parent()
                .is_some_and(|call| call.is_call(&["NAMEOF"]))
    });
    let mut open: Vec<Object> = read.map(|found| found.target).collect();
    let mut seen: BTreeSet<Object> = open.iter().copied().collect();
    while let Some(object) = open.pop() {
        if matches!(object, Object::Measure(_) | Object::Function(_)) {
            let uses = cx.lineage.graph.uses(object).filter(|(_, edge)| {
                edge.certain && matches!(edge.kind, EdgeKind::Dax | EdgeKind::WholeTable)
            });
            open.extend(uses.map(|(used, _)| used).filter(|used| seen.insert(*used)));
        }
    }
    seen.into_iter()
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
