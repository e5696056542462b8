//! Checks a Power BI file before you publish it.
#![forbid(unsafe_code)]

mod checks;
#[cfg(test)]
mod corpus;
mod derive;
mod diff;
mod error;
#[cfg(test)]
mod fixture;
mod limits;
mod text;

mod config;
mod lineage;
mod model;
mod privacy;
mod publish;
mod read;
mod service;
mod syntax;
mod workspace;

pub use error::{Error, ErrorCode};
