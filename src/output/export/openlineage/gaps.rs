//! Gives each event the gaps that bear on it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::model::{InputId, Object};
use crate::output::GapEntry;
use crate::workspace::Workspace;

/// Only the first event of an input lists more of its gaps than this. Otherwise the export would
/// grow with the product of events and gaps.
const MOST_REPEATED: usize = 10;

pub(super) struct EventGaps {
    /// By the input that they lie in. Under `None` are the gaps that bear on every event: those of
    /// the baseline, and those of a file that has no event of its own.
    by_input: HashMap<Option<InputId>, Vec<GapEntry>>,
    /// The inputs whose gaps an event has listed in full.
    listed: HashSet<Option<InputId>>,
}

impl EventGaps {
    /// `subjects` are the tables and reports that have an event.
    pub fn new(analysis: &Analysis, subjects: impl Iterator<Item = Object>) -> Self {
        let workspace = &analysis.workspace;
        let with_events: HashSet<_> = subjects
            .filter_map(|object| workspace.input_of(object))
            .collect();
        // The gaps of the open files come first. Later ones may number the baseline's inputs.
        let own_gaps = workspace.gaps.len() + analysis.lineage.gaps.len();

        let mut by_input: HashMap<_, Vec<_>> = HashMap::default();
        for (position, gap) in analysis.context().all_gaps().enumerate() {
            let input = match gap.input.map(InputId) {
                Some(input) if position < own_gaps && with_events.contains(&input) => Some(input),
                _ => None,
            };
            by_input.entry(input).or_default().push(GapEntry::new(gap));
        }

        Self {
            by_input,
            listed: HashSet::default(),
        }
    }

    /// The gaps of an object's file and of the model behind it, with their `total` number.
    pub fn list_for(&mut self, workspace: &Workspace, object: Object) -> Value {
        let model = workspace.model_behind(object);
        let input_of_model = model.and_then(|model| workspace.input_of(model.into()));

        let mut gaps = Vec::new();
        let mut total = 0;
        for input in BTreeSet::from([None, input_of_model, workspace.input_of(object)]) {
            let Some(all) = self.by_input.get(&input) else {
                continue;
            };
            let is_first_event = self.listed.insert(input);
            let most = if is_first_event {
                usize::MAX
            } else {
                MOST_REPEATED
            };
            gaps.extend(all.iter().take(most));
            total += all.len();
        }
        json!({ "gaps": gaps, "total": total })
    }
}
