use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{InputFormat, InputId};
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "file-has-no-data",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "The file holds no data",
    finds: "A template, or a project without its data cache, that has Import tables.",
    why: "This is normal under source control, but sizes, row counts and stored values cannot be \
        checked, and the tables stay empty until a refresh.",
    fix: "Open it in Power BI Desktop and refresh before publishing. Check the saved PBIX file to \
        cover sizes too.",
    sources: &["https://learn.microsoft.com/power-bi/developer/projects/projects-overview"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let format = cx.workspace[InputId(model.input)].format;
    let has_data = model
        .tables
        .iter()
        .any(|table| table.rows.is_some() || table.bytes().is_some());
    if has_data || !matches!(format, InputFormat::Pbit | InputFormat::Project) {
        return;
    }

    let imported = model
        .tables
        .iter()
        .filter(|table| {
            table.is_cached() && table.calculation_group.is_none() && !table.is_calculated()
        })
        .count();
    if imported > 0 {
        let message = format!(
            "{} has {} but no rows, so its size and stored values were not checked.",
            model.name,
            count(imported, "Import table")
        );
        out.add(id, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::StorageMode;

    fn saved_as(format: InputFormat) -> Fixture {
        Fixture::new()
            .table("Sales", &["Id"])
            .edit(|contents| contents.inputs[0].format = format)
    }

    #[test]
    fn a_template_has_no_rows() {
        saved_as(InputFormat::Pbit).assert_fires(&CHECK, Severity::Info, "1 Import table");
    }

    #[test]
    fn a_data_cache_or_direct_query_is_fine() {
        saved_as(InputFormat::Project)
            .edit_table("Sales", |table| table.rows = Some(3))
            .assert_silent(&CHECK);
        saved_as(InputFormat::Pbit)
            .mode("Sales", StorageMode::DirectQuery)
            .assert_silent(&CHECK);
    }
}
