//! Finds the credentials in a group of DAX expressions. Tokens are enough: DAX calls no source.

use foldhash::HashMap;

use super::judge::Hint;
use super::{Hit, Secret, patterns, whole_value};
use crate::privacy::texts::Code;
use crate::syntax::dax::{self, Class, Token};
use crate::text::fold;

/// A string without its quotes, and where it starts.
type Literal<'a> = (usize, &'a str);

/// The hits in each text of the group.
pub(super) fn find(group: &[Code]) -> Vec<Vec<Hit>> {
    let mut joined = HashMap::default();
    let mut hits: Vec<_> = group
        .iter()
        .map(|code| scan(code.text, &mut joined))
        .collect();
    for (code, hits) in group
        .iter()
        .zip(&mut hits)
        .filter(|(code, _)| code.text.contains('"'))
    {
        let used_as = if joined.is_empty() {
            None
        } else {
            joined.get(&fold(code.name)).copied()
        };
        let Some((hint, secret)) = used_as.or_else(|| named(code.name)) else {
            continue;
        };
        let tokens: Vec<_> = dax::tokens(code.text)
            .filter(|token| token.class != Class::Comment)
            .take(2)
            .collect();
        if let [only] = tokens[..] {
            hits.extend(
                literal(code.text, only).and_then(|literal| credential(literal, hint, secret)),
            );
        }
    }
    hits
}

fn named(name: &str) -> Option<(Hint, Secret)> {
    Hint::of(name).map(|hint| (hint, hint.secret()))
}

fn literal(text: &str, token: Token) -> Option<Literal<'_>> {
    let content = text[token.span.range()]
        .strip_prefix('"')?
        .strip_suffix('"')?;
    Some((token.span.start as usize + 1, content))
}

/// Much DAX makes labels, so a name alone does not make plain words a credential.
fn credential((start, content): Literal, hint: Hint, secret: Secret) -> Option<Hit> {
    let is_label = !secret.is_certain()
        && content
            .chars()
            .all(|c| c.is_alphabetic() || " :.-".contains(c));
    whole_value(content, hint, secret)
        .filter(|_| !is_label)
        .map(|hit| hit.after(start))
}

/// `joined` gets the measures and columns that are joined on after the likes of `key=`.
fn scan(text: &str, joined: &mut HashMap<String, (Hint, Secret)>) -> Vec<Hit> {
    if !text.contains(['"', '/', '-']) {
        return Vec::new();
    }
    let (comments, tokens): (Vec<_>, Vec<_>) =
        dax::tokens(text).partition(|token| matches!(token.class, Class::Comment | Class::Unknown));
    let word = |index: usize| {
        tokens
            .get(index)
            .map_or("", |token| &text[token.span.range()])
    };
    let mut hits: Vec<Hit> = comments
        .iter()
        .flat_map(|comment| super::in_comment(text, comment.span))
        .collect();
    let mut variables: HashMap<String, Literal> = HashMap::default();
    for (index, found) in tokens
        .iter()
        .enumerate()
        .filter_map(|(index, token)| Some((index, literal(text, *token)?)))
    {
        hits.extend(
            patterns::find(found.1, true)
                .into_iter()
                .map(|hit| hit.after(found.0)),
        );
        if let [before @ .., sign] = &tokens[..index]
            && matches!(&text[sign.span.range()], "=" | "==")
            && let Some(name) = before
                .iter()
                .rev()
                .take(2)
                .find(|token| token.class != Class::Punctuation)
        {
            // A variable is given the literal, or a password is compared with it.
            let is_variable = index >= 3 && word(index - 3).eq_ignore_ascii_case("VAR");
            let name = name.value(text);
            let used_as = named(&name).filter(|(hint, _)| is_variable || *hint == Hint::Password);
            hits.extend(used_as.and_then(|(hint, secret)| credential(found, hint, secret)));
            if is_variable {
                variables.insert(fold(&name), found);
            }
        }
        if word(index + 1) == "&"
            && let Some((hint, secret)) = patterns::announced(found.1)
            && let Some(next) = tokens[index + 2..]
                .iter()
                .find(|token| token.class != Class::Table)
        {
            let name = fold(&next.value(text));
            if next.class == Class::Field {
                joined.insert(name, (hint, secret));
            } else if let Some(value) =
                literal(text, *next).or_else(|| variables.get(&name).copied())
            {
                hits.extend(credential(value, hint, secret));
            }
        }
    }
    hits
}
