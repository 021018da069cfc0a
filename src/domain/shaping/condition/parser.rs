//! Reads a condition in one pass, by the grammar of RFC 9535, section 2.3.5.1. Each error says what to write instead.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Comparison, ConditionError, MAX_LEVELS, Operand, Path, Step, Test};
use crate::domain::json::nearest_number;

/// Longer symbols come before their prefixes.
const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::LessOrEqual),
    (">=", Comparison::GreaterOrEqual),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

const NOT_SINGULAR: &str = "a path must name one value; `..`, wildcards, slices and nested filters are not supported";

type Parsed<T> = Result<T, ConditionError>;

pub(super) fn parse(text: &str) -> Parsed<Test> {
    let mut parser = Parser { text, rest: text };
    let test = parser.any(0)?;
    match parser.peek() {
        None => Ok(test),
        Some(_) => Err(parser.error("expected `&&`, `||` or the end of the condition")),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn any(&mut self, level: usize) -> Parsed<Test> {
        self.joined("||", |parser| parser.joined("&&", |parser| parser.test(level)).map(Test::All)).map(Test::Any)
    }

    fn joined(&mut self, operator: &str, part: impl Fn(&mut Self) -> Parsed<Test>) -> Parsed<Vec<Test>> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn test(&mut self, level: usize) -> Parsed<Test> {
        let negated = self.eat("!");
        let test = if self.peek() == Some('(') { self.group(level + 1)? } else { self.comparison(negated)? };
        Ok(if negated { Test::Not(Box::new(test)) } else { test })
    }

    fn group(&mut self, level: usize) -> Parsed<Test> {
        if level > MAX_LEVELS {
            return Err(ConditionError::TooDeep { position: self.position() });
        }
        self.eat("(");
        let test = self.any(level)?;
        if self.eat(")") { Ok(test) } else { Err(self.error("expected `&&`, `||` or `)`")) }
    }

    fn comparison(&mut self, negated: bool) -> Parsed<Test> {
        let left = self.operand()?;
        self.peek();
        match (COMPARISONS.into_iter().find(|(symbol, _)| self.rest.starts_with(symbol)), left) {
            (Some(_), _) if negated => Err(self.error("to negate a comparison, put it in parentheses: `!(@.a == 1)`")),
            (Some((symbol, comparison)), left) => {
                self.eat(symbol);
                Ok(Test::Compare(left, comparison, self.operand()?))
            }
            (None, _) if self.rest.starts_with("=~") => Err(self.error("regular expressions are not supported")),
            (None, _) if self.rest.starts_with('=') => Err(self.error("write `==` to compare")),
            (None, Operand::Path(path)) => Ok(Test::Exists(path)),
            (None, Operand::Literal(_)) => Err(self.error("expected `==`, `!=`, `<`, `<=`, `>` or `>=`")),
        }
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.eat("@") || self.eat("$") {
            return self.path().map(Operand::Path);
        }
        if let Some(quote @ ('\'' | '"')) = self.peek() {
            return self.string(quote).map(|text| Operand::Literal(text.into()));
        }
        let word = self.ahead(|next| next.is_ascii_alphanumeric() || "+-._".contains(next));
        let literal = match word {
            "true" => Some(Value::Bool(true)),
            "false" => Some(Value::Bool(false)),
            "null" => Some(Value::Null),
            _ => serde_json::from_str::<IgnoredAny>(word).ok().and_then(|_| nearest_number(word)).map(Value::Number),
        };
        let Some(literal) = literal else {
            return Err(self.error(if !word.is_empty() && self.rest[word.len()..].starts_with('(') {
                "functions are not supported, only comparisons and existence tests"
            } else {
                "expected a path such as `@.status`, text in straight quotes, a number, true, false or null"
            }));
        };
        self.eat(word);
        Ok(Operand::Literal(literal))
    }

    fn path(&mut self) -> Parsed<Path> {
        let mut steps = Vec::new();
        loop {
            if self.eat(".") {
                steps.push(self.name()?);
            } else if self.eat("[") {
                steps.push(self.subscript()?);
                if !self.eat("]") {
                    return Err(self.path_error("expected `]`"));
                }
            } else {
                return Ok(Path(steps));
            }
        }
    }

    fn name(&mut self) -> Parsed<Step> {
        // The RFC allows no-break spaces in a name too, but one pasted before an operator would silently never match.
        let name = self
            .ahead(|next| next.is_ascii_alphanumeric() || next == '_' || !(next.is_ascii() || next.is_whitespace()));
        if name.chars().next().is_none_or(|first| first.is_ascii_digit()) || self.rest[name.len()..].starts_with('-') {
            return Err(
                self.path_error("expected a name of letters, digits and `_`; write others as `['a-b']` or `[0]`")
            );
        }
        self.eat(name);
        Ok(Step::Name(name.to_owned()))
    }

    fn subscript(&mut self) -> Parsed<Step> {
        if let Some(quote @ ('\'' | '"')) = self.peek() {
            return self.string(quote).map(Step::Name);
        }
        let digits = self.ahead(|next| next.is_ascii_digit() || next == '-');
        let index = serde_json::from_str(digits).map_err(|_| self.path_error("expected a quoted name or an index"))?;
        self.eat(digits);
        Ok(Step::Index(index))
    }

    /// The RFC's escapes are JSON's, and `\'`. So the text is requoted as JSON for `serde_json` to decode.
    fn string(&mut self, quote: char) -> Parsed<String> {
        let mut json = String::from('"');
        let mut characters = self.rest[1..].chars();
        loop {
            match characters.next() {
                None => return Err(self.error("this text has no closing quote")),
                Some(next) if next == quote => break,
                Some('"') => json.push_str("\\\""),
                Some('\\') => match characters.next() {
                    Some('\'') => json.push('\''),
                    escaped => json.extend(['\\'].into_iter().chain(escaped)),
                },
                Some(next) => json.push(next),
            }
        }
        json.push('"');
        let text = serde_json::from_str(&json)
            .map_err(|_| self.error("this text has a line break, a control character or an invalid `\\` escape"))?;
        self.rest = characters.as_str();
        Ok(text)
    }

    /// Skips white space and shows what follows it.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn ahead(&self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.rest.split(|next| !belongs(next)).next().unwrap_or_default()
    }

    fn position(&self) -> usize {
        self.text[..self.text.len() - self.rest.len()].chars().count() + 1
    }

    fn error(&self, reason: &'static str) -> ConditionError {
        ConditionError::Syntax { position: self.position(), reason }
    }

    /// Tells valid JSONPath that is outside the subset from a slip.
    fn path_error(&self, slip: &'static str) -> ConditionError {
        self.error(if self.rest.starts_with(['.', '*', '?', ':', ',']) { NOT_SINGULAR } else { slip })
    }
}
