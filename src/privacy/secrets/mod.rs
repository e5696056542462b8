//! Finds literal credentials and replaces each with a marker, such as `•••password•••`.
//!
//! The marker is the only record. It says what stood there, and it survives in a snapshot.

mod dax;
mod judge;
mod m;
mod patterns;
mod spread;
#[cfg(test)]
mod tests;

use std::ops::Range;

use judge::Hint;
use spread::Known;

use super::texts::{self, Texts};
use crate::read::Contents;
use crate::syntax::Span;

const MARK: &str = "•••";

/// A kind of credential, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Secret {
    Password,
    Authorization,
    Signature,
    Token,
    /// Only its name says that it is a credential.
    Key,
}

impl Secret {
    const ALL: [Self; 5] = [
        Self::Password,
        Self::Authorization,
        Self::Signature,
        Self::Token,
        Self::Key,
    ];

    fn marker(self) -> &'static str {
        match self {
            Self::Password => "•••password•••",
            Self::Authorization => "•••authorization•••",
            Self::Signature => "•••signature•••",
            Self::Token => "•••token•••",
            Self::Key => "•••key•••",
        }
    }

    /// The credentials that were masked in a text, each with the place of its marker.
    pub fn masked_in(text: &str) -> impl Iterator<Item = (Self, Span)> {
        memchr::memchr_iter(MARK.as_bytes()[0], text.as_bytes()).filter_map(|at| {
            let secret = Self::ALL
                .into_iter()
                .find(|secret| text[at..].starts_with(secret.marker()))?;
            Some((secret, (at..at + secret.marker().len()).into()))
        })
    }

    pub fn is_certain(self) -> bool {
        self != Self::Key
    }

    /// As a sentence names it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Password => "a password",
            Self::Authorization => "an Authorization value",
            Self::Signature => "a shared access signature",
            Self::Token => "an access token",
            Self::Key => "a value named like a key or password",
        }
    }
}

#[derive(Debug, Clone)]
struct Hit {
    range: Range<usize>,
    secret: Secret,
}

impl Hit {
    /// The same hit in a text that has `offset` more bytes before it.
    fn after(self, offset: usize) -> Self {
        Self {
            range: self.range.start + offset..self.range.end + offset,
            ..self
        }
    }
}

fn in_comment(text: &str, span: Span) -> impl Iterator<Item = Hit> {
    let comment = &text[span.range()];
    let hits = patterns::find(comment.strip_suffix("*/").unwrap_or(comment), false);
    hits.into_iter()
        .map(move |hit| hit.after(span.start as usize))
}

/// The credential in a literal that is used as one, without any scheme before it.
fn whole_value(content: &str, hint: Hint, secret: Secret) -> Option<Hit> {
    let start = if hint == Hint::Password {
        0
    } else {
        patterns::scheme_length(content)
    };
    let value = content[start..].trim_end();
    let is_phrase = secret == Secret::Password && value.len() >= 3 && !judge::is_placeholder(value);
    (hint.accepts(value) || is_phrase).then(|| Hit {
        range: start..start + value.len(),
        secret,
    })
}

/// Replaces every literal credential in the contents themselves, so that no later layer can show one.
pub(crate) fn mask(contents: &mut Contents) {
    let mut known = Known::default();
    for Texts {
        m,
        mut dax,
        dax_tables,
        prose,
        settings,
        messages,
    } in texts::groups(contents)
    {
        dax.extend(dax_tables);
        for (hits, group) in [(m::find(&m), m), (dax::find(&dax), dax)] {
            for (code, hits) in group.into_iter().zip(hits) {
                replace(code.text, hits, &mut known);
            }
        }
        for setting in settings {
            let mut hits = patterns::find(setting.text, false);
            hits.extend(
                Hint::of(setting.name)
                    .and_then(|hint| whole_value(setting.text, hint, hint.secret())),
            );
            replace(setting.text, hits, &mut known);
        }
        for text in prose.into_iter().chain(messages) {
            replace(text, patterns::find(text, false), &mut known);
        }
    }
    known.spread(contents);
}

/// Replaces the credentials in a text that is neither M nor DAX, such as a stored value.
pub(crate) fn mask_text(text: &mut String) {
    replace(text, patterns::find(text, false), &mut Known::default());
}

fn replace(text: &mut String, mut hits: Vec<Hit>, known: &mut Known) {
    // Where hits overlap, they become one, and the surest names it.
    hits.sort_by_key(|hit| hit.range.start);
    for hit in &hits {
        known.add(&text[hit.range.clone()], hit.secret);
    }
    hits.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            (kept.range.end, kept.secret) = (
                kept.range.end.max(next.range.end),
                kept.secret.min(next.secret),
            );
        }
        overlaps
    });
    texts::splice(
        text,
        hits.into_iter()
            .map(|hit| (hit.range, hit.secret.marker()))
            .collect(),
    );
}
