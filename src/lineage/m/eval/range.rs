//! Follows `RangeStart` and `RangeEnd`, the bounds of incremental refresh, to the rows that they
//! choose.

use super::Evaluator;
use super::dependencies::Dependency;
use super::value::{MShape, MValue, Taint};
use crate::lineage::m::RangeUse;
use crate::syntax::m::Operator;

/// What keeps a later filter from being folded into the source's query, in the words of a finding.
const FOLDING_BLOCKERS: [(Taint, &str); 4] = [
    (Taint::BUFFERED, "Table.Buffer"),
    (Taint::INDEXED, "an index column"),
    (Taint::NATIVE, "a native query without EnableFolding"),
    (Taint::PARSED, "a step that parses a file"),
];

/// The taint of the bound that a query of this name is.
pub(super) fn bound_named(query: &str) -> Option<Taint> {
    match query {
        "RangeStart" => Some(Taint::START),
        "RangeEnd" => Some(Taint::END),
        _ => None,
    }
}

/// What the result of a query does with the bounds. `provenance` lists that of `result`.
pub(super) fn range_use(result: MValue, provenance: &[(Dependency, bool)]) -> RangeUse {
    let mut range = RangeUse {
        filters_on_both: result.has_taint(Taint::ROWS_BY_START)
            && result.has_taint(Taint::ROWS_BY_END),
        ..RangeUse::default()
    };

    let mut has_folding_filter = false;
    for (dependency, _) in provenance {
        match *dependency {
            Dependency::StartComparison(operator) => range.start.push(operator),
            Dependency::EndComparison(operator) => range.end.push(operator),
            Dependency::RangeFilter(None) => has_folding_filter = true,
            Dependency::RangeFilter(blocker) => range.not_folding_after = blocker,
            _ => {}
        }
    }
    if has_folding_filter {
        range.not_folding_after = None;
    }
    range
}

impl Evaluator<'_> {
    /// `result` is that of `left operator right`. If this compares a row with a bound, the result
    /// says so in its provenance.
    pub(super) fn with_range_comparison(
        &mut self,
        result: MValue,
        left: MValue,
        operator: Operator,
        right: MValue,
    ) -> MValue {
        let (bound, operator) = if right.shape == MShape::RangeBound && left.has_taint(Taint::ROW) {
            (right, operator)
        } else if left.shape == MShape::RangeBound && right.has_taint(Taint::ROW) {
            (left, mirrored(operator))
        } else {
            return result;
        };

        let comparison = if bound.has_taint(Taint::START) {
            Dependency::StartComparison(operator)
        } else {
            Dependency::EndComparison(operator)
        };
        self.arenas.with_provenance(result, comparison)
    }

    /// `table` after a step has filtered it by `condition`.
    pub(super) fn filtered_by(&mut self, table: MValue, condition: MValue) -> MValue {
        let blocker = FOLDING_BLOCKERS
            .iter()
            .find(|(taint, _)| table.has_taint(*taint));
        self.with_range_filter(table, condition, blocker.map(|(_, words)| *words))
    }

    /// What a source gives for some arguments. A bound among them chooses the rows in the source
    /// itself, and is no part of their values.
    pub(super) fn fetched_with(&mut self, rows: MValue, arguments: MValue) -> MValue {
        let rows = self
            .arenas
            .with_control_dependency(rows, arguments.without_taint(Taint::RANGE));
        self.with_range_filter(rows, arguments, None)
    }

    /// Notes that the rows are chosen by each bound that `chooser` is computed from.
    fn with_range_filter(
        &mut self,
        mut rows: MValue,
        chooser: MValue,
        blocker: Option<&'static str>,
    ) -> MValue {
        for (bound, chosen) in [
            (Taint::START, Taint::ROWS_BY_START),
            (Taint::END, Taint::ROWS_BY_END),
        ] {
            if chooser.has_taint(bound) {
                rows = self
                    .arenas
                    .with_provenance(rows.tainted(chosen), Dependency::RangeFilter(blocker));
            }
        }
        rows
    }
}

/// The operator that says the same with its operands swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        symmetric => symmetric,
    }
}
