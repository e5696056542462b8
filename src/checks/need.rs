//! The inputs that a check declares. What was not read is "not checked", never "passed".

use super::Context;
use crate::model::GapScope;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Model,
    Report,
    /// The meaning of the model's DAX.
    Dax,
    /// The model's Power Query code.
    Queries,
    /// Row counts and sizes, which only stored data gives.
    Sizes,
    /// A scan of stored values.
    Values,
    /// The published version.
    Baseline,
}

impl Need {
    /// Why a check that needs this cannot run at all.
    pub fn lacking(self, cx: &Context) -> Option<&'static str> {
        let ws = cx.workspace;
        let (present, reason) = match self {
            Self::Model | Self::Dax | Self::Queries => (!ws.models.is_empty(), "No model is open."),
            Self::Report => (!ws.reports.is_empty(), "No report is open."),
            Self::Sizes => (
                ws.all_tables().any(|(_, table)| table.bytes().is_some()),
                "The files hold no stored data.",
            ),
            Self::Values if cx.scans.is_empty() => (false, "Stored values were not scanned."),
            Self::Values => (
                cx.scans.iter().any(Option::is_some),
                "The files hold no stored data.",
            ),
            Self::Baseline => (cx.baseline.is_some(), "The published version is not open."),
        };
        (!present).then_some(reason)
    }

    /// Why a check that needs this sees only a part of it.
    pub(super) fn partial(self, cx: &Context, gaps: &[GapScope]) -> Option<&'static str> {
        let (scope, reason) = match self {
            Self::Model if cx.reports_without_model().next().is_some() => {
                return Some("Checked in part: the model of a report is not open.");
            }
            Self::Baseline => {
                let unread = cx
                    .baseline
                    .is_some_and(|baseline| baseline.gaps().next().is_some());
                return unread.then_some(
                    "Checked in part: some of the published version could not be read.",
                );
            }
            Self::Model => (
                GapScope::Model,
                "Checked in part: some of a model could not be read.",
            ),
            Self::Report => (
                GapScope::Report,
                "Checked in part: some of a report could not be read.",
            ),
            Self::Dax => (
                GapScope::Dax,
                "Checked in part: some DAX could not be read.",
            ),
            Self::Queries => (
                GapScope::Query,
                "Checked in part: some queries could not be read.",
            ),
            Self::Sizes | Self::Values => (
                GapScope::Data,
                "Checked in part: some stored data could not be read.",
            ),
        };
        if gaps.contains(&GapScope::Input) {
            return Some("Checked in part: a file could not be opened.");
        }
        gaps.contains(&scope).then_some(reason)
    }
}
