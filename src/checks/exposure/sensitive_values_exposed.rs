use foldhash::HashMap;

use super::columns;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::privacy::values::ValueKind;

pub(super) const CHECK: Check = Check {
    id: "sensitive-values-exposed",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Values],
    title: "Column holds personal data",
    finds: "A stored column in which most sampled values are card numbers, IBANs, national ID \
        numbers or tokens, whatever it is called, and that no role hides. It runs when you ask for \
        a scan of the data.",
    why: "Sharing a report gives access to its whole model, including columns that are hidden or \
        in no visual.",
    fix: "Remove the column in Power Query, or hide it with object-level security.",
    sources: &["https://learn.microsoft.com/power-bi/collaborate-share/service-share-dashboards"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let Some(scan) = cx.scan(model) else { return };
    let sensitive: HashMap<_, _> = scan
        .columns
        .iter()
        .filter(|values| matters(cx, values.kind))
        .filter_map(|values| Some((cx.lineage.names.field(model, &values.column)?, values)))
        .collect();

    for (id, _) in columns::readable(cx, model) {
        if let Some(values) = sensitive.get(&id) {
            let message = format!(
                "{}% of the values sampled from {} are {}. {}",
                values.percent,
                cx.label(id),
                values.kind.plural(),
                columns::who_can_query(cx, id)
            );
            out.add(id, message);
        }
    }
}

fn matters(cx: &Context, kind: ValueKind) -> bool {
    match kind {
        ValueKind::CardNumber | ValueKind::Iban | ValueKind::NationalId | ValueKind::Token => true,
        ValueKind::EmailAddress | ValueKind::PhoneNumber => columns::contacts_matter(cx),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, field};
    use crate::privacy::values::{ColumnValues, ValueScan};

    fn scanned(kind: ValueKind) -> Fixture {
        let values = ColumnValues {
            column: field("Orders[Ref]"),
            kind,
            percent: 97,
            sampled: 200,
        };
        Fixture::new().table("Orders", &["Ref"]).scan(ValueScan {
            columns: vec![values],
            ..ValueScan::default()
        })
    }

    #[test]
    fn the_kind_and_the_share_are_reported() {
        scanned(ValueKind::CardNumber).assert_fires(
            &CHECK,
            Severity::Warning,
            "97% of the values sampled from Orders[Ref] are payment card",
        );
    }

    #[test]
    fn addresses_are_no_secret_among_colleagues() {
        scanned(ValueKind::EmailAddress).assert_silent(&CHECK);
        scanned(ValueKind::EmailAddress)
            .profile("audience = 'public-web'")
            .assert_subjects(&CHECK, &["Orders[Ref]"]);
    }
}
