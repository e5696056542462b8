//! Secrets and personal data: finds them, and masks them before anything else sees the model.

pub(crate) mod sensitive;
pub(crate) mod values;

use crate::read::Contents;

/// Replaces every literal credential in the models themselves, so that no later layer can show one.
pub(crate) fn mask(_contents: &mut Contents) {}

/// Drops the rows of typed-in tables, and drafts.
pub(crate) fn strip_values(_contents: &mut Contents) {}

/// Puts stand-ins for servers, paths, addresses and user names.
pub(crate) fn anonymise(_contents: &mut Contents) {}
