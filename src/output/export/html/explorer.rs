//! The data that `explorer.js` shows. Every answer is worked out here, so the script knows no rule
//! of lineage.

use foldhash::HashMap;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::lineage::{Node, SharedSets};
use crate::model::{Object, ObjectId};
use crate::output::export::code;
use crate::output::to_compact_json;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ExplorerData<'a> {
    items: Vec<Item<'a>>,
    source_column_sets: Vec<ItemSet>,
    visual_sets: Vec<ItemSet>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item<'a> {
    id: ObjectId,
    kind: &'static str,
    label: String,
    /// Only if several models are open.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    parent: Option<ObjectId>,
    usage: Option<&'static str>,
    code: String,
    /// What it uses directly, each with whether that is certain.
    uses: Vec<(ObjectId, bool)>,
    /// The source columns behind it, as a position in `source_column_sets`.
    #[serde(skip_serializing_if = "Option::is_none")]
    source_columns: Option<usize>,
    /// The visuals that break without it, as a position in `visual_sets`.
    #[serde(skip_serializing_if = "Option::is_none")]
    broken_visuals: Option<usize>,
}

/// One of some [`SharedSets`]: the positions of its own items, and of the sets that it includes.
#[derive(Serialize)]
struct ItemSet(Vec<usize>, Vec<usize>);

pub(super) fn data(analysis: &Analysis) -> String {
    let workspace = &analysis.workspace;
    let lineage = &analysis.lineage;
    let graph = &lineage.graph;
    let source_columns = graph.source_columns_behind_each();
    let broken_visuals = lineage.visuals_broken_by_each(workspace);

    let item = |&Node {
                    object,
                    id,
                    kind,
                    parent,
                    ..
                }: &Node| Item {
        id,
        kind: kind.noun(),
        label: graph.label(object),
        file: graph.file_label(object),
        parent: parent.map(|parent| graph.id(parent)),
        usage: lineage.usage(object).map(|usage| usage.label()),
        code: code(workspace, object),
        uses: graph
            .distinct_uses(object)
            .into_iter()
            .map(|(used, certain)| (graph.id(used), certain))
            .collect(),
        source_columns: source_columns.answer_for(object),
        broken_visuals: broken_visuals.answer_for(object),
    };

    let positions = graph.nodes().map(|node| node.object).zip(0..).collect();
    to_compact_json(&ExplorerData {
        items: graph.nodes().map(item).collect(),
        source_column_sets: item_sets(&source_columns, &positions),
        visual_sets: item_sets(&broken_visuals, &positions),
    })
}

fn item_sets(shared: &SharedSets, positions: &HashMap<Object, usize>) -> Vec<ItemSet> {
    let mut sets = Vec::new();
    for set in &shared.sets {
        let items = set.objects.iter().map(|object| positions[object]);
        sets.push(ItemSet(items.collect(), set.includes.clone()));
    }
    sets
}
