//! The tree of one DAX expression. Nodes lie in one list, each after its children.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer::unquote;
use crate::syntax::{Span, SyntaxError};

/// What a node is. Each says what its `name()` and its `children()` are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Number,
    /// A string. `name()` is its value.
    Text,
    Date,
    /// A bare word: a variable, a table, or an option such as `DESC` or `TRUE`.
    Name,
    /// A name in single quotes: a table or a calendar.
    Table,
    /// `[name]` or `table[name]`.
    Field,
    /// `field.[name]`. The child is the field.
    Variation,
    /// The children are its arguments.
    Call,
    /// `NOT` and its operand.
    Not,
    /// A minus or plus sign and its operand.
    Sign,
    /// Two or more operands of one precedence. Each but the first has an `operator()`.
    Chain,
    /// `(a)`, or the row `(a, b)`.
    Parentheses,
    /// `{a, b}`.
    Braces,
    /// One `Variable` for each `VAR`, then what follows `RETURN`.
    Block,
    /// `VAR name = child`.
    Variable,
    /// A user-defined function: one `Parameter` for each, then the body.
    Function,
    /// The child, if any, is its default.
    Parameter,
    /// An argument or a whole expression that is left out, or that could not be read.
    Empty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    StrictEqual,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    /// `&`.
    Join,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// A node's position in its tree. Children come before their parent, and siblings in text order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub(super) u32);

#[derive(Debug)]
pub(super) struct Node {
    pub syntax: Syntax,
    pub span: Span,
    /// The token that holds its name. A field's table is the token at the start of `span`.
    pub name: Span,
    pub table_end: u32,
    pub operator: Option<Operator>,
    pub parent: Option<NodeId>,
    /// Its first descendant, or itself.
    pub first: NodeId,
    /// A range of the tree's `children`.
    pub children: Range<u32>,
}

#[derive(Debug)]
pub(crate) struct Tree {
    pub(super) text: Box<str>,
    /// Never empty: the root is the last.
    pub(super) nodes: Vec<Node>,
    pub(super) children: Vec<NodeId>,
    /// The [`call_bit`] of each function that it calls.
    pub(super) called: u64,
    /// The first fault. With one, the tree holds only what came before it.
    pub error: Option<SyntaxError>,
}

impl Tree {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> Expr<'_> {
        self.get(NodeId(self.nodes.len() as u32 - 1))
    }

    pub fn get(&self, id: NodeId) -> Expr<'_> {
        Expr { tree: self, id }
    }

    /// Every call of one of these functions. Most checks seek rare ones, and so pass most trees by without a walk.
    pub fn calls(&self, functions: &[&str]) -> impl Iterator<Item = Expr<'_>> {
        let may_call = functions
            .iter()
            .any(|function| self.called & call_bit(function) != 0);
        may_call
            .then(|| self.root().descendants())
            .into_iter()
            .flatten()
            .filter(|expr| expr.is_call(functions))
    }

    /// Whether the text holds nothing but white space and comments.
    pub fn is_empty(&self) -> bool {
        self.error.is_none() && self.root().syntax() == Syntax::Empty
    }
}

/// One of 64 bits, chosen by a function's name without regard to case.
pub(super) fn call_bit(function: &str) -> u64 {
    let letter = |byte: Option<u8>| usize::from(byte.unwrap_or(0).to_ascii_uppercase());
    1 << ((function.len()
        + 5 * letter(function.bytes().next())
        + 11 * letter(function.bytes().last()))
        % 64)
}

/// One node, with the means to move about its tree.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    tree: &'a Tree,
    pub id: NodeId,
}

impl<'a> Expr<'a> {
    fn node(self) -> &'a Node {
        &self.tree.nodes[self.id.0 as usize]
    }

    pub fn syntax(self) -> Syntax {
        self.node().syntax
    }

    pub fn span(self) -> Span {
        self.node().span
    }

    /// The token that `name()` reads.
    pub fn name_span(self) -> Span {
        self.node().name
    }

    /// The name of a word, table, field, function or variable, or the value of a string. Otherwise empty.
    pub fn name(self) -> Cow<'a, str> {
        unquote(&self.tree.text[self.node().name.range()])
    }

    /// The table that a field is written with. `''[Value]` has none.
    pub fn table(self) -> Option<Cow<'a, str>> {
        let node = self.node();
        let table = unquote(
            self.tree
                .text
                .get(node.span.start as usize..node.table_end as usize)?,
        );
        (!table.is_empty()).then_some(table)
    }

    /// The value of a string literal.
    pub fn string(self) -> Option<Cow<'a, str>> {
        (self.syntax() == Syntax::Text).then(|| self.name())
    }

    /// The value of `TRUE`, `TRUE()`, `FALSE` or `FALSE()`.
    pub fn boolean(self) -> Option<bool> {
        let is = |word| {
            matches!(self.syntax(), Syntax::Name | Syntax::Call)
                && self.name().eq_ignore_ascii_case(word)
        };
        (is("TRUE") || is("FALSE")).then(|| is("TRUE"))
    }

    /// The operator that stands before this operand of a chain.
    pub fn operator(self) -> Option<Operator> {
        self.node().operator
    }

    /// Whether it calls one of these functions.
    pub fn is_call(self, functions: &[&str]) -> bool {
        self.syntax() == Syntax::Call && {
            let name = &self.tree.text[self.node().name.range()];
            functions
                .iter()
                .any(|function| function.eq_ignore_ascii_case(name))
        }
    }

    fn child_ids(self) -> &'a [NodeId] {
        let Range { start, end } = self.node().children;
        &self.tree.children[start as usize..end as usize]
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Expr<'a>> + ExactSizeIterator + Clone {
        self.child_ids().iter().map(move |id| self.tree.get(*id))
    }

    /// A child by position: for a call, that argument.
    pub fn child(self, position: usize) -> Option<Expr<'a>> {
        self.child_ids().get(position).map(|id| self.tree.get(*id))
    }

    pub fn parent(self) -> Option<Expr<'a>> {
        self.node().parent.map(|id| self.tree.get(id))
    }

    /// From its parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Expr<'a>> {
        std::iter::successors(self.parent(), |expr| expr.parent())
    }

    /// Everything inside it, innermost first, and then itself.
    pub fn descendants(self) -> impl Iterator<Item = Expr<'a>> + Clone {
        (self.node().first.0..=self.id.0).map(move |id| self.tree.get(NodeId(id)))
    }

    /// What gives its value: itself, without parentheses and `VAR`s around it.
    pub fn inner(self) -> Expr<'a> {
        let inside = |expr: &Expr<'a>| match expr.syntax() {
            Syntax::Parentheses if expr.children().len() == 1 => expr.child(0),
            Syntax::Block => expr.children().next_back(),
            _ => None,
        };
        std::iter::successors(Some(self), inside)
            .last()
            .unwrap_or(self)
    }
}
