use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::diff::Baseline;
use crate::lineage::m::Parameter;
use crate::model::{Object, QueryId};
use crate::publish::republish::new_sources;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "republish-new-source",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries, Need::Baseline],
    title: "New data source",
    finds: "A source that a loaded table reads and the published model does not, whether a query \
        or a parameter's value put it there.",
    why: "Credentials and gateways are kept for each source. The refresh that starts on publishing \
        fails until the new one has them.",
    fix: "Sign in to it, or add it to the gateway, right after publishing.",
    sources: &["https://learn.microsoft.com/power-bi/create-reports/desktop-upload-desktop-files"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let Some(baseline) = cx.overwritten() else {
        return;
    };

    for id in new_sources(baseline, cx.version(), model) {
        let source = cx.source(id);
        let mut message = format!(
            "The published model does not read {} ({}).",
            source.name(),
            source.connector_name()
        );

        let causes: Vec<_> = cx
            .parameters()
            .filter(|parameter| parameter.sets.contains(&id) && has_new_value(baseline, parameter))
            .map(|parameter| &cx.workspace[parameter.id].name)
            .collect();
        if !causes.is_empty() {
            message += &format!(" It comes from a new value of {}.", list(causes, 3));
        }
        out.add(id, message).also(source.tables.iter().copied());
    }
}

fn has_new_value(baseline: &Baseline, parameter: &Parameter) -> bool {
    let Some(Object::Query(QueryId::Shared(old_id))) =
        baseline.diff.old_of(QueryId::Shared(parameter.id))
    else {
        return false;
    };
    let published = baseline.lineage.m.parameters_of(old_id.model);
    published
        .iter()
        .any(|old| old.id == old_id && old.value != parameter.value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn reading(server: &str) -> Fixture {
        Fixture::new()
            .shared_query(
                "Server",
                &format!(r#""{server}" meta [IsParameterQuery = true, Type = "Text"]"#),
            )
            .query(
                "Sales",
                r#"Sql.Database(Server, "shop"){[Schema = "dbo", Item = "fact"]}[Data]"#,
            )
    }

    #[test]
    fn a_parameter_with_a_new_value_makes_a_new_source() {
        reading("sql02").baseline(reading("sql01")).assert_fires(
            &CHECK,
            Severity::Warning,
            "a new value of Server",
        );
    }

    #[test]
    fn another_case_or_an_unused_query_does_not() {
        reading("SQL01")
            .shared_query("Draft", r#"Sql.Database("sql09", "x")"#)
            .baseline(reading("sql01"))
            .assert_silent(&CHECK);
    }
}
