//! Native SQL.
