//! The properties of a model and of its objects, apart from their DAX.

use super::{Property, PropertyList, sorted_list, yes_or_no};
use crate::model::{
    AlternateOf, ColumnId, ColumnKind, HierarchyId, Measure, Model, PartitionSource, Period,
    QueryId, RefreshPolicy, RelationshipId, RoleId, Table,
};
use crate::text::{count, qualified};

impl PropertyList<'_> {
    pub(super) fn model(&mut self, model: &Model) {
        self.cosmetic("Culture", &model.culture);
        self.cosmetic(
            "Implicit measures discouraged",
            yes_or_no(model.discourage_implicit_measures),
        );

        let perspectives = model
            .perspectives
            .iter()
            .map(|perspective| perspective.name.clone());
        self.cosmetic("Perspectives", sorted_list(perspectives.collect()));
    }

    pub(super) fn table(&mut self, table: &Table) {
        self.cosmetic("Description", &table.description);
        self.cosmetic("Hidden", yes_or_no(table.hidden));
        self.cosmetic(
            "Excluded from refresh",
            yes_or_no(table.excluded_from_refresh),
        );

        if table.data_category == "Time" {
            self.altering("Date table", "yes");
        }
        if let Some(mode) = table.mode() {
            self.altering("Storage mode", mode.label());
        }
        if let Some(group) = &table.calculation_group {
            self.altering("Precedence", group.precedence.to_string());
        }
        if let Some(policy) = &table.refresh_policy {
            self.altering("Refresh policy", policy_in_words(policy));
        }
    }

    pub(super) fn column(&mut self, id: ColumnId) {
        let column = &self.version.workspace[id];
        self.cosmetic("Description", &column.description);
        self.cosmetic("Hidden", yes_or_no(column.hidden));
        self.cosmetic("Key", yes_or_no(column.key));
        self.cosmetic("Format", &column.format_string);
        self.cosmetic("Data category", &column.data_category);
        self.cosmetic("Display folder", &column.display_folder);
        self.cosmetic("Summarize by", column.summarize_by.label());
        self.cosmetic("Auto date/time", yes_or_no(!column.variations.is_empty()));
        self.column_names("Sort by", id.table, column.sort_by.as_slice());

        // A project leaves out the type of a calculated column, which the engine infers.
        if column.kind == ColumnKind::Data {
            self.altering("Data type", column.data_type.label());
            self.altering("Source column", &column.source_column);
        }
        if let Some(detail) = &column.alternate_of {
            self.altering("Aggregation", aggregation_in_words(detail));
        }
    }

    pub(super) fn measure(&mut self, measure: &Measure) {
        self.cosmetic("Description", &measure.description);
        self.cosmetic("Hidden", yes_or_no(measure.hidden));
        self.cosmetic("Format", &measure.format_string);
        self.cosmetic("Data category", &measure.data_category);
        self.cosmetic("Display folder", &measure.display_folder);
    }

    pub(super) fn hierarchy(&mut self, id: HierarchyId) {
        let hierarchy = &self.version.workspace[id];
        self.cosmetic("Hidden", yes_or_no(hierarchy.hidden));

        let mut written = Vec::new();
        let mut normalised = Vec::new();
        for level in &hierarchy.levels {
            let new_column = self.new_column_name(id.table, &level.column);
            written.push(format!("{} ({})", level.name, level.column));
            normalised.push(format!("{} ({new_column})", level.name));
        }
        self.add(
            "Levels",
            Property::altering(written.join(" > "), normalised.join(" > ")),
        );
    }

    pub(super) fn relationship(&mut self, id: RelationshipId) {
        let relationship = &self.version.workspace[id];

        // Two relationships match either way round, so this is how a reversal shows.
        let written = relationship.from.to_string();
        let column = self
            .version
            .lineage
            .names
            .field(id.model, &relationship.from);
        let normalised = self.new_name(column, &written);
        self.add("From", Property::altering(written, normalised));

        self.altering("Active", yes_or_no(!relationship.inactive));
        self.altering("Cardinality", relationship.cardinality.label());
        self.altering("Filter direction", relationship.cross_filter.label());
        self.altering("Security direction", relationship.security_filter.label());
        self.altering(
            "Assumes referential integrity",
            yes_or_no(relationship.relies_on_integrity),
        );
    }

    pub(super) fn role(&mut self, id: RoleId) {
        let role = &self.version.workspace[id];
        let names = &self.version.lineage.names;
        self.cosmetic("Description", &role.description);
        self.cosmetic("Permission", &role.model_permission);

        let mut written = Vec::new();
        let mut normalised = Vec::new();
        for permission in &role.permissions {
            let table = names.table(id.model, &permission.table);
            if permission.hidden {
                normalised.push(self.new_name(table, &permission.table));
                written.push(permission.table.clone());
            }
            for name in &permission.hidden_columns {
                let column = table.and_then(|table| names.column(table, name));
                let label = qualified(&permission.table, name);
                normalised.push(self.new_name(column, &label));
                written.push(label);
            }
        }
        self.add(
            "Hides",
            Property::altering(sorted_list(written), sorted_list(normalised)),
        );
    }

    pub(super) fn query(&mut self, id: QueryId) {
        let workspace = self.version.workspace;
        if let Some(m) = workspace.m(id) {
            let facts = self.version.lineage.m.query(id);
            let names = facts
                .iter()
                .flat_map(|facts| &facts.references)
                .map(|reference| (reference.span, reference.target.into()));
            let renamed = self.with_new_names(&m.text, names.collect());
            self.add("Query", Property::code(&m.text, &renamed));
        }

        match id {
            QueryId::Shared(id) => {
                if let Some(column) = &workspace[id].bound_column {
                    self.altering("Bound to", column.to_string());
                }
            }
            QueryId::Partition(id) => self.partition_source(&workspace[id].source),
            QueryId::Policy(_) | QueryId::Polling(_) => {}
        }
    }

    /// What a partition loads, where it is not M.
    fn partition_source(&mut self, source: &PartitionSource) {
        match source {
            PartitionSource::Native { query, .. } => {
                self.add("Query", Property::code(&query.text, &query.text))
            }
            PartitionSource::Entity { schema, entity, .. } => {
                self.altering("Schema", schema);
                self.altering("Source table", entity);
            }
            _ => {}
        }
    }
}

/// "keeps 5 years, refreshes 10 days".
fn policy_in_words(policy: &RefreshPolicy) -> String {
    let length = |period: &Period| count(period.count.max(0) as usize, &period.unit);
    let real_time = if policy.hybrid {
        ", with real-time data"
    } else {
        ""
    };
    format!(
        "keeps {}, refreshes {}{real_time}",
        length(&policy.rolling_window),
        length(&policy.incremental)
    )
}

/// "sum of Sales[Amount]", or "count of Sales".
fn aggregation_in_words(detail: &AlternateOf) -> String {
    let target = match &detail.column {
        Some(column) => qualified(&detail.table, column),
        None => detail.table.clone(),
    };
    format!("{} of {target}", detail.summarization)
}
