use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::stage::RuleFault;

pub(super) const CHECK: Check = Check {
    id: "stage-rule-unmatched",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Queries],
    title: "Deployment rule matches nothing",
    finds: "A rule of a stage in preflight.toml that names a parameter or a source that the model \
        does not have.",
    why: "The service refuses to deploy when the parameter or source of a rule has been changed or \
        removed.",
    fix: "Correct the rule or delete it, both in preflight.toml and in the deployment rules of \
        that stage.",
    sources: &["https://learn.microsoft.com/fabric/cicd/deployment-pipelines/create-rules"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (_, stage) in cx.pipeline.in_view() {
        for rule in &stage.rules {
            let Some(RuleFault::Unmatched(near)) = &rule.fault else {
                continue;
            };

            let mut message = format!(
                "{} has a rule for {}, which is not in the open files.",
                stage.name, rule.subject
            );
            if let Some(near) = near {
                message += &format!(" Did you mean {near}?");
            }
            let finding = out
                .add_general(message)
                .key(format!("{}\n{}", stage.name, rule.subject));

            // A rule may be for any open model, so a gap in any file may hide its parameter or
            // source.
            if cx.all_gaps().next().is_some() {
                finding.at_most(Severity::Warning);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::publish::stage::tests::{TO_LIVE, TO_TEST, three_stages};

    #[test]
    fn a_slip_gets_the_nearest_name() {
        let parameter = "parameter-rule = [{ name = 'site', value = 'x' }]";
        three_stages("", parameter).assert_fires(&CHECK, Severity::Error, "Did you mean Site?");
        let database = "source-rule = [{ from = 'sql-dev', from-database = 'stock', to = 'x' }]";
        three_stages(database, "").assert_fires(
            &CHECK,
            Severity::Error,
            "Did you mean sql-dev / shop?",
        );
    }

    #[test]
    fn rules_that_match_are_fine() {
        three_stages(TO_TEST, TO_LIVE).assert_silent(&CHECK);
    }
}
