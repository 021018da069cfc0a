//! Cuts valid JSON text into its tokens, each a slice of the original. It does not validate: broken text gives
//! meaningless tokens, never a panic.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::Visitor;

use super::MAX_ENVELOPE_DEPTH;

/// Yields punctuation, strings (quotes included), numbers and keywords, without the white space between them.
pub struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { rest: json }
    }

    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.bytes().next()
    }

    /// Inside an array or object: moves to the next item, or past the closing bracket if there is none.
    pub fn has_item(&mut self) -> bool {
        let ahead = self.peek();
        if matches!(ahead, Some(b',' | b']' | b'}')) {
            self.next();
        }
        !matches!(ahead, None | Some(b']' | b'}'))
    }

    /// A member's quoted name, and moves past its colon.
    pub fn key(&mut self) -> &'a str {
        let key = self.next().unwrap_or_default();
        self.next();
        key
    }

    /// The text of the next whole value.
    pub fn value(&mut self) -> &'a str {
        let start = self.rest.trim_ascii_start();
        let mut depth = 0_usize;
        for token in self.by_ref() {
            match token {
                "[" | "{" => depth += 1,
                "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
        &start[..start.len() - self.rest.len()]
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let is_punctuation = |byte| matches!(byte, b'[' | b']' | b'{' | b'}' | b',' | b':');
        let ends_word = |byte: u8| is_punctuation(byte) || byte == b'"' || byte.is_ascii_whitespace();
        let length = match self.peek()? {
            b'"' => string_length(self.rest.as_bytes()),
            byte if is_punctuation(byte) => 1,
            _ => self.rest.bytes().position(ends_word).unwrap_or(self.rest.len()),
        };
        let (token, rest) = self.rest.split_at(length);
        self.rest = rest;
        Some(token)
    }
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(byte) = text.get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    text.len()
}

/// A value that holds no others.
pub enum Scalar<'a> {
    Null,
    Bool(bool),
    /// As it was written.
    Number(&'a str),
    Text(Cow<'a, str>),
}

/// A kind of value that [`build`] can put together.
pub trait Composite: Sized {
    fn array(items: Vec<Self>) -> Self;
    fn object(members: Vec<(Cow<'_, str>, Self)>) -> Self;
}

impl Composite for serde_json::Value {
    fn array(items: Vec<Self>) -> Self {
        Self::Array(items)
    }

    fn object(members: Vec<(Cow<'_, str>, Self)>) -> Self {
        Self::from_iter(members)
    }
}

/// Builds the value that `json` holds. Anything nested deeper than an envelope can be reads as null.
pub fn build<T: Composite>(json: &str, scalar: fn(Scalar<'_>) -> T) -> T {
    build_within(&mut Tokens::new(json), MAX_ENVELOPE_DEPTH, scalar)
}

fn build_within<T: Composite>(tokens: &mut Tokens<'_>, levels: usize, scalar: fn(Scalar<'_>) -> T) -> T {
    if levels == 0 && matches!(tokens.peek(), Some(b'[' | b'{')) {
        tokens.value();
        return scalar(Scalar::Null);
    }
    match tokens.next().unwrap_or("null") {
        "[" => {
            let item = || tokens.has_item().then(|| build_within(tokens, levels - 1, scalar));
            T::array(std::iter::from_fn(item).collect())
        }
        "{" => {
            let member = || tokens.has_item().then(|| (text(tokens.key()), build_within(tokens, levels - 1, scalar)));
            T::object(std::iter::from_fn(member).collect())
        }
        "null" => scalar(Scalar::Null),
        "true" => scalar(Scalar::Bool(true)),
        "false" => scalar(Scalar::Bool(false)),
        token if token.starts_with('"') => scalar(Scalar::Text(text(token))),
        token => scalar(Scalar::Number(token)),
    }
}

/// What a string token says, with U+FFFD for each lone surrogate.
pub fn text(token: &str) -> Cow<'_, str> {
    if !token.contains('\\') {
        return Cow::Borrowed(token.trim_matches('"'));
    }
    let mut text = String::with_capacity(token.len());
    for chunk in wtf8(token).utf8_chunks() {
        text.push_str(chunk.valid());
        // A surrogate is three invalid bytes, of which only the first is 0xED.
        if chunk.invalid().starts_with(&[0xED]) {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    Cow::Owned(text)
}

/// What a string token says, as WTF-8: UTF-8 in which different lone surrogates stay different.
pub fn wtf8(token: &str) -> Cow<'_, [u8]> {
    serde_json::Deserializer::from_str(token).deserialize_bytes(Wtf8).unwrap_or_default()
}

struct Wtf8;

impl<'de> Visitor<'de> for Wtf8 {
    type Value = Cow<'de, [u8]>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(bytes))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Cow::Owned(bytes.to_vec()))
    }
}
