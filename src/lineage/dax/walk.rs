//! Walks one expression, keeping track of its variables and row contexts.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::catalogue::Catalogue;
use super::functions::{Signature, is_option, signature};
use super::shape::{Output, Shape, Value};
use super::{DaxReference, Unresolved};
use crate::model::{DaxPart, DaxSite, FunctionId, Object, TableId};
use crate::syntax::dax::{Expr, NodeId, Operator, Syntax, Tree, parse};
use crate::text::fold;

/// What a walk finds.
#[derive(Default)]
pub(super) struct Found {
    pub references: Vec<DaxReference>,
    pub unresolved: Vec<Unresolved>,
    pub variables: Vec<(NodeId, NodeId)>,
    /// What is needed but not named, and whether certainly.
    pub implied: BTreeSet<(Object, bool)>,
    /// The tables whose every column is needed, and whether certainly.
    pub whole_tables: BTreeSet<(TableId, bool)>,
    /// The tables whose rows become filters, through a measure or `CALCULATE` in their row context.
    pub transitions: BTreeSet<TableId>,
}

pub(super) struct Walk<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub site: DaxSite,
    /// The table in which a column's name is sought when no row context has it.
    pub home: Option<TableId>,
    /// The row contexts, outermost first.
    pub rows: Vec<Rc<Shape>>,
    /// By folded name, innermost last. A parameter has no defining node.
    pub variables: HashMap<String, Vec<(Option<NodeId>, Value)>>,
    /// The folded names of the columns made so far, whether or not they are in scope.
    pub made: HashSet<Rc<str>>,
    /// The model's functions called so far, and the tables given to them or to a function that is not listed,
    /// whose rows a table of unknown columns may hold.
    pub handed_on: Vec<Object>,
    pub found: Found,
}

impl<'a> Walk<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>, site: DaxSite) -> Self {
        let Catalogue {
            workspace,
            names,
            model,
            ..
        } = *catalogue;
        let home = match (site.owner, site.part) {
            (Object::Role(id), DaxPart::RowFilter(at)) => {
                names.table(model, &workspace[id].permissions[at as usize].table)
            }
            (Object::ReportMeasure(id), _) => names.table(model, &workspace[id].table),
            (_, DaxPart::Partition(_)) => None,
            (owner, _) => owner.table(),
        };
        let per_row = matches!(site.owner, Object::Column(_) | Object::Role(_))
            || matches!(site.part, DaxPart::Coverage(_));
        let rows = home
            .filter(|_| per_row)
            .map(|table| Rc::new(Shape::of(table)))
            .into_iter()
            .collect();
        Self {
            catalogue,
            site,
            home,
            rows,
            variables: HashMap::default(),
            made: HashSet::default(),
            handed_on: Vec::new(),
            found: Found::default(),
        }
    }

    pub fn visit(&mut self, expr: Expr) -> Value {
        match expr.syntax() {
            Syntax::Name | Syntax::Table => self.word(expr),
            Syntax::Field => self.field(expr),
            Syntax::Variation => self.variation(expr),
            Syntax::Call => self.call(expr),
            Syntax::Block | Syntax::Function => self.block(expr),
            Syntax::Braces => self.constructor(expr),
            Syntax::Parentheses => self.each(expr.children()).pop().unwrap_or(Value::Unknown),
            Syntax::Chain | Syntax::Not | Syntax::Sign => self.operands(expr),
            _ => Value::Unknown,
        }
    }

    fn each<'t>(&mut self, exprs: impl Iterator<Item = Expr<'t>>) -> Vec<Value> {
        let mut values = Vec::new();
        for expr in exprs {
            values.push(self.visit(expr));
        }
        values
    }

    /// Operators nest by precedence as well as by brackets, so they are unfolded without recursion.
    fn operands(&mut self, expr: Expr) -> Value {
        let mut open = vec![expr];
        while let Some(next) = open.pop() {
            if matches!(next.syntax(), Syntax::Chain | Syntax::Not | Syntax::Sign) {
                open.extend(next.children().rev());
            } else {
                let value = self.visit(next);
                if next.operator() == Some(Operator::In) {
                    self.take_whole(&value, true);
                }
            }
        }
        Value::Unknown
    }

    /// Variables or parameters, each in scope after its own definition, and then the result.
    fn block(&mut self, expr: Expr) -> Value {
        if expr.syntax() == Syntax::Function {
            // A function is evaluated in the row contexts of its caller.
            self.rows.push(Value::Unknown.shape());
        }
        let (mut declared, mut result) = (Vec::new(), Value::Unknown);
        for child in expr.children() {
            let definition = child.child(0);
            let binding = match child.syntax() {
                Syntax::Variable => (
                    definition.map(|it| it.id),
                    definition.map_or(Value::Unknown, |it| self.visit(it)),
                ),
                Syntax::Parameter => {
                    self.each(child.children());
                    (None, Value::Unknown)
                }
                _ => {
                    result = self.visit(child);
                    continue;
                }
            };
            let name = fold(&child.name());
            self.variables
                .entry(name.clone())
                .or_default()
                .push(binding);
            declared.push(name);
        }
        for name in declared {
            self.variables.get_mut(&name).and_then(Vec::pop);
        }
        result
    }

    fn constructor(&mut self, expr: Expr) -> Value {
        self.each(expr.children());
        let row = expr
            .child(0)
            .filter(|row| row.syntax() == Syntax::Parentheses);
        let names = match row.map_or(1, |row| row.children().len()) {
            ..=1 => vec![self.make("value")],
            width => (1..=width)
                .map(|position| self.make(&format!("value{position}")))
                .collect(),
        };
        Value::joined(&names).into()
    }

    fn call(&mut self, call: Expr) -> Value {
        if let Some(function) = self.catalogue.function(&call.name()) {
            return self.user_function(call, function);
        }
        let name = call.name().to_ascii_uppercase();
        let signature = signature(&name);
        let contexts = self.rows.len();
        let result = match signature {
            Signature::Projects { iterates, keeps } => self.project(call, iterates, keeps),
            _ => {
                let values = self.arguments(call, signature);
                self.rows.truncate(contexts);
                self.imply(call, &name, &values);
                self.result(signature, values)
            }
        };
        self.rows.truncate(contexts);
        result
    }

    fn user_function(&mut self, call: Expr, function: FunctionId) -> Value {
        self.refer(call, function, true);
        // An argument may be evaluated inside the function, under its row contexts.
        self.rows.push(Value::Unknown.shape());
        let values = self.each(call.children());
        self.imply_for_user_function(&values);
        self.handed_on.push(function.into());
        self.handed_on
            .extend(Value::joined(&values).tables.into_iter().map(Object::from));
        self.rows.pop();
        Value::Unknown
    }

    /// Visits the arguments, and enters the row context that one of them gives to the rest.
    fn arguments(&mut self, call: Expr, signature: Signature) -> Vec<Value> {
        let mut values = Vec::new();
        for (position, argument) in call.children().enumerate() {
            let value = match argument.string() {
                Some(name) if signature == Signature::Concatenates => self.make(&name),
                _ => self.visit(argument),
            };
            let gives_rows = match signature {
                Signature::Iterates(table) => position == table,
                Signature::Reduces | Signature::Generates => position == 0,
                // The relation is optional and has no fixed place. A call or a variable there may be one.
                Signature::Window => match argument.syntax() {
                    Syntax::Name => !is_option(&argument.name()),
                    Syntax::Call => !argument.is_call(&["ORDERBY", "PARTITIONBY", "MATCHBY"]),
                    _ => matches!(value, Value::Table(_)),
                },
                _ => false,
            };
            if gives_rows {
                self.rows.push(value.shape());
            }
            values.push(value);
        }
        values
    }

    fn result(&mut self, signature: Signature, values: Vec<Value>) -> Value {
        let compared = match signature {
            Signature::Compares | Signature::Joins => values.len(),
            Signature::TreatAs => 1,
            _ => 0,
        };
        values
            .iter()
            .take(compared)
            .for_each(|value| self.take_whole(value, true));
        let table = |value: Option<&Value>| {
            value.map_or(Value::Unknown, |value| Value::Table(value.shape()))
        };
        match signature {
            Signature::Iterates(position) => table(values.get(position)),
            Signature::First | Signature::Compares => table(values.first()),
            Signature::Window => {
                table(values.iter().find(|value| matches!(value, Value::Table(_))))
            }
            Signature::Generates | Signature::Concatenates | Signature::Joins => {
                Value::joined(&values).into()
            }
            Signature::TreatAs => Value::joined(values.iter().skip(1)).into(),
            Signature::Makes(name) => table(Some(&self.make(name))),
            Signature::Other => {
                self.handed_on
                    .extend(Value::joined(&values).tables.into_iter().map(Object::from));
                Value::Unknown
            }
            _ => Value::Unknown,
        }
    }

    /// A new name is not visible in its own definition, nor in those beside it.
    fn project(&mut self, call: Expr, iterates: bool, keeps: bool) -> Value {
        let mut shape = Shape::default();
        let mut arguments = call.children();
        if iterates && let Some(table) = arguments.next() {
            let table = self.visit(table);
            self.rows.push(table.shape());
            if keeps {
                shape.add(&table);
            }
        }
        while let Some(argument) = arguments.next() {
            let column = match argument.string() {
                Some(name) => {
                    self.each(arguments.next().into_iter());
                    self.make(&name)
                }
                None => self.visit(argument),
            };
            // A table among the arguments is a filter or holds rows, unless it lists the columns to roll up.
            if !matches!(column, Value::Table(_))
                || argument.is_call(&["ROLLUP", "ROLLUPGROUP", "ROLLUPADDISSUBTOTAL"])
            {
                shape.add(&column);
            }
        }
        shape.into()
    }

    /// Declares a column. A name that reads as `table[column]` declares that column.
    fn make(&mut self, name: &str) -> Value {
        let written = name
            .contains('[')
            .then(|| parse(name))
            .filter(|tree| tree.error.is_none());
        let field = written
            .as_ref()
            .map(Tree::root)
            .filter(|root| root.syntax() == Syntax::Field);
        self.made.insert(fold(name).into());
        let name: Rc<str> = fold(&field.map_or(name.into(), Expr::name)).into();
        self.made.insert(name.clone());
        Value::Column(Output::Made(name))
    }

    pub fn take_whole(&mut self, value: &Value, certain: bool) {
        if let Value::Table(shape) = value {
            self.found
                .whole_tables
                .extend(shape.tables.iter().map(|table| (*table, certain)));
        }
        if certain && !self.handed_on.is_empty() && value.shape().open {
            self.take_results_of_functions();
        }
    }

    pub fn note_transition(&mut self) {
        self.found
            .transitions
            .extend(self.rows.iter().flat_map(|shape| &shape.tables));
    }

    pub fn refer(&mut self, expr: Expr, target: impl Into<Object>, certain: bool) {
        self.found
            .references
            .push(DaxReference::new(expr, target.into(), certain));
    }
}
