//! Power Query M: tokens, a tree with names resolved within one expression, and section documents.

mod lexer;
mod parser;
mod scope;
mod section;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use lexer::{Token, TokenKind, quote, tokens, unquote};
pub(crate) use parser::parse;
pub(crate) use section::{Member, members};
pub(crate) use tree::{Binding, Expr, Meaning, NodeId, Operator, Tree};
