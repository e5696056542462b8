//! Everything on one side of an object: what it comes from, or what it feeds.
//!
//! The graph holds more than a reader wants to follow. A relationship is shown but not walked through; a source
//! column that a query only mentions stops at that query; and a table stands for all its columns.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use crate::derive::{apply, string_enum};
use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{Kind, Object};

/// Which way to walk from an object.
#[apply(string_enum)]
pub(crate) enum Flow {
    /// Towards the sources.
    Upstream,
    /// Towards the pages.
    Downstream,
}

/// Why two neighbours are joined.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Tie {
    /// None where one simply contains the other.
    pub kind: Option<EdgeKind>,
    pub certain: bool,
    pub step: Option<Arc<str>>,
}

impl Tie {
    pub const CONTAINS: Self = Self {
        kind: None,
        certain: true,
        step: None,
    };

    fn of(edge: &Edge) -> Self {
        Self {
            kind: Some(edge.kind),
            certain: edge.certain,
            step: edge.step.clone(),
        }
    }
}

/// One step away from the start, between positions in [`Walk::objects`].
pub(super) struct Hop {
    pub near: usize,
    pub far: usize,
    pub tie: Tie,
}

pub(super) struct Walk {
    pub flow: Flow,
    /// The start, then the others, nearest first.
    pub objects: Vec<Object>,
    pub hops: Vec<Hop>,
}

impl Walk {
    pub fn new(graph: &Graph, start: Object, flow: Flow) -> Self {
        let mut walk = Self {
            flow,
            objects: vec![start],
            hops: Vec::new(),
        };
        let mut places = HashMap::from_iter([(start, 0)]);
        let mut opened = vec![true];
        let mut open = VecDeque::from([0]);
        while let Some(near) = open.pop_front() {
            let object = walk.objects[near];
            let mut next = match flow {
                Flow::Upstream => inputs(graph, object, start),
                Flow::Downstream => outputs(graph, object, start),
            };
            next.sort_by_key(|(far, tie)| (*far, !tie.certain, tie.kind.is_none(), tie.kind));
            next.dedup_by_key(|(far, _)| *far);
            for (found, tie) in next
                .into_iter()
                .filter(|(found, _)| ![object, start].contains(found))
            {
                let far = *places.entry(found).or_insert_with(|| {
                    walk.objects.push(found);
                    opened.push(false);
                    walk.objects.len() - 1
                });
                if !is_dead_end(object, found, flow) && !std::mem::replace(&mut opened[far], true) {
                    open.push_back(far);
                }
                walk.hops.push(Hop { near, far, tie });
            }
        }
        walk
    }

    /// For each object, its hops away from the start.
    pub fn onward(&self) -> Vec<Vec<&Hop>> {
        let mut onward = vec![Vec::new(); self.objects.len()];
        self.hops.iter().for_each(|hop| onward[hop.near].push(hop));
        onward
    }

    /// For each object, whether certain ties alone lead to it.
    pub fn certainty(&self) -> Vec<bool> {
        let (onward, mut certain, mut open) =
            (self.onward(), vec![false; self.objects.len()], vec![0]);
        while let Some(near) = open.pop() {
            if !std::mem::replace(&mut certain[near], true) {
                open.extend(
                    onward[near]
                        .iter()
                        .filter(|hop| hop.tie.certain)
                        .map(|hop| hop.far),
                );
            }
        }
        certain
    }
}

fn is_dead_end(from: Object, to: Object, flow: Flow) -> bool {
    let only_read = matches!(
        (from, to),
        (Object::SourceColumn(_), Object::Query(_) | Object::Table(_))
    );
    matches!(to, Object::Relationship(_)) || (flow == Flow::Downstream && only_read)
}

fn inputs(graph: &Graph, object: Object, start: Object) -> Vec<(Object, Tie)> {
    let wanted = |edge: &Edge| match edge.kind {
        EdgeKind::Navigation => false,
        EdgeKind::Mention => object == start,
        EdgeKind::Rows => matches!(start, Object::Query(_) | Object::Table(_)),
        _ => true,
    };
    let mut found = tied(graph.uses(object).filter(|(_, edge)| wanted(edge)));
    match object {
        // A column that DAX or another model column defines is not loaded by its table's query.
        Object::Column(column) if !found.iter().any(defines_column) => {
            let fills = |edge: &Edge| matches!(edge.kind, EdgeKind::Load | EdgeKind::Dax);
            found.extend(tied(
                graph.uses(column.table).filter(|(_, edge)| fills(edge)),
            ));
        }
        // A source table names its source, so that need not have a card of its own.
        Object::Query(_) => {
            let named: Vec<_> = found
                .iter()
                .filter_map(|(input, _)| source_of_table(graph, *input))
                .collect();
            found.retain(|(input, _)| !named.contains(input));
        }
        Object::Page(_) => found.extend(contained(graph, object, Kind::Visual)),
        _ => {}
    }
    found
}

fn defines_column((input, tie): &(Object, Tie)) -> bool {
    tie.kind == Some(EdgeKind::Dax)
        || matches!(
            (input, tie.kind),
            (Object::Column(_), Some(EdgeKind::Value))
        )
}

fn outputs(graph: &Graph, object: Object, start: Object) -> Vec<(Object, Tie)> {
    let users = |object| {
        tied(
            graph
                .users(object)
                .filter(|(_, edge)| edge.kind != EdgeKind::Navigation),
        )
    };
    let mut found = users(object);
    match object {
        Object::Source(_) => {
            let through_table = |user| {
                graph
                    .uses(user)
                    .any(|(input, _)| source_of_table(graph, input) == Some(object))
            };
            found.retain(|(user, _)| !through_table(*user));
            found.extend(contained(graph, object, Kind::SourceTable));
        }
        Object::SourceColumn(_) => {
            let loaders = found
                .iter()
                .filter_map(|(user, tie)| Some((loader(graph, *user)?, tie.clone())));
            found.extend(loaders.collect::<Vec<_>>());
        }
        Object::Table(table) => {
            let is_part =
                |part: Object| part.table() == Some(table) && !matches!(part, Object::Measure(_));
            let parts = graph
                .children(object)
                .iter()
                .copied()
                .filter(|part| is_part(*part));
            found.extend(parts.flat_map(users));
            found.retain(|(user, _)| !is_part(*user) && !matches!(user, Object::Relationship(_)));
            if object == start {
                found.extend(contained(graph, object, Kind::Measure));
            }
        }
        _ => {}
    }
    found
}

fn source_of_table(graph: &Graph, object: Object) -> Option<Object> {
    graph
        .node(object)
        .parent
        .filter(|_| matches!(object, Object::SourceTable(_)))
}

/// The query that loads a column, where its table has just one.
pub(super) fn loader(graph: &Graph, column: Object) -> Option<Object> {
    let Object::Column(column) = column else {
        return None;
    };
    let mut queries = graph
        .uses(column.table)
        .filter(|(_, edge)| edge.kind == EdgeKind::Load);
    queries
        .next()
        .filter(|_| queries.next().is_none())
        .map(|(query, _)| query)
}

fn tied<'a>(edges: impl Iterator<Item = (Object, &'a Edge)>) -> Vec<(Object, Tie)> {
    edges
        .map(|(object, edge)| (object, Tie::of(edge)))
        .collect()
}

fn contained(graph: &Graph, parent: Object, kind: Kind) -> impl Iterator<Item = (Object, Tie)> {
    let children = graph
        .children(parent)
        .iter()
        .filter(move |child| graph.node(**child).kind == kind);
    children.map(|child| (*child, Tie::CONTAINS))
}
