use super::used;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::m::Query;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "privacy-levels-ignored",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Privacy levels are ignored in Desktop only",
    finds: "A file that ignores privacy levels, with a query that combines two or more sources.",
    why: "The service disregards that option, so a query that works in Desktop can be blocked there.",
    fix: "Turn privacy levels back on in the file's options and test a refresh. After publishing, set \
        each source's level.",
    sources: &["https://learn.microsoft.com/power-query/privacy-levels"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, _) in cx
        .models()
        .filter(|(_, model)| model.ignores_privacy_levels)
    {
        let combining = cx
            .queries()
            .filter(|query| query.id.model() == model && combines(cx, query));
        let mut tables: Vec<_> = combining.filter_map(|query| query.id.table()).collect();
        tables.dedup();
        if !tables.is_empty() {
            let message = format!(
                "{} ignores privacy levels, but the service will apply them where sources are combined: in {}.",
                cx.label(model),
                list(tables.iter().map(|table| cx.label(*table)), 3)
            );
            used::unless_no_refresh(cx, out.add(model, message), tables.iter().copied())
                .also(tables);
        }
    }
}

/// Paths on one host are taken to share a privacy level.
fn combines(cx: &Context, query: &Query) -> bool {
    let mut places = query
        .sources
        .iter()
        .map(|id| &cx.source(*id).location)
        .map(|at| {
            (
                at.host().unwrap_or_else(|| at.address.clone()),
                &at.database,
            )
        });
    places
        .next()
        .is_some_and(|first| places.any(|other| other != first))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn it_takes_both_the_option_and_two_sources() {
        let ignoring =
            |query: &str| loading(query).edit_model(|model| model.ignores_privacy_levels = true);
        let two = format!(r#"{ORDERS} & Csv.Document(Web.Contents("https://example.com/a"))"#);
        ignoring(&two).assert_fires(&CHECK, Severity::Warning, "in Sales");
        loading(&two).assert_silent(&CHECK);
        ignoring(&format!(
            r#"{ORDERS} & {ORDERS} & #table({{"a"}}, {{{{1}}}})"#
        ))
        .assert_silent(&CHECK);
    }
}
