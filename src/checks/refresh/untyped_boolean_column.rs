use super::grading;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::DataType;

pub(super) const CHECK: Check = Check {
    id: "untyped-boolean-column",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "True or false column has no type",
    finds: "A column that a query computes as true or false without giving it a type, and that the \
        model holds as text.",
    why: "Desktop turns the values into \"TRUE\" and \"FALSE\", but the service turns them into \
        \"-1\" and \"0\". Filters and formulas then stop matching.",
    fix: "Set the column's type in Power Query.",
    sources: &[
        "https://learn.microsoft.com/power-bi/connect-data/refresh-troubleshooting-refresh-scenarios",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    for (id, column) in cx.workspace.model_columns(model) {
        if column.data_type == DataType::String
            && let Some(trace) = cx.lineage.m.column(id)
            && trace.untyped_logical
        {
            let message = format!(
                "{} is text, but its query gives untyped true or false values, which a refresh in \
                 the service turns into -1 and 0.",
                cx.label(id)
            );
            grading::cap_by_refresh_plan(cx, out.add(id, message), [id.table]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};

    #[test]
    fn a_type_at_any_step_settles_it() {
        let file = |query: &str| loading(query).table("Sales", &["Late"]);
        let added = format!(
            r#"Table.AddColumn({ORDERS}, "Late", each if [days] > 3 then true else false)"#
        );
        file(&added).assert_fires(&CHECK, Severity::Warning, "Sales[Late]");
        file(&added)
            .edit_column("Sales[Late]", |column| column.data_type = DataType::Boolean)
            .assert_silent(&CHECK);
        file(&format!(
            r#"Table.TransformColumnTypes({added}, {{"Late", type text}})"#
        ))
        .assert_silent(&CHECK);
        file(&added.replace("false)", "false, type logical)")).assert_silent(&CHECK);
        file(&added.replace("false)", "\"no\")")).assert_silent(&CHECK);
    }
}
