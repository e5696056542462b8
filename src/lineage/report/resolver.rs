//! One field, as a report names it, against one model.

use crate::lineage::Names;
use crate::model::{Field, FieldKind, Level, MeasureId, ModelId, Object, ReportId, TableId};
use crate::text::same_name;
use crate::workspace::Workspace;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Resolution {
    pub status: Status,
    /// All that the reference needs and the model has. The first is what an author would call the field: for a
    /// level its column, and for a part of a date the date column.
    pub objects: Vec<Object>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Found,
    /// A measure of that name is in another table. Like the next two, it counts as a use and may still fail.
    Moved,
    /// The table has a measure where the report expects a column, or the reverse.
    OtherKind,
    /// The date column is there, without its auto date/time hierarchy.
    NoDateHierarchy,
    Missing(Lack),
    /// The model is not open, or a gap could hide the field.
    Unchecked,
}

/// The first part of a field's name that the model lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lack {
    Table,
    Field,
    Level,
}

impl Resolution {
    fn new(status: Status, object: impl Into<Object>) -> Self {
        Self {
            status,
            objects: vec![object.into()],
        }
    }

    fn bare(status: Status) -> Self {
        Self {
            status,
            objects: Vec::new(),
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.status, Status::Missing(_))
    }

    /// The field that it stands for, unless that is missing or unchecked.
    pub fn object(&self) -> Option<Object> {
        self.objects
            .first()
            .copied()
            .filter(|_| !self.is_missing() && self.status != Status::Unchecked)
    }
}

/// Resolves fields against any model of a workspace. The fields may come from another workspace.
#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub workspace: &'a Workspace,
    pub names: &'a Names,
    pub model: Option<ModelId>,
    /// The report whose own measures count. Without one, a field that names such a measure is unchecked.
    pub report: Option<ReportId>,
}

impl<'a> Resolver<'a> {
    /// For a report and the model that it is paired with.
    pub fn of_report(workspace: &'a Workspace, names: &'a Names, report: ReportId) -> Self {
        Self {
            workspace,
            names,
            model: workspace.model_of(report),
            report: Some(report),
        }
    }

    pub fn resolve(&self, field: &Field) -> Resolution {
        let mut resolution = self.look_up(field);
        if resolution.status != Status::Found && !self.sees_everything(field) {
            resolution.status = Status::Unchecked;
        }
        resolution
    }

    /// Whether every place where the field could be was read.
    fn sees_everything(&self, field: &Field) -> bool {
        let Some(model) = self.model.map(|model| &self.workspace[model]) else {
            return false;
        };
        if field.extension {
            self.report
                .is_some_and(|report| !self.workspace[report].partial)
        } else {
            !model.partial
        }
    }

    pub(super) fn table(&self, field: &Field) -> Option<TableId> {
        self.names.table(self.model?, &field.table)
    }

    /// A KPI's goal, status and trend stand for its measure.
    pub(super) fn model_measure(&self, name: &str) -> Option<MeasureId> {
        let model = self.model?;
        self.names
            .measure(model, name)
            .or_else(|| self.names.kpi_part(self.workspace, model, name))
    }

    fn look_up(&self, field: &Field) -> Resolution {
        let table = self.table(field);
        let found = match (field.kind, table) {
            (FieldKind::Measure, _) if field.extension => {
                return self
                    .report_measure(field)
                    .unwrap_or(Resolution::bare(Status::Missing(Lack::Field)));
            }
            (FieldKind::Measure, _) => self.measure(field, table),
            (_, None) => None,
            (FieldKind::Table, Some(table)) => Some(Resolution::new(Status::Found, table)),
            (_, Some(table)) if field.variation.is_some() => self.date_part(field, table),
            (FieldKind::Column, Some(table)) => self.column(field, table),
            (FieldKind::Hierarchy, Some(table)) => self.hierarchy(field, table),
        };
        found.unwrap_or(Resolution::bare(Status::Missing(if table.is_some() {
            Lack::Field
        } else {
            Lack::Table
        })))
    }

    fn report_measure(&self, field: &Field) -> Option<Resolution> {
        let id = self.names.report_measure(self.report?, &field.name)?;
        let in_place = same_name(&self.workspace[id].table, &field.table);
        Some(Resolution::new(
            if in_place {
                Status::Found
            } else {
                Status::Moved
            },
            id,
        ))
    }

    fn measure(&self, field: &Field, table: Option<TableId>) -> Option<Resolution> {
        let Some(id) = self.model_measure(&field.name) else {
            let column = || {
                Some(Resolution::new(
                    Status::OtherKind,
                    self.names.column(table?, &field.name)?,
                ))
            };
            return self.report_measure(field).or_else(column);
        };
        Some(Resolution::new(
            if Some(id.table) == table {
                Status::Found
            } else {
                Status::Moved
            },
            id,
        ))
    }

    fn column(&self, field: &Field, table: TableId) -> Option<Resolution> {
        match self.names.column(table, &field.name) {
            Some(column) => Some(Resolution::new(Status::Found, column)),
            None => Some(Resolution::new(
                Status::OtherKind,
                self.model_measure(&field.name)
                    .filter(|id| id.table == table)?,
            )),
        }
    }

    /// A level's name need not be its column's.
    fn hierarchy(&self, field: &Field, table: TableId) -> Option<Resolution> {
        let id = self.names.hierarchy(table, &field.name)?;
        let mut levels = self.workspace[id].levels.iter();
        let column = |level: &Level| self.names.column(table, &level.column).map(Object::from);
        let objects = match &field.level {
            None => [id.into()]
                .into_iter()
                .chain(levels.filter_map(column))
                .collect(),
            Some(name) => match levels.find(|level| same_name(&level.name, name)) {
                Some(level) => column(level).into_iter().chain([id.into()]).collect(),
                None => return Some(Resolution::new(Status::Missing(Lack::Level), id)),
            },
        };
        Some(Resolution {
            status: Status::Found,
            objects,
        })
    }

    /// The report names the user's date column, and then a field of the hidden table behind it.
    fn date_part(&self, field: &Field, table: TableId) -> Option<Resolution> {
        let named = field.variation.as_ref()?;
        let column = self.names.column(table, &named.column)?;
        let variations = &self.workspace[column].variations;
        // Desktop translates a variation's name, so a column's only one is taken whatever it is called.
        let by_name = variations
            .iter()
            .find(|variation| same_name(&variation.name, &named.name));
        let Some(variation) = by_name.or(variations.first()) else {
            return Some(Resolution::new(Status::NoDateHierarchy, column));
        };
        let hidden = variation.hierarchy.as_ref().or(variation.column.as_ref());
        let part = hidden
            .and_then(|hidden| self.names.table(table.model, &hidden.table))
            .and_then(|dates| {
                if field.kind == FieldKind::Hierarchy {
                    self.hierarchy(field, dates)
                } else {
                    self.column(field, dates)
                }
            });
        let mut resolution = Resolution::new(Status::Found, column);
        resolution
            .objects
            .extend(part.into_iter().flat_map(|part| part.objects));
        Some(resolution)
    }
}
