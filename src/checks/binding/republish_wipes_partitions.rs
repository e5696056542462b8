use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;

pub(super) const CHECK: Check = Check {
    id: "republish-wipes-partitions",
    severity: Severity::Warning,
    needs: &[Need::Model],
    title: "Republishing removes incremental history",
    finds: "A table with incremental refresh, in a model that replaces a published one. It is \
        advice until that is known.",
    why: "Publishing from Power BI Desktop removes the partitions that the service has built, so \
        all history must be loaded again.",
    fix: "Deploy only the metadata, through a pipeline or XMLA, or plan for a full reload.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-overview"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let overwrite_answer = cx.config.profile.overwrite;
    let overwrites = overwrite_answer.unwrap_or(cx.baseline.is_some());

    // A pipeline deploys metadata, and keeps the partitions.
    let wipes = overwrites && cx.config.has_pipeline() != Some(true);

    let incremental = cx
        .tables()
        .filter(|(_, table)| table.refresh_policy.is_some());
    for (id, table) in incremental {
        let name = &table.name;
        if wipes {
            let message = format!(
                "Publishing over the model removes the history that incremental refresh has loaded \
                 into {name}."
            );
            out.add(id, message);
            continue;
        }

        let message = format!(
            "{name} has incremental refresh. Any later publish from Power BI Desktop removes the \
             history that it has loaded."
        );
        let finding = out.add(id, message).severity(Severity::Info);
        if overwrite_answer.is_none() && cx.baseline.is_none() {
            finding.asks(Question::Overwrite);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn incremental() -> Fixture {
        Fixture::new().edit_table("Sales", |table| {
            table.refresh_policy = Some(Default::default())
        })
    }

    #[test]
    fn overwriting_warns() {
        incremental()
            .profile("overwrite = true")
            .assert_fires(&CHECK, Severity::Warning, "Sales");
        incremental()
            .baseline(incremental())
            .assert_fires(&CHECK, Severity::Warning, "Sales");
    }

    #[test]
    fn a_first_publish_or_a_pipeline_is_only_advice() {
        incremental().assert_fires(&CHECK, Severity::Info, "later publish");
        incremental()
            .profile("overwrite = true\npipeline = true")
            .assert_fires(&CHECK, Severity::Info, "later publish");
    }

    #[test]
    fn a_table_without_a_policy_has_no_history() {
        Fixture::new()
            .table("Sales", &["Qty"])
            .profile("overwrite = true")
            .assert_silent(&CHECK);
    }
}
