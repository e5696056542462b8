//! TMDL, the indented text form of a semantic model.
//!
//! The parser knows the grammar alone. What a keyword means is for `read` to say.

mod indent;
mod names;
mod parser;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub(crate) use names::split_names;
pub(crate) use parser::parse;

use crate::limits;
use crate::text::thousands;

/// One file's declarations, and the lines that could not be read.
#[derive(Debug, Default)]
pub(crate) struct Document<'a> {
    pub roots: Vec<Declaration<'a>>,
    /// How many declarations there are, at all depths.
    pub size: usize,
    pub errors: Vec<LineError>,
}

/// An object or a property. The grammar cannot tell them apart: `kpi` is an object, and `isHidden`
/// is a property.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Declaration<'a> {
    pub keyword: &'a str,
    /// Without its quotes.
    pub name: Option<Cow<'a, str>>,
    pub value: DeclaredValue<'a>,
    /// The `///` lines above it.
    pub description: Option<String>,
    /// Counted from 1.
    pub line: u32,
    pub children: Vec<Declaration<'a>>,
}

/// What follows the keyword and the name of a declaration.
#[derive(Debug, Default, PartialEq)]
pub(crate) enum DeclaredValue<'a> {
    #[default]
    None,
    /// What follows `:`, without outer double quotes.
    Text(Cow<'a, str>),
    /// What follows `=`, without its indentation, and the line on which it starts.
    Expression(Cow<'a, str>, u32),
}

/// A line that could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LineError {
    pub line: u32,
    pub problem: Problem,
}

/// What is wrong with a line. The text completes "This line ...". It never quotes the line, which
/// might hold a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("starts a merge conflict that was never resolved")]
    MergeConflict,
    #[error("is neither an object nor a property")]
    NotADeclaration,
    #[error("has a name whose quote is not closed")]
    UnclosedQuote,
    #[error("has a name with a space but no quotes, or is not TMDL")]
    UnquotedSpace,
    #[error("has text after a quoted name")]
    TextAfterName,
    #[error("opens a ``` block that is never closed")]
    UnclosedFence,
    #[error("has an expression that is not indented two levels deeper than itself")]
    ShallowExpression,
    #[error("is nested deeper than the limit of {} levels", limits::DEPTH)]
    TooDeep,
    #[error(
        "is past the limit of {} objects and properties",
        thousands(limits::TMDL_DECLARATIONS as u64)
    )]
    TooMany,
}
