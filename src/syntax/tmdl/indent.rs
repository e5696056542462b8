//! Indentation, in columns. Desktop indents with tabs, and people with any number of spaces.

const TAB: usize = 4;

fn width(byte: u8) -> Option<usize> {
    match byte {
        b'\t' => Some(TAB),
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
    let widths = line.bytes().map_while(width);
    let cut = widths.take_while(|width| {
        let inside = column < margin;
        column += width;
        inside
    });
    &line[cut.count()..]
}

/// The width of one level in this file, or none if no line shows it.
pub(super) fn level_width(text: &str) -> Option<usize> {
    let indented = |line: &&str| indent_of(line) > 0 && !is_blank(line);
    if text.lines().find(indented)?.starts_with('\t') {
        return Some(TAB);
    }
    // The first indented line may belong to an expression, which lies two levels deep.
    let is_property = |line: &&str| {
        let line = line.trim();
        let after_key = line.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        after_key.starts_with(':') || line.starts_with("annotation ") || line == "isHidden"
    };
    text.lines()
        .filter(indented)
        .filter(is_property)
        .map(indent_of)
        .min()
}
