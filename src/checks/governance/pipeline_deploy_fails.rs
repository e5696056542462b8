use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::diff::Baseline;
use crate::model::{ColumnKind, Model, ModelId, Object, StorageMode, Table, TableId};

pub(super) const CHECK: Check = Check {
    id: "pipeline-deploy-fails",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "The deployment will fail",
    finds: "With a deployment pipeline: a DirectQuery or composite model that has auto date/time tables. \
        Against the published version, also a table with incremental refresh that lost its policy, \
        was renamed, or had a data column renamed.",
    why: "A pipeline refuses such a model, and refuses a change that would lose the partitions which \
        the target has built up.",
    fix: "Turn off auto date/time for this file, or undo the change to the incremental table.",
    sources: &[
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/understand-the-deployment-process",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    if out.answer(Question::Pipeline, cx.config.has_pipeline()) != Some(true) {
        return;
    }
    for (id, model) in cx.models() {
        auto_dates(id, model, out);
    }
    let Some(baseline) = cx.baseline else { return };
    for (new, _) in cx.tables() {
        if let Some(Object::Table(old)) = baseline.diff.old_of(new)
            && baseline.workspace[old].refresh_policy.is_some()
        {
            incremental_changes(cx, baseline, old, new, out);
        }
    }
}

fn auto_dates(id: ModelId, model: &Model, out: &mut Findings) {
    let mut partitions = model.tables.iter().flat_map(|table| &table.partitions);
    let is_direct = partitions
        .any(|partition| matches!(partition.mode, StorageMode::DirectQuery | StorageMode::Dual));
    let dates: Vec<&Table> = model
        .tables
        .iter()
        .filter(|table| table.is_auto_date())
        .collect();
    if is_direct && !dates.is_empty() {
        let message = format!(
            "{} has both DirectQuery and auto date/time tables, which a pipeline does not deploy.",
            model.name
        );
        let finding = out
            .add(id, message)
            .fix("Turn off Auto date/time in the file's options, and use a date table.");
        // The template is there whenever the option is on. It is not documented whether it alone is refused.
        if dates
            .iter()
            .all(|table| table.name.starts_with("DateTableTemplate_"))
        {
            finding.severity(Severity::Warning);
        }
    }
}

fn incremental_changes(
    cx: &Context,
    baseline: &Baseline,
    old: TableId,
    new: TableId,
    out: &mut Findings,
) {
    let (was, is) = (&baseline.workspace[old].name, &cx.workspace[new].name);
    if cx.workspace[new].refresh_policy.is_none() {
        out.add(
            new,
            format!("{is} has lost its incremental refresh policy."),
        )
        .key("policy")
        .fix("Restore the policy.");
        return;
    }
    const UNDO: &str = "Give it its published name again.";
    if was != is {
        out.add(
            new,
            format!("{was} has incremental refresh, and was renamed to {is}."),
        )
        .fix(UNDO);
    }
    for (id, column) in baseline
        .workspace
        .columns(old)
        .filter(|(_, column)| column.kind == ColumnKind::Data)
    {
        if let Some(Object::Column(now)) = baseline.diff.new_of(id)
            && cx.workspace[now].name != column.name
        {
            let message = format!(
                "{was} has incremental refresh, and its column {} was renamed to {}.",
                column.name, cx.workspace[now].name
            );
            out.add(now, message).fix(UNDO);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::RefreshPolicy;

    fn incremental(column: &str) -> Fixture {
        Fixture::new()
            .edit_column(column, |column| column.lineage_tag = "amount".into())
            .edit_table("Sales", |table| {
                table.refresh_policy = Some(RefreshPolicy::default())
            })
            .profile("pipeline = true")
    }

    #[test]
    fn only_an_import_model_may_keep_auto_dates() {
        let file = Fixture::new()
            .table("Sales", &["Day"])
            .calculated_table("LocalDateTable_1", "{1}", &[])
            .profile("pipeline = true");
        file.assert_silent(&CHECK);
        file.mode("Sales", StorageMode::DirectQuery).assert_fires(
            &CHECK,
            Severity::Error,
            "auto date/time",
        );
    }

    #[test]
    fn an_incremental_table_keeps_its_policy_and_names() {
        let published = || incremental("Sales[Amount]");
        incremental("Sales[Net]")
            .baseline(published())
            .assert_fires(&CHECK, Severity::Error, "Amount was renamed to Net");
        let dropped = published().edit_table("Sales", |table| table.refresh_policy = None);
        dropped.baseline(published()).assert_fires(
            &CHECK,
            Severity::Error,
            "lost its incremental refresh policy",
        );
        published()
            .table("Sales", &["Tax"])
            .baseline(published())
            .assert_silent(&CHECK);
    }
}
