//! Power Query M.
