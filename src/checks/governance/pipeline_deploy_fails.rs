use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::diff::Baseline;
use crate::model::{ColumnKind, Model, ModelId, Object, StorageMode, Table, TableId};

pub(super) const CHECK: Check = Check {
    id: "pipeline-deploy-fails",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "The deployment will fail",
    finds: "With a deployment pipeline: a DirectQuery or composite model that has auto date/time \
        tables. Against the published version, also a table with incremental refresh that lost its \
        policy, was renamed, or had a data column renamed.",
    why: "A pipeline refuses such a model, and refuses a change that would lose the partitions \
        which the target has built up.",
    fix: "Turn off auto date/time for this file, or undo the change to the incremental table.",
    sources: &[
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/understand-the-deployment-process",
    ],
    run,
};

const RESTORE_NAME: &str = "Give it its published name again.";

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    if out.answer(Question::Pipeline, cx.config.has_pipeline()) != Some(true) {
        return;
    }
    report_auto_dates(out, id, model);

    let Some(baseline) = cx.baseline else { return };
    for (new, _) in cx.tables() {
        if let Some(Object::Table(old)) = baseline.diff.old_of(new)
            && baseline.workspace[old].refresh_policy.is_some()
        {
            report_incremental_changes(cx, out, baseline, old, new);
        }
    }
}

fn report_auto_dates(out: &mut Findings, id: ModelId, model: &Model) {
    let mut partitions = model.tables.iter().flat_map(|table| &table.partitions);
    let is_direct = partitions
        .any(|partition| matches!(partition.mode, StorageMode::DirectQuery | StorageMode::Dual));
    let dates: Vec<&Table> = model
        .tables
        .iter()
        .filter(|table| table.is_auto_date())
        .collect();
    if !is_direct || dates.is_empty() {
        return;
    }

    let message = format!(
        "{} has both DirectQuery and auto date/time tables, which a pipeline does not deploy.",
        model.name
    );
    let finding = out
        .add(id, message)
        .fix("Turn off Auto date/time in the file's options, and use a date table.");

    // The template is there whenever the option is on. It is not documented whether it alone is
    // refused.
    if dates
        .iter()
        .all(|table| table.name.starts_with("DateTableTemplate_"))
    {
        finding.severity(Severity::Warning);
    }
}

/// `old` is a published table with incremental refresh, and `new` is what it has become.
fn report_incremental_changes(
    cx: &Context,
    out: &mut Findings,
    baseline: &Baseline,
    old: TableId,
    new: TableId,
) {
    let old_name = &baseline.workspace[old].name;
    let new_name = &cx.workspace[new].name;
    if cx.workspace[new].refresh_policy.is_none() {
        let message = format!("{new_name} has lost its incremental refresh policy.");
        out.add(new, message)
            .key("policy")
            .fix("Restore the policy.");
        return;
    }

    if old_name != new_name {
        let message = format!("{old_name} has incremental refresh, and was renamed to {new_name}.");
        out.add(new, message).fix(RESTORE_NAME);
    }

    for (id, column) in baseline.workspace.columns(old) {
        if column.kind == ColumnKind::Data
            && let Some(Object::Column(successor)) = baseline.diff.new_of(id)
            && cx.workspace[successor].name != column.name
        {
            let message = format!(
                "{old_name} has incremental refresh, and its column {} was renamed to {}.",
                column.name, cx.workspace[successor].name
            );
            out.add(successor, message).fix(RESTORE_NAME);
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
