use crate::checks::{Check, Context, Findings, Severity};
use crate::config::{PipelineStage, Question};
use crate::lineage::m::{AddressKind, Location, Source};
use crate::model::Connection;
use crate::privacy::sensitive::words;
use crate::text::same_name;

pub(super) const CHECK: Check = Check {
    id: "non-production-source",
    severity: Severity::Warning,
    needs: &[],
    title: "Test source in production",
    finds: "A server, database or site whose name says dev, test, UAT, QA or sandbox, in a file that \
        goes to a production workspace.",
    why: "Readers would take test data for the real figures.",
    fix: "Point the query at the production source, or add a deployment rule that does.",
    sources: &["https://learn.microsoft.com/fabric/cicd/deployment-pipelines/create-rules"],
    run,
};

const MARKERS: &[&str] = &["dev", "development", "nonprod", "preprod", "qa", "sandbox", "test", "tst", "uat"];

/// Production services that have a marker in their own name.
const SERVICES: &[&str] = &["dev.azure.com", "dev.azuresynapse.net", "dev.virtualearth.net"];

fn run(cx: &Context, out: &mut Findings) {
    if out.answer(Question::Production, cx.config.profile.production) != Some(true) {
        return;
    }
    for (id, source) in cx.lineage.m.sources() {
        let is_read = source.calls.iter().any(|call| call.used && call.taken);
        let is_replaced = || cx.config.stage.last().is_some_and(|stage| replaces(cx, stage, source));
        if let Some(marker) = marker(&source.location).filter(|_| is_read && !is_replaced()) {
            let message = format!(
                "The source {} has \"{marker}\" in its name, but the target is production.",
                source.name()
            );
            out.add(id, message).also(source.tables.iter().copied());
        }
    }
    for (id, report) in cx.workspace.reports() {
        let Connection::Live(live) = &report.connection else { continue };
        let (address, database) = (live.server.clone(), live.database.clone());
        let location = Location { kind: AddressKind::Server, address, database, ..Location::default() };
        // A pipeline binds a report to the copy of a Power BI model in its own stage.
        if let Some(marker) =
            marker(&location).filter(|_| !(live.service && cx.config.has_pipeline() == Some(true)))
        {
            out.add(
                id,
                format!(
                    "{} reads {location}, which has \"{marker}\" in its name, but the target is production.",
                    report.name
                ),
            );
        }
    }
}

/// Whether a rule of the stage will point the source elsewhere.
fn replaces(cx: &Context, stage: &PipelineStage, source: &Source) -> bool {
    let Location { address, database, .. } = &source.location;
    let changes = |new: &Option<String>, old: &str| new.as_ref().is_some_and(|new| !same_name(new, old));
    let by_source = stage.source_rule.iter().any(|rule| {
        same_name(&rule.from, address)
            && rule.from_database.as_ref().is_none_or(|from| same_name(from, database))
            && (changes(&rule.to, address) || changes(&rule.to_database, database))
    });
    let setters = || source.calls.iter().flat_map(|call| &call.parameters);
    by_source
        || cx.lineage.m.parameters.iter().filter(|parameter| setters().any(|id| *id == parameter.id)).any(
            |parameter| {
                let mut rules =
                    stage.parameter_rule.iter().filter(|rule| rule.name == cx.workspace[parameter.id].name);
                rules.any(|rule| parameter.value.as_ref() != Some(&rule.value))
            },
        )
}

fn marker(location: &Location) -> Option<&'static str> {
    let host = location.host().unwrap_or_default();
    // The last label is a domain such as `.dev` or Qatar's `.qa`.
    let own_host = SERVICES.iter().find_map(|service| host.strip_suffix(service));
    let own_host = own_host.unwrap_or(host.rsplit_once('.').map_or(&host, |(rest, _)| rest));
    let segments: Vec<&str> = location.address.split(['/', '\\']).collect();
    let sites =
        segments.windows(2).filter(|pair| ["sites", "teams", "myorg"].contains(&&*pair[0].to_lowercase()));
    let account_or_instance = match location.kind {
        AddressKind::Name if !location.is_url() => segments.first(),
        AddressKind::Server if !location.is_url() => segments.get(1),
        _ => None,
    };
    let sites = sites.map(|pair| pair[1]);
    let mut names =
        [own_host, &location.database].into_iter().chain(sites).chain(account_or_instance.copied());
    names.find_map(marker_in)
}

/// A marker that ends a token counts, as in `SalesDev01`. One that starts it does not, as in `DevOps`.
fn marker_in(name: &str) -> Option<&'static str> {
    name.replace("%20", " ").split(|c: char| !c.is_alphanumeric()).find_map(|token| {
        let last = words(token).into_iter().rfind(|word| !word.starts_with(|c: char| c.is_numeric()))?;
        MARKERS
            .iter()
            .copied()
            .find(|marker| last.eq_ignore_ascii_case(marker) || token.eq_ignore_ascii_case(marker))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn reading(m: &str) -> Fixture {
        Fixture::new().query("Sales", m).profile("production = true")
    }

    #[test]
    fn a_server_database_or_site_may_be_marked() {
        for (m, marker) in [
            (r#"Sql.Database("sql-dev01.example.com", "Shop")"#, "dev"),
            (r#"Sql.Database("db1.example.com\UAT", "Shop")"#, "uat"),
            (r#"Sql.Database("db1", "ShopTest")"#, "test"),
            (r#"SharePoint.Files("https://acme.sharepoint.com/sites/Finance-QA")"#, "qa"),
        ] {
            reading(m).assert_fires(&CHECK, Severity::Warning, &format!("\"{marker}\""));
        }
    }

    #[test]
    fn a_part_of_a_word_or_of_a_service_is_no_marker() {
        for m in [
            r#"OData.Feed("https://analytics.dev.azure.com/acme/test/_odata")"#,
            r#"Sql.Database("devices.example.qa", "Latest")"#,
            r#"Sql.Database("db1", "DevOps")"#,
        ] {
            reading(m).assert_silent(&CHECK);
        }
    }

    #[test]
    fn a_deployment_rule_will_replace_it() {
        let stage = "[[stage]]\nname = 'Draft'\n[[stage]]\nname = 'Live'\n[[stage.source-rule]]\nfrom = 'sql-dev'\nto = 'sql'";
        reading(r#"Sql.Database("sql-dev", "Shop")"#).config(stage).assert_silent(&CHECK);
    }
}
