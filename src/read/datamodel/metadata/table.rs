//! A table, and all that hangs from it.

use super::expression::{checked, unchecked, unless_blank};
use super::rows::{Groups, Names, Tables, Target};
use super::storage::Storage;
use super::{Objects, annotation, words};
use crate::model::{
    AlternateOf, CalculationGroup, CalculationItem, Calendar, Column, ColumnKind, Expression,
    Hierarchy, Kpi, Level, Measure, ParameterKind, Partition, PartitionSource, Period,
    RefreshPolicy, StorageMode, Table, Variation,
};
use crate::read::datamodel::sqlite::Row;

/// The rows that belong to tables, each kind by the id of its parent.
pub(super) struct TableReader<'a, 'r> {
    names: &'r Names,
    storage: &'r Storage<'a>,
    default_mode: StorageMode,
    annotations: Groups<'a>,
    columns: Groups<'a>,
    properties: Groups<'a>,
    variations: Groups<'a>,
    alternates: Groups<'a>,
    group_by: Groups<'a>,
    measures: Groups<'a>,
    kpis: Groups<'a>,
    formats: Groups<'a>,
    detail_rows: Groups<'a>,
    hierarchies: Groups<'a>,
    levels: Groups<'a>,
    partitions: Groups<'a>,
    coverage: Groups<'a>,
    policies: Groups<'a>,
    calculation_groups: Groups<'a>,
    calculation_items: Groups<'a>,
    selections: Groups<'a>,
    calendars: Groups<'a>,
    calendar_groups: Groups<'a>,
    calendar_columns: Groups<'a>,
}

impl<'a, 'r> TableReader<'a, 'r> {
    pub fn new(
        tables: &Tables<'a>,
        objects: Objects<'a>,
        names: &'r Names,
        storage: &'r Storage<'a>,
        default_mode: StorageMode,
    ) -> Self {
        // The middle level of a calendar was renamed, and its children's link with it.
        let groups = tables.all("CalendarColumnGroup");
        let (calendar_groups, group_link) = if groups.is_empty() {
            (
                tables.all("TimeUnitColumnAssociation"),
                "TimeUnitColumnAssociationID",
            )
        } else {
            (groups, "CalendarColumnGroupID")
        };
        Self {
            names,
            storage,
            default_mode,
            annotations: Groups::new(objects.annotations, "ObjectID"),
            columns: Groups::new(objects.columns, "TableID"),
            properties: tables.by_parent("ExtendedProperty", "ObjectID"),
            variations: tables.by_parent("Variation", "ColumnID"),
            alternates: tables.by_parent("AlternateOf", "ColumnID"),
            group_by: tables.by_parent("GroupByColumn", "RelatedColumnDetailsID"),
            measures: Groups::new(objects.measures, "TableID"),
            kpis: tables.by_parent("KPI", "MeasureID"),
            formats: tables.by_parent("FormatStringDefinition", "ObjectID"),
            detail_rows: tables.by_parent("DetailRowsDefinition", "ObjectID"),
            hierarchies: Groups::new(objects.hierarchies, "TableID"),
            levels: tables.by_parent("Level", "HierarchyID"),
            partitions: Groups::new(objects.partitions, "TableID"),
            coverage: tables.by_parent("DataCoverageDefinition", "PartitionID"),
            policies: tables.by_parent("RefreshPolicy", "TableID"),
            calculation_groups: tables.by_parent("CalculationGroup", "TableID"),
            calculation_items: tables.by_parent("CalculationItem", "CalculationGroupID"),
            selections: tables.by_parent("CalculationExpression", "CalculationGroupID"),
            calendars: tables.by_parent("Calendar", "TableID"),
            calendar_groups: Groups::new(calendar_groups, "CalendarID"),
            calendar_columns: tables.by_parent("CalendarColumnReference", group_link),
        }
    }

    pub fn table(&self, row: &Row) -> Table {
        let partitions = self.partitions.take(row.id);
        let mut table = Table {
            name: row.string("Name"),
            description: row.string("Description"),
            hidden: row.flag("IsHidden"),
            private: row.flag("IsPrivate"),
            data_category: row.string("DataCategory"),
            excluded_from_refresh: row.flag("ExcludeFromModelRefresh"),
            measures: self.measures.map(row.id, |measure| self.measure(measure)),
            calendars: self
                .calendars
                .map(row.id, |calendar| self.calendar(calendar)),
            partitions: partitions
                .iter()
                .map(|partition| self.partition(partition))
                .collect(),
            calculation_group: self
                .calculation_groups
                .take_one(row.id)
                .map(|group| self.group(&group)),
            refresh_policy: self.policies.take_one(row.id).as_ref().map(refresh_policy),
            detail_rows: self.detail_rows(row, "DefaultDetailRowsExpression"),
            annotations: self.annotations.map(row.id, annotation),
            lineage_tag: row.string("LineageTag"),
            ..Table::default()
        };
        // A table that stays at its source has statistics too, all of them zero.
        let storage = (table.is_cached() || partitions.is_empty()).then_some(self.storage);
        let (numbering, columns): (Vec<_>, Vec<_>) = self
            .columns
            .take(row.id)
            .into_iter()
            .partition(|column| column.number("Type") == words::ROW_NUMBER);
        table.rows = storage.and_then(|storage| storage.rows(&partitions, numbering.first()));
        table.columns = columns
            .iter()
            .map(|column| self.column(column, storage))
            .collect();
        table.hierarchies = self
            .hierarchies
            .map(row.id, |hierarchy| self.hierarchy(hierarchy, storage));
        table
    }

    fn column(&self, row: &Row, storage: Option<&Storage>) -> Column {
        let kind = words::column_kind(row.number("Type"));
        let group_by = self.group_by.take(row.number("RelatedColumnDetailsID"));
        Column {
            name: row.column_name(),
            description: row.string("Description"),
            kind,
            data_type: words::data_type(row),
            expression: (kind == ColumnKind::Calculated).then(|| checked(row, "Expression")),
            source_column: row.string("SourceColumn"),
            origin_column: self.names.field(Target::Column, row, "ColumnOriginID"),
            sort_by: self.names.of(Target::Column, row, "SortByColumnID"),
            group_by: group_by
                .iter()
                .filter_map(|group| self.names.of(Target::Column, group, "GroupingColumnID"))
                .collect(),
            hidden: row.flag("IsHidden"),
            key: row.flag("IsKey"),
            unique: row.flag("IsUnique"),
            identifies_rows: ["IsDefaultLabel", "IsDefaultImage", "KeepUniqueRows"]
                .iter()
                .any(|f| row.flag(f)),
            unavailable_in_mdx: row.integer("IsAvailableInMDX") == Some(0),
            summarize_by: words::summarize(row.number("SummarizeBy")),
            format_string: row.string("FormatString"),
            data_category: row.string("DataCategory"),
            display_folder: row.string("DisplayFolder"),
            parameter: self.properties.take(row.id).iter().find_map(parameter_kind),
            variations: self
                .variations
                .map(row.id, |variation| self.variation(variation)),
            alternate_of: self
                .alternates
                .take_one(row.id)
                .map(|alternate| self.alternate(&alternate)),
            size: storage.and_then(|storage| storage.column_size(row)),
            lineage_tag: row.string("LineageTag"),
            ..Column::default()
        }
    }

    fn variation(&self, row: &Row) -> Variation {
        Variation {
            name: row.string("Name"),
            relationship: self
                .names
                .of(Target::Relationship, row, "RelationshipID")
                .unwrap_or_default(),
            hierarchy: self
                .names
                .field(Target::Hierarchy, row, "DefaultHierarchyID"),
            column: self.names.field(Target::Column, row, "DefaultColumnID"),
            default: row.flag("IsDefault"),
        }
    }

    fn alternate(&self, row: &Row) -> AlternateOf {
        let (table, column) = match self.names.field(Target::Column, row, "BaseColumnID") {
            Some(base) => (base.table, Some(base.name)),
            None => (
                self.names
                    .of(Target::Table, row, "BaseTableID")
                    .unwrap_or_default(),
                None,
            ),
        };
        AlternateOf {
            summarization: words::summarization(row.number("Summarization")),
            table,
            column,
        }
    }

    fn measure(&self, row: &Row) -> Measure {
        Measure {
            name: row.string("Name"),
            description: row.string("Description"),
            expression: checked(row, "Expression"),
            hidden: row.flag("IsHidden"),
            format_string: row.string("FormatString"),
            dynamic_format: definition(&self.formats, row),
            detail_rows: self.detail_rows(row, "DetailRowsExpression"),
            kpi: self.kpis.take_one(row.id).map(|row| Box::new(kpi(&row))),
            data_category: row.string("DataCategory"),
            display_folder: row.string("DisplayFolder"),
            lineage_tag: row.string("LineageTag"),
            ..Measure::default()
        }
    }

    /// Older models keep the expression in a column of its owner.
    fn detail_rows(&self, owner: &Row, old_column: &str) -> Option<Expression> {
        definition(&self.detail_rows, owner).or_else(|| unless_blank(unchecked(owner, old_column)))
    }

    fn hierarchy(&self, row: &Row, storage: Option<&Storage>) -> Hierarchy {
        Hierarchy {
            name: row.string("Name"),
            description: row.string("Description"),
            hidden: row.flag("IsHidden"),
            display_folder: row.string("DisplayFolder"),
            levels: self.levels.map_in_order(row.id, |level| Level {
                name: level.string("Name"),
                column: self
                    .names
                    .of(Target::Column, level, "ColumnID")
                    .unwrap_or_default(),
            }),
            bytes: storage.and_then(|storage| storage.hierarchy_bytes(row)),
            lineage_tag: row.string("LineageTag"),
            ..Hierarchy::default()
        }
    }

    fn calendar(&self, row: &Row) -> Calendar {
        let groups = self.calendar_groups.take(row.id);
        let references = groups
            .iter()
            .flat_map(|group| self.calendar_columns.take(group.id));
        Calendar {
            name: row.string("Name"),
            columns: references
                .filter_map(|reference| self.names.of(Target::Column, &reference, "ColumnID"))
                .collect(),
            lineage_tag: row.string("LineageTag"),
            ..Calendar::default()
        }
    }

    fn partition(&self, row: &Row) -> Partition {
        const QUERY: &str = "QueryDefinition";
        let name = |target, link| self.names.of(target, row, link).unwrap_or_default();
        let source = match row.number("Type") {
            1 => PartitionSource::Native {
                data_source: name(Target::DataSource, "DataSourceID"),
                query: unchecked(row, QUERY),
            },
            2 => PartitionSource::Calculated(checked(row, QUERY)),
            4 => PartitionSource::M(unchecked(row, QUERY)),
            5 => PartitionSource::Entity {
                schema: row.string("SchemaName"),
                entity: row.string(QUERY),
                shared_query: name(Target::Query, "ExpressionSourceID"),
            },
            6 => PartitionSource::PolicyRange,
            7 => PartitionSource::CalculationGroup,
            _ => PartitionSource::Other,
        };
        Partition {
            name: row.string("Name"),
            mode: words::mode(row.number("Mode")).unwrap_or(self.default_mode),
            source,
            group: name(Target::QueryGroup, "QueryGroupID"),
            coverage: definition(&self.coverage, row),
            ..Partition::default()
        }
    }

    fn group(&self, row: &Row) -> CalculationGroup {
        let item = |row: &Row| CalculationItem {
            name: row.string("Name"),
            description: row.string("Description"),
            expression: checked(row, "Expression"),
            dynamic_format: definition(&self.formats, row),
            ..CalculationItem::default()
        };
        let selections = self.selections.take(row.id);
        let (none, multiple): (Vec<_>, Vec<_>) = selections
            .iter()
            .partition(|s| s.number("SelectionMode") == 2);
        CalculationGroup {
            precedence: row.number("Precedence"),
            items: self.calculation_items.map_in_order(row.id, item),
            no_selection: none.first().copied().map(item),
            multiple_selection: multiple.first().copied().map(item),
        }
    }
}

/// An expression that has a row of its own, under its owner.
fn definition(definitions: &Groups, owner: &Row) -> Option<Expression> {
    unless_blank(checked(&definitions.take_one(owner.id)?, "Expression"))
}

fn kpi(row: &Row) -> Kpi {
    let [target, status, trend] = ["TargetExpression", "StatusExpression", "TrendExpression"]
        .map(|column| unless_blank(unchecked(row, column)));
    Kpi {
        target,
        status,
        trend,
    }
}

fn refresh_policy(row: &Row) -> RefreshPolicy {
    let period = |count, unit| Period {
        count: row.number(count),
        unit: words::granularity(row.number(unit)),
    };
    RefreshPolicy {
        hybrid: row.number("Mode") == 1,
        rolling_window: period("RollingWindowPeriods", "RollingWindowGranularity"),
        incremental: period("IncrementalPeriods", "IncrementalGranularity"),
        source: unless_blank(unchecked(row, "SourceExpression")),
        polling: unless_blank(unchecked(row, "PollingExpression")),
    }
}

fn parameter_kind(property: &Row) -> Option<ParameterKind> {
    #[derive(serde::Deserialize)]
    struct Metadata {
        kind: Option<i64>,
    }
    if property.text("Name") != "ParameterMetadata" {
        return None;
    }
    match serde_json::from_str::<Metadata>(&property.text("Value"))
        .ok()?
        .kind
    {
        Some(2) => Some(ParameterKind::Field),
        None | Some(0) => Some(ParameterKind::WhatIf),
        Some(_) => None,
    }
}
