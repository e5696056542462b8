//! The XML of a backup's header, directory and log.
//!
//! They run to megabytes of flat elements, of which three are wanted. Searching for those tags spares parsing
//! all the others.

use std::borrow::Cow;

use memchr::memmem::Finder;

use crate::read::encoding;

/// The text of a part in UTF-16 or UTF-8, as UTF-8.
pub(super) fn to_utf8(bytes: &[u8]) -> Vec<u8> {
    match bytes {
        // The log runs to megabytes, which are not worth copying first.
        [0xff, 0xfe, units @ ..] => encoding::utf16(units, u16::from_le_bytes).into_bytes(),
        _ => encoding::decode(bytes.to_vec()).into_bytes(),
    }
}

/// Finds the elements of one name.
pub(super) struct Element {
    open: Finder<'static>,
    close: Finder<'static>,
}

impl Element {
    pub fn named(name: &str) -> Self {
        let finder = |tag: String| Finder::new(&tag).into_owned();
        Self {
            open: finder(format!("<{name}>")),
            close: finder(format!("</{name}>")),
        }
    }

    /// The content of each such element.
    pub fn all<'a>(&self, mut xml: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || {
            let rest = self.after_opening(xml)?;
            let content;
            (content, xml) = rest.split_at(self.close.find(rest)?);
            Some(content)
        })
    }

    /// The text of the first such element.
    pub fn text<'a>(&self, xml: &'a [u8]) -> Option<Cow<'a, str>> {
        text_before_tag(self.after_opening(xml)?)
    }

    pub fn number(&self, xml: &[u8]) -> Option<u64> {
        self.text(xml)?.trim().parse().ok()
    }

    pub fn is_true(&self, xml: &[u8]) -> bool {
        self.text(xml)
            .is_some_and(|text| text.trim().eq_ignore_ascii_case("true"))
    }

    fn after_opening<'a>(&self, xml: &'a [u8]) -> Option<&'a [u8]> {
        Some(&xml[self.open.find(xml)? + self.open.needle().len()..])
    }
}

/// The number in the first element of that local name, whatever its prefix and attributes.
pub(super) fn prefixed_number(xml: &[u8], local_name: &str) -> Option<u32> {
    memchr::memmem::find_iter(xml, local_name)
        .take(16)
        .find_map(|at| {
            let rest = &xml[at..];
            text_before_tag(&rest[memchr::memchr(b'>', rest)? + 1..])?
                .trim()
                .parse()
                .ok()
        })
}

fn text_before_tag(xml: &[u8]) -> Option<Cow<'_, str>> {
    let text = str::from_utf8(&xml[..memchr::memchr(b'<', xml)?]).ok()?;
    Some(quick_xml::escape::unescape(text).unwrap_or(text.into()))
}
