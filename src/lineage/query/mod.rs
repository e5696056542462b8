//! The questions about what an object reaches in the graph. Usage is apart: it gives every object
//! a verdict in one pass, and follows keys and containment as well as edges.
//!
//! One [`Walker`] visits the graph, and a set of [`Rules`] tells it where it may go:
//!
//! | Question | Rules |
//! | --- | --- |
//! | What is reached along certain kinds of edge? | A named [`Traversal`] |
//! | Where does an object's data come from, and where does it go? | [`DataFlow`] |
//! | What would a change do? | `impact::propagation` |
//!
//! All of them learn from [`Graph::filtered_parts`](super::Graph::filtered_parts) and its
//! neighbours in `filters.rs` which visuals a page or report filter applies to.

mod answers;
mod data_flow;
mod filters;
mod shared_sets;
#[cfg(test)]
mod tests;
mod traversal;
mod walker;

pub(crate) use answers::Overview;
pub(crate) use data_flow::DataFlow;
pub(super) use filters::inherits_filters;
pub(crate) use shared_sets::SharedSets;
pub(crate) use traversal::Traversal;
pub(crate) use walker::{Dependency, Flow, Reached};
pub(super) use walker::{Rules, Step, Walker};
