//! The result of `plan`.

use super::{GapEntry, SCHEMA_VERSION};
use crate::analysis::Analysis;
use crate::checks::Verdict;
use crate::derive::{apply, json_output};
use crate::publish::plan::{Planner, PublishPlan};

/// What Publish will do, and what is left to do afterwards.
#[apply(json_output)]
pub(crate) struct PlanDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    pub verdict: Verdict,
    /// The verdict as a sentence.
    pub headline: String,
    pub gaps: Vec<GapEntry>,
    #[serde(flatten)]
    pub plan: PublishPlan,
}

impl Analysis {
    pub(crate) fn plan(&self) -> PlanDocument {
        let cx = self.context();
        PlanDocument {
            schema_version: SCHEMA_VERSION,
            verdict: self.verdict(),
            headline: self.headline(),
            gaps: self.gap_entries(),
            plan: Planner {
                workspace: cx.workspace,
                lineage: cx.lineage,
                config: cx.config,
                baseline: cx.baseline,
                pipeline: cx.pipeline,
            }
            .plan(),
        }
    }
}
