//! Decides what one name means where it stands. Doubt gives possible references, and never a missing name.

use super::Unresolved;
use super::catalogue::Catalogue;
use super::functions::{TAKES_COLUMN, is_option};
use super::shape::{Output, Shape, Value};
use super::walk::Walk;
use crate::model::{ColumnId, ColumnKind, DaxPart, Object, PartitionSource, Table, TableId};
use crate::syntax::dax::{Class, Expr, Syntax, tokens};
use crate::text::{fold, qualified, same_name};

/// The call of which `expr` is an argument, and whether it is the first.
fn argument_of(expr: Expr) -> Option<(Expr, bool)> {
    let call = expr
        .parent()
        .filter(|parent| parent.syntax() == Syntax::Call)?;
    Some((call, call.child(0).is_some_and(|first| first.id == expr.id)))
}

fn must_be_column(expr: Expr) -> bool {
    argument_of(expr).is_some_and(|(call, first)| {
        first
            && (call.is_call(TAKES_COLUMN)
                || call.is_call(&["MIN", "MAX"]) && call.children().len() == 1)
    })
}

/// Whether a word stands where an option might, be it one that is newer than this code.
fn may_be_option(expr: Expr) -> bool {
    const WITHOUT_OPTIONS: &[&str] = &[
        "IF",
        "SWITCH",
        "DIVIDE",
        "CALCULATE",
        "CALCULATETABLE",
        "UNION",
        "CROSSJOIN",
        "EXCEPT",
        "INTERSECT",
        "GENERATE",
        "MIN",
        "MAX",
        "AND",
        "OR",
        "COALESCE",
        "IFERROR",
        "FILTER",
        "SUMX",
        "AVERAGEX",
        "ADDCOLUMNS",
        "SELECTCOLUMNS",
        "ROW",
    ];
    expr.syntax() == Syntax::Name
        && argument_of(expr).is_some_and(|(call, first)| {
            let is_table =
                call.is_call(&["TOPN"]) && call.child(1).is_some_and(|table| table.id == expr.id);
            !first && !is_table && !call.is_call(WITHOUT_OPTIONS)
        })
}

/// Whether a calculated table's DAX was edited to make a column that the table does not list yet.
fn may_gain(table: &Table, name: &str) -> bool {
    let source = format!("[{name}]");
    let was_renamed = table
        .columns
        .iter()
        .any(|column| same_name(&column.source_column, &source));
    let declares = |text: &str| {
        tokens(text).any(|token| token.class == Class::Text && same_name(&token.value(text), name))
    };
    !was_renamed
        && table
            .partitions
            .iter()
            .any(|it| matches!(&it.source, PartitionSource::Calculated(dax) if declares(&dax.text)))
}

impl Catalogue<'_> {
    /// The column of that name among those of a shape.
    pub fn offer(&self, shape: &Shape, name: &str) -> Option<Output> {
        let listed = shape.columns.iter().rev().find(|output| match output {
            Output::Model(column) => same_name(&self.workspace[*column].name, name),
            Output::Made(made) => same_name(made, name),
        });
        listed.cloned().or_else(|| {
            shape
                .tables
                .iter()
                .find_map(|table| self.names.column(*table, name))
                .map(Output::Model)
        })
    }
}

impl Walk<'_> {
    /// A bare or quoted word: a variable, a table, a calendar or an option, in that order.
    pub fn word(&mut self, expr: Expr) -> Value {
        let (name, bare) = (expr.name(), expr.syntax() == Syntax::Name);
        let object = self.catalogue.table_or_calendar(&name);
        if (bare || object.is_none())
            && let Some((definition, value)) = self
                .variables
                .get(&fold(&name))
                .and_then(|bound| bound.last())
        {
            self.found
                .variables
                .extend(definition.map(|definition| (expr.id, definition)));
            // A variable holds a column's value, and not the column.
            return if matches!(value, Value::Table(_)) {
                value.clone()
            } else {
                Value::Unknown
            };
        }
        let option = bare && is_option(&name);
        match object {
            Some(object) => self.refer(expr, object, !(option && may_be_option(expr))),
            None if option => {}
            None => self.missing_table(expr, &name, !may_be_option(expr)),
        }
        match object {
            Some(Object::Table(table)) => Shape {
                open: self.has_unlisted_columns(table),
                ..Shape::of(table)
            }
            .into(),
            _ => Value::Unknown,
        }
    }

    pub fn field(&mut self, expr: Expr) -> Value {
        let name = expr.name();
        match expr.table() {
            Some(table) => self.qualified_field(expr, &table, &name),
            None => self.bare_field(expr, &name),
        }
    }

    /// `Table[Date].[Year]`.
    pub fn variation(&mut self, expr: Expr) -> Value {
        let Some(Value::Column(Output::Model(date))) = expr.child(0).map(|field| self.visit(field))
        else {
            return Value::Unknown;
        };
        let Catalogue {
            workspace, names, ..
        } = self.catalogue;
        let table = self.catalogue.date_table(date);
        if let Some(column) = table.and_then(|table| names.column(table, &expr.name())) {
            return self.column(expr, column);
        }
        let name = qualified(&workspace[date.table].name, &workspace[date].name)
            + &qualified(".", &expr.name());
        self.missing(expr, name, workspace[date].variations.is_empty(), None);
        Value::Unknown
    }

    fn qualified_field(&mut self, expr: Expr, table_name: &str, name: &str) -> Value {
        let Catalogue {
            workspace,
            names,
            model,
            ..
        } = *self.catalogue;
        let table = names.table(model, table_name);
        if let Some(column) = table.and_then(|table| names.column(table, name)) {
            return self.column(expr, column);
        }
        if let Some(measure) = self.measure(name) {
            let at_home = measure.report().is_some() || measure.table() == table;
            return self.use_measure(expr, measure, at_home);
        }
        if self.made.contains(fold(name).as_str()) {
            return Value::Column(Output::Made(fold(name).into()));
        }
        match table {
            _ if self
                .variables
                .get(&fold(table_name))
                .is_some_and(|bound| !bound.is_empty())
                && table.is_none() =>
            {
                self.any_column(expr, name);
            }
            None => self.missing_table(expr, table_name, true),
            Some(table) => {
                let near = self.catalogue.suggest(
                    name,
                    workspace[table].columns.iter().map(|column| &column.name),
                );
                let moved = self
                    .catalogue
                    .columns(name)
                    .first()
                    .map(|id| qualified(&workspace[id.table].name, name));
                let suggestion = near.map(|near| qualified(table_name, near)).or(moved);
                let certain =
                    !self.has_unlisted_columns(table) && !may_gain(&workspace[table], name);
                self.missing(expr, qualified(table_name, name), certain, suggestion);
            }
        }
        Value::Unknown
    }

    fn bare_field(&mut self, expr: Expr, name: &str) -> Value {
        let offers: Vec<Output> = self
            .rows
            .iter()
            .rev()
            .filter_map(|shape| self.catalogue.offer(shape, name))
            .collect();
        let at_home = self
            .home
            .and_then(|table| self.catalogue.names.column(table, name));
        let measure = self.measure(name).filter(|_| !must_be_column(expr));
        let is_owner =
            |object: Object| object == self.site.owner && self.site.part == DaxPart::Main;
        // Nothing is defined by itself, so of a measure and a column with one name, the other is meant.
        let may_be_column = || {
            !offers.is_empty()
                || !self.catalogue.columns(name).is_empty()
                || self.rows.iter().any(|shape| shape.open)
        };
        let measure = measure.filter(|measure| !is_owner(*measure) || !may_be_column());
        let offered = offers.first().filter(
            |offer| !matches!(offer, Output::Model(id) if is_owner((*id).into()) && measure.is_some()),
        );
        // A table of unknown columns, iterated further in than any that has the name, may have it too.
        let inner = self
            .rows
            .iter()
            .rev()
            .take_while(|shape| self.catalogue.offer(shape, name).is_none());
        let shadowed = inner.clone().any(|shape| shape.open);
        match (offered, measure, at_home) {
            (Some(offer), ..) => {
                let outer = argument_of(expr)
                    .is_some_and(|(call, _)| call.is_call(&["EARLIER", "EARLIEST", "CONTAINS"]));
                let certain = measure.is_none()
                    && !shadowed
                    && !(outer && offers.iter().any(|other| other != offer));
                for other in &offers {
                    if let Output::Model(column) = other {
                        self.refer(expr, *column, certain && other == offer);
                    }
                }
                measure
                    .into_iter()
                    .for_each(|measure| self.refer(expr, measure, false));
                if shadowed {
                    self.any_column(expr, name);
                }
                Value::Column(offer.clone())
            }
            (None, Some(measure), _) => {
                let rivals = shadowed && self.any_column(expr, name);
                self.use_measure(expr, measure, !rivals)
            }
            (None, None, Some(column)) if !shadowed => self.column(expr, column),
            (None, None, _) => {
                if !self.any_column(expr, name)
                    && !self.made.contains(fold(name).as_str())
                    && !shadowed
                {
                    self.missing_field(expr, name);
                }
                Value::Unknown
            }
        }
    }

    /// A report's own measures come before the model's.
    fn measure(&self, name: &str) -> Option<Object> {
        let own = self
            .site
            .owner
            .report()
            .and_then(|report| self.catalogue.names.report_measure(report, name));
        own.map(Object::from)
            .or_else(|| self.catalogue.measure(name).map(Object::from))
    }

    fn use_measure(&mut self, expr: Expr, measure: Object, certain: bool) -> Value {
        self.note_transition();
        self.refer(expr, measure, certain);
        Value::Unknown
    }

    fn column(&mut self, expr: Expr, column: ColumnId) -> Value {
        self.refer(expr, column, true);
        Value::Column(Output::Model(column))
    }

    /// Refers to every column of that name as possible, and says whether there is one.
    fn any_column(&mut self, expr: Expr, name: &str) -> bool {
        let columns = self.catalogue.columns(name);
        for &column in columns {
            // A calculated table cannot read its own columns.
            if !matches!(self.site.part, DaxPart::Partition(_))
                || self.site.owner != column.table.into()
            {
                self.refer(expr, column, false);
            }
        }
        !columns.is_empty()
    }

    /// A calculated table that was written by hand gets its columns when it is first evaluated.
    fn has_unlisted_columns(&self, table: TableId) -> bool {
        let table = &self.catalogue.workspace[table];
        table.is_calculated()
            && table
                .columns
                .iter()
                .all(|column| column.kind == ColumnKind::Calculated)
    }

    fn missing_table(&mut self, expr: Expr, name: &str, certain: bool) {
        let tables = self.catalogue.workspace[self.catalogue.model]
            .tables
            .iter()
            .map(|table| &table.name);
        let suggestion = self.catalogue.suggest(name, tables).map(str::to_owned);
        self.missing(
            expr,
            format!("'{}'", name.replace('\'', "''")),
            certain,
            suggestion,
        );
    }

    fn missing_field(&mut self, expr: Expr, name: &str) {
        let Catalogue {
            workspace, model, ..
        } = *self.catalogue;
        let measures = workspace
            .model_measures(model)
            .filter(|(id, _)| self.site.owner != (*id).into());
        let tables = self
            .rows
            .iter()
            .flat_map(|shape| &shape.tables)
            .chain(&self.home);
        let columns = tables
            .flat_map(|table| &workspace[*table].columns)
            .map(|column| &column.name);
        let near = self.catalogue.suggest(
            name,
            measures.map(|(_, measure)| &measure.name).chain(columns),
        );
        let certain = !self
            .home
            .is_some_and(|table| self.has_unlisted_columns(table));
        self.missing(
            expr,
            qualified("", name),
            certain,
            near.map(|near| qualified("", near)),
        );
    }

    fn missing(&mut self, expr: Expr, name: String, certain: bool, suggestion: Option<String>) {
        self.found.unresolved.push(Unresolved {
            span: expr.span(),
            name,
            certain,
            suggestion,
        });
    }
}
