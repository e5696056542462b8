//! The plan as it is printed and drawn. All text is plain text, ready to show.

use crate::config::Question;
use crate::derive::{apply, json_output};
use crate::model::ObjectId;

/// What the service will do with the open files, and what is left to do afterwards.
#[apply(json_output)]
#[derive(Default)]
pub(crate) struct PublishPlan {
    /// Always thirteen, in the order in which they happen.
    pub steps: Vec<PlanStep>,
    /// Only those that apply.
    pub todos: Vec<PlanTodo>,
}

#[apply(json_output)]
#[derive(Default)]
pub(crate) struct PlanStep {
    /// `P1` to `P13`.
    pub id: String,
    pub title: &'static str,
    /// One sentence about these files.
    pub answer: String,
    /// False for a step that has nothing to do for these files, or for this profile.
    pub applies: bool,
    pub facts: Vec<String>,
    pub tables: Vec<PlanTable>,
    /// Unanswered questions of the profile that would make the answer exact.
    pub questions: Vec<Question>,
    /// The ids of the checks whose findings belong to this step.
    pub checks: Vec<&'static str>,
    pub sources: Vec<PlanLink>,
}

#[apply(json_output)]
pub(crate) struct PlanTable {
    pub title: String,
    pub columns: Vec<&'static str>,
    pub rows: Vec<PlanRow>,
}

#[apply(json_output)]
pub(crate) struct PlanRow {
    /// What the first cell names.
    pub object: Option<ObjectId>,
    /// One for each column.
    pub cells: Vec<String>,
}

/// Something that the file cannot do for its author.
#[apply(json_output)]
pub(crate) struct PlanTodo {
    /// `T1` to `T15`.
    pub id: &'static str,
    pub title: &'static str,
    pub detail: String,
    /// The report does not work until it is done.
    pub urgent: bool,
    pub objects: Vec<ObjectId>,
    pub sources: Vec<PlanLink>,
}

/// A page of Microsoft's documentation.
#[apply(json_output)]
pub(crate) struct PlanLink {
    pub title: &'static str,
    pub url: String,
}
