//! Splits names such as `OrderID` and `order_date` into their words.

/// The words of a name, in lower case: `NationalIDNumber2` gives `national`, `id`, `number`, `2`.
pub(crate) fn split_words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut characters = name.chars().peekable();
    while let Some(current) = characters.next() {
        if current.is_alphanumeric() {
            let is_first = starts_word(previous, current, characters.peek().copied());
            match words.last_mut() {
                Some(word) if !is_first => word.extend(current.to_lowercase()),
                _ => words.push(current.to_lowercase().collect()),
            }
        }
        previous = current;
    }
    words
}

fn starts_word(previous: char, current: char, next: Option<char>) -> bool {
    let follows_separator = !previous.is_alphanumeric();
    let switches_to_or_from_digits = previous.is_numeric() != current.is_numeric();
    // In `orderIDNumber`, the `I` follows a small letter and the `N` comes before one.
    let is_initial =
        current.is_uppercase() && (previous.is_lowercase() || next.is_some_and(char::is_lowercase));
    follows_separator || switches_to_or_from_digits || is_initial
}

#[test]
fn words_end_at_separators_capitals_and_digits() {
    assert_eq!(
        split_words("NationalIDNumber2 (über_alles)"),
        ["national", "id", "number", "2", "über", "alles"]
    );
}
