use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Reference, ReferenceClass};
use crate::text::{bytes, count};

pub(super) const CHECK: Check = Check {
    id: "auto-date-time",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Auto date/time is on",
    finds: "The hidden date tables that Power BI adds for each date column. It is a warning where they are a \
            large part of the model.",
    why: "Each holds every day of every year that its column touches, and none can filter more than one \
          table.",
    fix: "Use one date table in the visuals, then turn off Auto date/time under Options, Current file, Data \
          load.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/import-modeling-data-reduction"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let (ws, limits) = (cx.workspace, &cx.config.thresholds);
    for (model, found) in cx.models() {
        let tables: Vec<_> = found
            .tables
            .iter()
            .filter(|table| table.name.starts_with("LocalDateTable_"))
            .collect();
        if tables.is_empty() {
            continue;
        }
        let size = tables
            .iter()
            .filter_map(|table| table.bytes())
            .reduce(u64::saturating_add);
        let visuals = ws
            .reports_of(model)
            .flat_map(|(report, _)| ws.report_visuals(report));
        let uses = |reference: &Reference| {
            reference.field.variation.is_some() && reference.class <= ReferenceClass::Format
        };
        let visuals: Vec<_> = visuals
            .filter(|(_, visual)| visual.references.iter().any(uses))
            .map(|(id, _)| id)
            .collect();
        let mut message = format!(
            "Auto date/time adds {} to {}",
            count(tables.len(), "hidden table"),
            found.name
        );
        message += &size.map_or(".".to_owned(), |size| format!(", taking {}.", bytes(size)));
        if !visuals.is_empty() {
            message += &format!(
                " Their hierarchies are used in {}.",
                count(visuals.len(), "visual")
            );
        }
        let finding = out.add(model, message).also(visuals);
        if super::is_large(
            size.unwrap_or(0),
            super::model_bytes(found),
            limits.auto_date_percent,
            limits.auto_date_mb,
        ) {
            finding.severity(Severity::Warning);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::VariationName;

    #[test]
    fn one_finding_names_the_visuals_and_grows_with_the_size() {
        let dated = Fixture::new().auto_date("Sales[Day]").card("Sales[Day]");
        let dated = dated
            .edit_visual(|it| it.references[0].field.variation = Some(VariationName::default()));
        dated.assert_fires(&CHECK, Severity::Info, "used in 1 visual");
        dated
            .sized("LocalDateTable_1[Date]", 11 << 20)
            .assert_fires(&CHECK, Severity::Warning, "taking 11 MB");
    }

    #[test]
    fn the_template_alone_is_no_cost() {
        Fixture::new()
            .table("DateTableTemplate_1", &["Date"])
            .assert_silent(&CHECK);
    }
}
