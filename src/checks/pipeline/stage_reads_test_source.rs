use crate::checks::{Check, Context, Findings, Need, Severity};

pub(super) const CHECK: Check = Check {
    id: "stage-reads-test-source",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Production stage reads a test source",
    finds: "A production stage that, after its rules, still reads a source named like a development or test \
        one, or one that a rule chose for an earlier stage.",
    why: "A deployment copies the sources of the stage before. Without a rule of its own, production shows \
        test data, and nothing fails to warn you.",
    fix: "Give the production stage a parameter rule or a data source rule for this source.",
    sources: &["https://learn.microsoft.com/fabric/cicd/deployment-pipelines/create-rules"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (_, stage) in cx.pipeline.in_view().filter(|(_, stage)| stage.production) {
        for source in &stage.sources {
            let tables = source
                .tables
                .iter()
                .copied()
                .filter(|table| Some(table.model) == cx.unit.model);
            let tables: Vec<_> = tables.collect();
            if tables.is_empty() {
                continue;
            }

            let earlier = &cx.pipeline.stages[source.since];
            let reason = match source.marker {
                Some(word) => format!("whose name says \"{word}\""),
                None if source.since > 0 && !earlier.production => {
                    format!("which a rule chose for {}", earlier.name)
                }
                None => continue,
            };
            let message = format!(
                "After its rules, {} reads {}, {reason}.",
                stage.name, source.name
            );
            out.add_general(message)
                .also(tables)
                .key(format!("{}\n{}", stage.name, source.name));
        }
    }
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
    fn earlier_stages_may_read_test_sources() {
        three_stages(TO_TEST, TO_LIVE).assert_silent(&CHECK);
    }
}
