//! Names and text values, with and without quotes.

use std::borrow::Cow;

/// Takes a name off the front of `text`. Without quotes it runs up to `end`. None if a quote is not closed.
pub(super) fn take_name(text: &str, end: char) -> Option<(Cow<'_, str>, &str)> {
    let Some(quoted) = text.strip_prefix('\'') else {
        let (name, rest) = text.split_at(text.find(end).unwrap_or(text.len()));
        return Some((name.trim_ascii_end().into(), rest));
    };
    let mut from = 0;
    loop {
        let quote = from + quoted[from..].find('\'')?;
        let (name, rest) = (&quoted[..quote], &quoted[quote + 1..]);
        if !rest.starts_with('\'') {
            let name = if from == 0 {
                name.into()
            } else {
                name.replace("''", "'").into()
            };
            return Some((name, rest.trim_ascii_start()));
        }
        from = quote + 2;
    }
}

/// The names in a reference such as `Orders.'Ship Date'`.
pub(crate) fn split_names(reference: &str) -> Vec<Cow<'_, str>> {
    let mut names = Vec::new();
    let mut rest = Some(reference);
    while let Some((name, after)) = rest.and_then(|rest| take_name(rest.trim_ascii_start(), '.')) {
        names.push(name);
        rest = after.strip_prefix('.');
    }
    names
}

/// Drops outer double quotes, unless they are part of the value, as in the format `"Yes";;"No"`.
pub(super) fn unquote_text(text: &str) -> Cow<'_, str> {
    match text
        .strip_prefix('"')
        .and_then(|text| text.strip_suffix('"'))
    {
        Some(inner) if !inner.split("\"\"").any(|piece| piece.contains('"')) => {
            inner.replace("\"\"", "\"").into()
        }
        _ => text.into(),
    }
}
