//! Follows columns through a parsed query: aliases, joins, subqueries, common table expressions
//! and unions.

use std::rc::Rc;

use foldhash::HashMap;
use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, JoinConstraint, JoinOperator, ObjectName, Query, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableAlias, TableFactor, TableWithJoins,
};

use super::expression::implicit_name;
use super::{Budget, ColumnRef, Output, Relation, Statement, is_temporary};
use crate::text::same_name;

/// Comparing this many names costs as much of the budget as copying one column.
const COMPARISONS_PER_STEP: usize = 16;

/// A relation under the name by which the query refers to it.
#[derive(Clone)]
struct NamedRelation {
    name: String,
    relation: Rc<Relation>,
}

/// Resolves the names of one query to tables and their columns.
#[derive(Default)]
pub(super) struct SqlResolver {
    statement: Statement,
    /// The position of each table in the statement, by its name in lower case.
    table_positions: HashMap<String, usize>,
    /// The common table expressions in scope, innermost last.
    common_tables: Vec<NamedRelation>,
    /// The relations of each enclosing `FROM`, innermost last.
    scopes: Vec<Vec<NamedRelation>>,
    budget: Budget,
}

/// What `query` reads and returns.
pub(super) fn statement(query: &Query) -> Statement {
    let mut resolver = SqlResolver::default();
    let select = resolver.query(query);
    if resolver.budget.holds() {
        resolver.statement.select = Some(select);
    }
    resolver.statement.deduplicated()
}

impl SqlResolver {
    pub(super) fn query(&mut self, query: &Query) -> Relation {
        let outer_count = self.common_tables.len();
        for table in query.with.iter().flat_map(|with| &with.cte_tables) {
            let name = &table.alias.name.value;
            // A union may be recursive. Where it names itself it is empty, since that adds no
            // source columns to those of its first part.
            if matches!(*table.query.body, SetExpr::SetOperation { .. }) {
                self.define(name, Relation::default());
            }
            let relation = with_column_aliases(self.query(&table.query), Some(&table.alias));
            self.define(name, relation);
        }

        let relation = self.set_expression(&query.body);
        self.common_tables.truncate(outer_count);
        relation
    }

    fn define(&mut self, name: &str, relation: Relation) {
        self.common_tables.push(NamedRelation {
            name: name.to_owned(),
            relation: Rc::new(relation),
        });
    }

    /// A `SELECT`, or a chain of them with `UNION`, `EXCEPT` or `INTERSECT` between.
    fn set_expression(&mut self, mut body: &SetExpr) -> Relation {
        // A chain nests to the left. A loop takes it apart, so that its length needs no stack.
        let mut later_operands = Vec::new();
        while let SetExpr::SetOperation { left, right, .. } = body {
            later_operands.push(&**right);
            body = left;
        }

        let mut relation = match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Query(query) => self.query(query),
            _ => Relation::unfollowed(),
        };
        for operand in later_operands.into_iter().rev() {
            append(&mut relation, self.set_expression(operand));
        }
        relation
    }

    fn select(&mut self, select: &Select) -> Relation {
        self.scopes.push(Vec::new());
        for from in &select.from {
            self.add_joined(from);
        }
        if !select.lateral_views.is_empty() {
            self.add_to_scope("", Relation::unfollowed());
        }

        let mut relation = Relation::default();
        for item in &select.projection {
            self.project(item, &mut relation);
        }
        self.note_row_clauses(select, &relation.columns);

        self.scopes.pop();
        relation
    }

    /// Notes the columns that `WHERE`, `HAVING`, `QUALIFY`, `GROUP BY` and `DISTINCT` read.
    fn note_row_clauses(&mut self, select: &Select, outputs: &[Output]) {
        if let Some(condition) = &select.selection {
            self.decides_rows(condition, &[]);
        }

        // Some dialects let these clauses name an output, which is then no column of a table.
        for condition in select.having.iter().chain(&select.qualify) {
            self.decides_rows(condition, outputs);
        }
        if let GroupByExpr::Expressions(keys, _) = &select.group_by {
            for key in keys {
                self.decides_rows(key, outputs);
            }
        }

        if matches!(select.distinct, Some(Distinct::Distinct)) {
            for output in outputs {
                self.statement.row_inputs.extend_from_slice(&output.inputs);
            }
        }
    }

    fn decides_rows(&mut self, expr: &Expr, outputs: &[Output]) {
        let value = self.expression(expr, outputs);
        self.statement.row_inputs.extend(value.inputs);
    }

    /// Adds one item of a `SELECT` list to `relation`.
    fn project(&mut self, item: &SelectItem, relation: &mut Relation) {
        match item {
            SelectItem::ExprWithAlias { expr, alias } => {
                relation.columns.push(self.output(&alias.value, expr));
            }
            SelectItem::UnnamedExpr(expr) => {
                relation
                    .columns
                    .push(self.output(implicit_name(expr), expr));
            }
            SelectItem::Wildcard(_) => self.expand_star(None, relation),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                self.expand_star(name_parts(name).pop(), relation);
            }
            _ => relation.is_open = true,
        }
    }

    fn output(&mut self, name: &str, expr: &Expr) -> Output {
        Output {
            name: name.to_owned(),
            ..self.expression(expr, &[]).deduplicated()
        }
    }

    /// Adds the columns of `*`, or of `alias.*`.
    fn expand_star(&mut self, alias: Option<&str>, into: &mut Relation) {
        for NamedRelation { name, relation } in self.scopes.last().into_iter().flatten() {
            let is_affordable = self.budget.spend(relation.size());
            if is_affordable && alias.is_none_or(|alias| same_name(alias, name)) {
                into.is_union = relation.is_union && into.stars.is_empty();
                into.columns.extend_from_slice(&relation.columns);
                into.stars.extend(&relation.stars);
                into.is_open |= relation.is_open;
            }
        }
    }

    fn add_to_scope(&mut self, name: &str, relation: Relation) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.push(NamedRelation {
                name: name.to_owned(),
                relation: Rc::new(relation),
            });
        }
    }

    /// Adds a table and those that are joined to it to the innermost scope.
    fn add_joined(&mut self, from: &TableWithJoins) {
        self.add_factor(&from.relation);
        for join in &from.joins {
            self.add_factor(&join.relation);
            match join_constraint(&join.join_operator) {
                Some(JoinConstraint::On(condition)) => self.decides_rows(condition, &[]),
                Some(JoinConstraint::Using(keys)) => {
                    for key in keys.iter().filter_map(|key| name_parts(key).pop()) {
                        let column = self.column(None, key);
                        self.statement.row_inputs.extend(column.inputs);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds one table or subquery to the innermost scope.
    fn add_factor(&mut self, factor: &TableFactor) {
        let mut own_name = "";
        let (relation, alias) = match factor {
            TableFactor::Table { name, alias, .. } => {
                let parts = name_parts(name);
                own_name = parts.last().copied().unwrap_or_default();
                (self.table(&parts), alias.as_ref())
            }
            TableFactor::Derived {
                subquery, alias, ..
            } => (self.query(subquery), alias.as_ref()),
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => return self.add_joined(table_with_joins),
            TableFactor::Pivot { table, alias, .. } | TableFactor::Unpivot { table, alias, .. } => {
                self.note_pivoted_table(table);
                (Relation::unfollowed(), alias.as_ref())
            }
            _ => (Relation::unfollowed(), None),
        };

        let name = alias.map_or(own_name, |alias| &alias.name.value);
        self.add_to_scope(name, with_column_aliases(relation, alias));
    }

    /// Lists the table under a `PIVOT` or `UNPIVOT`, whose columns stay out of scope.
    fn note_pivoted_table(&mut self, table: &TableFactor) {
        // The parser does not limit a chain of pivots, so following it could overflow the stack.
        if matches!(
            table,
            TableFactor::Pivot { .. } | TableFactor::Unpivot { .. }
        ) {
            return;
        }
        self.scopes.push(Vec::new());
        self.add_factor(table);
        self.scopes.pop();
    }

    /// The common table expression or the table that has this name.
    fn table(&mut self, name_parts: &[&str]) -> Relation {
        self.budget.spend(self.common_tables.len());
        if let [name] = name_parts
            && let Some(common) = self
                .common_tables
                .iter()
                .rfind(|common| same_name(&common.name, name))
        {
            if !self.budget.spend(common.relation.size()) {
                return Relation::unfollowed();
            }
            return Relation::clone(&common.relation);
        }

        let name = name_parts.join(".");
        if is_temporary(&name) {
            return Relation::unfollowed();
        }

        let tables = &mut self.statement.tables;
        let position = *self
            .table_positions
            .entry(name.to_lowercase())
            .or_insert(tables.len());
        if position == tables.len() {
            tables.push(name);
        }
        Relation {
            stars: vec![position],
            ..Relation::default()
        }
    }

    /// What a name in an expression stands for. The innermost `FROM` that may have it is taken.
    pub(super) fn column(&mut self, qualifier: Option<&str>, name: &str) -> Output {
        let search_cost = self
            .relations_in_scope()
            .map(|relation| 1 + relation.columns.len() / COMPARISONS_PER_STEP)
            .sum();
        if !self.budget.spend(search_cost) {
            return Output::unfollowed();
        }

        let mut scopes = self.scopes.iter().rev();
        let column = match scopes.find_map(|scope| column_in(scope, qualifier, name)) {
            Some(column) => column,
            None if qualifier.is_none() || self.is_in_recursion() => Output::constant(),
            None => Output::unfollowed(),
        };

        self.budget.spend(column.inputs.len());
        self.statement.mentions.extend_from_slice(&column.inputs);
        column
    }

    fn relations_in_scope(&self) -> impl Iterator<Item = &Relation> {
        self.scopes.iter().flatten().map(|named| &*named.relation)
    }

    /// Whether a recursive common table expression is reading itself. See [`Self::query`].
    fn is_in_recursion(&self) -> bool {
        self.relations_in_scope()
            .any(|relation| *relation == Relation::default())
    }
}

/// Adds the rows of `other` to `relation`, as `UNION` does.
fn append(relation: &mut Relation, other: Relation) {
    // Columns are matched by position, which a star hides.
    let is_aligned = other.columns.len() == relation.columns.len()
        && other.stars.is_empty() == relation.stars.is_empty();
    if is_aligned {
        for (column, matching) in relation.columns.iter_mut().zip(other.columns) {
            column.merge(matching);
        }
    } else {
        for column in &mut relation.columns {
            column.is_complete = false;
        }
    }

    relation.is_union |= relation.stars.len() <= 1;
    relation.is_open |= other.is_open || !is_aligned;
    relation.stars.extend(other.stars);
}

/// None if no relation of the scope can have that column.
fn column_in(scope: &[NamedRelation], qualifier: Option<&str>, name: &str) -> Option<Output> {
    let relations: Vec<&Relation> = scope
        .iter()
        .filter(|named| qualifier.is_none_or(|qualifier| same_name(&named.name, qualifier)))
        .map(|named| &*named.relation)
        .collect();
    let mut columns = relations.iter().flat_map(|relation| &relation.columns);
    if let Some(column) = columns.find(|column| same_name(&column.name, name)) {
        return Some(column.clone());
    }

    let is_open = relations.iter().any(|relation| relation.is_open);
    let candidates: usize = relations.iter().copied().map(candidate_tables).sum();
    if candidates == 0 && !is_open {
        return None;
    }

    let tables = relations.iter().flat_map(|relation| &relation.stars);
    let inputs = tables.map(|table| ColumnRef {
        table: *table,
        name: name.to_owned(),
        certain: candidates == 1 && !is_open,
    });
    Some(Output {
        name: name.to_owned(),
        inputs: inputs.collect(),
        is_complete: !is_open,
    })
}

/// How many starred tables compete for a column. Those of a union all have it, and count as one.
fn candidate_tables(relation: &Relation) -> usize {
    if relation.is_union {
        relation.stars.len().min(1)
    } else {
        relation.stars.len()
    }
}

/// Applies the column names of an alias, as in `AS t (a, b)`.
fn with_column_aliases(mut relation: Relation, alias: Option<&TableAlias>) -> Relation {
    let aliases = alias.map_or(&[][..], |alias| &alias.columns);
    // They go by position, which a star hides.
    if !aliases.is_empty() && !relation.stars.is_empty() {
        return Relation::unfollowed();
    }

    for (column, alias) in relation.columns.iter_mut().zip(aliases) {
        column.name.clone_from(&alias.name.value);
    }
    relation
}

fn join_constraint(operator: &JoinOperator) -> Option<&JoinConstraint> {
    match operator {
        JoinOperator::Join(constraint)
        | JoinOperator::Inner(constraint)
        | JoinOperator::Left(constraint)
        | JoinOperator::LeftOuter(constraint)
        | JoinOperator::Right(constraint)
        | JoinOperator::RightOuter(constraint)
        | JoinOperator::FullOuter(constraint) => Some(constraint),
        _ => None,
    }
}

/// The parts of a name such as `db.dbo.Orders`, without quotes.
fn name_parts(name: &ObjectName) -> Vec<&str> {
    name.0
        .iter()
        .filter_map(|part| part.as_ident())
        .map(|part| part.value.as_str())
        .collect()
}
