//! Connection strings of OLE DB, ODBC and ADO.NET: `key=value;key="quoted; value";key={braced}`.
//!
//! Inside a quoted value a `;` is ordinary text, and the closing character is written twice to
//! stand for itself. No text is refused: a quote that is not closed at the end of its setting is
//! an ordinary character.

use std::borrow::Cow;

use super::Span;
use super::edit::TextEdit;

/// The keys that name a server, the most usual first.
pub(crate) const SERVER_KEYS: &[&str] = &[
    "server",
    "data source",
    "host",
    "hostname",
    "address",
    "servernode",
];

/// The keys whose value is another connection string, which OLE DB hands on to an ODBC driver.
pub(crate) const NESTING_KEYS: &[&str] = &["extended properties", "provider string"];

/// One `key=value` of a connection string.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Setting<'a> {
    pub key: &'a str,
    /// Without its quotes, and with doubled quotes made single.
    pub value: Cow<'a, str>,
    /// The value as written, with its quotes and without the spaces around it.
    pub value_span: Span,
    quotes: Option<Quotes>,
}

impl Setting<'_> {
    /// Whether its key is one of `keys`, in any case.
    pub fn has_key(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| key.eq_ignore_ascii_case(self.key))
    }

    /// The edit that gives it another value. Its quotes stay, and it gains some if it needs them.
    pub fn set_value(&self, value: &str) -> TextEdit {
        let needs_quotes =
            value.contains(';') || value.trim() != value || Quotes::opening(value).is_some();
        let written = match self.quotes {
            Some(quotes) => quotes.enclose(value),
            None if needs_quotes => Quotes::DOUBLE.enclose(value),
            None => value.to_owned(),
        };
        TextEdit::new(self.value_span.range(), written)
    }
}

/// The settings of a connection string, in order. A stretch without `=` is passed over.
pub(crate) fn settings(text: &str) -> impl Iterator<Item = Setting<'_>> {
    Parser {
        text,
        position: 0,
        unclosed_braces_end: 0,
    }
}

/// The value of the first setting that has one of `keys`.
pub(crate) fn value<'a>(text: &'a str, keys: &[&str]) -> Option<Cow<'a, str>> {
    let setting = settings(text).find(|setting| setting.has_key(keys))?;
    Some(setting.value)
}

/// Every server that a connection string names, also in one that is nested in it.
pub(crate) fn servers(text: &str) -> Vec<String> {
    let mut servers = Vec::new();
    for setting in settings(text) {
        if setting.has_key(SERVER_KEYS) {
            servers.push(setting.value.into_owned());
        } else if setting.has_key(NESTING_KEYS) {
            servers.extend(value(&setting.value, SERVER_KEYS).map(Cow::into_owned));
        }
    }
    servers
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Quotes {
    open: char,
    close: char,
}

impl Quotes {
    const DOUBLE: Self = Self::new('"', '"');
    const SINGLE: Self = Self::new('\'', '\'');
    const BRACES: Self = Self::new('{', '}');

    const fn new(open: char, close: char) -> Self {
        Self { open, close }
    }

    /// The quotes that `text` starts with.
    fn opening(text: &str) -> Option<Self> {
        [Self::DOUBLE, Self::SINGLE, Self::BRACES]
            .into_iter()
            .find(|quotes| text.starts_with(quotes.open))
    }

    fn enclose(self, value: &str) -> String {
        let Self { open, close } = self;
        let escaped = value.replace(close, &format!("{close}{close}"));
        format!("{open}{escaped}{close}")
    }

    fn unescape(self, content: &str) -> Cow<'_, str> {
        let close = self.close;
        if content.contains(close) {
            let single = close.to_string();
            content.replace(&single.repeat(2), &single).into()
        } else {
            content.into()
        }
    }

    /// The position of the first closing character at or after `from` that is not doubled.
    fn find_close(self, text: &str, mut from: usize) -> Option<usize> {
        loop {
            let found = from + text[from..].find(self.close)?;
            if !text[found + 1..].starts_with(self.close) {
                return Some(found);
            }
            from = found + 2;
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    /// A `{` before this position is known not to be closed. Without this, `a={;a={;…` would be
    /// searched to its end once for each setting.
    unclosed_braces_end: usize,
}

impl<'a> Iterator for Parser<'a> {
    type Item = Setting<'a>;

    fn next(&mut self) -> Option<Setting<'a>> {
        let (before, after) = self.text[self.position..].split_once('=')?;
        let key = before.rsplit(';').next().unwrap_or(before).trim();
        let start = self.text.len() - after.trim_start().len();

        let setting = self
            .quoted(key, start)
            .unwrap_or_else(|| self.unquoted(key, start));
        self.position = setting.value_span.range().end;
        Some(setting)
    }
}

impl<'a> Parser<'a> {
    /// None unless the value at `start` opens a quote that closes at the end of the setting.
    fn quoted(&mut self, key: &'a str, start: usize) -> Option<Setting<'a>> {
        let quotes = Quotes::opening(&self.text[start..])?;
        if quotes == Quotes::BRACES && start < self.unclosed_braces_end {
            return None;
        }

        match quotes.find_close(self.text, start + 1) {
            Some(close) if self.is_end_of_setting(close + 1) => Some(Setting {
                key,
                value: quotes.unescape(&self.text[start + 1..close]),
                value_span: (start..close + 1).into(),
                quotes: Some(quotes),
            }),
            close => {
                if quotes == Quotes::BRACES {
                    self.unclosed_braces_end = close.unwrap_or(self.text.len());
                }
                None
            }
        }
    }

    fn unquoted(&self, key: &'a str, start: usize) -> Setting<'a> {
        let rest = &self.text[start..];
        let value = rest.split(';').next().unwrap_or(rest).trim_end();
        Setting {
            key,
            value: value.into(),
            value_span: (start..start + value.len()).into(),
            quotes: None,
        }
    }

    fn is_end_of_setting(&self, position: usize) -> bool {
        let rest = self.text[position..].trim_start();
        rest.is_empty() || rest.starts_with(';')
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::syntax::edit;

    fn pairs(text: &str) -> Vec<String> {
        settings(text)
            .map(|setting| format!("{}: {}", setting.key, setting.value))
            .collect()
    }

    #[test]
    fn a_quoted_value_may_hold_separators() {
        let text = r#"Cube="a;catalog=b"; INITIAL CATALOG = "Say ""hi"";" ;x=1"#;
        assert_eq!(
            value(text, &["initial catalog", "catalog"]).as_deref(),
            Some("Say \"hi\";")
        );
        assert_eq!(value(text, &["x"]).as_deref(), Some("1"));
        assert_eq!(value(text, &["y"]), None);
    }

    #[test]
    fn braces_and_single_quotes_quote_too() {
        assert_eq!(
            pairs("Driver={SQL Server};Pwd={a;}}b};flag;Name='O''Neil';Empty=;Sum=a=b"),
            [
                "Driver: SQL Server",
                "Pwd: a;}b",
                "Name: O'Neil",
                "Empty: ",
                "Sum: a=b"
            ]
        );
    }

    #[test]
    fn a_quote_that_is_not_closed_swallows_no_other_setting() {
        assert_eq!(
            pairs(r#"Server="a;Pwd="b";Host={0}.corp;Uid={c"#),
            [r#"Server: "a"#, "Pwd: b", "Host: {0}.corp", "Uid: {c"]
        );
        assert_eq!(settings(&"a={;".repeat(100_000)).count(), 100_000);
    }

    #[test]
    fn a_span_covers_the_value_with_its_quotes() {
        let text = "a = 'é' ; b= two words ;";
        let written: Vec<_> = settings(text)
            .map(|setting| &text[setting.value_span.range()])
            .collect();
        assert_eq!(written, ["'é'", "two words"]);
    }

    proptest! {
        #[test]
        fn a_new_value_reads_back_and_changes_no_other(
            old in prop::sample::select(&["x", "\"x\"", "'x'", "{x}"][..]),
            new in "[a;=\"'{} é]{0,8}",
        ) {
            let text = format!("a=1;b={old};c=3");
            let setting = settings(&text).nth(1).unwrap();
            let edited = edit::apply(&text, vec![setting.set_value(&new)]);
            prop_assert_eq!(pairs(&edited), ["a: 1", &format!("b: {new}"), "c: 3"]);
        }
    }
}
