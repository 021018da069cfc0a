//! JSON made readable: indented and coloured.
//!
//! Only white space between tokens changes. Key order, escapes and digits are the text's own, because the reader is
//! comparing them with what a receiver saw.

use std::fmt::{self, Display, Formatter};

use askama::filters::{Escaper, Html, HtmlSafe};
use serde::de::IgnoredAny;

use super::words;
use crate::domain::json::{self, tokens::Tokens};

/// Indentation and markup multiply a text's size, so a longer one is shown plain, and only this far.
const MAX_SHOWN_BYTES: usize = 64 * 1024;

/// Text as HTML for a `pre` element. Text that is not JSON is only escaped.
pub struct Pretty<'a>(&'a str);

impl<'a> Pretty<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }
}

impl HtmlSafe for Pretty<'_> {}

impl Display for Pretty<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (shown, hidden) = self.0.split_at(self.0.floor_char_boundary(MAX_SHOWN_BYTES));
        if hidden.is_empty() && serde_json::from_str::<IgnoredAny>(shown).is_ok() {
            return colour(out, &json::pretty(shown));
        }
        Html.write_escaped_str(&mut *out, shown)?;
        if !hidden.is_empty() {
            write!(
                out,
                "\n<span class=\"mark\">… and {}</span>",
                words::plural(hidden.len(), "more byte", "more bytes")
            )?;
        }
        Ok(())
    }
}

fn colour(out: &mut Formatter<'_>, json: &str) -> fmt::Result {
    let mut rest = json;
    for token in Tokens::new(json) {
        let (space, from_token) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        rest = &from_token[token.len()..];
        let class = match token {
            "{" | "}" | "[" | "]" | "," | ":" => {
                write!(out, "{space}{token}")?;
                continue;
            }
            _ if rest.starts_with(':') => "key",
            _ if token.starts_with('"') => "string",
            _ => "literal",
        };
        write!(out, "{space}<span class=\"{class}\">")?;
        Html.write_escaped_str(&mut *out, token)?;
        out.write_str("</span>")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a browser would show.
    fn shown(text: &str) -> String {
        scraper::Html::parse_fragment(&Pretty::new(text).to_string()).root_element().text().collect()
    }

    #[test]
    fn keeps_order_escapes_and_digits() {
        let text = r#"{"z":1.50, "a":[12345678901234567890123,{},[ ]],"q":"\\\"\u00e9, {\\"}"#;
        let expected = r#"{
  "z": 1.50,
  "a": [
    12345678901234567890123,
    {},
    []
  ],
  "q": "\\\"\u00e9, {\\"
}"#;
        assert_eq!(shown(text), expected);
    }

    #[test]
    fn markup_stays_text_in_json_and_out_of_it() {
        for text in [r#""<b>&amp;</b>""#, "<html><b>502</b> } ]"] {
            assert_eq!(shown(text), text);
        }
    }

    #[test]
    fn a_long_text_is_cut_between_characters_and_says_so() {
        let text = format!("\"{}\"", "é".repeat(MAX_SHOWN_BYTES));
        assert!(shown(&text).ends_with("é\n… and 65,539 more bytes"));
    }
}
