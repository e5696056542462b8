//! Resolves the names in DAX, and links each expression's owner to what they stand for.
//!
//! Every formula is parsed before any is resolved, because the meaning of one can depend on the
//! tree of another, such as the body of a function that it calls.

mod catalogue;
mod facts;
mod fallback;
mod functions;
mod implied;
mod link;
mod lookup;
mod resolver;
mod shape;
#[cfg(test)]
mod tests;

pub(crate) use facts::{DaxFacts, DaxReference, Formula, Unresolved};
pub(crate) use functions::DATE_SETS;

use self::catalogue::Catalogue;
use self::facts::ResolvedNames;
use self::link::link;
use self::resolver::DaxResolver;
use super::report::PossiblePairs;
use super::{Graph, Joins, Names};
use crate::model::{DaxPart, DaxSite, EngineState, Expression, Gap, GapScope, Object};
use crate::syntax::SyntaxError;
use crate::syntax::dax::parse;
use crate::workspace::Workspace;

pub(super) fn resolve(
    workspace: &Workspace,
    names: &Names,
    joins: &Joins,
    possible_pairs: &PossiblePairs,
    graph: &mut Graph,
    gaps: &mut Vec<Gap>,
) -> DaxFacts {
    let mut facts = parse_all(workspace, graph, gaps);
    let catalogues: Vec<_> = workspace
        .models()
        .map(|(model, _)| Catalogue::new(workspace, names, joins, &facts, model))
        .collect();

    let mut all_resolved = Vec::with_capacity(facts.formulas().len());
    for formula in facts.formulas() {
        let resolved = match workspace.model_behind(formula.site.owner) {
            Some(model) => resolve_formula(&catalogues[model.index()], formula),
            None => fallback::without_model(names, formula),
        };
        link(workspace, graph, formula.site, &resolved);
        all_resolved.push(resolved);
    }

    // The DAX of an unpaired report may use what it names in any model that could be its own.
    for formula in facts.formulas() {
        if let Some(report) = formula.site.owner.report()
            && !reads_only_its_visual(workspace, formula.site)
        {
            for model in possible_pairs.models_of(report) {
                let resolved = resolve_formula(&catalogues[model.index()], formula);
                link(workspace, graph, formula.site, &resolved.into_possible());
            }
        }
    }

    facts.store(all_resolved);
    facts
}

/// Every formula with its tree, and with no name resolved yet.
fn parse_all(workspace: &Workspace, graph: &Graph, gaps: &mut Vec<Gap>) -> DaxFacts {
    let mut facts = DaxFacts::default();
    for owner in workspace.objects() {
        for (site, expression) in workspace.dax_of(owner) {
            let tree = parse(&expression.text);

            // What the engine itself rejects is a finding, and not a gap in our reading.
            if let Some(error) = &tree.error
                && expression.state != EngineState::Broken
            {
                gaps.push(syntax_gap(workspace, graph, site, expression, error));
            }
            facts.add(site, tree, expression.state);
        }
    }
    facts
}

fn resolve_formula(catalogue: &Catalogue, formula: &Formula) -> ResolvedNames {
    let workspace = catalogue.workspace;
    let mut resolved = if reads_only_its_visual(workspace, formula.site) {
        fallback::functions_only(catalogue, formula)
    } else if formula.tree.error.is_some() {
        fallback::from_tokens(catalogue, formula)
    } else {
        DaxResolver::resolve(catalogue, formula)
    };

    // The engine has the last word on what is missing, and a model read in part may lack anything.
    let engine_accepts = matches!(
        formula.state,
        EngineState::Valid | EngineState::BrokenDependency
    );
    if engine_accepts || workspace[catalogue.model].partial {
        for unresolved in &mut resolved.unresolved {
            unresolved.certain = false;
        }
    }
    resolved
}

/// Whether it is a visual calculation, whose names are the visual's own fields and not the model's.
fn reads_only_its_visual(workspace: &Workspace, site: DaxSite) -> bool {
    match (site.owner, site.part) {
        (Object::Visual(visual), DaxPart::Calculation(position)) => {
            !workspace[visual].calculations[position as usize].against_model
        }
        _ => false,
    }
}

fn syntax_gap(
    workspace: &Workspace,
    graph: &Graph,
    site: DaxSite,
    expression: &Expression,
    error: &SyntaxError,
) -> Gap {
    let input = workspace.input_of(site.owner);
    let file: &str = match &expression.origin {
        Some(origin) => &origin.file,
        None => input.map_or("", |input| &workspace[input].path),
    };
    let reason = format!(
        "The DAX could not be read: on its line {}, {}. Check it in Power BI Desktop.",
        error.span.line(&expression.text),
        error.message
    );

    Gap {
        input: input.map(|input| input.0),
        ..Gap::new(GapScope::Dax, file, site.describe(graph), reason)
    }
}
