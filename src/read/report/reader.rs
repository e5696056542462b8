//! What goes wrong while one report is read, and how much of it is held.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::sync::Arc;

use crate::limits;
use crate::model::{Gap, GapScope, Origin, ProjectFault, Report};
use crate::read::json::{Document, Json, JsonError};
use crate::text::{bytes, count};

/// A file or a package member, as gaps and origins name it.
pub(super) struct Part<'a> {
    file: &'a str,
    member: &'a str,
    /// The path of a project's file. Objects read from a package have no origin.
    path: Option<Arc<str>>,
}

impl<'a> Part<'a> {
    pub fn member(package: &'a str, member: &'a str) -> Self {
        Self {
            file: package,
            member,
            path: None,
        }
    }

    pub fn project_file(path: &'a str) -> Self {
        Self {
            file: path,
            member: "",
            path: Some(path.into()),
        }
    }

    pub fn origin(&self, json: Json) -> Option<Origin> {
        self.path.clone().map(|file| Origin {
            file,
            line: json.line(),
        })
    }

    pub fn origin_at(&self, line: u32) -> Option<Origin> {
        self.path.clone().map(|file| Origin { file, line })
    }

    /// Power BI refuses a project with a malformed file. It may well accept one that is only past our limits.
    pub fn fault(&self, error: &JsonError) -> Option<ProjectFault> {
        Some(ProjectFault {
            origin: self.origin_at(error.line()?)?,
            message: format!("The file {error}."),
        })
    }
}

pub(super) struct Reader {
    gaps: RefCell<Vec<Gap>>,
    unlisted: Cell<usize>,
    /// Bytes left for what is built. Aliases and empty objects let a small text stand for a large report.
    room: Cell<Option<u64>>,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            gaps: RefCell::default(),
            unlisted: Cell::new(0),
            room: Cell::new(Some(limits::REPORT_OBJECT_BYTES)),
        }
    }

    /// Takes room for one more `T` with some text, if there is any.
    pub fn admits<T>(&self, text_bytes: usize) -> bool {
        self.room
            .update(|room| room?.checked_sub(size_of::<T>() as u64 + text_bytes as u64));
        self.room.get().is_some()
    }

    /// Records that `subject` could not be read. `problem` continues the sentence.
    pub fn gap(&self, part: &Part, subject: impl Display, problem: impl Display) {
        self.record(part, || {
            format!(
                "{subject} {problem}. Save the report again in Power BI Desktop, or restore an earlier copy."
            )
        });
    }

    pub fn refuse(&self, part: &Part, subject: impl Display, error: &JsonError) {
        match error.line() {
            Some(_) => self.gap(part, subject, error),
            None => self.record(part, || {
                format!("{subject} {error}. Split or simplify the report.")
            }),
        }
    }

    fn record(&self, part: &Part, reason: impl FnOnce() -> String) {
        let mut gaps = self.gaps.borrow_mut();
        if gaps.len() < limits::LISTED_REPORT_GAPS {
            gaps.push(Gap::new(GapScope::Report, part.file, part.member, reason()));
        } else {
            self.unlisted.update(|unlisted| unlisted + 1);
        }
    }

    /// A member that holds JSON in a string. One that is damaged is a gap, and reads as absent.
    pub fn embedded<'d>(
        &self,
        part: &Part,
        subject: impl Display,
        holder: Json<'d>,
    ) -> Embedded<'d> {
        let Some(text) = holder.str().filter(|text| !text.is_empty()) else {
            return Embedded {
                holder,
                document: None,
            };
        };
        let document = Document::parse(text)
            .map_err(|error| self.refuse(part, subject, &error))
            .ok();
        Embedded { holder, document }
    }

    /// Hands over the gaps. With any, the report is partial.
    pub fn finish(self, part: &Part, report: &mut Report, gaps: &mut Vec<Gap>) {
        let mut found = self.gaps.into_inner();
        let mut add =
            |reason| found.push(Gap::new(GapScope::Report, part.file, part.member, reason));
        if let unlisted @ 1.. = self.unlisted.get() {
            add(format!(
                "{} could not be read either. Restore an earlier copy.",
                count(unlisted, "more part")
            ));
        }
        if self.room.get().is_none() {
            let limit = bytes(limits::REPORT_OBJECT_BYTES);
            add(format!(
                "The report's objects take more memory than the limit of {limit}. Split the report."
            ));
        }
        report.partial |= !found.is_empty();
        gaps.append(&mut found);
    }
}

/// JSON that the legacy format keeps in a string. Other tools write it out in place, which reads the same.
pub(super) struct Embedded<'d> {
    holder: Json<'d>,
    document: Option<Document<'d>>,
}

impl Embedded<'_> {
    pub fn json(&self) -> Json<'_> {
        self.document.as_ref().map_or(self.holder, Document::root)
    }

    /// It was refused, and that is a gap already.
    pub fn is_damaged(&self) -> bool {
        self.document.is_none() && !self.holder.text().is_empty()
    }
}
