//! Each command, from its arguments and a file source to text and an exit code. It does no I/O of its own, so the
//! native program and `npx pbix-preflight` share it.

mod args;
mod check;
mod inputs;
mod query;

use std::io;

use clap::Parser;

use crate::error::{Error, ErrorCode, Result};
use crate::output::{Checked, escape};
use crate::read::FileSource;
use args::{Arguments, Command};
use inputs::Inputs;

/// What a command needs of the machine that it runs on.
pub(crate) trait Host: FileSource {
    /// Whether `\` separates folders here.
    fn is_windows(&self) -> bool;

    /// The absolute path with no links, separated by `/`.
    fn canonical(&self, path: &str) -> io::Result<String>;

    /// Writes a whole file, or leaves the old one as it was.
    fn save(&self, path: &str, text: &str) -> io::Result<()>;

    /// Whether results go to a terminal that shows colour.
    fn colour(&self) -> bool;

    /// Checks each path, and gives the results in the same order.
    fn each(&self, paths: &[String], check: &(dyn Fn(&str) -> Checked + Sync)) -> Vec<Checked> {
        paths.iter().map(|path| check(path)).collect()
    }
}

/// The exit codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    Findings = 1,
    Failed = 2,
    Incomplete = 3,
}

pub(crate) struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub exit: Exit,
}

/// What a command gives, before it is printed or saved.
struct Answer {
    text: String,
    exit: Exit,
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        Self {
            text,
            exit: Exit::Done,
        }
    }
}

/// Runs one command line, given without the program's name.
pub(crate) fn run(host: &dyn Host, args: Vec<String>) -> Printed {
    let done = |stdout, exit| Printed {
        stdout,
        stderr: String::new(),
        exit,
    };
    let failed = |stderr| Printed {
        stdout: String::new(),
        stderr,
        exit: Exit::Failed,
    };
    match Arguments::try_parse_from(std::iter::once("pbix-preflight".to_owned()).chain(args)) {
        Err(usage) if usage.use_stderr() => failed(usage.to_string()),
        Err(help) => done(help.to_string(), Exit::Done),
        Ok(arguments) => match answer(host, &arguments) {
            Ok(Answer { text, exit }) => done(text, exit),
            Err(error) => failed(format!(
                "error: {}\n",
                escape::terminal_lines(&error.to_string())
            )),
        },
    }
}

fn answer(host: &dyn Host, arguments: &Arguments) -> Result<Answer> {
    let inputs = Inputs::new(host, &arguments.common);
    let colour = host.colour() && arguments.common.output.is_none();
    let answer = match &arguments.command {
        Command::Check(args) => check::run(&inputs, args, colour)?,
        Command::Inspect(args) => query::inspect(&inputs, args)?.into(),
        Command::Impact(args) => query::impact(&inputs, args, colour)?.into(),
        Command::Unused(args) => query::unused(&inputs, args, colour)?.into(),
        Command::Diff(args) => query::diff(&inputs, args, colour)?.into(),
        Command::Export(args) => query::export(&inputs, args)?.into(),
        Command::Plan(args) => query::plan(&inputs, args, colour)?.into(),
        Command::Explain(args) => query::explain(args, colour)?.into(),
    };
    let Some(output) = &arguments.common.output else {
        return Ok(answer);
    };
    if inputs.was_read(output) {
        return Err(usage(
            "It is one of the inputs, which are never written. Choose another --output.",
        )
        .in_file(output));
    }
    if inputs.is_power_bi_file(output) {
        return Err(usage(
            "It is a Power BI file, which is never written. Choose another --output.",
        )
        .in_file(output));
    }
    let unwritten = |error| {
        format!(
            "It cannot be written: {error}. Check the folder, and close any program that has the file open."
        )
    };
    host.save(output, &answer.text)
        .map_err(|error| Error::new(ErrorCode::Io, unwritten(error)).in_file(output))?;
    Ok(Answer {
        text: String::new(),
        ..answer
    })
}

fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Usage, message)
}
