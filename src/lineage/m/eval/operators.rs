//! Operators, and the folding of text.

use super::Evaluator;
use super::expression::Scope;
use super::value::{Leaf, Marks, Set, Shape, Value};
use crate::limits::FOLDED_BYTES;
use crate::lineage::m::{HOLE_END, HOLE_START};
use crate::syntax::m::{NodeId, Operator, Tree};

impl<'a> Evaluator<'a> {
    pub(super) fn unary(operator: Operator, operand: Value) -> Value {
        operand.with(match (operator, operand.shape) {
            (Operator::Raise, _) => return Shape::Never.into(),
            (Operator::Not, Shape::Logical(Some(truth))) => Shape::Logical(Some(!truth)),
            (Operator::Not, _) => Shape::Logical(None),
            (Operator::Subtract, Shape::Number(number)) => Shape::Number(-number),
            _ => Shape::Opaque,
        })
    }

    pub(super) fn chain(
        &mut self,
        scope: Scope<'a>,
        first: NodeId,
        rest: &[(Operator, NodeId)],
    ) -> Value {
        let mut operands = vec![self.eval(scope, first)];
        let (was_sure, mut previous) = (self.is_sure, first);
        for &(operator, operand) in rest {
            // `and` and `or` stop early, so a test for a column guards what follows it.
            self.is_sure &= !(matches!(operator, Operator::And | Operator::Or)
                && tests_for_column(scope.tree, previous));
            operands.push(self.eval(scope, operand));
            previous = operand;
        }
        self.is_sure = was_sure;
        if rest
            .iter()
            .all(|(operator, _)| *operator == Operator::Concatenate)
        {
            return self.concatenate(&operands);
        }
        let pairs = rest.iter().zip(&operands[1..]);
        pairs.fold(operands[0], |left, ((operator, _), right)| {
            self.binary(left, *operator, *right)
        })
    }

    fn binary(&mut self, left: Value, operator: Operator, right: Value) -> Value {
        use Operator::*;
        let result = self.computed(&[left, right]);

        let shape = match (left.shape, operator, right.shape) {
            (_, Meta | As, _) => return left,
            (Shape::Null, Coalesce, _) => return self.after(right, left),
            (_, Coalesce, _) if left.is_constant() => return left,
            (_, Coalesce, _) => return self.either(&[left, right]),
            (Shape::Number(a), Add, Shape::Number(b)) => Shape::Number(a + b),
            (Shape::Number(a), Subtract, Shape::Number(b)) => Shape::Number(a - b),
            (Shape::Logical(Some(a)), And, Shape::Logical(Some(b))) => Shape::Logical(Some(a && b)),
            (Shape::Logical(Some(a)), Or, Shape::Logical(Some(b))) => Shape::Logical(Some(a || b)),
            (_, Equal | NotEqual, _) if left.is_known() && right.is_known() => {
                Shape::Logical(Some(self.same(left, right) == (operator == Equal)))
            }
            (Shape::Number(a), Less, Shape::Number(b))
            | (Shape::Number(b), Greater, Shape::Number(a)) => Shape::Logical(Some(a < b)),
            (Shape::Number(a), LessOrEqual, Shape::Number(b))
            | (Shape::Number(b), GreaterOrEqual, Shape::Number(a)) => Shape::Logical(Some(a <= b)),
            (_, Less | LessOrEqual | Greater | GreaterOrEqual, _) => {
                return self.compare(result.with(Shape::Logical(None)), left, operator, right);
            }
            (_, And | Or | Is | Equal | NotEqual, _) => Shape::Logical(None),
            _ => Shape::Opaque,
        };
        result.with(shape)
    }

    /// Notes a comparison of a row with a bound of incremental refresh.
    fn compare(&mut self, result: Value, left: Value, operator: Operator, right: Value) -> Value {
        use Operator::*;
        let (bound, operator) = match (left.shape, operator, right.shape) {
            (_, _, Shape::RangeBound) if left.marks.any(Marks::ROW) => (right, operator),
            (Shape::RangeBound, ..) if right.marks.any(Marks::ROW) => {
                let mirrored = match operator {
                    Less => Greater,
                    LessOrEqual => GreaterOrEqual,
                    Greater => Less,
                    _ => LessOrEqual,
                };
                (left, mirrored)
            }
            _ => return result,
        };
        self.add_origin(
            result,
            Leaf::Bound {
                is_start: bound.marks.any(Marks::START),
                operator,
            },
        )
    }

    /// `&` joins texts, lists, records or tables.
    pub(super) fn concatenate(&mut self, parts: &[Value]) -> Value {
        let any = |wanted: fn(Shape) -> bool| parts.iter().any(|part| wanted(part.shape));
        let all = |wanted: fn(Shape) -> bool| parts.iter().all(|part| wanted(part.shape));
        let whole = self.computed(parts);
        let size = |part: &Value| match part.shape {
            Shape::List(list) => self.lists[list].len(),
            Shape::Record(record) => self.records[record].len(),
            _ => 0,
        };
        if !self.spend(parts.iter().map(size).fold(0, usize::saturating_add))
            && all(|shape| matches!(shape, Shape::List(_) | Shape::Record(_)))
        {
            self.too_complex()
        } else if any(|shape| matches!(shape, Shape::Text(_) | Shape::PartialText(_))) {
            self.join_text(whole, parts, "")
        } else if all(|shape| matches!(shape, Shape::List(_))) {
            let items = parts
                .iter()
                .filter_map(|part| self.items(*part))
                .flat_map(|items| items.to_vec())
                .collect();
            whole.with(Shape::List(self.add_list(items)))
        } else if all(|shape| matches!(shape, Shape::Record(_))) {
            let fields = |part: &Value| {
                if let Shape::Record(id) = part.shape {
                    self.records[id].to_vec()
                } else {
                    Vec::new()
                }
            };
            self.record(parts.iter().flat_map(fields).collect())
        } else if parts.iter().any(|part| self.is_collection(*part)) {
            self.either(parts)
        } else {
            whole
        }
    }

    /// Gives `whole` the text of `parts`, with a hole for each that is not known.
    pub(super) fn join_text(&mut self, whole: Value, parts: &[Value], separator: &str) -> Value {
        let mut text = String::new();
        for (index, part) in parts.iter().enumerate() {
            text.extend([if index > 0 { separator } else { "" }, &self.written(*part)]);
            if text.len() > FOLDED_BYTES.min(self.budget.folded_bytes) {
                break;
            }
        }
        self.folded(
            whole,
            text,
            parts
                .iter()
                .all(|part| matches!(part.shape, Shape::Text(_))),
        )
    }

    /// Gives `whole` a text, if it is within the limits.
    pub(super) fn folded(&mut self, whole: Value, text: String, is_exact: bool) -> Value {
        let fits = text.len() <= FOLDED_BYTES.min(self.budget.folded_bytes);
        self.budget.folded_bytes = self.budget.folded_bytes.saturating_sub(text.len());
        match (fits, is_exact) {
            (false, _) => whole.with(Shape::Opaque).marked(Marks::UNREAD),
            (true, true) => whole.with(Shape::Text(self.add_text(text))),
            (true, false) => whole.with(Shape::PartialText(self.add_text(text))),
        }
    }

    /// The text of a value, or a hole that names the parameter behind it.
    pub(super) fn written(&self, value: Value) -> std::sync::Arc<str> {
        let name = match (value.shape, self.set(value.origin)) {
            (Shape::Text(text) | Shape::PartialText(text), _) => return self.texts[text].clone(),
            (_, Set::Leaf(Leaf::Parameter(query))) => {
                self.workspace.query_name(self.queries.list[query].id)
            }
            _ => "…",
        };
        format!("{HOLE_START}{name}{HOLE_END}").into()
    }

    fn search_text(
        &mut self,
        name: &str,
        text: &str,
        sought: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let whole = self.computed(arguments);
        // Splitting at any of some characters compares each with every character of the text.
        self.spend(text.len().saturating_mul(if name == "Text.SplitAny" {
            sought.len()
        } else {
            1
        }))
        .then_some(())?;
        let pieces: Vec<&str> = match name {
            "Text.StartsWith" => {
                return Some(whole.with(Shape::Logical(Some(text.starts_with(sought)))));
            }
            "Text.EndsWith" => {
                return Some(whole.with(Shape::Logical(Some(text.ends_with(sought)))));
            }
            "Text.Contains" => {
                return Some(whole.with(Shape::Logical(Some(text.contains(sought)))));
            }
            _ if sought.is_empty() => return None,
            "Text.Split" => text.split(sought).collect(),
            _ => text.split(|c| sought.contains(c)).collect(),
        };
        let pieces = pieces
            .into_iter()
            .map(|piece| whole.with(Shape::Text(self.add_text(piece))))
            .collect();
        Some(self.list(pieces))
    }

    /// Folds the library's text functions that addresses are commonly built with.
    pub(super) fn fold_text(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let first = *arguments.first()?;
        let text = |index: usize| self.text(*arguments.get(index)?);
        let result = match (name, first.shape, arguments.len()) {
            ("Text.From", Shape::Text(_) | Shape::PartialText(_) | Shape::Null, _) => {
                return Some(first);
            }
            ("Text.From" | "Number.ToText", Shape::Number(number), 1) => number.to_string(),
            ("Text.Combine", Shape::List(_), count) => {
                let separator = if count > 1 { text(1)? } else { "".into() };
                let is_skipped =
                    |item: &Value| item.shape == Shape::Null && !item.marks.any(Marks::UNSET);
                let items: Vec<Value> = self
                    .items(first)?
                    .iter()
                    .copied()
                    .filter(|item| !is_skipped(item))
                    .collect();
                let whole = self.computed(arguments);
                return self
                    .spend(items.len())
                    .then(|| self.join_text(whole, &items, &separator));
            }
            _ if self.budget.folded_bytes == 0 => return None,
            (
                "Text.StartsWith" | "Text.EndsWith" | "Text.Contains" | "Text.Split"
                | "Text.SplitAny",
                _,
                2,
            ) => {
                return self.search_text(name, &text(0)?, &text(1)?, arguments);
            }
            ("Text.Lower", ..) => text(0)?.to_lowercase(),
            ("Text.Upper", ..) => text(0)?.to_uppercase(),
            ("Text.Trim", _, 1) => text(0)?.trim().to_owned(),
            ("Text.TrimEnd", _, 1) => text(0)?.trim_end().to_owned(),
            ("Text.Trim", ..) => text(0)?.trim_matches(text(1)?.chars().next()?).to_owned(),
            ("Text.TrimEnd", ..) => text(0)?
                .trim_end_matches(text(1)?.chars().next()?)
                .to_owned(),
            ("Text.Replace", Shape::Text(_) | Shape::PartialText(_), _) => {
                let (whole, old, new) = (
                    self.written(first),
                    text(1).filter(|old| !old.is_empty())?,
                    text(2)?,
                );
                if whole.matches(&*old).count().saturating_mul(new.len()) > FOLDED_BYTES {
                    self.budget.folded_bytes = self.budget.folded_bytes.saturating_sub(whole.len());
                    return Some(first.with(Shape::Opaque).marked(Marks::UNREAD));
                }
                whole.replace(&*old, &new)
            }
            ("Uri.EscapeDataString", ..) => text(0)?.bytes().map(escape_byte).collect(),
            _ => return None,
        };
        let whole = self.computed(arguments);
        Some(self.folded(whole, result, !matches!(first.shape, Shape::PartialText(_))))
    }
}

fn tests_for_column(tree: &Tree, test: NodeId) -> bool {
    tree.within(test).any(|(node, _)| {
        matches!(
            tree.free_name(node),
            Some("Record.HasFields" | "Table.HasColumns" | "Table.ColumnNames")
        )
    })
}

fn escape_byte(byte: u8) -> String {
    if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
        char::from(byte).into()
    } else {
        format!("%{byte:02X}")
    }
}
