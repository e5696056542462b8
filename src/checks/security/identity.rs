//! Where DAX uses the identity of whoever is signed in.

use crate::lineage::dax::Formula;
use crate::syntax::dax::{Expr, Operator, Syntax};

pub(super) const FUNCTIONS: &[&str] = &[
    "USERNAME",
    "USERPRINCIPALNAME",
    "USEROBJECTID",
    "CUSTOMDATA",
];

/// Whether an expression is a call of one of `functions`, through variables and changes of case.
pub(super) fn is(formula: &Formula, expr: Expr, functions: &[&str]) -> bool {
    let unwrapped =
        std::iter::successors(Some(formula.value(formula.tree.get(expr.id))), |value| {
            value
                .child(0)
                .filter(|_| value.is_call(&["LOWER", "UPPER", "TRIM"]))
                .map(|inner| formula.value(inner))
        });
    unwrapped.take(4).any(|value| value.is_call(functions))
}

/// The expressions that the result of one of `functions` is compared with, or looked up in.
pub(super) fn compared_with<'a>(formula: &'a Formula, functions: &[&str]) -> Vec<Expr<'a>> {
    let mut others = Vec::new();
    if formula.calls(functions).next().is_none() {
        return others;
    }
    for expr in formula.root().descendants() {
        let compares = expr.syntax() == Syntax::Chain
            && matches!(
                expr.child(1).and_then(Expr::operator),
                Some(Operator::Equal | Operator::StrictEqual | Operator::NotEqual | Operator::In)
            );
        if compares && expr.children().any(|side| is(formula, side, functions)) {
            others.extend(
                expr.children()
                    .filter(|side| !is(formula, *side, functions)),
            );
        } else if expr.is_call(&["LOOKUPVALUE", "CONTAINS"]) {
            let pairs = expr.children().zip(expr.children().skip(1));
            others.extend(
                pairs
                    .filter(|(_, value)| is(formula, *value, functions))
                    .map(|(column, _)| column),
            );
        } else if expr.is_call(&["SWITCH"])
            && expr
                .child(0)
                .is_some_and(|first| is(formula, first, functions))
        {
            others.extend(
                expr.children()
                    .take(expr.children().len() - 1)
                    .skip(1)
                    .step_by(2),
            );
        }
    }
    others
        .into_iter()
        .map(|other| formula.value(other))
        .collect()
}
