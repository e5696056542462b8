//! Finds model objects by name, as DAX and reports do: without case, and never trimmed.

use foldhash::HashMap;

use crate::model::{
    ColumnId, FieldName, HierarchyId, MeasureId, ModelId, ObjectMap, ReportId, ReportMeasureId,
    TableId,
};
use crate::text::fold;
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct Names {
    tables: HashMap<(ModelId, String), TableId>,
    /// By table, since a formula or a visual names columns of few tables.
    columns: ObjectMap<HashMap<String, ColumnId>>,
    measures: HashMap<(ModelId, String), MeasureId>,
    hierarchies: HashMap<(TableId, String), HierarchyId>,
    report_measures: HashMap<(ReportId, String), ReportMeasureId>,
}

impl Names {
    pub fn new(workspace: &Workspace) -> Self {
        let mut names = Self::default();
        names.measures.reserve(
            workspace
                .all_tables()
                .map(|(_, table)| table.measures.len())
                .sum(),
        );
        for (table, found) in workspace.all_tables() {
            names
                .tables
                .entry((table.model, fold(&found.name)))
                .or_insert(table);
            let columns = names.columns.slot(table).get_or_insert_default();
            columns.reserve(found.columns.len());
            for (id, column) in workspace.columns(table) {
                columns.entry(fold(&column.name)).or_insert(id);
            }
            for (id, measure) in workspace.measures(table) {
                names
                    .measures
                    .entry((table.model, fold(&measure.name)))
                    .or_insert(id);
            }
            for (id, hierarchy) in workspace.hierarchies(table) {
                names
                    .hierarchies
                    .entry((table, fold(&hierarchy.name)))
                    .or_insert(id);
            }
        }
        for (report, _) in workspace.reports() {
            for (id, measure) in workspace.report_measures(report) {
                names
                    .report_measures
                    .entry((report, fold(&measure.name)))
                    .or_insert(id);
            }
        }
        names
    }

    pub fn table(&self, model: ModelId, name: &str) -> Option<TableId> {
        self.tables.get(&(model, fold(name))).copied()
    }

    pub fn column(&self, table: TableId, name: &str) -> Option<ColumnId> {
        self.columns.get(table)?.get(&fold(name)).copied()
    }

    /// The column that a relationship or another structural link names.
    pub fn field(&self, model: ModelId, field: &FieldName) -> Option<ColumnId> {
        self.column(self.table(model, &field.table)?, &field.name)
    }

    /// Measure names are unique in a model, whatever their table.
    pub fn measure(&self, model: ModelId, name: &str) -> Option<MeasureId> {
        self.measures.get(&(model, fold(name))).copied()
    }

    /// The measure whose KPI has a part called `_<measure> Goal`, `Status` or `Trend`.
    pub fn kpi_part(&self, workspace: &Workspace, model: ModelId, name: &str) -> Option<MeasureId> {
        let (measure, part) = name.strip_prefix('_')?.rsplit_once(' ')?;
        let is_part = ["goal", "status", "trend"]
            .iter()
            .any(|known| part.eq_ignore_ascii_case(known));
        self.measure(model, measure)
            .filter(|id| is_part && workspace[*id].kpi.is_some())
    }

    pub fn hierarchy(&self, table: TableId, name: &str) -> Option<HierarchyId> {
        self.hierarchies.get(&(table, fold(name))).copied()
    }

    pub fn report_measure(&self, report: ReportId, name: &str) -> Option<ReportMeasureId> {
        self.report_measures.get(&(report, fold(name))).copied()
    }
}
