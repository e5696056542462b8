//! Finds the columns that an SQL expression reads.

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget, Query,
    WindowType,
};

use super::Output;
use super::query::SqlResolver;
use crate::text::same_name;

/// Bare words that are values, although they look like columns.
const VALUE_WORDS: &[&str] = &[
    "sysdate",
    "systimestamp",
    "rownum",
    "current_user",
    "true",
    "false",
];

/// Functions that take a bare word as a unit of time, as `DATEADD(day, 1, x)` does.
#[rustfmt::skip]
const DATE_FUNCTIONS: &[&str] = &[
    "dateadd", "datediff", "datediff_big", "datepart", "datename", "datetrunc", "date_trunc",
    "date_diff", "date_part", "timestampadd", "timestampdiff", "timestamp_diff", "timestamp_trunc",
];

#[rustfmt::skip]
const DATE_UNITS: &[&str] = &[
    "year", "yyyy", "yy", "quarter", "qq", "q", "month", "mm", "m", "dayofyear", "dy", "y", "day",
    "dd", "d", "week", "wk", "ww", "iso_week", "isowk", "weekday", "dw", "hour", "hh", "minute",
    "mi", "n", "second", "ss", "s", "millisecond", "ms",
];

/// The name of an output that has no alias. Empty unless it is a plain column.
pub(super) fn implicit_name(expr: &Expr) -> &str {
    match expr {
        Expr::Identifier(name) => &name.value,
        Expr::CompoundIdentifier(parts) => parts.last().map_or("", |name| &name.value),
        _ => "",
    }
}

impl SqlResolver {
    /// What flows into an expression. A bare name among `outputs` stands for that output.
    pub(super) fn expression(&mut self, root: &Expr, outputs: &[Output]) -> Output {
        let mut value = Output::constant();
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Identifier(name) => value.merge(self.identifier(name, outputs)),
                Expr::CompoundIdentifier(parts) => match &parts[..] {
                    [.., table, name] => value.merge(self.column(Some(&table.value), &name.value)),
                    _ => value.is_complete = false,
                },
                Expr::Subquery(subquery)
                | Expr::Exists { subquery, .. }
                | Expr::Function(Function {
                    args: FunctionArguments::Subquery(subquery),
                    ..
                }) => value.merge(self.subquery(subquery)),
                Expr::In { expr, target, .. } => {
                    pending.push(expr);
                    match target {
                        InTarget::Subquery(subquery) => value.merge(self.subquery(subquery)),
                        InTarget::List(items) => pending.extend(items),
                        _ => value.is_complete = false,
                    }
                }
                _ => value.is_complete &= push_operands(expr, &mut pending),
            }
        }
        value
    }

    fn identifier(&mut self, name: &Ident, outputs: &[Output]) -> Output {
        let is_variable = name.value.starts_with('@');
        if name.quote_style.is_none() && (is_variable || is_among(name, VALUE_WORDS)) {
            return Output::constant();
        }

        match outputs
            .iter()
            .find(|output| same_name(&output.name, &name.value))
        {
            Some(output) => output.clone(),
            None => self.column(None, &name.value),
        }
    }

    fn subquery(&mut self, query: &Query) -> Output {
        Output::merged(self.query(query).columns)
    }
}

/// Returns false for a kind of expression that is not followed.
fn push_operands<'a>(expr: &'a Expr, pending: &mut Vec<&'a Expr>) -> bool {
    match expr {
        Expr::Value(_) | Expr::TypedString(_) => {}
        Expr::IsFalse(expr)
        | Expr::IsNotFalse(expr)
        | Expr::IsTrue(expr)
        | Expr::IsNotTrue(expr)
        | Expr::IsNull(expr)
        | Expr::IsNotNull(expr)
        | Expr::Nested(expr)
        | Expr::OuterJoin(expr)
        | Expr::Prior(expr)
        | Expr::UnaryOp { expr, .. }
        | Expr::Convert { expr, .. }
        | Expr::Cast { expr, .. }
        | Expr::Extract { expr, .. }
        | Expr::Ceil { expr, .. }
        | Expr::Floor { expr, .. }
        | Expr::Trim { expr, .. }
        | Expr::Collate { expr, .. }
        | Expr::JsonAccess { value: expr, .. } => pending.push(expr),
        Expr::IsDistinctFrom(left, right)
        | Expr::IsNotDistinctFrom(left, right)
        | Expr::BinaryOp { left, right, .. }
        | Expr::AnyOp { left, right, .. }
        | Expr::AllOp { left, right, .. }
        | Expr::AtTimeZone {
            timestamp: left,
            time_zone: right,
        }
        | Expr::Position {
            expr: left,
            r#in: right,
        } => pending.extend([&**left, &**right]),
        Expr::Like { expr, pattern, .. }
        | Expr::ILike { expr, pattern, .. }
        | Expr::RLike { expr, pattern, .. } => pending.extend([&**expr, &**pattern]),
        Expr::Between {
            expr, low, high, ..
        } => pending.extend([&**expr, &**low, &**high]),
        Expr::Substring {
            expr,
            substring_from,
            substring_for,
            ..
        } => {
            pending.push(expr);
            pending.extend(substring_from.as_deref());
            pending.extend(substring_for.as_deref());
        }
        Expr::Case {
            operand,
            conditions,
            else_result,
            ..
        } => {
            for case in conditions {
                pending.extend([&case.condition, &case.result]);
            }
            pending.extend(operand.as_deref());
            pending.extend(else_result.as_deref());
        }
        Expr::Tuple(items) => pending.extend(items),
        Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
            pending.extend(sets.iter().flatten());
        }
        Expr::Interval(interval) => pending.push(&interval.value),
        Expr::Function(function) => push_arguments(function, pending),
        _ => return false,
    }
    true
}

/// Adds the arguments of a call, and its `FILTER`, `WITHIN GROUP` and `OVER` clauses.
fn push_arguments<'a>(function: &'a Function, pending: &mut Vec<&'a Expr>) {
    let name = function.name.0.last().and_then(|part| part.as_ident());
    let takes_unit = name.is_some_and(|name| is_among(name, DATE_FUNCTIONS));
    if let FunctionArguments::List(list) = &function.args {
        for argument in &list.args {
            let (FunctionArg::Named { arg, .. }
            | FunctionArg::ExprNamed { arg, .. }
            | FunctionArg::Unnamed(arg)) = argument;
            match arg {
                FunctionArgExpr::Expr(Expr::Identifier(unit))
                    if takes_unit && is_among(unit, DATE_UNITS) => {}
                FunctionArgExpr::Expr(expr) => pending.push(expr),
                _ => {}
            }
        }
    }

    pending.extend(function.filter.as_deref());
    pending.extend(function.within_group.iter().map(|order| &order.expr));
    if let Some(WindowType::WindowSpec(window)) = &function.over {
        pending.extend(&window.partition_by);
        pending.extend(window.order_by.iter().map(|order| &order.expr));
    }
}

fn is_among(name: &Ident, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| name.value.eq_ignore_ascii_case(word))
}
