//! Measures and calculated columns that depend on themselves, where the file holds no verdict of the engine's.

use foldhash::HashMap;

use crate::checks::Context;
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{DaxPart, DaxSite, EngineState, Object, ObjectMap};
use crate::text::same_name;

/// The functions that name a field without needing its values.
const ONLY_NAME: &[&str] = &[
    "NAMEOF",
    "ISSELECTEDMEASURE",
    "ALL",
    "ALLEXCEPT",
    "REMOVEFILTERS",
];

/// The objects that close a circle, each with the reference that does so.
pub(super) fn closing_references<'a>(cx: &Context<'a>) -> HashMap<Object, &'a DaxReference> {
    let mut closing = HashMap::default();
    // Whether each object that was reached is still on the path.
    let mut on_path: ObjectMap<bool> = ObjectMap::default();
    for start in cx
        .formulas()
        .filter_map(|formula| definition(cx, formula.site.owner))
    {
        if on_path.contains(start.site.owner) {
            continue;
        }
        on_path.insert(start.site.owner, true);
        let mut path = vec![(start, start.references.iter())];
        while let Some((formula, references)) = path.last_mut() {
            let formula: &'a Formula = formula;
            let Some(reference) = references.find(|it| needs_value(cx, formula, it)) else {
                on_path.insert(formula.site.owner, false);
                path.pop();
                continue;
            };
            match (
                on_path.get(reference.target).copied(),
                definition(cx, reference.target),
            ) {
                (Some(true), _) => {
                    closing.entry(formula.site.owner).or_insert(reference);
                }
                (None, Some(next)) => {
                    on_path.insert(reference.target, true);
                    path.push((next, next.references.iter()));
                }
                _ => {}
            }
        }
    }
    closing
}

fn definition<'a>(cx: &Context<'a>, owner: Object) -> Option<&'a Formula> {
    let formula = cx.lineage.dax.at(DaxSite {
        owner,
        part: DaxPart::Main,
    })?;
    let is_field = matches!(owner, Object::Measure(_) | Object::Column(_));
    (is_field && formula.state == EngineState::Unknown).then_some(formula)
}

fn needs_value(cx: &Context, formula: &Formula, reference: &DaxReference) -> bool {
    let expr = formula.tree.get(reference.node);
    let is_field = match reference.target {
        // A part of a KPI stands for its measure too, but has its own expression.
        Object::Measure(id) => same_name(&cx.workspace[id].name, &expr.name()),
        other => matches!(other, Object::Column(_)),
    };
    reference.certain && is_field && !expr.parent().is_some_and(|call| call.is_call(ONLY_NAME))
}
