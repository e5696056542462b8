use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Usage;
use crate::lineage::dax::Formula;
use crate::model::{DaxPart, DaxSite, Object};
use crate::syntax::dax::{Expr, Operator, Syntax};
use crate::text::same_name;

pub(super) const CHECK: Check = Check {
    id: "dax-error-handling",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "Error handling or bare division in a measure",
    finds: "A measure in use that calls IFERROR or ISERROR, or divides with / by something that is neither \
            constant nor tested first.",
    why: "Catching errors makes the engine evaluate row by row. A bare division shows Infinity or NaN when \
          its divisor is zero or blank.",
    fix: "Use DIVIDE, or test the input with IF.",
    sources: &[
        "https://learn.microsoft.com/dax/best-practices/dax-error-functions",
        "https://learn.microsoft.com/dax/best-practices/dax-divide-function-operator",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for formula in cx.formulas() {
        let DaxSite {
            owner: owner @ (Object::Measure(_) | Object::ReportMeasure(_)),
            part: DaxPart::Main,
        } = formula.site
        else {
            continue;
        };
        if matches!(
            cx.lineage.usage(owner),
            Some(Usage::Unused | Usage::UsedByUnused)
        ) {
            continue;
        }
        let mut divisors = formula
            .root()
            .descendants()
            .filter(|expr| expr.operator() == Some(Operator::Divide));
        if let Some(call) = formula.calls(&["IFERROR", "ISERROR"]).next() {
            out.add(
                owner,
                format!("{} calls {}.", cx.label(owner), call.name().to_uppercase()),
            )
            .at(formula.site, call.span());
        } else if let Some(divisor) =
            divisors.find(|it| !is_constant(formula, *it) && !is_guarded(*it))
        {
            out.add(
                owner,
                format!(
                    "{} divides with / by a value that may be zero.",
                    cx.label(owner)
                ),
            )
            .at(formula.site, divisor.span());
        }
    }
}

fn is_constant(formula: &Formula, divisor: Expr) -> bool {
    let is_fixed =
        |expr: Expr| !matches!(expr.syntax(), Syntax::Field | Syntax::Table | Syntax::Name);
    formula
        .value(divisor)
        .descendants()
        .all(|expr| match formula.definition(expr) {
            Some(value) => value.descendants().all(is_fixed),
            None => is_fixed(expr),
        })
}

/// Whether an enclosing IF or SWITCH tests a name of the divisor before it comes to the division.
fn is_guarded(divisor: Expr) -> bool {
    let is_name =
        |expr: &Expr| matches!(expr.syntax(), Syntax::Field | Syntax::Table | Syntax::Name);
    let Some(name) = divisor.descendants().find(is_name).map(Expr::name) else {
        return false;
    };
    let branches = divisor
        .ancestors()
        .filter(|expr| expr.is_call(&["IF", "SWITCH"]));
    let earlier = branches.flat_map(|call| {
        call.children()
            .take_while(|test| test.span().end <= divisor.span().start)
    });
    earlier
        .flat_map(Expr::descendants)
        .filter(is_name)
        .any(|tested| same_name(&tested.name(), &name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn shown(dax: &str) -> Fixture {
        Fixture::new()
            .measure("Sales[N]", "1")
            .measure("Sales[M]", dax)
            .card("Sales[M]")
    }

    #[test]
    fn caught_errors_and_bare_divisions_are_found() {
        shown("IFERROR(1 / [N], 0)").assert_fires(&CHECK, Severity::Info, "calls IFERROR");
        shown("VAR n = [N] RETURN 1 / n").assert_fires(&CHECK, Severity::Info, "divides with /");
    }

    #[test]
    fn constants_guards_and_unused_measures_pass() {
        shown("VAR day = 24 * 60 RETURN [N] / (day * 60)").assert_silent(&CHECK);
        shown("IF([N] <> 0, 1 / [N])")
            .measure("Sales[Old]", "1 / [N]")
            .assert_silent(&CHECK);
    }
}
