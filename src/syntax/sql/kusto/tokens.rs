//! Splits a Kusto query into tokens, and tokens into their bracketed parts.

use crate::limits::DEPTH;
use crate::syntax::sql::UNKNOWN;

/// Each level of brackets takes several frames of the resolver's stack.
const MOST_BRACKETS: usize = DEPTH / 8;

const TWO_CHARACTER_SYMBOLS: [&str; 6] = ["==", "!=", "<=", ">=", "=~", ".."];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    /// A string, without its quotes. In square brackets it is a name.
    Text(&'a str),
    /// A number, a time span, or a value that is not known.
    Literal,
    Symbol(&'a str),
}

/// None if brackets do not match or nest too deeply, or if unknown text could hide an operator.
pub(super) fn tokens(mut text: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::new();
    let mut depth = 0_usize;
    loop {
        text = skip_blanks(text)?;
        let Some(first) = text.chars().next() else {
            return (depth == 0).then_some(tokens);
        };

        let (token, length) = if matches!(first, '"' | '\'') {
            let verbatim_mark = tokens.pop_if(|previous| *previous == Token::Symbol("@"));
            let end = string_end(text, first, verbatim_mark.is_some())?;
            (Token::Text(&text[1..end]), end + 1)
        } else {
            unquoted_token(text, first, tokens.last().copied())?
        };

        depth = depth.checked_add_signed(depth_change(token))?;
        if depth > MOST_BRACKETS {
            return None;
        }
        tokens.push(token);
        text = &text[length..];
    }
}

/// Passes over white space and comments. None if a comment holds unknown text, which might end it.
fn skip_blanks(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        if !text.starts_with("//") {
            return Some(text);
        }
        let (comment, rest) = text.split_once('\n').unwrap_or((text, ""));
        if comment.contains(UNKNOWN) {
            return None;
        }
        text = rest;
    }
}

/// The token that `text` starts with, and its length. `first` is its first character.
fn unquoted_token<'a>(
    text: &'a str,
    first: char,
    previous: Option<Token>,
) -> Option<(Token<'a>, usize)> {
    if first.is_ascii_digit() {
        let length = run_length(text, |c| is_word_character(c) || c == '.');
        return Some((Token::Literal, length));
    }

    if text.starts_with(UNKNOWN) {
        // Only after a symbol such as `==` is it safe to take for a value.
        let is_operand =
            matches!(previous?, Token::Symbol(symbol) if !matches!(symbol, ")" | "]" | "|" | ";"));
        return is_operand.then(|| (Token::Literal, run_length(text, is_word_character)));
    }

    if is_word_character(first) {
        // The name of an operator may have hyphens, as `project-away` does.
        let is_operator = previous == Some(Token::Symbol("|"));
        let length = run_length(text, |c| is_word_character(c) || (is_operator && c == '-'));
        return Some((Token::Word(&text[..length]), length));
    }

    let is_pair = TWO_CHARACTER_SYMBOLS
        .iter()
        .any(|pair| text.starts_with(pair));
    let length = if is_pair { 2 } else { first.len_utf8() };
    Some((Token::Symbol(&text[..length]), length))
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn depth_change(token: Token) -> isize {
    match token {
        Token::Symbol("(" | "[" | "{") => 1,
        Token::Symbol(")" | "]" | "}") => -1,
        _ => 0,
    }
}

/// The position of the quote that closes the string at the start of `text`.
/// A verbatim string, `@"…"`, has no escapes.
fn string_end(text: &str, quote: char, is_verbatim: bool) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        let (at, c) = characters.next()?;
        if c == quote {
            return Some(at);
        }
        if c == '\\' && !is_verbatim {
            characters.next();
        }
    }
}

/// The stretches between the separators that are outside all brackets. There is at least one.
pub(super) fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: Token) -> Vec<&'t [Token<'a>]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += depth_change(*token);
        if depth == 0 && *token == separator {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts
}

/// What stands before a keyword such as `by`, and the clause that it starts, if there is one.
pub(super) fn split_clause<'t, 'a>(
    tokens: &'t [Token<'a>],
    keyword: &str,
) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    let parts = split(tokens, Token::Word(keyword));
    (parts[0], parts.get(1).copied().unwrap_or_default())
}

/// What is inside the bracket at the start of `tokens`, and what follows it.
pub(super) fn bracketed<'t, 'a>(tokens: &'t [Token<'a>]) -> (&'t [Token<'a>], &'t [Token<'a>]) {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += depth_change(*token);
        if depth <= 0 {
            return (tokens.get(1..at).unwrap_or_default(), &tokens[at + 1..]);
        }
    }
    (&[], tokens.get(1..).unwrap_or_default())
}
