use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::columns;
use crate::lineage::report::{Resolver, owners};
use crate::model::{ColumnId, DaxPart, DaxSite, InputFormat, InputId, Object};
use crate::privacy::sensitive::Sensitive;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "data-values-in-definition",
    severity: Severity::Warning,
    needs: &[Need::Model],
    title: "Data saved in the definition",
    finds: "A saved filter, slicer selection or bookmark with a value from a sensitive or role-filtered \
        column; or typed-in rows with sensitive columns in a template or project.",
    why: "The definition is not covered by security roles, and it travels in templates and repositories \
        that are thought to hold no data.",
    fix: "Clear the selection before saving, or load the rows from a source instead of typing them in.",
    sources: &["https://learn.microsoft.com/power-bi/developer/projects/projects-report"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    saved_values(cx, out);
    typed_rows(cx, out);
}

fn saved_values(cx: &Context, out: &mut Findings) {
    let secured = secured_columns(cx);
    let mut places: BTreeMap<ColumnId, Vec<Object>> = BTreeMap::new();
    for (report, _) in cx.reports() {
        let resolver = Resolver::of_report(cx.workspace, &cx.lineage.names, report);
        for owner in owners(cx.workspace, report) {
            // A year or a month of a date of birth identifies nobody.
            let fields = cx
                .workspace
                .saved_filters(owner)
                .iter()
                .flat_map(|filter| &filter.valued)
                .filter(|field| field.variation.is_none());
            for field in fields {
                if let Some(Object::Column(column)) = resolver.resolve(field).object() {
                    places.entry(column).or_default().push(owner);
                }
            }
        }
    }
    for (column, mut owners) in places {
        let reason = match columns::sensitive(cx, &cx.workspace[column]) {
            // A range of salaries is a threshold, not someone's pay.
            Some(kind) if kind != Sensitive::Salary => {
                format!("which seems to hold {}", kind.plural())
            }
            _ if secured.contains(&column) => "which a role filters".to_owned(),
            _ => continue,
        };
        owners.dedup();
        let message = format!(
            "A value of {}, {reason}, is saved with {}.",
            cx.label(column),
            list(owners.iter().map(|owner| cx.label(*owner)), 1)
        );
        out.add(column, message).also(owners);
    }
}

/// The columns that a row filter tests in its own table.
fn secured_columns(cx: &Context) -> BTreeSet<ColumnId> {
    let mut secured = BTreeSet::new();
    for formula in cx.formulas() {
        let DaxSite {
            owner: Object::Role(role),
            part: DaxPart::RowFilter(index),
        } = formula.site
        else {
            continue;
        };
        let table = cx.lineage.names.table(
            role.model,
            &cx.workspace[role].permissions[index as usize].table,
        );
        secured.extend(
            formula
                .references
                .iter()
                .filter_map(|reference| match reference.target {
                    Object::Column(column) if reference.certain && Some(column.table) == table => {
                        Some(column)
                    }
                    _ => None,
                }),
        );
    }
    secured
}

fn typed_rows(cx: &Context, out: &mut Findings) {
    for query in cx.queries() {
        let input = &cx.workspace[InputId(cx.workspace[query.id.model()].input)];
        if !matches!(input.format, InputFormat::Pbit | InputFormat::Project) {
            continue;
        }
        let is_sensitive = |name: &&str| {
            Sensitive::named(name)
                .is_some_and(|kind| !kind.is_contact() || columns::contacts_matter(cx))
        };
        let found = query.typed_in.iter().find_map(|data| {
            let names: Vec<&str> = data
                .columns
                .iter()
                .map(|name| &**name)
                .filter(is_sensitive)
                .collect();
            (!names.is_empty()).then_some((data.rows, names))
        });
        if let Some((rows, names)) = found {
            let message = format!(
                "The query {} holds typed-in rows with {}.",
                cx.label(query.id),
                list(names, 4)
            );
            out.add(query.id, message).at(query.id, rows);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::{Filter, Place, ReferenceClass};

    fn selected(column: &str) -> Fixture {
        let model = Fixture::new()
            .table("Staff", &["SSN", "Team"])
            .visual("slicer", &[column]);
        let valued = vec![
            model
                .reference(column, ReferenceClass::Live, Place::Selection)
                .field,
        ];
        model.edit_visual(|slicer| {
            slicer.filters.push(Filter {
                valued,
                ..Filter::default()
            })
        })
    }

    #[test]
    fn a_selection_matters_on_a_sensitive_or_secured_column() {
        selected("Staff[SSN]").assert_fires(&CHECK, Severity::Warning, "V1 on page Main");
        selected("Staff[Team]").assert_silent(&CHECK);
        selected("Staff[Team]")
            .role("R", "Staff", "[Team] = 1")
            .assert_fires(&CHECK, Severity::Warning, "a role filters");
    }

    #[test]
    fn typed_in_rows_matter_where_no_data_is_expected() {
        let typed = Fixture::new().query("Staff", r#"#table({"Name", "Salary"}, {{"Ada", 1}})"#);
        typed.assert_silent(&CHECK);
        typed
            .edit(|contents| contents.inputs[0].format = InputFormat::Pbit)
            .assert_fires(&CHECK, Severity::Warning, "rows with Salary");
    }
}
