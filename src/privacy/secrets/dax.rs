//! Finds the credentials in a group of DAX expressions.
//!
//! Tokens are enough. DAX calls no source, so a credential is only ever part of a link's text, and
//! an expression that does not parse has to be masked too.

use foldhash::HashMap;

use super::hint::Hint;
use super::patterns::{self, Quoting};
use super::{Hit, Purpose};
use crate::privacy::texts::NamedText;
use crate::syntax::dax::{self, Class, Token};
use crate::text::fold;

/// A string without its quotes.
#[derive(Clone, Copy)]
struct Literal<'a> {
    start: usize,
    content: &'a str,
}

impl<'a> Literal<'a> {
    fn of(text: &'a str, token: Token) -> Option<Self> {
        let content = text[token.span.range()]
            .strip_prefix('"')?
            .strip_suffix('"')?;
        let start = token.span.range().start + 1;
        Some(Self { start, content })
    }

    /// Much DAX makes labels, so a name alone does not make plain words a credential.
    fn as_credential(self, purpose: Purpose) -> Option<Hit> {
        let is_label = self
            .content
            .chars()
            .all(|c| c.is_alphabetic() || " :.-".contains(c));
        if is_label && !purpose.secret.is_certain() {
            return None;
        }
        Some(purpose.credential_in(self.content)?.shifted(self.start))
    }
}

/// The hits in each text of the group.
pub(super) fn find(group: &[NamedText]) -> Vec<Vec<Hit>> {
    let mut field_purposes = HashMap::default();
    let mut hits = Vec::new();
    for code in group {
        hits.push(scan(code.text, &mut field_purposes));
    }
    for (code, hits) in group.iter().zip(&mut hits) {
        hits.extend(whole_formula(code, &field_purposes));
    }
    hits
}

/// A measure or column that is one literal, and is named or used like a credential.
fn whole_formula(code: &NamedText, field_purposes: &HashMap<String, Purpose>) -> Option<Hit> {
    if !code.text.contains('"') {
        return None;
    }
    let by_use = field_purposes.get(&fold(&code.name)).copied();
    let purpose = by_use.or_else(|| Purpose::of_name(&code.name))?;

    let mut tokens = dax::tokens(code.text).filter(|token| token.class != Class::Comment);
    match (tokens.next(), tokens.next()) {
        (Some(only), None) => Literal::of(code.text, only)?.as_credential(purpose),
        _ => None,
    }
}

/// The hits in one expression. A measure or column that follows the likes of `"key=" &` is added
/// to `field_purposes`, under its folded name.
fn scan(text: &str, field_purposes: &mut HashMap<String, Purpose>) -> Vec<Hit> {
    let may_have_literal_or_comment = text.contains(['"', '/', '-']);
    if !may_have_literal_or_comment {
        return Vec::new();
    }

    let (comments, tokens): (Vec<_>, Vec<_>) =
        dax::tokens(text).partition(|token| matches!(token.class, Class::Comment | Class::Unknown));
    let mut scanner = Scanner {
        text,
        hits: Vec::new(),
        variables: HashMap::default(),
        field_purposes,
    };
    for comment in comments {
        scanner.hits.extend(super::in_comment(text, comment.span));
    }
    for (index, token) in tokens.iter().enumerate() {
        if let Some(literal) = Literal::of(text, *token) {
            scanner.search_inside(literal);
            scanner.check_name_before(&tokens[..index], literal);
            scanner.check_value_after(literal, &tokens[index + 1..]);
        }
    }
    scanner.hits
}

struct Scanner<'a> {
    text: &'a str,
    hits: Vec<Hit>,
    /// The variables that are given a literal, by their folded names.
    variables: HashMap<String, Literal<'a>>,
    field_purposes: &'a mut HashMap<String, Purpose>,
}

impl<'a> Scanner<'a> {
    fn written(&self, token: &Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn search_inside(&mut self, literal: Literal) {
        let hits = patterns::find(literal.content, Quoting::Doubled);
        self.hits
            .extend(hits.into_iter().map(|hit| hit.shifted(literal.start)));
    }

    /// `VAR apiKey = "…"`, or a password that is compared with the literal.
    fn check_name_before(&mut self, before: &[Token], literal: Literal<'a>) {
        let [left @ .., sign] = before else {
            return;
        };
        if !matches!(self.written(sign), "=" | "==") {
            return;
        }
        // The name may be inside a call, as in `SELECTEDVALUE(T[Password]) = "…"`.
        let mut nearest = left.iter().rev().take(2);
        let Some(name) = nearest.find(|token| token.class != Class::Punctuation) else {
            return;
        };

        let name = name.value(self.text);
        let is_variable =
            matches!(left, [.., keyword, _] if self.written(keyword).eq_ignore_ascii_case("VAR"));
        if let Some(purpose) = Purpose::of_name(&name)
            && (is_variable || purpose.hint == Hint::Password)
        {
            self.hits.extend(literal.as_credential(purpose));
        }
        if is_variable {
            self.variables.insert(fold(&name), literal);
        }
    }

    /// `"…key=" & value`, where the value is a literal, a variable, a measure or a column.
    fn check_value_after(&mut self, literal: Literal, after: &[Token]) {
        if let [operator, rest @ ..] = after
            && self.written(operator) == "&"
            && let Some(purpose) = patterns::announced(literal.content)
            && let Some(value) = rest.iter().find(|token| token.class != Class::Table)
        {
            let name = fold(&value.value(self.text));
            let variable = self.variables.get(&name).copied();
            if value.class == Class::Field {
                self.field_purposes.insert(name, purpose);
            } else if let Some(literal) = Literal::of(self.text, *value).or(variable) {
                self.hits.extend(literal.as_credential(purpose));
            }
        }
    }
}
