//! Resolves the names in DAX, and links each expression's owner to what they stand for.

mod catalogue;
mod facts;
mod functions;
mod implied;
mod lookup;
mod shape;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use facts::{DaxFacts, DaxReference, Formula, Unresolved};
pub(crate) use functions::DATE_SETS;

use self::catalogue::Catalogue;
use self::shape::{Output, Value};
use self::walk::{Found, Walk};
use super::report::PossiblePairs;
use super::{Edge, EdgeKind, Graph, Joins, Names};
use crate::model::{
    ColumnKind, DaxPart, DaxSite, EngineState, Expression, Gap, GapScope, Object, ReportMeasureId,
    TableId,
};
use crate::syntax::SyntaxError;
use crate::syntax::dax::{Class, Syntax, Tree, parse, tokens};
use crate::workspace::Workspace;

pub(super) fn resolve(
    workspace: &Workspace,
    names: &Names,
    joins: &Joins,
    possible_pairs: &PossiblePairs,
    graph: &mut Graph,
    gaps: &mut Vec<Gap>,
) -> DaxFacts {
    let catalogues: Vec<_> = workspace
        .models()
        .map(|(id, _)| Catalogue::new(workspace, names, joins, id))
        .collect();
    let mut facts = DaxFacts::default();
    for (site, expression) in workspace
        .objects()
        .into_iter()
        .flat_map(|owner| workspace.dax_of(owner))
    {
        let tree = parse(&expression.text);
        if let Some(error) = tree
            .error
            .as_ref()
            .filter(|_| expression.state != EngineState::Broken)
        {
            gaps.push(gap(workspace, graph, site, expression, error));
        }
        let model = workspace.model_behind(site.owner);
        let catalogue = model.map(|model| &catalogues[model.index()]);
        let mut found = match catalogue {
            Some(catalogue) if reads_only_its_visual(workspace, site) => {
                functions_only(catalogue, &tree)
            }
            Some(catalogue) if tree.error.is_some() => guess(catalogue, site, &tree),
            Some(catalogue) => read(catalogue, site, &tree, graph),
            None => without_model(names, site, &tree),
        };
        // The engine has the last word on what is missing, and a model read in part may lack anything.
        let accepted = matches!(
            expression.state,
            EngineState::Valid | EngineState::BrokenDependency
        );
        if accepted || model.is_some_and(|model| workspace[model].partial) {
            found
                .unresolved
                .iter_mut()
                .for_each(|unresolved| unresolved.certain = false);
        }
        link(workspace, graph, site, &found);
        // The DAX of a report without a model may use what it names in any model that could be its own.
        if let Some(report) = site.owner.report()
            && !reads_only_its_visual(workspace, site)
        {
            for model in possible_pairs.models_of(report) {
                let found = read_as_possible(&catalogues[model.index()], site, &tree, graph);
                link(workspace, graph, site, &found);
            }
        }
        let Found {
            mut references,
            unresolved,
            mut variables,
            transitions,
            ..
        } = found;
        references.sort_by_key(|reference| (reference.node, !reference.certain, reference.target));
        references.dedup_by_key(|reference| (reference.node, reference.target));
        variables.sort();
        facts.transitions.extend(transitions);
        facts.add(Formula {
            site,
            tree,
            state: expression.state,
            references,
            unresolved,
            variables,
        });
    }
    facts
}

fn reads_only_its_visual(workspace: &Workspace, site: DaxSite) -> bool {
    matches!((site.owner, site.part), (Object::Visual(id), DaxPart::Calculation(at))
        if !workspace[id].calculations[at as usize].against_model)
}

fn read(catalogue: &Catalogue, site: DaxSite, tree: &Tree, graph: &mut Graph) -> Found {
    let mut walk = Walk::new(catalogue, site);
    let result = walk.visit(tree.root());
    walk.measures_by_string(tree);
    match (site.owner, site.part) {
        (Object::Table(table), DaxPart::Partition(_))
            if !catalogue.workspace[table].columns.is_empty() =>
        {
            link_outputs(catalogue, table, &result, graph);
        }
        (_, DaxPart::Partition(_) | DaxPart::DetailRows) => walk.take_whole(&result, true),
        _ => {}
    }
    walk.found
}

/// What an expression would use if it were read against a model that may not be its own.
fn read_as_possible(catalogue: &Catalogue, site: DaxSite, tree: &Tree, graph: &mut Graph) -> Found {
    if tree.error.is_some() {
        return guess(catalogue, site, tree);
    }

    let mut found = read(catalogue, site, tree, graph);
    for reference in &mut found.references {
        reference.certain = false;
    }
    found.implied = found
        .implied
        .into_iter()
        .map(|(object, _)| (object, false))
        .collect();
    found.whole_tables = found
        .whole_tables
        .into_iter()
        .map(|(table, _)| (table, false))
        .collect();
    found
}

/// Links each column of a calculated table to the model's column that it passes through.
fn link_outputs(catalogue: &Catalogue, table: TableId, result: &Value, graph: &mut Graph) {
    let Catalogue {
        workspace,
        names,
        model,
        ..
    } = *catalogue;
    let shape = result.shape();
    for (id, column) in workspace
        .columns(table)
        .filter(|(_, column)| column.kind != ColumnKind::Calculated)
    {
        let written = column
            .source_column
            .strip_suffix(']')
            .and_then(|source| source.split_once('['));
        let (origin_table, name) = written.unwrap_or(("", &column.name));
        let origin = (column
            .origin_column
            .as_ref()
            .and_then(|origin| names.field(model, origin)))
        .or_else(|| names.column(names.table(model, origin_table.trim_matches('\''))?, name))
        .or_else(|| match catalogue.offer(&shape, name)? {
            Output::Model(origin) => Some(origin),
            Output::Made(_) => None,
        });
        origin
            .into_iter()
            .for_each(|origin| graph.link(origin, id, Edge::certain(EdgeKind::Value)));
    }
}

/// A visual calculation names the visual's own fields. Of the model, it can only call functions.
fn functions_only(catalogue: &Catalogue, tree: &Tree) -> Found {
    let calls = tree
        .root()
        .descendants()
        .filter(|expr| expr.syntax() == Syntax::Call);
    let references = calls.filter_map(|call| {
        Some(DaxReference::new(
            call,
            catalogue.function(&call.name())?.into(),
            true,
        ))
    });
    Found {
        references: references.collect(),
        ..Found::default()
    }
}

/// Without its model, a report's DAX can only be matched with the report's other measures.
fn without_model(names: &Names, site: DaxSite, tree: &Tree) -> Found {
    let mut found = Found::default();
    let Object::ReportMeasure(ReportMeasureId { report, .. }) = site.owner else {
        return found;
    };
    for field in tree
        .root()
        .descendants()
        .filter(|expr| expr.syntax() == Syntax::Field)
    {
        match names.report_measure(report, &field.name()) {
            Some(measure) => found
                .references
                .push(DaxReference::new(field, measure.into(), true)),
            None => {
                let name =
                    crate::text::qualified(&field.table().unwrap_or_default(), &field.name());
                found.unresolved.push(Unresolved {
                    span: field.span(),
                    name,
                    certain: false,
                    suggestion: None,
                });
            }
        }
    }
    found
}

/// Text that cannot be parsed may use whatever it names.
fn guess(catalogue: &Catalogue, site: DaxSite, tree: &Tree) -> Found {
    let mut found = Found::default();
    let names: foldhash::HashSet<_> = tokens(tree.text())
        .filter(|token| {
            matches!(
                token.class,
                Class::Field | Class::Table | Class::Name | Class::Function
            )
        })
        .map(|token| (token.class == Class::Field, token.value(tree.text())))
        .collect();
    for (is_field, name) in names {
        let mut add =
            |object: Option<Object>| found.implied.extend(object.map(|object| (object, false)));
        if is_field {
            add(catalogue.measure(&name).map(Object::from));
            add(site
                .owner
                .report()
                .and_then(|report| catalogue.names.report_measure(report, &name))
                .map(Object::from));
            catalogue
                .columns(&name)
                .iter()
                .for_each(|column| add(Some((*column).into())));
        } else {
            add(catalogue.table_or_calendar(&name));
            add(catalogue.function(&name).map(Object::from));
        }
    }
    found
}

fn link(workspace: &Workspace, graph: &mut Graph, site: DaxSite, found: &Found) {
    let (named, whole) = if site.part.defines_owner() {
        (EdgeKind::Dax, EdgeKind::WholeTable)
    } else {
        (EdgeKind::Property, EdgeKind::Property)
    };
    let references = found
        .references
        .iter()
        .map(|reference| (reference.target, named, reference.certain));
    let implied = found
        .implied
        .iter()
        .map(|&(object, certain)| (object, named, certain));
    let columns = found.whole_tables.iter().flat_map(|&(table, certain)| {
        workspace
            .columns(table)
            .map(move |(column, _)| (column.into(), whole, certain))
    });
    for (object, kind, certain) in references.chain(implied).chain(columns) {
        graph.link(
            object,
            site.owner,
            Edge {
                kind,
                certain,
                step: None,
            },
        );
    }
}

fn gap(
    workspace: &Workspace,
    graph: &Graph,
    site: DaxSite,
    expression: &Expression,
    error: &SyntaxError,
) -> Gap {
    let input = workspace.input_of(site.owner);
    let path = input.map_or("", |input| &workspace[input].path);
    let file = expression
        .origin
        .as_ref()
        .map_or(path, |origin| &origin.file);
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
