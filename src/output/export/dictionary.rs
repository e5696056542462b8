//! A data dictionary in Markdown: what each object is, where it comes from and where it is used.

use super::{hedged, labels, source_columns, unread};
use crate::analysis::Analysis;
use crate::model::{
    Column, ColumnId, Expression, ModelId, Object, PartitionSource, ReportId, TableId,
};
use crate::output::escape::{markdown as plain, markdown_code};
use crate::output::json_name;
use crate::text::{bytes, capitalised, count, list};

/// Names shown of one list.
const MOST: usize = 12;

pub(super) fn dictionary(analysis: &Analysis) -> String {
    let ws = &analysis.workspace;
    let names = ws.models.iter().map(|model| &model.name).chain(
        ws.reports
            .iter()
            .filter(|_| ws.models.is_empty())
            .map(|report| &report.name),
    );
    let mut out = Dictionary {
        analysis,
        text: String::new(),
    };
    out.heading(1, &format!("Data dictionary: {}", list(names, 3)));
    out.paragraph(&format!(
        "{} Checked on {}.",
        analysis.headline(),
        analysis.today
    ));
    analysis
        .gap_entries()
        .iter()
        .for_each(|gap| out.paragraph(&unread(gap)));
    out.sources();
    ws.models().for_each(|(model, _)| out.model(model));
    ws.reports().for_each(|(report, _)| out.report(report));
    out.text
}

struct Dictionary<'a> {
    analysis: &'a Analysis,
    text: String,
}

impl Dictionary<'_> {
    fn heading(&mut self, level: usize, title: &str) {
        self.text += &format!("{} {}\n\n", "#".repeat(level), plain(title));
    }

    fn paragraph(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.text += &format!("{}\n\n", plain(text));
        }
    }

    fn code(&mut self, language: &str, expression: &Expression) {
        self.text += &(markdown_code(language, expression.text.trim()) + "\n");
    }

    /// A table, if it has rows.
    fn grid<const N: usize>(
        &mut self,
        heading: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) {
        let rows: String = rows
            .map(|row| format!("| {} |\n", row.map(|cell| plain(&cell)).join(" | ")))
            .collect();
        if !rows.is_empty() {
            self.text += &format!(
                "| {} |\n|{}\n{rows}\n",
                heading.join(" | "),
                " --- |".repeat(N)
            );
        }
    }

    fn usage(&self, object: impl Into<Object>) -> String {
        self.analysis
            .lineage
            .usage(object)
            .map(|usage| usage.label().to_owned())
            .unwrap_or_default()
    }

    fn users(&self, object: impl Into<Object>) -> String {
        let graph = &self.analysis.lineage.graph;
        list(labels(graph, graph.users(object.into())), MOST)
    }

    fn sources(&mut self) {
        let Analysis {
            workspace: ws,
            lineage,
            ..
        } = self.analysis;
        if lineage.m.sources().next().is_none() {
            return;
        }
        self.heading(2, "Sources");
        let rows =
            lineage
                .m
                .sources()
                .zip(self.analysis.source_entries())
                .map(|((_, source), entry)| {
                    let tables = list(source.tables.iter().map(|table| &ws[*table].name), MOST);
                    [
                        entry.location,
                        entry.connector,
                        entry.gateway.label().to_owned(),
                        tables,
                    ]
                });
        self.grid(["Location", "Connector", "Gateway", "Tables"], rows);
    }

    fn model(&mut self, model: ModelId) {
        let Analysis {
            workspace: ws,
            lineage,
            ..
        } = self.analysis;
        self.heading(2, &format!("Model {}", ws[model].name));
        self.paragraph(&ws[model].description);
        self.paragraph(&lineage.scope(ws, model));
        ws.tables(model)
            .filter(|(_, table)| !table.is_auto_date())
            .for_each(|(table, _)| self.table(table));

        let mut relationships = ws
            .relationships(model)
            .filter(|(id, _)| !lineage.joins.is_automatic(*id))
            .peekable();
        if relationships.peek().is_some() {
            self.heading(3, "Relationships");
        }
        let rows = relationships.map(|(_, it)| {
            let active = if it.inactive { "No" } else { "Yes" }.to_owned();
            [
                it.from.to_string(),
                it.to.to_string(),
                capitalised(it.cardinality.label()),
                capitalised(it.cross_filter.label()),
                active,
            ]
        });
        self.grid(
            ["From", "To", "Cardinality", "Filter direction", "Active"],
            rows,
        );
        for (id, function) in ws.functions(model) {
            self.heading(3, &format!("Function {}", function.name));
            self.formula(id.into(), &function.description, &function.expression);
        }
        for role in &ws[model].roles {
            self.heading(3, &format!("Role {}", role.name));
            self.paragraph(&role.description);
            let rows = role.permissions.iter().map(|permission| {
                let filter = permission
                    .filter
                    .as_ref()
                    .map(|filter| filter.text.clone())
                    .unwrap_or_default();
                let hides = if permission.hidden {
                    "The whole table".to_owned()
                } else {
                    list(&permission.hidden_columns, MOST)
                };
                [permission.table.clone(), filter, hides]
            });
            self.grid(["Table", "Row filter", "Hides"], rows);
        }
    }

    fn table(&mut self, id: TableId) {
        let Analysis {
            workspace: ws,
            lineage,
            ..
        } = self.analysis;
        let (table, graph) = (&ws[id], &lineage.graph);
        self.heading(3, &format!("Table {}", table.name));
        self.paragraph(&table.description);
        let facts = [
            table.mode().map(|mode| capitalised(mode.label())),
            table.rows.map(|rows| count(rows as usize, "row")),
            table.bytes().map(bytes),
            table.hidden.then(|| "hidden".to_owned()),
        ];
        self.paragraph(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        for partition in &table.partitions {
            if let PartitionSource::Calculated(dax) = &partition.source {
                self.code("dax", dax);
            }
        }
        let row = |(id, column): (ColumnId, &Column)| {
            let origins = source_columns(graph, id)
                .into_iter()
                .map(|(origin, certain)| hedged(graph.label(origin), certain));
            let from = column
                .expression
                .as_ref()
                .map_or_else(|| list(origins, MOST), |dax| dax.text.clone());
            [
                column.name.clone(),
                json_name(column.data_type),
                from,
                self.usage(id),
                self.users(id),
                column.description.clone(),
            ]
        };
        let rows: Vec<_> = ws.columns(id).map(row).collect();
        self.grid(
            [
                "Column",
                "Type",
                "Comes from",
                "Usage",
                "Used by",
                "Description",
            ],
            rows.into_iter(),
        );
        for (id, measure) in ws.measures(id) {
            self.heading(4, &format!("Measure {}", measure.name));
            self.formula(id.into(), &measure.description, &measure.expression);
        }
        for (id, item) in ws.calculation_items(id) {
            self.heading(4, &format!("Calculation item {}", item.name));
            self.formula(id.into(), &item.description, &item.expression);
        }
    }

    fn formula(&mut self, object: Object, description: &str, expression: &Expression) {
        let graph = &self.analysis.lineage.graph;
        self.paragraph(description);
        self.code("dax", expression);
        let row = [
            self.usage(object),
            list(labels(graph, graph.uses(object)), MOST),
            self.users(object),
        ];
        self.grid(["Usage", "Uses", "Used by"], std::iter::once(row));
    }

    fn report(&mut self, report: ReportId) {
        let Analysis {
            workspace: ws,
            lineage,
            ..
        } = self.analysis;
        self.heading(2, &format!("Report {}", ws[report].name));
        for (id, measure) in ws.report_measures(report) {
            self.heading(3, &format!("Report measure {}", measure.name));
            self.formula(id.into(), "", &measure.expression);
        }
        for (page, found) in ws.pages(report) {
            self.heading(
                3,
                &format!(
                    "Page {}{}",
                    found.display_name,
                    if found.hidden { " (hidden)" } else { "" }
                ),
            );
            let rows = ws
                .visuals(page)
                .filter(|(_, visual)| visual.runs_query())
                .map(|(id, visual)| {
                    let fields = list(visual.wells().map(|well| well.field.to_string()), MOST);
                    let broken = if lineage.fields.is_broken(id) {
                        " (broken)"
                    } else {
                        ""
                    };
                    [visual.caption() + broken, visual.type_name(), fields]
                });
            self.grid(["Visual", "Type", "Fields"], rows);
        }
    }
}
