//! Checks on a template's tokens, which need no recursion.

use minijinja::machinery::{Token, tokenize};
use minijinja::syntax::SyntaxConfig;
use serde::de::IgnoredAny;

use super::{MAX_SOURCE_BYTES, TemplateError};

/// MiniJinja's parser recurses without limit on `elif`, `not` and `-`, and its trees on every chained operator.
const MAX_TOKENS_IN_A_TAG: usize = 400;
const MAX_OPEN_BRACKETS: usize = 16;
const MAX_OPEN_BLOCKS: usize = 48;

/// Looking a name up costs one fuel however long it is.
const MAX_NAME_BYTES: usize = 128;

/// Refuses what could overflow the stack when parsed or dropped.
pub(super) fn check_size(source: &str) -> Result<(), TemplateError> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(TemplateError::TooLong);
    }
    let (mut tokens_in_tag, mut brackets) = (0, 0_usize);
    // Each open block, and how many levels it takes up: an `elif` is an `if` inside an `else`.
    let mut blocks: Vec<usize> = Vec::new();
    let (mut starts_statement, mut set_lacks_value) = (false, false);
    for token in tokenize(source, false, SyntaxConfig::default()) {
        let (token, span) = token.map_err(|error| TemplateError::from_engine(source, &error))?;
        let refuse = |reason: String| Err(TemplateError::at(source, span.start_offset as usize, reason));
        tokens_in_tag += 1;
        match token {
            Token::VariableStart | Token::BlockStart | Token::TemplateData(_) => tokens_in_tag = 0,
            Token::Assign if brackets == 0 => set_lacks_value = false,
            Token::BlockEnd if set_lacks_value => return refuse("write `{% set name = value %}`".to_owned()),
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => brackets += 1,
            Token::ParenClose | Token::BracketClose | Token::BraceClose => brackets = brackets.saturating_sub(1),
            Token::Ident(name) if name.len() > MAX_NAME_BYTES => {
                return refuse(format!("a name has at most {MAX_NAME_BYTES} characters"));
            }
            Token::Ident(keyword) if starts_statement => match (keyword, blocks.last_mut()) {
                ("if" | "for", _) => blocks.push(1),
                ("elif", Some(levels)) => *levels += 1,
                ("endif" | "endfor", _) => drop(blocks.pop()),
                ("elif" | "else", _) => {}
                ("set", _) => set_lacks_value = true,
                _ => return refuse(format!("`{keyword}` is not supported; the statements are `if`, `for` and `set`")),
            },
            _ => {}
        }
        starts_statement = matches!(token, Token::BlockStart);
        if tokens_in_tag > MAX_TOKENS_IN_A_TAG {
            return refuse(format!("a tag holds at most {MAX_TOKENS_IN_A_TAG} tokens; split it with `set`"));
        }
        if brackets > MAX_OPEN_BRACKETS {
            return refuse(format!("brackets nest at most {MAX_OPEN_BRACKETS} deep"));
        }
        if blocks.iter().sum::<usize>() > MAX_OPEN_BLOCKS {
            return refuse(format!("`if`, `elif` and `for` nest at most {MAX_OPEN_BLOCKS} deep"));
        }
    }
    Ok(())
}

/// Refuses a template without branches that can never make JSON, so that a stray comma is found when it is saved
/// and not by every delivery.
pub(super) fn check_shape(source: &str) -> Result<(), TemplateError> {
    // The source with `""` for each `{{ }}`, and blanks for the other tags, so that offsets carry over.
    let mut shape = String::with_capacity(source.len());
    for (token, span) in tokenize(source, false, SyntaxConfig::default()).flatten() {
        shape.extend(std::iter::repeat_n(' ', (span.start_offset as usize).saturating_sub(shape.len())));
        match token {
            Token::BlockStart if source[span.end_offset as usize..].trim_start().starts_with("set") => {}
            Token::BlockStart => return Ok(()),
            Token::VariableStart => shape.push_str("\"\""),
            // JSON treats the two alike, and on a single line an error's column is its offset.
            Token::TemplateData(text) => shape.push_str(&text.replace('\n', "\r")),
            _ => {}
        }
    }
    serde_json::from_str::<IgnoredAny>(&shape).map(drop).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        TemplateError::at(source, error.column().saturating_sub(1), format!("the body would not be JSON: {cause}"))
    })
}
