//! Whether a name announces a credential, and whether a value could be one.

use super::{MARK, Secret};
use crate::privacy::sensitive::words;

/// What a name says of the value that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Hint {
    Authorization,
    Password,
    /// An API key, a token or a client secret.
    Key,
    /// A word with innocent uses too, such as `key`. Only a random value counts.
    Vague,
}

/// The words that make the `key` after them a credential.
const KEY_KINDS: &[&str] = &[
    "access",
    "account",
    "api",
    "app",
    "application",
    "auth",
    "bearer",
    "client",
    "consumer",
    "developer",
    "function",
    "functions",
    "licence",
    "license",
    "master",
    "oauth",
    "personal",
    "private",
    "refresh",
    "sas",
    "secret",
    "security",
    "session",
    "shared",
    "storage",
    "subscription",
];

/// The words that make the `token` after them a position in a list.
const PAGING: &[&str] = &[
    "continuation",
    "delta",
    "next",
    "page",
    "paging",
    "skip",
    "sync",
];

impl Hint {
    pub fn of(name: &str) -> Option<Self> {
        if ["appid", "code", "cookie", "sig"]
            .iter()
            .any(|vague| name.eq_ignore_ascii_case(vague))
        {
            return Some(Self::Vague);
        }
        if !may_hint(name) {
            return None;
        }
        let mut words = words(name);
        while words.last().is_some_and(|last| is_filler(last)) {
            words.pop();
        }
        let last = words.pop()?;
        let before = words.pop().unwrap_or_default();
        let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| last.ends_with(suffix));
        let is_key = last
            .strip_suffix("key")
            .is_some_and(|kind| KEY_KINDS.contains(&kind));
        Some(match last.as_str() {
            "authorization" => Self::Authorization,
            _ if ends(&[
                "password",
                "passwd",
                "pwd",
                "passphrase",
                "passwort",
                "kennwort",
            ]) =>
            {
                Self::Password
            }
            _ if ends(&["token"])
                && PAGING
                    .iter()
                    .any(|word| before == *word || last.contains(word)) =>
            {
                return None;
            }
            "key" if KEY_KINDS.contains(&before.as_str()) => Self::Key,
            "pat" | "sas" | "bearer" => Self::Key,
            _ if ends(&["secret", "token", "apikey"]) || is_key => Self::Key,
            "key" | "auth" | "pass" | "credential" | "credentials" => Self::Vague,
            _ => return None,
        })
    }

    /// Whether `value` could be what the name says, and is not a placeholder.
    pub fn accepts(self, value: &str) -> bool {
        let spaces = value.matches(' ').count();
        let plausible = match self {
            Self::Password => value.len() >= 3 && spaces < 2,
            Self::Authorization => value.len() >= 6 && spaces == 0,
            Self::Key => {
                value.len() >= 8
                    && spaces == 0
                    && (is_mixed(value) || value.len() >= 20 && !is_words(value))
            }
            Self::Vague => {
                spaces == 0
                    && value
                        .split(|c: char| !c.is_ascii_alphanumeric())
                        .any(|run| is_random(run, 20))
            }
        };
        plausible && !value.contains("://") && !is_placeholder(value)
    }

    /// What a literal is, when only its name speaks for it.
    pub fn secret(self) -> Secret {
        if self == Self::Authorization {
            Secret::Authorization
        } else {
            Secret::Key
        }
    }
}

/// A quick test that spares nearly every name from being split into words.
fn may_hint(name: &str) -> bool {
    const STARTS: &[&[u8]] = &[
        b"pas", b"pwd", b"key", b"tok", b"sec", b"aut", b"pat", b"sas", b"bea", b"cre", b"ken",
    ];
    name.len() <= 100
        && name
            .as_bytes()
            .windows(3)
            .any(|found| STARTS.iter().any(|start| found.eq_ignore_ascii_case(start)))
}

fn is_filler(word: &str) -> bool {
    [
        "value",
        "text",
        "string",
        "param",
        "parameter",
        "header",
        "dev",
        "test",
        "prod",
    ]
    .contains(&word)
        || word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it has both letters and digits.
pub(super) fn is_mixed(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic)
}

/// Whether it is long and keeps changing between letters and digits, as no word or name does.
pub(super) fn is_random(value: &str, shortest: usize) -> bool {
    let changes = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    value.len() >= shortest && changes.count() >= 3
}

/// Whether it reads as a name such as `odata.nextLinkAddress`, whose words are of an ordinary length.
fn is_words(value: &str) -> bool {
    let words = words(value);
    words.len() > 1 && value.len() / words.len() >= 4
}

const PLACEHOLDER_WORDS: &[&str] = &[
    "your",
    "yours",
    "enter",
    "insert",
    "paste",
    "put",
    "replace",
    "here",
    "placeholder",
    "changeme",
    "redacted",
    "removed",
    "masked",
    "hidden",
    "example",
    "sample",
    "dummy",
    "todo",
    "tbd",
];

/// Words that name a credential, or its absence. A value made only of these is no credential.
const EMPTY_WORDS: &[&str] = &[
    "my",
    "the",
    "api",
    "access",
    "client",
    "user",
    "db",
    "key",
    "apikey",
    "token",
    "secret",
    "password",
    "mypassword",
    "yourpassword",
    "pass",
    "pwd",
    "passwd",
    "value",
    "string",
    "text",
    "null",
    "none",
    "true",
    "false",
    "yes",
    "no",
    "bearer",
    "basic",
    "change",
    "me",
    "n",
    "a",
];

pub(super) fn is_placeholder(value: &str) -> bool {
    let value = value.trim();
    let is_wrapped = [
        ("<", ">"),
        ("[", "]"),
        ("{", "}"),
        ("${", "}"),
        ("$(", ")"),
        ("%", "%"),
        ("#[", "]"),
        ("#{", "}#"),
        ("#{", "}"),
        ("__", "__"),
    ]
    .iter()
    .any(|(open, close)| value.starts_with(open) && value.ends_with(close));
    if value.contains(MARK) || is_wrapped {
        return true;
    }
    let meets_password_rules =
        is_mixed(value) && value.contains(['!', '@', '#', '$', '%', '^', '&']);
    if meets_password_rules
        || value
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|run| is_random(run, 8))
    {
        return false;
    }
    let words = words(value);
    let is_crosses = |word: &str| word.len() >= 3 && word.bytes().all(|byte| byte == b'x');
    words
        .iter()
        .any(|word| PLACEHOLDER_WORDS.contains(&word.as_str()) || is_crosses(word))
        || words.iter().all(|word| {
            EMPTY_WORDS.contains(&word.as_str()) || word.bytes().all(|byte| byte == b'0')
        })
}
