//! Finds a credential by the name before it: `name=value` in a connection string or a URL, and
//! `name: "value"` in JSON, SQL or prose.
//!
//! The pair may stand anywhere in any text, and perhaps only its start does. So this looks around
//! one `=` or `:`, and does not parse a whole connection string as `syntax::connection` does.

use super::appearance::{SHORTEST_RANDOM, has_letters_and_digits, is_random};
use super::hint::Hint;
use super::patterns::{Quoting, scheme_length};
use super::{Hit, Purpose, Secret};

/// How far before its sign a name may start.
const LONGEST_NAME: usize = 60;
/// How far after a sign to look for the separator that tells a URL from a connection string.
const SEPARATOR_DISTANCE: usize = 400;
/// How long a value may be. With a bound, a text that is full of names takes linear time.
const LONGEST_VALUE: usize = 4096;

/// The quotes that may enclose a value. One that starts with another comes before it.
const QUOTES: &[(&str, &str)] = &[
    // JSON inside a text literal, and then either of them alone.
    (r#"\"""#, r#"\"""#),
    (r#""""#, r#""""#),
    (r#"\""#, r#"\""#),
    ("'", "'"),
    ("N'", "'"),
    ("\"", "\""),
    ("{", "}"),
];

/// The kind of text in which a name and its value stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    ConnectionString,
    Url,
    /// Also JSON, SQL and code.
    Prose,
}

/// What the name before the `=` or `:` at `sign` announces. None for most names.
pub(super) fn announcement(text: &str, sign: usize) -> Option<(Purpose, Context)> {
    let window = &text[text.ceil_char_boundary(sign.saturating_sub(LONGEST_NAME))..sign];
    let up_to_name = window.trim_end().trim_end_matches(['"', '\'', '\\', ']']);
    let lead =
        up_to_name.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let name = &up_to_name[lead.len()..];

    let is_quoted = up_to_name.len() < window.trim_end().len();
    let touches_sign = up_to_name.len() == window.len();
    let starts_text = sign <= LONGEST_NAME && lead.trim().is_empty();
    let context = if is_quoted || !text[sign..].starts_with('=') {
        Context::Prose
    } else if lead.trim_end().ends_with(['?', '&']) {
        Context::Url
    } else if lead.trim_end().ends_with(';') {
        Context::ConnectionString
    } else if starts_text && touches_sign {
        context_by_separator(&text[sign..])
    } else {
        Context::Prose
    };
    Some((purpose_of(lead, name, context)?, context))
}

/// The first pair of a text has no separator before it, so the one after it decides.
fn context_by_separator(rest: &str) -> Context {
    let rest = &rest[..rest.floor_char_boundary(SEPARATOR_DISTANCE)];
    if rest.contains('&') && !rest.contains(';') {
        Context::Url
    } else {
        Context::ConnectionString
    }
}

/// `lead` is the text before the name.
fn purpose_of(lead: &str, name: &str, context: Context) -> Option<Purpose> {
    let is = |known: &str| name.eq_ignore_ascii_case(known);
    if context != Context::Prose && (is("sig") || is("x-amz-signature")) {
        return Some(Purpose {
            hint: Hint::Key,
            secret: Secret::Signature,
        });
    }
    if context == Context::ConnectionString && (is("accountkey") || is("sharedaccesskey")) {
        return Some(Purpose {
            hint: Hint::Key,
            secret: Secret::Password,
        });
    }

    let mut purpose = Purpose::of_name(name)?;
    // A name may be two words, such as `API key` or `next token`.
    if let Some(word) = word_before_space(lead) {
        purpose = Purpose::of_name(&format!("{word} {name}"))?;
    }
    if purpose.hint == Hint::Password && context != Context::Prose {
        purpose.secret = Secret::Password;
    }
    Some(purpose)
}

/// The letters before the space that `text` ends in. None if it does not end in a space.
pub(super) fn word_before_space(text: &str) -> Option<&str> {
    text.strip_suffix(' ')?
        .rsplit(|c: char| !c.is_alphabetic())
        .next()
}

/// The credential after the `=` or `:` at `sign`.
pub(super) fn find(text: &str, sign: usize, quoting: Quoting) -> Option<Hit> {
    let (purpose, context) = announcement(text, sign)?;
    let rest = text[sign + 1..].trim_start_matches(' ');
    let (rest, closing_quote) = strip_opening_quote(rest, context);

    let mut start = text.len() - rest.len();
    let mut rest = &rest[..rest.floor_char_boundary(LONGEST_VALUE)];
    if purpose.hint == Hint::Authorization {
        let scheme = scheme_length(rest.split('"').next().unwrap_or(rest));
        start += scheme;
        rest = &rest[scheme..];
    }

    let value = match closing_quote {
        Some(quote) => quoted_value(rest, quote)?,
        None => unquoted_value(rest, context, quoting)?,
    };
    // A phrase with these characters is more likely a piece of SQL than a password.
    let is_passphrase = purpose.accepts_passphrase(value) && !value.contains(['\'', '=']);
    (purpose.hint.accepts(value) || is_passphrase).then(|| Hit {
        range: start..start + value.len(),
        secret: purpose.secret,
    })
}

/// The text after any opening quote, and the quote that would close it.
fn strip_opening_quote(text: &str, context: Context) -> (&str, Option<&'static str>) {
    for (open, close) in QUOTES {
        let is_allowed = *open != "{" || context == Context::ConnectionString;
        if is_allowed && let Some(rest) = text.strip_prefix(open) {
            return (rest, Some(close));
        }
    }
    (text, None)
}

/// The value up to its closing quote or the end of its line. None if that is code.
fn quoted_value<'a>(rest: &'a str, closing_quote: &str) -> Option<&'a str> {
    let quoted = rest.split(closing_quote).next().unwrap_or(rest);
    let value = quoted.split(['\n', '\r']).next().unwrap_or(quoted);

    // In the comment `// "Pwd=" & Pwd & ";"`, the quote after `=` ends a literal.
    let is_code = value.trim_start().starts_with(['&', ',', ')']) && value.contains(' ');
    if is_code { None } else { Some(value) }
}

/// The value up to the separator of its context. None for an ordinary word in prose.
fn unquoted_value(rest: &str, context: Context, quoting: Quoting) -> Option<&str> {
    let end = rest.char_indices().find(|&(at, c)| {
        let (before, from) = rest.split_at(at);
        // `#(` starts an escape of M, such as `#(lf)`.
        let ends_line = matches!(c, '\n' | '\r') || from.starts_with("#(");
        ends_line
            || match context {
                Context::ConnectionString => ends_setting(before, from, quoting),
                Context::Url => ends_word(from, "&\"'<>"),
                Context::Prose => ends_word(from, ";,\"'"),
            }
    });
    let value = rest[..end.map_or(rest.len(), |(at, _)| at)].trim_end();

    if context == Context::Prose && is_ordinary_word(value) {
        return None;
    }
    Some(value)
}

/// Whether the value of a connection string, `before`, ends where `rest` starts.
///
/// A password may hold a quote. So a quote ends it only where it seems to end an enclosing literal.
fn ends_setting(before: &str, rest: &str, quoting: Quoting) -> bool {
    let follows_literal = |after: &str| {
        let after = after.trim_start();
        after.is_empty() || after.starts_with([',', '}', ')', ']', '&'])
    };
    if quoting == Quoting::Doubled && rest.starts_with('"') {
        !before.ends_with('"') && rest.strip_prefix("\"\"").is_some_and(follows_literal)
    } else if let Some(after) = rest.strip_prefix('\'') {
        follows_literal(after)
    } else {
        rest.starts_with([';', '"'])
    }
}

/// Whether a value in a URL or in prose ends where `rest` starts.
fn ends_word(rest: &str, separators: &str) -> bool {
    match rest.strip_prefix('=') {
        // Base64 has `=` only at its end. Anywhere else it starts another value.
        Some(after) => after.starts_with(char::is_alphanumeric),
        None => rest.starts_with(|c: char| c.is_whitespace() || separators.contains(c)),
    }
}

/// After `Password:` in prose comes a word such as `ask`, or code, more often than a password.
fn is_ordinary_word(value: &str) -> bool {
    const SHORTEST_IN_PROSE: usize = 6;

    let is_code_or_address = value.contains(['(', '[', '@']);
    let is_like_password =
        has_letters_and_digits(value) && value.len() >= SHORTEST_IN_PROSE && !is_code_or_address;
    !is_like_password && !is_random(value, SHORTEST_RANDOM)
}
