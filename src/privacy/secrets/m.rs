//! Finds the credentials in a group of queries: inside literals and comments, and in literals that reach a
//! header, a password or a key.

use foldhash::{HashMap, HashSet};

use super::judge::Hint;
use super::{Hit, Secret, patterns, whole_value};
use crate::privacy::flow::{Flow, Value};
use crate::privacy::texts::Code;
use crate::syntax::m::{self, Binding, Expr, Token, TokenKind};

/// The fields that make a record with a password a connection string.
const CONNECTION_FIELDS: &[&str] = &[
    "driver",
    "dsn",
    "provider",
    "server",
    "data source",
    "uid",
    "user id",
];

/// A value that is used as a credential.
struct Sink {
    value: Value,
    hint: Hint,
    secret: Secret,
}

/// The hits in each text of the group.
pub(super) fn find(group: &[Code]) -> Vec<Vec<Hit>> {
    let (mut hits, has_sinks): (Vec<_>, Vec<_>) = group.iter().map(scan).unzip();
    if !has_sinks.contains(&true) {
        return hits;
    }
    let flow = Flow::new(group);
    let queries = (0..flow.queries.len()).filter(|query| has_sinks[flow.queries[*query].code]);
    let mut seen: HashMap<(Hint, Secret), HashSet<Value>> = HashMap::default();
    for Sink {
        value,
        hint,
        secret,
    } in queries.flat_map(|query| sinks(&flow, query))
    {
        let seen = seen.entry((hint, secret)).or_default();
        for literal in flow.literals(value, seen, &|operands| drop_user_name(&flow, operands)) {
            let hit = flow.content(literal).and_then(|(start, content)| {
                whole_value(content, hint, secret).map(|hit| hit.after(start))
            });
            hits[flow.queries[literal.query].code].extend(hit);
        }
    }
    hits
}

/// The hits that tokens alone show, and whether the tree could show more.
fn scan(code: &Code) -> (Vec<Hit>, bool) {
    let tokens = m::tokens(code.text);
    let word = |token: &Token| &code.text[token.span.range()];
    let (mut hits, mut has_sinks) = (Vec::new(), Hint::of(code.name).is_some());
    for (index, token) in tokens.iter().enumerate() {
        let (text, start) = (word(token), token.span.start as usize);
        match token.kind {
            TokenKind::Text => {
                let open = text.find('"').unwrap_or_default() + 1;
                let content = &text[open..text.len() - 1];
                hits.extend(
                    patterns::find(content, true)
                        .into_iter()
                        .map(|hit| hit.after(start + open)),
                );
                has_sinks |= content.starts_with('@') || patterns::announced(content).is_some();
            }
            TokenKind::Name => {
                let is_defined = tokens
                    .get(index + 1)
                    .is_some_and(|next| matches!(word(next), "=" | "as" | "," | ")"));
                has_sinks |= is_defined && Hint::of(text).is_some();
            }
            TokenKind::Comment | TokenKind::Invalid => {
                hits.extend(super::in_comment(code.text, token.span))
            }
            _ => {}
        }
    }
    (hits, has_sinks)
}

fn sinks(flow: &Flow, query: usize) -> Vec<Sink> {
    let (tree, root) = (flow.tree(query), flow.root(query));
    let named = |name: &str, value| {
        Hint::of(name).map(|hint| Sink {
            value,
            hint,
            secret: hint.secret(),
        })
    };
    let mut sinks: Vec<Sink> = named(&flow.queries[query].name, root).into_iter().collect();
    // `Source{[Key = "…"]}` picks a row.
    let row_keys: HashSet<_> = tree
        .nodes()
        .filter_map(|(_, expr)| {
            if let Expr::Item { key, .. } = expr {
                Some(*key)
            } else {
                None
            }
        })
        .collect();
    for (node, expr) in tree.nodes() {
        match expr {
            Expr::Let {
                steps: bindings, ..
            }
            | Expr::Record(bindings)
                if !row_keys.contains(&node) =>
            {
                let connects =
                    matches!(expr, Expr::Record(_)) && bindings.iter().any(is_connection_field);
                sinks.extend(
                    bindings
                        .iter()
                        .filter_map(|binding| named(&binding.name, root.at(binding.value)))
                        .map(|sink| {
                            if connects && sink.hint == Hint::Password {
                                Sink {
                                    secret: Secret::Password,
                                    ..sink
                                }
                            } else {
                                sink
                            }
                        }),
                );
            }
            Expr::Function { parameters, .. } => {
                for (position, name) in parameters
                    .iter()
                    .enumerate()
                    .filter(|(_, name)| Hint::of(name).is_some())
                {
                    sinks.extend(
                        flow.arguments(root.at(node), position)
                            .into_iter()
                            .filter_map(|value| named(name, value)),
                    );
                }
            }
            _ => sinks.extend(announced(flow, &pieces(flow, root.at(node)))),
        }
    }
    sinks
}

/// What `&` or `Text.Combine` puts together.
fn pieces(flow: &Flow, value: Value) -> Vec<Value> {
    match flow.tree(value.query).call(value.node) {
        Some(("Text.Combine", [list, ..])) => {
            flow.items(flow.definition(value.at(*list))).collect()
        }
        _ => flow.joined(value).unwrap_or_default(),
    }
}

/// The pieces that follow the likes of `Pwd=`, or that stand between the `:` and the `@` of an address.
fn announced(flow: &Flow, pieces: &[Value]) -> Vec<Sink> {
    let text = |piece: &Value| {
        let piece = flow.definition(*piece);
        let last = flow
            .joined(piece)
            .and_then(|mut inner| inner.pop())
            .unwrap_or(piece);
        flow.content(last).map_or("", |(_, text)| text)
    };
    let sink = |(index, pair): (usize, &[Value])| {
        let before = text(&pair[0]);
        let in_address = before.ends_with(':')
            && !before.ends_with("mailto:")
            && pieces
                .get(index + 2)
                .is_some_and(|next| text(next).starts_with('@'));
        let (hint, secret) = if in_address {
            (Hint::Password, Secret::Password)
        } else {
            patterns::announced(before)?
        };
        Some(Sink {
            value: pair[1],
            hint,
            secret,
        })
    };
    pieces.windows(2).enumerate().filter_map(sink).collect()
}

fn is_connection_field(field: &Binding) -> bool {
    CONNECTION_FIELDS
        .iter()
        .any(|name| field.name.eq_ignore_ascii_case(name))
}

/// In `user & ":" & password` only what follows the colon is secret. In `key & ":"` it is what comes before.
fn drop_user_name(flow: &Flow, operands: &mut Vec<Value>) {
    let ends_user = |operand: &Value| {
        flow.content(*operand)
            .is_some_and(|(_, text)| text.ends_with(':'))
    };
    if let Some(colon) = operands
        .iter()
        .rposition(ends_user)
        .filter(|colon| colon + 1 < operands.len())
    {
        operands.drain(..=colon);
    }
}
