use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::BTreeMap;

use super::secured;
use crate::lineage::Usage;
use crate::model::{Cardinality, Object, RelationshipId};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "rls-userelationship",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "USERELATIONSHIP fails under a role",
    finds: "A used measure that calls USERELATIONSHIP on a relationship whose one side has a row filter.",
    why: "Power BI can refuse the call for members of that role. The author is in no role, and so never \
        sees the error.",
    fix: "Test as the role. If the visual fails, use a second copy of the dimension, or TREATAS.",
    sources: &["https://learn.microsoft.com/dax/userelationship-function-dax"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, roles) in secured::models(cx) {
        let mut callers: BTreeMap<RelationshipId, Vec<_>> = BTreeMap::new();
        let is_used = |measure| {
            !matches!(
                cx.lineage.usage(measure),
                Some(Usage::Unused | Usage::UsedByUnused)
            )
        };
        let measures = cx
            .workspace
            .model_measures(model)
            .map(|(id, _)| id)
            .filter(|id| is_used(*id));
        for formula in measures.flat_map(|measure| cx.lineage.dax.of(measure)) {
            for call in formula.calls(&["USERELATIONSHIP"]) {
                if let Some(Object::Relationship(id)) = formula.target(call) {
                    callers
                        .entry(id)
                        .or_default()
                        .push((formula.site, call.span()));
                }
            }
        }
        // Naming the active relationship changes nothing.
        for (id, mut calls) in callers
            .into_iter()
            .filter(|(id, _)| cx.workspace[*id].inactive)
        {
            let Some(join) = cx.lineage.joins.get(id) else {
                continue;
            };
            let one = if cx.workspace[id].cardinality == Cardinality::OneToMany {
                join.from
            } else {
                join.to
            }
            .table;
            let filtering: Vec<_> = roles
                .iter()
                .filter(|reach| reach[one].filter.is_some())
                .map(|reach| reach.role)
                .collect();
            if filtering.is_empty() {
                continue;
            }
            calls.dedup_by_key(|(site, _)| site.owner);
            let measures = calls.iter().map(|(site, _)| site.owner);
            let message = format!(
                "{} may fail for members of {}: USERELATIONSHIP switches a relationship to {}, which has a row filter.",
                list(measures.clone().map(|measure| cx.label(measure)), 3),
                secured::the_roles(cx, &filtering),
                cx.label(one)
            );
            out.add(id, message)
                .at(calls[0].0, calls[0].1)
                .also(measures)
                .also(filtering);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn shipped() -> Fixture {
        secured::sales()
            .relationship_with("Sales[Ship]", "Region[Name]", |link| link.inactive = true)
            .measure(
                "Sales[Shipped]",
                "CALCULATE([Total], USERELATIONSHIP(Region[Name], Sales[Ship]))",
            )
    }

    #[test]
    fn only_a_filter_on_the_one_side_counts() {
        let shown = || shipped().card("Sales[Shipped]");
        shown()
            .role("R", "Region", "Region[Name] = 1")
            .assert_fires(&CHECK, Severity::Warning, "Sales[Shipped]");
        shown()
            .role("R", "Sales", "Sales[Amount] > 1")
            .assert_silent(&CHECK);
    }

    #[test]
    fn an_unused_measure_harms_nobody() {
        shipped()
            .card("Sales[Total]")
            .role("R", "Region", "Region[Name] = 1")
            .assert_silent(&CHECK);
    }
}
