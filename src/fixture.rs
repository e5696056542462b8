//! Small workspaces for tests, and a way to run one check on them.

use crate::checks::{self, Check, Context, Severity};
use crate::config::Config;
use crate::diff::{Baseline, Version};
use crate::lineage::Lineage;
use crate::model::{
    Column, ColumnKind, Connection, DataType, Field, FieldKind, FieldName, Input, Measure, Model,
    Page, Partition, PartitionSource, Place, Reference, ReferenceClass, Relationship, Report, Role,
    SharedQuery, StorageMode, Table, TablePermission, Visual,
};
use crate::privacy::values::ValueScan;
use crate::publish::stage::Pipeline;
use crate::read::Contents;
use crate::service::facts::Date;
use crate::workspace::Workspace;

/// One file with a model and a report. Fields are written `Table[Field]`; naming a table or field adds it.
#[derive(Debug, Clone)]
pub(crate) struct Fixture {
    pub contents: Contents,
    config: String,
    today: &'static str,
    baseline: Option<Box<Fixture>>,
    scan: Option<ValueScan>,
}

/// A finding, as a test sees it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Found {
    pub severity: Severity,
    /// The label of its subject. Empty if it has none.
    pub subject: String,
    pub message: String,
}

pub(crate) fn field(name: &str) -> FieldName {
    let (table, name) = name
        .strip_suffix(']')
        .and_then(|name| name.split_once('['))
        .expect("Table[Field]");
    FieldName::new(table, name)
}

/// The item that `is` accepts, after adding `new` if there is none.
fn find_or_add<T>(items: &mut Vec<T>, is: impl Fn(&T) -> bool, new: T) -> &mut T {
    match items.iter().position(is) {
        Some(index) => &mut items[index],
        None => items.push_mut(new),
    }
}

impl Fixture {
    pub fn new() -> Self {
        let (name, path) = (String::from("Test"), String::from("Test.pbix"));
        let pages = vec![Page {
            name: "main".into(),
            display_name: "Main".into(),
            ..Page::default()
        }];
        let connection = Connection::Local(path.clone());
        let contents = Contents {
            inputs: vec![Input {
                name: path.clone(),
                path: path.clone(),
                ..Input::default()
            }],
            models: vec![Model {
                name: name.clone(),
                path: path.clone(),
                ..Model::default()
            }],
            reports: vec![Report {
                name,
                path,
                connection,
                pages,
                ..Report::default()
            }],
            ..Contents::default()
        };
        Self {
            contents,
            config: String::new(),
            today: "2026-12-25",
            baseline: None,
            scan: None,
        }
    }

    pub fn edit(mut self, edit: impl FnOnce(&mut Contents)) -> Self {
        edit(&mut self.contents);
        self
    }

    pub fn edit_model(self, edit: impl FnOnce(&mut Model)) -> Self {
        self.edit(|contents| edit(&mut contents.models[0]))
    }

    /// A new table is an Import table with an empty query.
    pub fn edit_table(self, name: &str, edit: impl FnOnce(&mut Table)) -> Self {
        let source = PartitionSource::M("#table({}, {})".into());
        let partitions = vec![Partition {
            name: name.into(),
            source,
            ..Partition::default()
        }];
        let new = Table {
            name: name.into(),
            partitions,
            ..Table::default()
        };
        self.edit_model(|model| {
            edit(find_or_add(
                &mut model.tables,
                |table| table.name == name,
                new,
            ))
        })
    }

    /// A new column is a text column that its query loads under the same name.
    pub fn edit_column(self, column: &str, edit: impl FnOnce(&mut Column)) -> Self {
        let FieldName { table, name } = field(column);
        let new = Column {
            name: name.clone(),
            source_column: name.clone(),
            data_type: DataType::String,
            ..Column::default()
        };
        self.edit_table(&table, |table| {
            edit(find_or_add(
                &mut table.columns,
                |column| column.name == name,
                new,
            ))
        })
    }

    pub fn edit_measure(self, measure: &str, edit: impl FnOnce(&mut Measure)) -> Self {
        let FieldName { table, name } = field(measure);
        let new = Measure {
            name: name.clone(),
            ..Measure::default()
        };
        self.edit_table(&table, |table| {
            edit(find_or_add(
                &mut table.measures,
                |measure| measure.name == name,
                new,
            ))
        })
    }

    pub fn edit_role(self, name: &str, edit: impl FnOnce(&mut Role)) -> Self {
        let new = Role {
            name: name.into(),
            model_permission: "read".into(),
            ..Role::default()
        };
        self.edit_model(|model| edit(find_or_add(&mut model.roles, |role| role.name == name, new)))
    }

    /// The report added last.
    pub fn edit_report(self, edit: impl FnOnce(&mut Report)) -> Self {
        self.edit(|contents| edit(contents.reports.last_mut().expect("a report")))
    }

    /// The page added last.
    pub fn edit_page(self, edit: impl FnOnce(&mut Page)) -> Self {
        self.edit_report(|report| edit(report.pages.last_mut().expect("a page")))
    }

    /// The visual added last.
    pub fn edit_visual(self, edit: impl FnOnce(&mut Visual)) -> Self {
        self.edit_page(|page| edit(page.visuals.last_mut().expect("a visual")))
    }

    pub fn table(self, name: &str, columns: &[&str]) -> Self {
        let with_table = self.edit_table(name, |_| ());
        columns.iter().fold(with_table, |fixture, column| {
            fixture.edit_column(&format!("{name}[{column}]"), |_| ())
        })
    }

    /// Sets the M that loads a table.
    pub fn query(self, table: &str, m: &str) -> Self {
        self.edit_table(table, |table| {
            table.partitions[0].source = PartitionSource::M(m.into())
        })
    }

    pub fn mode(self, table: &str, mode: StorageMode) -> Self {
        self.edit_table(table, |table| table.partitions[0].mode = mode)
    }

    pub fn shared_query(self, name: &str, m: &str) -> Self {
        let query = SharedQuery {
            name: name.into(),
            expression: m.into(),
            ..SharedQuery::default()
        };
        self.edit_model(|model| model.shared_queries.push(query))
    }

    pub fn measure(self, measure: &str, dax: &str) -> Self {
        self.edit_measure(measure, |measure| measure.expression = dax.into())
    }

    pub fn calculated_column(self, column: &str, dax: &str) -> Self {
        self.edit_column(column, |column| {
            column.kind = ColumnKind::Calculated;
            column.expression = Some(dax.into());
            column.source_column.clear();
        })
    }

    pub fn calculated_table(self, name: &str, dax: &str, columns: &[&str]) -> Self {
        self.table(name, columns).edit_table(name, |table| {
            table.partitions[0].source = PartitionSource::Calculated(dax.into());
            for column in &mut table.columns {
                column.kind = ColumnKind::CalculatedTable;
                column.source_column = format!("[{}]", column.name);
            }
        })
    }

    /// An active many-to-one relationship.
    pub fn relationship(self, many: &str, one: &str) -> Self {
        self.relationship_with(many, one, |_| ())
    }

    pub fn relationship_with(
        self,
        many: &str,
        one: &str,
        edit: impl FnOnce(&mut Relationship),
    ) -> Self {
        let mut new = Relationship {
            name: format!("{many}-{one}"),
            from: field(many),
            to: field(one),
            ..Relationship::default()
        };
        edit(&mut new);
        self.edit_column(many, |_| ())
            .edit_column(one, |_| ())
            .edit_model(|model| model.relationships.push(new))
    }

    /// Adds a row filter to a role.
    pub fn role(self, name: &str, table: &str, filter: &str) -> Self {
        let permission = TablePermission {
            table: table.into(),
            filter: Some(filter.into()),
            ..TablePermission::default()
        };
        self.edit_role(name, |role| role.permissions.push(permission))
    }

    pub fn page(self, name: &str) -> Self {
        self.edit_report(|report| {
            report.pages.push(Page {
                name: name.into(),
                display_name: name.into(),
                ..Page::default()
            })
        })
    }

    /// Adds a report that reads the same model, with one page.
    pub fn report(self, name: &str) -> Self {
        let connection = Connection::Local(self.contents.models[0].path.clone());
        let report = Report {
            name: name.into(),
            path: name.into(),
            connection,
            ..Report::default()
        };
        self.edit(|contents| contents.reports.push(report))
            .page("Main")
    }

    pub fn without_report(self) -> Self {
        self.edit(|contents| contents.reports.clear())
    }

    /// Adds a visual titled V1, V2 and so on. A field is a measure if the model has one of that name by now.
    pub fn visual(self, visual_type: &str, fields: &[&str]) -> Self {
        let references = fields
            .iter()
            .map(|name| self.reference(name, ReferenceClass::Live, Place::Well))
            .collect();
        self.edit_page(|page| {
            let name = format!("V{}", page.visuals.len() + 1);
            page.visuals.push(Visual {
                title: name.clone(),
                name,
                visual_type: visual_type.into(),
                references,
                ..Visual::default()
            });
        })
    }

    pub fn card(self, field: &str) -> Self {
        self.visual("card", &[field])
    }

    pub fn reference(&self, name: &str, class: ReferenceClass, place: Place) -> Reference {
        let FieldName { table, name } = field(name);
        let mut measures = self
            .contents
            .models
            .iter()
            .flat_map(|model| &model.tables)
            .flat_map(|table| &table.measures);
        let kind = if measures.any(|measure| measure.name == name) {
            FieldKind::Measure
        } else {
            FieldKind::Column
        };
        Reference {
            field: Field {
                kind,
                table,
                name,
                ..Field::default()
            },
            class,
            place,
            ..Reference::default()
        }
    }

    /// Adds text to the `preflight.toml`.
    pub fn config(mut self, toml: &str) -> Self {
        self.config = format!("{}\n{toml}", self.config);
        self
    }

    /// Sets the `[profile]`, as lines of TOML.
    pub fn profile(self, answers: &str) -> Self {
        self.config(&format!("[profile]\n{answers}"))
    }

    pub fn today(self, today: &'static str) -> Self {
        Self { today, ..self }
    }

    pub fn baseline(self, published: Self) -> Self {
        Self {
            baseline: Some(Box::new(published)),
            ..self
        }
    }

    pub fn scan(self, scan: ValueScan) -> Self {
        Self {
            scan: Some(scan),
            ..self
        }
    }

    /// Masks, pairs and traces, as opening a file does.
    pub fn build(&self) -> (Workspace, Lineage) {
        let mut contents = self.contents.clone();
        crate::privacy::mask(&mut contents);
        let workspace = Workspace::new(contents, &[]);
        let keep: Vec<_> = self
            .parsed_config()
            .keep
            .into_iter()
            .map(|keep| keep.object)
            .collect();
        let lineage = Lineage::new(&workspace, &keep);
        (workspace, lineage)
    }

    fn parsed_config(&self) -> Config {
        Config::parse(&self.config, &checks::ids()).expect("a valid configuration")
    }

    pub fn with_context<T>(&self, read: impl FnOnce(&Context) -> T) -> T {
        let (workspace, lineage) = self.build();
        let baseline = self.baseline.as_ref().map(|published| {
            let (old_workspace, old_lineage) = published.build();
            Baseline::new(
                old_workspace,
                old_lineage,
                Version {
                    workspace: &workspace,
                    lineage: &lineage,
                },
            )
        });
        let scans: Vec<_> = self.scan.iter().cloned().map(Some).collect();
        let (config, today) = (
            self.parsed_config(),
            self.today.parse::<Date>().expect("a date"),
        );
        read(&Context {
            workspace: &workspace,
            lineage: &lineage,
            config: &config,
            pipeline: &Pipeline::rehearse(&workspace, &lineage, &config),
            today,
            baseline: baseline.as_ref(),
            scans: &scans,
        })
    }

    /// What one check finds, the gravest first.
    pub fn findings(&self, check: &'static Check) -> Vec<Found> {
        self.with_context(|cx| {
            let found = |finding: checks::Finding| Found {
                severity: finding.severity,
                subject: finding
                    .subject()
                    .map(|subject| cx.label(subject))
                    .unwrap_or_default(),
                message: finding.message,
            };
            checks::run(cx, [check].into_iter())
                .findings
                .into_iter()
                .map(found)
                .collect()
        })
    }

    /// Why the check is listed as not checked, if it is.
    pub fn not_checked(&self, check: &'static Check) -> Option<String> {
        self.with_context(|cx| {
            checks::run(cx, [check].into_iter())
                .not_checked
                .pop()
                .map(|(_, skipped)| skipped.reason)
        })
    }

    /// Asserts the labels of the subjects of the check's findings. A visual is "V1 on page Main".
    #[track_caller]
    pub fn assert_subjects(&self, check: &'static Check, subjects: &[&str]) {
        let found = self.findings(check);
        assert_eq!(
            found
                .iter()
                .map(|found| found.subject.as_str())
                .collect::<Vec<_>>(),
            subjects,
            "{found:#?}"
        );
    }

    /// Asserts that the check gives one finding, of that severity, with those words in its message.
    #[track_caller]
    pub fn assert_fires(&self, check: &'static Check, severity: Severity, words: &str) {
        let found = self.findings(check);
        let as_expected =
            matches!(&found[..], [one] if one.severity == severity && one.message.contains(words));
        assert!(
            as_expected,
            "expected one {severity:?} with {words:?}, found {found:#?}"
        );
    }

    /// Asserts that the check has the inputs that it needs, and finds nothing.
    #[track_caller]
    pub fn assert_silent(&self, check: &'static Check) {
        self.with_context(|cx| {
            assert_eq!(check.needs.iter().find_map(|need| need.lacking(cx)), None)
        });
        self.assert_subjects(check, &[]);
    }
}
