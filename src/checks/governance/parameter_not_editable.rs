use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::QueryId;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "parameter-not-editable",
    severity: Severity::Warning,
    needs: &[Need::Queries],
    title: "Parameter cannot be set in the service",
    finds: "A parameter of type Any or Binary that sets the location of a source. Without a \
        deployment pipeline it is advice.",
    why: "The service greys out such a parameter, so neither its settings nor a deployment rule \
        can point the model elsewhere.",
    fix: "In Power Query, open Manage Parameters and change its type to Text.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/service-parameters",
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/understand-the-deployment-process",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let severity = if cx.config.has_pipeline() == Some(true) {
        Severity::Warning
    } else {
        Severity::Info
    };

    let not_editable = cx
        .parameters()
        .filter(|parameter| matches!(&*parameter.data_type, "Any" | "Binary"));
    for parameter in not_editable {
        let mut sources = parameter.sets.clone();
        sources.retain(|source| cx.source(*source).is_used());
        if sources.is_empty() {
            continue;
        }

        let query = QueryId::Shared(parameter.id);
        let message = format!(
            "The parameter {} sets the location of {}, but its type is {}.",
            cx.label(query),
            list(sources.iter().map(|source| cx.label(*source)), 2),
            parameter.data_type
        );
        out.add(query, message)
            .severity(severity)
            .at(query, parameter.value_span)
            .also(sources);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn with_host(m: &str) -> Fixture {
        Fixture::new()
            .shared_query("Host", m)
            .query("Sales", r#"Sql.Database(Host, "shop")"#)
    }

    #[test]
    fn a_pipeline_makes_it_a_warning() {
        let file = with_host(r#""db1" meta [IsParameterQuery = true, Type = "Any"]"#);
        file.assert_fires(&CHECK, Severity::Info, "its type is Any");
        file.profile("pipeline = true")
            .assert_fires(&CHECK, Severity::Warning, "Host");
    }

    #[test]
    fn a_text_parameter_or_a_constant_query_is_fine() {
        with_host(r#""db1" meta [IsParameterQuery = true, Type = "Text"]"#).assert_silent(&CHECK);
        with_host(r#""db1""#).assert_silent(&CHECK);
    }
}
