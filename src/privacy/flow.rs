//! Follows an M value back to the text literals that it is made of, through steps, parameters, calls and `&`.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::texts::Code;
use crate::syntax::m::{self, Expr, Meaning, NodeId, Operator, Tree};

/// Library functions whose result holds the text of their first argument.
const CARRIERS: &[&str] = &[
    "Binary.ToText",
    "Text.Clean",
    "Text.Combine",
    "Text.From",
    "Text.FromBinary",
    "Text.Lower",
    "Text.ToBinary",
    "Text.Trim",
    "Text.TrimEnd",
    "Text.TrimStart",
    "Text.Upper",
    "Uri.EscapeDataString",
    "Uri.Combine",
];

/// One query: a whole text, or a member of a section document.
pub(super) struct Query<'a> {
    pub name: String,
    /// The position of its text in the group.
    pub code: usize,
    offset: usize,
    pub text: &'a str,
    tree: OnceCell<Tree>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Value {
    pub query: usize,
    pub node: NodeId,
}

impl Value {
    pub fn at(self, node: NodeId) -> Self {
        Self { node, ..self }
    }
}

/// The queries of a group. Each is parsed only when it is needed.
pub(super) struct Flow<'a> {
    pub queries: Vec<Query<'a>>,
    by_name: HashMap<String, usize>,
    /// The calls of each function that the queries define.
    calls: OnceCell<HashMap<Value, Vec<Value>>>,
}

impl<'a> Flow<'a> {
    pub fn new(group: &'a [Code]) -> Self {
        let mut queries = Vec::new();
        for (code, found) in group.iter().enumerate() {
            let query = |name, range: Range<usize>| Query {
                name,
                code,
                offset: range.start,
                text: &found.text[range],
                tree: OnceCell::new(),
            };
            let members = if found.text.contains("section ") {
                m::members(found.text).0
            } else {
                Vec::new()
            };
            if members.is_empty() {
                queries.push(query(found.name.to_owned(), 0..found.text.len()));
            }
            queries.extend(
                members
                    .into_iter()
                    .map(|member| query(member.name, member.body.range())),
            );
        }
        let by_name = queries
            .iter()
            .enumerate()
            .rev()
            .map(|(index, query)| (query.name.clone(), index))
            .collect();
        Self {
            queries,
            by_name,
            calls: OnceCell::new(),
        }
    }

    pub fn tree(&self, query: usize) -> &Tree {
        let query = &self.queries[query];
        query.tree.get_or_init(|| m::parse(query.text))
    }

    pub fn root(&self, query: usize) -> Value {
        Value {
            query,
            node: self.tree(query).root(),
        }
    }

    pub fn expr(&self, value: Value) -> &Expr {
        &self.tree(value.query)[value.node]
    }

    /// Where a node lies in its group's text.
    pub fn range(&self, value: Value) -> Range<usize> {
        let (offset, span) = (
            self.queries[value.query].offset,
            self.tree(value.query).span(value.node).range(),
        );
        offset + span.start..offset + span.end
    }

    /// What stands between the quotes of a text literal, as written, and where it starts in its group's text.
    pub fn content(&self, literal: Value) -> Option<(usize, &'a str)> {
        self.tree(literal.query).text(literal.node)?;
        let query = &self.queries[literal.query];
        let span = self.tree(literal.query).span(literal.node).range();
        let (open, content) = query.text[span.clone()].split_once('"')?;
        Some((
            query.offset + span.start + open.len() + 1,
            content.rsplit_once('"')?.0,
        ))
    }

    /// The expression that a name, a `let` or a `meta` stands for. A long chain of names is left unfinished.
    pub fn definition(&self, value: Value) -> Value {
        const HOPS: usize = 64;
        std::iter::successors(Some(value), |value| self.alias(*value))
            .take(HOPS)
            .last()
            .unwrap_or(value)
    }

    fn alias(&self, value: Value) -> Option<Value> {
        match self.expr(value) {
            Expr::Name {
                name,
                meaning: Meaning::Free,
                ..
            } => Some(self.root(*self.by_name.get(&**name)?)),
            Expr::Name { .. } => Some(value.at(self.tree(value.query).binding(value.node)?.value)),
            Expr::Let { body, .. } => Some(value.at(*body)),
            Expr::Chain { first, rest }
                if matches!(rest[..], [(Operator::Meta | Operator::As, _)]) =>
            {
                Some(value.at(*first))
            }
            _ => None,
        }
    }

    /// The items of a list literal.
    pub fn items(&self, list: Value) -> impl Iterator<Item = Value> {
        let items = if let Expr::List(items) = self.expr(list) {
            &items[..]
        } else {
            &[]
        };
        items.iter().map(move |item| list.at(*item))
    }

    /// The operands of a chain of `&`.
    pub fn joined(&self, value: Value) -> Option<Vec<Value>> {
        let Expr::Chain { first, rest } = self.expr(value) else {
            return None;
        };
        let operands = [*first]
            .into_iter()
            .chain(rest.iter().map(|(_, operand)| *operand));
        let is_join = rest
            .iter()
            .all(|(operator, _)| *operator == Operator::Concatenate);
        is_join.then(|| operands.map(|node| value.at(node)).collect())
    }

    /// The literals that `start` is made of, but for those behind what `seen` holds.
    /// `narrow` picks the operands of a chain of `&` that matter.
    pub fn literals(
        &self,
        start: Value,
        seen: &mut HashSet<Value>,
        narrow: &dyn Fn(&mut Vec<Value>),
    ) -> Vec<Value> {
        let (mut open, mut literals) = (vec![start], Vec::new());
        while let Some(value) = open.pop() {
            if !seen.insert(value) {
                continue;
            }
            if let Some(mut operands) = self.joined(value) {
                narrow(&mut operands);
                open.extend(operands);
            } else if let Expr::Text(_) = self.expr(value) {
                literals.push(value);
            } else {
                open.extend(self.alias(value));
                open.extend(self.parts(value));
            }
        }
        literals
    }

    fn parts(&self, value: Value) -> Vec<Value> {
        let tree = self.tree(value.query);
        let nodes = match self.expr(value) {
            Expr::List(items) => items.clone(),
            Expr::If {
                branches,
                otherwise,
            } => branches
                .iter()
                .map(|(_, result)| *result)
                .chain([*otherwise])
                .collect(),
            Expr::Try { body, handler } => [*body].into_iter().chain(*handler).collect(),
            // A parameter keeps other values in its metadata.
            Expr::Chain { rest, .. } if matches!(rest[..], [(Operator::Meta, _)]) => {
                ["DefaultValue", "List"]
                    .iter()
                    .filter_map(|name| tree.field(rest[0].1, name))
                    .collect()
            }
            Expr::Chain { first, rest } if matches!(rest[..], [(Operator::Coalesce, _)]) => {
                vec![*first, rest[0].1]
            }
            Expr::Field { target, name, .. } => {
                let record = self.definition(value.at(*target));
                return self
                    .tree(record.query)
                    .field(record.node, name)
                    .map(|node| record.at(node))
                    .into_iter()
                    .collect();
            }
            Expr::Name {
                meaning: Meaning::Parameter { owner, index },
                ..
            } => {
                return self.arguments(value.at(*owner), *index as usize);
            }
            Expr::Call {
                function,
                arguments,
            } => {
                let callee = self.definition(value.at(*function));
                if let Expr::Function { body, .. } = self.expr(callee) {
                    return vec![callee.at(*body)];
                }
                let carries = tree
                    .free_name(*function)
                    .is_some_and(|name| CARRIERS.contains(&name));
                arguments
                    .first()
                    .filter(|_| carries)
                    .copied()
                    .into_iter()
                    .collect()
            }
            _ => Vec::new(),
        };
        nodes.into_iter().map(|node| value.at(node)).collect()
    }

    /// What each call passes to a function at one position.
    pub fn arguments(&self, function: Value, position: usize) -> Vec<Value> {
        let calls = self.calls.get_or_init(|| self.find_calls()).get(&function);
        let argument = |call: &Value| match self.expr(*call) {
            Expr::Call { arguments, .. } => Some(call.at(*arguments.get(position)?)),
            _ => None,
        };
        calls.into_iter().flatten().filter_map(argument).collect()
    }

    fn find_calls(&self) -> HashMap<Value, Vec<Value>> {
        let mut calls: HashMap<Value, Vec<Value>> = HashMap::default();
        for query in 0..self.queries.len() {
            for (node, expr) in self.tree(query).nodes() {
                if let Expr::Call { function, .. } = expr {
                    let callee = self.definition(Value {
                        query,
                        node: *function,
                    });
                    calls.entry(callee).or_default().push(Value { query, node });
                }
            }
        }
        calls
    }
}
