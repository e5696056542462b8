//! Numbers that identify a person or an account. Each is held to its checksum where it has one.

use std::ops::RangeInclusive;

/// For each card network: the range of its first four digits, and the lengths that it issues.
const CARD_NETWORKS: [(RangeInclusive<u32>, &[usize]); 11] = [
    (2200..=2720, &[16]),
    (3000..=3059, &[14]),
    (3400..=3499, &[15]),
    (3528..=3589, &[16]),
    (3600..=3699, &[14]),
    (3700..=3799, &[15]),
    (3800..=3899, &[14]),
    (4000..=4999, &[13, 16, 19]),
    (5000..=5899, &[16]),
    (6011..=6011, &[16]),
    (6200..=6799, &[16, 19]),
];

const IBAN_LENGTH: RangeInclusive<usize> = 15..=34;
const NATIONAL_ID_LENGTH: RangeInclusive<usize> = 9..=21;

/// The test of each country. Each is given only ASCII, and may slice it anywhere.
const NATIONAL_IDS: [fn(&str) -> bool; 11] = [
    is_brazilian_cpf,
    is_british_nino,
    is_canadian_sin,
    is_chinese_resident_id,
    is_french_nir,
    is_italian_fiscal_code,
    is_polish_pesel,
    is_south_african_id,
    is_spanish_dni,
    is_swedish_personal_number,
    is_us_ssn,
];

pub(super) fn is_card_number(value: &str) -> bool {
    let Some(digits) = digits(value, &[' ', '-']) else {
        return false;
    };
    let is_issued = CARD_NETWORKS.iter().any(|(prefixes, lengths)| {
        lengths.contains(&digits.len()) && prefixes.contains(&number(&digits[..4]))
    });
    is_issued && passes_luhn(&digits)
}

/// With its first four characters moved to the end, and letters read as 10 to 35, an IBAN is a
/// number that leaves 1 when it is divided by 97.
pub(super) fn is_iban(value: &str) -> bool {
    let compact = value.replace(' ', "");
    let Some((head, account)) = compact.split_at_checked(4) else {
        return false;
    };
    if !fits(head, "AA99") || !IBAN_LENGTH.contains(&compact.len()) {
        return false;
    }

    let mut remainder = 0;
    for character in account.chars().chain(head.chars()) {
        let Some(value) = character.to_digit(36) else {
            return false;
        };
        let shift = if value < 10 { 10 } else { 100 };
        remainder = (remainder * shift + value) % 97;
    }
    remainder == 1
}

pub(super) fn is_national_id(value: &str) -> bool {
    NATIONAL_ID_LENGTH.contains(&value.len())
        && value.is_ascii()
        && NATIONAL_IDS.iter().any(|is_id| is_id(value))
}

/// A Social Security number has no checksum, so only its written form counts.
fn is_us_ssn(value: &str) -> bool {
    if !fits(value, "999-99-9999") {
        return false;
    }
    let is_unissued_area = ["000", "666", "9"]
        .iter()
        .any(|area| value.starts_with(area));
    !is_unissued_area && &value[4..6] != "00" && &value[7..] != "0000"
}

/// Nine digits and two check digits, each over all the digits before it.
fn is_brazilian_cpf(value: &str) -> bool {
    let Some(digits) = exact_digits(value, &['.', '-'], 11) else {
        return false;
    };
    let is_check_digit = |at: usize| {
        let weights = (2..=at as u32 + 1).rev();
        weighted_sum(&digits[..at], weights) * 10 % 11 % 10 == digits[at]
    };
    // One digit repeated passes the checks, but is not issued.
    let is_repeated = digits.iter().all(|digit| *digit == digits[0]);
    !is_repeated && is_check_digit(9) && is_check_digit(10)
}

/// A National Insurance number has no checksum, but some letters are never used.
fn is_british_nino(value: &str) -> bool {
    let compact = value.replace(' ', "");
    fits(&compact, "AA999999A")
        && !compact[..2].contains(['D', 'F', 'I', 'Q', 'U', 'V'])
        && compact.ends_with(['A', 'B', 'C', 'D'])
}

fn is_canadian_sin(value: &str) -> bool {
    fits(value, "999-999-999") && digits(value, &['-']).is_some_and(|digits| passes_luhn(&digits))
}

/// Six digits for the region, `YYYYMMDD`, three digits, and a check character.
fn is_chinese_resident_id(value: &str) -> bool {
    const CHECK_CHARACTERS: &[u8; 11] = b"10X98765432";

    let (body, check) = value.split_at(value.len() - 1);
    let Some(digits) = exact_digits(body, &[], 17) else {
        return false;
    };
    let weights = (1..=17).rev().map(|power| (1 << power) % 11);
    let expected = CHECK_CHARACTERS[weighted_sum(&digits, weights) as usize % 11];
    is_month_and_day(&digits[10..]) && check.as_bytes() == [expected]
}

/// Thirteen digits, of which the first is the sex, and a key of two.
fn is_french_nir(value: &str) -> bool {
    let Some(digits) = exact_digits(value, &[' '], 15) else {
        return false;
    };
    let (body, key) = digits.split_at(13);
    let remainder = body
        .iter()
        .fold(0, |remainder, digit| (remainder * 10 + digit) % 97);
    matches!(body[0], 1 | 2) && 97 - remainder == number(key)
}

fn is_italian_fiscal_code(value: &str) -> bool {
    /// What a character of each rank counts for in the first, third, fifth… place.
    const ODD_PLACE_SCORES: [u32; 26] = [
        1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24,
        23,
    ];

    if !fits(value, "AAAAAA99A99A999A") {
        return false;
    }
    let rank = |byte: u8| u32::from(byte - if byte.is_ascii_digit() { b'0' } else { b'A' });
    let score = |(at, byte): (usize, u8)| match at % 2 {
        0 => ODD_PLACE_SCORES[rank(byte) as usize],
        _ => rank(byte),
    };
    let sum: u32 = value.bytes().take(15).enumerate().map(score).sum();
    sum % 26 == rank(value.as_bytes()[15])
}

/// `YYMMDD`, four digits and a check digit.
fn is_polish_pesel(value: &str) -> bool {
    let Some(digits) = exact_digits(value, &[], 11) else {
        return false;
    };
    // A multiple of 20 is added to the month to tell the century.
    is_month_and_day(&[digits[2] % 2, digits[3], digits[4], digits[5]])
        && weighted_sum(&digits, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10)
}

/// `YYMMDD`, four digits, the kind of citizenship, one more digit and a check digit.
fn is_south_african_id(value: &str) -> bool {
    let Some(digits) = exact_digits(value, &[' '], 13) else {
        return false;
    };
    is_month_and_day(&digits[2..]) && digits[10] <= 2 && passes_luhn(&digits)
}

/// Eight digits and a check letter.
fn is_spanish_dni(value: &str) -> bool {
    const CHECK_LETTERS: &[u8; 23] = b"TRWAGMYFPDXBNJZSQVHLCKE";

    if value.len() != 9 {
        return false;
    }
    // A foreigner's number starts with a letter that stands for a digit.
    let number = value[..8]
        .replacen('X', "0", 1)
        .replacen('Y', "1", 1)
        .replacen('Z', "2", 1);
    number
        .parse::<usize>()
        .is_ok_and(|number| CHECK_LETTERS[number % 23] == value.as_bytes()[8])
}

/// `YYMMDD-NNNC`, perhaps with the century in front. The check digit leaves the century out.
fn is_swedish_personal_number(value: &str) -> bool {
    const SHORT_FORM: &str = "999999-9999";

    if !fits(value, SHORT_FORM) && !fits(value, "99999999-9999") {
        return false;
    }
    digits(&value[value.len() - SHORT_FORM.len()..], &['-'])
        .is_some_and(|digits| is_month_and_day(&digits[2..]) && passes_luhn(&digits))
}

/// In a pattern, `9` is any digit and `A` any capital letter.
pub(super) fn fits(value: &str, pattern: &str) -> bool {
    value.len() == pattern.len()
        && value
            .bytes()
            .zip(pattern.bytes())
            .all(|(byte, wanted)| match wanted {
                b'9' => byte.is_ascii_digit(),
                b'A' => byte.is_ascii_uppercase(),
                _ => byte == wanted,
            })
}

/// The digits of a value that has nothing else but `separators`.
pub(super) fn digits(value: &str, separators: &[char]) -> Option<Vec<u32>> {
    value
        .chars()
        .filter(|character| !separators.contains(character))
        .map(|digit| digit.to_digit(10))
        .collect()
}

/// The same, if there are exactly `count` of them.
fn exact_digits(value: &str, separators: &[char], count: usize) -> Option<Vec<u32>> {
    digits(value, separators).filter(|digits| digits.len() == count)
}

fn number(digits: &[u32]) -> u32 {
    digits.iter().fold(0, |number, digit| number * 10 + digit)
}

fn weighted_sum(digits: &[u32], weights: impl IntoIterator<Item = u32>) -> u32 {
    digits
        .iter()
        .zip(weights)
        .map(|(digit, weight)| digit * weight)
        .sum()
}

/// Whether the digits start with `MMDD`.
fn is_month_and_day(digits: &[u32]) -> bool {
    (1..=12).contains(&number(&digits[..2])) && (1..=31).contains(&number(&digits[2..4]))
}

/// Luhn's check: every second digit from the right is doubled, and all digits add up to whole tens.
fn passes_luhn(digits: &[u32]) -> bool {
    let doubled = digits
        .iter()
        .rev()
        .zip([1, 2].into_iter().cycle())
        .map(|(digit, weight)| digit * weight);
    doubled
        .map(|product| product / 10 + product % 10)
        .sum::<u32>()
        .is_multiple_of(10)
}
