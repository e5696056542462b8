use std::collections::{BTreeMap, BTreeSet};

use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Object, Table, TableId, VisualId};
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "table-disconnected",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Report],
    title: "Unrelated table mixed with others",
    finds: "A table with no relationship, whose columns share a visual with those of another \
        table.",
    why: "Nothing ties the two together, so the visual repeats one total on every row or fails to \
        draw.",
    fix: "Add the relationship, or take one table's columns out of the visual.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    if cx.model().is_some_and(|(_, model)| model.partial) {
        return;
    }
    let connected = connected_tables(cx);
    let with_data: BTreeSet<TableId> = cx
        .tables()
        .filter(|(_, table)| holds_data(table))
        .map(|(id, _)| id)
        .collect();

    let mut mixed: BTreeMap<TableId, Vec<VisualId>> = BTreeMap::new();
    for (visual, _) in cx.visuals() {
        let tables: BTreeSet<_> = super::well_columns(cx, visual)
            .map(|(_, column)| column.table)
            .filter(|table| with_data.contains(table))
            .collect();
        if tables.len() > 1 {
            for table in tables.difference(&connected) {
                mixed.entry(*table).or_default().push(visual);
            }
        }
    }

    for (table, visuals) in mixed {
        let message = format!(
            "{} has no relationship, but is mixed with another table in {}.",
            cx.label(table),
            count(visuals.len(), "visual")
        );
        out.add(table, message).also(visuals);
    }
}

/// The tables that a relationship or DAX ties to others.
fn connected_tables(cx: &Context) -> BTreeSet<TableId> {
    let joins = cx.joins().iter().filter(|join| !join.automatic);
    let mut tables: BTreeSet<TableId> = joins
        .flat_map(|join| [join.from.table, join.to.table])
        .collect();

    // DAX can stand in for a relationship, or read a table that is meant to stand alone.
    for formula in cx.formulas() {
        for call in formula.calls(&["TREATAS", "SELECTEDVALUE"]) {
            let named = call.descendants().filter_map(|expr| formula.target(expr));
            tables.extend(named.filter_map(Object::table));
        }
    }
    tables
}

/// Whether it is neither a calculation group nor a parameter, which need no relationship.
fn holds_data(table: &Table) -> bool {
    table.calculation_group.is_none()
        && table
            .columns
            .iter()
            .all(|column| column.parameter.is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::ParameterKind;

    fn mixed() -> Fixture {
        Fixture::new()
            .relationship("Sales[Key]", "Item[Key]")
            .table("Plan", &["Key"])
            .visual("tableEx", &["Plan[Key]", "Item[Key]"])
    }

    #[test]
    fn a_visual_mixes_an_unrelated_table() {
        mixed().assert_subjects(&CHECK, &["Plan"]);
    }

    #[test]
    fn parameters_and_virtual_relationships_pass() {
        mixed()
            .edit_column("Plan[Key]", |column| {
                column.parameter = Some(ParameterKind::WhatIf)
            })
            .assert_silent(&CHECK);
        mixed()
            .measure(
                "Plan[M]",
                "CALCULATE(1, TREATAS(VALUES(Item[Key]), Plan[Key]))",
            )
            .assert_silent(&CHECK);
    }
}
