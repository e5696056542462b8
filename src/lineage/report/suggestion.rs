//! What a missing field most likely became.

use super::{Lack, Resolver, Status};
use crate::model::{Field, FieldKind, Object, TableId};
use crate::text::{nearest, qualified};

impl Resolver<'_> {
    /// A sentence that names the likely successor of a missing field. It reads through the model, so call it
    /// only for fields that are shown.
    pub fn suggestion(&self, field: &Field) -> Option<String> {
        let resolution = self.resolve(field);
        let Status::Missing(lack) = resolution.status else { return None };
        if let (Lack::Level, Some(Object::Hierarchy(id))) = (lack, resolution.objects.first()) {
            let levels = self.workspace[*id].levels.iter().map(|level| level.name.as_str());
            return Some(format!("Did you mean the level {}?", nearest(field.level.as_ref()?, levels)?));
        }
        let (kind, name) = match &field.variation {
            Some(variation) => (FieldKind::Column, &variation.column),
            None => (field.kind, &field.name),
        };
        let same_measure = self.model_measure(name).filter(|_| kind != FieldKind::Hierarchy);
        let measure = || {
            let id = same_measure?;
            let label = qualified(&self.workspace[id.table].name, &self.workspace[id].name);
            Some(format!("The model has a measure of that name, {label}."))
        };
        if field.extension {
            return measure();
        }
        let table = self.table(field);
        let near = || self.near_name(kind, name, table).map(|near| format!("Did you mean {near}?"));
        let elsewhere =
            || self.same_name_elsewhere(kind, name, &field.table).map(|it| format!("Did you mean {it}?"));
        near().or_else(elsewhere).or_else(measure)
    }

    fn near_name(&self, kind: FieldKind, name: &str, table: Option<TableId>) -> Option<String> {
        let workspace = self.workspace;
        let (table, near) = match kind {
            FieldKind::Measure => {
                let near =
                    nearest(name, workspace.model_measures(self.model?).map(|(_, it)| it.name.as_str()))?;
                (self.model_measure(near)?.table, near)
            }
            FieldKind::Column => {
                (table?, nearest(name, workspace[table?].columns.iter().map(|it| it.name.as_str()))?)
            }
            FieldKind::Hierarchy => {
                (table?, nearest(name, workspace[table?].hierarchies.iter().map(|it| it.name.as_str()))?)
            }
            FieldKind::Table => return None,
        };
        Some(qualified(&workspace[table].name, near))
    }

    /// A column or hierarchy of the same name in the one other table that has it, or in the one named most alike.
    fn same_name_elsewhere(&self, kind: FieldKind, name: &str, old_table: &str) -> Option<String> {
        let has_it = |table: TableId| match kind {
            FieldKind::Column => self.names.column(table, name).is_some(),
            FieldKind::Hierarchy => self.names.hierarchy(table, name).is_some(),
            FieldKind::Measure | FieldKind::Table => false,
        };
        let tables =
            self.workspace.tables(self.model?).filter(|(id, table)| !table.is_auto_date() && has_it(*id));
        let table = match tables.map(|(_, table)| table.name.as_str()).collect::<Vec<_>>()[..] {
            [only] => only,
            ref several => nearest(old_table, several.iter().copied())?,
        };
        Some(qualified(table, name))
    }
}
