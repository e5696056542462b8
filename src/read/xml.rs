//! The little XML that a package holds. It is read as a flat run of tags, so nesting costs no stack.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// The value of an attribute, or "".
pub(super) fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    let value = found.and_then(|found| found.normalized_value(XmlVersion::Implicit1_0).ok());
    value.unwrap_or_default().into_owned()
}

/// For each element called `element`: the `name` attribute last seen before it, and its text.
pub(super) fn texts<'a>(
    xml: &'a str,
    element: &'a str,
) -> impl Iterator<Item = (String, String)> + 'a {
    let mut reader = Reader::from_str(xml);
    let mut name = String::new();
    std::iter::from_fn(move || {
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) if tag.local_name().as_ref() == element => {
                    let text = reader.read_text(tag.name()).ok()?.into_inner();
                    return Some((std::mem::take(&mut name), unescape(&text)));
                }
                Event::Start(tag) => name = attribute(&tag, "name"),
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}

pub(super) fn unescape(text: &str) -> String {
    quick_xml::escape::unescape(text)
        .unwrap_or(text.into())
        .trim()
        .to_owned()
}
