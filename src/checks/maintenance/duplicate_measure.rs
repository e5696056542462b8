use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::Formula;
use crate::model::{DaxPart, Measure, MeasureId, Object};
use crate::syntax::dax::tokens;
use crate::text::list;
use std::collections::BTreeMap;

pub(super) const CHECK: Check = Check {
    id: "duplicate-measure",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Dax],
    title: "Duplicate measure",
    finds: "Measures with the same DAX and the same format, or a measure that only names another.",
    why: "When one is corrected and the other is not, the report disagrees with itself.",
    fix: "Keep one, and point visuals at it. A visual can show a measure under another name.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    // Only measures that read the same objects in the same order have their text compared.
    let mut alike: BTreeMap<_, Vec<&Formula>> = BTreeMap::new();
    for formula in cx
        .formulas()
        .filter(|it| it.site.part == DaxPart::Main && !it.references.is_empty())
    {
        let Object::Measure(id) = formula.site.owner else {
            continue;
        };
        match formula.target(formula.root().inner()) {
            Some(Object::Measure(other)) if other != id && look(cx, other) == look(cx, id) => {
                out.add(
                    id,
                    format!("{} only repeats {}.", cx.label(id), cx.label(other)),
                )
                .also([other]);
            }
            _ => {
                let targets: Vec<_> = formula
                    .references
                    .iter()
                    .map(|reference| reference.target)
                    .collect();
                alike
                    .entry((targets, look(cx, id)))
                    .or_default()
                    .push(formula);
            }
        }
    }
    for formulas in alike.into_values().filter(|formulas| formulas.len() > 1) {
        let mut same: BTreeMap<Vec<String>, Vec<Object>> = BTreeMap::new();
        for Formula { site, tree, .. } in formulas {
            let key = tokens(tree.text())
                .filter_map(|token| token.canonical(tree.text()))
                .collect();
            same.entry(key).or_default().push(site.owner);
        }
        for measures in same.values().filter(|measures| measures.len() > 1) {
            let names = list(measures.iter().map(|measure| cx.label(*measure)), 4);
            out.add(measures[0], format!("{names} have the same DAX."))
                .also(measures[1..].iter().copied());
        }
    }
}

/// All that makes two measures of one value appear differently.
fn look<'a>(cx: &Context<'a>, id: MeasureId) -> (&'a str, Option<&'a str>, &'a str, bool) {
    let Measure {
        format_string,
        dynamic_format,
        data_category,
        kpi,
        ..
    } = &cx.workspace[id];
    (
        format_string,
        dynamic_format.as_ref().map(|format| format.text.as_str()),
        data_category,
        kpi.is_some(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn pair(second: &str) -> Fixture {
        Fixture::new()
            .table("T", &["x"])
            .measure("T[A]", "SUM(T[x])")
            .measure("T[B]", second)
    }

    #[test]
    fn case_quotes_and_comments_make_no_difference() {
        pair("sum ( 'T'[X] ) // copy").assert_fires(
            &CHECK,
            Severity::Info,
            "T[A] and T[B] have the same DAX",
        );
        pair("[A]").assert_fires(&CHECK, Severity::Info, "T[B] only repeats T[A]");
    }

    #[test]
    fn other_functions_formats_and_constants_pass() {
        pair("MAX(T[x])").assert_silent(&CHECK);
        pair("[A]")
            .edit_measure("T[B]", |measure| measure.format_string = "0%".into())
            .assert_silent(&CHECK);
        pair("0").measure("T[C]", "0").assert_silent(&CHECK);
    }
}
