//! Builds the tree. Only nesting recurses, and it is bounded; chains of operators and variables are loops.

use super::lexer::{Lexeme, lex};
use super::tree::{Node, NodeId, Operator, Syntax, Tree, call_bit};
use crate::limits;
use crate::syntax::{Span, SyntaxError};
use crate::text::thousands;

/// Options of several words, such as `DESC BLANKS LAST` and `ROWS COLUMNS`, start with one of these.
const PHRASE_STARTS: [&str; 7] = ["ASC", "DESC", "BLANKS", "ROWS", "COLUMNS", "TRUE", "FALSE"];
const NOT_PRECEDENCE: u8 = 3;
const SIGN_PRECEDENCE: u8 = 8;

fn precedence(operator: Operator) -> u8 {
    use Operator::*;
    match operator {
        Or => 1,
        And => 2,
        Equal | StrictEqual | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In => 4,
        Join => 5,
        Add | Subtract => 6,
        Multiply | Divide => 7,
        Power => 9,
    }
}

/// Parses an expression or a function's definition. Any text gives a tree.
pub(crate) fn parse(text: &str) -> Tree {
    let tokens = lex(text).filter(|(lexeme, _)| *lexeme != Lexeme::Comment);
    let tokens: Vec<_> = tokens.take(limits::EXPRESSION_TOKENS + 1).collect();
    let nodes = Vec::with_capacity(tokens.len() / 2 + 1);
    let tree = Tree {
        text: text.into(),
        nodes,
        children: Vec::new(),
        called: 0,
        error: None,
    };
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        orphans: Vec::new(),
        tree,
    };
    if parser.tokens.len() > limits::EXPRESSION_TOKENS {
        parser.fail(&format!(
            "it has over {} tokens",
            thousands(limits::EXPRESSION_TOKENS as u64)
        ));
    }
    parser.whole();
    parser.tree
}

struct Parser {
    tokens: Vec<(Lexeme, Span)>,
    at: usize,
    depth: usize,
    /// Finished nodes that await their parent.
    orphans: Vec<NodeId>,
    tree: Tree,
}

/// Where a node began: the nodes finished since then are its children.
#[derive(Clone, Copy)]
struct Start {
    orphans: usize,
    offset: u32,
}

impl Parser {
    fn whole(&mut self) {
        // Analysis Services projects keep the formula bar's equals sign.
        self.eat(Lexeme::Operator(Operator::Equal));
        if self.peek() == Lexeme::End {
            self.finish(self.start(), Syntax::Empty, Span::default());
        } else if self
            .tokens
            .iter()
            .any(|(lexeme, _)| *lexeme == Lexeme::Arrow)
        {
            self.function();
        } else {
            self.expression(0);
        }
        if self.peek() != Lexeme::End {
            self.fail("an operator or the end was expected");
        }
    }

    fn function(&mut self) {
        let start = self.start();
        self.expect(Lexeme::Open, "a list of parameters");
        while self.peek() == Lexeme::Word {
            let (parameter, name) = (self.start(), self.bump());
            if self.eat(Lexeme::Colon) {
                while self.eat(Lexeme::Word) {}
            }
            if self.eat(Lexeme::Operator(Operator::Equal)) {
                self.expression(0);
            }
            self.finish(parameter, Syntax::Parameter, name);
            if !self.eat(Lexeme::Comma) {
                break;
            }
        }
        self.expect(Lexeme::Close, "a closing parenthesis");
        self.expect(Lexeme::Arrow, "=>");
        self.expression(0);
        self.finish(start, Syntax::Function, Span::default());
    }

    /// Reads operands joined by operators of at least the precedence `least`.
    fn expression(&mut self, least: u8) {
        let start = self.start();
        self.operand();
        while let Some(level) = self
            .operator()
            .map(precedence)
            .filter(|level| *level >= least)
        {
            while let Some(operator) = self.operator().filter(|next| precedence(*next) == level) {
                self.bump();
                self.expression(level + 1);
                self.last().operator = Some(operator);
            }
            self.finish(start, Syntax::Chain, Span::default());
        }
    }

    fn operand(&mut self) {
        let start = self.start();
        if self.depth > limits::DEPTH {
            self.fail(&format!("it is nested over {} levels deep", limits::DEPTH));
        }
        self.depth += 1;
        match self.peek() {
            Lexeme::Number => self.leaf(Syntax::Number),
            Lexeme::Text => self.leaf(Syntax::Text),
            Lexeme::Date => self.leaf(Syntax::Date),
            Lexeme::Bracketed => self.field(),
            Lexeme::Word | Lexeme::Quoted if self.second() == Lexeme::Bracketed => self.field(),
            Lexeme::Quoted => self.leaf(Syntax::Table),
            Lexeme::Word if self.second() == Lexeme::Open => {
                let name = self.bump();
                self.list(Lexeme::Close);
                self.finish(start, Syntax::Call, name);
            }
            Lexeme::Word => self.word(),
            Lexeme::Open => {
                self.list(Lexeme::Close);
                self.finish(start, Syntax::Parentheses, Span::default());
            }
            Lexeme::OpenBrace => {
                self.list(Lexeme::CloseBrace);
                self.finish(start, Syntax::Braces, Span::default());
            }
            Lexeme::Not => self.prefixed(Syntax::Not, NOT_PRECEDENCE),
            Lexeme::Operator(Operator::Add | Operator::Subtract) => {
                self.prefixed(Syntax::Sign, SIGN_PRECEDENCE)
            }
            Lexeme::Var => self.block(),
            _ => {
                self.fail("a value was expected");
                self.finish(start, Syntax::Empty, Span::default());
            }
        }
        self.depth -= 1;
    }

    fn leaf(&mut self, syntax: Syntax) {
        let (start, token) = (self.start(), self.bump());
        self.finish(start, syntax, token);
    }

    fn word(&mut self) {
        let (start, name) = (self.start(), self.bump());
        if PHRASE_STARTS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(&self.tree.text[name.range()]))
        {
            while self.eat(Lexeme::Word) {}
        }
        self.finish(start, Syntax::Name, name);
    }

    fn prefixed(&mut self, syntax: Syntax, precedence: u8) {
        let start = self.start();
        self.bump();
        self.expression(precedence);
        self.finish(start, syntax, Span::default());
    }

    fn field(&mut self) {
        let start = self.start();
        let table_end = if self.peek() == Lexeme::Bracketed {
            start.offset
        } else {
            self.bump().end
        };
        let name = self.bump();
        self.finish(start, Syntax::Field, name);
        self.last().table_end = table_end;
        if self.peek() == Lexeme::Dot && self.second() == Lexeme::Bracketed {
            self.bump();
            let name = self.bump();
            self.finish(start, Syntax::Variation, name);
        }
    }

    /// Reads from an opening bracket to `close`. Any item may be left out.
    fn list(&mut self, close: Lexeme) {
        self.bump();
        if self.eat(close) {
            return;
        }
        loop {
            if self.peek() == Lexeme::Comma || self.peek() == close {
                self.finish(self.start(), Syntax::Empty, Span::default());
            } else {
                self.expression(0);
            }
            if !self.eat(Lexeme::Comma) {
                return self.expect(close, "a comma or a closing bracket");
            }
        }
    }

    fn block(&mut self) {
        let start = self.start();
        while self.peek() == Lexeme::Var {
            let variable = self.start();
            self.bump();
            let name = if self.peek() == Lexeme::Word {
                self.span()
            } else {
                Span::default()
            };
            self.expect(Lexeme::Word, "a variable's name");
            self.expect(Lexeme::Operator(Operator::Equal), "an equals sign");
            self.expression(0);
            self.finish(variable, Syntax::Variable, name);
        }
        self.expect(Lexeme::Return, "RETURN");
        self.expression(0);
        self.finish(start, Syntax::Block, Span::default());
    }

    fn peek(&self) -> Lexeme {
        self.tokens
            .get(self.at)
            .map_or(Lexeme::End, |token| token.0)
    }

    fn second(&self) -> Lexeme {
        self.tokens
            .get(self.at + 1)
            .map_or(Lexeme::End, |token| token.0)
    }

    fn operator(&self) -> Option<Operator> {
        if let Lexeme::Operator(operator) = self.peek() {
            Some(operator)
        } else {
            None
        }
    }

    fn span(&self) -> Span {
        let end = self.tree.text.len();
        self.tokens
            .get(self.at)
            .map_or((end..end).into(), |token| token.1)
    }

    fn bump(&mut self) -> Span {
        let span = self.span();
        self.at += 1;
        span
    }

    fn eat(&mut self, lexeme: Lexeme) -> bool {
        let found = self.peek() == lexeme;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, lexeme: Lexeme, what: &str) {
        if !self.eat(lexeme) {
            self.fail(&format!("{what} was expected"));
        }
    }

    /// Keeps the first fault and drops the remaining tokens, so that every open node closes.
    fn fail(&mut self, message: &str) {
        let message = if self.peek() == Lexeme::Unknown {
            "a character is out of place, or a quote or bracket is not closed"
        } else {
            message
        };
        let span = self.span();
        self.tree.error.get_or_insert_with(|| SyntaxError {
            span,
            message: message.to_owned(),
        });
        self.tokens.truncate(self.at);
    }

    fn start(&self) -> Start {
        Start {
            orphans: self.orphans.len(),
            offset: self.span().start,
        }
    }

    fn last(&mut self) -> &mut Node {
        let last = self.tree.nodes.len() - 1;
        &mut self.tree.nodes[last]
    }

    fn finish(&mut self, start: Start, syntax: Syntax, name: Span) {
        let Tree {
            text,
            nodes,
            children,
            called,
            ..
        } = &mut self.tree;
        if syntax == Syntax::Call {
            *called |= call_bit(&text[name.range()]);
        }
        let id = NodeId(nodes.len() as u32);
        let first = self
            .orphans
            .get(start.orphans)
            .map_or(id, |child| nodes[child.0 as usize].first);
        let from = children.len() as u32;
        for child in self.orphans.drain(start.orphans..) {
            nodes[child.0 as usize].parent = Some(id);
            children.push(child);
        }
        let end = self.tokens[..self.at]
            .last()
            .map_or(0, |token| token.1.end)
            .max(start.offset);
        nodes.push(Node {
            syntax,
            span: Span {
                start: start.offset,
                end,
            },
            name,
            table_end: start.offset,
            operator: None,
            parent: None,
            first,
            children: from..children.len() as u32,
        });
        self.orphans.push(id);
    }
}
