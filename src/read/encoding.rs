//! Bytes to text. The encoding is told from the bytes, because tools differ in what they write for one part.

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Anything else is taken as Windows-1252.
pub(crate) fn decode(mut bytes: Vec<u8>) -> String {
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, u16::from_be_bytes),
        [_, 0, ..] => return utf16(&bytes, u16::from_le_bytes),
        [0, _, ..] => return utf16(&bytes, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).unwrap_or_else(|error| mixed(error.as_bytes()))
}

pub(super) fn utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> String {
    let (mut rest, _) = bytes.as_chunks::<2>();
    let mut text = Vec::with_capacity(rest.len());
    // Nearly all of a layout is ASCII, which whole blocks copy far faster than a decoder does.
    while !rest.is_empty() {
        let (blocks, _) = rest.as_chunks::<32>();
        let plain = blocks
            .iter()
            .take_while(|block| block.iter().fold(0, |all, &pair| all | unit(pair)) < 0x80);
        let (ascii, after) = rest.split_at(plain.count() * 32);
        text.extend(ascii.iter().map(|&pair| unit(pair) as u8));
        let is_high_surrogate = after
            .get(31)
            .is_some_and(|&pair| unit(pair) & 0xfc00 == 0xd800);
        let (other, after) = after.split_at(if is_high_surrogate {
            31
        } else {
            after.len().min(32)
        });
        for letter in char::decode_utf16(other.iter().map(|&pair| unit(pair))) {
            let letter = letter.unwrap_or(char::REPLACEMENT_CHARACTER);
            text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
        rest = after;
    }
    String::from_utf8(text).unwrap_or_default()
}

/// UTF-8 where it is valid, and elsewhere what Notepad calls ANSI.
fn mixed(bytes: &[u8]) -> String {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let ansi = |&byte: &u8| match byte {
        0x80..0xa0 => FROM_0X80
            .chars()
            .nth(usize::from(byte - 0x80))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::from(byte),
    };
    bytes
        .utf8_chunks()
        .flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().map(ansi))
        })
        .collect()
}

/// Undoes `%20` and its like, as package members and server addresses have them.
pub(crate) fn percent_decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let digits = piece
            .get(..2)
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend_from_slice(&piece.as_bytes()[digits.map_or(0, str::len)..]);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        // The emoji's two halves meet the edge of a block at one of these lengths.
        for padding in 0..70 {
            let text = format!("{{{}📈Заказы{}", "a".repeat(padding), "b".repeat(70));
            for marked in [text.clone(), format!("\u{feff}{text}")] {
                assert_eq!(
                    decode(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
                    text
                );
                assert_eq!(
                    decode(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
                    text
                );
                assert_eq!(decode(marked.into_bytes()), text);
            }
        }
        assert_eq!(decode(b"Caf\xe9 \x80".to_vec()), "Café €");
    }

    #[test]
    fn only_whole_escapes_are_undone() {
        assert_eq!(
            percent_decode("Query%201 100% %C3%A9%2"),
            "Query 1 100% é%2"
        );
    }
}
