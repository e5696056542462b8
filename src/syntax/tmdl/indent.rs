//! Indentation, in columns. Desktop indents with tabs, and people with any number of spaces.

const TAB_WIDTH: usize = 4;

/// The columns that a byte of indentation takes. None for any other byte.
fn width(byte: u8) -> Option<usize> {
    match byte {
        b'\t' => Some(TAB_WIDTH),
        b' ' => Some(1),
        _ => None,
    }
}

pub(super) fn indent_of(line: &str) -> usize {
    line.bytes().map_while(width).sum()
}

pub(super) fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// The line without up to `margin` columns of indentation.
pub(super) fn outdent(line: &str, margin: usize) -> &str {
    let mut column = 0;
    let mut removed = 0;
    for width in line.bytes().map_while(width) {
        if column >= margin {
            break;
        }
        column += width;
        removed += 1;
    }
    &line[removed..]
}

/// The width of one level in this file, or none if no line shows it.
pub(super) fn level_width(text: &str) -> Option<usize> {
    let indented_lines = || {
        text.lines()
            .filter(|line| indent_of(line) > 0 && !is_blank(line))
    };
    if indented_lines().next()?.starts_with('\t') {
        return Some(TAB_WIDTH);
    }

    // Only properties count, because the lines of an expression lie two levels deep.
    indented_lines()
        .filter(|line| looks_like_property(line))
        .map(indent_of)
        .min()
}

fn looks_like_property(line: &str) -> bool {
    let line = line.trim();
    let after_key = line.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    after_key.starts_with(':') || line.starts_with("annotation ") || line == "isHidden"
}
