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
    finds: "A measure, a calculated column or table, a calculation item, a function or a row \
        filter that Power BI stored in an error state, that is empty or circular, or that names \
        something the model lacks.",
    why: "Whatever uses it shows an error instead of data. A broken row filter does that to every \
        visual, for everyone in the role.",
    fix: "Correct the expression, or delete it.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

/// Tracing one cause may walk the whole graph, so only this many list what they break.
const MAX_TRACED: usize = 100;

/// One broken formula.
struct Fault<'a> {
    formula: &'a Formula,
    /// The names that the model lacks. Without any, the engine stored it as broken or it is empty
    /// or circular.
    missing: Vec<&'a Unresolved>,
    /// The reference by which it depends on itself.
    cycle: Option<&'a DaxReference>,
}

fn run(cx: &Context, out: &mut Findings) {
    let cycles = circular::closing_references(cx);
    let faults: Vec<_> = cx
        .formulas()
        .filter_map(|formula| Fault::of(formula, &cycles))
        .collect();

    for (position, mut faults) in group_by_cause(cx, &faults).into_iter().enumerate() {
        // The subject is a fault that readers may meet, if there is one.
        faults.sort_by_cached_key(|fault| !fault.matters(cx));
        let broken = if position < MAX_TRACED {
            broken_by(cx, &faults)
        } else {
            Vec::new()
        };
        report(cx, out, &faults, broken);
    }
}

/// One finding for the faults of one cause.
fn report(cx: &Context, out: &mut Findings, faults: &[&Fault], broken: Vec<Object>) {
    let first = faults[0];
    let others: Vec<_> = faults[1..].iter().map(|fault| fault.owner()).collect();

    let mut message = first.sentence(cx);
    if !others.is_empty() {
        let names = list(others.iter().map(|other| cx.label(*other)), 2);
        message += &format!(" The same name is in {names}.");
    }
    let visuals = broken
        .iter()
        .filter(|object| matches!(object, Object::Visual(_)))
        .count();
    if visuals > 0 {
        message += &format!(" It breaks {}.", count(visuals, "visual"));
    } else if faults.iter().all(|fault| fault.is_unused(cx)) {
        message += if others.is_empty() {
            " Nothing in the open reports uses it."
        } else {
            " The open reports use none of them."
        };
    }

    let site = first.formula.site;
    let finding = out
        .add(site.owner, message)
        .also(others)
        .also(broken)
        .at(site, first.span())
        .key(key_of(site.part));
    if !first.matters(cx) {
        finding.at_most(Severity::Warning);
    }
}

/// Faults that lack the same name go together. The engine also marks what depends on a fault: that
/// is left out.
fn group_by_cause<'a>(cx: &Context, faults: &'a [Fault<'a>]) -> Vec<Vec<&'a Fault<'a>>> {
    let lacking = faults
        .iter()
        .filter(|fault| !fault.missing.is_empty())
        .map(Fault::owner);
    let explained = cx
        .lineage
        .graph
        .reach(Traversal::DAX_USERS.or_possible(), lacking);
    let faulty: HashSet<_> = faults.iter().map(Fault::owner).collect();
    let is_consequence = |fault: &Fault| {
        let is_inherited = fault.formula.state == EngineState::BrokenDependency;
        fault.formula.references.iter().any(|reference| {
            explained.contains(&reference.target)
                || (is_inherited && faulty.contains(&reference.target))
        })
    };

    let mut causes: Vec<Vec<&Fault>> = Vec::new();
    let mut positions = HashMap::default();
    for fault in faults {
        if let Some(missing) = fault.missing.first() {
            // The model and each report have findings of their own.
            let cause = (fault.owner().root(), fold(&missing.name));
            let position = *positions.entry(cause).or_insert(causes.len());
            if position == causes.len() {
                causes.push(Vec::new());
            }
            causes[position].push(fault);
        } else if !is_consequence(fault) {
            causes.push(vec![fault]);
        }
    }
    causes
}

/// The measures and visuals that certainly break with these expressions. An empty one only gives
/// blanks.
fn broken_by(cx: &Context, faults: &[&Fault]) -> Vec<Object> {
    let owners = faults
        .iter()
        .filter(|fault| fault.formula.site.part.defines_owner() && !fault.formula.tree.is_empty())
        .map(|fault| fault.owner());
    let affected = cx.lineage.fault(cx.workspace, owners.collect());

    affected
        .into_iter()
        .filter(|affected| affected.reached.certain && affected.effect == Effect::Breaks)
        .map(|affected| affected.reached.object)
        .filter(|object| matches!(object, Object::Measure(_) | Object::Visual(_)))
        .collect()
}

impl<'a> Fault<'a> {
    /// `cycles` has the objects that close a cycle.
    fn of(formula: &'a Formula, cycles: &HashMap<Object, &'a DaxReference>) -> Option<Self> {
        let DaxSite { owner, part } = formula.site;
        let cycle = if part == DaxPart::Main {
            cycles.get(&owner).copied()
        } else {
            None
        };

        let mut names = HashSet::default();
        let mut missing = Vec::new();
        for unresolved in &formula.unresolved {
            if unresolved.certain && names.insert(&unresolved.name) {
                missing.push(unresolved);
            }
        }

        let is_faulty = match formula.state {
            EngineState::Valid => false,
            EngineState::Broken | EngineState::BrokenDependency => true,
            EngineState::Unknown => {
                let needs_text = matches!(part, DaxPart::Main | DaxPart::Partition(_));
                !missing.is_empty() || cycle.is_some() || (needs_text && formula.tree.is_empty())
            }
        };
        is_faulty.then_some(Self {
            formula,
            missing,
            cycle,
        })
    }

    fn owner(&self) -> Object {
        self.formula.site.owner
    }

    fn is_unused(&self, cx: &Context) -> bool {
        matches!(
            cx.lineage.usage(self.owner()),
            Some(Usage::Unused | Usage::UsedByUnused)
        )
    }

    /// Whether readers are likely to meet it. Few ask for a KPI, for detail rows, or for a measure
    /// that is merely held.
    fn matters(&self, cx: &Context) -> bool {
        let DaxSite { owner, part } = self.formula.site;
        let is_held_measure = matches!(owner, Object::Measure(_) | Object::ReportMeasure(_))
            && cx.lineage.usage(owner) == Some(Usage::Held);
        let is_always_evaluated = part.defines_owner() || part == DaxPart::FormatString;
        is_always_evaluated && !self.is_unused(cx) && !is_held_measure
    }

    fn span(&self) -> Span {
        if let Some(missing) = self.missing.first() {
            missing.span
        } else if let Some(cycle) = self.cycle {
            cycle.span
        } else if let Some(error) = &self.formula.tree.error {
            error.span
        } else {
            self.formula.root().span()
        }
    }

    /// What is wrong with it.
    fn sentence(&self, cx: &Context) -> String {
        let mut subject = self.formula.site.describe(&cx.lineage.graph);
        subject[..1].make_ascii_uppercase();

        if let Some(first) = self.missing.first() {
            let names = list(self.missing.iter().map(|missing| &missing.name), 3);
            let mut sentence = format!("{subject} names {names}, which the model lacks.");
            if let Some(suggestion) = &first.suggestion {
                sentence += &format!(" Did you mean {suggestion}?");
            }
            sentence
        } else if let Some(cycle) = self.cycle {
            if cycle.target == self.owner() {
                format!("{subject} refers to itself.")
            } else {
                format!(
                    "{subject} depends on itself, through {}.",
                    cx.label(cycle.target)
                )
            }
        } else if let Some(error) = self.stored_error(cx) {
            format!("{subject} was saved with an error. Power BI says: {error}.")
        } else if self.formula.tree.is_empty() {
            format!("{subject} has no expression.")
        } else {
            format!("{subject} was saved with an error.")
        }
    }

    /// The engine's own message, without its full stop.
    fn stored_error<'w>(&self, cx: &Context<'w>) -> Option<&'w str> {
        let error = cx.workspace.dax(self.formula.site)?.error.as_ref()?;
        Some(error.trim().trim_end_matches('.'))
    }
}

/// Fingerprints hash this text, and saved suppressions hold those, so it never changes.
fn key_of(part: DaxPart) -> String {
    match part {
        DaxPart::Main => "Main".into(),
        DaxPart::FormatString => "FormatString".into(),
        DaxPart::DetailRows => "DetailRows".into(),
        DaxPart::KpiTarget => "KpiTarget".into(),
        DaxPart::KpiStatus => "KpiStatus".into(),
        DaxPart::KpiTrend => "KpiTrend".into(),
        DaxPart::NoSelection => "NoSelection".into(),
        DaxPart::NoSelectionFormat => "NoSelectionFormat".into(),
        DaxPart::MultipleSelection => "MultipleSelection".into(),
        DaxPart::MultipleSelectionFormat => "MultipleSelectionFormat".into(),
        DaxPart::Partition(at) => format!("Partition({at})"),
        DaxPart::Coverage(at) => format!("Coverage({at})"),
        DaxPart::RowFilter(at) => format!("RowFilter({at})"),
        DaxPart::Calculation(at) => format!("Calculation({at})"),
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
        fixture.edit_measure(measure, |measure| {
            measure.expression.state = state;
            measure.expression.error = Some(error.into());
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
            "Measure Sales[Tax] names [gone], which the model lacks. The same name is in \
             Sales[Net].",
        );
    }

    #[test]
    fn derived_columns_empty_filters_and_unread_text_are_not_broken() {
        sales(r#"VAR t = ROW("n", 1) RETURN SUMX(t, [n])"#)
            .role("All", "Sales", "")
            .assert_silent(&CHECK);
        sales("[Gone] ~ 1").assert_not_checked(&CHECK, "some DAX could not be read");
    }

    #[test]
    fn a_cycle_is_one_finding() {
        let cycle = sales("[Tax] + 1")
            .measure("Sales[Tax]", "[Net] / 5")
            .card("Sales[Net]");
        cycle.assert_fires(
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
