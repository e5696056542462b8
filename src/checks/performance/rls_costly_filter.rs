use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::EdgeKind;
use crate::model::{Cardinality, ColumnId, DaxPart, Object};
use crate::text::thousands;

pub(super) const CHECK: Check = Check {
    id: "rls-costly-filter",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "Costly row filter",
    finds: "A row filter that calls LOOKUPVALUE or a text function on a large table, or that passes through a \
            many-to-many relationship.",
    why: "The filter is applied to every query of every reader in the role, so all their visuals are slower.",
    fix: "Filter a small table by a plain comparison, and let one-to-many relationships carry the filter.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

const COSTLY: &[&str] = &[
    "LOOKUPVALUE",
    "CONTAINSSTRING",
    "CONTAINSSTRINGEXACT",
    "FIND",
    "SEARCH",
    "LEFT",
    "RIGHT",
    "MID",
    "UPPER",
    "LOWER",
    "TRIM",
    "SUBSTITUTE",
    "PATHCONTAINS",
];

fn run(cx: &Context, out: &mut Findings) {
    let (ws, most) = (cx.workspace, cx.config.thresholds.rls_table_rows);
    for (id, role) in cx.models().flat_map(|(model, _)| ws.roles(model)) {
        for formula in cx.lineage.dax.of(id) {
            let DaxPart::RowFilter(at) = formula.site.part else {
                continue;
            };
            let Some(table) = cx
                .lineage
                .names
                .table(id.model, &role.permissions[at as usize].table)
            else {
                continue;
            };
            let Some(rows) = ws[table].rows.filter(|rows| *rows > most) else {
                continue;
            };
            // A call that reads no column, such as LOWER(USERNAME()), is evaluated once.
            let mut calls = formula.calls(COSTLY);
            if let Some(call) = calls.find(|call| {
                call.descendants()
                    .any(|it| matches!(formula.target(it), Some(Object::Column(_))))
            }) {
                let (function, name) = (call.name().to_uppercase(), &ws[table].name);
                let message = format!(
                    "Role {} calls {function} to filter the {} rows of {name}.",
                    role.name,
                    thousands(rows)
                );
                out.add(id, message)
                    .also([table])
                    .at(formula.site, call.span())
                    .key(name);
            }
        }
        let flows = cx
            .lineage
            .graph
            .uses(id)
            .filter(|(_, edge)| edge.kind == EdgeKind::RowSecurity);
        let joins = flows.filter_map(|(used, _)| match used {
            Object::Relationship(relationship) => cx.lineage.joins.get(relationship),
            _ => None,
        });
        let mut costly = joins.filter(|join| ws[join.id].cardinality == Cardinality::ManyToMany);
        let is_small = |column: ColumnId| ws[column.table].rows.is_some_and(|rows| rows <= most);
        if let Some(join) = costly.find(|join| !(is_small(join.from) && is_small(join.to))) {
            let message = format!(
                "Role {} filters through the many-to-many relationship {}.",
                role.name,
                cx.label(join.id)
            );
            out.add(id, message).also([join.id]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn secured(filter: &str, rows: u64) -> Fixture {
        Fixture::new()
            .table("Sales", &["Rep"])
            .edit_table("Sales", |table| table.rows = Some(rows))
            .role("Own", "Sales", filter)
    }

    #[test]
    fn a_function_on_many_rows_or_a_many_to_many_path_is_costly() {
        secured("LOWER([Rep]) = USERNAME()", 200_000).assert_fires(
            &CHECK,
            Severity::Info,
            "calls LOWER",
        );
        let joined = secured("FALSE", 9).relationship_with("Plan[Rep]", "Sales[Rep]", |it| {
            it.cardinality = Cardinality::ManyToMany
        });
        joined.assert_fires(&CHECK, Severity::Info, "many-to-many");
    }

    #[test]
    fn small_tables_and_calls_on_no_column_pass() {
        secured("LOWER([Rep]) = USERNAME()", 200).assert_silent(&CHECK);
        secured("[Rep] = LOWER(USERNAME())", 200_000).assert_silent(&CHECK);
    }
}
