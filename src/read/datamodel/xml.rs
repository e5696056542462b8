//! The XML inside a backup: its header, directory and log, and the engine's error messages.
//!
//! Elements are known by their local names, whatever their prefixes. Reading stops at the first
//! malformed tag, and keeps what came before it.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

/// For each element called `record`, the text of its first child of each of the `fields`.
pub(super) fn records<'a, const N: usize>(
    xml: &'a str,
    record: &str,
    fields: [&str; N],
) -> Vec<[Option<Cow<'a, str>>; N]> {
    let mut reader = lenient_reader(xml);
    let mut records = Vec::new();
    let mut current = None;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.local_name().as_ref() == record => {
                current = Some([const { None }; N]);
            }
            Ok(Event::Start(tag)) => {
                if let Some(values) = &mut current
                    && let Some(index) = fields
                        .iter()
                        .position(|field| tag.local_name().as_ref() == *field)
                    && values[index].is_none()
                {
                    values[index] = read_text(&mut reader, &tag);
                }
            }
            Ok(Event::End(tag)) if tag.local_name().as_ref() == record => {
                records.extend(current.take());
            }
            Ok(Event::Eof) | Err(_) => return records,
            Ok(_) => {}
        }
    }
}

/// The text of the first element called `name`.
pub(super) fn first_text<'a>(xml: &'a str, name: &str) -> Option<Cow<'a, str>> {
    let mut reader = lenient_reader(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if tag.local_name().as_ref() == name => {
                return read_text(&mut reader, &tag);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The number in the first element called `name`.
pub(super) fn first_number<T: FromStr>(xml: &str, name: &str) -> Option<T> {
    number(&first_text(xml, name)?)
}

/// The number that is an element's whole text.
pub(super) fn number<T: FromStr>(text: &str) -> Option<T> {
    text.trim().parse().ok()
}

/// A reader that accepts a bare `&` and tags that do not match.
fn lenient_reader(xml: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(xml);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    reader
}

/// Reads up to the end of the element that `tag` has just opened.
fn read_text<'a>(reader: &mut Reader<&'a [u8]>, tag: &BytesStart) -> Option<Cow<'a, str>> {
    let raw = reader.read_text(tag.name()).ok()?.into_inner();
    match quick_xml::escape::unescape(&raw) {
        Ok(Cow::Owned(unescaped)) => Some(unescaped.into()),
        _ => Some(raw),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_gives_the_fields_that_it_has() {
        let xml = "<Log><Size>9</Size><File><Size>1</Size><Path>R&amp;D</Path></File>\
                   <File><Path>Q&A</Path></File><File><Path>cut";
        assert_eq!(
            records(xml, "File", ["Path", "Size"]),
            [
                [Some("R&D".into()), Some("1".into())],
                [Some("Q&A".into()), None]
            ]
        );
    }
}
