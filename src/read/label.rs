//! Sensitivity labels. A label is a set of properties named `MSIP_Label_<id>_<property>`.

use super::xml;

const PREFIX: &str = "MSIP_Label_";
/// In the bytes of an encrypted file, anything this long is noise and not a name.
const NOISE_BYTES: usize = 200;

/// The name of the label in a package's custom properties, if one is in force. A label without a
/// name goes by its id.
pub(super) fn in_properties(xml: &str) -> Option<String> {
    let properties = xml::named_texts(xml, "lpwstr");
    let id = properties
        .iter()
        .filter(|(_, value)| value.eq_ignore_ascii_case("true"))
        .find_map(|(key, _)| key.strip_prefix(PREFIX)?.strip_suffix("_Enabled"))?;

    let name_key = format!("{PREFIX}{id}_Name");
    let name = properties
        .iter()
        .find(|(key, value)| *key == name_key && !value.is_empty());
    Some(name.map_or(id, |(_, value)| value).to_owned())
}

/// The name of the label in the clear metadata at the start of an encrypted file.
pub(super) fn in_encrypted(head: &[u8]) -> Option<String> {
    // Dropping zero bytes makes the ASCII in UTF-16 readable too.
    let text = String::from_utf8_lossy(head).replace('\0', "");

    text.split(PREFIX).skip(1).find_map(|property| {
        // The name is the text of an element, or the value of an attribute.
        let (_, rest) = property.split_once("_Name")?;
        let value = rest
            .strip_prefix('>')
            .or_else(|| rest.strip_prefix("=\""))?;
        let (name, _) = value.split_once(['<', '"'])?;

        let name = xml::unescape(name);
        (1..NOISE_BYTES).contains(&name.len()).then_some(name)
    })
}
