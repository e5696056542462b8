//! Measures and calculated columns that depend on themselves, where the file holds no verdict of
//! the engine's.

use foldhash::HashMap;

use crate::checks::Context;
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{DaxPart, DaxSite, EngineState, Object};
use crate::text::same_name;

/// The functions that name a field without needing its values.
const ONLY_NAME: &[&str] = &[
    "NAMEOF",
    "ISSELECTEDMEASURE",
    "ALL",
    "ALLEXCEPT",
    "REMOVEFILTERS",
];

/// How far a depth-first search has got with an object.
#[derive(Clone, Copy)]
enum Visit {
    OnPath,
    Finished,
}

/// The objects that close a cycle, each with the reference that does so.
pub(super) fn closing_references<'a>(cx: &Context<'a>) -> HashMap<Object, &'a DaxReference> {
    let mut closing = HashMap::default();
    let mut visits = HashMap::default();
    for formula in cx.formulas() {
        let owner = formula.site.owner;
        if !visits.contains_key(&owner)
            && let Some(start) = definition(cx, owner)
        {
            search(cx, start, &mut visits, &mut closing);
        }
    }
    closing
}

/// Searches depth first from `start`. A reference to an object on the path closes a cycle.
fn search<'a>(
    cx: &Context<'a>,
    start: &'a Formula,
    visits: &mut HashMap<Object, Visit>,
    closing: &mut HashMap<Object, &'a DaxReference>,
) {
    visits.insert(start.site.owner, Visit::OnPath);
    let mut path = vec![(start, start.references.iter())];

    while let Some((formula, references)) = path.last_mut() {
        let owner = formula.site.owner;
        let Some(reference) = references.find(|reference| needs_value(cx, formula, reference))
        else {
            visits.insert(owner, Visit::Finished);
            path.pop();
            continue;
        };

        match visits.get(&reference.target) {
            Some(Visit::OnPath) => {
                closing.entry(owner).or_insert(reference);
            }
            Some(Visit::Finished) => {}
            None => {
                if let Some(next) = definition(cx, reference.target) {
                    visits.insert(reference.target, Visit::OnPath);
                    path.push((next, next.references.iter()));
                }
            }
        }
    }
}

/// The DAX of a measure or a column, unless the engine has judged it.
fn definition<'a>(cx: &Context<'a>, owner: Object) -> Option<&'a Formula> {
    let formula = cx.lineage.dax.at(DaxSite {
        owner,
        part: DaxPart::Main,
    })?;
    let is_field = matches!(owner, Object::Measure(_) | Object::Column(_));
    (is_field && formula.state == EngineState::Unknown).then_some(formula)
}

/// Whether evaluating the formula surely evaluates the measure or column that it names there.
fn needs_value(cx: &Context, formula: &Formula, reference: &DaxReference) -> bool {
    let expr = formula.tree.get(reference.node);
    let is_field = match reference.target {
        // A part of a KPI stands for its measure too, but has its own expression.
        Object::Measure(id) => same_name(&cx.workspace[id].name, &expr.name()),
        other => matches!(other, Object::Column(_)),
    };
    reference.certain && is_field && !expr.parent().is_some_and(|call| call.is_call(ONLY_NAME))
}
