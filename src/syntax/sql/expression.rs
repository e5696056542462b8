//! Finds the columns that an SQL expression reads.

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, InTarget, Query,
    WindowType,
};

use super::Output;
use super::query::Reader;
use crate::text::same_name;

/// The name of an output that has no alias.
pub(super) fn own_name(expr: &Expr) -> &str {
    match expr {
        Expr::Identifier(name) => &name.value,
        Expr::CompoundIdentifier(parts) => parts.last().map_or("", |name| &name.value),
        _ => "",
    }
}

/// Bare words that are values, and variables.
fn is_value(name: &Ident) -> bool {
    const WORDS: [&str; 6] = [
        "sysdate",
        "systimestamp",
        "rownum",
        "current_user",
        "true",
        "false",
    ];
    name.quote_style.is_none()
        && (name.value.starts_with('@')
            || WORDS
                .iter()
                .any(|word| name.value.eq_ignore_ascii_case(word)))
}

impl Reader {
    /// A bare name among `outputs` stands for that output.
    pub(super) fn expression(&mut self, root: &Expr, outputs: &[Output]) -> Output {
        let (mut found, mut open) = (Output::empty(), vec![root]);
        while let Some(expr) = open.pop() {
            let part = match expr {
                Expr::Identifier(name) if is_value(name) => continue,
                Expr::Identifier(name) => {
                    match outputs
                        .iter()
                        .find(|output| same_name(&output.name, &name.value))
                    {
                        Some(output) => output.clone(),
                        None => self.column(None, &name.value),
                    }
                }
                Expr::CompoundIdentifier(parts) => match &parts[..] {
                    [.., table, name] => self.column(Some(&table.value), &name.value),
                    _ => Output::default(),
                },
                Expr::Subquery(query)
                | Expr::Exists {
                    subquery: query, ..
                } => self.subquery(query),
                Expr::In { expr, target, .. } => {
                    open.push(expr);
                    match target {
                        InTarget::Subquery(query) => self.subquery(query),
                        InTarget::List(items) => {
                            open.extend(items);
                            continue;
                        }
                        _ => Output::default(),
                    }
                }
                Expr::Function(Function {
                    args: FunctionArguments::Subquery(query),
                    ..
                }) => self.subquery(query),
                _ => Output {
                    is_complete: push_operands(expr, &mut open),
                    ..Output::default()
                },
            };
            found.absorb(part);
        }
        found
    }

    fn subquery(&mut self, query: &Query) -> Output {
        let mut found = Output::empty();
        self.query(query)
            .columns
            .into_iter()
            .for_each(|column| found.absorb(column));
        found
    }
}

/// False for a kind of expression that is not followed.
fn push_operands<'a>(expr: &'a Expr, open: &mut Vec<&'a Expr>) -> bool {
    use Expr::*;
    match expr {
        Value(_) | TypedString(_) => {}
        IsFalse(inner)
        | IsNotFalse(inner)
        | IsTrue(inner)
        | IsNotTrue(inner)
        | IsNull(inner)
        | IsNotNull(inner)
        | Nested(inner)
        | OuterJoin(inner)
        | Prior(inner)
        | UnaryOp { expr: inner, .. }
        | Convert { expr: inner, .. }
        | Cast { expr: inner, .. }
        | Extract { expr: inner, .. }
        | Ceil { expr: inner, .. }
        | Floor { expr: inner, .. }
        | Trim { expr: inner, .. }
        | Collate { expr: inner, .. }
        | JsonAccess { value: inner, .. } => open.push(inner),
        IsDistinctFrom(left, right)
        | IsNotDistinctFrom(left, right)
        | BinaryOp { left, right, .. }
        | AnyOp { left, right, .. }
        | AllOp { left, right, .. }
        | Like {
            expr: left,
            pattern: right,
            ..
        }
        | ILike {
            expr: left,
            pattern: right,
            ..
        }
        | RLike {
            expr: left,
            pattern: right,
            ..
        }
        | AtTimeZone {
            timestamp: left,
            time_zone: right,
        }
        | Position {
            expr: left,
            r#in: right,
        } => open.extend([&**left, &**right]),
        Between {
            expr, low, high, ..
        } => open.extend([&**expr, &**low, &**high]),
        Substring {
            expr,
            substring_from,
            substring_for,
            ..
        } => {
            open.extend(
                [
                    Some(&**expr),
                    substring_from.as_deref(),
                    substring_for.as_deref(),
                ]
                .into_iter()
                .flatten(),
            );
        }
        Case {
            operand,
            conditions,
            else_result,
            ..
        } => {
            open.extend(
                conditions
                    .iter()
                    .flat_map(|case| [&case.condition, &case.result]),
            );
            open.extend(
                [operand.as_deref(), else_result.as_deref()]
                    .into_iter()
                    .flatten(),
            );
        }
        Tuple(items) => open.extend(items),
        GroupingSets(sets) | Cube(sets) | Rollup(sets) => open.extend(sets.iter().flatten()),
        Interval(interval) => open.push(&interval.value),
        Function(function) => push_arguments(function, open),
        _ => return false,
    }
    true
}

fn push_arguments<'a>(function: &'a Function, open: &mut Vec<&'a Expr>) {
    const DATED: &str = "dateadd datediff datediff_big datepart datename datetrunc date_trunc date_diff date_part \
                         timestampadd timestampdiff timestamp_diff timestamp_trunc";
    const UNITS: &str = "year yyyy yy quarter qq q month mm m dayofyear dy y day dd d week wk ww iso_week isowk \
                         weekday dw hour hh minute mi n second ss s millisecond ms";
    let is_among =
        |words: &str, name: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(name));
    let name = function.name.0.last().and_then(|part| part.as_ident());
    let takes_unit = name.is_some_and(|name| is_among(DATED, &name.value));
    if let FunctionArguments::List(list) = &function.args {
        for FunctionArg::Named { arg, .. }
        | FunctionArg::ExprNamed { arg, .. }
        | FunctionArg::Unnamed(arg) in &list.args
        {
            match arg {
                FunctionArgExpr::Expr(Expr::Identifier(unit))
                    if takes_unit && is_among(UNITS, &unit.value) => {}
                FunctionArgExpr::Expr(expr) => open.push(expr),
                _ => {}
            }
        }
    }
    open.extend(function.filter.as_deref());
    open.extend(function.within_group.iter().map(|order| &order.expr));
    if let Some(WindowType::WindowSpec(window)) = &function.over {
        open.extend(
            window
                .partition_by
                .iter()
                .chain(window.order_by.iter().map(|order| &order.expr)),
        );
    }
}
