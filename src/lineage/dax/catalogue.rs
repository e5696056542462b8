//! The names that only DAX looks up, beside those of [`Names`].

use std::cell::{Cell, OnceCell};

use foldhash::HashMap;

use super::functions::{Signature, signature};
use crate::lineage::{Joins, Names};
use crate::model::{
    CalendarId, ColumnId, FunctionId, MeasureId, ModelId, Object, QueryId, RelationshipId,
    SharedQueryId, TableId,
};
use crate::syntax::dax::{Class, tokens};
use crate::text::{fold, nearest};
use crate::workspace::Workspace;

/// Each suggestion compares a name with all of its kind, so suggestions stop after this many comparisons.
const MOST_COMPARISONS: u32 = 50_000;

/// One model, as its DAX sees it.
pub(super) struct Catalogue<'a> {
    pub workspace: &'a Workspace,
    pub names: &'a Names,
    pub joins: &'a Joins,
    pub model: ModelId,
    functions: HashMap<String, FunctionId>,
    calendars: HashMap<String, CalendarId>,
    queries: HashMap<&'a str, SharedQueryId>,
    /// A table that is passed to one of the model's functions may have its rows compared there.
    pub functions_compare_rows: bool,
    columns: OnceCell<HashMap<String, Vec<ColumnId>>>,
    comparisons: Cell<u32>,
}

impl<'a> Catalogue<'a> {
    pub fn new(
        workspace: &'a Workspace,
        names: &'a Names,
        joins: &'a Joins,
        model: ModelId,
    ) -> Self {
        let calendars = workspace
            .tables(model)
            .flat_map(|(table, _)| workspace.calendars(table));
        Self {
            workspace,
            names,
            joins,
            model,
            functions: workspace
                .functions(model)
                .map(|(id, function)| (fold(&function.name), id))
                .collect(),
            calendars: calendars
                .map(|(id, calendar)| (fold(&calendar.name), id))
                .collect(),
            queries: workspace
                .shared_queries(model)
                .map(|(id, query)| (query.name.as_str(), id))
                .collect(),
            functions_compare_rows: workspace[model]
                .functions
                .iter()
                .any(|it| compares_rows(&it.expression.text)),
            columns: OnceCell::new(),
            comparisons: Cell::new(0),
        }
    }

    pub fn function(&self, name: &str) -> Option<FunctionId> {
        if self.functions.is_empty() {
            None
        } else {
            self.functions.get(&fold(name)).copied()
        }
    }

    /// A table, or a calendar, which DAX names in the same way.
    pub fn table_or_calendar(&self, name: &str) -> Option<Object> {
        let table = self.names.table(self.model, name).map(Object::from);
        table.or_else(|| self.calendars.get(&fold(name)).map(|id| (*id).into()))
    }

    pub fn query(&self, name: &str) -> Option<QueryId> {
        self.queries.get(name).map(|id| QueryId::Shared(*id))
    }

    /// A measure, by its own name or that of a part of its KPI.
    pub fn measure(&self, name: &str) -> Option<MeasureId> {
        self.names
            .measure(self.model, name)
            .or_else(|| self.names.kpi_part(self.workspace, self.model, name))
    }

    /// The columns of that name, in any table.
    pub fn columns(&self, name: &str) -> &[ColumnId] {
        let columns = self.columns.get_or_init(|| {
            let mut columns: HashMap<_, Vec<_>> = HashMap::default();
            for (id, column) in self.workspace.model_columns(self.model) {
                columns.entry(fold(&column.name)).or_default().push(id);
            }
            columns
        });
        columns.get(&fold(name)).map_or(&[], Vec::as_slice)
    }

    /// The inactive relationships that start at a column.
    pub fn inactive_relationships(&self, column: ColumnId) -> impl Iterator<Item = RelationshipId> {
        let starting = self
            .joins
            .all()
            .iter()
            .filter(move |join| join.from == column);
        starting
            .map(|join| join.id)
            .filter(|id| self.workspace[*id].inactive)
    }

    /// The auto date table of a column.
    pub fn date_table(&self, column: ColumnId) -> Option<TableId> {
        self.workspace[column]
            .variations
            .iter()
            .find_map(|variation| {
                let named = variation.hierarchy.as_ref().or(variation.column.as_ref());
                named
                    .and_then(|field| self.names.table(self.model, &field.table))
                    .or_else(|| {
                        let mut hops = self.joins.hops(column.table).iter();
                        hops.find(|hop| self.workspace[hop.id].name == variation.relationship)
                            .map(|hop| hop.other)
                    })
            })
    }

    pub fn suggest<'n>(
        &self,
        name: &str,
        candidates: impl Iterator<Item = &'n String>,
    ) -> Option<&'n str> {
        let counted =
            candidates.inspect(|_| self.comparisons.update(|made| made.saturating_add(1)));
        (self.comparisons.get() < MOST_COMPARISONS)
            .then(|| nearest(name, counted.map(String::as_str)))?
    }
}

fn compares_rows(text: &str) -> bool {
    tokens(text)
        .filter(|token| matches!(token.class, Class::Function | Class::Keyword))
        .any(|token| {
            let word = token.value(text).to_ascii_uppercase();
            word == "IN"
                || matches!(
                    signature(&word),
                    Signature::Compares | Signature::Joins | Signature::TreatAs
                )
        })
}
