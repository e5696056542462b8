//! The JSON that programs read. Members are added, and never renamed or removed.

mod diff;
mod each;
mod impact;
mod inspect;
mod plan;
mod summary;
mod unused;

pub use {diff::*, impact::*, inspect::*, summary::*, unused::*};
pub(crate) use {each::*, plan::*};

const SCHEMA_VERSION: u32 = 1;

/// A public struct of a document. Later releases may add members.
macro_rules! document {
    ($item:item) => {
        #[crate::derive::apply(crate::derive::json_output)]
        #[non_exhaustive]
        $item
    };
}
use document;
