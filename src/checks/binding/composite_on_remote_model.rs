use std::collections::BTreeMap;

use super::remote::{self, Host};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Licence;
use crate::model::TableId;
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "composite-on-remote-model",
    severity: Severity::Info,
    needs: &[Need::Queries],
    title: "The model builds on another Power BI model",
    finds: "DirectQuery tables that read a semantic model in the Power BI service.",
    why: "Readers need access to every model in the chain, and the tenant must allow such \
        connections. Free readers also need the other model to be on a large capacity.",
    fix: "Give the readers Read permission on every model in the chain, and give the owner Build.",
    sources: &["https://learn.microsoft.com/power-bi/transform-model/desktop-composite-models"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let mut tables_by_remote: BTreeMap<(&str, &str), Vec<TableId>> = BTreeMap::new();
    for (table, _) in cx.tables() {
        if let Some((server, database)) = cx.lineage.m.remote_model(table)
            && remote::host(server) == Host::PowerBi
        {
            tables_by_remote
                .entry((server, database))
                .or_default()
                .push(table);
        }
    }

    for ((_, database), tables) in tables_by_remote {
        let mut message = format!(
            "{} reads {} from the Power BI model \"{database}\".",
            model.name,
            count(tables.len(), "table")
        );
        let mut severity = Severity::Info;
        if cx.config.profile.audience_licence == Some(Licence::Free) {
            message += " The file does not show whether its capacity admits Free readers.";
            severity = Severity::Warning;
        }
        out.add(id, message)
            .severity(severity)
            .key(database)
            .also(tables);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn free_readers_make_it_a_warning() {
        let file: Fixture = remote::model_on("powerbi://api.powerbi.com/v1.0/myorg/Finance");
        file.assert_fires(
            &CHECK,
            Severity::Info,
            "1 table from the Power BI model \"Shop\"",
        );
        file.profile("audience-licence = 'free'").assert_fires(
            &CHECK,
            Severity::Warning,
            "Free readers",
        );
    }

    #[test]
    fn analysis_services_is_another_matter() {
        remote::model_on("asazure://westeurope.asazure.windows.net/cubes").assert_silent(&CHECK);
    }
}
