//! Runs a command on this machine, and prints its result.

use std::fs;
use std::io::{self, Write};
use std::path::MAIN_SEPARATOR;
use std::process::ExitCode;

use indicatif::ProgressBar;

use super::files::{LocalFiles, native};
use crate::command::{self, Exit, Host};
use crate::output::Checked;
use crate::parallel::{self, STACK_BYTES};

/// The `pbix-preflight` program.
pub fn main() -> ExitCode {
    parallel::turn_on();
    keep_freed_memory();
    if !cfg!(windows) {
        return run();
    }
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run);
    thread.map_or_else(
        |_| run(),
        |thread| thread.join().unwrap_or(ExitCode::from(Exit::Failed as u8)),
    )
}

/// glibc gives a freed block back to the system, unless it has seen a larger one freed. Pages that it keeps serve the
/// next part of the file without a fault each, which saves a twentieth of the time. This block is never touched.
fn keep_freed_memory() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    }
}

fn run() -> ExitCode {
    let args = std::env::args_os()
        .skip(1)
        .map(|arg| arg.to_string_lossy().into_owned());
    let printed = command::run(&LocalFiles, args.collect());
    let (exit, stderr) = match print(&printed.stdout) {
        // A reader that stops early, such as `head`, has what it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => (
            Exit::Failed,
            format!("error: The result cannot be written: {error}.\n"),
        ),
        _ => (printed.exit, printed.stderr),
    };
    // If stderr is closed too, the exit code is all that can be said.
    let _ = io::stderr().write_all(stderr.as_bytes());
    ExitCode::from(exit as u8)
}

fn print(text: &str) -> io::Result<()> {
    let stdout = io::stdout().lock();
    // Old Windows consoles need colour codes translated.
    let mut stdout: Box<dyn Write> = if LocalFiles.colour() {
        Box::new(anstream::AutoStream::auto(stdout))
    } else {
        Box::new(stdout)
    };
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

impl Host for LocalFiles {
    fn is_windows(&self) -> bool {
        cfg!(windows)
    }

    fn canonical(&self, path: &str) -> io::Result<String> {
        Ok(fs::canonicalize(native(path))?
            .to_string_lossy()
            .replace(MAIN_SEPARATOR, "/"))
    }

    fn save(&self, path: &str, text: &str) -> io::Result<()> {
        // A device or a pipe is written to, not replaced.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fs::write(path, text);
        }
        // A link stays a link: it is the file behind it that is replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let mut partial = path.clone().into_os_string();
        partial.push(format!(".{}.partial", std::process::id()));
        let saved = fs::write(&partial, text).and_then(|()| fs::rename(&partial, &path));
        saved.inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    fn colour(&self) -> bool {
        anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
    }

    fn each(&self, paths: &[String], check: &(dyn Fn(&str) -> Checked + Sync)) -> Vec<Checked> {
        // It draws only on a terminal.
        let bar = ProgressBar::new(paths.len() as u64);
        let checked = parallel::map(paths.len() > 1, paths, |path| {
            let checked = check(path);
            bar.inc(1);
            checked
        });
        bar.finish_and_clear();
        checked
    }
}
