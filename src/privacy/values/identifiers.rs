//! Numbers that identify a person or an account. Each is held to its checksum where it has one.

/// The prefixes of the card networks, as ranges of the first four digits, and the lengths that they issue.
const NETWORKS: [(u32, u32, &[usize]); 11] = [
    (2200, 2720, &[16]),
    (3000, 3059, &[14]),
    (3400, 3499, &[15]),
    (3528, 3589, &[16]),
    (3600, 3699, &[14]),
    (3700, 3799, &[15]),
    (3800, 3899, &[14]),
    (4000, 4999, &[13, 16, 19]),
    (5000, 5899, &[16]),
    (6011, 6011, &[16]),
    (6200, 6799, &[16, 19]),
];

pub(super) fn is_card_number(value: &str) -> bool {
    digits(value, &[' ', '-']).is_some_and(|digits| {
        let issues = |&(first, last, lengths): &(u32, u32, &[usize])| {
            lengths.contains(&digits.len()) && (first..=last).contains(&number(&digits[..4]))
        };
        NETWORKS.iter().any(issues) && passes_luhn(&digits)
    })
}

pub(super) fn is_iban(value: &str) -> bool {
    let compact = value.replace(' ', "");
    let Some((head, account)) = compact.split_at_checked(4) else {
        return false;
    };
    let remainder = account
        .chars()
        .chain(head.chars())
        .try_fold(0, |remainder, character| {
            let digit = character.to_digit(36)?;
            Some((remainder * if digit < 10 { 10 } else { 100 } + digit) % 97)
        });
    fits(head, "AA99") && (15..=34).contains(&compact.len()) && remainder == Some(1)
}

pub(super) fn is_national_id(value: &str) -> bool {
    const COUNTRIES: [fn(&str) -> bool; 11] = [
        brazilian,
        british,
        canadian,
        chinese,
        french,
        italian,
        polish,
        south_african,
        spanish,
        swedish,
        american,
    ];
    (9..=21).contains(&value.len())
        && value.is_ascii()
        && COUNTRIES.iter().any(|is_of_country| is_of_country(value))
}

/// A Social Security number has no checksum, so only its written form counts.
fn american(value: &str) -> bool {
    fits(value, "999-99-9999")
        && !["000", "666", "9"]
            .iter()
            .any(|unissued| value.starts_with(unissued))
        && &value[4..6] != "00"
        && &value[7..] != "0000"
}

fn brazilian(value: &str) -> bool {
    digits(value, &['.', '-']).is_some_and(|digits| {
        let checks = |at: usize| {
            weighted(&digits[..at], (2..=at as u32 + 1).rev()) * 10 % 11 % 10 == digits[at]
        };
        digits.len() == 11
            && digits.iter().any(|&digit| digit != digits[0])
            && checks(9)
            && checks(10)
    })
}

fn british(value: &str) -> bool {
    let compact = value.replace(' ', "");
    fits(&compact, "AA999999A")
        && !compact[..2].contains(['D', 'F', 'I', 'Q', 'U', 'V'])
        && compact.ends_with(['A', 'B', 'C', 'D'])
}

fn canadian(value: &str) -> bool {
    fits(value, "999-999-999") && digits(value, &['-']).is_some_and(|digits| passes_luhn(&digits))
}

fn chinese(value: &str) -> bool {
    value.len() == 18
        && digits(&value[..17], &[]).is_some_and(|digits| {
            let sum = weighted(&digits, (1..=17).rev().map(|power| (1 << power) % 11));
            is_month_and_day(&digits[10..])
                && b"10X98765432"[sum as usize % 11] == value.as_bytes()[17]
        })
}

fn french(value: &str) -> bool {
    digits(value, &[' ']).is_some_and(|digits| {
        let remainder = |digits: &[u32]| {
            digits
                .iter()
                .fold(0, |remainder, digit| (remainder * 10 + digit) % 97)
        };
        digits.len() == 15
            && matches!(digits[0], 1 | 2)
            && 97 - remainder(&digits[..13]) == number(&digits[13..])
    })
}

fn italian(value: &str) -> bool {
    const ODD: [u32; 26] = [
        1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24,
        23,
    ];
    let rank = |byte: u8| u32::from(byte - if byte.is_ascii_digit() { b'0' } else { b'A' });
    let score = |(at, byte): (usize, u8)| {
        if at % 2 == 0 {
            ODD[rank(byte) as usize]
        } else {
            rank(byte)
        }
    };
    fits(value, "AAAAAA99A99A999A")
        && value.bytes().take(15).enumerate().map(score).sum::<u32>() % 26
            == rank(value.as_bytes()[15])
}

fn polish(value: &str) -> bool {
    digits(value, &[]).is_some_and(|digits| {
        // The tens of the month also tell the century.
        digits.len() == 11
            && is_month_and_day(&[digits[2] % 2, digits[3], digits[4], digits[5]])
            && weighted(&digits, [1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1]).is_multiple_of(10)
    })
}

fn south_african(value: &str) -> bool {
    digits(value, &[' ']).is_some_and(|digits| {
        digits.len() == 13
            && is_month_and_day(&digits[2..])
            && digits[10] <= 2
            && passes_luhn(&digits)
    })
}

fn spanish(value: &str) -> bool {
    let Some(letter) = value.bytes().last().filter(|_| value.len() == 9) else {
        return false;
    };
    // A foreigner's number starts with a letter that stands for a digit.
    let number = value[..8]
        .replacen('X', "0", 1)
        .replacen('Y', "1", 1)
        .replacen('Z', "2", 1);
    number
        .parse::<usize>()
        .is_ok_and(|number| b"TRWAGMYFPDXBNJZSQVHLCKE"[number % 23] == letter)
}

fn swedish(value: &str) -> bool {
    (fits(value, "999999-9999") || fits(value, "99999999-9999"))
        && digits(&value[value.len() - 11..], &['-'])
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

fn number(digits: &[u32]) -> u32 {
    digits.iter().fold(0, |number, digit| number * 10 + digit)
}

fn weighted(digits: &[u32], weights: impl IntoIterator<Item = u32>) -> u32 {
    digits
        .iter()
        .zip(weights)
        .map(|(digit, weight)| digit * weight)
        .sum()
}

fn is_month_and_day(digits: &[u32]) -> bool {
    (1..=12).contains(&number(&digits[..2])) && (1..=31).contains(&number(&digits[2..4]))
}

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
