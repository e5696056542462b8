use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::EdgeKind;
use crate::model::{ColumnId, ColumnKind, Object, TableId};
use crate::text::{list, qualified};

pub(super) const CHECK: Check = Check {
    id: "model-definition-invalid",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "Invalid property",
    finds: "A relationship, sort order, hierarchy or role that names a missing table or column; a loaded column \
            with no source column; a control character in a name or description; or a column that sorts, is \
            sorted or is in a hierarchy while `isAvailableInMdx` is off.",
    why: "Power BI refuses such a model when it is deployed or refreshed. These faults come from editing \
          outside Desktop.",
    fix: "Correct the property in the project's files, or in the tool that set it.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for node in cx.nodes().filter(|node| node.object.model().is_some()) {
        if let missing @ [_, ..] = &missing_names(cx, node.object)[..] {
            let (named, missing) = (cx.lineage.graph.describe(node.object), list(missing, 3));
            out.add(
                node.object,
                format!("The model lacks {missing}, which {named} names."),
            )
            .key("missing");
        }
        let Some(description) = description(cx, node.object) else {
            continue;
        };
        for (part, text) in [("name", node.name.as_str()), ("description", description)] {
            if text
                .chars()
                .any(|c| c.is_ascii_control() && !c.is_whitespace())
            {
                let named = cx.lineage.graph.describe(node.object);
                out.add(
                    node.object,
                    format!("The {part} of {named} holds a control character."),
                )
                .key(part);
            }
        }
        match node.object {
            Object::Table(id) => source_columns(cx, out, id),
            Object::Column(id) => availability(cx, out, id),
            _ => {}
        }
    }
}

/// The tables and columns that an object's properties name, and its model certainly lacks.
fn missing_names(cx: &Context, object: Object) -> Vec<String> {
    let (ws, names) = (cx.workspace, &cx.lineage.names);
    let Some(model) = object.model().filter(|model| !ws[*model].partial) else {
        return Vec::new();
    };
    let lacks = |table: &str, column: &String| match names.table(model, table) {
        // A project need not list the columns that a calculated table will have.
        Some(id) if ws[id].is_calculated() || names.column(id, column).is_some() => None,
        _ => Some(qualified(table, column)),
    };
    match object {
        Object::Relationship(id) => [&ws[id].from, &ws[id].to]
            .into_iter()
            .filter_map(|end| lacks(&end.table, &end.name))
            .collect(),
        Object::Column(id) => ws[id]
            .sort_by
            .iter()
            .filter_map(|column| lacks(&ws[id.table].name, column))
            .collect(),
        Object::Hierarchy(id) => ws[id]
            .levels
            .iter()
            .filter_map(|level| lacks(&ws[id.table].name, &level.column))
            .collect(),
        Object::Role(id) => {
            let tables = ws[id]
                .permissions
                .iter()
                .map(|permission| &permission.table);
            tables
                .filter(|table| names.table(model, table).is_none())
                .cloned()
                .collect()
        }
        _ => Vec::new(),
    }
}

fn description<'a>(cx: &Context<'a>, object: Object) -> Option<&'a str> {
    let ws = cx.workspace;
    Some(match object {
        Object::Table(id) => &ws[id].description,
        Object::Column(id) => &ws[id].description,
        Object::Measure(id) => &ws[id].description,
        Object::Hierarchy(id) => &ws[id].description,
        Object::CalculationItem(id) => &ws[id].description,
        Object::Role(id) => &ws[id].description,
        _ => return None,
    })
}

fn source_columns(cx: &Context, out: &mut Findings, id: TableId) {
    let table = &cx.workspace[id];
    if table.is_calculated() || table.partitions.is_empty() {
        return;
    }
    // A column that holds stored values has been loaded, whatever its file says.
    let columns = cx.workspace.columns(id).filter(|(_, it)| {
        it.kind == ColumnKind::Data && it.source_column.is_empty() && it.size.is_none()
    });
    let columns: Vec<_> = columns.map(|(id, _)| id).collect();
    if let Some((first, others)) = columns.split_first() {
        let names = list(columns.iter().map(|column| cx.label(*column)), 3);
        out.add(
            *first,
            format!("A refresh has no source column from which to fill {names}."),
        )
        .also(others.iter().copied())
        .key("source");
    }
}

fn availability(cx: &Context, out: &mut Findings, id: ColumnId) {
    let column = &cx.workspace[id];
    if column.unavailable_in_mdx && cx.workspace[id.table].is_cached() {
        let mut users = cx.lineage.graph.users(id);
        let structural = users.any(|(user, edge)| {
            matches!(edge.kind, EdgeKind::SortBy | EdgeKind::Variation)
                || matches!(user, Object::Hierarchy(_))
        });
        if structural || column.sort_by.is_some() {
            let message = format!(
                "{} takes part in a sort order or a hierarchy, but has isAvailableInMdx off.",
                cx.label(id)
            );
            out.add(id, message).key("mdx");
        }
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
            .edit_column("T[a]", |it| {
                (it.description, it.unavailable_in_mdx) = ("a\r\n\tb".into(), true)
            })
            .assert_silent(&CHECK);
    }
}
