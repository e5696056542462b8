//! The `DataModel`: an Analysis Services backup, its metadata and its stored values.
