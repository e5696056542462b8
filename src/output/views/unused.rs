//! What can go, and what deleting it saves.

use super::ObjectRef;
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::{Graph, Judgement, Usage};
use crate::model::Object;
use crate::text::{bytes, count, list};

#[apply(json_output)]
pub(crate) struct UnusedSlice {
    pub headline: String,
    /// Sentences on what the verdicts rest on.
    pub scope: Vec<String>,
    /// The unused first, and then by size.
    pub rows: Vec<UnusedRow>,
}

#[apply(json_output)]
pub(crate) struct UnusedRow {
    pub object: ObjectRef,
    pub usage: Usage,
    /// Why it is not simply unused, or else what goes with it.
    pub note: String,
    /// What deleting an unused object saves, and otherwise its own size.
    pub bytes: Option<u64>,
    pub cautions: Vec<String>,
}

pub(crate) fn unused(cx: &WorkspaceContext, scope: Vec<String>) -> UnusedSlice {
    let judgements = cx.lineage.not_used(cx.workspace);
    UnusedSlice {
        headline: headline(cx, &judgements),
        scope,
        rows: judgements
            .into_iter()
            .map(|judgement| row(&cx.lineage.graph, judgement))
            .collect(),
    }
}

fn headline(cx: &WorkspaceContext, judgements: &[Judgement]) -> String {
    if cx.workspace.models.is_empty() {
        return "No model is open".to_owned();
    }

    let can_go = |object: Object| {
        matches!(
            cx.lineage.usage(object),
            Some(Usage::Unused | Usage::UsedByUnused)
        )
    };
    let deletable: Vec<_> = judgements
        .iter()
        .filter(|judgement| can_go(judgement.object))
        .collect();
    if deletable.is_empty() {
        let is_unknown = |judgement: &Judgement| judgement.usage == Usage::Unknown;
        return if judgements.iter().any(is_unknown) {
            "These files do not show what is unused".to_owned()
        } else {
            "Nothing is unused".to_owned()
        };
    }

    // A table's size includes that of its columns, so those must not be counted again.
    let parent_can_go = |object: Object| cx.lineage.graph.node(object).parent.is_some_and(can_go);
    let saved = deletable
        .iter()
        .filter(|judgement| !parent_can_go(judgement.object))
        .filter_map(|judgement| judgement.bytes)
        .fold(0, u64::saturating_add);

    let objects = count(deletable.len(), "object");
    if saved == 0 {
        format!("{objects} can go")
    } else {
        format!("{objects} can go, saving {}", bytes(saved))
    }
}

fn row(graph: &Graph, judgement: Judgement) -> UnusedRow {
    const MOST_FREED: usize = 3;

    let note = if judgement.usage != Usage::Unused {
        judgement.reason
    } else if judgement.frees.is_empty() {
        String::new()
    } else {
        let freed = judgement.frees.iter().map(|object| graph.label(*object));
        format!("Also frees {}.", list(freed, MOST_FREED))
    };

    UnusedRow {
        object: ObjectRef::new(graph, judgement.object),
        usage: judgement.usage,
        note,
        bytes: judgement.saved_bytes.or(judgement.bytes),
        cautions: judgement.cautions,
    }
}
