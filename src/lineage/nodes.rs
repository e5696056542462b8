//! The node of each model and report object: its kind, parent, id and name.

use super::Graph;
use crate::model::{Kind, Object, ObjectId, QueryId};
use crate::read::path;
use crate::workspace::Workspace;

/// A graph with every object of the workspace, and no edges yet.
pub(super) fn graph_of(workspace: &Workspace) -> Graph {
    let objects = workspace.objects();
    // Most of these will bring a source, a source table or a source column.
    let loaded = objects
        .iter()
        .filter(|it| matches!(it, Object::Query(_) | Object::Table(_) | Object::Column(_)));
    let mut graph = Graph::with_room(objects.len() + loaded.count());
    for object in objects {
        let (kind, parent, name) = describe(workspace, object);
        graph.add(
            object,
            kind,
            parent,
            key(workspace, object).as_deref().unwrap_or(&name),
            name.clone(),
        );
    }
    label_files(workspace, &mut graph);
    graph
}

fn label_files(workspace: &Workspace, graph: &mut Graph) {
    let units = workspace
        .units()
        .iter()
        .filter(|unit| unit.roots().next().is_some());
    if units.clone().count() < 2 {
        return;
    }

    let paths: Vec<_> = workspace
        .inputs
        .iter()
        .map(|input| input.path.as_str())
        .collect();
    let labels = path::distinct_ends(&paths);
    for root in units.flat_map(|unit| unit.roots()) {
        if let Some(input) = workspace.input_of(root) {
            graph.set_file_label(root, labels[input.index()]);
        }
    }
}

/// Like an object's id, but without the position of its model or report. So it does not depend on
/// what else is open, and is the same in a copy of the file.
pub(crate) fn portable_id(workspace: &Workspace, graph: &Graph, object: Object) -> ObjectId {
    if object.root().is_none() {
        return graph.id(object);
    }
    match describe(workspace, object) {
        (kind, Some(parent), name) => portable_id(workspace, graph, parent)
            .child(kind, &key(workspace, object).unwrap_or(name)),
        (kind, None, _) => ObjectId::ROOT.child(kind, ""),
    }
}

fn describe(ws: &Workspace, object: Object) -> (Kind, Option<Object>, String) {
    let inside = |kind, parent: Object, name: &str| (kind, Some(parent), name.to_owned());
    match object {
        Object::Model(id) => (Kind::Model, None, ws[id].name.clone()),
        Object::Query(id) => inside(Kind::Query, id.model().into(), ws.query_name(id)),
        Object::Table(id) => inside(Kind::Table, id.model.into(), &ws[id].name),
        Object::Column(id) => inside(Kind::Column, id.table.into(), &ws[id].name),
        Object::Measure(id) => inside(Kind::Measure, id.table.into(), &ws[id].name),
        Object::Hierarchy(id) => inside(Kind::Hierarchy, id.table.into(), &ws[id].name),
        Object::Calendar(id) => inside(Kind::Calendar, id.table.into(), &ws[id].name),
        Object::CalculationItem(id) => inside(Kind::CalculationItem, id.table.into(), &ws[id].name),
        Object::Relationship(id) => inside(
            Kind::Relationship,
            id.model.into(),
            &format!("{} → {}", ws[id].from, ws[id].to),
        ),
        Object::Function(id) => inside(Kind::Function, id.model.into(), &ws[id].name),
        Object::Role(id) => inside(Kind::Role, id.model.into(), &ws[id].name),
        Object::Report(id) => (Kind::Report, None, ws[id].name.clone()),
        Object::ReportMeasure(id) => inside(
            Kind::Measure,
            id.report.into(),
            &crate::text::qualified(&ws[id].table, &ws[id].name),
        ),
        Object::Page(id) => inside(Kind::Page, id.report.into(), &ws[id].display_name),
        Object::Visual(id) => inside(Kind::Visual, id.page.into(), &ws[id].caption()),
        Object::Bookmark(id) => inside(Kind::Bookmark, id.report.into(), &ws[id].display_name),
        Object::Source(_) => (Kind::Source, None, String::new()),
        Object::SourceTable(_) => (Kind::SourceTable, None, String::new()),
        Object::SourceColumn(_) => (Kind::SourceColumn, None, String::new()),
    }
}

/// The object's name in its id's path, where that is not what people call it.
fn key(ws: &Workspace, object: Object) -> Option<String> {
    Some(match object {
        Object::Model(id) => id.0.to_string(),
        Object::Report(id) => id.0.to_string(),
        Object::Page(id) => ws[id].name.clone(),
        Object::Visual(id) => ws[id].name.clone(),
        Object::Bookmark(id) => ws[id].name.clone(),
        Object::Query(QueryId::Partition(id)) if ws[id.table].partitions.len() > 1 => {
            format!("{}\n{}", ws[id.table].name, ws[id].name)
        }
        Object::Query(QueryId::Policy(id)) => format!("{}\n\npolicy", ws[id].name),
        Object::Query(QueryId::Polling(id)) => format!("{}\n\npolling", ws[id].name),
        _ => return None,
    })
}
