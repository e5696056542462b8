//! Finds objects by the words of their names.

use super::ObjectRef;
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::Node;
use crate::model::Kind;
use crate::text::fold;

const MOST_HITS: usize = 12;

#[apply(json_output)]
pub(crate) struct SearchHits {
    /// The best first.
    pub hits: Vec<ObjectRef>,
    pub total: usize,
}

/// Each word must be in the object's name or in its table's or page's, or else be a word of its kind.
pub(crate) fn search(cx: &WorkspaceContext, text: &str) -> SearchHits {
    let graph = &cx.lineage.graph;
    let sought = fold(text.trim());
    let is_separator = |c: char| c.is_whitespace() || matches!(c, '[' | ']' | '\'');
    let words: Vec<&str> = sought
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let rank = |node: &Node| {
        let (name, label) = (fold(&node.name), fold(&graph.label(node.object)));
        let names_kind = |word: &str| node.kind.noun().split(' ').any(|own| own == word);
        if !words
            .iter()
            .all(|word| label.contains(word) || names_kind(word))
        {
            return None;
        }
        let closeness = [
            name == sought || label == sought,
            name.starts_with(&sought),
            words
                .iter()
                .all(|word| name.contains(word) || names_kind(word)),
            words.last().is_some_and(|word| name.contains(word)),
        ];
        let is_generated = node
            .object
            .table()
            .is_some_and(|table| cx.workspace[table].is_auto_date());
        Some((
            is_generated,
            closeness.map(|close| !close),
            likelihood(node.kind),
            name.len(),
        ))
    };
    let mut found: Vec<_> = graph
        .nodes()
        .filter_map(|node| Some((rank(node)?, node.object)))
        .collect();
    found.sort();
    let best = found.iter().take(MOST_HITS).map(|(_, object)| *object);
    SearchHits {
        hits: ObjectRef::all(graph, best),
        total: found.len(),
    }
}

/// Among namesakes, what people most often mean comes first.
fn likelihood(kind: Kind) -> u8 {
    match kind {
        Kind::Table | Kind::Measure => 0,
        Kind::Column => 1,
        Kind::Visual => 3,
        _ => 2,
    }
}
