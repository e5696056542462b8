//! Secrets and personal data: finds them, and masks them before anything else sees the model.

mod anonymise;
mod flow;
mod secrets;
pub(crate) mod sensitive;
mod strip;
#[cfg(test)]
mod tests;
mod texts;
pub(crate) mod values;

pub(crate) use anonymise::{anonymise, anonymise_together};
pub(crate) use secrets::{Secret, mask, mask_text};
pub(crate) use strip::strip_values;

/// A copy without stored values, and if `anonymous` without servers, paths and user names.
pub(crate) fn stripped(
    workspace: &crate::workspace::Workspace,
    anonymous: bool,
) -> crate::read::Contents {
    let mut contents = workspace.clone().into_contents();
    strip_values(&mut contents);
    if anonymous {
        anonymise(&mut contents);
    }
    contents
}
