//! Sensitivity labels.

use super::xml;

/// The label in a package's custom properties, if one is in force.
pub(super) fn in_properties(properties: &str) -> Option<String> {
    let all: Vec<_> = xml::texts(properties, "lpwstr").collect();
    let mut enabled = all
        .iter()
        .filter(|(_, value)| value.eq_ignore_ascii_case("true"));
    let id =
        enabled.find_map(|(name, _)| name.strip_prefix("MSIP_Label_")?.strip_suffix("_Enabled"))?;
    let key = format!("MSIP_Label_{id}_Name");
    let name = all
        .iter()
        .find(|(name, value)| *name == key && !value.is_empty());
    Some(name.map_or(id, |(_, value)| value).to_owned())
}

/// The label named in the clear metadata at the start of an encrypted file, as an element or an attribute.
pub(super) fn in_encrypted(start: &[u8]) -> Option<String> {
    const LONGEST: usize = 200;
    let text = String::from_utf8_lossy(start).replace('\0', "");
    text.split("MSIP_Label_").skip(1).find_map(|property| {
        let (_, rest) = property.split_once("_Name")?;
        let value = rest
            .strip_prefix('>')
            .or_else(|| rest.strip_prefix("=\""))?;
        let (name, _) = value.split_once(['<', '"'])?;
        Some(xml::unescape(name)).filter(|name| (1..LONGEST).contains(&name.len()))
    })
}
