//! Follows queries to their sources, and columns through their steps.

mod facts;
mod repoint;
mod source;

pub(crate) use facts::*;
pub(crate) use repoint::{Repoint, repoint};
pub(crate) use source::*;

use super::{Graph, Names};
use crate::model::Gap;
use crate::workspace::Workspace;

pub(super) fn trace(
    _workspace: &Workspace,
    _names: &Names,
    _graph: &mut Graph,
    _gaps: &mut Vec<Gap>,
) -> QueryFacts {
    QueryFacts::default()
}
