//! Bytes to the types of `model`. Nothing here resolves a name or judges a file.

mod archive;
mod connection;
pub(crate) mod datamodel;
pub(crate) mod encoding;
mod file;
mod folder;
mod json;
mod label;
mod mashup;
mod package;
mod parts;
pub(crate) mod path;
mod progress;
mod project;
mod refusal;
pub(crate) mod report;
mod snapshot;
mod source;
mod store;
mod tabular;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod vpax;
mod xml;

use std::sync::atomic::AtomicU64;

pub(crate) use connection::is_service;
pub(crate) use path::file_name;
pub use progress::{Phase, Progress};
pub(crate) use project::discover;
pub(crate) use snapshot::Snapshot;
pub(crate) use source::Tree;
pub use source::{EntryKind, FileSource, MemoryFiles, ReadSeek};
use store::Store;

use crate::error::{Error, ErrorCode, Result};
use crate::limits;
use crate::model::{Gap, GapScope, Input, InputFormat, Model, Report};

#[derive(Clone, Copy)]
pub(crate) struct ReadOptions<'a> {
    /// Read every model to its end, so that its ZIP checksum is verified.
    pub verify: bool,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// All that some paths hold.
#[derive(Debug, Clone, Default)]
pub(crate) struct Contents {
    pub inputs: Vec<Input>,
    pub models: Vec<Model>,
    pub reports: Vec<Report>,
    pub gaps: Vec<Gap>,
}

impl Contents {
    /// Adds what other paths hold.
    pub fn append(&mut self, other: Self) {
        let shift = self.inputs.len() as u32;
        let gaps = other.gaps.into_iter().map(|gap| Gap {
            input: input_of(&gap, &other.inputs).map(|input| input + shift),
            ..gap
        });
        self.gaps.extend(gaps);

        self.inputs.extend(other.inputs);
        self.models
            .extend(other.models.into_iter().map(|model| Model {
                input: model.input + shift,
                ..model
            }));
        self.reports
            .extend(other.reports.into_iter().map(|report| Report {
                input: report.input + shift,
                ..report
            }));
    }

    /// Adds what one path holds, or the gap that says why it could not be read.
    fn add(&mut self, path: &str, read: Result<Self>) {
        match read {
            Ok(contents) => self.append(contents),
            Err(error) => self
                .gaps
                .push(Gap::new(GapScope::Input, path, "file", error)),
        }
    }

    /// A file that holds a model and nothing else.
    fn of_model(input: Input, model: Model, gaps: Vec<Gap>) -> Self {
        let stem = path::stem(&input.path);
        let project = project::item_name(path::parent(&input.path))
            .filter(|_| stem.eq_ignore_ascii_case("model"));
        let model = Model {
            name: project.unwrap_or(stem).to_owned(),
            path: input.path.clone(),
            ..model
        };
        Self {
            inputs: vec![input],
            models: vec![model],
            reports: Vec::new(),
            gaps,
        }
    }

    /// Whether the file or project folder at `path` has been read already.
    fn holds(&self, path: &str) -> bool {
        self.models.iter().any(|model| model.path == path)
            || self.reports.iter().any(|report| report.path == path)
            || self
                .inputs
                .iter()
                .flat_map(|input| &input.unread_models)
                .any(|unread| unread == path)
    }
}

/// The position among `inputs` of the one that a gap lies in. Readers work on one input at a time
/// and leave that open.
fn input_of(gap: &Gap, inputs: &[Input]) -> Option<u32> {
    if gap.input.is_some() {
        return gap.input;
    }
    let [only] = inputs else { return None };

    // A folder can give one input, and beside it a gap for another file that could not be opened.
    let is_another_file = gap.scope == GapScope::Input && gap.file != only.path;
    if is_another_file { None } else { Some(0) }
}

impl Input {
    fn at(path: &str, format: InputFormat) -> Self {
        Self {
            name: file_name(path).to_owned(),
            path: path.to_owned(),
            format,
            ..Self::default()
        }
    }
}

/// Reads files and folders. A bad one is a gap, unless none can be opened.
pub(crate) fn read(
    files: &dyn FileSource,
    paths: &[String],
    options: ReadOptions,
) -> Result<Contents> {
    let budget = AtomicU64::new(limits::WORKSPACE_TEXT_BYTES);
    let store = Store::new(files, options, &budget);
    let mut contents = Contents::default();
    let mut code = None;
    for path in paths {
        let path = nameable(files, path::tidy(path));
        let read = match files.kind(&path) {
            Err(error) => Err(error.into()),
            Ok(EntryKind::Folder) => project::read_folder(&store, &path, &contents),
            // The settings are often dropped together with the files.
            Ok(_)
                if contents.holds(&path)
                    || (paths.len() > 1 && file_name(&path) == "preflight.toml") =>
            {
                continue;
            }
            Ok(_) => file::read(&store, &path, true, &contents),
        };
        code = code.or(read.as_ref().err().map(Error::code));
        contents.add(&path, read);
    }
    if contents.models.is_empty() && contents.reports.is_empty() {
        return Err(nothing_opened(&contents, code));
    }
    Ok(contents)
}

/// Spells `.` and `..` so that they end in the folder's name, if that makes it a part of a project.
fn nameable(files: &dyn FileSource, path: &str) -> String {
    let name = matches!(file_name(path), "." | "..")
        .then(|| files.folder_name(path))
        .flatten();
    match name.filter(|name| project::item_name(name).is_some()) {
        Some(name) => path::join(&path::join(path, ".."), &name),
        None => path.to_owned(),
    }
}

fn nothing_opened(contents: &Contents, code: Option<ErrorCode>) -> Error {
    const MOST_CAUSES: usize = 5;
    let is_encrypted = contents
        .inputs
        .iter()
        .any(|input| input.format == InputFormat::Encrypted);
    let code = code.unwrap_or(if is_encrypted {
        ErrorCode::Encrypted
    } else {
        ErrorCode::Damaged
    });
    let cause = |gap: &Gap| Error::new(code, &gap.reason).in_file(&gap.file).to_string();
    match contents
        .gaps
        .iter()
        .take(MOST_CAUSES)
        .map(cause)
        .collect::<Vec<_>>()
    {
        causes if causes.is_empty() => Error::new(
            ErrorCode::Empty,
            "Nothing was given to read. Choose a file or a folder.",
        ),
        causes => Error::new(code, causes.join("\n")),
    }
}
