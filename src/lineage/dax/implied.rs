//! What some functions need besides the objects that their arguments name.

use std::collections::BTreeSet;

use super::Unresolved;
use super::catalogue::Catalogue;
use super::shape::{Output, Value};
use super::walk::Walk;
use crate::model::{ColumnId, ColumnKind, DataType, FieldName, Object, RelationshipId, TableId};
use crate::syntax::dax::{Class, Expr, Tree, tokens};

impl Walk<'_> {
    /// `function` is in capitals, and `values` are those of its arguments.
    pub fn imply(&mut self, call: Expr, function: &str, values: &[Value]) {
        use Output::Model;
        match (function, values) {
            ("CALCULATE" | "CALCULATETABLE", _) => self.note_transition(),
            (
                "USERELATIONSHIP" | "CROSSFILTER",
                [Value::Column(Model(a)), Value::Column(Model(b)), ..],
            ) => {
                self.relationship(call, *a, *b);
            }
            ("RELATED", [Value::Column(Model(column))]) => {
                let mut contexts = self.rows.iter().rev();
                let path =
                    contexts.find_map(|shape| self.lookup_path(&shape.origins(), &[column.table]));
                self.found
                    .implied
                    .extend(path.into_iter().flatten().map(|id| (id.into(), true)));
            }
            ("RELATEDTABLE", [Value::Table(table)]) => {
                let path = self
                    .rows
                    .last()
                    .and_then(|shape| self.lookup_path(&table.tables, &shape.origins()));
                self.found
                    .implied
                    .extend(path.into_iter().flatten().map(|id| (id.into(), false)));
            }
            ("SUBSTITUTEWITHINDEX", _) => values
                .iter()
                .for_each(|value| self.take_whole(value, false)),
            ("CALENDARAUTO", _) => {
                let dates = self.catalogue.workspace.model_columns(self.catalogue.model);
                let dates = dates.filter(|(_, it)| {
                    it.kind == ColumnKind::Data && it.data_type == DataType::DateTime
                });
                self.found
                    .implied
                    .extend(dates.map(|(id, _)| (id.into(), false)));
            }
            ("EXTERNALMEASURE", _) => {
                if let Some(name) = call.child(2)
                    && let Some(query) = name.string().and_then(|name| self.catalogue.query(&name))
                {
                    self.refer(name, query, true);
                }
            }
            _ => {}
        }
    }

    /// The function may compare the rows of a table that it is given, or activate the relationship of a column.
    pub fn imply_for_user_function(&mut self, values: &[Value]) {
        let mut columns = Vec::new();
        for value in values {
            match value {
                Value::Column(Output::Model(column)) => columns.push(*column),
                _ if self.catalogue.functions_compare_rows => self.take_whole(value, false),
                _ => {}
            }
        }
        let relationships = columns
            .iter()
            .flat_map(|column| self.catalogue.inactive_relationships(*column));
        self.found
            .implied
            .extend(relationships.map(|id| (id.into(), false)));
    }

    /// A function's result may hold the rows of any table that it was given, or that its body names as a whole.
    pub fn take_results_of_functions(&mut self) {
        let Catalogue {
            workspace,
            names,
            model,
            ..
        } = *self.catalogue;
        for object in std::mem::take(&mut self.handed_on)
            .into_iter()
            .collect::<BTreeSet<_>>()
        {
            let tables: Vec<TableId> = match object {
                Object::Function(id) => {
                    let text: &str = &workspace[id].expression.text;
                    let words: Vec<_> = tokens(text).collect();
                    let qualifies = |at: usize| {
                        words
                            .get(at + 1)
                            .is_some_and(|next| next.class == Class::Field)
                    };
                    (words.iter().enumerate())
                        .filter(|(at, word)| {
                            matches!(word.class, Class::Table | Class::Name) && !qualifies(*at)
                        })
                        .filter_map(|(_, word)| names.table(model, &word.value(text)))
                        .collect()
                }
                other => other.table().into_iter().collect(),
            };
            self.found
                .whole_tables
                .extend(tables.into_iter().map(|table| (table, false)));
        }
    }

    /// Any string may be compared with the name of the measure that a calculation item is applied to.
    pub fn measures_by_string(&mut self, tree: &Tree) {
        if tree.calls(&["SELECTEDMEASURENAME"]).next().is_some() {
            for expr in tree.root().descendants() {
                if let Some(measure) = expr.string().and_then(|name| self.catalogue.measure(&name))
                {
                    self.refer(expr, measure, false);
                }
            }
        }
    }

    fn relationship(&mut self, call: Expr, a: ColumnId, b: ColumnId) {
        let workspace = self.catalogue.workspace;
        match self.catalogue.joins.between(a, b) {
            Some(relationship) => self.refer(call, relationship, true),
            None => {
                let label =
                    |id: ColumnId| FieldName::new(&workspace[id.table].name, &workspace[id].name);
                let name = format!("a relationship between {} and {}", label(a), label(b));
                self.found.unresolved.push(Unresolved {
                    span: call.span(),
                    name,
                    certain: true,
                    suggestion: None,
                });
            }
        }
    }

    /// The relationships along which a row of one of `starts` finds its row in one of `ends`.
    fn lookup_path(&self, starts: &[TableId], ends: &[TableId]) -> Option<Vec<RelationshipId>> {
        let joins = self.catalogue.joins;
        let mut direct = starts.iter().flat_map(|table| joins.hops(*table));
        if let Some(hop) = direct.find(|hop| hop.looks_up && ends.contains(&hop.other)) {
            return Some(vec![hop.id]);
        }
        let walked = joins.walk(starts, |hop| hop.looks_up && !starts.contains(&hop.other));
        let mut last = walked
            .iter()
            .position(|(_, hop)| ends.contains(&hop.other))?;
        let mut path = vec![walked[last].1.id];
        while let Some(before) = walked[..last]
            .iter()
            .position(|(_, hop)| hop.other == walked[last].0)
        {
            path.push(walked[before].1.id);
            last = before;
        }
        Some(path)
    }
}
