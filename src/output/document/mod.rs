//! The JSON that programs read. Members are added, and never renamed or removed.

mod each;
mod impact;
mod inspect;
mod plan;
mod summary;
mod unused;

pub(crate) use {each::*, plan::*};
pub use {impact::*, inspect::*, summary::*, unused::*};

const SCHEMA_VERSION: u32 = 1;

/// A public struct of a document. Later releases may add members.
macro_rules! document {
    ($item:item) => {
        #[crate::derive::apply(crate::derive::json)]
        #[non_exhaustive]
        $item
    };
}
use document;
