//! Follows queries to their sources, and columns through their steps.

mod catalogue;
mod connection;
mod eval;
mod facts;
mod link;
mod queries;
mod reach;
mod repoint;
mod source;
#[cfg(test)]
mod tests;

pub(crate) use facts::*;
pub(crate) use repoint::{Repoint, repoint};
pub(crate) use source::*;

use self::catalogue::{Catalogue, Namer};
use self::queries::ModelQueries;
use super::Graph;
use crate::model::{Gap, GapScope, Kind, QueryId};
use crate::workspace::Workspace;

pub(super) fn trace(workspace: &Workspace, graph: &mut Graph, gaps: &mut Vec<Gap>) -> QueryFacts {
    let (mut facts, mut catalogue) = (QueryFacts::default(), Catalogue::default());
    for (model, found) in workspace.models() {
        let first_gap = gaps.len();
        let mut queries = ModelQueries::read(workspace, model, gaps);
        let mut parameters: Vec<_> = queries
            .list
            .iter()
            .filter_map(|query| queries::parameter(workspace, query))
            .collect();
        parameters
            .iter()
            .for_each(|parameter| graph.set_kind(QueryId::Shared(parameter.id), Kind::Parameter));
        link::link_queries(workspace, &queries, graph, &mut facts);

        let trace = eval::evaluate(workspace, &queries, &parameters);
        let (sources, tables) = (
            vec![None; trace.calls.len()],
            vec![None; trace.places.len()],
        );
        let mut namer = Namer {
            catalogue: &mut catalogue,
            facts: &mut facts,
            graph,
            trace: &trace,
            sources,
            tables,
            model_sources: ModelSources::default(),
        };
        namer.link_sources(workspace, &mut queries, &mut parameters);
        namer.link_tables();
        namer.link_columns(&queries);
        namer.finish();

        gaps.extend(trace.cut_short.iter().map(|query| {
            let reason = "Its functions call each other too often or too deeply to follow, so a source may be missing. Simplify them.";
            Gap::new(GapScope::Query, &found.path, format!("query {}", workspace.query_name(*query)), reason)
        }));
        for gap in &mut gaps[first_gap..] {
            gap.input = Some(found.input);
        }

        facts.missing_columns.extend(trace.missing);
        facts.parameters.extend(parameters);
        facts.positions.extend(
            queries
                .list
                .iter()
                .map(|query| query.id)
                .zip(facts.queries.len()..),
        );
        facts.queries.extend(queries.list);
    }
    facts
}
