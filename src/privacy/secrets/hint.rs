//! Whether a name announces a credential, and which values could be that credential.

use super::appearance::{has_letters_and_digits, has_random_run, is_placeholder};
use super::{SHORTEST_PASSWORD, Secret};
use crate::identifier::split_words;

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

/// Names that are vague when they stand alone, and mean nothing at the end of a longer name.
const VAGUE_NAMES: &[&str] = &["appid", "code", "cookie", "sig"];

/// The same for words that are vague at the end of any name.
const VAGUE_WORDS: &[&str] = &["key", "auth", "pass", "credential", "credentials"];

const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "passwort",
    "kennwort",
];

const KEY_ENDINGS: &[&str] = &["secret", "token", "apikey"];

/// `pat` is a personal access token, and `sas` a shared access signature.
const KEY_WORDS: &[&str] = &["pat", "sas", "bearer"];

/// The words that make the `key` after them a credential.
#[rustfmt::skip]
const KEY_KINDS: &[&str] = &[
    "access", "account", "api", "app", "application", "auth", "bearer", "client", "consumer",
    "developer", "function", "functions", "licence", "license", "master", "oauth", "personal",
    "private", "refresh", "sas", "secret", "security", "session", "shared", "storage",
    "subscription",
];

/// The words that make the `token` after them a position in a list.
const PAGING_WORDS: &[&str] = &[
    "continuation",
    "delta",
    "next",
    "page",
    "paging",
    "skip",
    "sync",
];

/// Words that may end a name without changing what it says, as in `TokenValue`.
const FILLER_WORDS: &[&str] = &[
    "value",
    "text",
    "string",
    "param",
    "parameter",
    "header",
    "dev",
    "test",
    "prod",
];

const SHORTEST_AUTHORIZATION: usize = 6;
const SHORTEST_KEY: usize = 8;
/// The shortest key that has no digits, or whose name is vague.
const SHORTEST_UNCERTAIN_KEY: usize = 20;

impl Hint {
    /// What the last words of a name say. None for most names.
    pub fn of(name: &str) -> Option<Self> {
        if VAGUE_NAMES
            .iter()
            .any(|vague| name.eq_ignore_ascii_case(vague))
        {
            return Some(Self::Vague);
        }
        if !may_hint(name) {
            return None;
        }

        let mut words = split_words(name);
        while words.last().is_some_and(|last| is_filler(last)) {
            words.pop();
        }
        let last = words.pop()?;
        let before = words.pop().unwrap_or_default();
        Self::of_last_words(&before, &last)
    }

    fn of_last_words(before: &str, last: &str) -> Option<Self> {
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
        let is_paging_token = last.ends_with("token")
            && PAGING_WORDS
                .iter()
                .any(|word| before == *word || last.contains(word));
        let is_kind_of_key = match last.strip_suffix("key") {
            Some("") => KEY_KINDS.contains(&before),
            Some(kind) => KEY_KINDS.contains(&kind),
            None => false,
        };

        if last == "authorization" {
            Some(Self::Authorization)
        } else if ends_in(PASSWORD_ENDINGS) {
            Some(Self::Password)
        } else if is_paging_token {
            None
        } else if is_kind_of_key || ends_in(KEY_ENDINGS) || KEY_WORDS.contains(&last) {
            Some(Self::Key)
        } else if VAGUE_WORDS.contains(&last) {
            Some(Self::Vague)
        } else {
            None
        }
    }

    /// Whether `value` could be what the name says, and is not a placeholder.
    pub fn accepts(self, value: &str) -> bool {
        let spaces = value.matches(' ').count();
        let is_plausible = match self {
            Self::Password => spaces < 2 && value.len() >= SHORTEST_PASSWORD,
            Self::Authorization => spaces == 0 && value.len() >= SHORTEST_AUTHORIZATION,
            Self::Key => spaces == 0 && looks_like_key(value),
            Self::Vague => spaces == 0 && has_random_run(value, SHORTEST_UNCERTAIN_KEY),
        };
        is_plausible && !value.contains("://") && !is_placeholder(value)
    }

    /// What a literal is, when only its name speaks for it.
    pub fn secret(self) -> Secret {
        match self {
            Self::Authorization => Secret::Authorization,
            Self::Password | Self::Key | Self::Vague => Secret::Key,
        }
    }
}

/// A quick test that spares nearly every name from being split into words.
fn may_hint(name: &str) -> bool {
    /// Each word that gives a hint holds one of these.
    const TRIGRAMS: &[&[u8]] = &[
        b"pas", b"pwd", b"key", b"tok", b"sec", b"aut", b"pat", b"sas", b"bea", b"cre", b"ken",
    ];
    const LONGEST_NAME: usize = 100;

    let is_trigram = |three: &[u8]| {
        TRIGRAMS
            .iter()
            .any(|known| three.eq_ignore_ascii_case(known))
    };
    name.len() <= LONGEST_NAME && name.as_bytes().windows(3).any(is_trigram)
}

fn is_filler(word: &str) -> bool {
    FILLER_WORDS.contains(&word) || word.bytes().all(|byte| byte.is_ascii_digit())
}

fn looks_like_key(value: &str) -> bool {
    if has_letters_and_digits(value) {
        value.len() >= SHORTEST_KEY
    } else {
        value.len() >= SHORTEST_UNCERTAIN_KEY && !is_made_of_words(value)
    }
}

/// Whether it reads as a name such as `odata.nextLinkAddress`. Random letters split into far
/// shorter words.
fn is_made_of_words(value: &str) -> bool {
    const SHORTEST_MEAN_WORD: usize = 4;

    let count = split_words(value).len();
    count > 1 && value.len() / count >= SHORTEST_MEAN_WORD
}
