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
pub(crate) use parser::{MERGE_CONFLICT, parse};

/// One file's declarations, and the lines that could not be read.
#[derive(Debug, Default)]
pub(crate) struct Document<'a> {
    pub roots: Vec<Declaration<'a>>,
    /// How many declarations there are, at all depths.
    pub size: usize,
    pub errors: Vec<LineError>,
}

/// An object or a property. The two are written alike: `kpi` is an object and `isHidden` a property.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Declaration<'a> {
    pub keyword: &'a str,
    /// Without its quotes.
    pub name: Option<Cow<'a, str>>,
    pub value: Value<'a>,
    /// The `///` lines above it.
    pub description: Option<String>,
    /// Counted from 1.
    pub line: u32,
    pub children: Vec<Declaration<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) enum Value<'a> {
    #[default]
    None,
    /// What follows `:`, without outer double quotes.
    Text(Cow<'a, str>),
    /// What follows `=`, without its indentation, and the line on which it starts.
    Expression(Cow<'a, str>, u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct LineError {
    pub line: u32,
    /// Completes "The line ...". It never quotes the line, which might hold a secret.
    pub problem: &'static str,
}
