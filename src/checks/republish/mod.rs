//! What publishing over the old version does. These are part of the binding stage.

mod republish_breaks_fields;
mod republish_changes_roles;
mod republish_mode_change;
mod republish_new_source;
mod republish_wipes_partitions;

use super::{Check, Context};
use crate::diff::Baseline;

pub(super) const CHECKS: &[Check] = &[
    republish_breaks_fields::CHECK,
    republish_mode_change::CHECK,
    republish_new_source::CHECK,
    republish_changes_roles::CHECK,
    republish_wipes_partitions::CHECK,
];

const PUBLISH: &str = "https://learn.microsoft.com/power-bi/create-reports/desktop-upload-desktop-files";

/// The version that will be overwritten. None if the profile says that this is published beside it.
fn overwritten<'a>(cx: &Context<'a>) -> Option<&'a Baseline> {
    cx.baseline.filter(|_| cx.config.profile.overwrite != Some(false))
}
