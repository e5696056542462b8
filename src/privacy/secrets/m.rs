//! Finds the credentials in a group of queries: inside literals and comments, and in literals that
//! flow into a header, a password or a key.

use foldhash::{HashMap, HashSet};

use super::hint::Hint;
use super::patterns::{self, Quoting};
use super::{Hit, Purpose, Secret};
use crate::privacy::texts::{self, NamedText};
use crate::syntax::m::flow::{Flow, FlowNode};
use crate::syntax::m::{self, Binding, Expr, NodeId, Token, TokenKind, Tree};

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
    value: FlowNode,
    purpose: Purpose,
}

/// The hits in each text of the group.
pub(super) fn find(group: &[NamedText]) -> Vec<Vec<Hit>> {
    let mut hits = Vec::new();
    let mut has_sinks = Vec::new();
    for code in group {
        let tokens = m::tokens(code.text);
        hits.push(hits_in_tokens(code.text, &tokens));
        has_sinks.push(may_have_sinks(code, &tokens));
    }
    if !has_sinks.contains(&true) {
        return hits;
    }

    let flow = texts::flow(group);
    let roots = flow.roots(|query| has_sinks[query.document]);
    let mut visited: HashMap<Purpose, HashSet<FlowNode>> = HashMap::default();
    for Sink { value, purpose } in roots.flat_map(|root| sinks(&flow, root)) {
        let visited = visited.entry(purpose).or_default();
        for literal in flow.literals(value, visited, &|operands| drop_user_name(&flow, operands)) {
            if let Some(content) = flow.content(literal)
                && let Some(hit) = purpose.credential_in(content.text)
            {
                hits[flow.query(literal).document].push(hit.shifted(content.start));
            }
        }
    }
    hits
}

/// The credentials that a literal or a comment shows by itself.
fn hits_in_tokens(text: &str, tokens: &[Token]) -> Vec<Hit> {
    let mut hits = Vec::new();
    for token in tokens {
        match token.kind {
            TokenKind::Text => {
                let content = literal_content(token.text(text));
                let start = token.span.range().end - 1 - content.len();
                let inside = patterns::find(content, Quoting::Doubled);
                hits.extend(inside.into_iter().map(|hit| hit.shifted(start)));
            }
            TokenKind::Comment | TokenKind::Invalid => {
                hits.extend(super::in_comment(text, token.span));
            }
            _ => {}
        }
    }
    hits
}

/// What stands between the quotes of a text token.
fn literal_content(token: &str) -> &str {
    let start = token.find('"').unwrap_or_default() + 1;
    &token[start..token.len() - 1]
}

/// A quick test that spares most queries from being parsed for [`sinks`].
fn may_have_sinks(code: &NamedText, tokens: &[Token]) -> bool {
    let suggests_sink = |(index, token): (usize, &Token)| match token.kind {
        TokenKind::Text => {
            let content = literal_content(token.text(code.text));
            content.starts_with('@') || patterns::announced(content).is_some()
        }
        TokenKind::Name => {
            let next = tokens.get(index + 1).map(|next| next.text(code.text));
            let is_declared = matches!(next, Some("=" | "as" | "," | ")"));
            is_declared && Hint::of(token.text(code.text)).is_some()
        }
        _ => false,
    };
    Hint::of(&code.name).is_some() || tokens.iter().enumerate().any(suggests_sink)
}

/// The values of one query that are named like a credential, or stand where one belongs.
fn sinks(flow: &Flow, root: FlowNode) -> Vec<Sink> {
    let tree = flow.tree(root);
    let mut sinks = Vec::new();
    if let Some(purpose) = Purpose::of_name(&flow.query(root).name) {
        sinks.push(Sink {
            value: root,
            purpose,
        });
    }

    let row_keys = row_keys(tree);
    for (node, expr) in tree.nodes() {
        let value = root.at(node);
        match expr {
            Expr::Let { .. } | Expr::Record(_) if row_keys.contains(&node) => {}
            Expr::Let { steps, .. } => sinks.extend(binding_sinks(value, steps)),
            Expr::Record(fields) => sinks.extend(field_sinks(value, fields)),
            Expr::Function { parameters, .. } => {
                for (position, name) in parameters.iter().enumerate() {
                    if let Some(purpose) = Purpose::of_name(name) {
                        let arguments = flow.arguments(value, position);
                        sinks.extend(arguments.into_iter().map(|value| Sink { value, purpose }));
                    }
                }
            }
            _ => sinks.extend(announced_sinks(flow, &joined_pieces(flow, value))),
        }
    }
    sinks
}

/// The records that pick a row, as in `Source{[Key = "…"]}`. Such a `Key` is no credential.
fn row_keys(tree: &Tree) -> HashSet<NodeId> {
    tree.nodes()
        .filter_map(|(_, expr)| match expr {
            Expr::Item { key, .. } => Some(*key),
            _ => None,
        })
        .collect()
}

fn binding_sinks(owner: FlowNode, bindings: &[Binding]) -> Vec<Sink> {
    let sink = |binding: &Binding| {
        let purpose = Purpose::of_name(&binding.name)?;
        let value = owner.at(binding.value);
        Some(Sink { value, purpose })
    };
    bindings.iter().filter_map(sink).collect()
}

/// In a record that is a connection string, a field named like a password certainly is one.
fn field_sinks(record: FlowNode, fields: &[Binding]) -> Vec<Sink> {
    let mut sinks = binding_sinks(record, fields);
    if fields.iter().any(is_connection_field) {
        for sink in &mut sinks {
            if sink.purpose.hint == Hint::Password {
                sink.purpose.secret = Secret::Password;
            }
        }
    }
    sinks
}

fn is_connection_field(field: &Binding) -> bool {
    CONNECTION_FIELDS
        .iter()
        .any(|name| field.name.eq_ignore_ascii_case(name))
}

/// What `&` or `Text.Combine` puts together. Other nodes have no pieces.
fn joined_pieces(flow: &Flow, value: FlowNode) -> Vec<FlowNode> {
    match flow.call(value) {
        Some(("Text.Combine", [list, ..])) => {
            flow.items(flow.definition(value.at(*list))).collect()
        }
        _ => flow.concatenated(value).unwrap_or_default(),
    }
}

/// The pieces that follow the likes of `Pwd=`, or that stand between the `:` and the `@` of a URL.
fn announced_sinks(flow: &Flow, pieces: &[FlowNode]) -> Vec<Sink> {
    let mut sinks = Vec::new();
    for (index, value) in pieces.iter().copied().enumerate().skip(1) {
        let before = final_text(flow, pieces[index - 1]);
        let is_before_host = |next: &FlowNode| final_text(flow, *next).starts_with('@');
        let is_url_password = before.ends_with(':')
            && !before.ends_with("mailto:")
            && pieces.get(index + 1).is_some_and(is_before_host);

        if is_url_password {
            let purpose = Purpose::PASSWORD;
            sinks.push(Sink { value, purpose });
        } else if let Some(purpose) = patterns::announced(before) {
            sinks.push(Sink { value, purpose });
        }
    }
    sinks
}

/// The literal that a piece is, or that its own chain of `&` ends in. Empty if there is none.
fn final_text<'a>(flow: &Flow<'a>, piece: FlowNode) -> &'a str {
    let piece = flow.definition(piece);
    let operands = flow.concatenated(piece).unwrap_or_default();
    let last = operands.last().copied().unwrap_or(piece);
    flow.content(last).map_or("", |content| content.text)
}

/// In `user & ":" & password` only what follows the colon is secret.
/// In `key & ":"` it is what comes before.
fn drop_user_name(flow: &Flow, operands: &mut Vec<FlowNode>) {
    let ends_in_colon = |operand: &FlowNode| {
        flow.content(*operand)
            .is_some_and(|content| content.text.ends_with(':'))
    };
    if let Some(colon) = operands.iter().rposition(ends_in_colon)
        && colon + 1 < operands.len()
    {
        operands.drain(..=colon);
    }
}
