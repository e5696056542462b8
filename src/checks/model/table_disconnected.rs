use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Table, TableId, VisualId};
use crate::text::count;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const CHECK: Check = Check {
    id: "table-disconnected",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Report],
    title: "Unrelated table mixed with others",
    finds: "A table with no relationship, whose columns share a visual with those of another table.",
    why: "Nothing ties the two together, so the visual repeats one total on every row or fails to draw.",
    fix: "Add the relationship, or take one table's columns out of the visual.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    let joins = cx.joins().iter().filter(|join| !join.automatic);
    let mut exempt: BTreeSet<TableId> = joins
        .flat_map(|join| [join.from.table, join.to.table])
        .collect();
    // DAX can stand in for a relationship, or read a table that is meant to stand alone.
    for formula in cx.formulas() {
        let calls = formula.calls(&["TREATAS", "SELECTEDVALUE"]);
        exempt.extend(
            calls
                .flat_map(|call| call.descendants())
                .filter_map(|expr| formula.target(expr)?.table()),
        );
    }
    let is_data: BTreeSet<TableId> = cx
        .tables()
        .filter(|(_, table)| holds_data(table))
        .map(|(id, _)| id)
        .collect();
    let mut mixed: BTreeMap<TableId, Vec<VisualId>> = BTreeMap::new();
    for (visual, _) in cx.visuals() {
        let columns = super::well_columns(cx, visual).map(|(_, column)| column.table);
        let tables: BTreeSet<_> = columns.filter(|table| is_data.contains(table)).collect();
        for table in tables
            .iter()
            .filter(|table| tables.len() > 1 && !exempt.contains(table))
        {
            mixed.entry(*table).or_default().push(visual);
        }
    }
    for (table, visuals) in mixed
        .into_iter()
        .filter(|(table, _)| !ws[table.model].partial)
    {
        let message = format!(
            "{} has no relationship, but is mixed with another table in {}.",
            cx.label(table),
            count(visuals.len(), "visual")
        );
        out.add(table, message).also(visuals);
    }
}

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
            .edit_column("Plan[Key]", |it| it.parameter = Some(ParameterKind::WhatIf))
            .assert_silent(&CHECK);
        mixed()
            .measure(
                "Plan[M]",
                "CALCULATE(1, TREATAS(VALUES(Item[Key]), Plan[Key]))",
            )
            .assert_silent(&CHECK);
    }
}
