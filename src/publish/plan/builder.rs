//! Builds the steps and rows of the plan.

use super::pages::{self, DocsPage};
use super::{PlanLink, PlanRow, PlanStep, PlanTable};
use crate::config::Question;
use crate::service::facts::Fact;

/// The cell for a figure that the files do not give.
pub(super) const NOT_KNOWN: &str = "not known";

impl PlanRow {
    /// A row that names no object.
    pub(super) fn plain(cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            object: None,
            cells: cells.into_iter().map(Into::into).collect(),
        }
    }
}

impl PlanStep {
    pub(super) fn new(title: &'static str, checks: &[&'static str], pages: &[DocsPage]) -> Self {
        Self {
            title,
            applies: true,
            checks: checks.to_vec(),
            sources: pages::links(pages),
            ..Self::default()
        }
    }

    pub(super) fn answer(self, answer: impl Into<String>) -> Self {
        Self {
            answer: answer.into(),
            ..self
        }
    }

    /// The answer of a step that has nothing to do.
    pub(super) fn skip(self, answer: impl Into<String>) -> Self {
        Self {
            applies: false,
            ..self.answer(answer)
        }
    }

    pub(super) fn fact(self, fact: impl Into<String>) -> Self {
        self.facts([fact.into()])
    }

    pub(super) fn fact_if(self, applies: bool, fact: impl Into<String>) -> Self {
        if applies { self.fact(fact) } else { self }
    }

    pub(super) fn facts(mut self, facts: impl IntoIterator<Item = String>) -> Self {
        self.facts.extend(facts);
        self
    }

    /// Adds a table, unless it has no rows.
    pub(super) fn table(
        mut self,
        title: impl Into<String>,
        columns: &[&'static str],
        rows: impl IntoIterator<Item = PlanRow>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.tables.push(PlanTable {
                title: title.into(),
                columns: columns.to_vec(),
                rows,
            });
        }
        self
    }

    /// Links the page that a figure comes from.
    pub(super) fn cites(mut self, title: &'static str, fact: &Fact) -> Self {
        self.sources.push(PlanLink {
            title,
            url: fact.url(),
        });
        self
    }

    /// Names the questions that bear on it. Those that the profile answers are dropped at the end.
    pub(super) fn asks(mut self, questions: &[Question]) -> Self {
        self.questions.extend(questions);
        self
    }

    pub(super) fn asks_if(self, applies: bool, questions: &[Question]) -> Self {
        if applies { self.asks(questions) } else { self }
    }
}
