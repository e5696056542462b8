//! Lines to a tree of declarations, without recursion.

use std::borrow::Cow;
use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;
use std::str::Lines;

use super::indent::{indent_of, is_blank, level_width, outdent};
use super::names::{take_name, unquote_text};
use super::{Declaration, DeclaredValue, Document, LineError, Problem};
use crate::limits;

const FENCE: &str = "```";

type Parsed<T> = Result<T, Problem>;

/// Reads at most `budget` declarations. A bad line is an error, and is skipped together with the
/// lines under it.
pub(crate) fn parse(text: &str, budget: usize) -> Document<'_> {
    let mut parser = Parser {
        lines: (1..).zip(text.lines()).peekable(),
        level_width: level_width(text),
        open: Vec::new(),
        description: Vec::new(),
        document: Document::default(),
    };

    while parser.document.errors.len() < limits::TMDL_ERRORS
        && let Some((number, line)) = parser.lines.next()
    {
        let content = line.trim_ascii();
        if let Some(words) = content.strip_prefix("///") {
            parser
                .description
                .push(words.strip_prefix(' ').unwrap_or(words));
        } else if content.is_empty() || content.starts_with("//") {
            continue;
        } else if parser.document.size >= budget {
            parser.fail(number, Problem::TooMany);
            break;
        } else {
            parser.read_line(number, indent_of(line), content);
        }
    }

    parser.close(0);
    parser.document
}

/// A declaration that may still get children.
struct OpenDeclaration<'a> {
    indent: usize,
    declaration: Declaration<'a>,
}

struct Parser<'a> {
    /// The lines that are left, with their numbers.
    lines: Peekable<Zip<RangeFrom<u32>, Lines<'a>>>,
    /// The width of one level of indentation, if the file shows it.
    level_width: Option<usize>,
    /// Outermost first.
    open: Vec<OpenDeclaration<'a>>,
    /// The `///` lines since the last declaration.
    description: Vec<&'a str>,
    document: Document<'a>,
}

impl<'a> Parser<'a> {
    /// Reads the declaration that starts on this line.
    fn read_line(&mut self, number: u32, indent: usize, content: &'a str) {
        self.close(indent);
        let description = std::mem::take(&mut self.description);

        match self.declaration(number, indent, content) {
            Ok(mut declaration) => {
                if !description.is_empty() {
                    declaration.description = Some(description.join("\n"));
                }
                self.document.size += 1;
                self.open.push(OpenDeclaration {
                    indent,
                    declaration,
                });
            }
            Err(problem) => {
                self.fail(number, problem);
                while self.next_deeper_than(indent).is_some() {}
            }
        }
    }

    fn fail(&mut self, line: u32, problem: Problem) {
        self.document.errors.push(LineError { line, problem });
    }

    /// Ends every declaration that is indented by `indent` or more.
    fn close(&mut self, indent: usize) {
        while let Some(closed) = self.open.pop_if(|open| open.indent >= indent) {
            match self.open.last_mut() {
                Some(parent) => parent.declaration.children.push(closed.declaration),
                None => self.document.roots.push(closed.declaration),
            }
        }
    }

    /// Takes the next line if it is blank, or indented by more than `indent`.
    fn next_deeper_than(&mut self, indent: usize) -> Option<&'a str> {
        let (_, line) = self
            .lines
            .next_if(|(_, line)| indent_of(line) > indent || is_blank(line))?;
        Some(line)
    }

    /// Reads `keyword: text`, or `keyword name = expression` with the name and the expression each
    /// optional.
    fn declaration(
        &mut self,
        line: u32,
        indent: usize,
        content: &'a str,
    ) -> Parsed<Declaration<'a>> {
        if self.open.len() >= limits::DEPTH {
            return Err(Problem::TooDeep);
        }
        if content.starts_with("<<<<<<<") {
            return Err(Problem::MergeConflict);
        }

        let (keyword, rest) = split_keyword(content)?;
        let mut declaration = Declaration {
            keyword,
            line,
            ..Declaration::default()
        };
        if let Some(text) = rest.strip_prefix(':') {
            declaration.value = DeclaredValue::Text(unquote_text(text.trim_ascii_start()));
            return Ok(declaration);
        }
        if keyword.eq_ignore_ascii_case("ref") {
            // `ref table Sales` has a second keyword, so all that follows `ref` is kept as text.
            declaration.value = DeclaredValue::Text(rest.into());
            return Ok(declaration);
        }

        let (name, rest) = split_name(rest)?;
        declaration.name = name;
        declaration.value = match rest.strip_prefix('=').map(str::trim_ascii_start) {
            None if rest.is_empty() => DeclaredValue::None,
            None => return Err(Problem::TextAfterName),
            Some(FENCE) => DeclaredValue::Expression(self.fenced_block()?, line + 1),
            Some("") => {
                DeclaredValue::Expression(self.indented_block(indent, &declaration)?, line + 1)
            }
            Some(text) => DeclaredValue::Expression(text.into(), line),
        };
        Ok(declaration)
    }

    /// Takes the lines up to the closing fence, whose indentation is their margin.
    fn fenced_block(&mut self) -> Parsed<Cow<'a, str>> {
        let block = self.lines.clone();
        for (line_count, (_, line)) in self.lines.by_ref().enumerate() {
            if line.trim_ascii() == FENCE {
                return Ok(join_outdented(block.take(line_count), indent_of(line)));
            }
        }
        Err(Problem::UnclosedFence)
    }

    /// Takes the lines of an expression that starts below `owner`, whose own line is indented by
    /// `indent`. They lie deeper than the properties of `owner`, which follow them.
    fn indented_block(&mut self, indent: usize, owner: &Declaration) -> Parsed<Cow<'a, str>> {
        let level_width = match self.open.last() {
            Some(parent) => Some(indent - parent.indent),
            None => self.level_width,
        };
        let property_indent = match level_width {
            Some(width) if can_have_properties(owner) => indent + width,
            _ => indent,
        };

        // The margin is two levels deep, unless some line starts before that.
        let mut margin = level_width.map_or(usize::MAX, |width| indent + 2 * width);
        let block = self.lines.clone();
        let mut taken = 0;
        let mut without_final_blanks = 0;
        while let Some(line) = self.next_deeper_than(property_indent) {
            taken += 1;
            if !is_blank(line) {
                without_final_blanks = taken;
                margin = margin.min(indent_of(line));
            }
        }

        if without_final_blanks == 0
            && let Some((_, next)) = self.lines.peek()
            && indent_of(next) > indent
            && looks_like_code(next)
        {
            return Err(Problem::ShallowExpression);
        }
        Ok(join_outdented(block.take(without_final_blanks), margin))
    }
}

/// The keyword at the start of a line, and the rest without its leading space.
fn split_keyword(content: &str) -> Parsed<(&str, &str)> {
    let rest = content.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let keyword = &content[..content.len() - rest.len()];

    let starts_with_letter = keyword.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_delimited = rest.is_empty() || rest.starts_with([' ', '\t', ':', '=']);
    if !starts_with_letter || !is_delimited {
        return Err(Problem::NotADeclaration);
    }
    Ok((keyword, rest.trim_ascii_start()))
}

/// The name that follows a keyword, if there is one, and the rest.
fn split_name(text: &str) -> Parsed<(Option<Cow<'_, str>>, &str)> {
    if text.is_empty() || text.starts_with('=') {
        return Ok((None, text));
    }

    let (name, rest) = take_name(text, '=').ok_or(Problem::UnclosedQuote)?;
    if !text.starts_with('\'') && name.contains([' ', '\t']) {
        return Err(Problem::UnquotedSpace);
    }
    Ok((Some(name), rest))
}

/// Whether a declaration is an object. Most objects have a name, and the few without one, such as
/// `formatStringDefinition`, are known by their keywords.
fn can_have_properties(declaration: &Declaration) -> bool {
    const NAMELESS_OBJECT_SUFFIXES: [&str; 3] = ["Definition", "Metadata", "SelectionExpression"];

    declaration.name.is_some()
        || NAMELESS_OBJECT_SUFFIXES
            .iter()
            .any(|suffix| declaration.keyword.ends_with(suffix))
}

/// Whether a line that stands where a property should is the start of DAX or M instead.
fn looks_like_code(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let (word, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());

    let is_tmdl_keyword = word.starts_with(|c: char| c.is_ascii_lowercase())
        && !matches!(word, "let" | "var" | "if" | "try");
    !(is_tmdl_keyword || rest.starts_with(':') || line.starts_with("///"))
}

/// Joins lines, each without up to `margin` columns of indentation.
fn join_outdented<'a>(lines: impl Iterator<Item = (u32, &'a str)>, margin: usize) -> Cow<'a, str> {
    let mut text = String::new();
    for (_, line) in lines {
        text.push_str(outdent(line, margin));
        text.push('\n');
    }
    text.pop();
    text.into()
}
