use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::{Formula, Unresolved};
use crate::lineage::{EdgeKind, Effect, Usage};
use crate::model::*;
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "expression-broken",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Dax],
    title: "Broken DAX",
    finds: "A measure, a calculated column or table, a calculation item, a function or a row filter that \
            Power BI stored in an error state, that is empty, or that names something the model lacks.",
    why: "Whatever uses it shows an error instead of data. A broken row filter does that to every visual, for \
          everyone in the role.",
    fix: "Correct the expression, or delete it.",
    sources: &["https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json"],
    run,
};

/// Tracing one fault may walk the whole graph, so only this many list what they break.
const MOST_TRACED: usize = 100;

fn run(cx: &Context, out: &mut Findings) {
    let stored = |formula: &Formula| cx.workspace.dax(formula.site);
    let faults: Vec<_> =
        cx.lineage.dax.formulas().iter().filter_map(|it| Some((it, fault(it, stored(it)?)?))).collect();
    // The engine also marks what depends on a fault. That is the same cause.
    let causes = faults.iter().filter(|(_, fault)| !matches!(fault, Fault::Stored(_)));
    let explained =
        cx.lineage.graph.downstream(causes.map(|(it, _)| it.site.owner), |edge| edge.kind == EdgeKind::Dax);
    let stored_faults = faults.iter().filter(|(_, fault)| matches!(fault, Fault::Stored(_)));
    let marked: foldhash::HashSet<_> = stored_faults.map(|(it, _)| it.site.owner).collect();
    let follows = |formula: &Formula, fault: &Fault| match fault {
        Fault::Stored(expression) => formula.references.iter().any(|it| {
            explained.contains(&it.target)
                || (expression.state == EngineState::BrokenDependency && marked.contains(&it.target))
        }),
        _ => false,
    };
    for (number, (formula, fault)) in faults.iter().filter(|(it, fault)| !follows(it, fault)).enumerate() {
        let broken = if number < MOST_TRACED && !matches!(fault, Fault::Empty) {
            victims(cx, formula.site)
        } else {
            Vec::new()
        };
        report(cx, out, formula, fault, broken);
    }
}

enum Fault<'a> {
    Missing(Vec<&'a Unresolved>),
    /// The engine's verdict, whose cause is not a missing name.
    Stored(&'a Expression),
    Empty,
}

fn fault<'a>(formula: &'a Formula, expression: &'a Expression) -> Option<Fault<'a>> {
    let mut seen = foldhash::HashSet::default();
    let missing: Vec<_> =
        formula.unresolved.iter().filter(|name| name.certain && seen.insert(&name.name)).collect();
    let needs_text = matches!(formula.site.part, DaxPart::Main | DaxPart::Partition(_));
    match expression.state {
        _ if !missing.is_empty() => Some(Fault::Missing(missing)),
        EngineState::Broken | EngineState::BrokenDependency => Some(Fault::Stored(expression)),
        EngineState::Unknown if needs_text && formula.tree.is_empty() => Some(Fault::Empty),
        _ => None,
    }
}

fn victims(cx: &Context, site: DaxSite) -> Vec<Object> {
    if !site.part.defines_owner() {
        return Vec::new();
    }
    let broken = cx
        .lineage
        .fault(cx.workspace, site.owner)
        .into_iter()
        .filter(|it| it.reached.certain && it.effect == Effect::Breaks);
    broken
        .map(|it| it.reached.object)
        .filter(|it| matches!(it, Object::Measure(_) | Object::Visual(_)))
        .collect()
}

fn report(cx: &Context, out: &mut Findings, formula: &Formula, fault: &Fault, broken: Vec<Object>) {
    let site = formula.site;
    let mut message = site.describe(&cx.lineage.graph);
    message[..1].make_ascii_uppercase();
    message += &match fault {
        Fault::Missing(names) => {
            let meant = names.iter().find_map(|name| name.suggestion.as_ref());
            let meant = meant.map_or(String::new(), |name| format!(" Did you mean {name}?"));
            format!(" names {}, which the model lacks.{meant}", list(names.iter().map(|name| &name.name), 3))
        }
        // A message about a value may quote stored data.
        Fault::Stored(expression) => match expression.error.as_ref().filter(|text| !text.contains("value '"))
        {
            Some(text) => {
                format!(" was saved with an error. Power BI says: {}.", text.trim().trim_end_matches('.'))
            }
            None => " was saved with an error.".to_owned(),
        },
        Fault::Empty => " has no expression.".to_owned(),
    };
    if let visuals @ 1.. = broken.iter().filter(|it| matches!(it, Object::Visual(_))).count() {
        message += &format!(" It breaks {}.", count(visuals, "visual"));
    }
    let idle = match cx.lineage.usage(site.owner) {
        Some(Usage::Unused | Usage::UsedByUnused) => {
            message += " Nothing in the open reports uses it.";
            true
        }
        Some(Usage::Held) => matches!(site.owner, Object::Measure(_) | Object::ReportMeasure(_)),
        _ => false,
    };
    let span = match fault {
        Fault::Missing(names) => names[0].span,
        _ => formula.tree.error.as_ref().map_or(formula.root().span(), |error| error.span),
    };
    // Only some readers ask for a KPI, detail rows and the like.
    let optional = !site.part.defines_owner() && site.part != DaxPart::FormatString;
    let finding = out.add(site.owner, message).also(broken).at(site, span).key(format!("{:?}", site.part));
    if idle || optional {
        finding.at_most(Severity::Warning);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn sales(dax: &str) -> Fixture {
        Fixture::new().table("Sales", &["Amount"]).measure("Sales[Net]", dax)
    }

    fn stored(fixture: Fixture, measure: &str, state: EngineState, error: &str) -> Fixture {
        fixture.edit_measure(measure, |it| {
            (it.expression.state, it.expression.error) = (state, Some(error.into()))
        })
    }

    #[test]
    fn a_missing_name_is_an_error_where_it_is_used() {
        let broken = sales("SUM(Sales[Amont])");
        broken.assert_fires(
            &CHECK,
            Severity::Warning,
            "Did you mean Sales[Amount]? Nothing in the open reports uses it.",
        );
        broken.card("Sales[Net]").assert_fires(&CHECK, Severity::Error, "It breaks 1 visual.");
        sales("1").role("North", "Sales", "[Region] = 1").assert_fires(
            &CHECK,
            Severity::Error,
            "A row filter of role North",
        );
        sales("// later").assert_fires(&CHECK, Severity::Warning, "has no expression");
    }

    #[test]
    fn the_engine_is_believed_and_one_cause_is_one_finding() {
        let first = stored(sales("SUM(1, 2)"), "Sales[Net]", EngineState::Broken, "Too many arguments.");
        let both =
            stored(first.measure("Sales[Tax]", "[Net]"), "Sales[Tax]", EngineState::BrokenDependency, "");
        both.assert_fires(&CHECK, Severity::Warning, "Power BI says: Too many arguments.");
        stored(sales("[Gone]"), "Sales[Net]", EngineState::Valid, "").assert_silent(&CHECK);
    }

    #[test]
    fn a_stored_message_that_quotes_a_value_is_left_out() {
        let fixture =
            stored(sales("1"), "Sales[Net]", EngineState::Broken, "Cannot convert value 'Ann' to a number.");
        assert!(!fixture.findings(&CHECK)[0].message.contains("Ann"));
    }

    #[test]
    fn made_columns_empty_filters_and_unread_text_are_not_broken() {
        sales(r#"VAR t = ROW("n", 1) RETURN SUMX(t, [n])"#).role("All", "Sales", "").assert_silent(&CHECK);
        sales("[Gone] ~ 1").assert_silent(&CHECK);
    }
}
