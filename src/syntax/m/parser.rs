//! Parses one M expression. It recurses only where the text nests, never along steps, operators or `else if`.

use std::sync::Arc;

use super::tree::Node;
use super::{
    Binding, Expr, Meaning, NodeId, Operator, Token, TokenKind, Tree, scope, tokens, unquote,
};
use crate::limits::{DEPTH, EXPRESSION_TOKENS};
use crate::syntax::{Span, SyntaxError};

/// Always gives a tree. After an error the parser sees no more tokens, and closes what is open.
pub(crate) fn parse(text: &str) -> Tree {
    let tree = Tree {
        nodes: Vec::new(),
        tokens: tokens(text),
        error: None,
    };
    let mut parser = Parser {
        text,
        tree,
        at: 0,
        end: 0,
        depth: 0,
        qualified: Vec::new(),
    };
    parser.at = parser.significant(0);
    if parser.tree.tokens.len() > EXPRESSION_TOKENS {
        parser.fail(format!(
            "it has more than {EXPRESSION_TOKENS} tokens, which is the limit"
        ));
    }
    parser.expression();
    if parser.token().is_some() {
        parser.fail("there is more text after the end of the expression".into());
    }
    scope::resolve(&mut parser.tree, &parser.qualified);
    parser.tree
}

struct Parser<'a> {
    text: &'a str,
    tree: Tree,
    /// The next token that is not a comment.
    at: usize,
    /// Where the last token taken ends.
    end: u32,
    depth: usize,
    qualified: Vec<NodeId>,
}

/// Where a node starts, in the text and in the list of nodes.
#[derive(Clone, Copy)]
struct Start {
    byte: u32,
    node: NodeId,
}

/// Binary operators with their precedence.
fn operator(word: &str) -> Option<(Operator, u8)> {
    Some(match word {
        "??" => (Operator::Coalesce, 1),
        "or" => (Operator::Or, 2),
        "and" => (Operator::And, 3),
        "is" => (Operator::Is, 4),
        "as" => (Operator::As, 5),
        "=" => (Operator::Equal, 6),
        "<>" => (Operator::NotEqual, 6),
        "<" => (Operator::Less, 7),
        "<=" => (Operator::LessOrEqual, 7),
        ">" => (Operator::Greater, 7),
        ">=" => (Operator::GreaterOrEqual, 7),
        "+" => (Operator::Add, 8),
        "-" => (Operator::Subtract, 8),
        "&" => (Operator::Concatenate, 8),
        "*" => (Operator::Multiply, 9),
        "/" => (Operator::Divide, 9),
        "meta" => (Operator::Meta, 10),
        _ => return None,
    })
}

/// Taking tokens.
impl<'a> Parser<'a> {
    fn significant(&self, from: usize) -> usize {
        from + self
            .tree
            .tokens
            .iter()
            .skip(from)
            .take_while(|token| token.kind == TokenKind::Comment)
            .count()
    }

    fn token(&self) -> Option<Token> {
        self.tree.tokens.get(self.at).copied()
    }

    fn kind(&self) -> Option<TokenKind> {
        self.token().map(|token| token.kind)
    }

    /// The text of the next token. A literal keeps its quotes, so it never passes for a keyword or symbol.
    fn peek(&self) -> &'a str {
        self.token()
            .map_or("", |token| &self.text[token.span.range()])
    }

    /// The tokens after the next one.
    fn ahead(&self) -> impl Iterator<Item = (TokenKind, &'a str)> {
        let rest = self
            .tree
            .tokens
            .iter()
            .skip(self.at + 1)
            .filter(|token| token.kind != TokenKind::Comment);
        rest.map(|token| (token.kind, &self.text[token.span.range()]))
    }

    fn take(&mut self) -> &'a str {
        let word = self.peek();
        if let Some(token) = self.token() {
            self.end = token.span.end;
            self.at = self.significant(self.at + 1);
        }
        word
    }

    fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && !self.take().is_empty()
    }

    fn expect(&mut self, word: &str) {
        if !self.eat(word) {
            self.fail(format!("`{word}` is expected"));
        }
    }

    fn fail(&mut self, message: String) {
        let span = self.token().map_or(
            Span {
                start: self.end,
                end: self.end,
            },
            |token| token.span,
        );
        self.tree.error.get_or_insert(SyntaxError { span, message });
        self.at = self.tree.tokens.len();
    }

    fn start(&self) -> Start {
        let byte = self.token().map_or(self.end, |token| token.span.start);
        Start {
            byte,
            node: NodeId(self.tree.nodes.len() as u32),
        }
    }

    fn finish(&mut self, start: Start, expr: Expr) -> NodeId {
        let span = Span {
            start: start.byte,
            end: self.end.max(start.byte),
        };
        self.tree.nodes.push(Node {
            expr,
            span,
            first: start.node,
        });
        self.tree.root()
    }

    /// Items between commas, up to and including `close`.
    fn separated<T>(&mut self, close: &str, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        if !self.eat(close) {
            items.push(item(self));
            while self.eat(",") {
                items.push(item(self));
            }
            self.expect(close);
        }
        items
    }

    fn nested(&mut self, rule: fn(&mut Self) -> NodeId) -> NodeId {
        if self.depth > DEPTH {
            self.fail(format!(
                "it nests more than {DEPTH} levels deep, which is the limit"
            ));
            return self.finish(self.start(), Expr::Missing);
        }
        self.depth += 1;
        let node = rule(self);
        self.depth -= 1;
        node
    }

    fn identifier(&mut self) -> Arc<str> {
        if self.kind() != Some(TokenKind::Name) {
            self.fail("a name is expected".into());
        }
        name_in(self.take())
    }

    /// A field name may be several words, keywords and numbers.
    fn field_name(&mut self) -> Arc<str> {
        let start = self.start().byte as usize;
        while matches!(
            self.kind(),
            Some(TokenKind::Name | TokenKind::Keyword | TokenKind::Number)
        ) || self.peek() == "."
        {
            self.tree.tokens[self.at].kind = TokenKind::Field;
            self.take();
        }
        let written = self.text.get(start..self.end as usize).unwrap_or_default();
        if written.is_empty() {
            self.fail("a field name is expected".into());
        }
        name_in(written)
    }
}

fn name_in(token: &str) -> Arc<str> {
    if token.ends_with('"') {
        unquote(token).into()
    } else {
        token.into()
    }
}

/// The grammar of expressions.
impl Parser<'_> {
    fn expression(&mut self) -> NodeId {
        self.nested(|parser| parser.binary(0))
    }

    fn binary(&mut self, above: u8) -> NodeId {
        let start = self.start();
        let mut first = self.unary();
        while let Some((_, level)) = operator(self.peek()).filter(|(_, level)| *level > above) {
            let mut rest = Vec::new();
            while let Some((operator, _)) = operator(self.peek()).filter(|(_, next)| *next == level)
            {
                self.take();
                let takes_type = matches!(operator, Operator::Is | Operator::As);
                rest.push((
                    operator,
                    if takes_type {
                        self.inner_type()
                    } else {
                        self.binary(level)
                    },
                ));
            }
            first = self.finish(start, Expr::Chain { first, rest });
        }
        first
    }

    fn unary(&mut self) -> NodeId {
        let start = self.start();
        let expr = match self.peek() {
            "+" => self.prefixed(Operator::Add, Self::unary),
            "-" => self.prefixed(Operator::Subtract, Self::unary),
            "not" => self.prefixed(Operator::Not, Self::unary),
            "error" => self.prefixed(Operator::Raise, |parser| parser.binary(0)),
            "let" => self.steps(),
            "if" => self.conditional(),
            "try" => self.attempt(),
            "each" => {
                self.take();
                Expr::Function {
                    parameters: vec!["_".into()],
                    body: self.expression(),
                }
            }
            "(" if self.starts_function() => self.function(),
            "type" => {
                self.take();
                return self.inner_type();
            }
            _ => return self.postfix(),
        };
        self.finish(start, expr)
    }

    fn prefixed(&mut self, operator: Operator, operand: fn(&mut Self) -> NodeId) -> Expr {
        self.take();
        Expr::Unary(operator, self.nested(operand))
    }

    fn steps(&mut self) -> Expr {
        self.take();
        let steps = self.separated("in", |parser| parser.binding(Self::identifier));
        Expr::Let {
            steps,
            body: self.expression(),
        }
    }

    fn binding(&mut self, name: fn(&mut Self) -> Arc<str>) -> Binding {
        let start = self.start().byte;
        let name = name(self);
        let name_span = Span {
            start,
            end: self.end.max(start),
        };
        self.expect("=");
        Binding {
            name,
            name_span,
            value: self.expression(),
        }
    }

    fn conditional(&mut self) -> Expr {
        let mut branches = Vec::new();
        while self.eat("if") {
            let condition = self.expression();
            self.expect("then");
            branches.push((condition, self.expression()));
            self.expect("else");
        }
        Expr::If {
            branches,
            otherwise: self.expression(),
        }
    }

    fn attempt(&mut self) -> Expr {
        self.take();
        let body = self.expression();
        Expr::Try {
            body,
            handler: (self.eat("otherwise") || self.eat("catch")).then(|| self.expression()),
        }
    }

    /// Whether the `(` ahead opens parameters: only words and commas, then `)`, perhaps a type, then `=>`.
    fn starts_function(&self) -> bool {
        let is_word = |kind| matches!(kind, TokenKind::Name | TokenKind::Keyword);
        let mut rest = self
            .ahead()
            .skip_while(|&(kind, word)| is_word(kind) || word == ",");
        rest.next().is_some_and(|(_, word)| word == ")")
            && rest
                .take(4)
                .find(|(kind, _)| !is_word(*kind))
                .is_some_and(|(_, word)| word == "=>")
    }

    fn function(&mut self) -> Expr {
        let parameters = self.signature();
        self.expect("=>");
        Expr::Function {
            parameters,
            body: self.expression(),
        }
    }

    fn signature(&mut self) -> Vec<Arc<str>> {
        self.take();
        let parameters = self.separated(")", |parser| {
            parser.skip_optional();
            let name = parser.identifier();
            parser.eat("as").then(|| parser.inner_type());
            name
        });
        self.eat("as").then(|| self.inner_type());
        parameters
    }

    /// `optional` is a marker only before a name.
    fn skip_optional(&mut self) {
        if self.peek() == "optional"
            && self
                .ahead()
                .next()
                .is_some_and(|(kind, _)| kind == TokenKind::Name)
        {
            self.take();
        }
    }

    fn postfix(&mut self) -> NodeId {
        let start = self.start();
        let mut target = self.primary();
        loop {
            let expr = if self.eat("(") {
                Expr::Call {
                    function: target,
                    arguments: self.separated(")", Self::expression),
                }
            } else if self.eat("{") {
                let key = self.expression();
                self.expect("}");
                self.eat("?");
                Expr::Item { target, key }
            } else if self.eat("[") {
                self.selection(target)
            } else {
                return target;
            };
            target = self.finish(start, expr);
        }
    }

    fn selection(&mut self, target: NodeId) -> Expr {
        if self.peek() != "[" {
            let name = self.field_name();
            self.expect("]");
            return Expr::Field {
                target,
                name,
                optional: self.eat("?"),
            };
        }
        let names = self.separated("]", |parser| {
            parser.expect("[");
            let name = parser.field_name();
            parser.expect("]");
            name
        });
        Expr::Projection {
            target,
            names,
            optional: self.eat("?"),
        }
    }

    fn primary(&mut self) -> NodeId {
        let start = self.start();
        let expr = match (self.kind(), self.peek()) {
            (Some(TokenKind::Text), _) => Expr::Text(name_in(self.take())),
            (Some(TokenKind::Number), _) => Expr::Number(number(self.take())),
            (Some(TokenKind::Name), _) | (_, "@") => self.name(),
            (_, "true" | "false") => Expr::Logical(self.take() == "true"),
            (_, "[") if !self.starts_record() => Expr::Name {
                name: "_".into(),
                inclusive: false,
                meaning: Meaning::Free,
            },
            _ if self.eat("[") => {
                Expr::Record(self.separated("]", |parser| parser.binding(Self::field_name)))
            }
            _ if self.eat("{") => Expr::List(self.separated("}", Self::list_item)),
            _ if self.eat("null") => Expr::Null,
            _ if self.eat("...") => Expr::Missing,
            _ if self.eat("(") => {
                let inner = self.expression();
                self.expect(")");
                return inner;
            }
            (kind, word) => {
                let is_open = kind == Some(TokenKind::Invalid) && (word.len() > 1 || word == "\"");
                self.fail(
                    if is_open {
                        "a text or comment is never closed"
                    } else {
                        "a value is expected"
                    }
                    .into(),
                );
                Expr::Missing
            }
        };
        self.finish(start, expr)
    }

    fn name(&mut self) -> Expr {
        let inclusive = self.eat("@");
        let mut name = self.identifier();
        if self.eat("!") {
            name = self.identifier();
            self.qualified.push(self.start().node);
        }
        Expr::Name {
            name,
            inclusive,
            meaning: Meaning::Free,
        }
    }

    /// Whether the `[` ahead opens a record, and not a field of `_`.
    fn starts_record(&self) -> bool {
        let mut symbols = self
            .ahead()
            .enumerate()
            .filter(|(_, token)| token.0 == TokenKind::Symbol && token.1 != ".");
        matches!(symbols.next(), Some((0, (_, "]")) | (_, (_, "="))))
    }

    fn list_item(&mut self) -> NodeId {
        let start = self.start();
        let item = self.expression();
        if !self.eat("..") {
            return item;
        }
        let last = self.expression();
        self.finish(start, Expr::Range(item, last))
    }
}

/// The grammar of types.
impl Parser<'_> {
    fn inner_type(&mut self) -> NodeId {
        self.nested(Self::type_body)
    }

    fn type_body(&mut self) -> NodeId {
        // Inside a type, the word `type` may be repeated before a part.
        let starts_type = |(_, next)| is_type_word(next) || matches!(next, "[" | "{" | "nullable");
        if self.peek() == "type" && self.ahead().next().is_some_and(starts_type) {
            self.take();
        }
        self.eat("nullable");
        let start = self.start();
        let word = if is_type_word(self.peek()) {
            self.take()
        } else {
            ""
        };
        let (mut fields, mut parts) = (Vec::new(), Vec::new());
        match (word, self.peek()) {
            ("function", "(") => drop(self.signature()),
            ("" | "table", "[") => {
                self.take();
                for (name, part) in self.separated("]", Self::field_type).into_iter().flatten() {
                    fields.push(name);
                    parts.extend(part);
                }
            }
            ("", "{") => {
                self.take();
                parts = self.separated("}", Self::inner_type);
            }
            ("", _) => return self.postfix(),
            ("table", next)
                if next == "(" || (self.kind() == Some(TokenKind::Name) && next != "catch") =>
            {
                parts.push(self.postfix());
            }
            _ => {}
        }
        self.finish(
            start,
            Expr::Type {
                word: word.into(),
                fields,
                parts,
            },
        )
    }

    fn field_type(&mut self) -> Option<(Arc<str>, Option<NodeId>)> {
        if self.eat("...") {
            return None;
        }
        self.skip_optional();
        let name = self.field_name();
        Some((name, self.eat("=").then(|| self.inner_type())))
    }
}

fn is_type_word(word: &str) -> bool {
    const WORDS: &str = "action any anynonnull binary date datetime datetimezone duration function list logical \
                         none null number record table text time type";
    WORDS.split(' ').any(|known| known == word)
}

fn number(token: &str) -> f64 {
    match token.get(..2) {
        Some("0x" | "0X") => u64::from_str_radix(&token[2..], 16).map_or(f64::NAN, |n| n as f64),
        _ => token.parse().unwrap_or(f64::NAN),
    }
}
