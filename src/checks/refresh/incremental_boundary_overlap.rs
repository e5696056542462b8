use super::policies;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::syntax::m::Operator;

pub(super) const CHECK: Check = Check {
    id: "incremental-boundary-overlap",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Incremental ranges overlap or leave gaps",
    finds: "An incremental filter that includes both of its bounds, or neither.",
    why: "One partition's end is the next one's start. A row on that boundary is loaded twice, or not at \
        all.",
    fix: "Filter with >= RangeStart and < RangeEnd.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-configure"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let only = |found: &[Operator], wanted| {
        !found.is_empty() && found.iter().all(|operator| *operator == wanted)
    };
    for (table, query) in policies::incremental_queries(cx) {
        let compares = |start, end| only(&query.range.start, start) && only(&query.range.end, end);
        let fault = match () {
            () if compares(Operator::GreaterOrEqual, Operator::LessOrEqual) => {
                "includes both bounds, so rows on a boundary load twice"
            }
            () if compares(Operator::Greater, Operator::Less) => {
                "includes neither bound, so rows on a boundary are lost"
            }
            () => continue,
        };
        policies::report(
            out,
            table,
            query,
            format!("The range filter of {} {fault}.", cx.label(table)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, incremental};

    #[test]
    fn exactly_one_bound_must_be_included() {
        incremental(ORDERS, "[at] >= RangeStart and RangeEnd >= [at]").assert_fires(
            &CHECK,
            Severity::Warning,
            "twice",
        );
        incremental(ORDERS, "[at] > RangeStart and [at] < RangeEnd").assert_fires(
            &CHECK,
            Severity::Warning,
            "lost",
        );
        incremental(ORDERS, "[at] > RangeStart and [at] <= RangeEnd").assert_silent(&CHECK);
        incremental(
            ORDERS,
            "[at] >= RangeStart and [at] <= RangeEnd - #duration(0, 0, 0, 1)",
        )
        .assert_silent(&CHECK);
    }

    #[test]
    fn a_bound_that_is_only_converted_is_still_a_bound() {
        incremental(
            ORDERS,
            "[on] >= Date.From(RangeStart) and [on] <= DateTime.Date(RangeEnd)",
        )
        .assert_fires(&CHECK, Severity::Warning, "twice");
    }
}
