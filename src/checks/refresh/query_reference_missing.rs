use foldhash::HashSet;

use super::{grading, used};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::m::Reach;
use crate::model::{GapScope, ModelId};
use crate::service::connectors::namespace_of;
use crate::syntax::m::Tree;
use crate::text::nearest;

pub(super) const CHECK: Check = Check {
    id: "query-reference-missing",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Query names something that is not there",
    finds: "A name in a query that is not a step, an argument, another query or a part of the \
        library.",
    why: "The query fails as soon as it reaches the name. This happens when a query or parameter \
        is deleted or renamed outside Desktop.",
    fix: "Restore the query or parameter, or correct the name. Names in M are case-sensitive.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/refresh-data"],
    run,
};

/// Looking for a near name reads every query's, so it is done for the first few findings only.
const MAX_SUGGESTIONS: usize = 50;

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };

    // A query that could not be read may be the one that is named.
    if model.partial || cx.gaps().any(|gap| gap.scope == GapScope::Query) {
        return;
    }

    let data_sources: HashSet<_> = model
        .data_sources
        .iter()
        .map(|source| &*source.name)
        .collect();
    let mut reported = HashSet::default();
    for (query, tree) in used::queries(cx) {
        for (node, name) in query.outside_names() {
            let is_known = name.starts_with('#')
                || namespace_of(name).is_some()
                || data_sources.contains(name);
            if is_known || !reported.insert((cx.workspace.query_name(query.id), name)) {
                continue;
            }

            let mut message = format!(
                "Query {} uses \"{name}\", which is not a step, query or parameter.",
                cx.label(query.id)
            );
            if reported.len() <= MAX_SUGGESTIONS
                && let Some(near) = suggestion(cx, id, tree, name)
            {
                message += &format!(" Did you mean \"{near}\"?");
            }

            let finding = grading::report_query(cx, out, query.id, message)
                .key(name)
                .at(query.id, tree.span(node));
            if !query.always_runs || query.reach(node) != Reach::Always {
                finding.at_most(Severity::Warning);
            }
        }
    }
}

/// The step or query whose name is nearest.
fn suggestion<'a>(cx: &Context<'a>, model: ModelId, tree: &'a Tree, name: &str) -> Option<&'a str> {
    let workspace = cx.workspace;
    let steps = tree.bindings(tree.root()).iter().map(|step| &*step.name);
    let queries = workspace
        .queries(model)
        .map(|(id, _)| workspace.query_name(id));
    nearest(name, steps.chain(queries).filter(|known| *known != name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn a_missing_name_is_an_error_only_where_it_must_run() {
        let file = |query: &str| loading(query).shared_query("Rates", ORDERS);
        file("let a = rates in a").assert_fires(&CHECK, Severity::Error, "Did you mean \"Rates\"");
        file(r#"#"Plan v1.2""#).assert_fires(&CHECK, Severity::Error, "Plan v1.2");
        file("try Gone otherwise Rates").assert_fires(&CHECK, Severity::Warning, "Gone");
        file("let dead = Gone, f = (x) => each [Gone] + x in Section1!Rates").assert_silent(&CHECK);
        file("Acme.Feed(Gone")
            .shared_query("Spare", "Gone")
            .assert_not_checked(&CHECK, "some queries could not be read");
    }
}
