//! What a missing field most likely became.

use super::{Lack, Resolver, Status};
use crate::model::{Field, FieldKind, Object, TableId};
use crate::text::{nearest, qualified};

impl Resolver<'_> {
    /// A sentence that names the likely successor of a missing field. It reads through the model, so call it
    /// only for fields that are shown.
    pub fn suggestion(&self, field: &Field) -> Option<String> {
        let resolution = self.resolve(field);
        let Status::Missing(lack) = resolution.status else {
            return None;
        };
        if let (Lack::Level, Some(Object::Hierarchy(id))) = (lack, resolution.objects.first()) {
            let levels = self.workspace[*id]
                .levels
                .iter()
                .map(|level| level.name.as_str());
            return Some(format!(
                "Did you mean the level {}?",
                nearest(field.level.as_ref()?, levels)?
            ));
        }
        let (kind, name) = match &field.variation {
            Some(variation) => (FieldKind::Column, &variation.column),
            None => (field.kind, &field.name),
        };
        let same_measure = self
            .model_measure(name)
            .filter(|_| kind != FieldKind::Hierarchy);
        let measure = || {
            let id = same_measure?;
            let label = qualified(&self.workspace[id.table].name, &self.workspace[id].name);
            Some(format!("The model has a measure of that name, {label}."))
        };
        if field.extension {
            return measure();
        }
        let table = self.table(field);
        let near = || {
            self.near_name(kind, name, table)
                .map(|near| format!("Did you mean {near}?"))
        };
        let elsewhere = || {
            Some(format!(
                "Did you mean {}?",
                qualified(self.table_with(&[field])?, name)
            ))
        };
        near().or_else(elsewhere).or_else(measure)
    }

    fn near_name(&self, kind: FieldKind, name: &str, table: Option<TableId>) -> Option<String> {
        let workspace = self.workspace;
        let (table, near) = match kind {
            FieldKind::Measure => {
                let near = nearest(
                    name,
                    workspace
                        .model_measures(self.model?)
                        .map(|(_, it)| it.name.as_str()),
                )?;
                (self.model_measure(near)?.table, near)
            }
            FieldKind::Column => (
                table?,
                nearest(
                    name,
                    workspace[table?].columns.iter().map(|it| it.name.as_str()),
                )?,
            ),
            FieldKind::Hierarchy => (
                table?,
                nearest(
                    name,
                    workspace[table?]
                        .hierarchies
                        .iter()
                        .map(|it| it.name.as_str()),
                )?,
            ),
            FieldKind::Table => return None,
        };
        Some(qualified(&workspace[table].name, near))
    }

    /// A sentence that names the likely successor of a missing table, from the fields that were sought in it.
    pub fn table_suggestion(&self, fields: &[&Field]) -> Option<String> {
        Some(format!(
            "Did you mean the table \"{}\"?",
            self.table_with(fields)?
        ))
    }

    /// The one table that has all of these fields, or among several the one named most like theirs.
    fn table_with(&self, fields: &[&Field]) -> Option<&str> {
        let has = |table: TableId, field: &Field| match (&field.variation, field.kind) {
            (Some(variation), _) => self.names.column(table, &variation.column).is_some(),
            (_, FieldKind::Column) => self.names.column(table, &field.name).is_some(),
            (_, FieldKind::Hierarchy) => self.names.hierarchy(table, &field.name).is_some(),
            (_, FieldKind::Measure | FieldKind::Table) => false,
        };
        let tables = self.workspace.tables(self.model?);
        let tables = tables.filter(|(id, table)| {
            !table.is_auto_date() && fields.iter().all(|field| has(*id, field))
        });
        match tables
            .map(|(_, table)| table.name.as_str())
            .collect::<Vec<_>>()[..]
        {
            [only] => Some(only),
            ref several => nearest(&fields.first()?.table, several.iter().copied()),
        }
    }
}
