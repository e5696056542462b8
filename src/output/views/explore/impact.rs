//! The Impact view: what a set of deletions and renames would do.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::page::{Marks, PageDrawing};
use super::{MOST_ROWS, brief, counted, page_of};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::lineage::{Action, Affected, Effect, Impact};
use crate::model::{Kind, Object, ObjectId};
use crate::output::views::ObjectRef;

/// How many pages are drawn, and how many visuals on each.
const MOST_PAGES: usize = 60;
const MOST_VISUALS: usize = 60;
const SUGGESTIONS: usize = 6;

#[apply(json_input)]
pub(crate) struct ImaginedChange {
    pub id: ObjectId,
    pub action: Action,
}

#[apply(json_input)]
pub(crate) struct DamageRequest {
    pub changes: Vec<ImaginedChange>,
}

#[apply(json_output)]
pub(crate) struct Damage {
    /// The changed objects that exist.
    pub subjects: Vec<ObjectRef>,
    pub summary: String,
    /// The gravest first. Each comes after the one through which it is reached.
    pub rows: Vec<DamageRow>,
    /// These count the rows that were too many to send, too.
    pub effects: Vec<EffectCount>,
    /// Those with the most affected visuals first.
    pub pages: Vec<PageDrawing>,
    pub page_count: usize,
    /// What the answer assumes, and how far it can see.
    pub notes: Vec<String>,
    /// What could not be read, and so might be affected too.
    pub gaps: Vec<String>,
    /// Without a subject: the fields that most objects name.
    pub suggestions: Vec<ObjectRef>,
}

#[apply(json_output)]
pub(crate) struct DamageRow {
    pub object: ObjectRef,
    pub effect: Effect,
    pub certain: bool,
    /// The query step that fails.
    pub step: Option<String>,
    /// The one before it on its path: a position in the subjects followed by the rows.
    pub via: Option<usize>,
}

#[apply(json_output)]
pub(crate) struct EffectCount {
    /// None for all that rests on a possible edge, whatever its effect.
    pub effect: Option<Effect>,
    pub count: usize,
}

impl Damage {
    pub fn new(cx: &WorkspaceContext, request: &DamageRequest) -> Self {
        let graph = &cx.lineage.graph;
        let marks = Marks {
            impact: what_if(cx, &request.changes),
            selected: None,
        };
        let impact = &marks.impact;
        let subjects = impact.changes.iter().map(|(object, _)| *object);
        let listed: Vec<&Affected> = impact
            .affected
            .iter()
            .filter(|found| !only_holds(found))
            .collect();
        let sent = listed.iter().take(MOST_ROWS);
        let places: HashMap<Object, usize> = subjects
            .clone()
            .chain(sent.clone().map(|found| found.reached.object))
            .zip(0..)
            .collect();
        let row = |Affected {
                       reached,
                       effect,
                       step,
                   }: &Affected| DamageRow {
            object: ObjectRef::new(graph, reached.object),
            effect: *effect,
            certain: reached.certain,
            step: step.clone(),
            via: places.get(&reached.via).copied(),
        };
        let effects = counted(
            listed
                .iter()
                .map(|found| found.reached.certain.then_some(found.effect)),
        );
        let visuals = listed
            .iter()
            .map(|found| found.reached.object)
            .filter(|object| matches!(object, Object::Visual(_)));
        let mut pages = Vec::from_iter(counted(visuals.filter_map(page_of)));
        pages.sort_by_key(|(_, visuals)| Reverse(*visuals));
        Self {
            summary: subjects
                .clone()
                .map(|object| graph.label(object))
                .fold(impact.summary(graph), |summary, label| {
                    summary.replacen(&label, &brief(&label), 1)
                }),
            subjects: subjects
                .map(|object| ObjectRef::new(graph, object))
                .collect(),

            rows: sent.map(|found| row(found)).collect(),
            effects: effects
                .into_iter()
                .map(|(effect, count)| EffectCount { effect, count })
                .collect(),
            page_count: pages.len(),
            pages: pages
                .iter()
                .take(MOST_PAGES)
                .map(|(page, _)| PageDrawing::new(cx, *page, &marks, MOST_VISUALS))
                .collect(),
            notes: impact.notes.clone(),
            gaps: cx.all_gaps().map(super::describe_gap).collect(),
            suggestions: if impact.changes.is_empty() {
                most_named(cx)
            } else {
                Vec::new()
            },
        }
    }
}

pub(super) fn what_if(cx: &WorkspaceContext, changes: &[ImaginedChange]) -> Impact {
    let known =
        |change: &ImaginedChange| Some((cx.lineage.graph.by_id(change.id)?.object, change.action));
    cx.lineage.what_if(
        cx.workspace,
        &changes.iter().filter_map(known).collect::<Vec<_>>(),
    )
}

/// Whether it is a page or report that is affected only because something on it is.
fn only_holds(
    Affected {
        reached, effect, ..
    }: &Affected,
) -> bool {
    let from_inside = !matches!(
        (reached.object, reached.via),
        (Object::Page(_), Object::Report(_))
    );
    matches!(reached.object, Object::Page(_) | Object::Report(_))
        && reached.edge.is_none()
        && from_inside
        && *effect != Effect::Removed
}

fn most_named(cx: &WorkspaceContext) -> Vec<ObjectRef> {
    let graph = &cx.lineage.graph;
    let fields = graph
        .nodes()
        .filter(|node| matches!(node.kind, Kind::Column | Kind::Measure));
    let fields = fields.filter(|node| {
        node.object
            .table()
            .is_none_or(|table| !cx.workspace[table].is_auto_date())
    });
    let mut named: Vec<_> = fields
        .map(|node| (Reverse(graph.users(node.object).count()), node.object))
        .collect();
    named.retain(|(users, _)| users.0 > 0);
    named.sort();
    named
        .into_iter()
        .take(SUGGESTIONS)
        .map(|(_, object)| ObjectRef::new(graph, object))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn damage(deleted: &[&str]) -> Damage {
        let file = Fixture::new()
            .table("Sales", &["Amount", "Region", "Note"])
            .measure("Sales[Total]", "SUM(Sales[Amount])")
            .card("Sales[Total]")
            .card("Sales[Note]")
            .page("Map")
            .card("Sales[Region]");
        file.with_context(|cx| {
            let graph = &cx.lineage.graph;
            let change = |name: &&str| ImaginedChange {
                id: graph.id(graph.find(name)[0]),
                action: Action::Delete,
            };
            Damage::new(
                cx,
                &DamageRequest {
                    changes: deleted.iter().map(change).collect(),
                },
            )
        })
    }

    #[test]
    fn each_row_leads_back_to_what_was_changed() {
        let Damage { rows, .. } = damage(&["Sales[Amount]"]);
        let rows: Vec<_> = rows
            .iter()
            .map(|row| (row.object.name.as_str(), row.via))
            .collect();
        assert_eq!(rows, [("Total", Some(0)), ("V1", Some(1))]);
    }

    #[test]
    fn several_changes_mark_their_visuals_on_every_page() {
        let Damage { pages, .. } = damage(&["Sales[Amount]", "Sales[Region]"]);
        let marked = |page: &PageDrawing| {
            page.visuals
                .iter()
                .map(|visual| visual.effect)
                .collect::<Vec<_>>()
        };
        let broken = Some(Effect::Breaks);
        assert_eq!(
            pages.iter().map(marked).collect::<Vec<_>>(),
            [vec![broken, None], vec![broken]]
        );
    }

    #[test]
    fn a_long_name_does_not_push_the_answer_out_of_the_sentence() {
        let name = format!("T[{}]", "W".repeat(500));
        let summary = Fixture::new()
            .measure(&name, "1")
            .card(&name)
            .with_context(|cx| {
                let id = cx.lineage.graph.id(cx.lineage.graph.find(&name)[0]);
                Damage::new(
                    cx,
                    &DamageRequest {
                        changes: vec![ImaginedChange {
                            id,
                            action: Action::Delete,
                        }],
                    },
                )
                .summary
            });
        assert!(
            summary.len() < 150 && summary.contains("W… breaks 1 visual"),
            "{summary}"
        );
    }

    #[test]
    fn without_a_change_it_suggests_fields_that_something_uses() {
        assert_eq!(damage(&[]).suggestions.len(), 4);
    }
}
