//! The slices of an analysis that the page asks for. They serve the page alone, and are not versioned.

pub(crate) mod code;
pub(crate) mod explore;
mod reference;

pub(crate) use reference::{ObjectRef, ObjectRequest};
