//! What a value of each kind looks like, and how many such values it takes to say so of a column.

use super::ValueKind;
use super::identifiers::{digits, fits, is_card_number, is_iban, is_national_id};
use crate::privacy::secrets::{self, Secret};
use crate::text::fold;

pub(super) struct Shape {
    pub kind: ValueKind,
    pub fits: fn(&str) -> bool,
    /// The fewest values, and the least share, that chance does not give. One number in ten passes a check digit.
    pub fewest: usize,
    pub least_percent: u8,
    /// A column of whole numbers can hold it.
    pub may_be_number: bool,
}

const fn shape(kind: ValueKind, fits: fn(&str) -> bool, fewest: usize, least_percent: u8) -> Shape {
    Shape {
        kind,
        fits,
        fewest,
        least_percent,
        may_be_number: false,
    }
}

/// The most telling first.
pub(super) const SHAPES: [Shape; 9] = [
    shape(ValueKind::Token, holds_token, 1, 51),
    shape(ValueKind::Iban, is_iban, 2, 51),
    Shape {
        may_be_number: true,
        ..shape(ValueKind::CardNumber, is_card_number, 3, 75)
    },
    shape(ValueKind::NationalId, is_national_id, 3, 75),
    shape(ValueKind::EmailAddress, is_email_address, 2, 51),
    shape(ValueKind::PhoneNumber, is_phone_number, 3, 51),
    shape(ValueKind::DomainAccount, is_domain_account, 1, 51),
    shape(
        ValueKind::MonthName,
        |value| is_named_in(MONTHS, value),
        3,
        85,
    ),
    shape(
        ValueKind::WeekdayName,
        |value| is_named_in(WEEKDAYS, value),
        3,
        85,
    ),
];

/// English, Dutch, French, German, Italian, Portuguese and Spanish.
const MONTHS: &str = "january february march april may june july august september october november december \
    januari februari maart mei juni juli augustus oktober janvier février mars avril mai juin juillet août \
    septembre octobre novembre décembre märz dezember gennaio febbraio marzo aprile maggio giugno luglio agosto \
    settembre ottobre dicembre janeiro fevereiro março abril maio junho julho setembro outubro novembro dezembro \
    enero febrero mayo junio julio septiembre octubre noviembre diciembre";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday maandag dinsdag woensdag \
    donderdag vrijdag zaterdag zondag lundi mardi mercredi jeudi vendredi samedi dimanche montag dienstag \
    mittwoch donnerstag freitag samstag sonntag lunedì martedì mercoledì giovedì venerdì sabato domenica \
    segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo lunes martes miércoles jueves \
    viernes";

/// A name in full or cut to three letters or more, perhaps with a year after it.
fn is_named_in(names: &str, value: &str) -> bool {
    let word = value.trim_end_matches(|c: char| c.is_ascii_digit() || " -/.,'".contains(c));
    (3..=14).contains(&word.len()) && {
        let word = fold(word);
        names.split(' ').any(|name| name.starts_with(&word))
    }
}

fn holds_token(value: &str) -> bool {
    let mut masked = value.to_owned();
    secrets::mask_text(&mut masked);
    Secret::masked_in(&masked).any(|(secret, _)| secret.is_certain())
}

fn is_email_address(value: &str) -> bool {
    let is_word = |word: &str, others: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || others.contains(c))
    };
    let Some((user, domain)) = value.split_once('@') else {
        return false;
    };
    let Some((host, ending)) = domain.rsplit_once('.') else {
        return false;
    };
    // Images for dense screens are named like `logo@2x.png`.
    is_word(user, ".-_+'%#")
        && is_word(host, ".-")
        && !fits(host, "9x")
        && ending.len() >= 2
        && ending.chars().all(char::is_alphabetic)
}

/// Only forms that little else has. A bare run of digits could be any key.
fn is_phone_number(value: &str) -> bool {
    let number = value.strip_prefix('+').unwrap_or(value);
    let is_marked = value.starts_with('+')
        || value
            .split_once('(')
            .is_some_and(|(_, rest)| rest.trim_end_matches(')').contains(')'))
        || [
            "999-999-9999",
            "999.999.9999",
            "9-999-999-9999",
            "09 99 99 99 99",
        ]
        .iter()
        .any(|form| fits(value, form))
        || ["07999 999999", "099 9999 9999"]
            .iter()
            .any(|form| fits(value, form));
    let is_decimal = number.split('.').count() == 2;
    is_marked
        && !is_decimal
        && digits(number, &[' ', '-', '.', '(', ')']).is_some_and(|d| (8..=15).contains(&d.len()))
}

fn is_domain_account(value: &str) -> bool {
    let is_name = |name: &str, longest| {
        (1..=longest).contains(&name.chars().count())
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.$".contains(c))
    };
    value
        .split_once('\\')
        .is_some_and(|(domain, user)| is_name(domain, 15) && is_name(user, 20))
}
