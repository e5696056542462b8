//! Which objects are used, and why each of the others is or is not safe to delete.

mod dominators;
mod explain;
mod freed;
mod scope;
#[cfg(test)]
mod tests;

pub(crate) use explain::Judgement;

use std::collections::VecDeque;

use foldhash::HashSet;

use self::freed::Freed;
use self::scope::Sight;
use super::{Edge, EdgeKind, Lineage, NameIndex};
use crate::config::Keep;
use crate::derive::{apply, string_enum};
use crate::model::{ColumnKind, Object, ObjectMap, QueryId, TableId};
use crate::workspace::Workspace;

/// Whether anything in the open files needs an object.
#[apply(string_enum)]
#[non_exhaustive]
pub enum Usage {
    /// A report, a role or a policy reaches it.
    Used,
    /// Only a relationship, a dormant reference, a possible edge or another query holds it.
    Held,
    /// Only unused objects use it. Delete those first.
    UsedByUnused,
    /// Nothing in the open files uses it.
    Unused,
    /// There is no report, or a gap could hide a use.
    Unknown,
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ground {
    /// That object depends on it, through an edge of that kind, certain or not.
    User(Object, EdgeKind, bool),
    /// It contains that object.
    Part(Object),
    /// Another query reads the query that loads it.
    Feeds(Object),
    /// Its kind or its properties alone.
    Itself,
    Kept,
    /// It identifies the rows of its table, or its table cannot be without it.
    Identity,
    /// Power BI made it for auto date/time.
    Automatic,
    Nothing,
}

#[derive(Default)]
pub(super) struct Usages {
    verdicts: ObjectMap<(Usage, Ground)>,
    /// One for each model.
    sights: Vec<Sight>,
    freed: Freed,
    /// The tables that have a column of unique values.
    keyed: HashSet<TableId>,
    unmatched_keep: Vec<String>,
}

impl Usages {
    pub fn of(&self, object: Object) -> Option<Usage> {
        self.verdicts
            .get(object)
            .filter(|_| is_judged(object))
            .map(|(usage, _)| *usage)
    }
}

fn is_judged(object: Object) -> bool {
    matches!(object, Object::ReportMeasure(_))
        || (object.model().is_some() && !matches!(object, Object::Model(_)))
}

pub(super) fn classify(workspace: &Workspace, lineage: &Lineage, keep: &[Keep]) -> Usages {
    let sights: Vec<_> = workspace
        .models()
        .map(|(model, _)| Sight::of(workspace, lineage, model))
        .collect();
    let objects = || lineage.graph.nodes().map(|node| node.object);
    let mut marks = Marks {
        workspace,
        lineage,
        verdicts: ObjectMap::default(),
        marked: Vec::new(),
    };

    let (kept, unmatched_keep) = find_kept(workspace, lineage, keep);
    let roots = objects()
        .filter(|object| is_root(workspace, *object))
        .map(|object| (object, Ground::Itself));
    marks.spread(
        Usage::Used,
        roots
            .chain(kept.into_iter().map(|object| (object, Ground::Kept)))
            .collect(),
    );

    // Without a report nothing can be said to be only held. With one, a gap takes nothing away from a hold.
    let sight = |object: Object| {
        object
            .model()
            .or_else(|| workspace.model_of(object.report()?))
            .map(|it| &sights[it.index()])
    };
    let holds = objects().filter(|object| sight(*object).is_some_and(|sight| sight.has_report));
    let mut holds: Vec<_> = holds
        .filter_map(|object| Some((object, marks.hold(object)?)))
        .collect();
    for used in marks.marked.clone() {
        holds.extend(
            marks
                .needs(used, false)
                .filter(|(object, _)| sight(*object).is_none_or(|it| it.has_report)),
        );
    }
    marks.spread(Usage::Held, holds);

    let unseen = objects().filter(|object| is_judged(*object) && !marks.is_automatic(*object));
    let unseen = unseen.filter(|object| {
        sight(*object).map_or_else(
            || scope::lacks_part(workspace, *object),
            |it| it.may_miss(*object),
        )
    });
    marks.spread(
        Usage::Unknown,
        unseen.map(|object| (object, Ground::Itself)).collect(),
    );

    let rest: Vec<_> = objects()
        .filter(|object| is_judged(*object) && !marks.verdicts.contains(*object))
        .collect();
    let mut unneeded = Vec::new();
    for object in rest {
        let verdict = match marks.user_of(object) {
            _ if marks.is_automatic(object) && sight(object).is_some_and(|it| it.has_report) => {
                (Usage::Held, Ground::Automatic)
            }
            _ if marks.is_automatic(object) => (Usage::Unknown, Ground::Itself),
            Some(ground) => (Usage::UsedByUnused, ground),
            None => (Usage::Unused, Ground::Nothing),
        };
        unneeded.extend(
            matches!(verdict.0, Usage::Unused | Usage::UsedByUnused).then_some((object, verdict.0)),
        );
        marks.verdicts.insert(object, verdict);
    }
    let freed = Freed::new(workspace, &lineage.graph, &unneeded);
    Usages {
        verdicts: marks.verdicts,
        sights,
        freed,
        keyed: keyed_tables(workspace, lineage),
        unmatched_keep,
    }
}

fn keyed_tables(workspace: &Workspace, lineage: &Lineage) -> HashSet<TableId> {
    let hops = workspace
        .all_tables()
        .flat_map(|(table, _)| lineage.joins.hops(table));
    let marked = workspace
        .all_tables()
        .filter(|(_, table)| table.columns.iter().any(|it| it.key || it.unique));
    hops.filter(|hop| hop.looks_up)
        .map(|hop| hop.other)
        .chain(marked.map(|(id, _)| id))
        .collect()
}

/// The objects that `keep` names, with the parts of each table, and the entries that name none.
fn find_kept(
    workspace: &Workspace,
    lineage: &Lineage,
    keep: &[Keep],
) -> (Vec<Object>, Vec<String>) {
    let mut kept = Vec::new();
    let mut unmatched = Vec::new();
    if keep.is_empty() {
        return (kept, unmatched);
    }

    let names = NameIndex::new(&lineage.graph);
    for Keep {
        object: name,
        model,
        ..
    } in keep
    {
        let found = names.find_in(workspace, name, model.as_deref());

        // One configuration may serve many files, so an entry for a model that is not open is no mistake.
        let is_open = |written: &String| {
            workspace
                .models()
                .any(|(id, _)| workspace.is_model_meant(written, id))
        };
        if found.is_empty() && model.as_ref().is_none_or(is_open) {
            unmatched.push(name.clone());
        }

        for object in found {
            kept.push(object);
            if matches!(object, Object::Table(_)) {
                kept.extend(lineage.graph.children(object));
            }
        }
    }
    (kept, unmatched)
}

/// Whether the object works with nothing naming it.
fn is_root(workspace: &Workspace, object: Object) -> bool {
    match object {
        Object::Report(_)
        | Object::Page(_)
        | Object::Visual(_)
        | Object::Bookmark(_)
        | Object::Role(_) => true,
        Object::Query(query) => matches!(query, QueryId::Policy(_) | QueryId::Polling(_)),
        Object::Column(id) => workspace[id].alternate_of.is_some(),
        Object::Table(id) => workspace[id]
            .calculation_group
            .as_ref()
            .is_some_and(|group| group.no_selection.is_some()),
        _ => false,
    }
}

struct Marks<'a> {
    workspace: &'a Workspace,
    lineage: &'a Lineage,
    verdicts: ObjectMap<(Usage, Ground)>,
    /// In the order of marking.
    marked: Vec<Object>,
}

impl Marks<'_> {
    /// Gives `usage` to the starts and all that they need, nearest first, unless they have a verdict.
    fn spread(&mut self, usage: Usage, starts: Vec<(Object, Ground)>) {
        let mut open = VecDeque::from(starts);
        while let Some((object, ground)) = open.pop_front() {
            if let verdict @ None = self.verdicts.slot(object) {
                *verdict = Some((usage, ground));
                self.marked.push(object);
                open.extend(self.needs(object, usage == Usage::Used));
            }
        }
    }

    /// What an object needs and has no verdict yet: only what it surely uses, or also what it holds.
    fn needs(&self, object: Object, sure: bool) -> impl Iterator<Item = (Object, Ground)> {
        let edges = self
            .lineage
            .graph
            .uses(object)
            .filter(move |(needed, edge)| {
                edge.kind.is_use()
                    && is_judged(*needed)
                    && (!sure || self.is_sure(*needed, object, edge))
            });
        let edges = edges
            .map(move |(needed, edge)| (needed, Ground::User(object, edge.kind, edge.certain)));
        let table = object
            .table()
            .filter(|_| !matches!(object, Object::Table(_) | Object::Query(_)));
        let holder = object
            .table()
            .filter(|table| !sure && object == (*table).into());
        let held = holder.into_iter().flat_map(|table| self.identity(table));
        let needs = edges
            .chain(table.map(|table| (table.into(), Ground::Part(object))))
            .chain(held);
        needs.filter(|(needed, _)| !self.verdicts.contains(*needed))
    }

    /// A query that reads another's result needs that query's column, but not the model's copy of it.
    fn is_sure(&self, needed: Object, user: Object, edge: &Edge) -> bool {
        let in_query = match (edge.kind, needed, user) {
            (EdgeKind::Rows | EdgeKind::Mention, ..) => true,
            (EdgeKind::Value, Object::Column(_), Object::Column(id)) => {
                !self.workspace[id.table].is_calculated()
            }
            _ => false,
        };
        edge.certain && edge.kind != EdgeKind::Dormant && !in_query
    }

    /// The columns that a table holds without an edge.
    fn identity(&self, table: TableId) -> impl Iterator<Item = (Object, Ground)> {
        let group = self.workspace[table].calculation_group.is_some();
        let keys = self.workspace.columns(table).filter(move |(_, column)| {
            column.key || column.identifies_rows || (group && column.kind == ColumnKind::Data)
        });
        keys.map(|(id, _)| (id.into(), Ground::Identity))
    }

    /// What holds an object whether or not anything else is needed.
    fn hold(&self, object: Object) -> Option<Ground> {
        match object {
            Object::Relationship(id) => (!self.workspace[id].inactive
                && !self.is_automatic(object))
            .then_some(Ground::Itself),
            // The columns of an inactive relationship are held too: it is the relationship that is unused.
            Object::Column(_) => {
                let users = self.lineage.graph.users(object);
                let joins = users.filter(|(user, edge)| {
                    edge.kind == EdgeKind::Relationship && !self.is_automatic(*user)
                });
                let join = joins
                    .last()
                    .map(|(user, edge)| Ground::User(user, edge.kind, true));
                let reader = self.lineage.m.queries_fed_by(object).first();
                join.or(reader.map(|query| Ground::User((*query).into(), EdgeKind::Mention, true)))
            }
            Object::Table(_) => self
                .lineage
                .m
                .queries_fed_by(object)
                .first()
                .map(|query| Ground::Feeds((*query).into())),
            Object::Measure(id) => {
                let default = self.workspace[id.table.model].default_measure.as_ref()?;
                crate::text::same_name(&default.name, &self.workspace[id].name)
                    .then_some(Ground::Itself)
            }
            _ => None,
        }
    }

    /// Auto date tables come and go with their date columns, so they hold nothing.
    fn is_automatic(&self, object: Object) -> bool {
        self.lineage.is_automatic(self.workspace, object)
    }

    /// Something that would be harmed if the object were deleted. A table takes its parts and its query with it.
    fn user_of(&self, object: Object) -> Option<Ground> {
        let graph = &self.lineage.graph;
        let is_table = matches!(object, Object::Table(_));
        let queries = graph
            .uses(object)
            .filter(|(_, edge)| edge.kind == EdgeKind::Load)
            .map(|(query, _)| query);
        let parts = [object]
            .into_iter()
            .chain(graph.children(object).iter().copied())
            .chain(queries);
        let mut users = parts.flat_map(|part| graph.users(part));
        let (user, edge) = users.find(|(user, edge)| {
            edge.kind.is_use()
                && !self.is_automatic(*user)
                && !(is_table && user.table() == object.table())
        })?;
        Some(Ground::User(user, edge.kind, edge.certain))
    }
}
