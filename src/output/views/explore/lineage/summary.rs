//! What surrounds an object, in words.

use std::collections::BTreeSet;
use std::iter::successors;

use super::ranked::RankedGraph;
use crate::lineage::{Flow, Graph};
use crate::model::Object;
use crate::output::views::explore::{count_kinds, kinds_in_words, pages_of};
use crate::text::count;

/// "Depends on 1 query and 2 columns, from 1 source. Feeds 11 visuals. Shown on 4 pages."
pub(super) fn around(
    graph: &Graph,
    focus: Object,
    ranked: &RankedGraph,
    only: Option<Flow>,
) -> String {
    let objects_on = |side| -> Vec<Object> {
        let nodes = ranked
            .nodes
            .iter()
            .filter(|node| node.rank.side == Some(side));
        nodes.map(|node| node.object).collect()
    };
    let upstream = || origins(graph, &objects_on(Flow::Upstream));
    let downstream = || users(graph, &objects_on(Flow::Downstream));

    match only.or_else(|| only_possible_side(focus)) {
        Some(Flow::Upstream) => upstream(),
        Some(Flow::Downstream) => downstream(),
        None => format!("{} {}", upstream(), downstream()),
    }
}

/// Nothing is ever upstream of a source or downstream of a page, so saying so would only puzzle.
fn only_possible_side(focus: Object) -> Option<Flow> {
    match focus {
        Object::Source(_) | Object::SourceTable(_) | Object::SourceColumn(_) => {
            Some(Flow::Downstream)
        }
        Object::Visual(_) | Object::Page(_) | Object::Bookmark(_) | Object::Role(_) => {
            Some(Flow::Upstream)
        }
        _ => None,
    }
}

/// Source tables and source columns count as their source.
fn origins(graph: &Graph, upstream: &[Object]) -> String {
    let mut sources = BTreeSet::new();
    let mut others = Vec::new();
    for &object in upstream {
        let mut ancestors = successors(Some(object), |child| graph.node(*child).parent);
        if let Some(source) = ancestors.find(|ancestor| matches!(ancestor, Object::Source(_))) {
            sources.insert(source);
        } else {
            others.push(object);
        }
    }

    let others = kinds_in_words(&count_kinds(graph, others));
    match (others.is_empty(), sources.len()) {
        (true, 0) => "Depends on nothing else.".to_owned(),
        (true, sources) => format!("Reads {}.", count(sources, "source")),
        (false, 0) => format!("Depends on {others}."),
        (false, sources) => format!("Depends on {others}, from {}.", count(sources, "source")),
    }
}

fn users(graph: &Graph, downstream: &[Object]) -> String {
    let objects = downstream.iter().copied();
    let pages = pages_of(objects.clone()).len();
    let others = objects.filter(|object| !matches!(object, Object::Page(_)));
    let others = kinds_in_words(&count_kinds(graph, others));

    match (others.is_empty(), pages) {
        (true, 0) => "Nothing in the open files depends on it.".to_owned(),
        (true, pages) => format!("Filters {}.", count(pages, "page")),
        (false, 0) => format!("Feeds {others}."),
        (false, pages) => format!("Feeds {others}. Shown on {}.", count(pages, "page")),
    }
}
