//! Resolves the fields that reports name.

use super::{Graph, Names};
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct FieldFacts {}

pub(super) fn resolve(_workspace: &Workspace, _names: &Names, _graph: &mut Graph) -> FieldFacts {
    FieldFacts::default()
}
