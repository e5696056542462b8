//! Evaluates the nodes of a tree: names, steps, branches and calls.

use std::sync::Arc;

use super::Evaluator;
use super::value::{Marks, SetId, Shape, Value};
use crate::limits::DEPTH;
use crate::lineage::m::Reach;
use crate::service::connectors::{Namespace, namespace_of};
use crate::syntax::m::{Expr, Meaning, NodeId, Tree};

/// How deep calls may nest. Each takes the stack of several levels of an expression.
const MOST_CALLERS: usize = DEPTH / 4;

/// Where an expression is written, and what its names stand for.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub query: usize,
    pub tree: &'a Tree,
    pub frame: Option<usize>,
}

/// The values of the steps of one `let`, the fields of one record or the arguments of one call.
pub(super) struct Frame {
    owner: NodeId,
    parent: Option<usize>,
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
enum Slot {
    Waiting,
    Running,
    Done(Value),
}

impl<'a> Evaluator<'a> {
    pub(super) fn eval(&mut self, scope: Scope<'a>, node: NodeId) -> Value {
        if self.depth >= DEPTH || !(self.callers.is_empty() || self.spend(1)) {
            return self.too_complex();
        }
        self.depth += 1;
        let value = self.eval_node(scope, node);
        self.depth -= 1;
        value
    }

    fn eval_node(&mut self, scope: Scope<'a>, node: NodeId) -> Value {
        match &scope.tree[node] {
            Expr::Missing => Shape::Never.into(),
            Expr::Null => Shape::Null.into(),
            Expr::Logical(truth) => Shape::Logical(Some(*truth)).into(),
            Expr::Number(number) => Shape::Number(*number).into(),
            Expr::Text(text) => Shape::Text(self.add_text(text.clone())).into(),
            Expr::Name {
                name,
                meaning: Meaning::Free,
                ..
            } => self.outside_name(scope, node, name),
            Expr::Name {
                meaning: Meaning::Binding { owner, index } | Meaning::Parameter { owner, index },
                ..
            } => self.local_name(scope, *owner, *index),
            Expr::List(items) => self.list_literal(scope, items),
            Expr::Range(first, last) => {
                let ends = self.eval_all(scope, &[*first, *last]);
                self.computed(&ends)
            }
            Expr::Record(_) => self.record_literal(scope, node),
            Expr::Let { body, .. } => {
                let inner = self.bind(scope, node);
                self.eval(inner, *body)
            }
            Expr::Function { .. } => Shape::Closure {
                query: scope.query,
                node,
                frame: scope.frame,
            }
            .into(),
            Expr::Call { .. }
            | Expr::Field { .. }
            | Expr::Projection { .. }
            | Expr::Item { .. } => self.postfix(scope, node),
            Expr::Unary(operator, operand) => {
                let operand = self.eval(scope, *operand);
                Self::unary(*operator, operand)
            }
            Expr::Chain { first, rest } => self.chain(scope, *first, rest),
            Expr::If {
                branches,
                otherwise,
            } => self.conditional(scope, branches, *otherwise),
            Expr::Try { body, handler } => self.attempt(scope, *body, *handler),
            Expr::Type { fields, .. } if !fields.is_empty() => {
                let names = fields
                    .iter()
                    .map(|name| Shape::Text(self.add_text(name.clone())).into())
                    .collect();
                Shape::Type(self.add_list(names)).into()
            }
            Expr::Type { .. } => Value::default(),
        }
    }

    fn eval_all(&mut self, scope: Scope<'a>, nodes: &[NodeId]) -> Vec<Value> {
        nodes.iter().map(|node| self.eval(scope, *node)).collect()
    }

    fn list_literal(&mut self, scope: Scope<'a>, items: &[NodeId]) -> Value {
        let values = self.eval_all(scope, items);
        let has_range = items
            .iter()
            .any(|item| matches!(scope.tree[*item], Expr::Range(..)));
        if has_range {
            self.computed(&values)
        } else {
            self.list(values)
        }
    }

    fn record_literal(&mut self, scope: Scope<'a>, node: NodeId) -> Value {
        let inner = self.bind(scope, node);
        let fields = (0..).zip(scope.tree.bindings(node));
        let fields = fields
            .map(|(index, field)| (field.name.clone(), self.local_name(inner, node, index)))
            .collect();
        self.record(fields)
    }

    fn outside_name(&mut self, scope: Scope<'a>, node: NodeId, name: &Arc<str>) -> Value {
        if let Some(&position) = self.queries.by_name.get(&**name) {
            return self.results[position].unwrap_or_else(|| self.later_query(position));
        }
        if let Some(declared) = self.declared.get(&**name).copied() {
            return self.declared_source(declared);
        }
        let namespace = namespace_of(name);
        let is_intrinsic = name.starts_with('#') && !matches!(&**name, "#shared" | "#sections");
        let library = Shape::Library(self.add_text(name.clone()));
        if is_intrinsic || namespace == Some(Namespace::Library) {
            return library.into();
        }
        self.visited.insert((scope.query, node));
        let unread = self.unread(format!(
            "{} uses {name}, which could not be followed",
            self.here()
        ));
        if namespace.is_some() {
            unread.with(library)
        } else {
            unread
        }
    }

    /// Only a cycle reaches a query before it has been evaluated.
    fn later_query(&mut self, position: usize) -> Value {
        let name = self.workspace.query_name(self.queries.list[position].id);
        self.unread(format!("query {name} depends on itself"))
    }

    fn push_frame(&mut self, scope: Scope<'a>, owner: NodeId, slots: Vec<Slot>) -> Scope<'a> {
        self.frames.push(Frame {
            owner,
            parent: scope.frame,
            slots,
        });
        Scope {
            frame: Some(self.frames.len() - 1),
            ..scope
        }
    }

    /// Opens a `let` or a record, and evaluates the bindings that others need.
    fn bind(&mut self, scope: Scope<'a>, owner: NodeId) -> Scope<'a> {
        let count = scope.tree.bindings(owner).len();
        let order = self.binding_orders[scope.query]
            .get(&owner)
            .cloned()
            .unwrap_or_default();
        self.spend(if self.callers.is_empty() {
            0
        } else {
            count + order.len()
        });
        let inner = self.push_frame(scope, owner, vec![Slot::Waiting; count]);
        for index in order {
            self.local_name(inner, owner, index);
        }
        inner
    }

    fn local_name(&mut self, scope: Scope<'a>, owner: NodeId, index: u32) -> Value {
        let mut frames = std::iter::successors(scope.frame, |frame| self.frames[*frame].parent);
        let Some(frame) = frames.find(|frame| self.frames[*frame].owner == owner) else {
            return Value::default();
        };
        let index = index as usize;
        match self.frames[frame].slots[index] {
            Slot::Done(value) => return value,
            Slot::Running => return self.unread(format!("{} depends on itself", self.here())),
            Slot::Waiting => self.frames[frame].slots[index] = Slot::Running,
        }
        let binding = &scope.tree.bindings(owner)[index];
        let outer_step = self.step.clone();
        if self.callers.is_empty() && owner == scope.tree.root() {
            self.step = Some(binding.name.clone());
        }
        let value = self.eval(
            Scope {
                frame: Some(frame),
                ..scope
            },
            binding.value,
        );
        self.step = outer_step;
        self.frames[frame].slots[index] = Slot::Done(value);
        value
    }

    /// Applies a run of calls and selections from the inside out.
    fn postfix(&mut self, scope: Scope<'a>, last: NodeId) -> Value {
        let inner = |node: &NodeId| match &scope.tree[*node] {
            Expr::Call {
                function: target, ..
            }
            | Expr::Field { target, .. }
            | Expr::Projection { target, .. }
            | Expr::Item { target, .. } => Some(*target),
            _ => None,
        };
        let mut run: Vec<NodeId> = std::iter::successors(Some(last), inner).collect();
        let mut value = run
            .pop()
            .map(|first| self.eval(scope, first))
            .unwrap_or_default();
        let was_sure = self.is_sure;
        self.is_sure &= self.queries.list[scope.query].reach(last) == Reach::Always;
        self.spend(if self.callers.is_empty() {
            0
        } else {
            run.len()
        });
        for node in run.into_iter().rev() {
            value = self.select_or_call(scope, node, value);
        }
        self.is_sure = was_sure;
        value
    }

    fn select_or_call(&mut self, scope: Scope<'a>, node: NodeId, target: Value) -> Value {
        match &scope.tree[node] {
            Expr::Call { arguments, .. } => {
                let arguments = self.eval_all(scope, arguments);
                self.site = Some((scope.query, node));
                self.apply(target, &arguments)
            }
            Expr::Item { key, .. } => {
                let key = self.eval(scope, *key);
                self.site = Some((scope.query, node));
                self.item(target, key)
            }
            Expr::Field { name, optional, .. } => self.field(target, name, *optional),
            Expr::Projection {
                names, optional, ..
            } => self.project(target, names, *optional),
            _ => target,
        }
    }

    pub(super) fn apply(&mut self, function: Value, arguments: &[Value]) -> Value {
        match function.shape {
            Shape::Closure { query, node, frame } => {
                self.call_closure(query, node, frame, arguments)
            }
            Shape::Library(name) => self.call_library(&self.texts[name].clone(), arguments),
            Shape::Place(place) => self.call_place(function, place, arguments),
            Shape::Either(_) => {
                self.for_each_choice(function, &|this, choice| this.apply(choice, arguments))
            }
            _ => {
                let result = self.computed(arguments);
                self.fed(result, function)
            }
        }
    }

    /// Does something to each value that `value` may be.
    pub(super) fn for_each_choice(
        &mut self,
        value: Value,
        act: &dyn Fn(&mut Self, Value) -> Value,
    ) -> Value {
        let Shape::Either(choices) = value.shape else {
            return act(self, value);
        };
        let choices = self.lists[choices].clone();
        if self.depth >= DEPTH || !self.spend(choices.len()) {
            return self.too_complex();
        }
        self.depth += 1;
        let results: Vec<Value> = choices.iter().map(|choice| act(self, *choice)).collect();
        self.depth -= 1;
        let result = self.either(&results);
        self.after(result, value)
    }

    fn call_closure(
        &mut self,
        query: usize,
        node: NodeId,
        frame: Option<usize>,
        arguments: &[Value],
    ) -> Value {
        let Some(tree) = &self.queries.list[query].tree else {
            return Value::default();
        };
        let Expr::Function { parameters, body } = &tree[node] else {
            return Value::default();
        };
        // One round of recursion shows what changes between calls. Further rounds add nothing new.
        let rounds = self
            .callers
            .iter()
            .filter(|caller| **caller == (query, node))
            .count();
        if rounds > 1 {
            return self.computed(arguments).with(Shape::Never);
        }
        if self.callers.len() >= MOST_CALLERS || !self.spend(parameters.len() + 1) {
            return self.too_complex();
        }
        let given = arguments
            .iter()
            .copied()
            .chain(std::iter::repeat(Shape::Null.into()));
        let slots = given.take(parameters.len()).map(Slot::Done).collect();
        let scope = self.push_frame(Scope { query, tree, frame }, node, slots);
        self.callers.push((query, node));
        let site = self.site;
        let result = self.eval(scope, *body);
        self.site = site;
        self.callers.pop();
        if rounds > 0 { result.varying() } else { result }
    }

    /// Every branch counts for lineage. Conditions that fold decide constants, and which sources are taken.
    fn conditional(
        &mut self,
        scope: Scope<'a>,
        branches: &[(NodeId, NodeId)],
        otherwise: NodeId,
    ) -> Value {
        let (mut conditions, mut open, mut ruled_out) = (Value::default(), Vec::new(), Vec::new());
        let mut is_decided = false;
        for (condition, result) in branches
            .iter()
            .map(|&(test, then)| (Some(test), then))
            .chain([(None, otherwise)])
        {
            let test = condition.map_or(Shape::Logical(Some(true)).into(), |test| {
                self.eval(scope, test)
            });
            let result = self.eval(scope, result);
            if is_decided || test.shape == Shape::Logical(Some(false)) {
                ruled_out.push(Value {
                    origin: SetId::default(),
                    marks: Marks::default(),
                    ..result
                });
            } else {
                open.push(result);
            }
            if !is_decided {
                conditions = self.fed(conditions, test);
            }
            is_decided |= test.shape == Shape::Logical(Some(true));
        }
        let chosen = self.either(&open);
        open.extend(ruled_out);
        let all = self.either(&open);
        let is_data = matches!(
            chosen.shape,
            Shape::Table(_) | Shape::Place(_) | Shape::Either(_) | Shape::Opaque
        );
        self.fed(
            if is_data { all } else { all.with(chosen.shape) },
            conditions,
        )
    }

    fn attempt(&mut self, scope: Scope<'a>, body: NodeId, handler: Option<NodeId>) -> Value {
        let value = self.eval(scope, body);
        let Some(handler) = handler else {
            let (failed, error) = (value.with(Shape::Logical(None)), value.with(Shape::Opaque));
            return self.record(vec![
                ("HasError".into(), failed),
                ("Value".into(), value),
                ("Error".into(), error),
            ]);
        };
        let mut fallback = self.eval(scope, handler);
        if matches!(scope.tree[handler], Expr::Function { .. }) {
            fallback = self.apply(fallback, &[Value::default()]);
        }
        if value.is_constant() {
            value
        } else {
            self.either(&[value, fallback])
        }
    }
}
