//! Reads a text through the escapes of URLs, JSON and HTML, remembering where each byte came from.

use std::iter::once;

/// The length of `&#x10ffff;`, and no shorter than what a cut can leave of any other escape.
const LONGEST_ESCAPE: usize = 10;

/// A text with some of its escapes undone. Its bytes are [folded](fold).
pub struct Reading {
    pub bytes: Vec<u8>,
    /// For each byte, and for the end, its place in the text as it came.
    sources: Vec<usize>,
}

/// Given text that starts with an escape's first character, what the escape stands for and its length.
type Unescape = fn(&[u8]) -> Option<(Unescaped, usize)>;

enum Unescaped {
    Byte(u8),
    Char(char),
}

impl Reading {
    /// The text as it stands, as JSON and as HTML, and each of those percent-decoded once and twice, as a URL is that
    /// has been put into another's query. Each is kept, because a credential may itself hold what looks like an escape.
    pub fn all(text: &[u8]) -> Vec<Self> {
        let plain = Self { bytes: text.iter().copied().map(fold).collect(), sources: (0..=text.len()).collect() };
        let unquoted = [plain.undo(b'\\', json), plain.undo(b'&', html)];
        let decodings = |reading| std::iter::successors(Some(reading), |last: &Self| last.undo(b'%', percent)).take(3);
        once(plain).chain(unquoted.into_iter().flatten()).flat_map(decodings).collect()
    }

    pub fn source(&self, at: usize) -> usize {
        self.sources[at]
    }

    /// Where the whole characters of a cut text may end: at its end, or before what could be half an escape.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        let tail = self.bytes.len().saturating_sub(LONGEST_ESCAPE)..self.bytes.len();
        tail.filter(|&at| matches!(self.bytes[at], b'%' | b'\\' | b'&')).chain([self.bytes.len()])
    }

    /// `None` if there is no such escape to undo.
    fn undo(&self, opener: u8, unescape: Unescape) -> Option<Self> {
        memchr::memchr(opener, &self.bytes)?;
        let (mut bytes, mut sources, mut at) = (Vec::new(), Vec::new(), 0);
        while let Some(&byte) = self.bytes.get(at) {
            let escape = if byte == opener { unescape(&self.bytes[at..]) } else { None };
            let (unescaped, length) = escape.unwrap_or((Unescaped::Byte(byte), 1));
            match unescaped {
                Unescaped::Byte(byte) => bytes.push(fold(byte)),
                Unescaped::Char(char) => bytes.extend(char.encode_utf8(&mut [0; 4]).bytes().map(fold)),
            }
            sources.resize(bytes.len(), self.sources[at]);
            at += length;
        }
        sources.push(self.sources[at]);
        (bytes.len() < self.bytes.len()).then_some(Self { bytes, sources })
    }
}

/// Echoes vary in the case of letters, and write a space as `+`.
pub fn fold(byte: u8) -> u8 {
    if byte == b'+' { b' ' } else { byte.to_ascii_lowercase() }
}

fn percent(text: &[u8]) -> Option<(Unescaped, usize)> {
    Some((Unescaped::Byte(number(text.get(1..3)?, 16)? as u8), 3))
}

fn json(text: &[u8]) -> Option<(Unescaped, usize)> {
    match *text.get(1)? {
        byte @ (b'/' | b'"' | b'\\') => Some((Unescaped::Byte(byte), 2)),
        b'u' => Some((Unescaped::Char(char::from_u32(number(text.get(2..6)?, 16)?)?), 6)),
        _ => None,
    }
}

fn html(text: &[u8]) -> Option<(Unescaped, usize)> {
    let end = text.iter().take(LONGEST_ESCAPE).position(|&byte| byte == b';')?;
    let char = match &text[1..end] {
        b"amp" => '&',
        b"lt" => '<',
        b"gt" => '>',
        b"quot" => '"',
        b"apos" => '\'',
        [b'#', b'x', digits @ ..] => char::from_u32(number(digits, 16)?)?,
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
        _ => return None,
    };
    Some((Unescaped::Char(char), end + 1))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
