//! Parses a model's queries and reads what their text alone shows: references, parameters and typed-in rows.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::reach::{post_order, reach_of};
use super::{Parameter, Query, QueryReference, RangeUse, Reach, TypedInData};
use crate::model::{Gap, GapScope, ModelId, PartitionSource, QueryId};
use crate::syntax::m::{self, Expr, NodeId, Operator, TokenKind, Tree};
use crate::workspace::Workspace;

/// The queries of one model. Within it, a query is known by its position in `list`.
pub(super) struct ModelQueries<'a> {
    pub model: ModelId,
    pub list: Vec<Query>,
    pub positions: HashMap<QueryId, usize>,
    pub by_name: HashMap<&'a str, usize>,
    /// The queries that reach others by a computed name.
    pub reflective: Vec<QueryId>,
}

impl<'a> ModelQueries<'a> {
    pub fn read(workspace: &'a Workspace, model: ModelId, gaps: &mut Vec<Gap>) -> Self {
        let (positions, by_name) = Default::default();
        let mut queries = Self {
            model,
            list: Vec::new(),
            positions,
            by_name,
            reflective: Vec::new(),
        };
        let all: Vec<_> = workspace.queries(model).collect();
        for (position, (id, _)) in all.iter().enumerate() {
            queries.positions.insert(*id, position);
            if !matches!(id, QueryId::Polling(_)) {
                queries
                    .by_name
                    .entry(workspace.query_name(*id))
                    .or_insert(position);
            }
        }
        let ids: Vec<QueryId> = all.iter().map(|(id, _)| *id).collect();
        for (id, expression) in all {
            let mut query = Query::empty(id);
            if let Some(text) = expression
                .map(|found| found.text.as_str())
                .filter(|text| !text.trim().is_empty())
            {
                let tree = m::parse(text);
                let target = |name: &str| queries.by_name.get(name).map(|position| ids[*position]);
                if let Some(error) = &tree.error {
                    let part = format!("query {}", workspace.query_name(id));
                    let reason = format!(
                        "Its M could not be read at line {}: {}. Check it in Power Query's Advanced Editor.",
                        error.span.line(text),
                        error.message
                    );
                    gaps.push(Gap::new(
                        GapScope::Query,
                        &workspace[model].path,
                        part,
                        reason,
                    ));
                    query.references = possible_references(text, &tree, target);
                } else {
                    query.reach = reach_of(&tree);
                    let is_reflective = query.find_references(&tree, target);
                    queries.reflective.extend(is_reflective.then_some(id));
                }
                query.typed_in = typed_in(&tree);
                query.tree = Some(tree);
            }
            queries.list.push(query);
        }
        queries.mark_used(workspace);
        queries
    }

    /// The positions of the queries that the one at `position` needs at least that surely.
    pub fn needed_by(
        &self,
        workspace: &Workspace,
        position: usize,
        least: Reach,
    ) -> impl Iterator<Item = usize> {
        let query = &self.list[position];
        let named = query
            .references
            .iter()
            .filter(move |reference| reference.reach >= least);
        named
            .map(|reference| self.positions[&reference.target])
            .chain(self.container_of(workspace, query.id))
    }

    /// The shared query through which an entity partition reaches its table.
    pub fn container_of(&self, workspace: &Workspace, id: QueryId) -> Option<usize> {
        let QueryId::Partition(partition) = id else {
            return None;
        };
        let PartitionSource::Entity { shared_query, .. } = &workspace[partition].source else {
            return None;
        };
        self.by_name.get(shared_query.as_str()).copied()
    }

    /// The queries at `starts` and all that they need, each after those that it needs.
    pub fn in_order(
        &self,
        workspace: &Workspace,
        starts: impl IntoIterator<Item = usize>,
        least: Reach,
    ) -> Vec<usize> {
        post_order(
            starts,
            self.list.len(),
            |at| at,
            |at| self.needed_by(workspace, at, least),
        )
    }

    fn mark_used(&mut self, workspace: &Workspace) {
        let loaded: Vec<usize> = (0..self.list.len())
            .filter(|at| self.list[*at].id.table().is_some())
            .collect();
        for position in self.in_order(workspace, loaded.iter().copied(), Reach::Maybe) {
            self.list[position].used = true;
        }
        for position in self.in_order(workspace, loaded, Reach::Always) {
            self.list[position].always_runs = true;
        }
    }
}

impl Query {
    fn empty(id: QueryId) -> Self {
        let (references, typed_in, sources, reach) = Default::default();
        let range = RangeUse::default();
        Self {
            id,
            tree: None,
            references,
            used: false,
            always_runs: false,
            typed_in,
            sources,
            range,
            reach,
        }
    }

    /// Returns whether it also uses `#shared` or `#sections` in a way that could reach any query.
    fn find_references(&mut self, tree: &Tree, target: impl Fn(&str) -> Option<QueryId>) -> bool {
        let is_environment =
            |node: NodeId| matches!(tree.free_name(node), Some("#shared" | "#sections"));
        let mut environments = HashSet::default();
        for (node, expr) in tree.nodes() {
            let (reach, span) = (self.reach(node), tree.span(node));
            let mut add = |name: &str| {
                self.references
                    .extend(target(name).map(|target| QueryReference {
                        target,
                        node,
                        span,
                        reach,
                    }));
            };
            match (expr, tree.call(node)) {
                _ if is_environment(node) => environments.extend([node]),
                (Expr::Field { target, name, .. }, _)
                    if tree.free_name(*target) == Some("#shared") =>
                {
                    environments.remove(target);
                    add(name);
                }
                (_, Some(("Record.Field", &[environment, name])))
                    if is_environment(environment) =>
                {
                    if let Some(name) = tree.text(name) {
                        environments.remove(&environment);
                        add(name);
                    }
                }
                (_, Some(("Expression.Evaluate", &[code, environment])))
                    if is_environment(environment) =>
                {
                    if let Some(inner) = tree.text(code).map(m::parse) {
                        environments.remove(&environment);
                        inner
                            .nodes()
                            .filter_map(|(node, _)| inner.free_name(node))
                            .for_each(add);
                    }
                }
                _ => tree.free_name(node).into_iter().for_each(add),
            }
        }
        !environments.is_empty()
    }
}

/// In text that does not parse, any name may be a reference.
fn possible_references(
    text: &str,
    tree: &Tree,
    target: impl Fn(&str) -> Option<QueryId>,
) -> Vec<QueryReference> {
    let mut found = Vec::new();
    let mut add = |name: &str, span| {
        let (node, reach) = (tree.root(), Reach::Never);
        found.extend(target(name).map(|target| QueryReference {
            target,
            node,
            span,
            reach,
        }));
    };
    for token in &tree.tokens {
        let written = &text[token.span.range()];
        match token.kind {
            TokenKind::Name | TokenKind::Field => add(&m::unquote(written), token.span),
            // A stray quote turns the code after it into text.
            TokenKind::Text | TokenKind::Invalid => {
                add(written.trim_matches('"'), token.span);
                let words = written.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
                words.for_each(|word| add(word, token.span));
            }
            _ => {}
        }
    }
    found
}

pub(super) fn parameter(workspace: &Workspace, query: &Query) -> Option<Parameter> {
    let (QueryId::Shared(id), Some(tree)) = (query.id, &query.tree) else {
        return None;
    };
    let Expr::Chain { first, rest } = &tree[tree.root()] else {
        return None;
    };
    let &(Operator::Meta, record) = rest.last()? else {
        return None;
    };
    if tree[tree.field(record, "IsParameterQuery")?] != Expr::Logical(true) {
        return None;
    }
    let value_span = tree.span(*first);
    let value = match &tree[*first] {
        Expr::Null => None,
        Expr::Text(text) => Some(text.to_string()),
        _ => Some(workspace[id].expression.text[value_span.range()].to_owned()),
    };
    let data_type = match tree.field(record, "Type").map(|node| &tree[node]) {
        Some(Expr::Text(word) | Expr::Type { word, .. } | Expr::Name { name: word, .. }) => word,
        _ => "Any",
    };
    Some(Parameter {
        id,
        data_type: data_type.to_owned(),
        value,
        value_span,
        sets: Vec::new(),
    })
}

fn typed_in(tree: &Tree) -> Vec<TypedInData> {
    let mut found: Vec<TypedInData> = Vec::new();
    let written = |node: NodeId| tree.binding(node).map_or(node, |binding| binding.value);
    // Outer calls come first, so that rows inside rows are listed once.
    let mut taken = HashSet::default();
    for (node, _) in tree.nodes().rev() {
        let (rows, columns) = match tree.call(node) {
            Some(("#table", &[columns, rows])) => (rows, Some(columns)),
            Some((
                "Table.FromRows" | "Table.FromColumns" | "Table.FromRecords",
                [rows, rest @ ..],
            )) => (*rows, rest.first().copied()),
            Some(("Binary.FromText", _)) => (node, None),
            _ => continue,
        };
        let mut rows = written(rows);
        while let Some(("Json.Document" | "Binary.Decompress" | "Binary.FromText", [inner, ..])) =
            tree.call(rows)
        {
            rows = *inner;
        }
        let rows = written(rows);
        let blank = match &tree[rows] {
            Expr::Text(text) if !text.is_empty() => "\"\"",
            Expr::List(items) if items.iter().any(|item| holds_literal(tree, *item)) => "{}",
            _ => continue,
        };
        let span = tree.span(rows);
        let is_inside = found
            .last()
            .is_some_and(|outer| outer.rows.start <= span.start && span.end <= outer.rows.end);
        if taken.insert(rows) && !is_inside {
            let columns = column_names(tree, columns.map(written), rows);
            found.push(TypedInData {
                rows: span,
                blank,
                columns,
            });
        }
    }
    found.sort_by_key(|data| data.rows);
    found
}

fn holds_literal(tree: &Tree, row: NodeId) -> bool {
    matches!(tree[row], Expr::List(_) | Expr::Record(_))
        && tree
            .children(row)
            .any(|cell| matches!(tree[cell], Expr::Text(_) | Expr::Number(_)))
}

fn column_names(tree: &Tree, columns: Option<NodeId>, rows: NodeId) -> Vec<Arc<str>> {
    match columns.map(|columns| &tree[columns]) {
        Some(Expr::List(names)) => names
            .iter()
            .filter_map(|name| tree.text(*name))
            .map(Arc::from)
            .collect(),
        Some(Expr::Type { fields, .. }) => fields.clone(),
        // "Enter data" wraps its type in a `let`.
        Some(Expr::Let { body, .. }) => column_names(tree, Some(*body), rows),
        _ => tree
            .children(rows)
            .take(1)
            .flat_map(|row| tree.bindings(row))
            .map(|field| field.name.clone())
            .collect(),
    }
}
