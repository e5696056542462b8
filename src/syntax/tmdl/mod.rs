//! TMDL.
