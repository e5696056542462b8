use serde_json::Value;

use super::*;
use crate::limits;

fn to_value(json: Json) -> Value {
    match json.kind() {
        JsonKind::Null => Value::Null,
        JsonKind::Bool => json.is_true().into(),
        JsonKind::Number => json.i64().map_or_else(|| json.f64().into(), Value::from),
        JsonKind::String => json.text().into(),
        JsonKind::Array => json.items().map(to_value).collect(),
        JsonKind::Object => json
            .members()
            .map(|(key, value)| (key, to_value(value)))
            .collect(),
    }
}

const SAMPLE: &str = r#"{"a": [1, -2.5, 1e-3, true, null, {}, []],
    "k\"ey": "é\n\\\"\/\u00e9\ud83d\ude00 and a long plain tail", "": {"b": ""}}"#;

#[test]
fn it_reads_what_serde_reads() {
    let expected: Value = serde_json::from_str(SAMPLE).unwrap();
    assert_eq!(to_value(Document::parse(SAMPLE).unwrap().root()), expected);
}

#[test]
fn a_cut_or_changed_text_is_refused_only_if_serde_refuses_it() {
    for (at, old) in SAMPLE.char_indices() {
        assert!(Document::parse(&SAMPLE[..at]).is_err());
        for new in ["\"", "\\", "]", "}", ",", "é", "1", ""] {
            let text = [&SAMPLE[..at], new, &SAMPLE[at + old.len_utf8()..]].concat();
            let ours = Document::parse(&text).map(|document| to_value(document.root()));
            assert!(
                ours.is_ok() || serde_json::from_str::<Value>(&text).is_err(),
                "{text}"
            );
        }
    }
}

#[test]
fn what_is_absent_reads_as_empty() {
    let document = Document::parse(SAMPLE).unwrap();
    let absent = document.root().at(&["a", "b", "c"]);
    assert!(!absent.exists() && absent.text().is_empty());
    assert_eq!(absent.items().count() + absent.descendants().count(), 0);
}

#[test]
fn values_and_errors_know_their_line() {
    assert_eq!(
        Document::parse(SAMPLE).unwrap().root().get("k\"ey").line(),
        2
    );
    assert_eq!(
        Document::parse("[1,\n ]").err(),
        Some(JsonError::Syntax { line: 2, column: 2 })
    );
    assert_eq!(
        Document::parse("[1,\n").err(),
        Some(JsonError::Truncated { line: 2 })
    );
}

#[test]
fn half_a_surrogate_pair_is_replaced() {
    assert_eq!(
        Document::parse(r#""\ud83d\u0041""#).unwrap().root().text(),
        "\u{fffd}A"
    );
}

#[test]
fn an_unread_string_is_null() {
    let document = Document::parse_without(r#"{"cache": "{\"a\\", "b": "c"}"#, &["cache"]).unwrap();
    assert_eq!(
        to_value(document.root()),
        serde_json::json!({"cache": null, "b": "c"})
    );
}

#[test]
fn the_limits_are_exact() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert!(Document::parse(&nested(limits::DEPTH)).is_ok());
    assert_eq!(
        Document::parse(&nested(limits::DEPTH + 1)).err(),
        Some(JsonError::TooDeep)
    );
    let wide = format!("[{}0]", "0,".repeat(limits::JSON_VALUES - 1));
    assert_eq!(Document::parse(&wide).err(), Some(JsonError::TooLarge));
}
