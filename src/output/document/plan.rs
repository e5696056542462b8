//! The result of `plan`.

use super::{GapEntry, SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::checks::Verdict;
use crate::derive::apply;
use crate::publish::plan::{PlanStep, PlanTodo, Planner, PublishPlan};

/// What Publish will do, and what is left to do afterwards.
#[apply(document)]
pub struct PlanDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    /// Whether the files can be published.
    pub verdict: Verdict,
    /// The verdict as a sentence.
    pub headline: String,
    /// What could not be read, and so may be missing from the plan.
    pub gaps: Vec<GapEntry>,
    /// Every step, whether or not it applies, in the order in which they happen.
    pub steps: Vec<PlanStep>,
    /// What is left to do afterwards.
    pub todos: Vec<PlanTodo>,
}

impl Analysis {
    /// What Publish will do, and what is left to do afterwards: the JSON of `plan`.
    pub fn plan(&self) -> PlanDocument {
        let PublishPlan { steps, todos } = self.publish_plan();
        PlanDocument {
            schema_version: SCHEMA_VERSION,
            verdict: self.verdict(),
            headline: self.headline(),
            gaps: self.gap_entries(),
            steps,
            todos,
        }
    }

    pub(crate) fn publish_plan(&self) -> PublishPlan {
        let cx = self.context();
        let planner = Planner {
            workspace: cx.workspace,
            lineage: cx.lineage,
            config: cx.config,
            baseline: cx.baseline,
            pipeline: cx.pipeline,
        };
        planner.plan()
    }
}
