mod cases;
mod columns;
mod corpus;
mod limits;
mod sources;

use super::*;
use crate::fixture::Fixture;
use crate::lineage::{EdgeKind, Lineage};
use crate::model::Object;

/// A table of a database, by name.
fn sql(table: &str) -> String {
    format!(r#"Sql.Database("db", "shop"){{[Schema="s", Item="{table}"]}}[Data]"#)
}

/// The labels of what `user` depends on by one kind of edge. A possible edge is marked `?`.
fn inputs(lineage: &Lineage, user: Object, kind: EdgeKind) -> Vec<String> {
    let edges = lineage
        .graph
        .uses(user)
        .filter(|(_, edge)| edge.kind == kind);
    let mut labels: Vec<_> = edges
        .map(|(from, edge)| lineage.graph.label(from) + if edge.certain { "" } else { "?" })
        .collect();
    labels.sort();
    labels
}

fn query(lineage: &Lineage, name: &str) -> Object {
    lineage
        .graph
        .nodes()
        .find(|node| node.name == name && matches!(node.object, Object::Query(_)))
        .unwrap()
        .object
}

/// The source columns whose values flow into a column of the model.
fn origins(lineage: &Lineage, column: &str) -> Vec<String> {
    inputs(lineage, lineage.graph.find(column)[0], EdgeKind::Value)
}

fn traced(lineage: &Lineage, column: &str) -> Traced {
    let Object::Column(id) = lineage.graph.find(column)[0] else {
        panic!("{column} is no column")
    };
    lineage.m.column(id).unwrap().traced.clone()
}

fn source_names(lineage: &Lineage) -> Vec<String> {
    lineage
        .m
        .sources()
        .map(|(_, source)| source.name())
        .collect()
}

/// Table T loads column X from a query.
fn loading(m: &str) -> Fixture {
    Fixture::new().query("T", m).table("T", &["X"])
}

fn parameter(value: &str) -> String {
    format!(r#"{value} meta [IsParameterQuery=true, Type="Text"]"#)
}
