//! Resolves the names in DAX.

mod facts;

pub(crate) use facts::{DaxFacts, DaxReference, Formula, Unresolved};

use super::{Graph, Names};
use crate::model::Gap;
use crate::syntax::dax::parse;
use crate::workspace::Workspace;

pub(super) fn resolve(
    workspace: &Workspace,
    _names: &Names,
    _graph: &mut Graph,
    _gaps: &mut Vec<Gap>,
) -> DaxFacts {
    let mut facts = DaxFacts::default();
    for (site, expression) in workspace.objects().into_iter().flat_map(|owner| workspace.dax_of(owner)) {
        let tree = parse(&expression.text);
        facts.add(Formula {
            site,
            tree,
            references: Vec::new(),
            unresolved: Vec::new(),
            variables: Vec::new(),
        });
    }
    facts
}
