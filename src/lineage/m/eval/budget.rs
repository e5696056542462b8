//! Bounds the work on queries whose values double at each step, or whose functions call each other
//! very often.

use crate::limits::{FOLDED_BYTES, FOLDING_STEPS};

/// Comparing this many names, or parsing this many bytes, counts as one step.
pub(super) const CHEAP_WORK_PER_STEP: usize = 16;

/// What a model may spend for each node of its queries and each of its columns.
const STEPS_PER_NODE: usize = 8;
/// Beyond that, a model may spend as much as this many queries can.
const FULL_QUERIES_PER_MODEL: usize = 2;
/// A model may fold as many bytes as this many texts of the greatest length have.
const FULL_TEXTS_PER_MODEL: usize = 64;

/// What is left to spend. A single pass over each query's own text is free.
pub(super) struct Budget {
    query_steps: usize,
    model_steps: usize,
    text_bytes: usize,
}

impl Budget {
    /// `size` is the number of nodes in the model's queries, and of its columns.
    pub fn for_model(size: usize) -> Self {
        let for_size = size.saturating_mul(STEPS_PER_NODE);
        Self {
            query_steps: FOLDING_STEPS,
            model_steps: for_size.saturating_add(FULL_QUERIES_PER_MODEL * FOLDING_STEPS),
            text_bytes: FULL_TEXTS_PER_MODEL * FOLDED_BYTES,
        }
    }

    /// Renews the allowance of one query. That of the model keeps running down.
    pub fn refill_query(&mut self) {
        self.query_steps = FOLDING_STEPS;
    }

    /// Returns whether anything is left.
    pub fn spend(&mut self, steps: usize) -> bool {
        // A query that is over its own allowance takes no more from the model's.
        let steps = steps.min(self.query_steps);
        self.query_steps -= steps;
        self.model_steps = self.model_steps.saturating_sub(steps);
        self.query_steps > 0 && self.model_steps > 0
    }

    /// As [`Self::spend`], for use with `?`.
    pub fn try_spend(&mut self, steps: usize) -> Option<()> {
        self.spend(steps).then_some(())
    }

    /// The length of the longest text that may still be folded.
    pub fn longest_text(&self) -> usize {
        self.text_bytes.min(FOLDED_BYTES)
    }

    pub fn spend_text(&mut self, bytes: usize) {
        self.text_bytes = self.text_bytes.saturating_sub(bytes);
    }
}
