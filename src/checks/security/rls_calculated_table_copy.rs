use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::BTreeSet;

use super::secured;
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{DaxPart, Object, TableId};
use crate::privacy::sensitive::Sensitive;
use crate::publish::exposure::holds_data;
use crate::publish::roles::{RoleReach, TableAccess};
use crate::syntax::dax::Expr;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "rls-calculated-table-copy",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Calculated table escapes a role",
    finds: "A calculated table that is built from a table that a role restricts, and that the role does not \
        reach.",
    why: "It is computed at refresh with no role in force, so members see what it copied from rows that \
        are not theirs.",
    fix: "Filter the calculated table in that role too, or confirm that everyone may see what it holds.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, roles) in secured::models(cx) {
        for (table, _) in cx
            .workspace
            .tables(model)
            .filter(|(_, table)| table.is_calculated())
        {
            let (mut escaped, mut sources) = (Vec::new(), BTreeSet::new());
            for reach in &roles {
                let restricted = restricted_sources(cx, reach, table);
                escaped.extend((!restricted.is_empty()).then_some(reach.role));
                sources.extend(restricted);
            }
            let Some(formula) = definition(cx, table).filter(|_| !escaped.is_empty()) else {
                continue;
            };
            let (severity, holds) = if only_aggregates(cx, formula, &sources) {
                (Severity::Info, "totals over all rows")
            } else if is_plain_dimension(cx, table) {
                (Severity::Info, "values from all rows")
            } else {
                (Severity::Warning, "unfiltered rows")
            };
            let message = format!(
                "{} holds {holds} of {}, and members of {} can see them.",
                cx.label(table),
                list(sources.iter().map(|source| cx.label(*source)), 4),
                secured::the_roles(cx, &escaped)
            );
            out.add(table, message)
                .severity(severity)
                .at(formula.site, formula.root().span())
                .also(escaped);
        }
    }
}

fn definition<'a>(cx: &Context<'a>, table: TableId) -> Option<&'a Formula> {
    cx.lineage
        .dax
        .of(table)
        .iter()
        .find(|formula| matches!(formula.site.part, DaxPart::Partition(_)))
}

/// The tables that a role restricts and that an open calculated table reads. Calendars and ranges copy nothing.
pub(super) fn restricted_sources(cx: &Context, reach: &RoleReach, table: TableId) -> Vec<TableId> {
    let copies = |formula: &&Formula| {
        formula
            .calls(&["CALENDAR", "CALENDARAUTO", "GENERATESERIES"])
            .next()
            .is_none()
    };
    let is_open = reach[table].access() == TableAccess::Open && holds_data(&cx.workspace[table]);
    let formula = definition(cx, table).filter(|_| is_open).filter(copies);
    let read = formula
        .into_iter()
        .flat_map(|formula| secured::tables_read(cx, formula));
    read.filter(|source| {
        source.model == table.model && reach[*source].access() != TableAccess::Open
    })
    .collect()
}

/// Whether each use of the restricted tables is inside an aggregation, or is what a summary groups.
fn only_aggregates(cx: &Context, formula: &Formula, restricted: &BTreeSet<TableId>) -> bool {
    let aggregates = |call: Expr| {
        call.is_call(secured::AGGREGATIONS) || call.is_call(&["MIN", "MAX", "MINX", "MAXX"])
    };
    let (measures, fields): (Vec<_>, Vec<&DaxReference>) = formula
        .references
        .iter()
        .partition(|found| matches!(found.target, Object::Measure(_)));
    let has_totals = !measures.is_empty() || formula.root().descendants().any(aggregates);
    fields
        .into_iter()
        .filter(|found| found.target.table().is_some_and(|table| restricted.contains(&table)))
        .all(|found| {
            let is_personal =
                matches!(found.target, Object::Column(id) if Sensitive::of(&cx.workspace[id]).is_some());
            let groups = |call: Expr| {
                has_totals && !is_personal && call.is_call(&["SUMMARIZE", "SUMMARIZECOLUMNS", "GROUPBY"])
            };
            formula.tree.get(found.node).ancestors().any(|call| aggregates(call) || groups(call))
        })
}

/// A list of values on the one side of a relationship. Dimensions are normally open.
fn is_plain_dimension(cx: &Context, table: TableId) -> bool {
    secured::links(cx, table.model).any(|(_, one)| one == table)
        && cx.workspace[table]
            .columns
            .iter()
            .all(|column| Sensitive::of(column).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn copy(dax: &str) -> Fixture {
        secured::sales()
            .role("North", "Region", "Region[Name] = 1")
            .calculated_table("Copy", dax, &["Region"])
    }

    #[test]
    fn copied_rows_are_a_warning_and_totals_are_advice() {
        copy("FILTER(Sales, Sales[Amount] > 9)").assert_fires(
            &CHECK,
            Severity::Warning,
            "unfiltered rows of Sales",
        );
        copy(r#"ROW("All", [Total])"#).assert_fires(&CHECK, Severity::Info, "totals");
        copy(r#"SUMMARIZE(Sales, Region[Name], "All", [Total])"#).assert_fires(
            &CHECK,
            Severity::Info,
            "totals",
        );
    }

    #[test]
    fn a_calendar_and_a_copy_that_the_role_reaches_are_safe() {
        copy("CALENDAR(MIN(Sales[Amount]), MAX(Sales[Amount]))").assert_silent(&CHECK);
        copy("Sales")
            .relationship("Copy[Region]", "Region[Name]")
            .assert_silent(&CHECK);
    }

    #[test]
    fn naming_a_field_copies_no_rows() {
        copy("{NAMEOF(Sales[Amount]), NAMEOF([Total])}").assert_silent(&CHECK);
    }
}
