//! Works on the tokens of SQL: prepares them for the parser, and finds tables where it fails.

use foldhash::HashSet;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::is_temporary;

/// The parser backtracks in parentheses, so its time grows steeply with their depth.
const MOST_PARENTHESES: usize = 14;
/// The parser's tree has a level for each operator in a chain, and is dropped recursively.
const MOST_OPERATORS: usize = 4000;

/// Drops what may surround a query, and the hints of T-SQL that the parser does not know.
pub(super) fn keep_only_the_query(tokens: &mut Vec<TokenWithSpan>) {
    while tokens.last().is_some_and(is_semicolon) {
        tokens.pop();
    }
    tokens.drain(..preamble_length(tokens));

    let option = option_clause(tokens).unwrap_or(tokens.len());
    let mut is_hint = vec![false; tokens.len()];
    is_hint[option..].fill(true);
    for (at, four) in tokens.windows(4).enumerate() {
        if ends_in_bare_nolock(four) {
            is_hint[at + 1..at + 4].fill(true);
        }
    }
    *tokens = std::mem::take(tokens)
        .into_iter()
        .zip(is_hint)
        .filter(|(_, is_hint)| !is_hint)
        .map(|(token, _)| token)
        .collect();
}

/// How many tokens the `SET`, `DECLARE` and `USE` statements before the query take.
fn preamble_length(tokens: &[TokenWithSpan]) -> usize {
    let mut length = 0;
    for statement in tokens.split_inclusive(is_semicolon) {
        match statement {
            [only] if is_semicolon(only) => length += 1,
            [first, .., last] if is_setting(first) && is_semicolon(last) => {
                length += statement.len();
            }
            // T-SQL needs no semicolon between the last setting and the query.
            [first, ..] if is_setting(first) => return length + query_start(statement),
            _ => break,
        }
    }
    length
}

fn query_start(tokens: &[TokenWithSpan]) -> usize {
    let starts_query = |at: &usize| {
        matches!(
            keyword(&tokens[*at]),
            Some(Keyword::SELECT | Keyword::WITH | Keyword::INSERT)
        )
    };
    outermost(tokens)
        .into_iter()
        .find(starts_query)
        .unwrap_or(0)
}

/// Where a final `OPTION (…)` starts.
fn option_clause(tokens: &[TokenWithSpan]) -> Option<usize> {
    // The closing parenthesis is outermost and all after `OPTION` is not, so `OPTION` is the last
    // outermost token before the end.
    let at = outermost(tokens)
        .into_iter()
        .rfind(|at| at + 1 < tokens.len())?;
    let is_option =
        keyword(&tokens[at]) == Some(Keyword::OPTION) && tokens[at + 1].token == Token::LParen;
    is_option.then_some(at)
}

/// Whether four tokens are `x (NOLOCK)`, where `x` is not `WITH`.
fn ends_in_bare_nolock(tokens: &[TokenWithSpan]) -> bool {
    let [before, open, hint, close] = tokens else {
        return false;
    };
    matches!(&hint.token, Token::Word(word) if word.value.eq_ignore_ascii_case("nolock"))
        && open.token == Token::LParen
        && close.token == Token::RParen
        && keyword(before) != Some(Keyword::WITH)
}

/// The positions of the tokens after which no parenthesis is open.
fn outermost(tokens: &[TokenWithSpan]) -> Vec<usize> {
    let mut positions = Vec::new();
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        match token.token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            positions.push(at);
        }
    }
    positions
}

/// Whether the parser can take these tokens in little time and stack.
pub(super) fn is_within_limits(tokens: &[TokenWithSpan]) -> bool {
    let mut depth = 0_usize;
    let mut operators = 0;
    for token in tokens {
        match &token.token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            Token::Word(word) if matches!(word.keyword, Keyword::NoKeyword | Keyword::AS) => {}
            Token::Comma | Token::Period | Token::Number(..) | Token::SingleQuotedString(_) => {}
            _ => operators += 1,
        }
        if depth > MOST_PARENTHESES || operators > MOST_OPERATORS {
            return false;
        }
    }
    true
}

/// The names after `FROM` and `JOIN`, but for common table expressions and temporary tables.
pub(super) fn named_tables(tokens: &[TokenWithSpan]) -> Vec<String> {
    let mut seen: HashSet<String> = tokens.windows(3).filter_map(defined_name).collect();
    let mut tables = Vec::new();
    for at in 0..tokens.len() {
        if !introduces_table(tokens, at) {
            continue;
        }
        let name = dotted_name(&tokens[at + 1..]);
        if !name.is_empty() && !is_temporary(&name) && seen.insert(name.to_lowercase()) {
            tables.push(name);
        }
    }
    tables
}

/// The name in `name AS (`, in lower case.
fn defined_name(three: &[TokenWithSpan]) -> Option<String> {
    match (&three[0].token, keyword(&three[1]), &three[2].token) {
        (Token::Word(name), Some(Keyword::AS), Token::LParen) => Some(name.value.to_lowercase()),
        _ => None,
    }
}

fn introduces_table(tokens: &[TokenWithSpan], at: usize) -> bool {
    let keyword_before = |distance: usize| keyword(&tokens[at.checked_sub(distance)?]);
    // `IS DISTINCT FROM x` and `EXTRACT(year FROM x)` name no table.
    let is_in_expression = keyword_before(1) == Some(Keyword::DISTINCT)
        || matches!(
            keyword_before(3),
            Some(Keyword::EXTRACT | Keyword::SUBSTRING | Keyword::TRIM)
        );
    matches!(keyword(&tokens[at]), Some(Keyword::FROM | Keyword::JOIN)) && !is_in_expression
}

/// The name that the tokens start with, such as `db.dbo.Orders`. Empty if there is none.
fn dotted_name(tokens: &[TokenWithSpan]) -> String {
    let mut name = String::new();
    for token in tokens {
        match &token.token {
            Token::Word(word) if name.is_empty() || name.ends_with('.') => {
                name.push_str(&word.value)
            }
            Token::Period => name.push('.'),
            _ => break,
        }
    }
    name
}

fn keyword(token: &TokenWithSpan) -> Option<Keyword> {
    match &token.token {
        Token::Word(word) if word.keyword != Keyword::NoKeyword => Some(word.keyword),
        _ => None,
    }
}

fn is_semicolon(token: &TokenWithSpan) -> bool {
    token.token == Token::SemiColon
}

fn is_setting(token: &TokenWithSpan) -> bool {
    matches!(
        keyword(token),
        Some(Keyword::SET | Keyword::DECLARE | Keyword::USE)
    )
}
