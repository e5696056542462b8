//! What can go, and what deleting it saves.

use super::ObjectRef;
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output};
use crate::lineage::Usage;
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
    let graph = &cx.lineage.graph;
    let judgements = cx.lineage.not_used(cx.workspace);
    let can_go = |object: Object| {
        matches!(
            cx.lineage.usage(object),
            Some(Usage::Unused | Usage::UsedByUnused)
        )
    };
    let deletable: Vec<_> = judgements
        .iter()
        .filter(|judged| can_go(judged.object))
        .collect();
    // A table's size includes that of its columns.
    let outermost = deletable
        .iter()
        .filter(|judged| !graph.node(judged.object).parent.is_some_and(can_go));
    let saved = outermost
        .filter_map(|judged| judged.bytes)
        .fold(0, u64::saturating_add);
    let headline = match (deletable.len(), saved) {
        _ if cx.workspace.models.is_empty() => "No model is open".to_owned(),
        (0, _)
            if judgements
                .iter()
                .any(|judged| judged.usage == Usage::Unknown) =>
        {
            "These files do not show what is unused".to_owned()
        }
        (0, _) => "Nothing is unused".to_owned(),
        (objects, 0) => format!("{} can go", count(objects, "object")),
        (objects, saved) => format!(
            "{} can go, saving {}",
            count(objects, "object"),
            bytes(saved)
        ),
    };
    let rows = judgements.into_iter().map(|judged| UnusedRow {
        object: ObjectRef::new(graph, judged.object),
        usage: judged.usage,
        note: match &judged.frees[..] {
            _ if judged.usage != Usage::Unused => judged.reason,
            [] => String::new(),
            freed => format!(
                "Also frees {}.",
                list(freed.iter().map(|object| graph.label(*object)), 3)
            ),
        },
        bytes: judged.saved_bytes.or(judged.bytes),
        cautions: judged.cautions,
    });
    UnusedSlice {
        headline,
        scope,
        rows: rows.collect(),
    }
}
