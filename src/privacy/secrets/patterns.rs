//! Finds credentials inside one literal, comment or description, by the text around them.

use base64::Engine;

use super::judge::{Hint, is_mixed, is_placeholder, is_random};
use super::{Hit, Secret};

/// The start of each well-known kind of token, and the fewest characters in one.
const PREFIXES: &[(&str, usize)] = &[
    ("AIza", 39),
    ("AKIA", 20),
    ("ASIA", 20),
    ("ATATT", 40),
    ("SG.", 40),
    ("dapi", 36),
    ("eyJ", 40),
    ("gho_", 24),
    ("ghp_", 24),
    ("ghs_", 24),
    ("ghu_", 24),
    ("github_pat_", 30),
    ("glpat-", 24),
    ("hf_", 30),
    ("npm_", 36),
    ("pat-eu1-", 36),
    ("pat-na1-", 36),
    ("rk_live_", 24),
    ("shpat_", 30),
    ("sk-", 30),
    ("sk_live_", 24),
    ("sk_test_", 24),
    ("xoxb-", 24),
    ("xoxp-", 24),
    ("ya29.", 30),
];

/// The words before the credential in an `Authorization` value.
const SCHEMES: &[&str] = &[
    "bearer",
    "basic",
    "token",
    "apikey",
    "api-key",
    "oauth",
    "ssws",
    "zoho-oauthtoken",
];

/// How far back the name of a value may start.
const LONGEST_NAME: usize = 60;

/// `text` is as written. In a literal a quote is doubled, and no hit ever parts such a pair.
pub(super) fn find(text: &str, in_literal: bool) -> Vec<Hit> {
    let mut hits = Vec::new();
    if text.len() < 6 || is_blob(text) {
        return hits;
    }
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let mut next = at + 1;
        let hit = match bytes[at] {
            b':' if text[at..].starts_with("://") => url_password(text, at + 3),
            b'=' | b':' => named_value(text, at, in_literal),
            b'-' if text[at..].starts_with("-----BEGIN ") => private_key(text, at),
            byte if byte.is_ascii_alphanumeric() => {
                next = at + run(&text[at..], is_token_character);
                known_token(text, at..next).or_else(|| after_scheme(text, at..next))
            }
            _ => None,
        };
        at = hit.as_ref().map_or(next, |hit| hit.range.end.max(next));
        hits.extend(hit);
    }
    hits
}

/// Typed-in rows and images are long runs of Base64, in which anything may turn up by chance.
fn is_blob(text: &str) -> bool {
    let data = text
        .strip_prefix("data:")
        .and_then(|uri| uri.split_once("base64,"))
        .map_or(text, |(_, data)| data);
    data.len() > 200
        && data
            .trim_end_matches('=')
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn is_token_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | '~')
}

fn known_token(text: &str, word: std::ops::Range<usize>) -> Option<Hit> {
    let token = text[word.clone()].trim_end_matches('.');
    if token.len() < 20 {
        return None;
    }
    let has_prefix = PREFIXES.iter().any(|(prefix, shortest)| {
        let has_shape = || match *prefix {
            // Power BI's own public links start like this too, but have one part.
            "eyJ" | "SG." => token.split('.').count() == 3,
            "AKIA" | "ASIA" => {
                token.len() == 20
                    && !token.contains(|c: char| c.is_lowercase() || !c.is_alphanumeric())
            }
            "AIza" => token.len() == 39,
            "sk-" | "hf_" | "npm_" | "dapi" => {
                token.split(['-', '_']).any(|part| is_random(part, 16))
            }
            _ => true,
        };
        token.starts_with(prefix) && token.len() >= *shortest && has_shape()
    });
    let is_entra_secret =
        (37..=40).contains(&token.len()) && matches!(token.get(3..6), Some("7Q~" | "8Q~"));
    ((has_prefix || is_entra_secret) && is_mixed(token) && !is_placeholder(token)).then(|| Hit {
        range: word.start..word.start + token.len(),
        secret: Secret::Token,
    })
}

/// `Bearer` or `Basic`, and a credential, wherever they stand.
fn after_scheme(text: &str, word: std::ops::Range<usize>) -> Option<Hit> {
    let is = |scheme: &str| text[word.clone()].eq_ignore_ascii_case(scheme);
    let rest = text[word.end..]
        .strip_prefix(' ')
        .filter(|_| is("bearer") || is("basic"))?;
    let value = &rest[..run(rest, |c| {
        is_token_character(c) || matches!(c, '+' | '/' | '=')
    })];
    let is_pair = |pair: Vec<u8>| {
        pair.contains(&b':') && pair.iter().all(|byte| (b' '..=b'~').contains(byte))
    };
    let is_credential = if is("basic") {
        value.len() >= 8
            && base64::engine::general_purpose::STANDARD
                .decode(value)
                .is_ok_and(is_pair)
    } else {
        value.len() >= 12 && is_mixed(value) && !is_placeholder(value)
    };
    is_credential.then(|| Hit {
        range: word.end + 1..word.end + 1 + value.len(),
        secret: Secret::Authorization,
    })
}

/// The length of the scheme that starts an `Authorization` value, with its space.
pub(super) fn scheme_length(value: &str) -> usize {
    let word = value.split(' ').next().unwrap_or_default();
    let is_word = word.len() < value.len()
        && word.len() <= 20
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    let is_known = SCHEMES
        .iter()
        .any(|scheme| word.eq_ignore_ascii_case(scheme));
    if is_known || is_word && !is_placeholder(word) {
        value.len() - value[word.len()..].trim_start().len()
    } else {
        0
    }
}

/// `scheme://user:password@host`.
fn url_password(text: &str, start: usize) -> Option<Hit> {
    let authority = &text[start
        ..start
            + run(&text[start..], |c| {
                !(c.is_whitespace() || "/\"'?".contains(c))
            })];
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let start = start + user.len() + 1;
    let is_address = user.contains(';') || password.contains(';');
    (!is_address && !is_placeholder(password)).then(|| Hit {
        range: start..start + password.len(),
        secret: Secret::Password,
    })
}

fn private_key(text: &str, at: usize) -> Option<Hit> {
    const HEADING: &str = "PRIVATE KEY-----";
    let line: String = text[at..].chars().take(40).collect();
    let start = at + line.find(HEADING)? + HEADING.len();
    let length = run(&text[start..], |c| {
        c.is_ascii_alphanumeric() || c.is_whitespace() || "+/=#(),\\".contains(c)
    });
    (length >= 40).then(|| Hit {
        range: start..start + length,
        secret: Secret::Token,
    })
}

/// Where a name and its value stand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Connection,
    Url,
    Prose,
}

/// The name before the `=` or `:` at `sign`, with what it announces.
struct Name {
    hint: Hint,
    secret: Secret,
    setting: Setting,
}

fn name_before(text: &str, sign: usize) -> Option<Name> {
    let window = &text[text.ceil_char_boundary(sign.saturating_sub(LONGEST_NAME))..sign];
    let named = window.trim_end().trim_end_matches(['"', '\'', '\\', ']']);
    let lead =
        named.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let name = &named[lead.len()..];
    let is_bare = text[sign..].starts_with('=') && named.len() == window.trim_end().len();
    let is_first = sign <= LONGEST_NAME && lead.trim().is_empty();
    let setting = match lead.trim_end().chars().last() {
        Some('?' | '&') if is_bare => Setting::Url,
        Some(';') if is_bare => Setting::Connection,
        _ if is_bare && is_first && named.len() == window.len() => {
            let after = &text[sign..text.floor_char_boundary(sign + 400)];
            if after.contains('&') && !after.contains(';') {
                Setting::Url
            } else {
                Setting::Connection
            }
        }
        _ => Setting::Prose,
    };
    let is = |known: &str| name.eq_ignore_ascii_case(known);
    let (hint, secret) = match setting {
        Setting::Url | Setting::Connection if is("sig") || is("x-amz-signature") => {
            (Hint::Key, Secret::Signature)
        }

        Setting::Connection if is("accountkey") || is("sharedaccesskey") => {
            (Hint::Key, Secret::Password)
        }
        _ => {
            // Names such as `API key` are two words.
            let word_before = lead
                .strip_suffix(' ')
                .and_then(|lead| lead.rsplit(|c: char| !c.is_alphabetic()).next());
            let hint = Hint::of(name)?;
            let hint =
                word_before.map_or(Some(hint), |word| Hint::of(&format!("{word} {name}")))?;
            let is_certain = hint == Hint::Password && setting != Setting::Prose;
            (
                hint,
                if is_certain {
                    Secret::Password
                } else {
                    hint.secret()
                },
            )
        }
    };
    Some(Name {
        hint,
        secret,
        setting,
    })
}

/// `name=value` in a connection string or an address, and `name: "value"` in JSON, SQL or prose.
fn named_value(text: &str, sign: usize, in_literal: bool) -> Option<Hit> {
    let Name {
        hint,
        secret,
        setting,
    } = name_before(text, sign)?;
    let rest = text[sign + 1..].trim_start_matches(' ');
    let quotes: &[(&str, &str)] = &[
        ("\\\"\"", "\\\"\""),
        ("\"\"", "\"\""),
        ("\\\"", "\\\""),
        ("'", "'"),
        ("N'", "'"),
        ("\"", "\""),
        ("{", "}"),
    ];
    let quote = quotes.iter().find(|(open, _)| {
        rest.starts_with(open) && (*open != "{" || setting == Setting::Connection)
    });
    let rest = &rest[quote.map_or(0, |(open, _)| open.len())..];
    // Bounded, so that a text full of names is still read in linear time.
    let line = &rest[..rest.floor_char_boundary(4096)];
    let scheme = if hint == Hint::Authorization {
        scheme_length(line.split('"').next().unwrap_or(line))
    } else {
        0
    };
    let line = &line[scheme..];
    let value = match quote {
        Some((_, close)) => {
            let quoted = &line[..line.find(close).unwrap_or(line.len())];
            &quoted[..run(quoted, |c| c != '\n' && c != '\r')]
        }
        None => unquoted(line, setting, in_literal),
    };
    // Outside a literal, a quote after `Pwd=` more likely ends the text than starts the value.
    let is_code =
        quote.is_some() && value.trim_start().starts_with(['&', ',', ')']) && value.contains(' ');
    let is_word = quote.is_none()
        && setting == Setting::Prose
        && !(is_mixed(value) && value.len() >= 6 && !value.contains(['(', '[', '@'])
            || is_random(value, 8));
    let is_phrase = secret == Secret::Password
        && value.len() >= 3
        && !value.contains(['\'', '='])
        && !is_placeholder(value);
    let start = text.len() - rest.len() + scheme;
    (!is_code && !is_word && (hint.accepts(value) || is_phrase)).then(|| Hit {
        range: start..start + value.len(),
        secret,
    })
}

fn unquoted(line: &str, setting: Setting, in_literal: bool) -> &str {
    let ends = |&(at, c): &(usize, char)| {
        let closes = |after: &str| {
            after
                .trim_start()
                .chars()
                .next()
                .is_none_or(|next| ",})]&".contains(next))
        };
        match (setting, c) {
            (_, '\n' | '\r') => true,
            (_, '#') if line[at..].starts_with("#(") => true,
            (Setting::Connection, '"') if in_literal => {
                line[at..].strip_prefix("\"\"").is_some_and(closes) && !line[..at].ends_with('"')
            }
            (Setting::Connection, '\'') => closes(&line[at + 1..]),
            (Setting::Connection, _) => matches!(c, ';' | '"'),
            // Base64 has `=` only at its end. Anywhere else it starts another value.
            (Setting::Url | Setting::Prose, '=') => {
                line[at + 1..].starts_with(char::is_alphanumeric)
            }
            (Setting::Url, _) => c.is_whitespace() || "&\"'<>".contains(c),
            (Setting::Prose, _) => c.is_whitespace() || ";,\"'".contains(c),
        }
    };
    line[..line
        .char_indices()
        .find(ends)
        .map_or(line.len(), |(at, _)| at)]
        .trim_end()
}

/// What must follow a literal that ends in `Pwd=`, `"key": "` or `Bearer `.
pub(super) fn announced(text: &str) -> Option<(Hint, Secret)> {
    let last_word = text
        .strip_suffix(' ')
        .and_then(|text| text.rsplit(|c: char| !c.is_alphabetic()).next());
    if last_word.is_some_and(|word| word.eq_ignore_ascii_case("bearer")) {
        return Some((Hint::Authorization, Secret::Authorization));
    }
    let open = text
        .trim_end_matches([' ', '"', '\'', '{'])
        .strip_suffix(['=', ':'])?;
    // A label such as "Password: " announces nothing.
    let name = name_before(text, open.len())?;
    (name.setting != Setting::Prose || text.ends_with(['"', '\'', '=']))
        .then_some((name.hint, name.secret))
}
