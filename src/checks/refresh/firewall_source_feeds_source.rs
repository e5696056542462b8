use super::{grading, used};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::m::{Resolution, SourceCall};

pub(super) const CHECK: Check = Check {
    id: "firewall-source-feeds-source",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "One source feeds the call to another",
    finds: "A call to a source whose arguments depend on data that another query read from a \
        source.",
    why: "The privacy firewall lets a group of steps reach a source or read other queries, but not \
        both. The refresh may stop with a Formula.Firewall error.",
    fix: "Put both calls in one query, and give the sources compatible privacy levels.",
    sources: &["https://learn.microsoft.com/power-query/data-privacy-firewall"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    // A call whose address is computed belongs to `dynamic-data-source`.
    let takes_data =
        |call: &SourceCall| call.fed_by.is_some() && call.resolution <= Resolution::Unset;

    for (call, tables) in used::calls(cx, takes_data) {
        let Some(other_query) = call.fed_by else {
            continue;
        };
        let message = format!(
            "{} in {} is given data that query {} read from a source, which the privacy firewall \
             may block.",
            call.function,
            grading::place_of(cx, call),
            cx.label(other_query)
        );
        grading::report_call(cx, out, call, tables, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn an_argument_counts_but_a_merge_does_not() {
        let with_keys = |query: &str| loading(query).shared_query("Keys", ORDERS);
        let call = r#"Web.Contents("https://example.com", [Query = [id = Keys{0}[id]]])"#;
        with_keys(call).assert_fires(&CHECK, Severity::Warning, "query Keys");
        loading(&format!("let Keys = {ORDERS} in {call}")).assert_silent(&CHECK);
        with_keys(r#"Table.NestedJoin(Keys, "id", OData.Feed("https://example.com"), "id", "n")"#)
            .assert_silent(&CHECK);
        with_keys("Web.Contents(Keys{0}[url])").assert_silent(&CHECK);
    }
}
