//! Reports, in the legacy Layout format and in PBIR, read into one type.

use crate::model::{Gap, GapScope, ProjectFault, Report, ReportFormat};

/// One decoded file of a PBIR report.
pub(crate) struct PbirFile<'a> {
    /// Relative to `definition/`, with `/`.
    pub path: &'a str,
    /// As gaps and origins name it: its path in the file source, or its name in the package.
    pub display: &'a str,
    pub text: &'a str,
}

/// Reads `Report/Layout`, or the `report.json` of an older project. `file` and `part` name it in gaps.
pub(crate) fn legacy(_text: &str, file: &str, part: &str, gaps: &mut Vec<Gap>) -> Report {
    gaps.push(Gap::new(GapScope::Report, file, part, "Reports cannot be read yet."));
    Report { partial: true, ..Report::default() }
}

/// Reads a `definition` folder. `package` is the file around it, and none for a project.
pub(crate) fn pbir(
    _files: &[PbirFile],
    package: Option<&str>,
    gaps: &mut Vec<Gap>,
    _faults: &mut Vec<ProjectFault>,
) -> Report {
    gaps.push(Gap::new(GapScope::Report, package.unwrap_or_default(), "", "Reports cannot be read yet."));
    Report { format: ReportFormat::Pbir, partial: true, ..Report::default() }
}
