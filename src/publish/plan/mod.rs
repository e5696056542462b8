//! The publish plan: each step of publishing, filled in from the files and the profile.

mod types;

pub(crate) use types::*;
