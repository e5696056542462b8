//! How much text the inputs of one workspace may unpack between them.

use std::cell::Cell;

use crate::error::{Error, Result};
use crate::{limits, text};

/// The bytes of text that may still be read.
pub(super) struct TextBudget(Cell<u64>);

impl Default for TextBudget {
    fn default() -> Self {
        Self::new(limits::WORKSPACE_TEXT_BYTES)
    }
}

impl TextBudget {
    pub fn new(bytes: u64) -> Self {
        Self(Cell::new(bytes))
    }

    /// Accounts for a part of `size` bytes, before it is unpacked.
    pub fn spend(&self, size: u64) -> Result<()> {
        if size > limits::PART_BYTES {
            return Err(Error::too_large("It", text::bytes(limits::PART_BYTES)));
        }

        let Some(left) = self.0.get().checked_sub(size) else {
            let limit = text::bytes(limits::WORKSPACE_TEXT_BYTES);
            return Err(Error::too_large("The text of all the open files", limit));
        };
        self.0.set(left);
        Ok(())
    }
}
