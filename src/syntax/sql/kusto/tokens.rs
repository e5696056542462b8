//! Splits a Kusto query into words and symbols. Literals keep no text.

use super::super::UNKNOWN;
use crate::limits::DEPTH;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// A string, without its quotes. In square brackets it is a name.
    Text(&'a str),
    Literal,
    Symbol(&'a str),
}

/// None if brackets do not match or nest too deeply, or if unknown text stands where it could hide an operator.
pub(super) fn tokens(mut text: &str) -> Option<Vec<Token<'_>>> {
    let (mut found, mut depth) = (Vec::new(), 0_usize);
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    while let Some(first) = text.chars().next() {
        let run = |accept: &dyn Fn(char) -> bool| text.find(|c| !accept(c)).unwrap_or(text.len());
        let (token, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '/' if text.starts_with("//") => (
                None,
                Some(run(&|c| c != '\n')).filter(|end| !text[..*end].contains(UNKNOWN))?,
            ),
            '"' | '\'' => {
                let is_verbatim = found
                    .pop_if(|before| *before == Token::Symbol("@"))
                    .is_some();
                let end = string_end(text, first, is_verbatim)?;
                (Some(Token::Text(&text[1..end])), end + 1)
            }
            '0'..='9' => (Some(Token::Literal), run(&|c| is_word(c) || c == '.')),
            _ if text.starts_with(UNKNOWN) => match found.last()? {
                Token::Symbol(before) if !matches!(*before, ")" | "]" | "|" | ";") => {
                    (Some(Token::Literal), run(&is_word))
                }
                _ => return None,
            },
            // The name of an operator may have hyphens.
            _ if is_word(first) => {
                let length =
                    run(&|c| is_word(c) || (c == '-' && found.last() == Some(&Token::Symbol("|"))));
                (Some(Token::Word(&text[..length])), length)
            }
            _ => {
                let is_pair = ["==", "!=", "<=", ">=", "=~", ".."]
                    .iter()
                    .any(|pair| text.starts_with(pair));
                let length = if is_pair { 2 } else { first.len_utf8() };
                (Some(Token::Symbol(&text[..length])), length)
            }
        };
        depth = depth
            .checked_add_signed(token.map_or(0, nesting))
            .filter(|depth| *depth <= DEPTH / 8)?;
        found.extend(token);
        text = &text[length..];
    }
    (depth == 0).then_some(found)
}

fn nesting(token: Token) -> isize {
    match token {
        Token::Symbol("(" | "[" | "{") => 1,
        Token::Symbol(")" | "]" | "}") => -1,
        _ => 0,
    }
}

/// The position of the quote that closes the string at the start of `text`.
fn string_end(text: &str, quote: char, is_verbatim: bool) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, found) if found == quote => return Some(at),
            (_, '\\') if !is_verbatim => _ = characters.next(),
            _ => {}
        }
    }
}

/// The stretches between the separators that are outside all brackets.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: Token) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_separator = |token: &Token| {
        depth += nesting(*token);
        depth == 0 && *token == separator
    };
    tokens.split(is_separator).collect()
}

/// What is inside the bracket at the start of `tokens`, and what follows it.
pub(super) fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += nesting(*token);
        depth <= 0
    };
    match tokens.iter().position(closes) {
        Some(end) if end > 0 => (&tokens[1..end], &tokens[end + 1..]),
        _ => (&[], tokens.get(1..).unwrap_or_default()),
    }
}
