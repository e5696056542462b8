use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::EdgeKind;
use crate::model::{ColumnId, ColumnKind, ModelId, Object, TableId};
use crate::text::{list, qualified};

pub(super) const CHECK: Check = Check {
    id: "model-definition-invalid",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "Invalid property",
    finds: "A relationship, sort order, hierarchy or role that names a missing table or column; a \
        loaded column with no source column; a control character in a name or description; or a \
        column that sorts, is sorted or is in a hierarchy while `isAvailableInMdx` is off.",
    why: "Power BI refuses such a model when it is deployed or refreshed. These faults come from \
        editing outside Desktop.",
    fix: "Correct the property in the project's files, or in the tool that set it.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let objects = cx.nodes().map(|node| node.object);

    for object in objects.filter(|object| object.model() == Some(id)) {
        if !model.partial {
            report_missing_names(cx, out, id, object);
        }
        report_control_characters(cx, out, object);
        match object {
            Object::Table(table) => report_missing_source_columns(cx, out, table),
            Object::Column(column) => report_unavailable_in_mdx(cx, out, column),
            _ => {}
        }
    }
}

fn report_missing_names(cx: &Context, out: &mut Findings, model: ModelId, object: Object) {
    let missing = missing_names(cx, model, object);
    if !missing.is_empty() {
        let message = format!(
            "The model lacks {}, which {} names.",
            list(missing, 3),
            cx.lineage.graph.describe(object)
        );
        out.add(object, message).key("missing");
    }
}

/// The tables and columns that an object's properties name, and its model certainly lacks.
fn missing_names(cx: &Context, model: ModelId, object: Object) -> Vec<String> {
    let workspace = cx.workspace;
    let names = &cx.lineage.names;
    let missing_column = |table: &str, column: &str| match names.table(model, table) {
        // A project need not list the columns that a calculated table will have.
        Some(id) if workspace[id].is_calculated() || names.column(id, column).is_some() => None,
        _ => Some(qualified(table, column)),
    };

    let mut missing = Vec::new();
    match object {
        Object::Relationship(id) => {
            for end in [&workspace[id].from, &workspace[id].to] {
                missing.extend(missing_column(&end.table, &end.name));
            }
        }
        Object::Column(id) => {
            if let Some(sort_by) = &workspace[id].sort_by {
                missing.extend(missing_column(&workspace[id.table].name, sort_by));
            }
        }
        Object::Hierarchy(id) => {
            for level in &workspace[id].levels {
                missing.extend(missing_column(&workspace[id.table].name, &level.column));
            }
        }
        Object::Role(id) => {
            for permission in &workspace[id].permissions {
                if names.table(model, &permission.table).is_none() {
                    missing.push(permission.table.clone());
                }
            }
        }
        _ => {}
    }
    missing
}

fn report_control_characters(cx: &Context, out: &mut Findings, object: Object) {
    let Some(description) = description(cx, object) else {
        return;
    };
    let graph = &cx.lineage.graph;
    let name = graph.node(object).name.as_str();

    for (property, text) in [("name", name), ("description", description)] {
        if text.contains(|c: char| c.is_ascii_control() && !c.is_whitespace()) {
            let message = format!(
                "The {property} of {} holds a control character.",
                graph.describe(object)
            );
            out.add(object, message).key(property);
        }
    }
}

fn description<'a>(cx: &Context<'a>, object: Object) -> Option<&'a str> {
    let workspace = cx.workspace;
    Some(match object {
        Object::Table(id) => &workspace[id].description,
        Object::Column(id) => &workspace[id].description,
        Object::Measure(id) => &workspace[id].description,
        Object::Hierarchy(id) => &workspace[id].description,
        Object::CalculationItem(id) => &workspace[id].description,
        Object::Role(id) => &workspace[id].description,
        _ => return None,
    })
}

fn report_missing_source_columns(cx: &Context, out: &mut Findings, id: TableId) {
    let table = &cx.workspace[id];
    if table.is_calculated() || table.partitions.is_empty() {
        return;
    }

    // A column that holds stored values has been loaded, whatever its file says.
    let columns: Vec<_> = cx
        .workspace
        .columns(id)
        .filter(|(_, column)| {
            column.kind == ColumnKind::Data
                && column.source_column.is_empty()
                && column.size.is_none()
        })
        .map(|(id, _)| id)
        .collect();

    if let Some((first, others)) = columns.split_first() {
        let names = list(columns.iter().map(|column| cx.label(*column)), 3);
        let message = format!("A refresh has no source column from which to fill {names}.");
        out.add(*first, message)
            .also(others.iter().copied())
            .key("source");
    }
}

fn report_unavailable_in_mdx(cx: &Context, out: &mut Findings, id: ColumnId) {
    let column = &cx.workspace[id];
    if !column.unavailable_in_mdx || !cx.workspace[id.table].is_cached() {
        return;
    }

    let has_structural_user = cx.lineage.graph.users(id).any(|(user, edge)| {
        matches!(edge.kind, EdgeKind::SortBy | EdgeKind::Variation)
            || matches!(user, Object::Hierarchy(_))
    });
    if has_structural_user || column.sort_by.is_some() {
        let message = format!(
            "{} takes part in a sort order or a hierarchy, but has isAvailableInMdx off.",
            cx.label(id)
        );
        out.add(id, message).key("mdx");
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::Column;

    #[test]
    fn a_relationship_needs_both_of_its_columns() {
        let related = Fixture::new().relationship("Sales[Item]", "Item[Id]");
        related.assert_silent(&CHECK);
        let dangling = related.edit_table("Item", |table| table.columns.clear());
        dangling.assert_fires(&CHECK, Severity::Error, "lacks Item[Id]");
        dangling
            .edit_model(|model| model.partial = true)
            .assert_silent(&CHECK);
    }

    #[test]
    fn each_invalid_property_is_found() {
        let fires = |words, edit: fn(&mut Column)| {
            let sorted =
                Fixture::new().edit_column("T[Month]", |column| column.sort_by = Some("No".into()));
            sorted
                .edit_column("T[No]", edit)
                .assert_fires(&CHECK, Severity::Error, words);
        };
        fires("no source column", |column| column.source_column.clear());
        fires("description of column T[No]", |column| {
            column.description = "a\u{1}".into()
        });
        fires("isAvailableInMdx", |column| {
            column.unavailable_in_mdx = true
        });
    }

    #[test]
    fn line_breaks_calculated_columns_and_plain_hidden_columns_are_valid() {
        let fixture = Fixture::new().calculated_column("T[c]", "1");
        fixture
            .edit_column("T[a]", |column| {
                column.description = "a\r\n\tb".into();
                column.unavailable_in_mdx = true;
            })
            .assert_silent(&CHECK);
    }
}
