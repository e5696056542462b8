use crate::checks::{Check, Context, Findings, Need, Severity};
use foldhash::HashMap;

use super::{identity, secured};
use crate::lineage::dax::Formula;
use crate::model::{DaxPart, DaxSite, Object};
use crate::syntax::dax::{Expr, NodeId, Operator, Syntax};

pub(super) const CHECK: Check = Check {
    id: "rls-fails-open",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row filter lets strangers see everything",
    finds: "A row filter that branches on the user's identity and gives TRUE() when nothing matches.",
    why: "A new colleague, a changed address or a typing slip then gets every row instead of none.",
    fix: "List those who may see everything, and end the filter with FALSE().",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut stranger = Stranger {
        cx,
        measures: HashMap::default(),
    };
    for (role, table, formula) in secured::filters(cx) {
        let root = formula.value(formula.root());
        let branches = root.is_call(&["IF", "IF.EAGER", "SWITCH", "OR"])
            || operator(root) == Some(Operator::Or);
        if branches
            && formula.tree.error.is_none()
            && stranger.evaluate(formula, 0) == Value::Decided(true)
        {
            let message = format!(
                "In the role {}, a user whom the filter on {} does not recognise sees all its rows.",
                cx.label(role),
                cx.label(table)
            );
            out.add(role, message)
                .key(cx.label(table))
                .at(formula.site, root.span());
        }
    }
}

/// What an expression gives for a user who is in no list and equals no name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Value {
    /// The same for every user.
    Plain,
    Constant(bool),
    /// The user's name, or what is looked up by it: it matches nothing.
    Unmatched,
    /// True or false because the user is not recognised.
    Decided(bool),
    /// It depends on the user in a way that is not followed.
    Unknown,
}
use Value::{Constant, Decided, Plain, Unknown, Unmatched};

impl Value {
    fn truth(self) -> Option<bool> {
        if let Constant(truth) | Decided(truth) = self {
            Some(truth)
        } else {
            None
        }
    }

    fn not(self) -> Self {
        match self {
            Constant(truth) => Constant(!truth),
            Decided(truth) => Decided(!truth),
            Unmatched => Unknown,
            other => other,
        }
    }

    /// This value, as the branch that a test of the user chose.
    fn chosen(self) -> Self {
        match self {
            Constant(truth) => Decided(truth),
            Plain => Unknown,
            other => other,
        }
    }
}

struct Stranger<'a> {
    cx: &'a Context<'a>,
    measures: HashMap<Object, Value>,
}

impl Stranger<'_> {
    /// Children come before their parent, and a variable before its uses, so one pass is enough.
    fn evaluate(&mut self, formula: &Formula, depth: usize) -> Value {
        let mut values: HashMap<NodeId, Value> = HashMap::default();
        for expr in formula.root().descendants() {
            let known = |expr: Expr| values.get(&expr.id).copied().unwrap_or(Unknown);
            let value = match (formula.definition(expr), formula.target(expr)) {
                (Some(definition), _) => known(definition),
                (_, Some(measure @ Object::Measure(_))) => self.measure(measure, depth),
                _ if expr.inner().id != expr.id => known(expr.inner()),
                _ => combine(
                    formula,
                    expr,
                    &expr.children().map(known).collect::<Vec<_>>(),
                ),
            };
            values.insert(expr.id, value);
        }
        values[&formula.root().id]
    }

    fn measure(&mut self, owner: Object, depth: usize) -> Value {
        const DEEPEST: usize = 8;
        if let Some(known) = self.measures.get(&owner) {
            return *known;
        }
        let formula = self
            .cx
            .lineage
            .dax
            .at(DaxSite {
                owner,
                part: DaxPart::Main,
            })
            .filter(|_| depth < DEEPEST);
        let value = formula.map_or(Unknown, |formula| self.evaluate(formula, depth + 1));
        self.measures.insert(owner, value);
        value
    }
}

fn operator(expr: Expr) -> Option<Operator> {
    expr.child(1)
        .filter(|_| expr.syntax() == Syntax::Chain)?
        .operator()
}

fn combine(formula: &Formula, expr: Expr, parts: &[Value]) -> Value {
    let is = |functions| expr.is_call(functions);
    // A fallback value may be what the filter then tests for.
    let has_fallback = is(&["COALESCE", "IFERROR"])
        || is(&["LOOKUPVALUE"]) && parts.len().is_multiple_of(2)
        || is(&["SELECTEDVALUE"]) && parts.len() == 2;
    match (operator(expr), parts) {
        _ if let Some(truth) = expr.boolean() => Constant(truth),
        _ if is(identity::FUNCTIONS) => Unmatched,
        _ if is(&["IF", "IF.EAGER"]) => choose(parts),
        (_, [Constant(true), cases @ ..]) if is(&["SWITCH"]) => choose(cases),
        (_, [Unmatched, cases @ ..]) if is(&["SWITCH"]) => {
            let has_blank_case = expr
                .children()
                .skip(1)
                .step_by(2)
                .take(cases.len() / 2)
                .any(|case| is_nothing(formula, case));
            if has_blank_case {
                Unknown
            } else {
                otherwise(cases).chosen()
            }
        }
        (Some(Operator::Or), _) => any(parts.iter().copied()),
        _ if is(&["OR"]) => any(parts.iter().copied()),
        (Some(Operator::And), _) => any(parts.iter().map(|part| part.not())).not(),
        _ if is(&["AND"]) => any(parts.iter().map(|part| part.not())).not(),
        (_, [part]) if expr.syntax() == Syntax::Not || is(&["NOT"]) => part.not(),
        _ if parts.iter().all(|part| matches!(part, Plain | Constant(_))) => Plain,
        _ if has_fallback || parts.contains(&Unknown) => Unknown,
        (Some(Operator::Equal | Operator::StrictEqual), [Decided(a), Constant(b)]) => {
            Decided(a == b)
        }
        (Some(operator), [Unmatched, Plain] | [Plain, Unmatched]) => {
            compare(formula, expr, operator, parts[0] == Unmatched)
        }
        _ if is(&["ISBLANK", "ISEMPTY"]) && parts == [Unmatched] => Decided(true),
        _ if is(&[
            "CONTAINS",
            "CONTAINSROW",
            "CONTAINSSTRING",
            "PATHCONTAINS",
            "EXACT",
        ]) =>
        {
            Decided(false)
        }
        // `FILTER(Users, Users[Mail] = USERNAME())` has no rows.
        _ if parts.contains(&Decided(true)) => Unknown,
        _ => Unmatched,
    }
}

/// Pairs of a condition and a result, then perhaps a last result.
fn choose(parts: &[Value]) -> Value {
    let mut tested_user = false;
    let pick = |value: Value, tested_user| if tested_user { value.chosen() } else { value };
    for [condition, result] in parts.as_chunks().0 {
        tested_user |= matches!(condition, Decided(_));
        match condition.truth() {
            Some(true) => return pick(*result, tested_user),
            Some(false) => {}
            None if parts.iter().all(|part| matches!(part, Plain | Constant(_))) => return Plain,
            None => return Unknown,
        }
    }
    pick(otherwise(parts), tested_user)
}

fn otherwise(cases: &[Value]) -> Value {
    cases
        .as_chunks::<2>()
        .1
        .first()
        .copied()
        .unwrap_or(Constant(false))
}

fn any(parts: impl Iterator<Item = Value> + Clone) -> Value {
    let has = |value| parts.clone().any(|part| part == value);
    match () {
        _ if has(Constant(true)) => Constant(true),
        _ if has(Decided(true)) => Decided(true),
        _ if !has(Decided(false)) && !has(Unmatched) && !has(Unknown) => Plain,
        _ if parts.clone().all(|part| part.truth().is_some()) => Decided(false),
        _ => Unknown,
    }
}

fn compare(formula: &Formula, chain: Expr, operator: Operator, user_first: bool) -> Value {
    let Some(other) = chain.child(usize::from(user_first)) else {
        return Unknown;
    };
    match operator {
        Operator::Equal | Operator::StrictEqual => Decided(is_nothing(formula, other)),
        Operator::NotEqual => Decided(!is_nothing(formula, other)),
        Operator::In => Decided(false),
        Operator::Greater if user_first && is_nothing(formula, other) => Decided(false),
        Operator::Concatenate => Unmatched,
        _ => Unknown,
    }
}

/// `BLANK()`, `""` or `0`: what a lookup that finds nothing is equal to.
fn is_nothing(formula: &Formula, expr: Expr) -> bool {
    let value = formula.value(formula.tree.get(expr.id));
    value.is_call(&["BLANK"]) || matches!(&formula.tree.text()[value.span().range()], "0" | "\"\"")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn filter(dax: &str) -> Fixture {
        let model = secured::sales()
            .table("User", &["Mail", "Team"])
            .measure("User[Me]", "USERPRINCIPALNAME()");
        let dax = dax.replace(
            "TEAM",
            "LOOKUPVALUE(User[Team], User[Mail], USERPRINCIPALNAME())",
        );
        model.role("Readers", "Region", &dax)
    }

    #[test]
    fn the_branch_for_an_unknown_user_is_true() {
        for dax in [
            r#"IF(USERPRINCIPALNAME() = "a@example.com", Region[Name] = "North", TRUE())"#,
            r#"SWITCH([Me], "a@example.com", Region[Name] = "North", TRUE)"#,
            r#"VAR t = TEAM RETURN SWITCH(TRUE(), t = "N", Region[Name] = t, t IN {"X"}, FALSE(), TRUE())"#,
            "VAR t = TEAM RETURN IF(ISBLANK(t), TRUE(), Region[Name] = t)",
            "VAR t = TEAM RETURN ISBLANK(t) || Region[Name] = t",
            "IF(COUNTROWS(FILTER(User, User[Mail] = USERNAME())) > 0, Region[Name] = 1, TRUE())",
        ] {
            assert_eq!(filter(dax).findings(&CHECK).len(), 1, "{dax}");
        }
    }

    #[test]
    fn true_for_a_named_group_is_right() {
        for dax in [
            r#"IF(TEAM = "Managers", TRUE(), FALSE())"#,
            r#"SWITCH(TRUE(), TEAM = "Managers", TRUE(), Region[Name] = TEAM)"#,
            r#"IF(TEAM <> "Managers", Region[Name] = TEAM, TRUE())"#,
            "IF(ISBLANK(TEAM), FALSE(), TRUE())",
            r#"IF(COALESCE(TEAM, "none") = "none", FALSE(), TRUE())"#,
            r#"IF(Region[Name] = "Secret", USERNAME() = "a@example.com", TRUE())"#,
            r#"IF(Region[Name] = "Secret", FALSE(), TRUE())"#,
        ] {
            assert_eq!(filter(dax).findings(&CHECK), [], "{dax}");
        }
    }
}
