//! The publish plan: each step of publishing, filled in from the files and the profile.

mod connect;
mod pages;
mod promote;
mod share;
#[cfg(test)]
mod tests;
mod todos;
mod types;
mod upload;

use pages::DocsPage;
pub(crate) use types::*;

use super::routes::{self, Route};
use super::stage::Pipeline;
use crate::config::{Config, Profile, Question};
use crate::diff::Baseline;
use crate::lineage::Lineage;
use crate::model::{
    Connection, GapScope, LiveConnection, Object, ReportId, Role, RoleId, StorageMode, Table,
    TableId,
};
use crate::service::facts::Fact;
use crate::text::list;
use crate::workspace::Workspace;

/// What the plan is made from.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub workspace: &'a Workspace,
    pub lineage: &'a Lineage,
    pub config: &'a Config,
    pub baseline: Option<&'a Baseline>,
    pub pipeline: &'a Pipeline,
}

/// Something that the service must connect to: a source of a loaded table, or a live server.
struct Endpoint {
    object: Object,
    name: String,
    connector: String,
    route: Route,
    tables: Vec<TableId>,
}

impl<'a> Planner<'a> {
    pub fn plan(self) -> PublishPlan {
        let endpoints = self.endpoints();
        let steps = [
            self.package(),
            self.upload(),
            self.model(),
            self.report(),
            self.overwrite(),
            self.register(),
            self.connect(&endpoints),
            self.refresh(&endpoints),
            self.secure(),
            self.label(),
            self.share(),
            self.query(),
            self.promote(),
        ];
        let finish = |(number, mut step): (u32, PlanStep)| {
            step.questions
                .retain(|question| !self.profile().answers(*question));
            PlanStep {
                id: format!("P{number}"),
                ..step
            }
        };
        PublishPlan {
            steps: (1..).zip(steps).map(finish).collect(),
            todos: self.todos(&endpoints),
        }
    }

    fn profile(self) -> &'a Profile {
        &self.config.profile
    }

    fn endpoints(self) -> Vec<Endpoint> {
        let sources = self
            .lineage
            .m
            .sources()
            .filter(|(_, source)| source.is_used())
            .map(|(id, source)| Endpoint {
                object: id.into(),
                name: source.name(),
                connector: source.connector_name().to_owned(),
                route: routes::route(source, self.config),
                tables: source.tables.clone(),
            });
        let servers = self
            .live_reports()
            .filter(|(_, live)| !live.service)
            .map(|(id, live)| Endpoint {
                object: id.into(),
                name: format!("{} / {}", live.server, live.database),
                connector: "Analysis Services (live)".to_owned(),
                route: routes::live_route(live, self.config),
                tables: Vec::new(),
            });
        sources.chain(servers).collect()
    }

    fn live_reports(self) -> impl Iterator<Item = (ReportId, &'a LiveConnection)> {
        self.workspace
            .reports()
            .filter_map(|(id, report)| match &report.connection {
                Connection::Live(live) => Some((id, live)),
                _ => None,
            })
    }

    /// The tables that an author sees.
    fn tables(self) -> impl Iterator<Item = (TableId, &'a Table)> {
        self.workspace
            .all_tables()
            .filter(|(_, table)| !table.is_auto_date())
    }

    fn has_mode(self, mode: StorageMode) -> bool {
        self.tables().any(|(_, table)| {
            table
                .partitions
                .iter()
                .any(|partition| partition.mode == mode)
        })
    }

    fn roles(self) -> impl Iterator<Item = (RoleId, &'a Role)> {
        self.workspace
            .models()
            .flat_map(move |(model, _)| self.workspace.roles(model))
    }

    /// Whether something that bears on models or their queries could not be read, so that "none" would be a guess.
    fn is_partial(self) -> bool {
        let mut gaps = self.workspace.gaps.iter().chain(&self.lineage.gaps);
        gaps.any(|gap| {
            matches!(
                gap.scope,
                GapScope::Input | GapScope::Model | GapScope::Query
            )
        })
    }

    /// The answer of a step that is about a model, when none is open.
    fn without_model(self, elsewhere: &str) -> Option<String> {
        let answer = if self.is_partial() {
            "This is not known, because the model could not be read."
        } else {
            elsewhere
        };
        self.workspace.models.is_empty().then(|| answer.to_owned())
    }

    /// An object's name, with that of its model when several are open.
    fn name(self, object: impl Into<Object>) -> String {
        let object = object.into();
        let label = self.lineage.graph.label(object);
        match object
            .model()
            .filter(|model| self.workspace.models.len() > 1 && object != (*model).into())
        {
            Some(model) => format!("{label} ({})", self.workspace[model].name),
            None => label,
        }
    }

    fn names<T: Into<Object>>(self, objects: impl IntoIterator<Item = T>, most: usize) -> String {
        list(
            objects
                .into_iter()
                .map(|object| self.lineage.graph.label(object)),
            most,
        )
    }

    /// A row whose first cell names `object`.
    fn row<const N: usize>(self, object: impl Into<Object>, cells: [String; N]) -> PlanRow {
        let object = object.into();
        PlanRow {
            object: Some(self.lineage.graph.id(object)),
            cells: [self.name(object)].into_iter().chain(cells).collect(),
        }
    }
}

impl PlanRow {
    fn plain(cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            object: None,
            cells: cells.into_iter().map(Into::into).collect(),
        }
    }
}

impl PlanStep {
    fn new(title: &'static str, checks: &[&'static str], pages: &[DocsPage]) -> Self {
        Self {
            title,
            applies: true,
            checks: checks.to_vec(),
            sources: pages::links(pages),
            ..Self::default()
        }
    }

    fn answer(self, answer: impl Into<String>) -> Self {
        Self {
            answer: answer.into(),
            ..self
        }
    }

    /// The answer of a step that has nothing to do.
    fn skip(self, answer: impl Into<String>) -> Self {
        Self {
            applies: false,
            ..self.answer(answer)
        }
    }

    fn fact(self, fact: impl Into<String>) -> Self {
        self.facts([fact.into()])
    }

    fn fact_if(self, applies: bool, fact: impl Into<String>) -> Self {
        if applies { self.fact(fact) } else { self }
    }

    fn facts(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.facts.extend(facts);
        self
    }

    /// Adds a table, unless it has no rows.
    fn table(
        mut self,
        title: impl Into<String>,
        columns: &[&'static str],
        rows: impl IntoIterator<Item = PlanRow>,
    ) -> Self {
        let table = PlanTable {
            title: title.into(),
            columns: columns.to_vec(),
            rows: rows.into_iter().collect(),
        };
        self.tables
            .extend((!table.rows.is_empty()).then_some(table));
        self
    }

    /// Links the page that a figure comes from.
    fn cites(mut self, title: &'static str, fact: &Fact) -> Self {
        self.sources.push(PlanLink {
            title,
            url: fact.url(),
        });
        self
    }

    /// Those that the profile answers are dropped at the end.
    fn asks(mut self, questions: &[Question]) -> Self {
        self.questions.extend(questions);
        self
    }
}
