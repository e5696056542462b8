//! A data dictionary in Markdown: what each object is, where it comes from and where it is used.

use std::collections::BTreeMap;

use super::{hedged, unread};
use crate::analysis::Analysis;
use crate::lineage::{Graph, Lineage};
use crate::model::{
    ColumnId, Expression, ModelId, Object, PageId, PartitionSource, Relationship, ReportId, Role,
    Table, TableId, TablePermission,
};
use crate::output::escape::{markdown as escaped, markdown_code};
use crate::output::json_name;
use crate::text::{bytes, capitalised, count, list};
use crate::workspace::Workspace;

/// How many names one cell lists, and how many the title does.
const MOST_NAMES: usize = 12;
const MOST_NAMES_IN_TITLE: usize = 3;

pub(super) fn dictionary(analysis: &Analysis) -> String {
    let workspace = &analysis.workspace;
    let mut out = Dictionary {
        workspace,
        lineage: &analysis.lineage,
        graph: &analysis.lineage.graph,
        text: String::new(),
    };

    out.heading(1, &format!("Data dictionary: {}", title(workspace)));
    out.paragraph(&format!(
        "{} Checked on {}.",
        analysis.headline(),
        analysis.today
    ));
    for gap in analysis.gap_entries() {
        out.paragraph(&unread(&gap));
    }

    out.sources(analysis);
    for (model, _) in workspace.models() {
        out.model(model);
    }
    for (report, _) in workspace.reports() {
        out.report(report);
    }
    out.text
}

/// The names of the models, or of the reports if no model is open.
fn title(workspace: &Workspace) -> String {
    if workspace.models.is_empty() {
        list(
            workspace.reports.iter().map(|report| &report.name),
            MOST_NAMES_IN_TITLE,
        )
    } else {
        list(
            workspace.models.iter().map(|model| &model.name),
            MOST_NAMES_IN_TITLE,
        )
    }
}

struct Dictionary<'a> {
    workspace: &'a Workspace,
    lineage: &'a Lineage,
    graph: &'a Graph,
    text: String,
}

/// The sections.
impl Dictionary<'_> {
    fn sources(&mut self, analysis: &Analysis) {
        let mut rows = Vec::new();
        for ((_, source), entry) in self.lineage.m.sources().zip(analysis.source_entries()) {
            let tables = source
                .tables
                .iter()
                .map(|table| self.label_with_file(*table));
            let gateway = entry.gateway.label().to_owned();
            rows.push([
                entry.location,
                entry.connector,
                gateway,
                list(tables, MOST_NAMES),
            ]);
        }

        if !rows.is_empty() {
            self.heading(2, "Sources");
            self.grid(["Location", "Connector", "Gateway", "Tables"], rows);
        }
    }

    fn model(&mut self, model: ModelId) {
        let workspace = self.workspace;
        self.heading(2, &format!("Model {}", self.label_with_file(model)));
        self.paragraph(&workspace[model].description);
        self.paragraph(&self.lineage.scope(workspace, model));

        for (id, table) in workspace.tables(model) {
            if !table.is_auto_date() {
                self.table(id);
            }
        }
        self.relationships(model);
        for (id, function) in workspace.functions(model) {
            self.heading(3, &format!("Function {}", function.name));
            self.formula(id.into(), &function.description, &function.expression);
        }
        for role in &workspace[model].roles {
            self.role(role);
        }
    }

    fn table(&mut self, id: TableId) {
        let workspace = self.workspace;
        let table = &workspace[id];
        self.heading(3, &format!("Table {}", self.label_with_file(id)));
        self.paragraph(&table.description);
        self.paragraph(&table_facts(table));
        for partition in &table.partitions {
            if let PartitionSource::Calculated(dax) = &partition.source {
                self.dax(dax);
            }
        }

        let rows = workspace
            .columns(id)
            .map(|(column, _)| self.column_row(column))
            .collect();
        self.grid(
            [
                "Column",
                "Type",
                "Comes from",
                "Usage",
                "Used by",
                "Description",
            ],
            rows,
        );

        for (id, measure) in workspace.measures(id) {
            self.heading(4, &format!("Measure {}", measure.name));
            self.formula(id.into(), &measure.description, &measure.expression);
        }
        for (id, item) in workspace.calculation_items(id) {
            self.heading(4, &format!("Calculation item {}", item.name));
            self.formula(id.into(), &item.description, &item.expression);
        }
    }

    fn column_row(&self, id: ColumnId) -> [String; 6] {
        let column = &self.workspace[id];
        let comes_from = match &column.expression {
            Some(dax) => dax.text.clone(),
            None => {
                let origins = self.graph.source_columns(id).into_iter();
                list(
                    origins.map(|(origin, certain)| hedged(self.graph.label(origin), certain)),
                    MOST_NAMES,
                )
            }
        };
        [
            column.name.clone(),
            json_name(column.data_type),
            comes_from,
            self.usage(id.into()),
            self.names_seen_from(id.into(), self.graph.distinct_users(id.into())),
            column.description.clone(),
        ]
    }

    fn formula(&mut self, object: Object, description: &str, expression: &Expression) {
        self.paragraph(description);
        self.dax(expression);

        let row = [
            self.usage(object),
            self.names_seen_from(object, self.graph.distinct_uses(object)),
            self.names_seen_from(object, self.graph.distinct_users(object)),
        ];
        self.grid(["Usage", "Uses", "Used by"], vec![row]);
    }

    fn relationships(&mut self, model: ModelId) {
        let rows: Vec<_> = self
            .workspace
            .relationships(model)
            .filter(|(id, _)| !self.lineage.joins.is_automatic(*id))
            .map(|(_, relationship)| relationship_row(relationship))
            .collect();
        if !rows.is_empty() {
            self.heading(3, "Relationships");
            self.grid(
                ["From", "To", "Cardinality", "Filter direction", "Active"],
                rows,
            );
        }
    }

    fn role(&mut self, role: &Role) {
        self.heading(3, &format!("Role {}", role.name));
        self.paragraph(&role.description);
        let rows = role.permissions.iter().map(permission_row).collect();
        self.grid(["Table", "Row filter", "Hides"], rows);
    }

    fn report(&mut self, report: ReportId) {
        let workspace = self.workspace;
        self.heading(2, &format!("Report {}", self.label_with_file(report)));
        for (id, measure) in workspace.report_measures(report) {
            self.heading(3, &format!("Report measure {}", measure.name));
            self.formula(id.into(), "", &measure.expression);
        }
        for (page, _) in workspace.pages(report) {
            self.page(page);
        }
    }

    fn page(&mut self, page: PageId) {
        let hidden = if self.workspace[page].hidden {
            " (hidden)"
        } else {
            ""
        };
        self.heading(3, &format!("Page {}{hidden}", self.label_with_file(page)));

        let mut rows = Vec::new();
        for (id, visual) in self.workspace.visuals(page) {
            if visual.runs_query() {
                let broken = if self.lineage.fields.is_broken(id) {
                    " (broken)"
                } else {
                    ""
                };
                let fields = list(
                    visual.wells().map(|well| well.field.to_string()),
                    MOST_NAMES,
                );
                rows.push([visual.caption() + broken, visual.type_name(), fields]);
            }
        }
        self.grid(["Visual", "Type", "Fields"], rows);
    }
}

/// The words for objects.
impl Dictionary<'_> {
    fn usage(&self, object: Object) -> String {
        self.lineage
            .usage(object)
            .map_or("", |usage| usage.label())
            .to_owned()
    }

    /// An object's label, followed by its file if several models are open.
    fn label_with_file(&self, object: impl Into<Object>) -> String {
        let object = object.into();
        match self.graph.file_label(object) {
            Some(file) => format!("{} in {file}", self.graph.label(object)),
            None => self.graph.label(object),
        }
    }

    /// The labels of an object's neighbours. Only those in another file are followed by it.
    fn names_seen_from(&self, object: Object, neighbours: BTreeMap<Object, bool>) -> String {
        let own_file = self.graph.file_label(object);
        let names = neighbours.into_iter().map(|(neighbour, certain)| {
            if self.graph.file_label(neighbour) == own_file {
                hedged(self.graph.label(neighbour), certain)
            } else {
                hedged(self.label_with_file(neighbour), certain)
            }
        });
        list(names, MOST_NAMES)
    }
}

/// The blocks of Markdown.
impl Dictionary<'_> {
    fn heading(&mut self, level: usize, title: &str) {
        self.text += &format!("{} {}\n\n", "#".repeat(level), escaped(title));
    }

    /// A paragraph, unless the text is blank.
    fn paragraph(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.text += &format!("{}\n\n", escaped(text));
        }
    }

    fn dax(&mut self, expression: &Expression) {
        self.text += &markdown_code("dax", expression.text.trim());
        self.text += "\n";
    }

    /// A table, unless it has no rows.
    fn grid<const N: usize>(&mut self, heading: [&str; N], rows: Vec<[String; N]>) {
        if rows.is_empty() {
            return;
        }

        self.text += &format!("| {} |\n|{}\n", heading.join(" | "), " --- |".repeat(N));
        for row in rows {
            self.text += &format!("| {} |\n", row.map(|cell| escaped(&cell)).join(" | "));
        }
        self.text += "\n";
    }
}

/// "Import, 1,200 rows, 1.5 MB, hidden", as far as each is known.
fn table_facts(table: &Table) -> String {
    let facts = [
        table.mode().map(|mode| capitalised(mode.label())),
        table.rows.map(|rows| count(rows as usize, "row")),
        table.bytes().map(bytes),
        table.hidden.then(|| "hidden".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn relationship_row(relationship: &Relationship) -> [String; 5] {
    let active = if relationship.inactive { "No" } else { "Yes" };
    [
        relationship.from.to_string(),
        relationship.to.to_string(),
        capitalised(relationship.cardinality.label()),
        capitalised(relationship.cross_filter.label()),
        active.to_owned(),
    ]
}

fn permission_row(permission: &TablePermission) -> [String; 3] {
    let filter = permission.filter.as_ref().map(|filter| filter.text.clone());
    let hides = if permission.hidden {
        "The whole table".to_owned()
    } else {
        list(&permission.hidden_columns, MOST_NAMES)
    };
    [permission.table.clone(), filter.unwrap_or_default(), hides]
}
