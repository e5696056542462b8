//! Lineage as rows, with nothing folded away.

use super::LineageRequest;
use super::sketch::Sketch;
use super::walk::{Flow, Tie, Walk};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::{EdgeKind, Graph};
use crate::model::Object;
use crate::output::views::ObjectRef;
use crate::output::views::explore::MOST_ROWS;

#[apply(json_output)]
pub(crate) struct LineageRows {
    /// The nearest, if there are too many to send.
    pub rows: Vec<LineageRow>,
    pub total: usize,
}

/// An object around the focus. In the overview, one tie: `object` depends on `via`.
#[apply(json_output)]
pub(crate) struct LineageRow {
    pub object: ObjectRef,
    pub flow: Flow,
    /// How many ties lie between it and the focus.
    pub distance: usize,
    /// Its neighbour on the shortest path to the focus.
    pub via: ObjectRef,
    /// None where one contains the other.
    pub tie: Option<EdgeKind>,
    /// The query step at which the tie arises.
    pub step: Option<String>,
    pub certain: bool,
}

struct Found {
    object: Object,
    flow: Flow,
    distance: usize,
    via: Object,
    tie: Tie,
}

impl LineageRows {
    pub fn new(cx: &WorkspaceContext, request: &LineageRequest) -> Self {
        let graph = &cx.lineage.graph;
        let mut found = match request.focus(graph) {
            Some(focus) => request
                .scope
                .walks(graph, focus)
                .iter()
                .flat_map(reached)
                .collect(),
            None => ties(Sketch::overview(cx.workspace, graph)),
        };
        found.retain(|found| {
            !request
                .scope
                .hidden_kinds
                .contains(&graph.node(found.object).kind)
        });
        found.sort_by_key(|found| found.distance);
        let total = found.len();
        Self {
            rows: found
                .into_iter()
                .take(MOST_ROWS)
                .map(|found| row(graph, found))
                .collect(),
            total,
        }
    }
}

fn reached(walk: &Walk) -> Vec<Found> {
    let certainty = walk.certainty();
    let mut distances = vec![0];
    let mut found = Vec::new();
    // Objects are numbered as they are found, so the first hop to each is the one that brings a new number.
    for hop in &walk.hops {
        if hop.far == distances.len() {
            let distance = distances[hop.near] + 1;
            distances.push(distance);
            let (object, via) = (walk.objects[hop.far], walk.objects[hop.near]);
            let tie = Tie {
                certain: certainty[hop.far],
                ..hop.tie.clone()
            };
            found.push(Found {
                object,
                flow: walk.flow,
                distance,
                via,
                tie,
            });
        }
    }
    found
}

fn ties(Sketch { spots, strands, .. }: Sketch) -> Vec<Found> {
    let found = strands.into_iter().map(|strand| {
        let (object, via) = (spots[strand.to].0, spots[strand.from].0);
        Found {
            object,
            flow: Flow::Downstream,
            distance: 1,
            via,
            tie: strand.tie,
        }
    });
    found.collect()
}

fn row(
    graph: &Graph,
    Found {
        object,
        flow,
        distance,
        via,
        tie,
    }: Found,
) -> LineageRow {
    LineageRow {
        object: ObjectRef::new(graph, object),
        flow,
        distance,
        via: ObjectRef::new(graph, via),
        tie: tie.kind,
        step: tie.step.as_deref().map(str::to_owned),
        certain: tie.certain,
    }
}
