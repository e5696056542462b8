//! An impact in words.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Affected, Effect, Impact, rename};
use crate::lineage::{Graph, Lineage};
use crate::model::{Kind, Object};
use crate::text::{count, list};
use crate::workspace::Workspace;

impl Impact {
    /// One sentence, such as "Deleting Sales[Qty] breaks 3 measures and 11 visuals on 4 pages in 2 reports."
    pub fn summary(&self, graph: &Graph) -> String {
        let clauses = [
            (Some(Effect::Breaks), "breaks"),
            (Some(Effect::RefreshFails), "stops the refresh of"),
            (Some(Effect::MayAlter), "may alter"),
            (Some(Effect::LosesFormatting), "takes formatting from"),
            (Some(Effect::Dormant), "leaves a dead reference in"),
            (None, "may affect"),
        ];
        let clauses: Vec<String> = clauses
            .into_iter()
            .filter_map(|(effect, verb)| {
                let matching = self
                    .affected
                    .iter()
                    .filter(|found| found.reached.certain.then_some(found.effect) == effect);
                Some(format!("{verb} {}", tally(graph, matching)?))
            })
            .collect();
        let outcome = match clauses.split_last() {
            None => "breaks nothing in the open files".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, first)) => format!("{}, and {last}", first.join(", ")),
        };
        format!("{} {outcome}.", self.subject(graph))
    }

    fn subject(&self, graph: &Graph) -> String {
        let [(object, action)] = self.changes[..] else {
            return format!("Making {}", count(self.changes.len(), "change"));
        };
        let verb = match (action, graph.node(object).kind) {
            (Action::Rename, _) => "Renaming",
            (_, Kind::Source | Kind::SourceTable | Kind::SourceColumn) => "Losing",
            _ => "Deleting",
        };
        format!("{verb} {}", graph.label(object))
    }
}

/// "3 measures and 11 visuals on 4 pages". A page or report that only holds an affected visual is not counted apart.
fn tally<'a>(graph: &Graph, affected: impl Iterator<Item = &'a Affected>) -> Option<String> {
    let mut kinds: BTreeMap<Kind, usize> = BTreeMap::new();
    let (mut pages, mut reports) = (BTreeSet::new(), BTreeSet::new());
    for Affected { reached, .. } in affected {
        if let Object::Visual(visual) = reached.object {
            pages.insert(visual.page);
            reports.insert(visual.page.report);
        }
        if reached.edge.is_some() || !matches!(reached.object, Object::Page(_) | Object::Report(_))
        {
            *kinds.entry(graph.node(reached.object).kind).or_default() += 1;
        }
    }
    let across = if reports.len() > 1 {
        format!(" in {}", count(reports.len(), "report"))
    } else {
        String::new()
    };
    let counted = kinds.iter().map(|(kind, number)| match kind {
        Kind::Visual => format!(
            "{} on {}{across}",
            count(*number, "visual"),
            count(pages.len(), "page")
        ),
        Kind::Page | Kind::Report => format!("the filters of {}", count(*number, kind.noun())),
        _ => count(*number, kind.noun()),
    });
    (!kinds.is_empty()).then(|| list(counted, usize::MAX))
}

pub(super) fn notes(workspace: &Workspace, lineage: &Lineage, impact: &Impact) -> Vec<String> {
    let renamed = impact
        .changes
        .iter()
        .filter(|(_, action)| *action == Action::Rename);
    let renamed: BTreeSet<_> = renamed.filter_map(|(object, _)| object.model()).collect();
    let mut notes: Vec<String> = renamed
        .into_iter()
        .map(|model| {
            let own = rename::own_report(workspace, model);
            let own = own.map_or(String::new(), |report| format!(" and the report {}", workspace[report].name));
            format!(
                "On a rename, Power BI Desktop updates the model's DAX{own}. Other reports and workbooks keep the \
                 old name and break. A rename made in the project's text files updates nothing: treat it as a deletion."
            )
        })
        .collect();
    let touched = || {
        impact
            .affected
            .iter()
            .map(|found| found.reached.object)
            .chain(impact.changes.iter().map(|it| it.0))
    };
    let lost_joins = impact.affected.iter().filter(|found| {
        matches!(found.reached.object, Object::Relationship(id) if !workspace[id].inactive && !lineage.joins.is_automatic(id))
    });
    if let lost @ 1.. = lost_joins.count() {
        notes.push(format!(
            "Without {}, numbers may alter wherever filters passed between the tables. Those visuals are not listed.",
            count(lost, "active relationship")
        ));
    }
    let models: BTreeSet<_> = touched().filter_map(Object::model).collect();
    notes.extend(
        models
            .into_iter()
            .map(|model| lineage.scope(workspace, model)),
    );
    notes
}
