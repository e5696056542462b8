//! Names and text values, with and without quotes.

use std::borrow::Cow;

/// Splits a name off the front of `text`, and returns it with the rest. A name without quotes runs
/// up to `terminator`. None if a quote is not closed.
pub(super) fn take_name(text: &str, terminator: char) -> Option<(Cow<'_, str>, &str)> {
    let Some(quoted) = text.strip_prefix('\'') else {
        let (name, rest) = text.split_at(text.find(terminator).unwrap_or(text.len()));
        return Some((name.trim_ascii_end().into(), rest));
    };

    let end = closing_quote(quoted)?;
    let name = &quoted[..end];
    let name = if name.contains('\'') {
        name.replace("''", "'").into()
    } else {
        name.into()
    };
    Some((name, quoted[end + 1..].trim_ascii_start()))
}

/// The position of the first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('\'')?;
        if !text[quote + 1..].starts_with('\'') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The names in a reference such as `Orders.'Ship Date'`.
pub(crate) fn split_names(reference: &str) -> Vec<Cow<'_, str>> {
    let mut names = Vec::new();
    let mut rest = reference;
    while let Some((name, after)) = take_name(rest.trim_ascii_start(), '.') {
        names.push(name);
        match after.strip_prefix('.') {
            Some(more) => rest = more,
            None => break,
        }
    }
    names
}

/// Drops outer double quotes, unless they are part of the value, as in the format `"Yes";;"No"`.
pub(super) fn unquote_text(text: &str) -> Cow<'_, str> {
    let Some(inner) = text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
    else {
        return text.into();
    };

    let has_lone_quote = inner.split("\"\"").any(|piece| piece.contains('"'));
    if has_lone_quote {
        text.into()
    } else {
        inner.replace("\"\"", "\"").into()
    }
}
