use std::collections::BTreeMap;

use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Usage;
use crate::model::{Cardinality, DaxSite, ModelId, Object, RelationshipId, TableId};
use crate::publish::roles;
use crate::syntax::Span;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "rls-userelationship",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "USERELATIONSHIP fails under a role",
    finds: "A used measure that calls USERELATIONSHIP on a relationship whose one side has a row \
        filter.",
    why: "Power BI can refuse the call for members of that role. The author is in no role, and so \
        never sees the error.",
    fix: "Test as the role. If the visual fails, use a second copy of the dimension, or TREATAS.",
    sources: &["https://learn.microsoft.com/dax/userelationship-function-dax"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let roles = roles::of_model(cx.workspace, cx.lineage, model);
    if roles.is_empty() {
        return;
    }

    for (relationship, mut calls) in activations(cx, model) {
        let Some(one_side) = one_side(cx, relationship) else {
            continue;
        };
        let filtering: Vec<_> = roles
            .iter()
            .filter(|reach| reach[one_side].filter.is_some())
            .map(|reach| reach.role)
            .collect();
        if filtering.is_empty() {
            continue;
        }

        calls.dedup_by_key(|(site, _)| site.owner);
        let (first_site, first_span) = calls[0];
        let measures = calls.iter().map(|(site, _)| site.owner);
        let message = format!(
            "{} may fail for members of {}: USERELATIONSHIP switches a relationship to {}, which \
             has a row filter.",
            list(measures.clone().map(|measure| cx.label(measure)), 3),
            secured::the_roles(cx, &filtering),
            cx.label(one_side)
        );
        out.add(relationship, message)
            .at(first_site, first_span)
            .also(measures)
            .also(filtering);
    }
}

/// The calls of `USERELATIONSHIP` in used measures, by the relationship that they activate.
fn activations(cx: &Context, model: ModelId) -> BTreeMap<RelationshipId, Vec<(DaxSite, Span)>> {
    let mut calls: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (measure, _) in cx.workspace.model_measures(model) {
        if matches!(
            cx.lineage.usage(measure),
            Some(Usage::Unused | Usage::UsedByUnused)
        ) {
            continue;
        }

        for formula in cx.lineage.dax.of(measure) {
            for call in formula.calls(&["USERELATIONSHIP"]) {
                // Naming the active relationship changes nothing.
                if let Some(Object::Relationship(id)) = formula.target(call)
                    && cx.workspace[id].inactive
                {
                    calls
                        .entry(id)
                        .or_default()
                        .push((formula.site, call.span()));
                }
            }
        }
    }
    calls
}

fn one_side(cx: &Context, relationship: RelationshipId) -> Option<TableId> {
    let join = cx.lineage.joins.get(relationship)?;
    match cx.workspace[relationship].cardinality {
        Cardinality::OneToMany => Some(join.from.table),
        _ => Some(join.to.table),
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
