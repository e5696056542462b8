//! Expressions, with the verdict that the engine stored beside them.

use crate::model::{EngineState, Expression};
use crate::read::datamodel::sqlite::Row;
use crate::read::datamodel::xml::Element;
use crate::text;

const EVALUATION_ERROR: i64 = 6;

/// Code that the engine does not check, such as M.
pub(super) fn unchecked(row: &Row, column: &str) -> Expression {
    Expression {
        text: row.string(column),
        ..Expression::default()
    }
}

/// DAX, with the state of the row that holds it.
pub(super) fn checked(row: &Row, column: &str) -> Expression {
    let stored = row.number("State");
    let state = match stored {
        // Ready, or only waiting for data.
        1 | 3 | 4 | 10 => EngineState::Valid,
        5 | EVALUATION_ERROR | 9 => EngineState::Broken,
        7 => EngineState::BrokenDependency,
        _ => EngineState::Unknown,
    };
    // The message of an error in evaluation may quote a stored value.
    let quotable = matches!(state, EngineState::Broken | EngineState::BrokenDependency)
        && stored != EVALUATION_ERROR;
    let error = quotable
        .then(|| plain_message(&row.text("ErrorMessage")))
        .filter(|message| !message.is_empty());
    Expression {
        state,
        error,
        ..unchecked(row, column)
    }
}

pub(super) fn unless_blank(expression: Expression) -> Option<Expression> {
    (!expression.text.trim().is_empty()).then_some(expression)
}

/// Older engines store a sentence with tags around the names in it. Newer ones store only a code and the names.
fn plain_message(stored: &str) -> String {
    let Some(code) = Element::named("Hresult").number(stored.as_bytes()) else {
        return without_tags(stored).trim().to_owned();
    };
    let notes = Element::named("Notes")
        .text(stored.as_bytes())
        .unwrap_or_default();
    let names = notes
        .split("<![CDATA[")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("]]>")?.0));
    match text::list(names.map(|name| format!("'{name}'")), 4) {
        names if names.is_empty() => format!("Error {code:#X}."),
        names => format!("Error {code:#X}, about {names}."),
    }
}

/// Drops tags such as `<oii>`. A `<` that opens no tag, as in a comparison, is text.
fn without_tags(stored: &str) -> String {
    let mut pieces = stored.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, after)) if is_name(tag.trim_start_matches('/')) => text.push_str(after),
            _ => text.extend(["<", piece]),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_of_either_age_become_plain_text() {
        assert_eq!(
            plain_message("No column '<oii>Größe</oii>' where a <> b."),
            "No column 'Größe' where a <> b."
        );
        let notes = "&lt;oii_table&gt;&lt;![CDATA[Old sales]]&gt;&lt;/oii_table&gt;";
        let stored =
            format!("<Errors><Error><Hresult>255</Hresult><Notes>{notes}</Notes></Error></Errors>");
        assert_eq!(plain_message(&stored), "Error 0xFF, about 'Old sales'.");
    }
}
