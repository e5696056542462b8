use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{DaxPart, Object};
use crate::syntax::dax::Syntax;
use crate::text::{count, same_name};

pub(super) const CHECK: Check = Check {
    id: "dax-reference-style",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "Columns and measures written alike",
    finds: "A measure written with a table's name, or a column written without one inside a \
        measure.",
    why: "Readers cannot tell the two apart, and a measure written with its table breaks when it \
        is moved to another.",
    fix: "Write Table[Column] and [Measure].",
    sources: &["https://learn.microsoft.com/dax/best-practices/dax-column-measure-references"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };

    let mut places = Vec::new();
    for formula in cx.lineage.dax.within(model.into()) {
        // Power BI itself writes the DAX of KPIs and of field parameters with tables.
        if formula.site.part == DaxPart::Main
            && let Some(reference) = first_unclear(cx, formula)
        {
            places.push((formula.site, reference));
        }
    }
    let Some(&(site, example)) = places.first() else {
        return;
    };

    let message = format!(
        "A column lacks its table, or a measure has one, in {}. For example, {} names {} in that \
         way.",
        count(places.len(), "expression"),
        cx.label(site.owner),
        cx.lineage.graph.describe(example.target)
    );
    out.add(model, message)
        .also(places.iter().map(|(site, _)| site.owner))
        .at(site, example.span);
}

fn first_unclear<'a>(cx: &Context, formula: &'a Formula) -> Option<&'a DaxReference> {
    formula.references.iter().find(|reference| {
        let expr = formula.tree.get(reference.node);
        if expr.syntax() != Syntax::Field || !reference.certain {
            return false;
        }

        let has_table = expr.table().is_some();
        match reference.target {
            // Another name is that of a part of its KPI.
            Object::Measure(id) => has_table && same_name(&expr.name(), &cx.workspace[id].name),
            Object::Column(_) => !has_table && matches!(formula.site.owner, Object::Measure(_)),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn one_finding_covers_the_model() {
        let fixture = Fixture::new()
            .table("T", &["x"])
            .measure("T[A]", "SUM([x])")
            .measure("T[B]", "T[A]");
        fixture.assert_fires(&CHECK, Severity::Info, "in 2 expressions");
    }

    #[test]
    fn derived_columns_and_calculated_columns_pass() {
        let fixture = Fixture::new()
            .table("T", &["x"])
            .calculated_column("T[y]", "[x]");
        fixture
            .measure("T[A]", r#"SUMX(ADDCOLUMNS(T, "n", T[x]), [n])"#)
            .assert_silent(&CHECK);
    }
}
