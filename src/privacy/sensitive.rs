//! Which columns hold personal or secret data, judged by name.

use crate::identifier::split_words;
use crate::model::{Column, DataType};

/// A kind of personal or secret data.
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

/// Words that may follow the phrase while the column still holds the thing itself, as in
/// `Email Address` and `Salary USD`.
const NEUTRAL_SUFFIXES: &[&str] = &[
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

/// Words that, anywhere before the phrase, make the column something else: a flag (`Has Password`),
/// a summary (`Average Salary`), or a harmless namesake (`Loyalty Card Number`, `Store Phone`).
const EXCLUDING_WORDS: &[&str] = &[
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
    /// What a column's name says that it holds, unless its type rules that out.
    pub fn of(column: &Column) -> Option<Self> {
        Self::named(&column.name).filter(|kind| kind.fits(column.data_type))
    }

    fn fits(self, data_type: DataType) -> bool {
        match data_type {
            DataType::Boolean => false,
            DataType::Unknown | DataType::String | DataType::Variant => true,
            DataType::DateTime => self == Self::BirthDate,
            DataType::Int64 | DataType::Double | DataType::Decimal | DataType::Binary => {
                !matches!(self, Self::Email | Self::Password)
            }
        }
    }

    /// What a name says, by its whole words.
    /// `Salary Band` and `Has Password` are about the thing, and do not hold it.
    pub fn named(name: &str) -> Option<Self> {
        let words = split_words(name);
        let mut words = words.as_slice();
        loop {
            if let Some((kind, before)) = final_phrase(words) {
                let is_excluded = before
                    .iter()
                    .any(|word| EXCLUDING_WORDS.contains(&word.as_str()));
                return if is_excluded { None } else { Some(kind) };
            }
            words = without_neutral_suffix(words)?;
        }
    }

    /// E-mail addresses and phone numbers, which matter only outside the organisation.
    pub fn is_contact(self) -> bool {
        matches!(self, Self::Email | Self::Phone)
    }

    /// The kind as a plural noun in a sentence.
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

/// The kind whose phrase the words end in, and the words before that phrase.
fn final_phrase(words: &[String]) -> Option<(Sensitive, &[String])> {
    PHRASES.iter().find_map(|(kind, phrases)| {
        let before = phrases
            .iter()
            .find_map(|phrase| strip_phrase(words, phrase))?;
        Some((*kind, before))
    })
}

/// The words before `phrase`, if they end in it. Where the spaces fall does not matter.
fn strip_phrase<'a>(mut words: &'a [String], phrase: &str) -> Option<&'a [String]> {
    let mut letters = phrase.bytes().rev().filter(|byte| *byte != b' ').peekable();
    while letters.peek().is_some() {
        let (last, rest) = words.split_last()?;
        if !last.bytes().rev().eq(letters.by_ref().take(last.len())) {
            return None;
        }
        words = rest;
    }
    Some(words)
}

/// All but the last word, if that one leaves the meaning as it is.
fn without_neutral_suffix(words: &[String]) -> Option<&[String]> {
    let (last, rest) = words.split_last()?;
    // A warehouse keeps the original value in a column such as `NationalIDAlternateKey`.
    let is_alternate_key = last == "key" && rest.last().is_some_and(|word| word == "alternate");
    let is_number = last.bytes().all(|byte| byte.is_ascii_digit());
    (is_alternate_key || is_number || NEUTRAL_SUFFIXES.contains(&last.as_str())).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::Sensitive::{self, BankAccount, BirthDate, Email, NationalId, Password, Salary};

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
