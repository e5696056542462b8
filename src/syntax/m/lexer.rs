//! Splits M into tokens. Nothing but white space is dropped, and no text is refused.

use crate::limits::EXPRESSION_TOKENS;
use crate::syntax::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Comment,
    /// A literal in quotes, with its quotes.
    Text,
    Number,
    /// A plain or quoted identifier, or an intrinsic such as `#table`.
    Name,
    /// A word of a field name. Only the parser can tell, so only a tree's tokens have this kind.
    Field,
    Keyword,
    Symbol,
    /// A character that M does not use, or a text or comment that is never closed.
    Invalid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

/// The tokens of `text`, comments included. It stops one token past the limit.
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let mut found = Vec::new();
    let mut rest = text;
    while found.len() <= EXPRESSION_TOKENS {
        rest = rest
            .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}'));
        if rest.is_empty() {
            break;
        }
        let (kind, length) = first_token(rest);
        let start = text.len() - rest.len();
        found.push(Token {
            kind,
            span: (start..start + length).into(),
        });
        rest = &rest[length..];
    }
    found
}

fn first_token(text: &str) -> (TokenKind, usize) {
    let closed =
        |kind, end: Option<usize>| end.map_or((TokenKind::Invalid, text.len()), |end| (kind, end));
    match text.as_bytes() {
        [b'/', b'/', ..] => (
            TokenKind::Comment,
            text.find(['\n', '\r']).unwrap_or(text.len()),
        ),
        [b'/', b'*', ..] => closed(TokenKind::Comment, text[2..].find("*/").map(|at| at + 4)),
        [b'"', ..] => closed(TokenKind::Text, quoted_end(text, 1)),
        [b'#', b'"', ..] => closed(TokenKind::Name, quoted_end(text, 2)),
        [b'#', b'!', b'"', ..] => closed(TokenKind::Text, quoted_end(text, 3)),
        [b'#', b'a'..=b'z', ..] => (TokenKind::Name, 1 + word_length(&text[1..])),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (TokenKind::Number, number_length(text.as_bytes()))
        }
        [b'.', b'.', b'.', ..] => (TokenKind::Symbol, 3),
        [b'.', b'.', ..]
        | [b'=', b'>', ..]
        | [b'<', b'=' | b'>', ..]
        | [b'>', b'=', ..]
        | [b'?', b'?', ..] => (TokenKind::Symbol, 2),
        [first, ..] if b",;=<>+-*/&()[]{}@!?.".contains(first) => (TokenKind::Symbol, 1),
        _ => match word_length(text) {
            0 => (TokenKind::Invalid, 1),
            length if is_keyword(&text[..length]) => (TokenKind::Keyword, length),
            length => (TokenKind::Name, length),
        },
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "and"
            | "as"
            | "each"
            | "else"
            | "error"
            | "false"
            | "if"
            | "in"
            | "is"
            | "let"
            | "meta"
            | "not"
            | "null"
    ) || matches!(
        word,
        "or" | "otherwise" | "section" | "shared" | "then" | "true" | "try" | "type"
    )
}

/// Any character outside ASCII may be part of a word: that admits every script and its combining marks.
fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

fn word_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !(is_word_character(c) || (c == '.' && text[at + 1..].starts_with(is_word_character)))
    };
    text.char_indices()
        .find(ends)
        .map_or(text.len(), |(at, _)| at)
}

fn number_length(bytes: &[u8]) -> usize {
    let run = |from: usize, digit: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| digit(b)).count()
    };
    if let [b'0', b'x' | b'X', digit, ..] = bytes
        && digit.is_ascii_hexdigit()
    {
        return run(2, u8::is_ascii_hexdigit);
    }
    let mut end = run(0, u8::is_ascii_digit);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = run(end + 1, u8::is_ascii_digit);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => run(end + 1, u8::is_ascii_digit),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => run(end + 2, u8::is_ascii_digit),
        _ => end,
    }
}

/// The position after the quote that closes a literal whose content starts at `at`.
fn quoted_end(text: &str, mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr(b'"', &text.as_bytes()[at..])? + 1;
        if text.as_bytes().get(at) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

/// The value of a text token, or the name in an identifier token, with escapes decoded.
pub(crate) fn unquote(token: &str) -> String {
    let Some((_, content)) = token
        .strip_suffix('"')
        .and_then(|open| open.split_once('"'))
    else {
        return token.to_owned();
    };
    let content = content.replace("\"\"", "\"");
    if !content.contains("#(") {
        return content;
    }
    let mut pieces = content.split("#(");
    let mut value = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let decoded = piece.split_once(')').and_then(|(codes, rest)| {
            Some((
                codes.split(',').map(escaped).collect::<Option<String>>()?,
                rest,
            ))
        });
        value.extend(
            decoded
                .as_ref()
                .map_or(["#(", piece], |(characters, rest)| [characters, rest]),
        );
    }
    value
}

fn escaped(code: &str) -> Option<char> {
    match code {
        "cr" => Some('\r'),
        "lf" => Some('\n'),
        "tab" => Some('\t'),
        "#" => Some('#'),
        _ if matches!(code.len(), 4 | 8) => u32::from_str_radix(code, 16)
            .ok()
            .map(|n| char::from_u32(n).unwrap_or(char::REPLACEMENT_CHARACTER)),
        _ => None,
    }
}

/// The text literal whose value is `value`.
pub(crate) fn quote(value: &str) -> String {
    format!("\"{}\"", value.replace("#(", "#(#)(").replace('"', "\"\""))
}
