//! Every piece of DAX and M in a workspace, wherever it is kept.

use super::Workspace;
use crate::model::{
    DaxPart, DaxSite, Expression, ModelId, Object, PartitionId, PartitionSource, QueryId, TableId,
};

impl Workspace {
    /// All of a model's queries, with their M. Native and entity partitions are queries too, but have none.
    pub fn queries(&self, model: ModelId) -> impl Iterator<Item = (QueryId, Option<&Expression>)> {
        let shared = self
            .shared_queries(model)
            .map(|(id, _)| QueryId::Shared(id));
        let loaded = self
            .tables(model)
            .flat_map(|(table, _)| self.table_queries(table));
        shared.chain(loaded).map(|id| (id, self.m(id)))
    }

    /// The queries of one table's partitions and refresh policy.
    pub fn table_queries(&self, table: TableId) -> impl Iterator<Item = QueryId> {
        let partitions = self.partitions(table).filter_map(|(id, partition)| {
            use PartitionSource::{Entity, M, Native};
            matches!(partition.source, M(_) | Native { .. } | Entity { .. })
                .then_some(QueryId::Partition(id))
        });
        let policy = [QueryId::Policy(table), QueryId::Polling(table)];
        partitions.chain(policy.into_iter().filter(|query| self.m(*query).is_some()))
    }

    /// The M of a query.
    pub fn m(&self, query: QueryId) -> Option<&Expression> {
        match query {
            QueryId::Shared(id) => Some(&self[id].expression),
            QueryId::Partition(id) => match &self[id].source {
                PartitionSource::M(expression) => Some(expression),
                _ => None,
            },
            QueryId::Policy(id) => self[id].refresh_policy.as_ref()?.source.as_ref(),
            QueryId::Polling(id) => self[id].refresh_policy.as_ref()?.polling.as_ref(),
        }
    }

    /// The name by which other queries call it: a loaded query has its table's.
    pub fn query_name(&self, query: QueryId) -> &str {
        match query {
            QueryId::Shared(id) => &self[id].name,
            QueryId::Partition(PartitionId { table, .. })
            | QueryId::Policy(table)
            | QueryId::Polling(table) => &self[table].name,
        }
    }

    /// The DAX expressions that one object owns.
    pub fn dax_of(&self, owner: Object) -> Vec<(DaxSite, &Expression)> {
        let mut found = Vec::new();
        let mut add = |part, expression| {
            found.extend(Option::map(expression, |found| {
                (DaxSite { owner, part }, found)
            }))
        };
        match owner {
            Object::Column(id) => add(DaxPart::Main, self[id].expression.as_ref()),
            Object::Function(id) => add(DaxPart::Main, Some(&self[id].expression)),
            Object::ReportMeasure(id) => add(DaxPart::Main, Some(&self[id].expression)),
            Object::CalculationItem(id) => {
                add(DaxPart::Main, Some(&self[id].expression));
                add(DaxPart::FormatString, self[id].dynamic_format.as_ref());
            }
            Object::Measure(id) => {
                let measure = &self[id];
                add(DaxPart::Main, Some(&measure.expression));
                add(DaxPart::FormatString, measure.dynamic_format.as_ref());
                add(DaxPart::DetailRows, measure.detail_rows.as_ref());
                if let Some(kpi) = &measure.kpi {
                    add(DaxPart::KpiTarget, kpi.target.as_ref());
                    add(DaxPart::KpiStatus, kpi.status.as_ref());
                    add(DaxPart::KpiTrend, kpi.trend.as_ref());
                }
            }
            Object::Table(id) => {
                for (PartitionId { index, .. }, partition) in self.partitions(id) {
                    if let PartitionSource::Calculated(expression) = &partition.source {
                        add(DaxPart::Partition(index), Some(expression));
                    }
                    add(DaxPart::Coverage(index), partition.coverage.as_ref());
                }
                add(DaxPart::DetailRows, self[id].detail_rows.as_ref());
                if let Some(group) = &self[id].calculation_group {
                    for (item, main, format) in [
                        (
                            &group.no_selection,
                            DaxPart::NoSelection,
                            DaxPart::NoSelectionFormat,
                        ),
                        (
                            &group.multiple_selection,
                            DaxPart::MultipleSelection,
                            DaxPart::MultipleSelectionFormat,
                        ),
                    ] {
                        add(main, item.as_ref().map(|item| &item.expression));
                        add(
                            format,
                            item.as_ref().and_then(|item| item.dynamic_format.as_ref()),
                        );
                    }
                }
            }
            Object::Role(id) => {
                for (index, permission) in (0..).zip(&self[id].permissions) {
                    add(DaxPart::RowFilter(index), permission.filter.as_ref());
                }
            }
            Object::Visual(id) => {
                for (index, calculation) in (0..).zip(&self[id].calculations) {
                    add(DaxPart::Calculation(index), Some(&calculation.expression));
                }
            }
            _ => {}
        }
        found
    }

    /// The expression at one site.
    pub fn dax(&self, site: DaxSite) -> Option<&Expression> {
        self.dax_of(site.owner)
            .into_iter()
            .find(|(found, _)| *found == site)
            .map(|(_, expression)| expression)
    }

    /// Every object of the models and reports, each after the one that holds it.
    pub fn objects(&self) -> Vec<Object> {
        fn add<T>(all: &mut Vec<Object>, items: impl Iterator<Item = (impl Into<Object>, T)>) {
            all.extend(items.map(|(id, _)| id.into()));
        }
        let mut all = Vec::new();
        for (model, _) in self.models() {
            all.push(model.into());
            add(&mut all, self.queries(model));
            for (table, _) in self.tables(model) {
                all.push(table.into());
                add(&mut all, self.columns(table));
                add(&mut all, self.measures(table));
                add(&mut all, self.hierarchies(table));
                add(&mut all, self.calendars(table));
                add(&mut all, self.calculation_items(table));
            }
            add(&mut all, self.relationships(model));
            add(&mut all, self.functions(model));
            add(&mut all, self.roles(model));
        }
        for (report, _) in self.reports() {
            all.push(report.into());
            add(&mut all, self.report_measures(report));
            for (page, _) in self.pages(report) {
                all.push(page.into());
                add(&mut all, self.visuals(page));
            }
            add(&mut all, self.bookmarks(report));
        }
        all
    }
}
