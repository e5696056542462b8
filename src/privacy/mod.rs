//! Secrets and personal data: finds them, and masks them before anything else sees the model.

mod anonymise;
mod flow;
mod secrets;
pub(crate) mod sensitive;
mod strip;
mod texts;
pub(crate) mod values;

pub(crate) use anonymise::anonymise;
pub(crate) use secrets::{Secret, mask};
pub(crate) use strip::strip_values;
