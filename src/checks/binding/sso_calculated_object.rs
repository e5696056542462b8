use super::remote::{self, Host};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Traversal;
use crate::model::{ColumnKind, ModelId, Object, StorageMode, TableId};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "sso-calculated-object",
    severity: Severity::Warning,
    needs: &[Need::Dax, Need::Queries],
    title: "Calculation over a single sign-on source",
    finds: "A calculated column or table that reads a DirectQuery table from a Power BI or Azure \
        Analysis Services model, or from a host that the settings mark as single sign-on.",
    why: "A refresh runs without a reader's identity, so by default the service refuses to compute \
        it.",
    fix: "After publishing, map the source to a shareable cloud connection. Or compute the value \
        at the source.",
    sources: &["https://learn.microsoft.com/power-bi/transform-model/desktop-composite-models"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let graph = &cx.lineage.graph;
    let remote = single_sign_on_tables(cx, model)
        .into_iter()
        .flat_map(|table| remote_objects(cx, table));
    let readers = graph.reach(Traversal::DAX_USERS, remote);

    let mut calculated: Vec<Object> = readers
        .into_iter()
        .filter(|object| object.model() == Some(model) && is_calculated(cx, *object))
        .collect();
    if calculated.is_empty() {
        return;
    }

    calculated.sort();
    let names = list(calculated.iter().map(|object| cx.label(*object)), 4);
    let message =
        format!("To calculate {names}, a refresh must query a source that uses single sign-on.");
    out.add_general(message).also(calculated);
}

/// The DirectQuery tables on a model in the cloud, or on a host that the configuration marks.
fn single_sign_on_tables(cx: &Context, model: ModelId) -> Vec<TableId> {
    let mut tables = Vec::new();
    for (table, _) in cx.tables() {
        if let Some((server, _)) = cx.lineage.m.remote_model(table)
            && remote::host(server) != Host::Other
        {
            tables.push(table);
        }
    }
    for (_, source) in cx.lineage.m.used_sources(model) {
        if let Some(host) = source.location.host()
            && cx.config.single_sign_on(&host) == Some(true)
        {
            tables.extend(&source.tables);
        }
    }

    tables.retain(|table| cx.workspace[*table].mode() == Some(StorageMode::DirectQuery));
    tables
}

/// A table and the fields that its source gives it. A field with DAX of its own is defined locally.
fn remote_objects(cx: &Context, table: TableId) -> impl Iterator<Item = Object> {
    let has_dax = |field: Object| {
        let expressions = cx.workspace.dax_of(field);
        expressions.iter().any(|(_, dax)| !dax.text.is_empty())
    };
    let fields = cx.lineage.graph.children(table).iter().copied();
    fields
        .filter(move |field| !has_dax(*field))
        .chain([table.into()])
}

/// Whether a refresh computes it from data. A field parameter names columns without reading them.
fn is_calculated(cx: &Context, object: Object) -> bool {
    match object {
        Object::Column(id) => {
            let column = &cx.workspace[id];
            column.kind == ColumnKind::Calculated
                && column
                    .expression
                    .as_ref()
                    .is_some_and(|dax| !dax.text.is_empty())
        }
        Object::Table(id) => {
            let table = &cx.workspace[id];
            table.is_calculated() && !table.is_field_parameter() && !table.is_auto_date()
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::ParameterKind;

    fn with_copy(server: &str) -> Fixture {
        remote::model_on(server)
            .measure("Sales[Total]", "SUM(Sales[Amount])")
            .calculated_table("Copy", "{[Total]}", &["Value"])
    }

    #[test]
    fn a_calculated_table_reads_the_source_through_a_measure() {
        with_copy("powerbi://api.powerbi.com/v1.0/myorg/Finance").assert_fires(
            &CHECK,
            Severity::Warning,
            "calculate Copy",
        );
    }

    #[test]
    fn other_hosts_count_only_if_the_settings_say_so() {
        with_copy("cubes").assert_silent(&CHECK);
        with_copy("cubes")
            .config("[[host]]\nname = 'cubes'\nsingle-sign-on = true")
            .assert_subjects(&CHECK, &["Copy"]);
    }

    #[test]
    fn a_field_parameter_reads_nothing() {
        remote::model_on("powerbi://api.powerbi.com/v1.0/myorg/Finance")
            .calculated_table(
                "Pick",
                "{(\"Amount\", NAMEOF(Sales[Amount]), 0)}",
                &["Fields"],
            )
            .edit_column("Pick[Fields]", |column| {
                column.parameter = Some(ParameterKind::Field)
            })
            .assert_silent(&CHECK);
    }
}
