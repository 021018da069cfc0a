//! Looking for what a person typed in an event's data.
//!
//! They know a value, and not how the publisher's JSON library spelled it. So letter case does not matter, `Zoë` finds
//! `"Zo\u00eb"`, and a member that was copied from an indented page finds the same member written without spaces.

use super::tokens::{self, Tokens};
use crate::domain::{error::Result, input};

const MAX_CHARACTERS: usize = 256;

/// Characters of the data that an excerpt shows on each side of the match.
const CONTEXT: usize = 32;

#[derive(Clone, Debug)]
pub struct Needle {
    typed: String,
    /// For looking in [`plain`] data.
    compact: String,
}

/// A match, and what stands round it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub before: String,
    pub matched: String,
    pub after: String,
}

impl Needle {
    pub fn new(text: &str) -> Result<Self> {
        input::length("contains", text.trim(), 1..=MAX_CHARACTERS)?;
        let typed = fold(text.trim());
        Ok(Self { compact: typed.replace("\": ", "\":"), typed })
    }

    /// The first match in JSON text.
    pub fn find(&self, data: &str) -> Option<Excerpt> {
        let may_be_spelled_otherwise = || data.contains('\\') || self.compact.contains("\":");
        excerpt(data, &self.typed)
            .or_else(|| may_be_spelled_otherwise().then(|| excerpt(&plain(data), &self.compact)).flatten())
    }
}

/// Lower case, but every character keeps its length, so that a place in the result is the same place in the text.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |letter: char| {
        let mut lower = letter.to_lowercase();
        match (lower.next(), lower.next()) {
            // Greek has a second small sigma for the end of a word.
            (Some('ς'), _) => 'σ',
            (Some(only), None) if only.len_utf8() == letter.len_utf8() => only,
            _ => letter,
        }
    };
    text.chars().map(lower).collect()
}

/// JSON without its escapes, and without space between its tokens.
fn plain(json: &str) -> String {
    let mut plain = String::with_capacity(json.len());
    for token in Tokens::new(json) {
        match token.starts_with('"') {
            true => plain.extend(["\"", &tokens::text(token), "\""]),
            false => plain.push_str(token),
        }
    }
    plain
}

fn excerpt(text: &str, folded_needle: &str) -> Option<Excerpt> {
    let (before, rest) = text.split_at(fold(text).find(folded_needle)?);
    let (matched, after) = rest.split_at(folded_needle.len());
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((start, _)) => format!("…{}", &before[start..]),
        None => before.to_owned(),
    };
    let after = match after.char_indices().nth(CONTEXT) {
        Some((end, _)) => format!("{}…", &after[..end]),
        None => after.to_owned(),
    };
    Some(Excerpt { before, matched: matched.to_owned(), after })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_part_of_a_value_is_found_whatever_stands_round_it(
            before in "[İẞ\u{212a}😀\"\\\\\\n ]{0,40}",
            part in "[a-cëΣж\"\\\\/]{1,6}",
            after in "\\PC{0,40}",
        ) {
            let data = json!({"k": format!("{before}{part}{after}")}).to_string();
            let excerpt = Needle::new(&part.to_uppercase())?.find(&data);
            prop_assert_eq!(excerpt.map(|excerpt| fold(&excerpt.matched)), Some(fold(&part)));
        }
    }
}
