//! The documents as people and other tools read them.

mod diff;
mod files;
mod gate;
mod grouping;
mod junit;
pub(crate) mod markdown;
mod sarif;
pub(crate) mod text;
mod unused_csv;

pub(crate) use junit::junit;
pub(crate) use sarif::sarif;
pub(crate) use text::Paint;

pub(crate) use files::{Files, message_with_file, reason_in_files};
pub(crate) use gate::Gate;
pub(crate) use grouping::{Group, NotRun, groups, not_checked};
pub(crate) use unused_csv::unused_csv;
