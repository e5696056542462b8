use super::*;

fn kind(data_type: DataType, values: &[&str]) -> Option<ValueKind> {
    let values: Vec<String> = values.iter().map(|value| (*value).to_owned()).collect();
    classify(&FieldName::default(), data_type, &values).map(|found| found.kind)
}

#[test]
fn each_kind_is_known_by_its_values() {
    let token = format!("ghp_{}", "a1B2c3D4e5".repeat(3));
    let cases: [(&[&str], _); 9] = [
        (
            &[
                "4111 1111 1111 1111",
                "5555555555554444",
                "3782-822463-10005",
            ],
            ValueKind::CardNumber,
        ),
        (
            &["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"],
            ValueKind::Iban,
        ),
        (
            &["078-05-1120", "219-09-9999", "123-45-6789"],
            ValueKind::NationalId,
        ),
        (
            &["a.b@example.com", "ç@example.co.uk", "none", ""],
            ValueKind::EmailAddress,
        ),
        (
            &["+44 20 7946 0000", "(212) 555-0100", "212-555-0101"],
            ValueKind::PhoneNumber,
        ),
        (&["CORP\\a.user"], ValueKind::DomainAccount),
        (&["Jan", "Février", "Sept 2026"], ValueKind::MonthName),
        (&["Mon", "Tuesday", "mar."], ValueKind::WeekdayName),
        (&[&token], ValueKind::Token),
    ];
    for (values, expected) in cases {
        assert_eq!(kind(DataType::String, values), Some(expected), "{values:?}");
    }
}

#[test]
fn values_that_only_look_alike_are_not_reported() {
    let cases: [&[&str]; 9] = [
        &["4111111111111112", "5555555555554445", "378282246310006"],
        &["GB82 WEST 1234 5698 7654 33", "DE89370400440532013001"],
        &["000-12-3456", "666-12-3456", "912-34-5678"],
        &["logo@2x.png", "icon@3x.png"],
        &["2026-01-15", "2026-01-16", "2026-01-17"],
        &["+51.5072178", "+48.8566140", "+40.7127753"],
        &["C:\\Data", "a\\b\\c"],
        &["2026-01", "01 Jan", "02 Feb", "03 Mar"],
        &["April", "May", "June", "Oliver", "Priya"],
    ];
    for values in cases {
        assert_eq!(kind(DataType::String, values), None, "{values:?}");
    }
}

#[test]
fn keys_that_pass_a_checksum_by_chance_are_not_reported() {
    for first in [4_000_000_000_000_000u64, 44_051_400_000, 8_001_015_009_000] {
        let keys: Vec<String> = (first..first + 200).map(|key| key.to_string()).collect();
        assert_eq!(
            classify(&FieldName::default(), DataType::String, &keys),
            None
        );
    }
}

#[test]
fn only_card_numbers_are_sought_among_whole_numbers() {
    let cards = ["4111111111111111", "5555555555554444", "378282246310005"];
    assert_eq!(kind(DataType::Int64, &cards), Some(ValueKind::CardNumber));
    assert_eq!(kind(DataType::Int64, &["44051401359"; 3]), None);
}

#[test]
fn a_national_id_needs_its_checksum() {
    let specimens = [
        "111.444.777-35",
        "046-454-286",
        "11010519491231002X",
        "2 55 08 14 168 025 38",
        "RSSMRA85T10A562S",
        "44051401359",
        "8001015009087",
        "12345678Z",
        "811228-9874",
    ];
    for valid in specimens {
        let wrong_ending = if valid.ends_with(char::is_alphabetic) {
            'B'
        } else {
            '1'
        };
        assert!(identifiers::is_national_id(valid), "{valid}");
        assert!(
            !identifiers::is_national_id(&format!("{}{wrong_ending}", &valid[..valid.len() - 1])),
            "{valid}"
        );
    }
    assert!(
        identifiers::is_national_id("AB 12 34 56 C") && !identifiers::is_national_id("QQ123456C")
    );
}
