//! Abstract evaluation of DAX for an unknown user: one who is in no list and equals no name.
//!
//! No data is read. Each expression gets an [`AbstractValue`] from those of its operands. So in
//! `IF(USERNAME() = "ann", [Region] = "North", TRUE())` the call is `Unmatched`, the comparison is
//! `Dependent(false)`, and the whole is `Dependent(true)`.

use foldhash::HashMap;

use self::AbstractValue::{Constant, Dependent, Independent, Unknown, Unmatched};
use super::identity;
use crate::lineage::dax::{DaxFacts, Formula};
use crate::model::{DaxPart, DaxSite, Object};
use crate::syntax::dax::{Expr, NodeId, Operator, Syntax};

/// Measures are followed to this depth, which also ends a cycle.
const MAX_MEASURE_DEPTH: usize = 8;

/// What is known of an expression's value for the unknown user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum AbstractValue {
    /// True or false for every user and every row.
    Constant(bool),
    /// Some value that does not depend on the user.
    Independent,
    /// The user's name, or what is looked up by it: it matches nothing.
    Unmatched,
    /// True or false because the user is not recognised.
    Dependent(bool),
    /// It depends on the user in a way that is not followed.
    Unknown,
}

impl AbstractValue {
    fn truth(self) -> Option<bool> {
        match self {
            Constant(truth) | Dependent(truth) => Some(truth),
            _ => None,
        }
    }

    fn is_independent(self) -> bool {
        matches!(self, Constant(_) | Independent)
    }

    fn not(self) -> Self {
        match self {
            Constant(truth) => Constant(!truth),
            Dependent(truth) => Dependent(!truth),
            Unmatched => Unknown,
            other => other,
        }
    }

    /// This value as that of a branch which a test of the user selected: a control dependency.
    fn made_dependent(self) -> Self {
        match self {
            Constant(truth) => Dependent(truth),
            Independent => Unknown,
            other => other,
        }
    }
}

pub(super) struct AbstractEvaluator<'a> {
    dax: &'a DaxFacts,
    /// The measures evaluated so far.
    measures: HashMap<Object, AbstractValue>,
}

impl<'a> AbstractEvaluator<'a> {
    pub fn new(dax: &'a DaxFacts) -> Self {
        Self {
            dax,
            measures: HashMap::default(),
        }
    }

    pub fn evaluate(&mut self, formula: &Formula) -> AbstractValue {
        self.evaluate_at_depth(formula, 0)
    }

    /// Children come before their parent, and a variable before its uses, so one pass is enough.
    fn evaluate_at_depth(&mut self, formula: &Formula, depth: usize) -> AbstractValue {
        let mut values: HashMap<NodeId, AbstractValue> = HashMap::default();
        for expr in formula.root().descendants() {
            let value_of = |expr: Expr| values.get(&expr.id).copied().unwrap_or(Unknown);
            let value = if let Some(definition) = formula.definition(expr) {
                value_of(definition)
            } else if let Some(measure @ Object::Measure(_)) = formula.target(expr) {
                self.evaluate_measure(measure, depth)
            } else if expr.inner().id != expr.id {
                value_of(expr.inner())
            } else {
                let operands: Vec<_> = expr.children().map(value_of).collect();
                transfer(formula, expr, &operands)
            };
            values.insert(expr.id, value);
        }
        values[&formula.root().id]
    }

    fn evaluate_measure(&mut self, measure: Object, depth: usize) -> AbstractValue {
        if let Some(known) = self.measures.get(&measure) {
            return *known;
        }

        let site = DaxSite {
            owner: measure,
            part: DaxPart::Main,
        };
        let value = match self.dax.at(site) {
            Some(formula) if depth < MAX_MEASURE_DEPTH => {
                self.evaluate_at_depth(formula, depth + 1)
            }
            _ => Unknown,
        };
        self.measures.insert(measure, value);
        value
    }
}

/// The transfer function: the value of an expression, given those of its operands.
fn transfer(formula: &Formula, expr: Expr, operands: &[AbstractValue]) -> AbstractValue {
    if let Some(truth) = expr.boolean() {
        Constant(truth)
    } else if expr.is_call(identity::FUNCTIONS) {
        Unmatched
    } else if let Some(value) = transfer_branch(formula, expr, operands) {
        value
    } else if let Some(value) = transfer_logic(expr, operands) {
        value
    } else if operands.iter().all(|operand| operand.is_independent()) {
        Independent
    } else if has_fallback(expr) || operands.contains(&Unknown) {
        Unknown
    } else if let Some(value) = transfer_test(formula, expr, operands) {
        value
    } else if operands.contains(&Dependent(true)) {
        Unknown
    } else {
        // For example, `FILTER(Users, Users[Mail] = USERNAME())` has no rows.
        Unmatched
    }
}

/// `IF`, and `SWITCH` on `TRUE()` or on the user.
fn transfer_branch(
    formula: &Formula,
    expr: Expr,
    operands: &[AbstractValue],
) -> Option<AbstractValue> {
    if expr.is_call(&["IF", "IF.EAGER"]) {
        return Some(select_branch(operands));
    }
    if !expr.is_call(&["SWITCH"]) {
        return None;
    }

    match operands {
        [Constant(true), branches @ ..] => Some(select_branch(branches)),
        [Unmatched, branches @ ..] => {
            let has_blank_case =
                identity::switch_cases(expr).any(|case| equals_blank(formula, case));
            Some(if has_blank_case {
                Unknown
            } else {
                default_branch(branches).made_dependent()
            })
        }
        _ => None,
    }
}

/// `branches` has pairs of a condition and a result, and then perhaps a default result.
fn select_branch(branches: &[AbstractValue]) -> AbstractValue {
    let (pairs, _) = branches.as_chunks();
    let mut selected = default_branch(branches);
    let mut has_tested_user = false;
    for [condition, result] in pairs {
        has_tested_user |= matches!(condition, Dependent(_));
        match condition.truth() {
            Some(true) => {
                selected = *result;
                break;
            }
            Some(false) => {}
            None if branches.iter().all(|value| value.is_independent()) => return Independent,
            None => return Unknown,
        }
    }

    if has_tested_user {
        selected.made_dependent()
    } else {
        selected
    }
}

/// Without a default result the value is blank, which a row filter takes as false.
fn default_branch(branches: &[AbstractValue]) -> AbstractValue {
    let (_, rest) = branches.as_chunks::<2>();
    rest.first().copied().unwrap_or(Constant(false))
}

/// Or, and, and not, as operators or as functions.
fn transfer_logic(expr: Expr, operands: &[AbstractValue]) -> Option<AbstractValue> {
    let operator = expr.chain_operator();
    if operator == Some(Operator::Or) || expr.is_call(&["OR"]) {
        Some(disjunction(operands))
    } else if operator == Some(Operator::And) || expr.is_call(&["AND"]) {
        let negated: Vec<_> = operands.iter().map(|operand| operand.not()).collect();
        Some(disjunction(&negated).not())
    } else if let [operand] = operands
        && (expr.syntax() == Syntax::Not || expr.is_call(&["NOT"]))
    {
        Some(operand.not())
    } else {
        None
    }
}

fn disjunction(operands: &[AbstractValue]) -> AbstractValue {
    if operands.contains(&Constant(true)) {
        Constant(true)
    } else if operands.contains(&Dependent(true)) {
        Dependent(true)
    } else if operands.iter().all(|operand| operand.is_independent()) {
        Independent
    } else if operands.iter().all(|operand| operand.truth().is_some()) {
        Dependent(false)
    } else {
        Unknown
    }
}

/// Whether a call gives another value when it finds nothing. The filter may then test for that
/// value.
fn has_fallback(expr: Expr) -> bool {
    let arguments = expr.children().len();
    expr.is_call(&["COALESCE", "IFERROR"])
        || (expr.is_call(&["LOOKUPVALUE"]) && arguments.is_multiple_of(2))
        || (expr.is_call(&["SELECTEDVALUE"]) && arguments == 2)
}

/// A comparison or another test, of which some operand depends on the user.
fn transfer_test(
    formula: &Formula,
    expr: Expr,
    operands: &[AbstractValue],
) -> Option<AbstractValue> {
    const SEARCHES: &[&str] = &[
        "CONTAINS",
        "CONTAINSROW",
        "CONTAINSSTRING",
        "PATHCONTAINS",
        "EXACT",
    ];

    if expr.is_call(&["ISBLANK", "ISEMPTY"]) && operands == [Unmatched] {
        return Some(Dependent(true));
    }
    if expr.is_call(SEARCHES) {
        return Some(Dependent(false));
    }

    let operator = expr.chain_operator()?;
    let is_blank = |position| {
        expr.child(position)
            .is_some_and(|operand| equals_blank(formula, operand))
    };
    match (operator, operands) {
        (Operator::Equal | Operator::StrictEqual, [Dependent(a), Constant(b)]) => {
            Some(Dependent(a == b))
        }
        // As in `COUNTROWS(…) > 0`.
        (Operator::Greater, [Unmatched, Independent]) if is_blank(1) => Some(Dependent(false)),
        (_, [Unmatched, Independent]) => Some(compare_unmatched(operator, is_blank(1))),
        (_, [Independent, Unmatched]) => Some(compare_unmatched(operator, is_blank(0))),
        _ => None,
    }
}

/// An operator between an unmatched value and one that does not depend on the user.
fn compare_unmatched(operator: Operator, other_is_blank: bool) -> AbstractValue {
    match operator {
        Operator::Equal | Operator::StrictEqual => Dependent(other_is_blank),
        Operator::NotEqual => Dependent(!other_is_blank),
        Operator::In => Dependent(false),
        Operator::Concatenate => Unmatched,
        _ => Unknown,
    }
}

/// `BLANK()`, `""` or `0`: what a lookup that finds nothing is equal to.
fn equals_blank(formula: &Formula, expr: Expr) -> bool {
    let value = formula.value(expr);
    value.is_call(&["BLANK"])
        || value.number() == Some(0.0)
        || value.string().is_some_and(|text| text.is_empty())
}
