//! Reads the text of `preflight.toml`. A mistake gets its line, and the nearest valid name.

use toml::de::{DeTable, DeValue};

use super::{Config, Question};
use crate::error::{Error, ErrorCode, Result};
use crate::model::ObjectId;
use crate::read::encoding;
use crate::service::facts::FACTS;
use crate::text::{nearest, same_name};

const VERSION: u32 = 1;

/// One step of the way to a value in the file.
#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Item(usize),
}
use Step::{Item, Key};

struct Mistake<'a> {
    path: Vec<Step<'a>>,
    message: String,
}

fn mistake<'a>(path: &[Step<'a>], message: impl Into<String>) -> Result<(), Mistake<'a>> {
    Err(Mistake {
        path: path.to_vec(),
        message: message.into(),
    })
}

impl Config {
    /// Reads the bytes of a file, in any encoding that a Windows editor or shell saves.
    pub fn from_bytes(bytes: &[u8], checks: &[&str]) -> Result<Self> {
        Self::parse(&encoding::decode(bytes.to_vec()), checks)
    }

    /// `checks` holds the id of every check.
    pub fn parse(text: &str, checks: &[&str]) -> Result<Self> {
        // TOML refuses a bare carriage return, which some editors end a line with.
        let text = &text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let offset = error.span().map(|span| span.start);
            let line = offset.and_then(|offset| text.lines().nth(line_number(text, offset) - 1));
            located(
                text,
                offset,
                &reword(error.message(), line.unwrap_or_default()),
            )
        })?;
        if let Err(Mistake { path, message }) = config.validate(checks) {
            return Err(located(text, offset_of(text, &path), &message));
        }
        config.checks = config
            .checks
            .into_iter()
            .map(|(id, level)| (check_id(&id), level))
            .collect();
        config
            .suppress
            .iter_mut()
            .for_each(|suppression| suppression.check = check_id(&suppression.check));
        Ok(config)
    }

    fn validate(&self, checks: &[&str]) -> Result<(), Mistake<'_>> {
        if let Some(version) = self.version.filter(|version| *version != VERSION) {
            let message = format!(
                "This release reads version {VERSION} of the file, not {version}. Update pbix-preflight."
            );
            return mistake(&[Key("version")], message);
        }
        for id in self.checks.keys() {
            known_check(id, checks, &[Key("checks"), Key(id)])?;
        }
        for (index, suppression) in self.suppress.iter().enumerate() {
            known_check(
                &suppression.check,
                checks,
                &[Key("suppress"), Item(index), Key("check")],
            )?;
            if suppression
                .finding
                .as_ref()
                .is_some_and(|finding| ObjectId::parse(finding).is_none())
            {
                let message = "This must be the 16 digits of a finding's `portableFingerprint`, as `check --format json` prints it.";
                return mistake(&[Key("suppress"), Item(index), Key("finding")], message);
            }
        }
        self.validate_stages()
    }

    fn validate_stages(&self) -> Result<(), Mistake<'_>> {
        let Some(last) = self.stage.len().checked_sub(1) else {
            return Ok(());
        };
        let (fewest, most) = (FACTS.fewest_stages.value, FACTS.most_stages.value);
        if !(fewest..=most).contains(&(self.stage.len() as u64)) {
            let message = format!(
                "A pipeline has {fewest} to {most} stages, not {}. Give each a [[stage]] table.",
                last + 1
            );
            return mistake(&[Key("stage"), Item(last)], message);
        }
        for (index, stage) in self.stage.iter().enumerate() {
            if stage.name.trim().is_empty()
                || self.stage[..index]
                    .iter()
                    .any(|other| same_name(&other.name, &stage.name))
            {
                return mistake(
                    &[Key("stage"), Item(index), Key("name")],
                    "Each stage needs a name of its own.",
                );
            }
            if let Some(idle) = stage
                .source_rule
                .iter()
                .position(|rule| rule.to.is_none() && rule.to_database.is_none())
            {
                let path = [Key("stage"), Item(index), Key("source-rule"), Item(idle)];
                return mistake(
                    &path,
                    "This rule changes nothing. Add `to`, `to-database` or both.",
                );
            }
        }
        Ok(())
    }
}

fn check_id(written: &str) -> String {
    written.trim().to_ascii_lowercase().replace('_', "-")
}

fn known_check<'a>(written: &str, checks: &[&str], path: &[Step<'a>]) -> Result<(), Mistake<'a>> {
    let id = check_id(written);
    if checks.contains(&id.as_str()) {
        return Ok(());
    }
    let remedy = match nearest(&id, checks.iter().copied()) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "`pbix-preflight explain` lists them.".into(),
    };
    mistake(
        path,
        format!("There is no check called `{written}`. {remedy}"),
    )
}

fn line_number(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

fn located(text: &str, offset: Option<usize>, message: &str) -> Error {
    let place = offset.map(|offset| format!("Line {}: ", line_number(text, offset)));
    Error::new(ErrorCode::Config, place.unwrap_or_default() + message)
}

fn offset_of(text: &str, path: &[Step]) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let root = toml::Spanned::new(root.span(), DeValue::Table(root.into_inner()));
    let found = path.iter().try_fold(&root, |value, step| match *step {
        Key(key) => value.get_ref().get(key),
        Item(index) => value.get_ref().get(index),
    });
    found.map(|value| value.span().start)
}

/// Turns a message of serde or of the TOML parser into advice for someone who knows neither.
fn reword(message: &str, line: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field") {
        let key = quoted.next().unwrap_or_default();
        return unknown_key(key, &quoted.collect::<Vec<_>>());
    }
    if message.starts_with("missing field") {
        return format!(
            "This table needs the key `{}`.",
            quoted.next().unwrap_or_default()
        );
    }
    if message.starts_with("invalid type") || message.starts_with("invalid value") {
        let wanted = match message
            .rsplit_once("expected ")
            .map_or("", |(_, wanted)| wanted)
        {
            "a boolean" => "true or false, without quotes",
            "u32" | "u64" => "a whole number of 0 or more, without quotes",
            "a string" => "text in quotes",
            "a sequence" if line.trim_start().starts_with('[') => {
                "a list: write the heading in double brackets, [[ ]]"
            }
            "a sequence" => "a list in square brackets",
            _ => "a table: write its heading in single brackets, [ ]",
        };
        return format!("This must be {wanted}.");
    }
    if message.ends_with('.') {
        return message.to_owned();
    }
    let remedy = if line.contains(['“', '”', '‘', '’']) {
        "Replace the curly quotes with straight ones."
    } else if line.contains('\u{a0}') {
        "Type the line again: it holds a no-break space, as text copied from a web page often does."
    } else if line.contains('\\') {
        "Put text that holds a backslash in single quotes."
    } else if message.contains("duplicate") {
        "Keep one of the two."
    } else {
        "Write each setting as key = \"text\", key = 8 or key = true."
    };
    format!("This is not valid TOML ({message}). {remedy}")
}

fn unknown_key(key: &str, known: &[&str]) -> String {
    let is_question = || {
        Question::form()
            .iter()
            .any(|question| question.key.key() == key)
    };
    let remedy = match nearest(&key.replace('_', "-"), known.iter().copied()) {
        Some(near) => format!("Did you mean `{near}`?"),
        None if is_question() => "It belongs under [profile].".into(),
        None => format!("The keys here are: {}.", known.join(", ")),
    };
    format!("`{key}` is not a key here. {remedy}")
}
