//! Keeps text from a file as text, in each kind of output.

use std::borrow::Cow;

/// A character that commands a terminal, or that turns the text after it around.
fn is_command(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// One line, with no character that a terminal would obey.
pub(crate) fn terminal(text: &str) -> Cow<'_, str> {
    if !text.contains(is_command) {
        return text.into();
    }
    let shown = |c: char| {
        if !is_command(c) {
            c
        } else if c.is_whitespace() {
            ' '
        } else {
            char::REPLACEMENT_CHARACTER
        }
    };
    text.chars().map(shown).collect()
}

/// As [`terminal`], but line breaks stay.
pub(crate) fn terminal_lines(text: &str) -> String {
    text.lines().map(terminal).collect::<Vec<_>>().join("\n")
}

/// JSON is read in terminals too, and its own rules escape only some such characters.
pub(crate) fn json(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'.. if is_command(c) => escaped += &format!("\\u{:04x}", c as u32),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// One line of text or an attribute's value, in XML or HTML.
pub(crate) fn xml(text: &str) -> String {
    let allowed = terminal(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    quick_xml::escape::escape(allowed).into_owned()
}

/// One line that makes no markup, link or mention, in a paragraph or a table's cell.
pub(crate) fn markdown(text: &str) -> String {
    let text = terminal(text);
    let text = text.trim_start();
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let starts_list =
            || matches!(c, '.' | ')') && before.bytes().all(|byte| byte.is_ascii_digit());
        match c {
            // Entities, since not every dialect of Markdown lets a backslash escape these.
            '&' | '<' | '~' | '$' => escaped += &format!("&#{};", c as u32),
            // A joiner is invisible, and is all that stops a host from making a link or notifying someone.
            '@' => escaped.push_str("@\u{2060}"),
            '#' => escaped.push_str("\\#\u{2060}"),
            ':' if after.starts_with("//") => escaped.push_str(":\u{2060}"),
            '.' if before.ends_with("www") => escaped.push_str("\u{2060}."),
            '\\' | '`' | '*' | '_' | '[' | ']' | '{' | '}' | '|' | '>' => escaped.extend(['\\', c]),
            '-' | '+' if at == 0 => escaped.extend(['\\', c]),
            _ if starts_list() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A block of code, in a fence longer than any inside it.
pub(crate) fn markdown_code(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!(
        "{fence}{language}\n{}\n{fence}\n",
        terminal_lines(&code.replace('\t', "    "))
    )
}

/// A table that Excel opens as UTF-8, and in which it finds no formula.
pub(crate) fn csv<Row: IntoIterator<Item: AsRef<str>>>(
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let cell = |text: &str| {
        let text = terminal_lines(text);
        let guard = if text
            .trim_start()
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        {
            "'"
        } else {
            ""
        };
        // Always quoted: where Excel splits at semicolons, a bare one could start a cell.
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    };
    let line = |row: Row| {
        row.into_iter()
            .map(|text| cell(text.as_ref()))
            .collect::<Vec<_>>()
            .join(",")
            + "\r\n"
    };
    std::iter::once("\u{feff}".to_owned())
        .chain(rows.into_iter().map(line))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_no_commands() {
        assert_eq!(
            terminal("a\u{1b}[2Jb\nc\u{202e}"),
            "a\u{fffd}[2Jb c\u{fffd}"
        );
        assert_eq!(json("\"é\u{9b}\"".into()), "\"é\\u009b\"");
    }

    #[test]
    fn markdown_gets_no_markup() {
        assert_eq!(
            markdown("<b>a|b</b> ![x](y)"),
            "&#60;b\\>a\\|b&#60;/b\\> !\\[x\\](y)"
        );
        assert_eq!(markdown("1. @all"), "1\\. @\u{2060}all");
        assert_eq!(markdown_code("dax", "a ``` b"), "````dax\na ``` b\n````\n");
    }

    #[test]
    fn csv_gets_no_formulas() {
        assert_eq!(
            csv([[" =1+1", "say \"hi\""]]),
            "\u{feff}\"' =1+1\",\"say \"\"hi\"\"\"\r\n"
        );
    }

    #[test]
    fn xml_stays_well_formed() {
        assert_eq!(xml("<a b=\"\u{1}\">"), "&lt;a b=&quot;\u{fffd}&quot;&gt;");
    }
}
