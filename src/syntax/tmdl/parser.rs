//! Lines to a tree of declarations, without recursion.

use std::borrow::Cow;
use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;
use std::str::Lines;

use super::indent::{indent_of, is_blank, level_width, outdent};
use super::names::{take_name, unquote_text};
use super::{Declaration, Document, LineError, Value};
use crate::limits;

pub(crate) const MERGE_CONFLICT: &str = "starts a merge conflict that was never resolved";
const FENCE: &str = "```";

/// Reads at most `budget` declarations. A bad line is an error, and is skipped with the lines under it.
pub(crate) fn parse(text: &str, budget: usize) -> Document<'_> {
    let lines = (1..).zip(text.lines()).peekable();
    let mut parser = Parser {
        lines,
        level: level_width(text),
        open: Vec::new(),
        document: Document::default(),
    };
    let mut description: Option<String> = None;
    while let Some((number, line)) = parser.lines.next() {
        let content = line.trim_ascii();
        if let Some(words) = content.strip_prefix("///") {
            let description = match &mut description {
                Some(description) => {
                    description.push('\n');
                    description
                }
                None => description.insert(String::new()),
            };
            description.push_str(words.strip_prefix(' ').unwrap_or(words));
        } else if content.is_empty() || content.starts_with("//") {
            continue;
        } else if parser.document.size >= budget {
            parser.fail(
                number,
                "is past the limit of 5 million objects and properties",
            );
            break;
        } else {
            parser.line(number, indent_of(line), content, description.take());
        }
        if parser.document.errors.len() >= limits::TMDL_ERRORS {
            break;
        }
    }
    parser.close(0);
    parser.document
}

struct Parser<'a> {
    lines: Peekable<Zip<RangeFrom<u32>, Lines<'a>>>,
    level: Option<usize>,
    /// The declarations that may still get children, outermost first, with their indentation.
    open: Vec<(usize, Declaration<'a>)>,
    document: Document<'a>,
}

type Parsed<T> = Result<T, &'static str>;

impl<'a> Parser<'a> {
    fn line(&mut self, number: u32, indent: usize, content: &'a str, description: Option<String>) {
        self.close(indent);
        match self.declaration(number, indent, content) {
            Ok(declaration) => {
                self.document.size += 1;
                self.open.push((
                    indent,
                    Declaration {
                        description,
                        ..declaration
                    },
                ));
            }
            Err(problem) => {
                self.fail(number, problem);
                while self.next_deeper_than(indent).is_some() {}
            }
        }
    }

    fn fail(&mut self, line: u32, problem: &'static str) {
        self.document.errors.push(LineError { line, problem });
    }

    /// Ends every declaration that is indented by `indent` or more.
    fn close(&mut self, indent: usize) {
        while let Some((_, done)) = self.open.pop_if(|(open, _)| *open >= indent) {
            match self.open.last_mut() {
                Some((_, parent)) => parent.children.push(done),
                None => self.document.roots.push(done),
            }
        }
    }

    fn next_deeper_than(&mut self, indent: usize) -> Option<&'a str> {
        self.lines
            .next_if(|(_, line)| indent_of(line) > indent || is_blank(line))
            .map(|(_, line)| line)
    }

    fn declaration(
        &mut self,
        line: u32,
        indent: usize,
        content: &'a str,
    ) -> Parsed<Declaration<'a>> {
        if self.open.len() >= limits::DEPTH {
            return Err("is nested deeper than the limit of 256 levels");
        }
        if content.starts_with("<<<<<<<") {
            return Err(MERGE_CONFLICT);
        }
        let length = content
            .bytes()
            .take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            .count();
        let (keyword, rest) = content.split_at(length);
        let ends_well = rest.is_empty() || rest.starts_with([' ', '\t', ':', '=']);
        if !keyword.starts_with(|c: char| c.is_ascii_alphabetic()) || !ends_well {
            return Err("is neither an object nor a property");
        }
        let mut declaration = Declaration {
            keyword,
            line,
            ..Declaration::default()
        };
        let mut rest = rest.trim_ascii_start();
        if let Some(text) = rest.strip_prefix(':') {
            declaration.value = Value::Text(unquote_text(text.trim_ascii_start()));
            return Ok(declaration);
        }
        if keyword.eq_ignore_ascii_case("ref") {
            // `ref table Sales` declares the table with nothing in it, unless lines follow under it.
            declaration.value = Value::Text(rest.into());
            return Ok(declaration);
        }
        if !rest.is_empty() && !rest.starts_with('=') {
            let (name, after) =
                take_name(rest, '=').ok_or("has a name whose quote is not closed")?;
            if !rest.starts_with('\'') && name.contains([' ', '\t']) {
                return Err("has a name with a space but no quotes, or is not TMDL");
            }
            (declaration.name, rest) = (Some(name), after);
        }
        declaration.value = match rest.strip_prefix('=').map(str::trim_ascii_start) {
            None if rest.is_empty() => Value::None,
            None => return Err("has text after a quoted name"),
            Some(FENCE) => Value::Expression(self.fenced()?, line + 1),
            Some("") => Value::Expression(self.block(indent, &declaration)?, line + 1),
            Some(text) => Value::Expression(text.into(), line),
        };
        Ok(declaration)
    }

    /// The lines up to the closing fence, whose indentation is their margin.
    fn fenced(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.lines.clone();
        let mut ahead = self.lines.by_ref().enumerate();
        let (count, (_, fence)) = ahead
            .find(|(_, (_, line))| line.trim_ascii() == FENCE)
            .ok_or("opens a ``` block that is never closed")?;
        Ok(join(start.take(count), indent_of(fence)))
    }

    /// The lines that lie deeper than the properties of `owner`.
    fn block(&mut self, indent: usize, owner: &Declaration) -> Parsed<Cow<'a, str>> {
        let level = self
            .open
            .last()
            .map(|(parent, _)| indent - parent)
            .or(self.level);
        let has_properties = owner.name.is_some()
            || ["Definition", "Metadata", "SelectionExpression"]
                .iter()
                .any(|end| owner.keyword.ends_with(end));
        let floor = indent + level.filter(|_| has_properties).unwrap_or(0);
        let start = self.lines.clone();
        let mut margin = level.map_or(usize::MAX, |level| indent + 2 * level);
        let (mut seen, mut count) = (0, 0);
        while let Some(line) = self.next_deeper_than(floor) {
            seen += 1;
            if !is_blank(line) {
                count = seen;
                margin = margin.min(indent_of(line));
            }
        }
        if count == 0
            && self
                .lines
                .peek()
                .is_some_and(|(_, line)| indent_of(line) > indent && is_code(line))
        {
            return Err("has an expression that is not indented two levels deeper than itself");
        }
        Ok(join(start.take(count), margin))
    }
}

/// Whether a line that stands where a property should is the start of DAX or M instead.
fn is_code(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let (word, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    let is_keyword = word.starts_with(|c: char| c.is_ascii_lowercase())
        && !matches!(word, "let" | "var" | "if" | "try");
    !(is_keyword || rest.starts_with(':') || line.starts_with("///"))
}

fn join<'a>(lines: impl Iterator<Item = (u32, &'a str)>, margin: usize) -> Cow<'a, str> {
    let mut text = String::new();
    for (_, line) in lines {
        text.push_str(outdent(line, margin));
        text.push('\n');
    }
    text.pop();
    text.into()
}
