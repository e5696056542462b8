//! The names of a table's columns, from its `CREATE TABLE` statement.

use crate::limits::METADATA_COLUMNS;

/// The words that start a constraint of the table, in place of a column.
const CONSTRAINTS: [&str; 5] = ["PRIMARY", "UNIQUE", "CHECK", "FOREIGN", "CONSTRAINT"];

pub(super) fn column_names(sql: &str) -> impl Iterator<Item = Box<str>> {
    definitions(sql)
        .into_iter()
        .map_while(name)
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

/// What the commas separate inside the outer brackets.
fn definitions(sql: &str) -> Vec<&str> {
    let (mut found, mut depth, mut start, mut quote) = (Vec::new(), 0usize, 0, None);
    for (at, character) in sql.char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|&closing| closing != character),
            '(' => {
                depth += 1;
                start = if depth == 1 { at + 1 } else { start };
            }
            ',' | ')' if depth == 1 => {
                found.push(&sql[start..at]);
                start = at + 1;
                depth -= usize::from(character == ')');
            }
            ')' => depth = depth.saturating_sub(1),
            _ => quote = closing_quote(character),
        }
    }
    found
}

/// None for a constraint of the table. Those follow the last column.
fn name(definition: &str) -> Option<&str> {
    let definition = definition.trim_start();
    if let Some(closing) = closing_quote(definition.chars().next()?) {
        return definition[1..].split(closing).next();
    }
    let word = definition
        .split(|c: char| c.is_whitespace() || c == '(')
        .next()?;
    (!CONSTRAINTS
        .iter()
        .any(|constraint| constraint.eq_ignore_ascii_case(word)))
    .then_some(word)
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
