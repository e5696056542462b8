use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::{DaxReference, Formula};
use crate::model::{DaxPart, DaxSite, ModelId, Object};
use crate::syntax::dax::Syntax;
use crate::text::{count, same_name};
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    id: "dax-reference-style",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "Columns and measures written alike",
    finds: "A measure written with a table's name, or a column written without one inside a measure.",
    why: "Readers cannot tell the two apart, and a measure written with its table breaks when it is moved to \
          another.",
    fix: "Write Table[Column] and [Measure].",
    sources: &["https://learn.microsoft.com/dax/best-practices/dax-column-measure-references"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let mut models: BTreeMap<ModelId, Vec<(DaxSite, &DaxReference)>> = BTreeMap::new();
    // Power BI itself writes the DAX of KPIs and of field parameters with tables.
    for formula in cx
        .formulas()
        .filter(|formula| formula.site.part == DaxPart::Main)
    {
        if let Some(model) = formula.site.owner.model()
            && let Some(reference) = formula
                .references
                .iter()
                .find(|reference| is_unclear(cx, formula, reference))
        {
            models
                .entry(model)
                .or_default()
                .push((formula.site, reference));
        }
    }
    for (model, places) in models {
        let (site, first) = places[0];
        let message = format!(
            "A column lacks its table, or a measure has one, in {}. For example, {} names {} in that way.",
            count(places.len(), "expression"),
            cx.label(site.owner),
            cx.lineage.graph.describe(first.target)
        );
        out.add(model, message)
            .also(places.iter().map(|(site, _)| site.owner))
            .at(site, first.span);
    }
}

fn is_unclear(cx: &Context, formula: &Formula, reference: &DaxReference) -> bool {
    let expr = formula.tree.get(reference.node);
    expr.syntax() == Syntax::Field
        && reference.certain
        && match reference.target {
            Object::Measure(id) => {
                expr.table().is_some() && same_name(&expr.name(), &cx.workspace[id].name)
            }
            Object::Column(_) => {
                expr.table().is_none() && matches!(formula.site.owner, Object::Measure(_))
            }
            _ => false,
        }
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
    fn made_columns_and_calculated_columns_pass() {
        let fixture = Fixture::new()
            .table("T", &["x"])
            .calculated_column("T[y]", "[x]");
        fixture
            .measure("T[A]", r#"SUMX(ADDCOLUMNS(T, "n", T[x]), [n])"#)
            .assert_silent(&CHECK);
    }
}
