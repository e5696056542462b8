//! The XML of a backup's header, directory and log.
//!
//! They run to megabytes of flat elements, of which three are wanted. Searching for those tags takes a tenth of
//! the time that parsing them all does.

use std::borrow::Cow;

use memchr::memmem::Finder;

/// The text of a part in UTF-16LE or UTF-8, as UTF-8.
pub(super) fn to_utf8(bytes: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if !matches!(bytes[..], [0xff, 0xfe, ..] | [_, 0, ..]) {
        return bytes;
    }
    let mut units = bytes.as_chunks::<2>().0;
    let mut text = Vec::with_capacity(units.len());
    while !units.is_empty() {
        let is_ascii = |unit: &[u8; 2]| u16::from_le_bytes(*unit) < 0x80;
        let blocks = units.as_chunks::<32>().0.iter();
        let ascii =
            32 * blocks.take_while(|block| block.iter().fold(true, |all, u| all & is_ascii(u))).count();
        text.extend(units[..ascii].iter().map(|unit| u16::from_le_bytes(*unit) as u8));
        // Ending on an ASCII unit never splits a surrogate pair.
        let mixed = units[ascii..].iter().skip(32).position(is_ascii).map_or(units.len(), |n| ascii + 32 + n);
        for decoded in char::decode_utf16(units[ascii..mixed].iter().map(|unit| u16::from_le_bytes(*unit))) {
            text.extend(decoded.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]).bytes());
        }
        units = &units[mixed..];
    }
    text.into()
}

/// Finds the elements of one name.
pub(super) struct Element {
    open: Finder<'static>,
    close: Finder<'static>,
}

impl Element {
    pub fn named(name: &str) -> Self {
        let finder = |tag: String| Finder::new(&tag).into_owned();
        Self { open: finder(format!("<{name}>")), close: finder(format!("</{name}>")) }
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
        self.text(xml).is_some_and(|text| text.trim().eq_ignore_ascii_case("true"))
    }

    fn after_opening<'a>(&self, xml: &'a [u8]) -> Option<&'a [u8]> {
        Some(&xml[self.open.find(xml)? + self.open.needle().len()..])
    }
}

/// The number in the first element of that local name, whatever its prefix and attributes.
pub(super) fn prefixed_number(xml: &[u8], local_name: &str) -> Option<u32> {
    memchr::memmem::find_iter(xml, local_name).take(16).find_map(|at| {
        let rest = &xml[at..];
        text_before_tag(&rest[memchr::memchr(b'>', rest)? + 1..])?.trim().parse().ok()
    })
}

fn text_before_tag(xml: &[u8]) -> Option<Cow<'_, str>> {
    let text = str::from_utf8(&xml[..memchr::memchr(b'<', xml)?]).ok()?;
    Some(quick_xml::escape::unescape(text).unwrap_or(text.into()))
}
