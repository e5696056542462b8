//! DAX.
