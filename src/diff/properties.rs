//! What is compared of each kind of object. Sizes, caches, order, tags and annotations are not.

use std::collections::BTreeMap;

use super::Version;
use crate::model::{
    ColumnId, ColumnKind, Connection, DaxPart, DaxSite, Expression, Field, Filter, FilterKind,
    HierarchyId, Measure, Model, Object, PageId, PageRefresh, PartitionSource, Period, Position,
    QueryId, RelationshipId, ReportId, RoleId, Table, TableId, VisualId,
};
use crate::syntax::edit::{self, TextEdit};
use crate::text::{list, qualified};

/// One thing to compare.
pub(super) struct Property {
    /// As people read it. Empty if it is not set.
    pub value: String,
    /// The value with each object under its new name, so that one that only follows a rename is no change.
    pub meaning: String,
    pub form: Form,
    /// A change of it can change numbers.
    pub alters: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Text,
    Code,
    /// A hash, which means nothing to a reader. The noun says of what.
    Hash(&'static str),
}

/// Gives the label that an object has in the new version, if both versions have it.
pub(super) type Common<'a> = &'a dyn Fn(Object) -> Option<String>;

pub(super) fn of(version: Version, object: Object, common: Common) -> BTreeMap<String, Property> {
    let mut sheet = Sheet {
        version,
        common,
        properties: BTreeMap::new(),
    };
    let ws = version.workspace;
    match object {
        Object::Model(id) => sheet.model(&ws[id]),
        Object::Table(id) => sheet.table(&ws[id]),
        Object::Column(id) => sheet.column(id),
        Object::Measure(id) => sheet.measure(&ws[id]),
        Object::Hierarchy(id) => sheet.hierarchy(id),
        Object::Calendar(id) => sheet.columns("Columns", id.table, &ws[id].columns),
        Object::Relationship(id) => sheet.relationship(id),
        Object::Role(id) => sheet.role(id),
        Object::Query(id) => sheet.query(id),
        Object::Function(id) => sheet.note("Description", &ws[id].description),
        Object::CalculationItem(id) => sheet.note("Description", &ws[id].description),
        Object::Report(id) => sheet.report(id),
        Object::Page(id) => sheet.page(id),
        Object::Visual(id) => sheet.visual(id),
        Object::Bookmark(id) => sheet.filters(id.report, &ws[id].filters, false),
        Object::ReportMeasure(_)
        | Object::Source(_)
        | Object::SourceTable(_)
        | Object::SourceColumn(_) => {}
    }
    for (site, expression) in ws.dax_of(object) {
        sheet.dax(site, expression);
    }
    sheet.properties
}

/// All that makes an object what it is, but for its name. None if that is too little to know it by.
pub(super) fn definition(version: Version, object: Object) -> Option<String> {
    let ws = version.workspace;
    let properties = of(version, object, &|_| None);
    let deciding = properties
        .into_iter()
        .filter(|(_, property)| property.alters && !property.value.is_empty());
    let mut parts: Vec<String> = deciding
        .map(|(name, property)| format!("{name}={}", property.meaning))
        .collect();
    match object {
        Object::Table(id) => {
            let mut columns: Vec<_> = ws[id]
                .columns
                .iter()
                .map(|column| column.name.clone())
                .collect();
            columns.sort();
            let queries = ws
                .table_queries(id)
                .filter_map(|query| ws.m(query))
                .map(|m| without_layout(&m.text));
            parts.extend(columns.into_iter().chain(queries));
        }
        Object::Column(id) if ws[id].source_column.is_empty() && ws[id].expression.is_none() => {
            return None;
        }
        Object::Page(id) => parts.extend(ws[id].visuals.iter().map(|visual| visual.name.clone())),
        Object::Visual(id) => parts.extend([ws[id].title.clone(), position(ws[id].position)]),
        _ => {}
    }
    (!parts.is_empty()).then(|| {
        format!(
            "{:?}\n{}",
            version.lineage.graph.node(object).kind,
            parts.join("\n")
        )
    })
}

/// Formats indent code and end its lines in their own ways.
fn without_layout(code: &str) -> String {
    code.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn flag(set: bool) -> &'static str {
    if set { "yes" } else { "no" }
}

fn position(
    Position {
        x,
        y,
        width,
        height,
        ..
    }: Position,
) -> String {
    let [x, y, width, height] = [x, y, width, height].map(|length| length.round() as i64);
    format!("{width} × {height} at {x}, {y}")
}

fn sorted(mut names: Vec<String>) -> String {
    names.sort();
    names.dedup();
    names.join(", ")
}

struct Sheet<'a> {
    version: Version<'a>,
    common: Common<'a>,
    properties: BTreeMap<String, Property>,
}

impl Sheet<'_> {
    fn add(&mut self, name: &str, value: String, meaning: String, alters: bool) -> &mut Property {
        let property = Property {
            value,
            meaning,
            form: Form::Text,
            alters,
        };
        self.properties
            .entry(name.to_owned())
            .insert_entry(property)
            .into_mut()
    }

    /// A property that changes no number.
    fn note(&mut self, name: &str, value: impl Into<String>) {
        let value = value.into();
        self.add(name, value.clone(), without_layout(&value), false);
    }

    /// A property that can change numbers.
    fn setting(&mut self, name: &str, value: impl Into<String>) {
        let value = value.into();
        self.add(name, value.clone(), value, true);
    }

    fn code(&mut self, name: &str, text: &str, meaning: &str, alters: bool) {
        self.add(name, text.to_owned(), without_layout(meaning), alters)
            .form = Form::Code;
    }

    /// The new name of an object that both versions have, and otherwise its name as written.
    fn mean(&self, object: Option<impl Into<Object>>, name: &str) -> String {
        object
            .and_then(|object| (self.common)(object.into()))
            .unwrap_or_else(|| name.to_owned())
    }

    fn columns(&mut self, name: &str, table: TableId, columns: &[String]) {
        let meanings = columns
            .iter()
            .map(|column| self.mean(self.version.lineage.names.column(table, column), column));
        self.add(
            name,
            sorted(columns.to_vec()),
            sorted(meanings.collect()),
            false,
        );
    }

    fn dax(&mut self, site: DaxSite, expression: &Expression) {
        let ws = self.version.workspace;
        let (name, alters) = match (site.part, site.owner) {
            (DaxPart::RowFilter(at), Object::Role(role)) => {
                let table = &ws[role].permissions[at as usize].table;
                (
                    format!(
                        "Row filter on {}",
                        self.mean(self.version.lineage.names.table(role.model, table), table)
                    ),
                    true,
                )
            }
            (DaxPart::Calculation(at), Object::Visual(visual)) => (
                format!("Calculation {}", ws[visual].calculations[at as usize].name),
                true,
            ),
            (DaxPart::Main | DaxPart::Partition(_), _) => ("Expression".to_owned(), true),
            (DaxPart::Coverage(_), _) => ("Data coverage".to_owned(), true),
            (DaxPart::FormatString, _) => ("Dynamic format".to_owned(), false),
            (part @ (DaxPart::NoSelection | DaxPart::MultipleSelection), _) => {
                (format!("Expression for {}", part.label()), true)
            }
            (part, _) => (format!("Expression for {}", part.label()), false),
        };
        let text = &expression.text;
        let references = self
            .version
            .lineage
            .dax
            .at(site)
            .map_or(&[][..], |formula| &formula.references);
        let named = references
            .iter()
            .filter(|found| found.certain && !matches!(found.target, Object::Relationship(_)));
        let meaning = self.substitute(text, named.map(|found| (found.span, found.target)));
        self.code(&name, text, &meaning, alters);
    }

    /// Code with each name replaced by what it means.
    fn substitute(
        &self,
        text: &str,
        names: impl Iterator<Item = (crate::syntax::Span, Object)>,
    ) -> String {
        let mut names: Vec<_> = names.collect();
        // Of the names that start at one place, the shortest counts.
        names.sort_by_key(|(span, _)| *span);
        names.dedup_by_key(|(span, _)| span.start);

        let edits = names.into_iter().filter_map(|(span, target)| {
            let meaning = self.mean(Some(target), text.get(span.range())?);
            Some(TextEdit::new(span.range(), meaning))
        });
        edit::apply(text, edits.collect())
    }

    fn model(&mut self, model: &Model) {
        self.note("Culture", &model.culture);
        self.note(
            "Implicit measures discouraged",
            flag(model.discourage_implicit_measures),
        );
        self.note(
            "Perspectives",
            sorted(
                model
                    .perspectives
                    .iter()
                    .map(|perspective| perspective.name.clone())
                    .collect(),
            ),
        );
    }

    fn table(&mut self, table: &Table) {
        self.note("Description", &table.description);
        self.note("Hidden", flag(table.hidden));
        self.note("Excluded from refresh", flag(table.excluded_from_refresh));
        self.setting(
            "Date table",
            if table.data_category == "Time" {
                "yes"
            } else {
                ""
            },
        );
        self.setting(
            "Storage mode",
            table.mode().map(|mode| mode.label()).unwrap_or_default(),
        );
        self.setting(
            "Precedence",
            table
                .calculation_group
                .as_ref()
                .map(|group| group.precedence.to_string())
                .unwrap_or_default(),
        );
        let policy = table.refresh_policy.as_ref().map(|policy| {
            let period =
                |period: &Period| crate::text::count(period.count.max(0) as usize, &period.unit);
            let live = if policy.hybrid {
                ", with real-time data"
            } else {
                ""
            };
            format!(
                "keeps {}, refreshes {}{live}",
                period(&policy.rolling_window),
                period(&policy.incremental)
            )
        });
        self.setting("Refresh policy", policy.unwrap_or_default());
    }

    fn column(&mut self, id: ColumnId) {
        let column = &self.version.workspace[id];
        self.note("Description", &column.description);
        self.note("Hidden", flag(column.hidden));
        self.note("Key", flag(column.key));
        self.note("Format", &column.format_string);
        self.note("Data category", &column.data_category);
        self.note("Display folder", &column.display_folder);
        self.note("Summarize by", column.summarize_by.label());
        self.note("Auto date/time", flag(!column.variations.is_empty()));
        self.columns("Sort by", id.table, column.sort_by.as_slice());
        // A project leaves out the type of a calculated column, which the engine infers.
        if column.kind == ColumnKind::Data {
            self.setting("Data type", column.data_type.label());
            self.setting("Source column", &column.source_column);
        }
        let detail = column.alternate_of.as_ref().map(|of| {
            format!(
                "{} of {}",
                of.summarization,
                of.column
                    .as_ref()
                    .map_or_else(|| of.table.clone(), |column| qualified(&of.table, column))
            )
        });
        self.setting("Aggregation", detail.unwrap_or_default());
    }

    fn measure(&mut self, measure: &Measure) {
        self.note("Description", &measure.description);
        self.note("Hidden", flag(measure.hidden));
        self.note("Format", &measure.format_string);
        self.note("Data category", &measure.data_category);
        self.note("Display folder", &measure.display_folder);
    }

    fn hierarchy(&mut self, id: HierarchyId) {
        let hierarchy = &self.version.workspace[id];
        self.note("Hidden", flag(hierarchy.hidden));
        let levels = |column: &dyn Fn(&str) -> String| {
            hierarchy
                .levels
                .iter()
                .map(|level| format!("{} ({})", level.name, column(&level.column)))
                .collect::<Vec<_>>()
                .join(" > ")
        };
        let meaning = levels(&|column| {
            self.mean(self.version.lineage.names.column(id.table, column), column)
        });
        self.add("Levels", levels(&str::to_owned), meaning, true);
    }

    fn relationship(&mut self, id: RelationshipId) {
        let relationship = &self.version.workspace[id];
        let from = relationship.from.to_string();
        self.add(
            "From",
            from.clone(),
            self.mean(
                self.version
                    .lineage
                    .names
                    .field(id.model, &relationship.from),
                &from,
            ),
            true,
        );
        self.setting("Active", flag(!relationship.inactive));
        self.setting("Cardinality", relationship.cardinality.label());
        self.setting("Filter direction", relationship.cross_filter.label());
        self.setting("Security direction", relationship.security_filter.label());
        self.setting(
            "Assumes referential integrity",
            flag(relationship.relies_on_integrity),
        );
    }

    fn role(&mut self, id: RoleId) {
        let (role, names) = (&self.version.workspace[id], &self.version.lineage.names);
        self.note("Description", &role.description);
        self.note("Permission", &role.model_permission);
        let (mut hidden, mut meanings) = (Vec::new(), Vec::new());
        for permission in &role.permissions {
            let table = names.table(id.model, &permission.table);
            if permission.hidden {
                meanings.push(self.mean(table, &permission.table));
                hidden.push(permission.table.clone());
            }
            for column in &permission.hidden_columns {
                let name = qualified(&permission.table, column);
                meanings
                    .push(self.mean(table.and_then(|table| names.column(table, column)), &name));
                hidden.push(name);
            }
        }
        self.add("Hides", sorted(hidden), sorted(meanings), true);
    }

    fn query(&mut self, id: QueryId) {
        let (ws, facts) = (self.version.workspace, &self.version.lineage.m);
        if let Some(m) = ws.m(id) {
            let references = facts.query(id).map_or(&[][..], |query| &query.references);
            let meaning = self.substitute(
                &m.text,
                references
                    .iter()
                    .map(|found| (found.span, found.target.into())),
            );
            self.code("Query", &m.text, &meaning, true);
        }
        match id {
            QueryId::Shared(id) => self.setting(
                "Bound to",
                ws[id]
                    .bound_column
                    .as_ref()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ),
            QueryId::Partition(id) => match &ws[id].source {
                PartitionSource::Native { query, .. } => {
                    self.code("Query", &query.text, &query.text, true)
                }
                PartitionSource::Entity { schema, entity, .. } => {
                    self.setting("Schema", schema);
                    self.setting("Source table", entity);
                }
                _ => {}
            },
            QueryId::Policy(_) | QueryId::Polling(_) => {}
        }
    }

    fn report(&mut self, id: ReportId) {
        let report = &self.version.workspace[id];
        self.note("Theme", &report.theme);
        self.note("Data export", report.export.label());
        let connection = match &report.connection {
            Connection::Live(live) => list(
                [&live.server, &live.database]
                    .into_iter()
                    .filter(|part| !part.is_empty()),
                2,
            ),
            _ => String::new(),
        };
        let meaning = match &report.connection {
            Connection::Live(live) if !live.model_id.is_empty() => live.model_id.to_lowercase(),
            _ => connection.to_lowercase(),
        };
        self.add("Live connection", connection, meaning, true);
        self.filters(id, &report.filters, true);
    }

    fn page(&mut self, id: PageId) {
        let page = &self.version.workspace[id];
        self.note("Hidden", flag(page.hidden));
        self.note("Kind", page.kind.label());
        self.note(
            "Size",
            format!(
                "{} × {}",
                page.width.round() as i64,
                page.height.round() as i64
            ),
        );
        let refresh = page.refresh.map(|refresh| match refresh {
            PageRefresh::Every(seconds) => format!("every {seconds} seconds"),
            PageRefresh::ChangeDetection => "on change".to_owned(),
        });
        self.note("Page refresh", refresh.unwrap_or_default());
        self.filters(id.report, &page.filters, true);
    }

    fn visual(&mut self, id: VisualId) {
        let visual = &self.version.workspace[id];
        self.add(
            "Type",
            visual.type_name(),
            visual.visual_type.clone(),
            false,
        );
        self.note("Title", &visual.title);
        self.note("Hidden", flag(visual.hidden));
        self.note("Position", position(visual.position));
        self.add(
            "Formatting",
            visual.formatting.clone(),
            visual.formatting.clone(),
            false,
        )
        .form = Form::Hash("style");
        let mut wells: BTreeMap<&str, (Vec<String>, Vec<String>)> = BTreeMap::new();
        for reference in visual.wells() {
            let (names, meanings) = wells.entry(&reference.detail).or_default();
            let aggregation = reference
                .aggregation
                .map(|how| format!("{} of ", how.label()))
                .unwrap_or_default();
            let name = reference.field.to_string();
            let level = reference.field.level.as_deref().unwrap_or_default();
            meanings.push(format!(
                "{aggregation}{}{level}",
                self.mean(self.resolve(id.page.report, &reference.field), &name)
            ));
            names.push(aggregation + &name);
        }
        for (well, (names, meanings)) in wells {
            self.add(
                &format!("Fields in {well}"),
                names.join(", "),
                meanings.join(", "),
                true,
            );
        }
        self.filters(id.page.report, &visual.filters, true);
    }

    fn resolve(&self, report: ReportId, field: &Field) -> Option<Object> {
        let Version { workspace, lineage } = self.version;
        crate::lineage::report::Resolver::of_report(workspace, &lineage.names, report)
            .resolve(field)
            .object()
    }

    /// Empty cards filter nothing, and Desktop adds and drops them at will.
    fn filters(&mut self, report: ReportId, filters: &[Filter], alters: bool) {
        let mut conditions: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (filter, condition) in filters
            .iter()
            .filter_map(|filter| Some((filter, filter.condition.as_ref()?)))
        {
            let what = if filter.kind == FilterKind::Selection {
                "Selection"
            } else {
                "Filter"
            };
            let name = match &filter.subject {
                Some(field) => {
                    format!(
                        "{what} on {}",
                        self.mean(self.resolve(report, field), &field.to_string())
                    )
                }
                None => what.to_owned(),
            };
            conditions.entry(name).or_default().push(condition.clone());
        }
        for (name, conditions) in conditions {
            let value = sorted(conditions);
            self.add(&name, value.clone(), value, alters).form = Form::Hash("condition");
        }
    }
}
