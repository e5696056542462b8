//! Turns what the evaluator found in one model into facts and edges.

use foldhash::{HashMap, HashSet};

use super::catalogue::Namer;
use super::eval::{Segment, Use};
use super::queries::ModelQueries;
use super::reach::post_order;
use super::{Parameter, QueryFacts, Reach, Traced};
use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{Object, QueryId, SharedQueryId, SourceId};
use crate::workspace::Workspace;

/// The edges between queries, and from queries to the tables that they load.
pub(super) fn link_queries(
    workspace: &Workspace,
    queries: &ModelQueries,
    graph: &mut Graph,
    facts: &mut QueryFacts,
) {
    for query in &queries.list {
        for reference in &query.references {
            let (certain, step) = (
                reference.reach != Reach::Never,
                query.step_of(reference.node).cloned(),
            );
            graph.link(
                reference.target,
                query.id,
                Edge {
                    kind: EdgeKind::Query,
                    certain,
                    step,
                },
            );
            if let Some(table) = reference
                .target
                .table()
                .filter(|table| query.used && query.id.table() != Some(*table))
            {
                note_fed(facts, table.into(), query.id);
            }
        }
        if let Some(container) = queries.container_of(workspace, query.id) {
            graph.link(
                queries.list[container].id,
                query.id,
                Edge::certain(EdgeKind::Query),
            );
        }
        if let Some(table) = query.id.table() {
            graph.link(query.id, table, Edge::certain(EdgeKind::Load));
        }
    }
    // One query that may reach them all is enough to keep each from being called unused.
    let reflective = queries
        .reflective
        .iter()
        .max_by_key(|id| queries.list[queries.positions[*id]].used);
    for (user, query) in reflective
        .into_iter()
        .flat_map(|user| queries.list.iter().map(move |query| (user, query)))
    {
        graph.link(query.id, *user, Edge::possible(EdgeKind::Query));
    }
}

fn note_fed(facts: &mut QueryFacts, object: Object, query: QueryId) {
    let fed = facts.fed.entry(object).or_default();
    if fed.last() != Some(&query) {
        fed.push(query);
    }
}

impl Namer<'_> {
    /// Lists each call under its source, and gives each source the tables that depend on it.
    pub fn link_sources(
        &mut self,
        workspace: &Workspace,
        queries: &mut ModelQueries,
        parameters: &mut [Parameter],
    ) {
        let trace = self.trace;
        let reached: HashSet<usize> = trace
            .results
            .iter()
            .flat_map(|loaded| &loaded.calls)
            .copied()
            .collect();
        let is_taken = |call: usize| {
            std::iter::successors(Some(call), |call| trace.calls[*call].parent)
                .all(|call| reached.contains(&call))
        };
        // A call that navigation refined is a source of its own only if something else is read from it.
        let with_parts: HashSet<usize> = trace
            .places
            .iter()
            .filter(|place| place.parent.is_some())
            .map(|place| place.call)
            .collect();
        let is_source = |call: &usize| !trace.calls[*call].is_refined || with_parts.contains(call);
        let mut callers: Vec<(SourceId, usize)> = Vec::new();
        let mut sets: HashMap<SharedQueryId, Vec<SourceId>> = HashMap::default();
        for call in (0..trace.calls.len()).filter(is_source) {
            let (source, found) = (self.source(call), &trace.calls[call].facts);
            self.graph.link(
                source,
                found.query,
                Edge {
                    kind: EdgeKind::Source,
                    certain: true,
                    step: found.step.clone(),
                },
            );
            found
                .parameters
                .iter()
                .for_each(|parameter| sets.entry(*parameter).or_default().push(source));
            callers.push((source, queries.positions[&found.query]));
            let found = super::SourceCall {
                taken: is_taken(call),
                ..found.clone()
            };
            let calls = &mut self.model_sources.get_mut(source).calls;
            if calls.last() != Some(&found) {
                calls.push(found);
            }
        }
        for parameter in parameters {
            parameter.sets = self.in_model_order(sets.remove(&parameter.id).unwrap_or_default());
        }
        self.list_tables(workspace, queries, sorted(callers));
        for loaded in &trace.results {
            let calls = loaded
                .calls
                .iter()
                .filter(|call| is_source(call) && is_taken(**call));
            let query = &mut queries.list[loaded.query];
            let sources = calls.map(|call| self.source(*call)).collect();
            query.sources = self.in_model_order(sources);
            query.range = loaded.range.clone();
            let is_remote = |source: &&SourceId| {
                self.facts[**source]
                    .function
                    .starts_with("AnalysisServices.")
            };
            if let (Some(source), Some(table)) =
                (query.sources.iter().find(is_remote), query.id.table())
                && !workspace[table].is_cached()
            {
                self.facts.remote_models.insert(table, *source);
            }
        }
    }

    /// Each once, in an order that does not depend on which other models are open.
    fn in_model_order(&self, mut sources: Vec<SourceId>) -> Vec<SourceId> {
        sources.sort_by_key(|source| self.model_sources.positions[source]);
        sources.dedup();
        sources
    }

    fn list_tables(
        &mut self,
        workspace: &Workspace,
        queries: &ModelQueries,
        callers: Vec<(SourceId, usize)>,
    ) {
        let mut users = vec![Vec::new(); queries.list.len()];
        for position in 0..queries.list.len() {
            queries
                .needed_by(workspace, position, Reach::Maybe)
                .for_each(|needed| users[needed].push(position));
        }
        for calls in callers.chunk_by(|a, b| a.0 == b.0) {
            let starts = calls.iter().map(|(_, position)| *position);
            let dependants =
                post_order(starts, users.len(), |at| at, |at| users[at].iter().copied());
            let tables = dependants
                .into_iter()
                .filter_map(|position| queries.list[position].id.table());
            self.model_sources
                .get_mut(calls[0].0)
                .tables
                .extend(sorted(tables.collect()));
        }
    }

    /// Links each source table to the query that reaches it.
    pub fn link_tables(&mut self) {
        let places = &self.trace.places;
        let (mut has_columns, mut has_parts) =
            (vec![false; places.len()], vec![false; places.len()]);
        for (place, parent) in places
            .iter()
            .filter_map(|place| Some((place, place.parent?)))
        {
            has_parts[parent] = true;
            has_columns[parent] |= matches!(place.segment, Segment::Column(_));
        }
        for (index, place) in places.iter().enumerate() {
            let is_end =
                !has_parts[index] && !matches!(place.segment, Segment::Root | Segment::Column(_));
            if has_columns[index] || is_end {
                // SQL may name a synonym or a temporary table.
                let certain = !matches!(place.segment, Segment::SqlTable(_));
                let table = self.table(index);
                self.graph.link(
                    table,
                    place.query,
                    Edge {
                        kind: EdgeKind::Source,
                        certain,
                        step: place.step.clone(),
                    },
                );
            }
        }
    }

    pub fn link_columns(&mut self, queries: &ModelQueries) {
        let mut whole_rows = Vec::new();
        for Use {
            place,
            user,
            kind,
            certain,
            step,
        } in &self.trace.uses
        {
            let edge = Edge {
                kind: *kind,
                certain: *certain,
                step: step.clone(),
            };
            match self.object(*place) {
                Object::SourceTable(table) if *kind == EdgeKind::Rows => {
                    whole_rows.push((table, *user, edge))
                }
                object => self.graph.link(object, *user, edge),
            }
        }
        // Where all columns decide the rows, that includes those that only later steps name.
        let mut seen = HashSet::default();
        for (table, user, edge) in whole_rows
            .into_iter()
            .filter(|(table, user, _)| seen.insert((*table, *user)))
        {
            for column in self.graph.children(table).to_vec() {
                self.graph.link(
                    column,
                    user,
                    Edge {
                        certain: false,
                        ..edge.clone()
                    },
                );
            }
        }
        for read in self
            .trace
            .reads
            .iter()
            .filter(|read| queries.list[queries.positions[&read.query]].used)
        {
            self.graph.link(
                read.column,
                read.query,
                Edge {
                    kind: EdgeKind::Mention,
                    certain: read.certain,
                    step: read.step.clone(),
                },
            );
            note_fed(self.facts, read.column.into(), read.query);
        }
        // With several partitions, a column is as well traced as the worst of them.
        for (column, trace) in &self.trace.columns {
            let known = self
                .facts
                .columns
                .slot(*column)
                .get_or_insert_with(|| trace.clone());
            if known.traced == Traced::NoSource || matches!(trace.traced, Traced::ToQuery(_)) {
                known.traced = trace.traced.clone();
            }
        }
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}
