//! Resolves the names in DAX.

use super::{Graph, Names};
use crate::model::Gap;
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct DaxFacts {}

pub(super) fn resolve(
    _workspace: &Workspace,
    _names: &Names,
    _graph: &mut Graph,
    _gaps: &mut Vec<Gap>,
) -> DaxFacts {
    DaxFacts::default()
}
