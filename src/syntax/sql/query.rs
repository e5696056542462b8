//! Follows columns through a parsed query: aliases, joins, subqueries, common table expressions and unions.

use std::rc::Rc;

use foldhash::HashMap;
use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, JoinConstraint, JoinOperator, ObjectName, Query, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableAlias, TableFactor, TableWithJoins,
};

use super::{ColumnRef, Output, Relation, Statement};
use crate::limits::FOLDING_STEPS;
use crate::text::same_name;

#[derive(Default)]
pub(super) struct Reader {
    pub statement: Statement,
    positions: HashMap<String, usize>,
    /// Common table expressions, innermost last.
    defined: Vec<(String, Rc<Relation>)>,
    /// What each enclosing `FROM` offers, under its alias. Innermost last.
    scopes: Vec<Vec<(String, Rc<Relation>)>>,
    /// Columns copied or compared so far. Stars over stars can multiply them.
    work: usize,
}

pub(super) fn statement(query: &Query) -> Statement {
    let mut reader = Reader::default();
    let select = reader.query(query);
    let is_followed = reader.spend(0);
    Statement {
        select: is_followed.then_some(select),
        ..reader.statement
    }
    .tidied()
}

fn unfollowed() -> Relation {
    Relation {
        is_open: true,
        ..Relation::default()
    }
}

fn parts(name: &ObjectName) -> Vec<&str> {
    name.0
        .iter()
        .filter_map(|part| part.as_ident())
        .map(|part| part.value.as_str())
        .collect()
}

impl Relation {
    fn size(&self) -> usize {
        self.stars.len()
            + self
                .columns
                .iter()
                .map(|column| 1 + column.inputs.len())
                .sum::<usize>()
    }
}

impl Reader {
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= FOLDING_STEPS
    }

    pub(super) fn query(&mut self, query: &Query) -> Relation {
        let outer = self.defined.len();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            // Its own name inside it adds no columns but those of its first part.
            let name = cte.alias.name.value.clone();
            let is_recursive = matches!(*cte.query.body, SetExpr::SetOperation { .. });
            self.defined
                .extend(is_recursive.then(|| (name.clone(), Rc::default())));
            let relation = renamed(self.query(&cte.query), Some(&cte.alias));
            self.defined.push((name, Rc::new(relation)));
        }
        let relation = self.set(&query.body);
        self.defined.truncate(outer);
        relation
    }

    fn set(&mut self, mut body: &SetExpr) -> Relation {
        let mut others = Vec::new();
        while let SetExpr::SetOperation { left, right, .. } = body {
            others.push(&**right);
            body = left;
        }
        let mut first = match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query),
            _ => unfollowed(),
        };
        for other in others.into_iter().rev() {
            let other = self.set(other);
            // Columns are matched by position, which a star hides.
            let is_aligned = other.columns.len() == first.columns.len()
                && other.stars.is_empty() == first.stars.is_empty();
            let mut matched = other.columns.into_iter().filter(|_| is_aligned);
            first
                .columns
                .iter_mut()
                .for_each(|column| column.absorb(matched.next().unwrap_or_default()));
            first.is_union = first.stars.len() <= 1 || first.is_union;
            first.is_open |= other.is_open || !is_aligned;
            first.stars.extend(other.stars);
        }
        first
    }

    fn select(&mut self, select: &Select) -> Relation {
        self.scopes.push(Vec::new());
        select.from.iter().for_each(|from| self.add_joined(from));
        if !select.lateral_views.is_empty() {
            self.offer(String::new(), unfollowed());
        }
        let mut relation = Relation::default();
        for item in &select.projection {
            self.project(item, &mut relation);
        }
        let grouped = if let GroupByExpr::Expressions(keys, _) = &select.group_by {
            &keys[..]
        } else {
            &[]
        };
        let conditions = [&select.selection, &select.having, &select.qualify]
            .into_iter()
            .flatten();
        // Some dialects let these name an output, which is then no column of a table.
        for (expr, sees_outputs) in conditions
            .map(|test| (test, Some(test) != select.selection.as_ref()))
            .chain(grouped.iter().map(|key| (key, true)))
        {
            self.decides_rows(expr, if sees_outputs { &relation.columns } else { &[] });
        }
        if matches!(select.distinct, Some(Distinct::Distinct)) {
            self.statement.row_inputs.extend(
                relation
                    .columns
                    .iter()
                    .flat_map(|column| column.inputs.clone()),
            );
        }
        self.scopes.pop();
        relation
    }

    fn project(&mut self, item: &SelectItem, relation: &mut Relation) {
        let (name, expr) = match item {
            SelectItem::ExprWithAlias { expr, alias } => (alias.value.as_str(), expr),
            SelectItem::UnnamedExpr(expr) => (super::expression::own_name(expr), expr),
            SelectItem::Wildcard(_) => return self.star(None, relation),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                return self.star(parts(name).last().copied(), relation);
            }
            _ => return relation.is_open = true,
        };
        relation.columns.push(Output {
            name: name.to_owned(),
            ..self.expression(expr, &[]).tidied()
        });
    }

    fn star(&mut self, alias: Option<&str>, into: &mut Relation) {
        for (name, relation) in self.scopes.last().cloned().unwrap_or_default() {
            if self.spend(relation.size()) && alias.is_none_or(|alias| same_name(alias, &name)) {
                into.is_union = relation.is_union && into.stars.is_empty();
                into.columns.extend(relation.columns.iter().cloned());
                into.stars.extend(&relation.stars);
                into.is_open |= relation.is_open;
            }
        }
    }

    fn decides_rows(&mut self, expr: &Expr, outputs: &[Output]) {
        let found = self.expression(expr, outputs);
        self.statement.row_inputs.extend(found.inputs);
    }

    fn offer(&mut self, alias: String, relation: impl Into<Rc<Relation>>) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.push((alias, relation.into()));
        }
    }

    fn add_joined(&mut self, from: &TableWithJoins) {
        use JoinOperator::*;
        self.add_factor(&from.relation);
        for join in &from.joins {
            self.add_factor(&join.relation);
            let (Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on)
            | FullOuter(on)) = &join.join_operator
            else {
                continue;
            };
            match on {
                JoinConstraint::On(test) => self.decides_rows(test, &[]),
                JoinConstraint::Using(keys) => {
                    for key in keys.iter().filter_map(|key| parts(key).pop()) {
                        let found = self.column(None, key);
                        self.statement.row_inputs.extend(found.inputs);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_factor(&mut self, factor: &TableFactor) {
        let (relation, own_name, alias) = match factor {
            TableFactor::Table { name, alias, .. } => {
                let parts = parts(name);
                (
                    self.table(&parts),
                    parts.last().copied().unwrap_or_default(),
                    alias,
                )
            }
            TableFactor::Derived {
                subquery, alias, ..
            } => (self.query(subquery), "", alias),
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => return self.add_joined(table_with_joins),
            TableFactor::Pivot { table, alias, .. } | TableFactor::Unpivot { table, alias, .. } => {
                self.scopes.push(Vec::new());
                if !matches!(
                    **table,
                    TableFactor::Pivot { .. } | TableFactor::Unpivot { .. }
                ) {
                    self.add_factor(table);
                }
                self.scopes.pop();
                (unfollowed(), "", alias)
            }
            _ => (unfollowed(), "", &None),
        };
        let name = alias.as_ref().map_or(own_name, |alias| &alias.name.value);
        self.offer(name.to_owned(), renamed(relation, alias.as_ref()));
    }

    fn table(&mut self, parts: &[&str]) -> Relation {
        self.spend(self.defined.len());
        if let [name] = parts
            && let Some((_, relation)) = self
                .defined
                .iter()
                .rfind(|(defined, _)| same_name(defined, name))
                .cloned()
        {
            return if self.spend(relation.size()) {
                (*relation).clone()
            } else {
                unfollowed()
            };
        }
        let name = parts.join(".");
        if name.starts_with(['#', '@']) {
            return unfollowed();
        }
        let position = *self
            .positions
            .entry(name.to_lowercase())
            .or_insert_with(|| {
                self.statement.tables.push(name);
                self.statement.tables.len() - 1
            });
        Relation {
            stars: vec![position],
            ..Relation::default()
        }
    }

    /// What a name in an expression stands for. The innermost `FROM` that may have it is taken.
    pub(super) fn column(&mut self, qualifier: Option<&str>, name: &str) -> Output {
        let offered = self
            .scopes
            .iter()
            .flatten()
            .map(|(_, relation)| 1 + relation.columns.len() / 16)
            .sum();
        if !self.spend(offered) {
            return Output::default();
        }
        let found = self.scopes.iter().rev().find_map(|scope| {
            let relations = scope
                .iter()
                .filter(|(alias, _)| qualifier.is_none_or(|wanted| same_name(alias, wanted)));
            column_among(
                &relations
                    .map(|(_, relation)| &**relation)
                    .collect::<Vec<_>>(),
                name,
            )
        });
        let is_recursion = || {
            self.scopes
                .iter()
                .flatten()
                .any(|(_, relation)| **relation == Relation::default())
        };
        let found = found.unwrap_or_else(|| Output {
            is_complete: qualifier.is_none() || is_recursion(),
            ..Output::default()
        });
        self.spend(found.inputs.len());
        self.statement.mentions.extend(found.inputs.iter().cloned());
        found
    }
}

fn column_among(relations: &[&Relation], name: &str) -> Option<Output> {
    if let Some(column) = relations
        .iter()
        .flat_map(|relation| &relation.columns)
        .find(|column| same_name(&column.name, name))
    {
        return Some(column.clone());
    }
    let is_open = relations.iter().any(|relation| relation.is_open);
    let owners: usize = relations
        .iter()
        .map(|relation| {
            if relation.is_union {
                relation.stars.len().min(1)
            } else {
                relation.stars.len()
            }
        })
        .sum();
    let tables = relations.iter().flat_map(|relation| &relation.stars);
    let inputs = tables.map(|table| ColumnRef {
        table: *table,
        name: name.to_owned(),
        certain: owners == 1 && !is_open,
    });
    (owners > 0 || is_open).then(|| Output {
        name: name.to_owned(),
        inputs: inputs.collect(),
        is_complete: !is_open,
    })
}

/// Applies the column names of an alias, as in `AS t (a, b)`.
fn renamed(mut relation: Relation, alias: Option<&TableAlias>) -> Relation {
    let names = alias.map_or(&[][..], |alias| &alias.columns);
    if !names.is_empty() && !relation.stars.is_empty() {
        return unfollowed();
    }
    relation
        .columns
        .iter_mut()
        .zip(names)
        .for_each(|(column, name)| column.name.clone_from(&name.name.value));
    relation
}
