//! Replacements of ranges in a text.

use std::cmp::Reverse;
use std::ops::Range;

/// Replaces one range of bytes. An empty range inserts, and an empty replacement deletes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TextEdit {
    /// A range of the text as it is before any edit.
    pub range: Range<usize>,
    pub replacement: String,
}

impl TextEdit {
    pub fn new(range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self {
            range,
            replacement: replacement.into(),
        }
    }
}

/// A copy of `text` with the edits applied. They may come in any order.
///
/// Where edits overlap, only the replacement of the first is written: the one that starts first,
/// then the longest, then the one that is listed first. The ranges of all of them are removed, so
/// no part of a masked secret stays behind.
///
/// # Panics
/// If a range does not lie in `text`, on the boundaries of its characters.
pub(crate) fn apply(text: &str, mut edits: Vec<TextEdit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, Reverse(edit.range.end)));

    let mut edited = String::with_capacity(text.len());
    let mut consumed = 0;
    for TextEdit { range, replacement } in &edits {
        if range.start >= consumed {
            edited.push_str(&text[consumed..range.start]);
            edited.push_str(replacement);
        }
        consumed = consumed.max(range.end);
    }
    edited.push_str(&text[consumed..]);
    edited
}

/// As [`apply`], but changes `text` itself.
pub(crate) fn apply_in_place(text: &mut String, edits: Vec<TextEdit>) {
    if !edits.is_empty() {
        *text = apply(text, edits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_those_of_the_original_in_any_order() {
        let edits = vec![
            TextEdit::new(8..13, ""),
            TextEdit::new(0..3, "eleven"),
            TextEdit::new(4..4, "é "),
        ];
        assert_eq!(apply("one two three", edits), "eleven é two ");
    }

    #[test]
    fn overlapping_edits_leave_nothing_of_either_range() {
        let edits = vec![
            TextEdit::new(1..2, "shorter"),
            TextEdit::new(3..6, "later"),
            TextEdit::new(1..4, "X"),
            TextEdit::new(1..4, "listed later"),
        ];
        assert_eq!(apply("abcdefg", edits), "aXg");
    }
}
