use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::stage::{Pipeline, StageSource};

pub(super) const CHECK: Check = Check {
    id: "stage-reads-test-source",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Production stage reads a test source",
    finds: "A production stage that, after its rules, still reads a source named like a \
        development or test one, or one that a rule chose for an earlier stage.",
    why: "A deployment copies the sources of the stage before. Without a rule of its own, \
        production shows test data, and nothing fails to warn you.",
    fix: "Give the production stage a parameter rule or a data source rule for this source.",
    sources: &["https://learn.microsoft.com/fabric/cicd/deployment-pipelines/create-rules"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    for (_, stage) in cx.pipeline.in_view().filter(|(_, stage)| stage.production) {
        for source in stage.sources_of(model) {
            if let Some(reason) = why_not_production(cx.pipeline, source) {
                let message = format!(
                    "After its rules, {} reads {}, {reason}.",
                    stage.name, source.name
                );
                out.add_general(message)
                    .also(source.tables.iter().copied())
                    .key(format!("{}\n{}", stage.name, source.name));
            }
        }
    }
}

/// Why a source seems to be for testing, as a relative clause.
fn why_not_production(pipeline: &Pipeline, source: &StageSource) -> Option<String> {
    if let Some(word) = source.marker {
        return Some(format!("whose name says \"{word}\""));
    }

    let first_reader = &pipeline.stages[source.since];
    let is_from_rule = source.since > 0;
    (is_from_rule && !first_reader.production)
        .then(|| format!("which a rule chose for {}", first_reader.name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::publish::stage::tests::{TO_LIVE, TO_TEST, three_stages};

    #[test]
    fn a_source_that_production_inherits_is_reported() {
        let found = three_stages(TO_TEST, "").findings(&CHECK);
        let says = |words| found.iter().any(|found| found.message.contains(words));
        assert!(
            says("sql02 / shop, which a rule chose for Test") && says("whose name says \"dev\""),
            "{found:?}"
        );
    }

    #[test]
    fn another_model_that_reads_the_test_source_from_the_start_hides_nothing() {
        let other = crate::fixture::Fixture::new().named("Other").query(
            "Stock",
            r#"Sql.Database("sql02", "shop"){[Item = "stock"]}[Data]"#,
        );
        let file = three_stages(TO_TEST, "");
        assert_eq!(
            file.clone().beside(other).findings(&CHECK),
            file.findings(&CHECK)
        );
    }

    #[test]
    fn earlier_stages_may_read_test_sources() {
        three_stages(TO_TEST, TO_LIVE).assert_silent(&CHECK);
    }
}
