//! Which columns hold personal or secret data, judged by name.

use crate::model::{Column, DataType};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Sensitive {
    Password,
    NationalId,
    CardNumber,
    BankAccount,
    Salary,
    BirthDate,
    Email,
    Phone,
}

/// The words of each kind. A phrase also matches when written as one word, as in `birthdate`.
const PHRASES: &[(Sensitive, &[&str])] = &[
    (
        Sensitive::Password,
        &[
            "password",
            "pass word",
            "passwd",
            "pwd",
            "passphrase",
            "api key",
            "client secret",
            "access token",
            "passwort",
            "kennwort",
            "wachtwoord",
            "contraseña",
            "senha",
            "mot de passe",
        ],
    ),
    (
        Sensitive::NationalId,
        &[
            "ssn",
            "social security number",
            "social security no",
            "social insurance number",
            "national id",
            "national identifier",
            "national identity",
            "national insurance number",
            "ni number",
            "nhs number",
            "passport number",
            "passport no",
            "passport id",
            "drivers license number",
            "driving licence number",
            "aadhaar",
            "bsn",
            "cpf",
            "dni",
            "pesel",
            "personnummer",
            "codice fiscale",
        ],
    ),
    (
        Sensitive::CardNumber,
        &[
            "credit card number",
            "credit card no",
            "debit card number",
            "card number",
            "card no",
            "cc number",
            "cvv",
        ],
    ),
    (
        Sensitive::BankAccount,
        &["iban", "bank account", "bank acct", "bankkonto"],
    ),
    (
        Sensitive::Salary,
        &[
            "salary",
            "base pay",
            "gehalt",
            "salaire",
            "salario",
            "salário",
            "salaris",
            "stipendio",
        ],
    ),
    (
        Sensitive::BirthDate,
        &[
            "birth date",
            "date of birth",
            "date birth",
            "birth day",
            "birth dt",
            "dob",
            "geburtsdatum",
            "geboortedatum",
            "date de naissance",
            "date naissance",
            "fecha de nacimiento",
            "fecha nacimiento",
            "data de nascimento",
            "data nascimento",
            "data di nascita",
        ],
    ),
    (Sensitive::Email, &["e mail"]),
    (
        Sensitive::Phone,
        &[
            "phone",
            "telephone",
            "mobile number",
            "cell phone",
            "telefon",
            "teléfono",
            "téléphone",
        ],
    ),
];

/// Words that may follow the phrase while the column still holds the thing itself.
const SAME_THING: &[&str] = &[
    "number",
    "no",
    "nr",
    "num",
    "address",
    "addr",
    "value",
    "text",
    "amount",
    "amt",
    "hash",
    "salt",
    "alternate",
    "annual",
    "monthly",
    "yearly",
    "usd",
    "eur",
    "gbp",
    "home",
    "work",
    "mobile",
    "primary",
    "employee",
    "customer",
];

/// Words that make it a flag, a count, a summary or a card that pays for nothing, wherever they stand before it.
const OTHER_THING: &[&str] = &[
    "is",
    "has",
    "have",
    "count",
    "total",
    "sum",
    "avg",
    "average",
    "mean",
    "median",
    "min",
    "max",
    "minimum",
    "maximum",
    "masked",
    "valid",
    "invalid",
    "missing",
    "reset",
    "change",
    "changed",
    "forgot",
    "require",
    "requires",
    "allow",
    "send",
    "use",
    "show",
    "by",
    "of",
    "with",
    "without",
    "loyalty",
    "gift",
    "job",
    "time",
    "score",
    "rate",
    "membership",
    "company",
    "store",
    "office",
    "support",
    "service",
];

impl Sensitive {
    /// What a column's name says that it holds. A true-or-false column holds none of these.
    pub fn of(column: &Column) -> Option<Self> {
        Self::named(&column.name).filter(|kind| match (kind, column.data_type) {
            (_, DataType::Boolean) => false,
            (_, DataType::Unknown | DataType::String | DataType::Variant)
            | (Self::BirthDate, _) => true,
            (Self::Email | Self::Password, _) | (_, DataType::DateTime) => false,
            _ => true,
        })
    }

    /// Matches whole words. `Salary Band` and `Has Password` are about the thing, and do not hold it.
    pub fn named(name: &str) -> Option<Self> {
        let mut words = words(name);
        loop {
            let found = PHRASES.iter().find_map(|(kind, phrases)| {
                phrases
                    .iter()
                    .find_map(|phrase| before(&words, phrase))
                    .map(|before| (*kind, before))
            });
            if let Some((kind, before)) = found {
                return (!before
                    .iter()
                    .any(|word| OTHER_THING.contains(&word.as_str())))
                .then_some(kind);
            }
            let last = words.pop()?;
            let is_key = last == "key" && words.last().is_some_and(|word| word == "alternate");
            if !(is_key
                || SAME_THING.contains(&last.as_str())
                || last.bytes().all(|byte| byte.is_ascii_digit()))
            {
                return None;
            }
        }
    }

    /// E-mail addresses and phone numbers, which matter only outside the organisation.
    pub fn is_contact(self) -> bool {
        matches!(self, Self::Email | Self::Phone)
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Password => "passwords or keys",
            Self::NationalId => "national ID numbers",
            Self::CardNumber => "card numbers",
            Self::BankAccount => "bank account numbers",
            Self::Salary => "salaries",
            Self::BirthDate => "dates of birth",
            Self::Email => "e-mail addresses",
            Self::Phone => "phone numbers",
        }
    }
}

/// The words before `phrase`, if the name ends in it, however the name spaces it.
fn before<'a>(mut words: &'a [String], phrase: &str) -> Option<&'a [String]> {
    let mut letters = phrase.bytes().rev().filter(|byte| *byte != b' ').peekable();
    while letters.peek().is_some() {
        let (last, rest) = words.split_last()?;
        if !last.bytes().rev().all(|byte| letters.next() == Some(byte)) {
            return None;
        }
        words = rest;
    }
    Some(words)
}

/// The words of a name in lower case: `NationalIDNumber2` gives `national`, `id`, `number` and `2`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let starts = !previous.is_alphanumeric()
            || previous.is_numeric() != letter.is_numeric()
            || letter.is_uppercase()
                && (previous.is_lowercase()
                    || letters.peek().is_some_and(|next| next.is_lowercase()));
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if !starts => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::Sensitive::{self, *};

    #[test]
    fn a_name_is_read_however_it_is_spaced() {
        for (name, kind) in [
            ("SSN", NationalId),
            ("EmployeeNationalIDAlternateKey", NationalId),
            ("birthdate", BirthDate),
            ("Date of Birth", BirthDate),
            ("PASSWORD_HASH", Password),
            ("Annual Salary (USD)", Salary),
            ("Bank Account No.", BankAccount),
            ("EmailAddress2", Email),
        ] {
            assert_eq!(Sensitive::named(name), Some(kind), "{name}");
        }
    }

    #[test]
    fn flags_counts_and_parts_of_words_are_not_sensitive() {
        for name in [
            "Has Password",
            "Password Changed",
            "Salary Band",
            "Average Salary",
            "SalariedFlag",
            "Adobe",
            "iPhone Sales",
            "Loyalty Card Number",
            "Email Count",
            "",
        ] {
            assert_eq!(Sensitive::named(name), None, "{name}");
        }
    }
}
