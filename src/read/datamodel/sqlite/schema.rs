//! The names of a table's columns, from its `CREATE TABLE` statement.

use crate::limits::METADATA_COLUMNS;

/// The words that start a constraint of the table, in place of a column.
const CONSTRAINTS: [&str; 5] = ["PRIMARY", "UNIQUE", "CHECK", "FOREIGN", "CONSTRAINT"];

pub(super) fn column_names(sql: &str) -> impl Iterator<Item = Box<str>> {
    definitions(sql)
        .into_iter()
        .map_while(column_name)
        .take(METADATA_COLUMNS)
        .map(Box::from)
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '[' => Some(']'),
        '"' | '\'' | '`' => Some(opening),
        _ => None,
    }
}

/// What the commas separate inside the outer parentheses.
fn definitions(sql: &str) -> Vec<&str> {
    let mut definitions = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut awaited_quote = None;
    for (index, character) in sql.char_indices() {
        if let Some(quote) = awaited_quote {
            if character == quote {
                awaited_quote = None;
            }
            continue;
        }

        if depth == 1 && matches!(character, ',' | ')') {
            definitions.push(&sql[start..index]);
            start = index + 1;
        }
        match character {
            '(' if depth == 0 => {
                depth = 1;
                start = index + 1;
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => awaited_quote = closing_quote(character),
        }
    }
    definitions
}

/// The name of the column that a definition declares. None for a constraint of the table, which can
/// only follow the last column.
fn column_name(definition: &str) -> Option<&str> {
    let definition = definition.trim_start();
    if let Some(closing) = closing_quote(definition.chars().next()?) {
        return definition[1..].split(closing).next();
    }

    let word = definition
        .split(|c: char| c.is_whitespace() || c == '(')
        .next()?;
    let is_constraint = CONSTRAINTS
        .iter()
        .any(|constraint| constraint.eq_ignore_ascii_case(word));
    (!is_constraint).then_some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_found_in_any_spelling() {
        let names = |sql| column_names(sql).collect::<Vec<_>>().join("|");
        assert_eq!(
            names(r#"CREATE TABLE [T(]( [ID] INTEGER , [A, b] TEXT , PRIMARY KEY("ID" ASC), x )"#),
            "ID|A, b"
        );
        assert_eq!(
            names(
                "CREATE TABLE t (ID INTEGER PRIMARY KEY,\n\"Check\" DECIMAL(9, 2) DEFAULT ',',z)"
            ),
            "ID|Check|z"
        );
        assert_eq!(names("CREATE TABLE t"), "");
    }
}
