//! Turns what the evaluator found in one model into facts and edges.

use foldhash::{HashMap, HashSet};

use super::arena::ArenaId;
use super::catalogue::Linker;
use super::eval::{CallId, Segment, Trace};
use super::queries::{ModelQueries, QueryIndex};
use super::reach::post_order;
use super::{Parameter, Query, QueryFacts, Reach, SourceCall, Traced};
use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{Object, QueryId, SharedQueryId, SourceId, SourceTableId};
use crate::workspace::Workspace;

/// Adds the edges between queries, and from queries to the tables that they load.
pub(super) fn link_queries(queries: &ModelQueries, graph: &mut Graph, facts: &mut QueryFacts) {
    for query in queries.list.values() {
        link_references(query, graph, facts);
        if let Some(container) = queries.container_of(query.id) {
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
    let reflective = queries.reflective.iter().map(|index| &queries.list[*index]);
    if let Some(user) = reflective.max_by_key(|query| query.used) {
        for query in queries.list.values() {
            graph.link(query.id, user.id, Edge::possible(EdgeKind::Query));
        }
    }
}

fn link_references(query: &Query, graph: &mut Graph, facts: &mut QueryFacts) {
    for reference in &query.references {
        let edge = Edge {
            kind: EdgeKind::Query,
            certain: reference.reach != Reach::Never,
            step: query.step_of(reference.node).cloned(),
        };
        graph.link(reference.target, query.id, edge);

        if let Some(table) = reference.target.table()
            && query.used
            && query.id.table() != Some(table)
        {
            note_reader(facts, table.into(), query.id);
        }
    }
}

/// Notes that a query reads a loaded table, or a column of one.
fn note_reader(facts: &mut QueryFacts, object: Object, query: QueryId) {
    let readers = facts.readers.entry(object).or_default();
    if readers.last() != Some(&query) {
        readers.push(query);
    }
}

/// What each call of a trace counts for.
struct CallRoles<'a> {
    trace: &'a Trace,
    /// The calls that the result of a loading query depends on.
    loaded: HashSet<CallId>,
    /// The calls from which a table or a column was read.
    read_from: HashSet<CallId>,
}

impl<'a> CallRoles<'a> {
    fn new(trace: &'a Trace) -> Self {
        let loaded = trace.loads.iter().flat_map(|load| &load.calls);
        let inner_places = trace.places.values().filter(|place| place.parent.is_some());
        Self {
            trace,
            loaded: loaded.copied().collect(),
            read_from: inner_places.map(|place| place.call).collect(),
        }
    }

    /// A call that navigation refined is a source of its own only if something else is read from
    /// it. `Sql.Databases("s")` is not, if all that follows is the choice of a database.
    fn is_source(&self, call: CallId) -> bool {
        !self.trace.calls[call].is_refined || self.read_from.contains(&call)
    }

    /// See [`SourceCall::taken`].
    fn is_taken(&self, call: CallId) -> bool {
        let mut chain = std::iter::successors(Some(call), |call| self.trace.calls[*call].parent);
        chain.all(|call| self.loaded.contains(&call))
    }
}

/// Sources.
impl Linker<'_> {
    /// Lists each call under its source, and ties the source to its parameters, queries and tables.
    pub fn link_sources(
        &mut self,
        workspace: &Workspace,
        queries: &mut ModelQueries,
        parameters: &mut [Parameter],
    ) {
        let roles = CallRoles::new(self.trace);
        let mut callers: Vec<(SourceId, QueryIndex)> = Vec::new();
        let mut set_by: HashMap<SharedQueryId, Vec<SourceId>> = HashMap::default();
        for (id, call) in self.trace.calls.iter() {
            if !roles.is_source(id) {
                continue;
            }
            let source = self.link_call(id, roles.is_taken(id));
            callers.push((source, queries.indexes[&call.facts.query]));
            for parameter in &call.facts.parameters {
                set_by.entry(*parameter).or_default().push(source);
            }
        }

        for parameter in parameters {
            parameter.sets = self.in_model_order(set_by.remove(&parameter.id).unwrap_or_default());
        }
        self.list_dependent_tables(queries, sorted_set(callers));
        self.describe_loads(workspace, queries, &roles);
    }

    fn link_call(&mut self, id: CallId, taken: bool) -> SourceId {
        let source = self.source(id);
        let call = SourceCall {
            taken,
            ..self.trace.calls[id].facts.clone()
        };
        let edge = Edge {
            kind: EdgeKind::Source,
            certain: true,
            step: call.step.clone(),
        };
        self.graph.link(source, call.query, edge);

        // A call in a function is often evaluated several times in a row, with the same result.
        let calls = &mut self.model_sources.get_mut(source).calls;
        if calls.last() != Some(&call) {
            calls.push(call);
        }
        source
    }

    /// Each once, in an order that does not depend on which other models are open.
    fn in_model_order(&self, mut sources: Vec<SourceId>) -> Vec<SourceId> {
        sources.sort_by_key(|source| self.model_sources.positions[source]);
        sources.dedup();
        sources
    }

    /// Gives each source the tables whose queries call it, or depend on one that does.
    /// `callers` is sorted.
    fn list_dependent_tables(
        &mut self,
        queries: &ModelQueries,
        callers: Vec<(SourceId, QueryIndex)>,
    ) {
        let mut users = queries.list.side_table(Vec::new());
        for user in queries.list.ids() {
            for dependency in queries.dependencies(user, Reach::Maybe) {
                users[dependency].push(user);
            }
        }

        for of_one_source in callers.chunk_by(|(a, _), (b, _)| a == b) {
            let (source, _) = of_one_source[0];
            let starts = of_one_source.iter().map(|(_, query)| *query);
            let dependants = post_order(starts, users.len(), QueryIndex::index, |query| {
                users[query].iter().copied()
            });
            let tables = dependants
                .into_iter()
                .filter_map(|query| queries.list[query].id.table());
            self.model_sources.get_mut(source).tables = sorted_set(tables.collect());
        }
    }

    /// Gives each query that loads a table its sources, and its use of the refresh range.
    fn describe_loads(
        &mut self,
        workspace: &Workspace,
        queries: &mut ModelQueries,
        roles: &CallRoles,
    ) {
        for load in &self.trace.loads {
            let mut sources = Vec::new();
            for call in &load.calls {
                if roles.is_source(*call) && roles.is_taken(*call) {
                    sources.push(self.source(*call));
                }
            }

            let query = &mut queries.list[load.query];
            query.sources = self.in_model_order(sources);
            query.range = load.range.clone();

            let is_model = |source: &&SourceId| self.facts[**source].is_semantic_model();
            if let Some(source) = query.sources.iter().find(is_model)
                && let Some(table) = query.id.table()
                && !workspace[table].is_cached()
            {
                self.facts.remote_models.insert(table, *source);
            }
        }
    }
}

/// Source tables and their columns.
impl Linker<'_> {
    /// Links each source table to the query that reaches it. A place is a source table if columns
    /// are read from it, or if navigation ends there.
    pub fn link_tables(&mut self) {
        let places = &self.trace.places;
        let mut has_children = places.side_table(false);
        let mut has_columns = places.side_table(false);
        for place in places.values() {
            if let Some(parent) = place.parent {
                has_children[parent] = true;
                has_columns[parent] |= place.is_column();
            }
        }

        for (id, place) in places.iter() {
            let ends_navigation =
                !has_children[id] && place.segment != Segment::Root && !place.is_column();
            if has_columns[id] || ends_navigation {
                let edge = Edge {
                    kind: EdgeKind::Source,
                    // SQL may name a synonym or a temporary table.
                    certain: !matches!(place.segment, Segment::SqlTable(_)),
                    step: place.step.clone(),
                };
                let table = self.table(id);
                self.graph.link(table, place.query, edge);
            }
        }
    }

    /// Links source columns and loaded columns to what uses them, and records how far each of the
    /// model's columns was traced.
    pub fn link_columns(&mut self, queries: &ModelQueries) {
        self.link_uses();
        self.link_loaded_column_reads(queries);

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

    fn link_uses(&mut self) {
        let mut uses_of_all_columns = Vec::new();
        let mut seen: HashSet<(SourceTableId, Object)> = HashSet::default();
        for usage in &self.trace.uses {
            match self.object(usage.place) {
                Object::SourceTable(table) if usage.kind == EdgeKind::Rows => {
                    if seen.insert((table, usage.user)) {
                        uses_of_all_columns.push((table, usage));
                    }
                }
                object => {
                    let edge = Edge {
                        kind: usage.kind,
                        certain: usage.certain,
                        step: usage.step.clone(),
                    };
                    self.graph.link(object, usage.user, edge);
                }
            }
        }

        // Where all columns decide the rows, that includes those that only later steps name.
        // So these come last.
        for (table, usage) in uses_of_all_columns {
            for column in self.graph.children(table).to_vec() {
                let edge = Edge {
                    kind: EdgeKind::Rows,
                    certain: false,
                    step: usage.step.clone(),
                };
                self.graph.link(column, usage.user, edge);
            }
        }
    }

    fn link_loaded_column_reads(&mut self, queries: &ModelQueries) {
        for read in &self.trace.loaded_column_reads {
            if queries.get(read.query).used {
                let edge = Edge {
                    kind: EdgeKind::Mention,
                    certain: read.certain,
                    step: read.step.clone(),
                };
                self.graph.link(read.column, read.query, edge);
                note_reader(self.facts, read.column.into(), read.query);
            }
        }
    }
}

fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}
