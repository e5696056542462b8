//! One field, as a report names it, against one model.

use crate::lineage::Names;
use crate::model::{
    Field, FieldKind, Level, MeasureId, ModelId, Object, ReportId, TableId, Variation,
};
use crate::text::same_name;
use crate::workspace::Workspace;

/// What a field stands for in a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Resolution {
    pub status: Status,
    /// All that the reference needs and the model has. The first is what an author would call
    /// the field: for a level its column, and for a part of a date the date column.
    pub objects: Vec<Object>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Found,
    /// A measure of that name is in another table. Like the next two, this counts as a use, but
    /// Power BI may still show an error.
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

    fn without_objects(status: Status) -> Self {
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
        match self.status {
            Status::Missing(_) | Status::Unchecked => None,
            _ => self.objects.first().copied(),
        }
    }
}

/// Resolves fields against any model of a workspace. The fields may come from another workspace.
#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub workspace: &'a Workspace,
    pub names: &'a Names,
    pub model: Option<ModelId>,
    /// The report whose own measures count. Without one, a field that names such a measure is
    /// unchecked.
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

    /// Only what is known to be absent is `Missing`. What a gap could hide is `Unchecked`.
    pub fn resolve(&self, field: &Field) -> Resolution {
        let mut resolution = self.look_up(field);
        if resolution.status != Status::Found && !self.is_fully_read(field) {
            resolution.status = Status::Unchecked;
        }
        resolution
    }

    /// Whether every place where the field could be was read.
    fn is_fully_read(&self, field: &Field) -> bool {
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
        let missing = |lack| Resolution::without_objects(Status::Missing(lack));
        if field.kind == FieldKind::Measure && field.extension {
            return self.report_measure(field).unwrap_or(missing(Lack::Field));
        }

        let table = self.table(field);
        let found = match (field.kind, table) {
            (FieldKind::Measure, _) => self.measure(field, table),
            (_, None) => None,
            (FieldKind::Table, Some(table)) => Some(Resolution::new(Status::Found, table)),
            (_, Some(table)) if field.variation.is_some() => self.date_part(field, table),
            (FieldKind::Column, Some(table)) => self.column(field, table),
            (FieldKind::Hierarchy, Some(table)) => self.hierarchy(field, table),
        };
        let lack = if table.is_some() {
            Lack::Field
        } else {
            Lack::Table
        };
        found.unwrap_or(missing(lack))
    }

    fn report_measure(&self, field: &Field) -> Option<Resolution> {
        let id = self.names.report_measure(self.report?, &field.name)?;
        let is_in_place = same_name(&self.workspace[id].table, &field.table);
        Some(Resolution::new(found_or_moved(is_in_place), id))
    }

    /// A measure of the model, or else one of the report, or else a column of that name.
    fn measure(&self, field: &Field, table: Option<TableId>) -> Option<Resolution> {
        if let Some(id) = self.model_measure(&field.name) {
            return Some(Resolution::new(found_or_moved(Some(id.table) == table), id));
        }
        if let Some(resolution) = self.report_measure(field) {
            return Some(resolution);
        }
        let column = self.names.column(table?, &field.name)?;
        Some(Resolution::new(Status::OtherKind, column))
    }

    /// A column, or else a measure of that name in the same table.
    fn column(&self, field: &Field, table: TableId) -> Option<Resolution> {
        if let Some(column) = self.names.column(table, &field.name) {
            return Some(Resolution::new(Status::Found, column));
        }
        let measure = self
            .model_measure(&field.name)
            .filter(|measure| measure.table == table)?;
        Some(Resolution::new(Status::OtherKind, measure))
    }

    /// A whole hierarchy with all its columns, or one level's column with the hierarchy. A level's
    /// name need not be its column's.
    fn hierarchy(&self, field: &Field, table: TableId) -> Option<Resolution> {
        let id = self.names.hierarchy(table, &field.name)?;
        let levels = &self.workspace[id].levels;
        let column_of = |level: &Level| self.names.column(table, &level.column).map(Object::Column);

        let mut resolution = Resolution::new(Status::Found, id);
        let Some(name) = &field.level else {
            resolution
                .objects
                .extend(levels.iter().filter_map(column_of));
            return Some(resolution);
        };

        let Some(level) = levels.iter().find(|level| same_name(&level.name, name)) else {
            return Some(Resolution::new(Status::Missing(Lack::Level), id));
        };
        if let Some(column) = column_of(level) {
            resolution.objects.insert(0, column);
        }
        Some(resolution)
    }

    /// For a part of a date, such as its year, the report names the author's date column, and then
    /// a field of the auto date table behind it.
    fn date_part(&self, field: &Field, table: TableId) -> Option<Resolution> {
        let written = field.variation.as_ref()?;
        let column = self.names.column(table, &written.column)?;

        // Desktop translates a variation's name, so the first is taken if none has that name.
        let variations = &self.workspace[column].variations;
        let by_name = variations
            .iter()
            .find(|variation| same_name(&variation.name, &written.name));
        let Some(variation) = by_name.or(variations.first()) else {
            return Some(Resolution::new(Status::NoDateHierarchy, column));
        };

        let mut resolution = Resolution::new(Status::Found, column);
        if let Some(part) = self.in_auto_date_table(field, variation) {
            resolution.objects.extend(part.objects);
        }
        Some(resolution)
    }

    fn in_auto_date_table(&self, field: &Field, variation: &Variation) -> Option<Resolution> {
        let target = variation.hierarchy.as_ref().or(variation.column.as_ref())?;
        let table = self.names.table(self.model?, &target.table)?;
        match field.kind {
            FieldKind::Hierarchy => self.hierarchy(field, table),
            _ => self.column(field, table),
        }
    }
}

fn found_or_moved(is_in_place: bool) -> Status {
    if is_in_place {
        Status::Found
    } else {
        Status::Moved
    }
}
