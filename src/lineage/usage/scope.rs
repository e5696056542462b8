//! How much of a model's use can be seen.

use std::collections::BTreeSet;

use crate::lineage::Lineage;
use crate::model::{GapScope, InputId, ModelId, Object};
use crate::text::{count, list};
use crate::workspace::Workspace;

/// How many reports a sentence names.
const MOST_REPORTS: usize = 3;

pub(super) struct Sight {
    /// A report reads the model, itself or through a composite model.
    pub has_report: bool,
    /// A gap could hide a use of anything.
    unread: bool,
    /// A gap could hide a query's use of another, or of its columns.
    unread_queries: bool,
}

impl Sight {
    pub fn of(workspace: &Workspace, lineage: &Lineage, model: ModelId) -> Self {
        let readers = lineage.readers_of(model);
        let units = || readers.iter().map(|reader| workspace.unit_of(*reader));
        let mut sight = Self {
            has_report: units().any(|unit| !unit.reports.is_empty()),
            unread: lineage.gaps_by_input.has_unopened_file,
            unread_queries: false,
        };

        let mut reports: Vec<_> = units()
            .flat_map(|unit| unit.reports.iter().copied())
            .collect();
        let mut gaps: Vec<_> = units()
            .flat_map(|unit| lineage.gaps_by_input.of_unit(workspace, unit))
            .collect();
        for &report in readers
            .iter()
            .flat_map(|reader| lineage.possible_pairs.reports_of(*reader))
        {
            reports.push(report);
            gaps.extend(
                lineage
                    .gaps_by_input
                    .of_input(InputId(workspace[report].input)),
            );
        }

        sight.unread |= readers.iter().any(|reader| workspace[*reader].partial);
        sight.unread |= reports.iter().any(|report| workspace[*report].partial);
        for gap in gaps {
            match gap.scope {
                GapScope::Input | GapScope::Model | GapScope::Report | GapScope::Dax => {
                    sight.unread = true
                }
                GapScope::Query => sight.unread_queries = true,
                GapScope::Data | GapScope::Other => {}
            }
        }
        sight
    }

    /// Whether a use of the object could be out of sight.
    pub fn may_miss(&self, object: Object) -> bool {
        let queries_read_it = matches!(
            object,
            Object::Query(_) | Object::Table(_) | Object::Column(_)
        );
        !self.has_report || self.unread || (self.unread_queries && queries_read_it)
    }

    /// Why a use could be out of sight, as a sentence.
    pub fn doubt(&self) -> Option<&'static str> {
        match self {
            Self {
                has_report: false, ..
            } => Some("No report on this model is open, so its use cannot be judged."),
            Self { unread: true, .. } => {
                Some("Part of the files could not be read, and that part could hold a use.")
            }
            Self {
                unread_queries: true,
                ..
            } => Some(
                "Some queries could not be read, and they could use a query, a table or a column.",
            ),
            _ => None,
        }
    }
}

/// Whether a report that has no model was read only in part.
pub(super) fn lacks_part(workspace: &Workspace, object: Object) -> bool {
    object
        .report()
        .is_some_and(|report| workspace[report].partial)
}

impl Lineage {
    /// What the verdicts on a model rest on, as sentences.
    pub fn scope(&self, workspace: &Workspace, model: ModelId) -> String {
        let readers = self.readers_of(model);
        let paired: Vec<_> = readers
            .iter()
            .flat_map(|reader| workspace.reports_of(*reader))
            .map(|(_, report)| &report.name)
            .collect();
        let unpaired: BTreeSet<_> = readers
            .iter()
            .flat_map(|reader| self.possible_pairs.reports_of(*reader))
            .collect();

        let mut sentences = Vec::new();
        if !paired.is_empty() {
            sentences.push(format!(
                "This covers {} ({}). Other reports, Excel workbooks and models that read {} \
                 cannot be seen.",
                count(paired.len(), "open report"),
                list(&paired, MOST_REPORTS),
                workspace[model].name
            ));
        }
        sentences.extend(self.usages.sights[model.index()].doubt().map(str::to_owned));
        if !unpaired.is_empty() {
            sentences.push(format!(
                "{} may also be read by {} without a model ({}).",
                workspace[model].name,
                count(unpaired.len(), "report"),
                list(
                    unpaired.iter().map(|report| &workspace[**report].name),
                    MOST_REPORTS
                )
            ));
        }
        sentences.join(" ")
    }

    /// The entries of `keep` that name no object.
    pub fn unmatched_keep(&self) -> &[String] {
        &self.usages.unmatched_keep
    }
}
