use super::used;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::service::facts::FACTS;
use crate::text::thousands;

pub(super) const CHECK: Check = Check {
    id: "source-row-cap",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Queries],
    title: "Source returns a limited number of rows",
    finds: "A table that is read through the Salesforce Reports connector.",
    why: "That connector stops at 2,000 rows without an error, so totals can be too low.",
    fix: "Read the data through the Salesforce Objects connector.",
    sources: &["https://learn.microsoft.com/power-query/connectors/salesforce-reports"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let cap = FACTS.salesforce_report_rows.value;
    let rows = thousands(cap);

    let capped = used::sources(cx).filter(|used| &*used.source.function == "Salesforce.Reports");
    for &table in capped.flat_map(|used| &used.source.tables) {
        let name = cx.label(table);
        if cx.workspace[table].rows == Some(cap) {
            let message = format!(
                "{name} has exactly {rows} rows, the most that a Salesforce report returns, so \
                 some are probably missing."
            );
            out.add(table, message);
        } else {
            let message =
                format!("{name} reads a Salesforce report, which returns at most {rows} rows.");
            out.add(table, message).at_most(Severity::Info);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::loading;

    #[test]
    fn a_full_table_is_a_warning() {
        let file =
            loading(r#"Salesforce.Reports("https://login.salesforce.com/"){[Name="a"]}[Data]"#);
        file.assert_fires(&CHECK, Severity::Info, "at most 2,000");
        file.edit_table("Sales", |table| table.rows = Some(2000))
            .assert_fires(&CHECK, Severity::Warning, "exactly");
        loading("Salesforce.Data()")
            .edit_table("Sales", |table| table.rows = Some(2000))
            .assert_silent(&CHECK);
    }
}
