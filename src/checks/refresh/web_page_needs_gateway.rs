use super::{grading, used};
use crate::checks::{Check, Context, Findings, Need, Severity};

pub(super) const CHECK: Check = Check {
    id: "web-page-needs-gateway",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Web page needs a gateway",
    finds: "A query that calls Web.Page or Web.BrowserContents, when no gateway is available.",
    why: "Both run a browser, which the service does only on a gateway, even for a public site.",
    fix: "If the page needs no scripts, read it with Web.Contents and Html.Table. Otherwise \
        install a gateway.",
    sources: &["https://learn.microsoft.com/power-query/connectors/web/web-troubleshoot"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    if grading::has_gateway(cx) {
        return;
    }

    for (query, tree) in used::queries(cx) {
        let browser_call = query
            .outside_names()
            .find(|(_, name)| matches!(*name, "Web.Page" | "Web.BrowserContents"));
        if let Some((node, name)) = browser_call {
            let message = format!(
                "Query {} calls {name}, which refreshes only through a gateway.",
                cx.label(query.id)
            );
            let finding = grading::report_query(cx, out, query.id, message);
            grading::ask_about_gateway(cx, finding).at(query.id, tree.span(node));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;

    #[test]
    fn a_browser_needs_a_gateway_but_a_download_does_not() {
        let page = loading(r#"Web.Page(Web.Contents("https://example.com")){0}[Data]"#);
        page.assert_fires(&CHECK, Severity::Warning, "Web.Page");
        page.clone()
            .profile("gateway = 'none'")
            .assert_fires(&CHECK, Severity::Error, "Web.Page");
        page.profile("gateway = 'personal'").assert_silent(&CHECK);
        loading(r#"Html.Table(Web.Contents("https://example.com"), {{"a", "td"}})"#)
            .assert_silent(&CHECK);
    }
}
