//! An object's properties, in words.

use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::m::Traced;
use crate::model::{
    Cardinality, ColumnId, DataType, Direction, Object, Origin, QueryId, ReferenceClass,
    Relationship, StorageMode, Table, VisualId,
};
use crate::publish::routes::route;
use crate::text::{bytes, count, list, thousands};
use crate::workspace::Workspace;

/// How many names one line gives before it says how many more there are.
const MOST_NAMES: usize = 12;

#[apply(json_output)]
pub(crate) struct DetailLine {
    pub name: &'static str,
    pub value: String,
}

/// A line without a value is left out.
#[derive(Default)]
struct Lines(Vec<DetailLine>);

impl Lines {
    fn add(&mut self, name: &'static str, value: impl Into<String>) -> &mut Self {
        let value = value.into();
        if !value.is_empty() {
            self.0.push(DetailLine { name, value });
        }
        self
    }

    fn maybe(&mut self, name: &'static str, value: Option<impl Into<String>>) -> &mut Self {
        self.add(name, value.map(Into::into).unwrap_or_default())
    }

    fn hidden(&mut self, hidden: bool) -> &mut Self {
        self.maybe("Hidden", hidden.then_some("Yes"))
    }
}

pub(super) fn description(ws: &Workspace, object: Object) -> &str {
    match object {
        Object::Model(id) => &ws[id].description,
        Object::Table(id) => &ws[id].description,
        Object::Column(id) => &ws[id].description,
        Object::Measure(id) => &ws[id].description,
        Object::Hierarchy(id) => &ws[id].description,
        Object::CalculationItem(id) => &ws[id].description,
        Object::Function(id) => &ws[id].description,
        Object::Role(id) => &ws[id].description,
        Object::Query(QueryId::Shared(id)) => &ws[id].description,
        _ => "",
    }
}

pub(super) fn of(cx: &WorkspaceContext, object: Object) -> Vec<DetailLine> {
    let ws = cx.workspace;
    let mut lines = Lines::default();
    match object {
        Object::Source(id) => {
            let source = &cx.lineage.m[id];
            let route = route(source, cx.config);
            lines
                .add("Connector", source.connector_name())
                .add("Location", source.location.to_string());
            lines
                .add("Route", route.reason)
                .add("Credentials", route.credentials.join(", "));
        }
        Object::Query(QueryId::Shared(id)) => {
            if let Some(parameter) = cx
                .lineage
                .m
                .parameters
                .iter()
                .find(|parameter| parameter.id == id)
            {
                lines
                    .add("Type", &parameter.data_type)
                    .maybe("Value", parameter.value.as_ref());
            }
            lines.add("Group", &ws[id].group);
        }
        Object::Model(id) => {
            let size = ws[id]
                .tables
                .iter()
                .filter_map(Table::bytes)
                .reduce(u64::saturating_add);
            lines
                .add("Holds", count(ws[id].tables.len(), "table"))
                .maybe("Size", size.map(bytes));
            lines
                .add("Language", &ws[id].culture)
                .add("File", &ws[id].path);
        }
        Object::Table(id) => {
            let table = &ws[id];
            lines
                .maybe("Storage", table.mode().map(mode_name))
                .maybe("Rows", table.rows.map(thousands));
            lines
                .maybe("Size", table.bytes().map(bytes))
                .hidden(table.hidden);
        }
        Object::Column(id) => column(cx, id, &mut lines),
        Object::Measure(id) => {
            lines
                .add("Format", &ws[id].format_string)
                .add("Folder", &ws[id].display_folder)
                .hidden(ws[id].hidden);
        }
        Object::Hierarchy(id) => {
            let levels: Vec<_> = ws[id]
                .levels
                .iter()
                .map(|level| level.name.as_str())
                .collect();
            lines
                .add("Levels", levels.join(" › "))
                .maybe("Size", ws[id].bytes.map(bytes))
                .hidden(ws[id].hidden);
        }
        Object::Relationship(id) => relationship(&ws[id], &mut lines),
        Object::Role(id) => {
            let hidden = ws[id]
                .permissions
                .iter()
                .filter(|permission| permission.hidden);
            lines.add(
                "Hides",
                list(hidden.map(|permission| &permission.table), MOST_NAMES),
            );
        }
        Object::Visual(id) => visual(cx, id, &mut lines),
        Object::Page(id) => {
            let page = &ws[id];
            lines.add("Holds", count(page.visuals.len(), "visual"));
            lines
                .add("Size", format!("{:.0} × {:.0}", page.width, page.height))
                .hidden(page.hidden);
        }
        Object::Report(id) => {
            lines.add("Holds", count(ws[id].pages.len(), "page"));
            lines
                .maybe("Model", ws.model_of(id).map(|model| &ws[model].name))
                .add("File", &ws[id].path);
        }
        _ => {}
    }
    lines.maybe("Defined in", ws.origin(object).map(line_of));
    lines.0
}

/// A line of a project's file, which goes by its name and folder: many are called `visual.json`.
pub(super) fn line_of(origin: &Origin) -> String {
    let start = origin
        .file
        .rmatch_indices('/')
        .nth(1)
        .map_or(0, |(at, _)| at + 1);
    format!("{}, line {}", &origin.file[start..], origin.line)
}

fn mode_name(mode: StorageMode) -> &'static str {
    match mode {
        StorageMode::Import => "Import",
        StorageMode::DirectQuery => "DirectQuery",
        StorageMode::Dual => "Dual",
        StorageMode::DirectLake => "Direct Lake",
        StorageMode::Mixed => "Mixed",
    }
}

fn column(cx: &WorkspaceContext, id: ColumnId, lines: &mut Lines) {
    let column = &cx.workspace[id];
    let data_type = match column.data_type {
        DataType::Unknown => "",
        DataType::String => "Text",
        DataType::Int64 => "Whole number",
        DataType::Double => "Decimal number",
        DataType::DateTime => "Date and time",
        DataType::Decimal => "Fixed decimal number",
        DataType::Boolean => "True or false",
        DataType::Binary => "Binary",
        DataType::Variant => "Any",
    };
    lines
        .add("Type", data_type)
        .add("Format", &column.format_string)
        .maybe("Sorted by", column.sort_by.as_ref());
    if let Some(size) = &column.size {
        let parts = format!("{} of it the dictionary", bytes(size.dictionary));
        lines.add("Size", format!("{}, {parts}", bytes(size.total())));
        lines.maybe("Distinct values", size.cardinality.map(thousands));
    }
    if let Some(Traced::ToQuery(why)) = cx.lineage.m.column(id).map(|trace| &trace.traced) {
        lines.add("Source", format!("Traced only as far as its query: {why}."));
    }
    lines
        .add("Folder", &column.display_folder)
        .hidden(column.hidden);
}

fn relationship(relationship: &Relationship, lines: &mut Lines) {
    let cardinality = match relationship.cardinality {
        Cardinality::ManyToOne => "Many to one",
        Cardinality::OneToMany => "One to many",
        Cardinality::OneToOne => "One to one",
        Cardinality::ManyToMany => "Many to many",
    };
    let direction = |direction| match direction {
        Direction::One => "One way",
        Direction::Both => "Both ways",
        Direction::Automatic => "Automatic",
        Direction::None => "None",
    };
    lines
        .add("Cardinality", cardinality)
        .add("Active", if relationship.inactive { "No" } else { "Yes" });
    lines.add("Filter", direction(relationship.cross_filter));
    lines.add("Security filter", direction(relationship.security_filter));
    lines.maybe("Size", relationship.bytes.map(bytes));
}

fn visual(cx: &WorkspaceContext, id: VisualId, lines: &mut Lines) {
    let visual = &cx.workspace[id];
    let fields = cx.lineage.fields.of(cx.workspace, id);
    let missing =
        fields.filter(|(used, found)| used.class == ReferenceClass::Live && found.is_missing());
    let mut missing: Vec<_> = missing.map(|(used, _)| used.field.to_string()).collect();
    missing.sort();
    missing.dedup();
    lines
        .add("Type", visual.type_name())
        .add("Missing", list(missing, MOST_NAMES));
    lines
        .add(
            "Fields",
            list(
                visual.wells().map(|well| well.field.to_string()),
                MOST_NAMES,
            ),
        )
        .hidden(visual.hidden);
}
