//! Facts about the Power BI service, kept as data with their sources. Nothing here knows of a file.

pub(crate) mod connectors;
pub(crate) mod facts;
