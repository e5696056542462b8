//! Runs a model's queries without their data. Constants are folded, and a table is known by its columns.
//!
//! Queries and steps are evaluated after those that they need, so only nesting and function calls recurse.

mod columns;
mod declared;
mod expression;
mod library;
mod load;
mod name_map;
mod native;
mod navigation;
mod operators;
mod reshape;
mod sources;
mod steps;
mod value;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(super) use self::navigation::{Place, Segment};
pub(super) use self::sources::Call;
use self::value::{Leaf, Marks, Set, Shape, Value};
use super::queries::ModelQueries;
use super::{ColumnTrace, MissingColumn, Parameter, RangeUse, Reach};
use crate::limits::{FOLDED_BYTES, FOLDING_STEPS};
use crate::lineage::EdgeKind;
use crate::model::{ColumnId, DataSource, Object, PartitionId, QueryId};
use crate::syntax::m::NodeId;
use crate::workspace::Workspace;

/// What the queries of one model do. Queries, calls and places are known by their positions.
#[derive(Default)]
pub(super) struct Trace {
    pub calls: Vec<Call>,
    pub places: Vec<Place>,
    pub uses: Vec<Use>,
    /// Columns of a loaded table that another query reads.
    pub reads: Vec<Read>,
    pub columns: Vec<(ColumnId, ColumnTrace)>,
    pub missing: Vec<MissingColumn>,
    pub results: Vec<Loaded>,
    /// The queries in which a limit was reached, if that may have hidden a source.
    pub cut_short: Vec<QueryId>,
}

/// A query or a model column depends on a place.
pub(super) struct Use {
    pub place: usize,
    pub user: Object,
    pub kind: EdgeKind,
    pub certain: bool,
    pub step: Option<Arc<str>>,
}

pub(super) struct Read {
    pub column: ColumnId,
    pub query: QueryId,
    pub step: Option<Arc<str>>,
    pub certain: bool,
}

/// The result of a query that loads a table.
pub(super) struct Loaded {
    pub query: usize,
    pub calls: Vec<usize>,
    pub range: RangeUse,
}

type Field = (Arc<str>, Value);

struct Evaluator<'a> {
    workspace: &'a Workspace,
    queries: &'a ModelQueries<'a>,
    trace: Trace,

    sets: Vec<Set>,
    texts: Vec<Arc<str>>,
    lists: Vec<Rc<[Value]>>,
    records: Vec<Rc<[Field]>>,
    tables: Vec<columns::Table>,
    keys: Vec<navigation::Key>,
    frames: Vec<expression::Frame>,
    /// Columns found missing in a cell's formula. They count only if that cell is needed.
    suspects: Vec<MissingColumn>,

    results: Vec<Option<Value>>,
    binding_orders: Vec<HashMap<NodeId, Vec<u32>>>,
    declared: HashMap<&'a str, &'a DataSource>,
    /// Where a connector's name was met.
    visited: HashSet<(usize, NodeId)>,

    /// The query being evaluated, and its outermost step.
    query: usize,
    step: Option<Arc<str>>,
    /// The call or item access being evaluated, with the query that holds its text.
    site: Option<(usize, NodeId)>,
    /// The code being evaluated runs in every refresh.
    is_sure: bool,
    /// The functions being called, outermost first.
    callers: Vec<(usize, NodeId)>,
    /// What the functions given to the current library call have depended on.
    touched: Value,
    depth: usize,
    budget: Budget,
}

/// What is left to spend. A single pass over each query's own text is free.
struct Budget {
    query_steps: usize,
    model_steps: usize,
    folded_bytes: usize,
}

pub(super) fn evaluate(
    workspace: &Workspace,
    queries: &ModelQueries,
    parameters: &[Parameter],
) -> Trace {
    let mut evaluator = Evaluator::new(workspace, queries);
    let parameters: HashSet<QueryId> = parameters
        .iter()
        .map(|found| QueryId::Shared(found.id))
        .collect();
    // Used queries go first, so that an unused one cannot spend their budget.
    let (used, unused): (Vec<_>, Vec<_>) =
        (0..queries.list.len()).partition(|at| queries.list[*at].used);
    for position in queries.in_order(workspace, used.into_iter().chain(unused), Reach::Maybe) {
        evaluator.run(position, parameters.contains(&queries.list[position].id));
    }
    evaluator.finish()
}

impl<'a> Evaluator<'a> {
    fn new(workspace: &'a Workspace, queries: &'a ModelQueries<'a>) -> Self {
        let nodes: usize = queries.list.iter().map(|query| query.reach.len()).sum();
        let size = nodes + workspace.model_columns(queries.model).count();
        let declared = &workspace[queries.model].data_sources;
        Self {
            workspace,
            queries,
            trace: Trace::default(),
            sets: vec![Set::Empty],
            texts: Vec::new(),
            lists: Vec::new(),
            records: Vec::new(),
            tables: Vec::new(),
            keys: Vec::new(),
            frames: Vec::new(),
            suspects: Vec::new(),
            results: vec![None; queries.list.len()],
            binding_orders: vec![HashMap::default(); queries.list.len()],
            declared: declared
                .iter()
                .map(|source| (source.name.as_str(), source))
                .collect(),
            visited: HashSet::default(),
            query: 0,
            step: None,
            site: None,
            is_sure: false,
            callers: Vec::new(),
            touched: Value::default(),
            depth: 0,
            budget: Budget {
                query_steps: 0,
                model_steps: size.saturating_mul(8).saturating_add(2 * FOLDING_STEPS),
                folded_bytes: 64 * FOLDED_BYTES,
            },
        }
    }

    fn run(&mut self, position: usize, is_parameter: bool) {
        let query = &self.queries.list[position];
        (self.query, self.step, self.site, self.is_sure) =
            (position, None, None, query.always_runs);
        self.budget.query_steps = FOLDING_STEPS;
        let mut value = match &query.tree {
            Some(tree) if tree.error.is_some() => self.unread("its query could not be read".into()),
            Some(tree) => {
                self.binding_orders[position] = super::reach::binding_order(tree);
                self.eval(
                    expression::Scope {
                        query: position,
                        tree,
                        frame: None,
                    },
                    tree.root(),
                )
            }
            None => self.partition_without_m(),
        };
        value = self.as_named(value, is_parameter);
        self.step = None;
        if let QueryId::Partition(PartitionId { table, .. }) | QueryId::Policy(table) = query.id {
            value = self.load(table, value);
        }
        self.results[position] = Some(value);
    }

    /// Marks the value of a parameter as such.
    fn as_named(&mut self, mut value: Value, is_parameter: bool) -> Value {
        if is_parameter {
            value = self.add_origin(value, Leaf::Parameter(self.query));
        }
        match self.workspace.query_name(self.query_id()) {
            "RangeStart" => value.with(Shape::RangeBound).marked(Marks::START),
            "RangeEnd" => value.with(Shape::RangeBound).marked(Marks::END),
            _ if is_parameter && value.shape == Shape::Null => value.marked(Marks::UNSET),
            _ => value,
        }
    }

    fn finish(mut self) -> Trace {
        let mut unvisited = self
            .queries
            .list
            .iter()
            .enumerate()
            .flat_map(|(position, query)| {
                let connectors = query
                    .outside_names()
                    .filter(|(_, name)| sources::is_source(name));
                connectors.map(move |(node, _)| (position, node))
            });
        if !self.trace.cut_short.is_empty() && unvisited.all(|site| self.visited.contains(&site)) {
            self.trace.cut_short.clear();
        }
        self.trace
    }

    fn query_id(&self) -> QueryId {
        self.queries.list[self.query].id
    }

    /// Takes from the budget. False once it is spent.
    fn spend(&mut self, steps: usize) -> bool {
        let Budget {
            query_steps,
            model_steps,
            ..
        } = &mut self.budget;
        let steps = steps.min(*query_steps);
        *query_steps -= steps;
        *model_steps = model_steps.saturating_sub(steps);
        *query_steps > 0 && *model_steps > 0
    }

    /// How a reason names the current place in the query.
    fn here(&self) -> String {
        let query = self.workspace.query_name(self.query_id());
        self.step.as_ref().map_or_else(
            || format!("query {query}"),
            |step| format!("step \"{step}\" of {query}"),
        )
    }

    /// The value of code that was not followed.
    fn unread(&mut self, reason: String) -> Value {
        let reason = self.add_text(reason);
        Value {
            inputs: self.leaf(Leaf::Lost(reason)),
            marks: Marks::UNREAD,
            ..Value::default()
        }
    }

    fn too_complex(&mut self) -> Value {
        let id = self.query_id();
        if self.trace.cut_short.last() != Some(&id) {
            self.trace.cut_short.push(id);
        }
        self.unread("its query is too long or too deeply nested to follow".into())
    }
}
