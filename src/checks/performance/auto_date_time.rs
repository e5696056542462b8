use super::LargeShare;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{Reference, ReferenceClass};
use crate::text::{bytes, count};

pub(super) const CHECK: Check = Check {
    id: "auto-date-time",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Auto date/time is on",
    finds: "The hidden date tables that Power BI adds for each date column. It is a warning where \
        they are a large part of the model.",
    why: "Each holds every day of every year that its column touches, and none can filter more \
        than one table.",
    fix: "Use one date table in the visuals, then turn off Auto date/time under Options, Current \
        file, Data load.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/import-modeling-data-reduction"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let tables: Vec<_> = model
        .tables
        .iter()
        .filter(|table| table.name.starts_with("LocalDateTable_"))
        .collect();
    if tables.is_empty() {
        return;
    }

    let size = tables
        .iter()
        .filter_map(|table| table.bytes())
        .reduce(u64::saturating_add);
    let visuals: Vec<_> = cx
        .visuals()
        .filter(|(_, visual)| visual.references.iter().any(uses_date_hierarchy))
        .map(|(id, _)| id)
        .collect();

    let mut message = format!(
        "Auto date/time adds {} to {}",
        count(tables.len(), "hidden table"),
        model.name
    );
    if let Some(size) = size {
        message += &format!(", taking {}", bytes(size));
    }
    message += ".";
    if !visuals.is_empty() {
        message += &format!(
            " Their hierarchies are used in {}.",
            count(visuals.len(), "visual")
        );
    }

    let finding = out.add(id, message).also(visuals);
    let limits = &cx.config.thresholds;
    let large = LargeShare::of(model, limits.auto_date_percent, limits.auto_date_mb);
    if size.is_some_and(|size| large.is_exceeded_by(size)) {
        finding.severity(Severity::Warning);
    }
}

fn uses_date_hierarchy(reference: &Reference) -> bool {
    reference.field.variation.is_some() && reference.class <= ReferenceClass::Format
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::VariationName;

    #[test]
    fn one_finding_names_the_visuals_and_grows_with_the_size() {
        let dated = Fixture::new().auto_date("Sales[Day]").card("Sales[Day]");
        let dated = dated.edit_visual(|visual| {
            visual.references[0].field.variation = Some(VariationName::default())
        });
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
