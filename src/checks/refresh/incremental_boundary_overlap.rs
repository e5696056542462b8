use super::policies;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::m::RangeUse;
use crate::syntax::m::Operator;

pub(super) const CHECK: Check = Check {
    id: "incremental-boundary-overlap",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Incremental ranges overlap or leave gaps",
    finds: "An incremental filter that includes both of its bounds, or neither.",
    why: "One partition's end is the next one's start. A row on that boundary is loaded twice, or \
        not at all.",
    fix: "Filter with >= RangeStart and < RangeEnd.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-configure"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (table, query) in policies::incremental_queries(cx) {
        let fault = if compares_with(
            &query.range,
            Operator::GreaterOrEqual,
            Operator::LessOrEqual,
        ) {
            "includes both bounds, so rows on a boundary load twice"
        } else if compares_with(&query.range, Operator::Greater, Operator::Less) {
            "includes neither bound, so rows on a boundary are lost"
        } else {
            continue;
        };

        let message = format!("The range filter of {} {fault}.", cx.label(table));
        policies::report(out, table, query, message);
    }
}

/// Whether rows are compared with each bound, and only by these operators.
fn compares_with(range: &RangeUse, start: Operator, end: Operator) -> bool {
    let are_all = |operators: &[Operator], wanted| {
        !operators.is_empty() && operators.iter().all(|operator| *operator == wanted)
    };
    are_all(&range.start, start) && are_all(&range.end, end)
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
