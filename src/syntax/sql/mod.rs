//! Native queries, in SQL or Kusto: the tables that one reads, and the columns behind each that it returns.

mod expression;
pub(crate) mod kusto;
mod query;
#[cfg(test)]
mod tests;

use sqlparser::dialect::{Dialect, GenericDialect, MsSqlDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

/// Stands for a piece of text that is not known. It can be read as a name, a value or a part of either.
pub(crate) const UNKNOWN: &str = "_unknown_";

/// The parser recurses with large frames and backtracks in parentheses, so its limits are far below the usual ones.
const MOST_PARENTHESES: usize = 14;
const MOST_LEVELS: usize = 32;
/// The parser's tree has a level for each operator in a chain, and is dropped recursively.
const MOST_OPERATORS: usize = 4000;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Statement {
    /// As written, without quotes: `dbo.Orders`. Common table expressions are left out.
    pub tables: Vec<String>,
    /// None unless it is a single query that could be parsed.
    pub select: Option<Relation>,
    /// The columns that decide which rows there are.
    pub row_inputs: Vec<ColumnRef>,
    /// Every column that it names.
    pub mentions: Vec<ColumnRef>,
}

/// The columns of a query or of something in its `FROM`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Relation {
    pub columns: Vec<Output>,
    /// The tables whose columns all pass through.
    pub stars: Vec<usize>,
    /// Each starred table has every column. Otherwise a column is in one of them.
    pub is_union: bool,
    /// It may have columns that were not followed.
    pub is_open: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Output {
    pub name: String,
    pub inputs: Vec<ColumnRef>,
    /// Nothing else flows into it.
    pub is_complete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ColumnRef {
    /// A position in the statement's tables.
    pub table: usize,
    pub name: String,
    /// False for a bare name that may belong to another table.
    pub certain: bool,
}

impl Statement {
    fn tidied(mut self) -> Self {
        for references in [&mut self.row_inputs, &mut self.mentions] {
            references.sort();
            references.dedup();
        }
        self
    }
}

impl Output {
    fn empty() -> Self {
        Self {
            is_complete: true,
            ..Self::default()
        }
    }

    fn absorb(&mut self, other: Self) {
        self.inputs.extend(other.inputs);
        self.is_complete &= other.is_complete;
    }

    fn tidied(mut self) -> Self {
        self.inputs.sort();
        self.inputs.dedup();
        self
    }
}

/// Where the text is not one query that can be parsed, only the names after `FROM` and `JOIN` are found.
pub(crate) fn read(text: &str) -> Statement {
    // Square brackets quote a name in one family of dialects, and index an array in the other.
    let dialects: [&dyn Dialect; 2] = [&MsSqlDialect {}, &GenericDialect {}];
    let mut tables = None;
    for dialect in dialects {
        let Ok(mut tokens) = Tokenizer::new(dialect, text).tokenize_with_location() else {
            continue;
        };
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        tables.get_or_insert_with(|| named_tables(&tokens));
        if let Some(statement) = parse(dialect, tokens) {
            return statement;
        }
    }
    Statement {
        tables: tables.unwrap_or_default(),
        ..Statement::default()
    }
}

fn keyword(token: &TokenWithSpan) -> Option<Keyword> {
    let Token::Word(word) = &token.token else {
        return None;
    };
    Some(word.keyword).filter(|keyword| *keyword != Keyword::NoKeyword)
}

/// The tokens that are in no parentheses, with their positions.
fn outermost(tokens: &[TokenWithSpan]) -> impl Iterator<Item = (usize, &TokenWithSpan)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter(move |(_, token)| {
        match token.token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    })
}

/// Settings and variables may come before the query. T-SQL needs no semicolon after the last of them.
fn drop_preamble(tokens: &mut Vec<TokenWithSpan>) {
    let is_setting = |token: &TokenWithSpan| {
        matches!(
            keyword(token),
            Some(Keyword::SET | Keyword::DECLARE | Keyword::USE)
        )
    };
    let is_preamble = |statement: &&[TokenWithSpan]| {
        statement
            .last()
            .is_some_and(|last| last.token == Token::SemiColon)
            && (statement.len() == 1 || is_setting(&statement[0]))
    };
    let statements = tokens.split_inclusive(|token| token.token == Token::SemiColon);
    tokens.drain(
        ..statements
            .take_while(is_preamble)
            .map(<[_]>::len)
            .sum::<usize>(),
    );
    if tokens.first().is_some_and(is_setting) {
        let start = outermost(tokens)
            .find(|(_, token)| {
                matches!(
                    keyword(token),
                    Some(Keyword::SELECT | Keyword::WITH | Keyword::INSERT)
                )
            })
            .map_or(0, |(at, _)| at);
        tokens.drain(..start);
    }
}

/// Leaves out the hints of T-SQL that the parser does not know: a final `OPTION (…)`, and `(NOLOCK)` with no `WITH`.
fn drop_hints(tokens: &mut Vec<TokenWithSpan>) {
    let is_at =
        |at: usize, wanted: Token| tokens.get(at).is_some_and(|found| found.token == wanted);
    let mut kept = vec![true; tokens.len()];
    for at in 2..tokens.len() {
        if matches!(&tokens[at].token, Token::Word(word) if word.value.eq_ignore_ascii_case("nolock"))
            && is_at(at - 1, Token::LParen)
            && is_at(at + 1, Token::RParen)
            && keyword(&tokens[at - 2]) != Some(Keyword::WITH)
        {
            kept[at - 1..=at + 1].fill(false);
        }
    }
    // Of the last parentheses, only the closing one is outermost.
    let option = outermost(tokens)
        .map(|(at, _)| at)
        .filter(|at| at + 1 < tokens.len())
        .last();
    if let Some(at) = option
        .filter(|at| keyword(&tokens[*at]) == Some(Keyword::OPTION) && is_at(at + 1, Token::LParen))
    {
        kept[at..].fill(false);
    }
    let mut kept = kept.into_iter();
    tokens.retain(|_| kept.next().unwrap_or(true));
}

fn parse(dialect: &dyn Dialect, mut tokens: Vec<TokenWithSpan>) -> Option<Statement> {
    while tokens
        .pop_if(|last| last.token == Token::SemiColon)
        .is_some()
    {}
    drop_preamble(&mut tokens);
    drop_hints(&mut tokens);
    if !is_within_limits(&tokens) {
        return None;
    }
    let mut parser = Parser::new(dialect)
        .with_recursion_limit(MOST_LEVELS)
        .with_tokens_with_locations(tokens);
    let query = parser
        .parse_query()
        .ok()
        .filter(|_| parser.peek_token_ref().token == Token::EOF)?;
    Some(query::statement(&query))
}

fn is_within_limits(tokens: &[TokenWithSpan]) -> bool {
    let (mut depth, mut operators) = (0_usize, 0);
    tokens.iter().all(|token| {
        match &token.token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            Token::Word(word) if matches!(word.keyword, Keyword::NoKeyword | Keyword::AS) => {}
            Token::Comma | Token::Period | Token::Number(..) | Token::SingleQuotedString(_) => {}
            _ => operators += 1,
        }
        depth <= MOST_PARENTHESES && operators <= MOST_OPERATORS
    })
}

fn named_tables(tokens: &[TokenWithSpan]) -> Vec<String> {
    let defined: foldhash::HashSet<String> = tokens
        .windows(3)
        .filter_map(
            |three| match (&three[0].token, keyword(&three[1]), &three[2].token) {
                (Token::Word(name), Some(Keyword::AS), Token::LParen) => {
                    Some(name.value.to_lowercase())
                }
                _ => None,
            },
        )
        .collect();
    let mut seen = defined;
    let mut tables = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        // `EXTRACT(year FROM x)` and `IS DISTINCT FROM x` name no table.
        let before = |back: usize| {
            at.checked_sub(back)
                .and_then(|index| keyword(&tokens[index]))
        };
        let is_operand = before(1) == Some(Keyword::DISTINCT)
            || matches!(
                before(3),
                Some(Keyword::EXTRACT | Keyword::SUBSTRING | Keyword::TRIM)
            );
        if matches!(keyword(token), Some(Keyword::FROM | Keyword::JOIN)) && !is_operand {
            let name = dotted_name(&tokens[at + 1..]);
            if !name.is_empty() && !name.starts_with(['#', '@']) && seen.insert(name.to_lowercase())
            {
                tables.push(name);
            }
        }
    }
    tables
}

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
