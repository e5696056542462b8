//! The slices behind the Lineage, Impact, Model, Report and Security views.
