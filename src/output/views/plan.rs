//! The publish plan, with the objects that it names.

use std::collections::BTreeSet;

use super::ObjectRef;
use crate::derive::{apply, json_output};
use crate::lineage::Graph;
use crate::publish::plan::PublishPlan;

#[apply(json_output)]
pub(crate) struct PlanSlice {
    pub plan: PublishPlan,
    pub objects: Vec<ObjectRef>,
}

pub(crate) fn with_objects(graph: &Graph, plan: PublishPlan) -> PlanSlice {
    let rows = plan
        .steps
        .iter()
        .flat_map(|step| &step.tables)
        .flat_map(|table| &table.rows);
    let of_todos = plan
        .todos
        .iter()
        .flat_map(|todo| todo.objects.iter().copied());
    let ids: BTreeSet<_> = rows.filter_map(|row| row.object).chain(of_todos).collect();

    let objects = ids
        .into_iter()
        .filter_map(|id| graph.by_id(id))
        .map(|node| node.object);
    PlanSlice {
        objects: ObjectRef::all(graph, objects),
        plan,
    }
}
