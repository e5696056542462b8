use super::{grading, used};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::m::Resolution;

pub(super) const CHECK: Check = Check {
    id: "dynamic-data-source",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Address is computed while the query runs",
    finds: "A source whose server, address or path is computed from rows or data, and not from \
        literals and parameters.",
    why: "The service must know every source before it runs a query. It refuses to refresh most \
        models in which it cannot.",
    fix: "Keep the base address fixed or in a parameter. For a web source, move the rest to the \
        RelativePath and Query options.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/refresh-data"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (call, tables) in used::calls(cx, |call| call.resolution > Resolution::Unset) {
        let (cause, ceiling) = match call.resolution {
            Resolution::FromRow => (
                "is computed for each row, so the service will refuse to refresh the model",
                Severity::Error,
            ),
            Resolution::FromData => (
                "comes from data that is read first, so the service will refuse to refresh the \
                 model",
                Severity::Error,
            ),
            Resolution::QueryStringVaries => (
                "varies after the \"?\", which the service may refuse to refresh",
                Severity::Warning,
            ),
            _ => (
                "does not reduce to literals and parameters, which the service may refuse to \
                 refresh",
                Severity::Warning,
            ),
        };

        let message = format!(
            "The address given to {} in {} {cause}.",
            call.function,
            grading::place_of(cx, call)
        );
        grading::report_call(cx, out, call, tables, message).at_most(ceiling);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    fn for_each_row(call: &str) -> String {
        format!(r#"Table.AddColumn({ORDERS}, "Body", each {call})"#)
    }

    #[test]
    fn rows_and_data_are_errors_and_other_computation_a_warning() {
        let fetch = "(address) => Json.Document(Web.Contents(address))";
        let fires = |query: &str, severity, words| {
            loading(query)
                .shared_query("Fetch", fetch)
                .assert_fires(&CHECK, severity, words);
        };

        fires(&for_each_row("Fetch([url])"), Severity::Error, "each row");
        fires(
            &format!("Fetch({ORDERS}{{0}}[url])"),
            Severity::Error,
            "data that is read first",
        );
        fires(
            &for_each_row(r#"Fetch("https://example.com/a?id=" & [id])"#),
            Severity::Warning,
            "after the",
        );
        fires(
            r#"Fetch("https://example.com/" & Text.From(DateTime.LocalNow()))"#,
            Severity::Warning,
            "reduce",
        );
        fires(
            r#"List.Generate(() => Fetch("https://example.com"), each true, each Fetch([next]))"#,
            Severity::Error,
            "data",
        );
    }

    #[test]
    fn what_the_service_can_work_out_is_not_dynamic() {
        for query in [
            for_each_row(
                r#"Web.Contents("https://example.com", [RelativePath = [id], Query = [a = [b]]])"#,
            ),
            for_each_row(r#"Sql.Database("a", "b", [Query = "select " & [id]])"#),
            r#"Table.AddColumn(Folder.Files("C:\a"), "x", each Csv.Document([Content]))"#.into(),
            r#"let get = (path) => Web.Contents(Site & path), settings = [path = "/a"]
                in get(settings[path])"#
                .into(),
        ] {
            for site in [
                r#""https://example.com""#,
                "null meta [IsParameterQuery = true]",
            ] {
                loading(&query)
                    .shared_query("Site", site)
                    .assert_silent(&CHECK);
            }
        }
    }
}
