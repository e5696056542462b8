//! One row for each object.

use super::{code, hedged, labels};
use crate::analysis::Analysis;
use crate::lineage::Node;
use crate::model::Object;
use crate::output::escape;
use crate::output::json_name;

const HEADING: [&str; 15] = [
    "Kind",
    "Name",
    "Parent",
    "Data type",
    "Hidden",
    "Usage",
    "Rows",
    "Bytes",
    "Description",
    "Expression",
    "Source columns",
    "Uses",
    "Used by",
    "Id",
    "File",
];

/// Excel holds 32,767 characters in a cell, and spills the rest into rows of their own.
const CELL: usize = 32_000;

pub(super) fn objects(analysis: &Analysis) -> String {
    let gaps = analysis.gap_entries().into_iter().map(|gap| {
        [
            "gap",
            &gap.part,
            &gap.file,
            "",
            "",
            "",
            "",
            "",
            &gap.reason,
            "",
            "",
            "",
            "",
            "",
            &gap.file,
        ]
        .map(String::from)
    });
    let rows = analysis
        .lineage
        .graph
        .nodes()
        .map(|node| row(analysis, node).map(fit));
    escape::csv(
        std::iter::once(HEADING.map(String::from))
            .chain(gaps)
            .chain(rows),
    )
}

fn fit(mut cell: String) -> String {
    if cell.len() > CELL {
        cell.truncate(cell.floor_char_boundary(CELL));
        cell.push('…');
    }
    cell
}

fn row(analysis: &Analysis, node: &Node) -> [String; 15] {
    let (ws, graph, object) = (&analysis.workspace, &analysis.lineage.graph, node.object);
    let (hidden, description, rows, bytes) = match object {
        Object::Table(id) => (
            Some(ws[id].hidden),
            ws[id].description.as_str(),
            ws[id].rows,
            ws[id].bytes(),
        ),
        Object::Column(id) => (
            Some(ws[id].hidden),
            ws[id].description.as_str(),
            None,
            ws[id].bytes(),
        ),
        Object::Measure(id) => (Some(ws[id].hidden), ws[id].description.as_str(), None, None),
        Object::Hierarchy(id) => (
            Some(ws[id].hidden),
            ws[id].description.as_str(),
            None,
            ws[id].bytes,
        ),
        Object::Page(id) => (Some(ws[id].hidden), "", None, None),
        Object::Visual(id) => (Some(ws[id].hidden), "", None, None),
        _ => (None, "", None, None),
    };
    let (data_type, origins) = match object {
        Object::Column(id) => (json_name(ws[id].data_type), graph.source_columns(id)),
        _ => Default::default(),
    };
    let origins: Vec<_> = origins
        .into_iter()
        .map(|(origin, certain)| hedged(graph.label(origin), certain))
        .collect();
    let number = |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
    [
        json_name(node.kind),
        node.name.clone(),
        node.parent
            .map(|parent| graph.label(parent))
            .unwrap_or_default(),
        data_type,
        hidden
            .map(|hidden| if hidden { "yes" } else { "no" })
            .unwrap_or_default()
            .to_owned(),
        analysis
            .lineage
            .usage(object)
            .map(json_name)
            .unwrap_or_default(),
        number(rows),
        number(bytes),
        description.to_owned(),
        code(ws, object),
        origins.join("; "),
        labels(graph, graph.distinct_uses(object)).join("; "),
        labels(graph, graph.distinct_users(object)).join("; "),
        node.id.to_string(),
        analysis.file_of(object).to_owned(),
    ]
}
