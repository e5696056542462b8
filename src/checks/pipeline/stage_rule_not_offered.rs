use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::stage::RuleFault;

pub(super) const CHECK: Check = Check {
    id: "stage-rule-not-offered",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Deployment rule cannot be set",
    finds: "A rule of a stage in preflight.toml that the service would not offer: on the first \
        stage, on a kind of source that rules do not cover, or on a parameter of type Any or \
        Binary.",
    why: "The stage keeps the value that it gets from the stage before, and so reads the wrong \
        source.",
    fix: "Put the location in a Text parameter, and give each later stage a parameter rule for it.",
    sources: &[
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/create-rules",
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/understand-the-deployment-process",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (_, stage) in cx.pipeline.in_view() {
        for rule in &stage.rules {
            let Some(RuleFault::NotOffered(reason)) = &rule.fault else {
                continue;
            };

            let mut objects = rule.objects.clone();
            objects.retain(|object| object.model() == cx.unit.model);
            let is_for_other_models = objects.is_empty() && !rule.objects.is_empty();
            if is_for_other_models {
                continue;
            }

            let message = format!(
                "{} cannot have a rule for {}: {reason}.",
                stage.name, rule.subject
            );
            out.add_general(message)
                .also(objects)
                .key(format!("{}\n{}", stage.name, rule.subject));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::publish::stage::tests::{TO_LIVE, TO_TEST, three_stages};

    #[test]
    fn a_web_source_needs_a_parameter_rule() {
        let web = "source-rule = [{ from = 'https://a.sharepoint.com/sites/plan-dev/budget.csv', \
            to = 'https://b.example.com' }]";
        three_stages(web, "").assert_fires(
            &CHECK,
            Severity::Error,
            "data source rules do not cover",
        );
        three_stages(TO_TEST, TO_LIVE).assert_silent(&CHECK);
    }

    #[test]
    fn a_parameter_must_be_of_a_type_that_takes_the_value() {
        let with = |m| {
            three_stages("", "parameter-rule = [{ name = 'P', value = 'ten' }]")
                .shared_query("P", m)
        };
        with(r#"1 meta [IsParameterQuery = true, Type = "Any"]"#).assert_fires(
            &CHECK,
            Severity::Error,
            "of type Any",
        );
        with(r#"1 meta [IsParameterQuery = true, Type = "Number"]"#).assert_fires(
            &CHECK,
            Severity::Error,
            "must be a number",
        );
        with("1").assert_fires(&CHECK, Severity::Error, "not a parameter");
    }

    #[test]
    fn the_first_stage_takes_no_rules() {
        let first =
            crate::fixture::Fixture::new().query("Sales", r#"Sql.Database("sql-dev", "shop")"#);
        let stages = format!("[[stage]]\nname = 'Dev'\n{TO_TEST}\n[[stage]]\nname = 'Live'");
        first
            .config(&stages)
            .assert_fires(&CHECK, Severity::Error, "the first stage");
    }
}
