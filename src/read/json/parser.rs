//! Text to the flat list of values, in one pass and without recursion.

use std::cell::OnceCell;

use super::{Document, JsonKind, Node, Span};
use crate::limits;
use crate::text::thousands;

/// Why a text was refused. It completes a sentence that starts with the name of the part.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum JsonError {
    #[error("is not valid JSON at line {line}, column {column}")]
    Syntax { line: u32, column: u32 },
    #[error("ends before its JSON is complete")]
    Truncated { line: u32 },
    #[error("nests JSON deeper than the limit of {} levels", limits::DEPTH)]
    TooDeep,
    #[error("holds more JSON than the limit of {} values", thousands(limits::JSON_VALUES as u64))]
    TooLarge,
}

impl JsonError {
    /// The line at fault, if the text is malformed and not merely past a limit.
    pub fn line(&self) -> Option<u32> {
        match self {
            Self::Syntax { line, .. } | Self::Truncated { line } => Some(*line),
            Self::TooDeep | Self::TooLarge => None,
        }
    }
}

type Result<T> = std::result::Result<T, JsonError>;

pub(super) fn parse<'t>(text: &'t str, unread: &[&str]) -> Result<Document<'t>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // A span counts through the text and then through its decoded strings, which are no longer.
    if text.len() > u32::MAX as usize / 2 {
        return Err(JsonError::TooLarge);
    }
    let nodes = Vec::with_capacity((text.len() / 12).min(1024));
    let document = Document {
        text,
        decoded: String::new(),
        nodes,
        line_ends: OnceCell::new(),
    };
    let mut parser = Parser {
        document,
        bytes: text.as_bytes(),
        at: 0,
    };
    parser.run(unread)?;
    Ok(parser.document)
}

struct Parser<'t> {
    document: Document<'t>,
    bytes: &'t [u8],
    at: usize,
}

impl Parser<'_> {
    fn run(&mut self, unread: &[&str]) -> Result<()> {
        // Each open container, with the byte that closes it.
        let mut open: Vec<(usize, u8)> = Vec::with_capacity(32);
        loop {
            let key = if let Some((_, b'}')) = open.last() {
                self.key()?
            } else {
                Span::default()
            };
            if let Some(closer) = self.value(key, unread)? {
                if open.len() == limits::DEPTH {
                    return Err(JsonError::TooDeep);
                }
                open.push((self.document.nodes.len() - 1, closer));
                if self.peek() != Some(closer) {
                    continue;
                }
            }
            loop {
                let Some(&(index, closer)) = open.last() else {
                    return if self.peek().is_none() {
                        Ok(())
                    } else {
                        Err(self.error())
                    };
                };
                if self.eat(b',') {
                    break;
                }
                self.expect(closer)?;
                self.document.nodes[index].next = self.document.nodes.len() as u32;
                open.pop();
            }
        }
    }

    fn key(&mut self) -> Result<Span> {
        self.expect(b'"')?;
        let key = self.string()?;
        self.expect(b':')?;
        Ok(key)
    }

    /// Adds one value. If it opens a container, returns the byte that will close it.
    fn value(&mut self, key: Span, unread: &[&str]) -> Result<Option<u8>> {
        if self.document.nodes.len() == limits::JSON_VALUES {
            return Err(JsonError::TooLarge);
        }
        let first = self.peek().ok_or_else(|| self.error())?;
        let offset = self.at as u32;
        self.at += usize::from(matches!(first, b'{' | b'[' | b'"'));
        let (kind, text, closer) = match first {
            b'{' => (JsonKind::Object, Span::default(), Some(b'}')),
            b'[' => (JsonKind::Array, Span::default(), Some(b']')),
            b'"' if !unread.is_empty() && unread.contains(&self.document.slice(key)) => {
                self.skip_string()?;
                (JsonKind::Null, Span::default(), None)
            }
            b'"' => (JsonKind::String, self.string()?, None),
            b't' => (JsonKind::Bool, self.word("true")?, None),
            b'f' => (JsonKind::Bool, self.word("false")?, None),
            b'n' => (JsonKind::Null, self.word("null")?, None),
            _ => (JsonKind::Number, self.number()?, None),
        };
        let next = self.document.nodes.len() as u32 + 1;
        self.document.nodes.push(Node {
            kind,
            key,
            text,
            offset,
            next,
        });
        Ok(closer)
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) {
            Ok(())
        } else {
            Err(self.error())
        }
    }

    fn since(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            end: self.at as u32,
        }
    }

    fn word(&mut self, word: &str) -> Result<Span> {
        let start = self.at;
        self.at += word
            .bytes()
            .zip(&self.bytes[start..])
            .take_while(|(a, b)| a == *b)
            .count();
        if self.at - start == word.len() {
            Ok(self.since(start))
        } else {
            Err(self.error())
        }
    }

    fn number(&mut self) -> Result<Span> {
        let start = self.at;
        self.one_of(b"-");
        self.digits()?;
        if self.one_of(b".") {
            self.digits()?;
        }
        if self.one_of(b"eE") {
            self.one_of(b"+-");
            self.digits()?;
        }
        Ok(self.since(start))
    }

    fn one_of(&mut self, set: &[u8]) -> bool {
        let found = self
            .bytes
            .get(self.at)
            .is_some_and(|byte| set.contains(byte));
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> Result<()> {
        let count = self.bytes[self.at..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        self.at += count;
        if count > 0 { Ok(()) } else { Err(self.error()) }
    }

    /// Moves to the next quote or backslash, eight bytes at a time, and returns it.
    #[inline]
    fn string_stop(&mut self) -> Result<u8> {
        const ONES: u64 = u64::MAX / 255;
        let zero_bytes = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
        while let Some(chunk) = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk) {
            let word = u64::from_le_bytes(*chunk);
            let stops = zero_bytes(word ^ (ONES * u64::from(b'"')))
                | zero_bytes(word ^ (ONES * u64::from(b'\\')));
            self.at += stops.trailing_zeros() as usize / 8;
            if stops != 0 {
                break;
            }
        }
        loop {
            match self.bytes.get(self.at) {
                Some(stop @ (b'"' | b'\\')) => return Ok(*stop),
                Some(_) => self.at += 1,
                None => return Err(self.error()),
            }
        }
    }

    fn skip_string(&mut self) -> Result<()> {
        while self.string_stop()? == b'\\' {
            self.at += 2;
        }
        self.at += 1;
        Ok(())
    }

    /// The rest of a string whose opening quote has been read.
    fn string(&mut self) -> Result<Span> {
        let start = self.at;
        let span = if self.string_stop()? == b'"' {
            self.since(start)
        } else {
            self.decode(start)?
        };
        self.at += 1;
        Ok(span)
    }

    fn decode(&mut self, mut run: usize) -> Result<Span> {
        let position = |document: &Document| (document.text.len() + document.decoded.len()) as u32;
        let start = position(&self.document);
        loop {
            let stop = self.string_stop()?;
            self.document
                .decoded
                .push_str(&self.document.text[run..self.at]);
            if stop == b'"' {
                return Ok(Span {
                    start,
                    end: position(&self.document),
                });
            }
            self.at += 1;
            if let Some(b'"' | b'\\' | b'/') = self.bytes.get(self.at) {
                // The escaped character stands for itself, so it starts the next run.
                run = self.at;
                self.at += 1;
            } else {
                let character = self.escape()?;
                self.document.decoded.push(character);
                run = self.at;
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let character = match self.bytes.get(self.at) {
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'u') => return self.unicode_escape(),
            _ => return Err(self.error()),
        };
        self.at += 1;
        Ok(character)
    }

    /// Half of a surrogate pair is legal in the .NET strings that wrote the file, so it is replaced and not refused.
    fn unicode_escape(&mut self) -> Result<char> {
        let first = self.code_unit(self.at).ok_or_else(|| self.error())?;
        self.at += 5;
        let second = self
            .code_unit(self.at + 1)
            .filter(|_| self.bytes[self.at] == b'\\');
        let decoded = char::decode_utf16([first].into_iter().chain(second))
            .next()
            .and_then(|unit| unit.ok());
        let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.at += 6 * (character.len_utf16() - 1);
        Ok(character)
    }

    /// The number in the `uXXXX` at a position.
    fn code_unit(&self, at: usize) -> Option<u16> {
        let digits = self.bytes.get(at..at + 5)?.strip_prefix(b"u")?;
        digits.iter().try_fold(0, |unit, digit| {
            Some(unit << 4 | char::from(*digit).to_digit(16)? as u16)
        })
    }

    #[cold]
    fn error(&self) -> JsonError {
        let before = self.bytes.get(..self.at).unwrap_or(self.bytes);
        let line = memchr::memchr_iter(b'\n', before).count() as u32 + 1;
        if self.at >= self.bytes.len() {
            return JsonError::Truncated { line };
        }
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        let column = String::from_utf8_lossy(&before[line_start..])
            .chars()
            .count() as u32
            + 1;
        JsonError::Syntax { line, column }
    }
}
