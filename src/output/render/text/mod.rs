//! Text for a terminal. All of it goes through [`Text`], so nothing from a file can command the terminal.

mod check;
mod diff;
mod explain;
mod objects;
mod plan;

pub(crate) use check::{check, each};
pub(crate) use diff::diff;
pub(crate) use explain::{catalogue, explain};
pub(crate) use objects::{impact, unused};
pub(crate) use plan::plan;

use crate::checks::{Severity, Verdict};
use crate::output::{GapEntry, escape};

/// Whether to use colour.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Paint(pub bool);

#[derive(Clone, Copy)]
enum Tone {
    Plain,
    Strong,
    Faint,
    Bad,
    Caution,
    Good,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Bad,
            Severity::Warning => Self::Caution,
            Severity::Info => Self::Strong,
        }
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Blocked => Self::Bad,
            Verdict::Incomplete | Verdict::Review => Self::Caution,
            Verdict::Ready => Self::Good,
        }
    }
}

struct Text {
    text: String,
    paint: Paint,
}

impl Text {
    fn new(paint: Paint) -> Self {
        Self {
            text: String::new(),
            paint,
        }
    }

    fn line(&mut self, indent: usize, tone: impl Into<Tone>, line: &str) {
        let code = match tone.into() {
            _ if !self.paint.0 => None,
            Tone::Plain => None,
            Tone::Strong => Some("1"),
            Tone::Faint => Some("2"),
            Tone::Bad => Some("1;31"),
            Tone::Caution => Some("1;33"),
            Tone::Good => Some("1;32"),
        };
        let line = escape::terminal(line);
        self.text += &"  ".repeat(indent);
        match code {
            Some(code) => self.text.extend(["\x1b[", code, "m", &line, "\x1b[0m\n"]),
            None => self.text.extend([&line, "\n"]),
        }
    }

    /// A line that starts a part, after an empty one.
    fn heading(&mut self, tone: impl Into<Tone>, line: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line(0, tone, line);
    }

    /// A part that is left out if it has no lines.
    fn section(&mut self, tone: Tone, heading: &str, lines: impl IntoIterator<Item: AsRef<str>>) {
        for (index, line) in lines.into_iter().enumerate() {
            if index == 0 {
                self.heading(tone, heading);
            }
            self.line(1, Tone::Plain, line.as_ref());
        }
    }

    fn gaps(&mut self, gaps: &[GapEntry]) {
        self.section(
            Tone::Caution,
            "Could not be read, so the rest may be incomplete",
            gaps.iter().map(ToString::to_string),
        );
    }

    fn notes(&mut self, notes: &[String]) {
        self.section(Tone::Strong, "Notes", notes);
    }
}
