//! What users see of an analysis: the versioned JSON documents, their renderings, the exports, and the page's slices.

pub(crate) mod document;
pub(crate) mod escape;
mod export;
#[cfg(test)]
mod generated;
pub(crate) mod render;
#[cfg(any(target_arch = "wasm32", test))]
pub(crate) mod views;

pub(crate) use document::*;
pub use export::{ExportFormat, ExportOptions};

/// Indented JSON that ends in a line break.
pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    indented(&to_compact_json(value))
}

pub(crate) fn to_compact_json(value: &impl serde::Serialize) -> String {
    escape::json(serde_json::to_string(value).expect("keys are text"))
}

/// Lays out compact JSON. serde_json's own pretty printer would compile every type's serialiser a second time.
fn indented(json: &str) -> String {
    let mut out = String::with_capacity(2 * json.len());
    let (mut depth, mut in_text, mut escaped, mut done) = (0, false, false, 0);
    let bytes = json.as_bytes();
    for (at, &byte) in bytes.iter().enumerate() {
        let break_at = match byte {
            _ if in_text => {
                (in_text, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\');
                continue;
            }
            b'{' | b'[' if !matches!(bytes.get(at + 1), Some(b'}' | b']')) => {
                depth += 1;
                at + 1
            }
            b'}' | b']' if !matches!(bytes[at - 1], b'{' | b'[') => {
                depth -= 1;
                at
            }
            b',' | b':' => at + 1,
            _ => {
                in_text = byte == b'"';
                continue;
            }
        };
        out += &json[std::mem::replace(&mut done, break_at)..break_at];
        if byte == b':' {
            out.push(' ');
        } else {
            out.extend(std::iter::once("\n").chain(std::iter::repeat_n("  ", depth)));
        }
    }
    out + &json[done..] + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_is_indented_as_serde_json_does_it() {
        let value =
            serde_json::json!({ "a": [[], {}, [1, { "b": null }]], "c\\": "{[\"é\", :\\", "d": ["["] });
        assert_eq!(super::to_json(&value), serde_json::to_string_pretty(&value).unwrap() + "\n");
    }
}
