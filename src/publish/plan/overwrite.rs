//! The step that replaces a published version.

use super::{PlanRow, PlanStep, Planner, pages};
use crate::config::Question;
use crate::diff::{Baseline, Version};
use crate::model::{Object, Table};
use crate::publish::republish::{Fate, fates};
use crate::service::facts::FACTS;

const COLUMNS: [&str; 3] = ["Thing", "What happens", "Detail"];
const REPLACES: &str = "The published items of the same name are replaced.";

impl Planner<'_> {
    pub(super) fn overwrite(self) -> PlanStep {
        let checks = [
            "republish-breaks-fields",
            "republish-mode-change",
            "republish-new-source",
            "republish-changes-roles",
            "republish-wipes-partitions",
        ];
        let step = PlanStep::new("Overwrite", &checks, &[pages::PUBLISH, pages::HISTORY]);
        if self.baseline.is_none() && self.profile().overwrite == Some(false) {
            return step.skip("This is a first publish, so nothing is replaced.");
        }

        let history = format!(
            "The service keeps {} versions of a model for {} days, and only once it has been \
             opened for editing on the web.",
            FACTS.history_versions.value, FACTS.history_days.value
        );
        let step = step.fact_if(!self.workspace.models.is_empty(), history);
        match self.baseline {
            Some(baseline) => self.overwrite_of_baseline(step, baseline),
            None => self.overwrite_in_general(step),
        }
    }

    fn overwrite_of_baseline(self, step: PlanStep, baseline: &Baseline) -> PlanStep {
        let new = Version {
            workspace: self.workspace,
            lineage: self.lineage,
        };
        let entries = fates(baseline, new);

        let refusal = entries.iter().find(|entry| entry.fate == Fate::Refused);
        let rows = entries
            .iter()
            .map(|entry| fate_row(entry.fate, entry.what, &entry.detail));
        step.answer(refusal.map_or(REPLACES, |entry| &entry.detail))
            .table("Against the published version", &COLUMNS, rows)
    }

    fn overwrite_in_general(self, step: PlanStep) -> PlanStep {
        let answer = if self.profile().overwrite.is_some() {
            REPLACES
        } else {
            "If the workspace has items of the same name, they are replaced."
        };

        let rows = USUAL_FATES.iter().filter_map(|usual| {
            let detail = self.about((usual.affected)(self), usual.detail)?;
            Some(fate_row(usual.fate, usual.what, &detail))
        });
        step.answer(answer)
            .fact("Add the published version to see what changes and what breaks.")
            .table("What an overwrite does", &COLUMNS, rows)
            .asks(&[Question::Overwrite])
    }

    fn tables_where(self, is_wanted: fn(&Table) -> bool) -> Vec<Object> {
        let wanted = self.tables().filter(|(_, table)| is_wanted(table));
        objects(wanted.map(|(id, _)| id))
    }
}

/// What any overwrite does to one kind of thing.
struct UsualFate {
    what: &'static str,
    fate: Fate,
    detail: &'static str,
    /// The objects of the open files that it applies to. Without any it is not listed.
    affected: fn(Planner) -> Vec<Object>,
}

const USUAL_FATES: &[UsualFate] = &[
    UsualFate {
        what: "Model",
        fate: Fate::Replaced,
        detail: "Its definition and any imported rows become the file's, even if those are older.",
        affected: |planner| objects(planner.models()),
    },
    UsualFate {
        what: "Report",
        fate: Fate::Replaced,
        detail: "Edits made in the service are lost.",
        affected: |planner| objects(planner.workspace.reports().map(|(id, _)| id)),
    },
    UsualFate {
        what: "Parameter values",
        fate: Fate::Reset,
        detail: "The file's values go up.",
        affected: |planner| objects(planner.parameters()),
    },
    UsualFate {
        what: "Incremental partitions",
        fate: Fate::Reset,
        detail: "They are removed, with their history.",
        affected: |planner| planner.tables_where(|table| table.refresh_policy.is_some()),
    },
    UsualFate {
        what: "Other reports",
        fate: Fate::Kept,
        detail: "They read the new model at once, and break if a field that they use is gone.",
        affected: |planner| objects(planner.models()),
    },
    UsualFate {
        what: "Refresh schedule",
        fate: Fate::Kept,
        detail: "If there is one, a refresh starts at once.",
        affected: |planner| planner.tables_where(Table::is_cached),
    },
    UsualFate {
        what: "Role members",
        fate: Fate::Kept,
        detail: "They should stay while a role keeps its name. Check afterwards.",
        affected: |planner| objects(planner.roles()),
    },
];

fn objects<T: Into<Object>>(ids: impl IntoIterator<Item = T>) -> Vec<Object> {
    ids.into_iter().map(Into::into).collect()
}

fn fate_row(fate: Fate, what: &str, detail: &str) -> PlanRow {
    let fate = match fate {
        Fate::Refused => "Refused",
        Fate::Replaced => "Replaced",
        Fate::Reset => "Reset",
        Fate::Kept => "Kept",
    };
    PlanRow::plain([what, fate, detail])
}
