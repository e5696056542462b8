//! What a value of each kind looks like, and how many such values make a column of that kind.

use std::ops::RangeInclusive;

use super::ValueKind;
use super::identifiers::{digits, fits, is_card_number, is_iban, is_national_id};
use crate::privacy::secrets::{self, Secret};
use crate::text::fold;

/// Recognises the columns of one kind.
pub(super) struct Recogniser {
    pub kind: ValueKind,
    pub matches: fn(&str) -> bool,
    /// The fewest matching values, and their least share, that chance does not give.
    /// For instance, one number in ten passes a check digit.
    pub fewest: usize,
    pub least_percent: u8,
    /// A column of whole numbers can hold it.
    pub may_be_number: bool,
}

/// The most telling first.
pub(super) const RECOGNISERS: &[Recogniser] = &[
    Recogniser {
        kind: ValueKind::Token,
        matches: holds_token,
        fewest: 1,
        least_percent: 51,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::Iban,
        matches: is_iban,
        fewest: 2,
        least_percent: 51,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::CardNumber,
        matches: is_card_number,
        fewest: 3,
        least_percent: 75,
        may_be_number: true,
    },
    Recogniser {
        kind: ValueKind::NationalId,
        matches: is_national_id,
        fewest: 3,
        least_percent: 75,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::EmailAddress,
        matches: is_email_address,
        fewest: 2,
        least_percent: 51,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::PhoneNumber,
        matches: is_phone_number,
        fewest: 3,
        least_percent: 51,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::DomainAccount,
        matches: is_domain_account,
        fewest: 1,
        least_percent: 51,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::MonthName,
        matches: |value| is_named_in(MONTHS, value),
        fewest: 3,
        least_percent: 85,
        may_be_number: false,
    },
    Recogniser {
        kind: ValueKind::WeekdayName,
        matches: |value| is_named_in(WEEKDAYS, value),
        fewest: 3,
        least_percent: 85,
        may_be_number: false,
    },
];

/// In English, Dutch, French, German, Italian, Portuguese and Spanish.
#[rustfmt::skip]
const MONTHS: &[&str] = &[
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december", "januari", "februari", "maart", "mei", "juni", "juli",
    "augustus", "oktober", "janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août",
    "septembre", "octobre", "novembre", "décembre", "märz", "dezember", "gennaio", "febbraio",
    "marzo", "aprile", "maggio", "giugno", "luglio", "agosto", "settembre", "ottobre", "dicembre",
    "janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "setembro", "outubro",
    "novembro", "dezembro", "enero", "febrero", "mayo", "junio", "julio", "septiembre", "octubre",
    "noviembre", "diciembre",
];

/// In the same languages.
#[rustfmt::skip]
const WEEKDAYS: &[&str] = &[
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "maandag",
    "dinsdag", "woensdag", "donderdag", "vrijdag", "zaterdag", "zondag", "lundi", "mardi",
    "mercredi", "jeudi", "vendredi", "samedi", "dimanche", "montag", "dienstag", "mittwoch",
    "donnerstag", "freitag", "samstag", "sonntag", "lunedì", "martedì", "mercoledì", "giovedì",
    "venerdì", "sabato", "domenica", "segunda-feira", "terça-feira", "quarta-feira", "quinta-feira",
    "sexta-feira", "sábado", "domingo", "lunes", "martes", "miércoles", "jueves", "viernes",
];

/// The forms of a phone number that has neither a `+` nor an area code in brackets.
const PHONE_FORMS: [&str; 6] = [
    "999-999-9999",
    "999.999.9999",
    "9-999-999-9999",
    "09 99 99 99 99",
    "07999 999999",
    "099 9999 9999",
];

/// A name in full or cut to three letters or more, perhaps with a year after it.
fn is_named_in(names: &[&str], value: &str) -> bool {
    const NAME_BYTES: RangeInclusive<usize> = 3..=14;

    let word = value.trim_end_matches(|c: char| c.is_ascii_digit() || " -/.,'".contains(c));
    if !NAME_BYTES.contains(&word.len()) {
        return false;
    }
    let word = fold(word);
    names.iter().any(|name| name.starts_with(&word))
}

fn holds_token(value: &str) -> bool {
    let mut masked = value.to_owned();
    secrets::mask_text(&mut masked);
    Secret::masked_in(&masked).any(|(secret, _)| secret.is_certain())
}

/// Whether it is not empty, and has only letters, digits and those `symbols`.
fn is_word(text: &str, symbols: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || symbols.contains(c))
}

fn is_email_address(value: &str) -> bool {
    let Some((user, domain)) = value.split_once('@') else {
        return false;
    };
    let Some((host, ending)) = domain.rsplit_once('.') else {
        return false;
    };

    // Images for dense screens are named like `logo@2x.png`.
    let is_image = fits(host, "9x");
    let is_top_level_domain = ending.len() >= 2 && ending.chars().all(char::is_alphabetic);
    is_word(user, ".-_+'%#") && is_word(host, ".-") && is_top_level_domain && !is_image
}

/// Only forms that little else has. A bare run of digits could be any key.
fn is_phone_number(value: &str) -> bool {
    const DIGIT_COUNT: RangeInclusive<usize> = 8..=15;

    // Brackets that close only at the end are those of a negative amount.
    let has_area_code = value
        .split_once('(')
        .is_some_and(|(_, rest)| rest.trim_end_matches(')').contains(')'));
    let has_known_form = PHONE_FORMS.iter().any(|form| fits(value, form));
    if !(value.starts_with('+') || has_area_code || has_known_form) {
        return false;
    }

    let number = value.strip_prefix('+').unwrap_or(value);
    let is_decimal = number.matches('.').count() == 1;
    let digits = digits(number, &[' ', '-', '.', '(', ')']);
    !is_decimal && digits.is_some_and(|digits| DIGIT_COUNT.contains(&digits.len()))
}

/// `DOMAIN\user`, within the lengths that Windows allows.
fn is_domain_account(value: &str) -> bool {
    const LONGEST_DOMAIN: usize = 15;
    const LONGEST_USER: usize = 20;

    let is_name = |name: &str, longest| is_word(name, "-_.$") && name.chars().count() <= longest;
    value.split_once('\\').is_some_and(|(domain, user)| {
        is_name(domain, LONGEST_DOMAIN) && is_name(user, LONGEST_USER)
    })
}
