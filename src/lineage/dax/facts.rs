//! What is known of each DAX expression once its names are resolved.

use std::ops::Range;

use foldhash::HashSet;

use crate::lineage::Graph;
use crate::model::{DaxPart, DaxSite, EngineState, Object, ObjectMap, TableId};
use crate::syntax::Span;
use crate::syntax::dax::{Expr, NodeId, Syntax, Tree};

/// Every DAX expression of the workspace, parsed once.
#[derive(Default)]
pub(crate) struct DaxFacts {
    formulas: Vec<Formula>,
    by_owner: ObjectMap<Range<usize>>,
    /// The tables whose rows some expression turns into filters.
    pub(in crate::lineage) transitions: HashSet<TableId>,
}

impl DaxFacts {
    /// An owner's formulas must be added one after another.
    pub(super) fn add(&mut self, formula: Formula) {
        let at = self.formulas.len();
        self.by_owner
            .slot(formula.site.owner)
            .get_or_insert(at..at)
            .end = at + 1;
        self.formulas.push(formula);
    }

    /// In the order of the workspace's objects.
    pub fn formulas(&self) -> &[Formula] {
        &self.formulas
    }

    /// The formulas of all that is in one model or one report.
    pub fn within(&self, root: Object) -> &[Formula] {
        let root_of = |formula: &Formula| formula.site.owner.root();
        let start = self
            .formulas
            .partition_point(|formula| root_of(formula) < Some(root));
        let end = self
            .formulas
            .partition_point(|formula| root_of(formula) <= Some(root));
        &self.formulas[start..end]
    }

    /// The formulas that one object owns.
    pub fn of(&self, owner: impl Into<Object>) -> &[Formula] {
        self.by_owner
            .get(owner)
            .map_or(&[], |range| &self.formulas[range.clone()])
    }

    pub fn at(&self, site: DaxSite) -> Option<&Formula> {
        self.of(site.owner)
            .iter()
            .find(|formula| formula.site == site)
    }
}

/// One expression, with what its names mean.
pub(crate) struct Formula {
    pub site: DaxSite,
    pub tree: Tree,
    /// The engine's own verdict, where the file stores one.
    pub state: EngineState,
    /// In the order of their nodes. A name in doubt has one for each thing that it may mean.
    pub references: Vec<DaxReference>,
    pub unresolved: Vec<Unresolved>,
    /// Each use of a variable with the value that it was given, in the order of the uses.
    pub(super) variables: Vec<(NodeId, NodeId)>,
}

/// A name that stands for an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct DaxReference {
    pub node: NodeId,
    /// The name as written. For a call, the function's name alone.
    pub span: Span,
    pub target: Object,
    pub certain: bool,
}

impl DaxReference {
    pub(super) fn new(expr: Expr, target: Object, certain: bool) -> Self {
        let span = if matches!(expr.syntax(), Syntax::Call | Syntax::Variation) {
            expr.name_span()
        } else {
            expr.span()
        };
        Self {
            node: expr.id,
            span,
            target,
            certain,
        }
    }
}

/// A name that stands for nothing that is open.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Unresolved {
    pub span: Span,
    /// `'Table'`, `Table[Field]`, `[Field]`, or words for a relationship.
    pub name: String,
    /// The object is surely missing. Otherwise the name may be of something that cannot be seen from here.
    pub certain: bool,
    /// A name that was likely meant.
    pub suggestion: Option<String>,
}

impl Formula {
    pub fn root(&self) -> Expr<'_> {
        self.tree.root()
    }

    /// Every call of one of these functions.
    pub fn calls<'a>(&'a self, functions: &[&str]) -> impl Iterator<Item = Expr<'a>> {
        self.tree.calls(functions)
    }

    /// The object that a node certainly stands for. For `USERELATIONSHIP` and `CROSSFILTER`, the relationship.
    pub fn target(&self, expr: Expr) -> Option<Object> {
        let first = self
            .references
            .partition_point(|reference| reference.node < expr.id);
        self.references
            .get(first)
            .filter(|found| found.node == expr.id && found.certain)
            .map(|found| found.target)
    }

    /// The value that was given to the variable that a node names.
    pub fn definition(&self, expr: Expr) -> Option<Expr<'_>> {
        let at = self
            .variables
            .binary_search_by_key(&expr.id, |(name, _)| *name)
            .ok()?;
        Some(self.tree.get(self.variables[at].1))
    }

    /// What gives a node its value, through parentheses, `RETURN` and variables.
    pub fn value<'a>(&'a self, expr: Expr<'a>) -> Expr<'a> {
        let steps = std::iter::successors(Some(expr.inner()), |expr| {
            self.definition(*expr).map(Expr::inner)
        });
        steps.take(crate::limits::DEPTH).last().unwrap_or(expr)
    }

    /// Every node that takes part in a node's value, with those of the variables that it reads, once each.
    pub fn contributors<'a>(&'a self, expr: Expr<'a>) -> Vec<Expr<'a>> {
        let mut found: Vec<Expr> = expr.descendants().collect();
        let mut seen: HashSet<NodeId> = found.iter().map(|expr| expr.id).collect();
        let mut next = 0;
        while let Some(&expr) = found.get(next) {
            next += 1;
            if let Some(value) = self
                .definition(expr)
                .filter(|value| !seen.contains(&value.id))
            {
                found.extend(value.descendants().filter(|inner| seen.insert(inner.id)));
            }
        }
        found
    }
}

impl DaxPart {
    /// Whether its owner cannot be evaluated without it.
    pub fn defines_owner(self) -> bool {
        matches!(
            self,
            Self::Main | Self::Partition(_) | Self::RowFilter(_) | Self::Calculation(_)
        )
    }
}

impl DaxSite {
    /// "measure Sales[Net]", or "the format string of measure Sales[Net]".
    pub fn describe(self, graph: &Graph) -> String {
        let part = match self.part {
            DaxPart::Main | DaxPart::Partition(_) => "",
            DaxPart::FormatString => "the format string of ",
            DaxPart::DetailRows => "the detail rows of ",
            DaxPart::KpiTarget => "the KPI target of ",
            DaxPart::KpiStatus => "the KPI status of ",
            DaxPart::KpiTrend => "the KPI trend of ",
            DaxPart::Coverage(_) => "the data coverage of ",
            DaxPart::NoSelection | DaxPart::NoSelectionFormat => "the no-selection expression of ",
            DaxPart::MultipleSelection | DaxPart::MultipleSelectionFormat => {
                "the multiple-selection expression of "
            }
            DaxPart::RowFilter(_) => "a row filter of ",
            DaxPart::Calculation(_) => "a calculation in ",
        };
        format!("{part}{}", graph.describe(self.owner))
    }
}
