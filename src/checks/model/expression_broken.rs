use foldhash::{HashMap, HashSet};

use super::circular;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::dax::{DaxReference, Formula, Unresolved};
use crate::lineage::{Effect, Traversal, Usage};
use crate::model::{DaxPart, DaxSite, EngineState, Object};
use crate::syntax::Span;
use crate::text::{count, fold, list};

pub(super) const CHECK: Check = Check {
    id: "expression-broken",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Dax],
    title: "Broken DAX",
    finds: "A measure, a calculated column or table, a calculation item, a function or a row filter that \
            Power BI stored in an error state, that is empty or circular, or that names something the model lacks.",
    why: "Whatever uses it shows an error instead of data. A broken row filter does that to every visual, for \
          everyone in the role.",
    fix: "Correct the expression, or delete it.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

/// Tracing one cause may walk the whole graph, so only this many list what they break.
const MOST_TRACED: usize = 100;

struct Fault<'a> {
    formula: &'a Formula,
    /// Without any, the engine stored it as broken or it is empty or circular.
    missing: Vec<&'a Unresolved>,
    /// The reference by which it depends on itself.
    circle: Option<&'a DaxReference>,
}

fn run(cx: &Context, out: &mut Findings) {
    let circles = circular::closing_references(cx);
    let faults = cx.formulas().filter_map(|formula| {
        let circle = circles
            .get(&formula.site.owner)
            .filter(|_| formula.site.part == DaxPart::Main);
        Fault::of(formula, circle.copied())
    });
    let faults: Vec<_> = faults.collect();
    for (number, mut faults) in by_cause(cx, &faults).into_iter().enumerate() {
        faults.sort_by_cached_key(|fault| !fault.matters(cx));
        let (first, others) = (
            faults[0],
            faults[1..].iter().map(|fault| fault.formula.site.owner),
        );
        let broken = if number < MOST_TRACED {
            victims(cx, &faults)
        } else {
            Vec::new()
        };
        let site = first.formula.site;
        let mut message = first.sentence(cx);
        if faults.len() > 1 {
            message += &format!(
                " The same name is in {}.",
                list(others.clone().map(|it| cx.label(it)), 2)
            );
        }
        if let visuals @ 1.. = broken
            .iter()
            .filter(|it| matches!(it, Object::Visual(_)))
            .count()
        {
            message += &format!(" It breaks {}.", count(visuals, "visual"));
        } else if faults.iter().all(|fault| fault.is_unused(cx)) {
            message += if faults.len() > 1 {
                " The open reports use none of them."
            } else {
                " Nothing in the open reports uses it."
            };
        }
        let finding = out
            .add(site.owner, message)
            .also(others)
            .also(broken)
            .at(site, first.span());
        finding.key(format!("{:?}", site.part));
        if !first.matters(cx) {
            finding.at_most(Severity::Warning);
        }
    }
}

/// Faults that lack the same name go together. The engine also marks what depends on a fault: that is left out.
fn by_cause<'a>(cx: &Context, faults: &'a [Fault<'a>]) -> Vec<Vec<&'a Fault<'a>>> {
    let lacking = faults
        .iter()
        .filter(|fault| !fault.missing.is_empty())
        .map(|fault| fault.formula.site.owner);
    let explained = cx
        .lineage
        .graph
        .reach(Traversal::DAX_USERS.or_possible(), lacking);
    let faulty: HashSet<_> = faults
        .iter()
        .map(|fault| fault.formula.site.owner)
        .collect();
    let mut causes: Vec<Vec<&Fault>> = Vec::new();
    let mut positions = HashMap::default();
    for fault in faults {
        let owner = fault.formula.site.owner;
        let inherited = fault.formula.state == EngineState::BrokenDependency;
        let mut targets = fault
            .formula
            .references
            .iter()
            .map(|reference| reference.target);
        let position = match fault.missing.first() {
            Some(name) => *positions
                .entry((owner.model(), owner.report(), fold(&name.name)))
                .or_insert(causes.len()),
            None if targets
                .any(|it| explained.contains(&it) || (inherited && faulty.contains(&it))) =>
            {
                continue;
            }
            None => causes.len(),
        };
        causes.resize_with(causes.len().max(position + 1), Vec::new);
        causes[position].push(fault);
    }
    causes
}

/// The measures and visuals that certainly break with these expressions. An empty one only gives blanks.
fn victims(cx: &Context, faults: &[&Fault]) -> Vec<Object> {
    let formulas = faults.iter().map(|fault| fault.formula);
    let owners = formulas
        .filter(|it| it.site.part.defines_owner() && !it.tree.is_empty())
        .map(|it| it.site.owner);
    let affected = cx.lineage.fault(cx.workspace, owners.collect());
    let broken = affected
        .into_iter()
        .filter(|it| it.reached.certain && it.effect == Effect::Breaks);
    broken
        .map(|it| it.reached.object)
        .filter(|it| matches!(it, Object::Measure(_) | Object::Visual(_)))
        .collect()
}

impl<'a> Fault<'a> {
    fn of(formula: &'a Formula, circle: Option<&'a DaxReference>) -> Option<Self> {
        let mut seen = HashSet::default();
        let missing: Vec<_> = formula
            .unresolved
            .iter()
            .filter(|it| it.certain && seen.insert(&it.name))
            .collect();
        let is_faulty = match formula.state {
            EngineState::Valid => false,
            EngineState::Broken | EngineState::BrokenDependency => true,
            EngineState::Unknown => {
                let needs_text = matches!(formula.site.part, DaxPart::Main | DaxPart::Partition(_));
                !missing.is_empty() || circle.is_some() || (needs_text && formula.tree.is_empty())
            }
        };
        is_faulty.then_some(Self {
            formula,
            missing,
            circle,
        })
    }

    fn is_unused(&self, cx: &Context) -> bool {
        matches!(
            cx.lineage.usage(self.formula.site.owner),
            Some(Usage::Unused | Usage::UsedByUnused)
        )
    }

    /// Whether readers may meet it. Only some ask for a KPI, for detail rows, or for a measure that is merely held.
    fn matters(&self, cx: &Context) -> bool {
        let DaxSite { owner, part } = self.formula.site;
        let is_measure = matches!(owner, Object::Measure(_) | Object::ReportMeasure(_));
        let idle =
            self.is_unused(cx) || (is_measure && cx.lineage.usage(owner) == Some(Usage::Held));
        !idle && (part.defines_owner() || part == DaxPart::FormatString)
    }

    fn span(&self) -> Span {
        let unparsed = self.formula.tree.error.as_ref().map(|error| error.span);
        let circle = self.circle.map(|reference| reference.span);
        self.missing
            .first()
            .map(|name| name.span)
            .or(circle)
            .or(unparsed)
            .unwrap_or(self.formula.root().span())
    }

    fn sentence(&self, cx: &Context) -> String {
        let mut subject = self.formula.site.describe(&cx.lineage.graph);
        subject[..1].make_ascii_uppercase();
        let stored = cx
            .workspace
            .dax(self.formula.site)
            .and_then(|expression| expression.error.as_ref());
        match (self.missing.first(), stored) {
            (Some(first), _) => {
                let names = list(self.missing.iter().map(|missing| &missing.name), 3);
                let meant = first
                    .suggestion
                    .as_ref()
                    .map_or(String::new(), |name| format!(" Did you mean {name}?"));
                format!("{subject} names {names}, which the model lacks.{meant}")
            }
            _ if let Some(circle) = self.circle => {
                if circle.target == self.formula.site.owner {
                    format!("{subject} refers to itself.")
                } else {
                    format!(
                        "{subject} depends on itself, through {}.",
                        cx.label(circle.target)
                    )
                }
            }
            (None, Some(text)) => format!(
                "{subject} was saved with an error. Power BI says: {}.",
                text.trim().trim_end_matches('.')
            ),
            _ if self.formula.tree.is_empty() => format!("{subject} has no expression."),
            _ => format!("{subject} was saved with an error."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn sales(dax: &str) -> Fixture {
        Fixture::new()
            .table("Sales", &["Amount"])
            .measure("Sales[Net]", dax)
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
        broken
            .card("Sales[Net]")
            .assert_fires(&CHECK, Severity::Error, "It breaks 1 visual.");
        sales("1")
            .role("North", "Sales", "[Region] = 1")
            .assert_fires(&CHECK, Severity::Error, "A row filter of role North");
        sales("// later").assert_fires(&CHECK, Severity::Warning, "has no expression");
    }

    #[test]
    fn the_engine_is_believed_and_one_cause_is_one_finding() {
        let first = stored(
            sales("SUM(1, 2)"),
            "Sales[Net]",
            EngineState::Broken,
            "Too many arguments.",
        );
        let both = stored(
            first.measure("Sales[Tax]", "[Net]"),
            "Sales[Tax]",
            EngineState::BrokenDependency,
            "",
        );
        both.assert_fires(
            &CHECK,
            Severity::Warning,
            "Power BI says: Too many arguments.",
        );
        stored(sales("[Gone]"), "Sales[Net]", EngineState::Valid, "").assert_silent(&CHECK);
    }

    #[test]
    fn one_missing_name_is_one_finding_on_the_expression_in_use() {
        let both = sales("[Gone]")
            .measure("Sales[Tax]", "[gone] * 2")
            .card("Sales[Tax]");
        both.assert_fires(
            &CHECK,
            Severity::Error,
            "Measure Sales[Tax] names [gone], which the model lacks. The same name is in Sales[Net].",
        );
    }

    #[test]
    fn made_columns_empty_filters_and_unread_text_are_not_broken() {
        sales(r#"VAR t = ROW("n", 1) RETURN SUMX(t, [n])"#)
            .role("All", "Sales", "")
            .assert_silent(&CHECK);
        sales("[Gone] ~ 1").assert_not_checked(&CHECK, "some DAX could not be read");
    }

    #[test]
    fn a_circle_is_one_finding() {
        let circle = sales("[Tax] + 1")
            .measure("Sales[Tax]", "[Net] / 5")
            .card("Sales[Net]");
        circle.assert_fires(
            &CHECK,
            Severity::Error,
            "depends on itself, through Sales[Net].",
        );
        sales("[Net] + 1").assert_fires(&CHECK, Severity::Warning, "refers to itself.");
        sales("NAMEOF([Net])").assert_silent(&CHECK);
        sales("[Tax] + [Tax]")
            .measure("Sales[Tax]", "1")
            .assert_silent(&CHECK);
    }
}
