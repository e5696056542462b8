//! The Lineage view: an overview, or one object's slice, as a drawing or as a table.

mod drawing;
mod sketch;
mod slice;
mod table;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeSet;

use drawing::LineageDrawing;
use sketch::Sketch;
use slice::{Slice, SliceScope};
pub(crate) use table::LineageRows;
use walk::Flow;

use super::{KindCount, amounts, gaps_in_lineage, pages_of, tally};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::lineage::Graph;
use crate::model::{Object, ObjectId};
use crate::output::views::ObjectRef;
use crate::text::count;

#[apply(json_input)]
pub(crate) struct LineageRequest {
    /// Without one, or with a whole model or report, the answer is the overview.
    pub focus: Option<ObjectId>,
    pub scope: SliceScope,
}

impl LineageRequest {
    fn focus(&self, graph: &Graph) -> Option<Object> {
        let object = graph.by_id(self.focus?)?.object;
        (!matches!(object, Object::Model(_) | Object::Report(_))).then_some(object)
    }
}

#[apply(json_output)]
pub(crate) struct LineageSlice {
    pub focus: Option<ObjectRef>,
    pub summary: String,
    /// How many parts of the files could not be read, and so may hold more links.
    pub gaps: usize,
    /// The kinds that can be filtered out, hidden ones included.
    pub kinds: Vec<KindCount>,
    pub drawing: LineageDrawing,
}

impl LineageSlice {
    pub fn new(cx: &WorkspaceContext, request: &LineageRequest) -> Self {
        let graph = &cx.lineage.graph;
        let focus = request.focus(graph);
        let sketch = match focus {
            Some(focus) => Sketch::around(graph, focus, &request.scope.walks(graph, focus)),
            None => Sketch::overview(cx.workspace, graph),
        };
        let others = sketch
            .spots
            .iter()
            .map(|(object, _)| *object)
            .filter(|object| Some(*object) != focus);
        let kinds = tally(graph, others);
        Self {
            focus: focus.map(|focus| ObjectRef::new(graph, focus)),
            summary: if focus.is_some() {
                summary(graph, &sketch, request.scope.flow)
            } else {
                amounts(&kinds)
            },
            gaps: gaps_in_lineage(cx).count(),
            kinds: KindCount::list(kinds),
            drawing: LineageDrawing::new(cx, &Slice::cut(graph, &sketch, &request.scope)),
        }
    }
}

/// "Depends on 1 query and 2 columns, from 1 source. Feeds 3 measures and 11 visuals. Shown on 4 pages."
fn summary(graph: &Graph, sketch: &Sketch, only: Option<Flow>) -> String {
    let sentence = |flow| {
        let side = sketch
            .spots
            .iter()
            .filter(|(_, rank)| rank.flow == Some(flow))
            .map(|(object, _)| *object);
        if flow == Flow::Upstream {
            origins(graph, side)
        } else {
            uses(graph, side)
        }
    };
    // Nothing is ever upstream of a source or downstream of a page, so saying so would only puzzle.
    let goes_without_saying = |flow| match sketch.focus {
        Some(Object::Source(_) | Object::SourceTable(_) | Object::SourceColumn(_)) => {
            flow == Flow::Upstream
        }
        Some(Object::Visual(_) | Object::Page(_) | Object::Bookmark(_) | Object::Role(_)) => {
            flow == Flow::Downstream
        }
        _ => false,
    };
    let flows = [Flow::Upstream, Flow::Downstream].into_iter();
    let said = flows.filter(|flow| only.map_or(!goes_without_saying(*flow), |only| only == *flow));
    said.map(sentence).collect::<Vec<_>>().join(" ")
}

/// Source tables and source columns count as their source.
fn origins(graph: &Graph, upstream: impl Iterator<Item = Object> + Clone) -> String {
    let source = |object| {
        let mut ancestors = std::iter::successors(Some(object), |at| graph.node(*at).parent);
        ancestors.find(|at| matches!(at, Object::Source(_)))
    };
    let sources = upstream
        .clone()
        .filter_map(source)
        .collect::<BTreeSet<_>>()
        .len();
    let inside = amounts(&tally(
        graph,
        upstream.filter(|object| source(*object).is_none()),
    ));
    match (inside.is_empty(), sources) {
        (true, 0) => "Depends on nothing else.".to_owned(),
        (true, _) => format!("Reads {}.", count(sources, "source")),
        (false, 0) => format!("Depends on {inside}."),
        (false, _) => format!("Depends on {inside}, from {}.", count(sources, "source")),
    }
}

fn uses(graph: &Graph, downstream: impl Iterator<Item = Object> + Clone) -> String {
    let fed = amounts(&tally(
        graph,
        downstream
            .clone()
            .filter(|object| !matches!(object, Object::Page(_))),
    ));
    match (fed.is_empty(), pages_of(downstream).len()) {
        (true, 0) => "Nothing in the open files depends on it.".to_owned(),
        (true, pages) => format!("Filters {}.", count(pages, "page")),
        (false, 0) => format!("Feeds {fed}."),
        (false, pages) => format!("Feeds {fed}. Shown on {}.", count(pages, "page")),
    }
}
