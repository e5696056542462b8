//! Follows columns through the common operators of a Kusto query. After any other, they are not followed.

mod tokens;

use std::collections::BTreeMap;

use self::tokens::Token::{self, Literal, Symbol, Text, Word};
use self::tokens::{bracketed, split};
use super::{ColumnRef, Output, Relation, Statement};
use crate::limits::FOLDING_STEPS;

/// The rows between two operators.
#[derive(Clone, Default)]
struct Rows {
    columns: BTreeMap<String, Output>,
    /// The tables whose other columns pass through.
    stars: Vec<usize>,
    is_union: bool,
    is_open: bool,
}

#[derive(Default)]
struct Reader<'a> {
    statement: Statement,
    /// What `let` and `as` have named. A name without rows is a value or a function.
    defined: foldhash::HashMap<&'a str, Option<Rows>>,
    work: usize,
}

pub(crate) fn read(text: &str) -> Statement {
    let Some(tokens) = tokens::tokens(text) else {
        return Statement::default();
    };
    let mut reader = Reader::default();
    let mut result = None;
    for statement in split(&tokens, Symbol(";")) {
        match statement {
            [] | [Word("set" | "declare"), ..] => {}
            [Word("let"), Word(name), Symbol("="), value @ ..] => {
                let is_table = value.contains(&Symbol("|")) && !value.contains(&Symbol("{"));
                let rows = (is_table || matches!(value, [Word(_)])).then(|| reader.pipeline(value));
                reader.defined.insert(name, rows);
            }
            _ => result = result.or_else(|| Some(reader.pipeline(statement))),
        }
    }
    let select = result.filter(|_| reader.spend(0)).map(
        |Rows {
             columns,
             stars,
             is_union,
             is_open,
         }| {
            let columns = columns
                .into_iter()
                .map(|(name, column)| Output { name, ..column })
                .collect();
            Relation {
                columns,
                stars,
                is_union,
                is_open,
            }
        },
    );
    Statement {
        select,
        ..reader.statement
    }
    .tidied()
}

fn unfollowed() -> Rows {
    Rows {
        is_open: true,
        ..Rows::default()
    }
}

/// Words of the language that can stand in an expression without a bracket after them.
fn is_keyword(word: &str) -> bool {
    const WORDS: &str = "and or not in between true false null asc desc nulls first last to typeof matches regex \
                         contains has hasprefix hassuffix startswith endswith like has_any has_all with by";
    let word = word.trim_end_matches("_cs");
    WORDS.split(' ').any(|known| known == word)
}

/// Drops options such as `kind=inner` and `hint.strategy=shuffle`.
fn without_options<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while let [
        Word("kind" | "withsource" | "isfuzzy" | "bagexpansion" | "flags"),
        Symbol("="),
        _,
        rest @ ..,
    ]
    | [Word("hint"), Symbol("."), _, Symbol("="), _, rest @ ..] = tokens
    {
        tokens = rest;
    }
    tokens
}

impl<'a> Reader<'a> {
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= FOLDING_STEPS
    }

    fn copy(&mut self, rows: &Rows) -> Rows {
        let size = rows.stars.len()
            + rows
                .columns
                .values()
                .map(|column| 1 + column.inputs.len())
                .sum::<usize>();
        if self.spend(size) {
            rows.clone()
        } else {
            unfollowed()
        }
    }

    fn pipeline(&mut self, tokens: &[Token<'a>]) -> Rows {
        let stages = split(tokens, Symbol("|"));
        let first = self.start(stages[0]);
        stages[1..].iter().fold(first, |rows, stage| match stage {
            [Word(operator), rest @ ..] if self.spend(stage.len()) => {
                self.operator(rows, operator, without_options(rest))
            }
            _ => unfollowed(),
        })
    }

    fn start(&mut self, tokens: &[Token<'a>]) -> Rows {
        match tokens {
            [Symbol("("), ..] | [Word("materialize"), Symbol("("), ..] => {
                self.pipeline(bracketed(&tokens[usize::from(tokens[0] != Symbol("("))..]).0)
            }
            [Word("range"), Word(name), ..] => Rows {
                columns: [(name.to_string(), Output::empty())].into(),
                ..Rows::default()
            },
            [Word("union"), rest @ ..] => {
                self.operator(Rows::default(), "union", without_options(rest))
            }
            [Word(name)]
            | [Word(name), Symbol("("), Symbol(")")]
            | [Symbol("["), Text(name), Symbol("]")] => match self.defined.remove_entry(name) {
                Some((name, known)) => {
                    let rows = known
                        .as_ref()
                        .map_or_else(unfollowed, |rows| self.copy(rows));
                    self.defined.insert(name, known);
                    rows
                }
                None => {
                    self.statement.tables.push(name.to_string());
                    Rows {
                        stars: vec![self.statement.tables.len() - 1],
                        ..Rows::default()
                    }
                }
            },
            _ => unfollowed(),
        }
    }

    fn operator(&mut self, mut rows: Rows, operator: &str, rest: &[Token<'a>]) -> Rows {
        match (operator, rest) {
            (
                "take" | "limit" | "sample" | "render" | "project-away" | "project-keep"
                | "project-reorder",
                _,
            ) => {}
            ("as", [Word(name)]) => {
                let named = self.copy(&rows);
                self.defined.insert(name, Some(named));
            }
            ("where" | "filter" | "top", _) => self.decides_rows(&rows, rest),
            ("sort" | "order", _) => _ = self.expression(&rows, rest),
            ("extend" | "serialize" | "project-rename" | "mv-expand", _) => {
                for item in split(rest, Symbol(","))
                    .into_iter()
                    .filter(|item| !item.is_empty())
                {
                    let (name, column) = self.item(&rows, item, false);
                    rows.columns.insert(name, column);
                }
            }
            ("parse" | "parse-where", _) => {
                let halves = split(rest, Word("with"));
                let parsed = self.expression(&rows, halves[0]);
                // A word after a colon is a type. Every other word of the pattern is a new column.
                let pattern = halves.get(1).copied().unwrap_or_default();
                for (at, token) in pattern.iter().enumerate() {
                    if let Word(name) = token
                        && pattern[..at].last() != Some(&Symbol(":"))
                        && self.spend(parsed.inputs.len())
                    {
                        rows.columns.insert(name.to_string(), parsed.clone());
                    }
                }
            }
            ("distinct", [Symbol("*")]) => {}
            ("project", _) => return self.projected(&rows, rest, false),
            ("distinct", _) => {
                self.decides_rows(&rows, rest);
                return self.projected(&rows, rest, false);
            }
            ("summarize", _) => return self.summarize(rows, rest),
            ("count", []) => {
                return Rows {
                    columns: [("Count".into(), Output::empty())].into(),
                    ..Rows::default()
                };
            }
            ("join" | "lookup", _) => return self.join(rows, rest),
            ("union", _) => {
                return split(rest, Symbol(","))
                    .into_iter()
                    .fold(rows, |rows, other| {
                        let other = self.start(other);
                        self.append(rows, other)
                    });
            }
            _ => return unfollowed(),
        }
        rows
    }

    fn projected(&mut self, rows: &Rows, items: &[Token<'a>], are_aggregates: bool) -> Rows {
        let items = split(items, Symbol(","))
            .into_iter()
            .filter(|item| !item.is_empty());
        Rows {
            columns: items
                .map(|item| self.item(rows, item, are_aggregates))
                .collect(),
            ..Rows::default()
        }
    }

    fn summarize(&mut self, rows: Rows, tokens: &[Token<'a>]) -> Rows {
        let halves = split(tokens, Word("by"));
        let keys = halves.get(1).copied().unwrap_or_default();
        self.decides_rows(&rows, keys);
        let mut made = self.projected(&rows, keys, false).columns;
        made.extend(self.projected(&rows, halves[0], true).columns);
        // These give other columns of the chosen row under their own names.
        let keeps_row = halves[0]
            .iter()
            .any(|token| matches!(token, Word("arg_max" | "arg_min" | "take_any")));
        let mut result = if keeps_row { rows } else { Rows::default() };
        result.columns.extend(made);
        result
    }

    fn join(&mut self, mut left: Rows, tokens: &[Token<'a>]) -> Rows {
        let halves = split(tokens, Word("on"));
        let right = self.start(halves[0]);
        for key in halves.get(1).copied().unwrap_or_default().windows(3) {
            match key {
                [Word("$left"), _, name] => self.decides_rows(&left, &[*name]),
                [Word("$right"), _, name] => self.decides_rows(&right, &[*name]),
                _ => {}
            }
        }
        for key in split(halves.get(1).copied().unwrap_or_default(), Symbol(",")) {
            if let [Word(name)] = key {
                self.decides_rows(&right, key);
                self.decides_rows(&left, key);
                let column = self.column(&left, name);
                left.columns.insert(name.to_string(), column);
            }
        }
        // A name on both sides stays with the left. The right's gets a number after it.
        for (name, column) in right.columns {
            let name = if left.columns.contains_key(&name) {
                format!("{name}1")
            } else {
                name
            };
            left.columns.insert(name, column);
        }
        left.stars.extend(right.stars);
        Rows {
            is_union: false,
            is_open: left.is_open || right.is_open,
            ..left
        }
    }

    fn append(&mut self, first: Rows, second: Rows) -> Rows {
        let mut columns = BTreeMap::new();
        if !self.spend(first.columns.len() + second.columns.len() + first.stars.len()) {
            return unfollowed();
        }
        for name in first.columns.keys().chain(second.columns.keys()) {
            let mut column = self.column(&first, name);
            column.absorb(self.column(&second, name));
            columns.insert(name.clone(), column.tidied());
        }
        Rows {
            columns,
            stars: [first.stars, second.stars].concat(),
            is_union: true,
            is_open: first.is_open || second.is_open,
        }
    }

    fn decides_rows(&mut self, rows: &Rows, tokens: &[Token<'a>]) {
        let found = self.expression(rows, tokens);
        self.statement.row_inputs.extend(found.inputs);
    }

    /// `name = expression`, or an expression, which is named after the column or property in it.
    fn item(&mut self, rows: &Rows, tokens: &[Token<'a>], is_aggregate: bool) -> (String, Output) {
        if let [Word(name), Symbol("="), value @ ..]
        | [
            Symbol("["),
            Text(name),
            Symbol("]"),
            Symbol("="),
            value @ ..,
        ] = tokens
        {
            return (name.to_string(), self.expression(rows, value));
        }
        let (mut inner, mut words) = (tokens, Vec::new());
        while let [Word(function), Symbol("("), rest @ ..] = inner {
            if is_aggregate
                && inner.len() == tokens.len()
                && !matches!(*function, "arg_max" | "arg_min" | "take_any")
            {
                words.push(function.trim_start_matches("make_"));
            }
            inner = rest;
        }
        let path = inner.iter().take_while(|token| {
            matches!(token, Word(_) | Text(_) | Symbol("." | "[" | "]")) && **token != Word("to")
        });
        let before = words.len();
        words.extend(path.filter_map(|token| {
            if let Word(word) | Text(word) = token {
                Some(*word)
            } else {
                None
            }
        }));
        words.extend((words.len() == before).then_some(""));
        (words.join("_"), self.expression(rows, tokens))
    }

    fn expression(&mut self, rows: &Rows, mut tokens: &[Token<'a>]) -> Output {
        let (mut found, mut before) = (Output::empty(), Symbol("("));
        while let [token, rest @ ..] = tokens {
            let follows_value = match before {
                Word(word) => !is_keyword(word),
                other => matches!(other, Text(_) | Literal | Symbol(")" | "]" | ".")),
            };
            let mut next = rest;
            match (token, rest) {
                // Literals whose content is not an expression.
                (
                    Word("datetime" | "dynamic" | "typeof" | "time" | "timespan" | "guid"),
                    [Symbol("("), ..],
                ) => next = bracketed(rest).1,
                (Symbol("("), _) if split(bracketed(tokens).0, Symbol("|")).len() > 1 => {
                    let (inner, after) = bracketed(tokens);
                    self.pipeline(inner)
                        .columns
                        .into_values()
                        .for_each(|column| found.absorb(column));
                    next = after;
                }
                (Word(_), [Symbol("(" | "="), ..]) => {}
                (Word(name), _)
                    if !follows_value && !is_keyword(name) && !self.defined.contains_key(name) =>
                {
                    found.absorb(self.column(rows, name));
                }
                (Symbol("["), [Text(name), Symbol("]"), ..]) if !follows_value => {
                    found.absorb(self.column(rows, name))
                }
                _ => {}
            }
            (before, tokens) = (tokens[tokens.len() - next.len() - 1], next);
        }
        found.tidied()
    }

    fn column(&mut self, rows: &Rows, name: &str) -> Output {
        if !self.spend(
            rows.columns
                .get(name)
                .map_or(rows.stars.len(), |column| column.inputs.len()),
        ) {
            return Output::default();
        }
        rows.columns.get(name).cloned().unwrap_or_else(|| {
            let certain = rows.stars.len() == 1 && !rows.is_open;
            let inputs: Vec<_> = rows
                .stars
                .iter()
                .map(|table| ColumnRef {
                    table: *table,
                    name: name.into(),
                    certain,
                })
                .collect();
            self.statement.mentions.extend(inputs.iter().cloned());
            let is_known = !inputs.is_empty() || rows.is_union || rows.columns.is_empty();
            Output {
                name: name.into(),
                inputs,
                is_complete: is_known && !rows.is_open,
            }
        })
    }
}
