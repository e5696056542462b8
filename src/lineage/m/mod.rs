//! Follows queries to their sources, and columns through their steps.

use super::{Graph, Names};
use crate::model::Gap;
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct QueryFacts {}

pub(super) fn trace(
    _workspace: &Workspace,
    _names: &Names,
    _graph: &mut Graph,
    _gaps: &mut Vec<Gap>,
) -> QueryFacts {
    QueryFacts::default()
}
