//! Splits a section document, the form in which a package keeps its queries.

use super::{Token, TokenKind, tokens, unquote};
use crate::limits::EXPRESSION_TOKENS;
use crate::syntax::{Span, SyntaxError};

/// `[attributes] shared name = body;`
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Member {
    pub name: String,
    /// The record before it, which may hold a `Description`.
    pub attributes: Option<Span>,
    /// The expression with its comments, unparsed.
    pub body: Span,
}

/// The members of a document, and an error for each stretch that is not one. Bodies are not checked.
pub(crate) fn members(text: &str) -> (Vec<Member>, Vec<SyntaxError>) {
    let all = tokens(text);
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    let is_cut_short = all.len() > EXPRESSION_TOKENS;
    if is_cut_short {
        let message = format!("it has more than {EXPRESSION_TOKENS} tokens, which is the limit");
        return (
            found,
            vec![SyntaxError {
                span: Span::default(),
                message,
            }],
        );
    }
    let word = |token: &Token| &text[token.span.range()];
    for statement in all.split(|token| word(token) == ";") {
        let code: Vec<Token> = statement
            .iter()
            .filter(|token| token.kind != TokenKind::Comment)
            .copied()
            .collect();
        let (attributes, rest) = code.split_at(record_length(code.iter().map(word)));
        let rest = if rest.first().is_some_and(|first| word(first) == "shared") {
            &rest[1..]
        } else {
            rest
        };
        match rest {
            [] if code.is_empty() => {}
            [first] | [first, _] if word(first) == "section" => {}
            [name, equals, ..] if name.kind == TokenKind::Name && word(equals) == "=" => {
                let body =
                    &statement[statement.partition_point(|token| token.span <= equals.span)..];
                let end = equals.span.end;
                found.push(Member {
                    name: unquote(word(name)),
                    attributes: extent(attributes),
                    body: extent(body).unwrap_or(Span { start: end, end }),
                });
            }
            _ => errors.push(SyntaxError {
                span: extent(&code).unwrap_or_default(),
                message: "a query of the form `shared Name = …;` is expected".into(),
            }),
        }
    }
    (found, errors)
}

/// How many tokens the record at the start has, if there is one and it is closed.
fn record_length<'a>(words: impl Iterator<Item = &'a str>) -> usize {
    let mut depth = 0;
    for (index, word) in words.enumerate() {
        match word {
            "[" => depth += 1,
            _ if depth == 0 => break,
            "]" if depth == 1 => return index + 1,
            "]" => depth -= 1,
            _ => {}
        }
    }
    0
}

fn extent(tokens: &[Token]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}
