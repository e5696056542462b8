//! Walks one expression, keeping track of its variables and row contexts.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::catalogue::Catalogue;
use super::facts::ResolvedNames;
use super::functions::{Signature, is_option, signature};
use super::shape::{ColumnRef, ExprShape, TableShape};
use super::{DaxReference, Formula};
use crate::model::{Column, ColumnId, ColumnKind, DaxPart, DaxSite, FunctionId, Object, TableId};
use crate::syntax::dax::{Expr, NodeId, Operator, Syntax, parse};
use crate::text::fold;

/// Resolves the names of one formula. `lookup.rs` decides what each name means, and `implied.rs`
/// adds what calls need without naming it.
pub(super) struct DaxResolver<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub site: DaxSite,
    /// The table in which a column's name is sought when no row context has it.
    pub home_table: Option<TableId>,
    /// Outermost first.
    pub row_contexts: Vec<Rc<TableShape>>,
    /// The variables and parameters in scope by folded name, innermost last.
    variables: HashMap<String, Vec<Variable>>,
    /// The folded names of the columns derived so far, whether or not they are in scope.
    derived_names: HashSet<Rc<str>>,
    /// What the result of a call that is not followed may draw its rows from: the model's functions
    /// called so far, and the tables passed to them or to a built-in function that is not listed.
    pub escaped: BTreeSet<Object>,
    pub resolved: ResolvedNames,
}

/// A variable or a parameter.
#[derive(Clone)]
pub(super) struct Variable {
    /// The value that it is given. A parameter has none.
    pub definition: Option<NodeId>,
    pub shape: ExprShape,
}

impl<'a> DaxResolver<'a> {
    /// Resolves a formula that has no syntax error.
    pub fn resolve(catalogue: &'a Catalogue<'a>, formula: &Formula) -> ResolvedNames {
        let site = formula.site;
        let mut resolver = Self::new(catalogue, site);
        let result = resolver.visit(formula.root());
        resolver.use_measures_named_by_strings(&formula.tree);

        match (site.owner, site.part) {
            (Object::Table(table), DaxPart::Partition(_))
                if !catalogue.workspace[table].columns.is_empty() =>
            {
                resolver.note_passed_through(table, &result.as_table());
            }
            (_, DaxPart::Partition(_) | DaxPart::DetailRows) => {
                resolver.use_all_columns(&result, true)
            }
            _ => {}
        }
        resolver.resolved
    }

    fn new(catalogue: &'a Catalogue<'a>, site: DaxSite) -> Self {
        let workspace = catalogue.workspace;
        let home_table = match (site.owner, site.part) {
            (Object::Role(role), DaxPart::RowFilter(position)) => {
                catalogue.table(&workspace[role].permissions[position as usize].table)
            }
            (Object::ReportMeasure(measure), _) => catalogue.table(&workspace[measure].table),
            (_, DaxPart::Partition(_)) => None,
            (owner, _) => owner.table(),
        };

        let is_evaluated_per_row = matches!(site.owner, Object::Column(_) | Object::Role(_))
            || matches!(site.part, DaxPart::Coverage(_));
        let mut row_contexts = Vec::new();
        if is_evaluated_per_row && let Some(table) = home_table {
            row_contexts.push(Rc::new(TableShape::of(table)));
        }

        Self {
            catalogue,
            site,
            home_table,
            row_contexts,
            variables: HashMap::default(),
            derived_names: HashSet::default(),
            escaped: BTreeSet::new(),
            resolved: ResolvedNames::default(),
        }
    }

    pub fn visit(&mut self, expr: Expr) -> ExprShape {
        match expr.syntax() {
            Syntax::Name | Syntax::Table => self.resolve_word(expr),
            Syntax::Field => self.resolve_field(expr),
            Syntax::Variation => self.resolve_variation(expr),
            Syntax::Call => self.visit_call(expr),
            Syntax::Block => self.visit_block(expr),
            Syntax::Function => {
                // A function is evaluated in the row contexts of its caller.
                self.row_contexts.push(ExprShape::Unknown.as_table());
                self.visit_block(expr)
            }
            Syntax::Braces => self.visit_table_constructor(expr),
            Syntax::Parentheses => self
                .visit_children(expr)
                .pop()
                .unwrap_or(ExprShape::Unknown),
            Syntax::Chain | Syntax::Not | Syntax::Sign => self.visit_operands(expr),
            _ => ExprShape::Unknown,
        }
    }

    fn visit_children(&mut self, expr: Expr) -> Vec<ExprShape> {
        let mut shapes = Vec::new();
        for child in expr.children() {
            shapes.push(self.visit(child));
        }
        shapes
    }

    /// Operators nest by precedence as well as by brackets, so they are unfolded without recursion.
    fn visit_operands(&mut self, expr: Expr) -> ExprShape {
        let mut pending = vec![expr];
        while let Some(operand) = pending.pop() {
            if matches!(operand.syntax(), Syntax::Chain | Syntax::Not | Syntax::Sign) {
                pending.extend(operand.children().rev());
                continue;
            }

            let shape = self.visit(operand);
            if operand.operator() == Some(Operator::In) {
                self.use_all_columns(&shape, true);
            }
        }
        ExprShape::Unknown
    }

    /// Variables or parameters, each in scope after its own definition, and then the result.
    fn visit_block(&mut self, block: Expr) -> ExprShape {
        let mut declared = Vec::new();
        let mut result = ExprShape::Unknown;
        for child in block.children() {
            if matches!(child.syntax(), Syntax::Variable | Syntax::Parameter) {
                let variable = self.visit_declaration(child);
                let name = fold(&child.name());
                self.variables
                    .entry(name.clone())
                    .or_default()
                    .push(variable);
                declared.push(name);
            } else {
                result = self.visit(child);
            }
        }

        for name in declared {
            self.variables.entry(name).or_default().pop();
        }
        result
    }

    fn visit_declaration(&mut self, declaration: Expr) -> Variable {
        if let Some(value) = declaration.child(0) {
            let shape = self.visit(value);

            // A parameter's child is only its default, and a caller may pass anything.
            if declaration.syntax() == Syntax::Variable {
                return Variable {
                    definition: Some(value.id),
                    shape,
                };
            }
        }
        Variable {
            definition: None,
            shape: ExprShape::Unknown,
        }
    }

    /// `{1, 2}` has the column `Value`, and `{(1, 2)}` has `Value1` and `Value2`.
    fn visit_table_constructor(&mut self, braces: Expr) -> ExprShape {
        self.visit_children(braces);
        let width = match braces.child(0) {
            Some(row) if row.syntax() == Syntax::Parentheses => row.children().len(),
            _ => 1,
        };

        let mut table = TableShape::default();
        if width <= 1 {
            table.add(&self.derive_column("value"));
        } else {
            for position in 1..=width {
                table.add(&self.derive_column(&format!("value{position}")));
            }
        }
        table.into()
    }

    fn visit_call(&mut self, call: Expr) -> ExprShape {
        if let Some(function) = self.catalogue.function(&call.name()) {
            return self.visit_user_function_call(call, function);
        }

        let name = call.name().to_ascii_uppercase();
        let signature = signature(&name);
        if let Signature::Projects { iterates, keeps } = signature {
            return self.visit_projection(call, iterates, keeps);
        }

        let arguments = self.visit_arguments(call, signature);
        self.use_implied(call, &name, &arguments);
        self.use_compared_rows(signature, &arguments);
        self.result_of_call(signature, &arguments)
    }

    fn visit_user_function_call(&mut self, call: Expr, function: FunctionId) -> ExprShape {
        self.refer(call, function, true);

        // An argument may be evaluated inside the function, under its row contexts.
        self.row_contexts.push(ExprShape::Unknown.as_table());
        let arguments = self.visit_children(call);
        self.row_contexts.pop();

        self.use_implied_by_user_function(&arguments);
        self.escaped.insert(function.into());
        self.note_escaped_tables(&arguments);
        ExprShape::Unknown
    }

    /// Visits the arguments, each in the row context that an earlier one gives.
    fn visit_arguments(&mut self, call: Expr, signature: Signature) -> Vec<ExprShape> {
        let outer_contexts = self.row_contexts.len();
        let mut shapes = Vec::new();
        for (position, argument) in call.children().enumerate() {
            let shape = match argument.string() {
                Some(name) if signature == Signature::Concatenates => self.derive_column(&name),
                _ => self.visit(argument),
            };
            if is_iterated(signature, position, argument, &shape) {
                self.row_contexts.push(shape.as_table());
            }
            shapes.push(shape);
        }

        self.row_contexts.truncate(outer_contexts);
        shapes
    }

    fn use_compared_rows(&mut self, signature: Signature, arguments: &[ExprShape]) {
        let compared = match signature {
            Signature::Compares | Signature::Joins => arguments.len(),
            Signature::TreatAs => 1,
            _ => 0,
        };
        for argument in arguments.iter().take(compared) {
            self.use_all_columns(argument, true);
        }
    }

    fn result_of_call(&mut self, signature: Signature, arguments: &[ExprShape]) -> ExprShape {
        let table_like = |shape: Option<&ExprShape>| {
            shape.map_or(ExprShape::Unknown, |shape| {
                ExprShape::Table(shape.as_table())
            })
        };
        match signature {
            Signature::Iterates(position) => table_like(arguments.get(position)),
            Signature::First | Signature::Compares => table_like(arguments.first()),
            Signature::Window => table_like(arguments.iter().find(|shape| shape.is_table())),
            Signature::Generates | Signature::Concatenates | Signature::Joins => {
                TableShape::joining(arguments).into()
            }
            Signature::TreatAs => TableShape::joining(arguments.iter().skip(1)).into(),
            Signature::Derives(name) => TableShape::joining([&self.derive_column(name)]).into(),
            Signature::Other => {
                self.note_escaped_tables(arguments);
                ExprShape::Unknown
            }
            Signature::Reduces | Signature::Consumes | Signature::Projects { .. } => {
                ExprShape::Unknown
            }
        }
    }

    /// A call such as `ADDCOLUMNS(table, "name", expression)`. A new name is not visible in its own
    /// definition, nor in those beside it.
    fn visit_projection(&mut self, call: Expr, iterates: bool, keeps: bool) -> ExprShape {
        let outer_contexts = self.row_contexts.len();
        let mut result = TableShape::default();
        let mut arguments = call.children();
        if iterates && let Some(table) = arguments.next() {
            let table = self.visit(table);
            self.row_contexts.push(table.as_table());
            if keeps {
                result.add(&table);
            }
        }

        while let Some(argument) = arguments.next() {
            if let Some(name) = argument.string() {
                if let Some(definition) = arguments.next() {
                    self.visit(definition);
                }
                result.add(&self.derive_column(&name));
                continue;
            }

            // A table among the arguments is a filter or holds rows, unless it lists the columns to
            // roll up.
            let shape = self.visit(argument);
            if !shape.is_table()
                || argument.is_call(&["ROLLUP", "ROLLUPGROUP", "ROLLUPADDISSUBTOTAL"])
            {
                result.add(&shape);
            }
        }

        self.row_contexts.truncate(outer_contexts);
        result.into()
    }

    /// Declares a column. A name that reads as `table[column]` declares that column.
    fn derive_column(&mut self, written: &str) -> ExprShape {
        let mut name: Rc<str> = fold(written).into();
        self.derived_names.insert(name.clone());

        if written.contains('[') {
            let tree = parse(written);
            if tree.error.is_none() && tree.root().syntax() == Syntax::Field {
                name = fold(&tree.root().name()).into();
                self.derived_names.insert(name.clone());
            }
        }
        ExprShape::Column(ColumnRef::Derived(name))
    }

    /// Whether a column of that name was derived anywhere before.
    pub fn is_derived(&self, name: &str) -> bool {
        self.derived_names.contains(fold(name).as_str())
    }

    /// The innermost variable or parameter of that name.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(&fold(name))?.last()
    }

    fn note_escaped_tables(&mut self, arguments: &[ExprShape]) {
        let tables = TableShape::joining(arguments).tables;
        self.escaped.extend(tables.into_iter().map(Object::from));
    }

    /// Notes the model column behind each column of a calculated table whose DAX gives `result`.
    fn note_passed_through(&mut self, table: TableId, result: &TableShape) {
        for (id, column) in self.catalogue.workspace.columns(table) {
            if column.kind != ColumnKind::Calculated
                && let Some(origin) = origin_of(self.catalogue, column, result)
            {
                self.resolved.passed_through.push((origin, id));
            }
        }
    }

    pub fn note_context_transition(&mut self) {
        for rows in &self.row_contexts {
            self.resolved.transitions.extend(&rows.tables);
        }
    }

    pub fn refer(&mut self, expr: Expr, target: impl Into<Object>, certain: bool) {
        let reference = DaxReference::new(expr, target.into(), certain);
        self.resolved.references.push(reference);
    }
}

/// Whether the later arguments of a call are evaluated for each row of this one.
fn is_iterated(signature: Signature, position: usize, argument: Expr, shape: &ExprShape) -> bool {
    match signature {
        Signature::Iterates(table) => position == table,
        Signature::Reduces | Signature::Generates => position == 0,
        // The relation is optional and has no fixed place. A call or a variable there may be one.
        Signature::Window => match argument.syntax() {
            Syntax::Name => !is_option(&argument.name()),
            Syntax::Call => !argument.is_call(&["ORDERBY", "PARTITIONBY", "MATCHBY"]),
            _ => shape.is_table(),
        },
        _ => false,
    }
}

/// The model column that a column of a calculated table passes through: the one that the file
/// states, else the one that its source names as `Table[Name]`, else that of its name in `result`.
fn origin_of(catalogue: &Catalogue, column: &Column, result: &TableShape) -> Option<ColumnId> {
    let names = catalogue.names;
    if let Some(stated) = &column.origin_column
        && let Some(origin) = names.field(catalogue.model, stated)
    {
        return Some(origin);
    }

    let (table, name) = column
        .source_column
        .strip_suffix(']')
        .and_then(|source| source.split_once('['))
        .unwrap_or(("", &column.name));
    catalogue
        .table(table.trim_matches('\''))
        .and_then(|table| names.column(table, name))
        .or_else(|| catalogue.column_in(result, name)?.in_model())
}
