//! An ordered JSON tree whose leaves are slices of the original text.
//!
//! A node is opened only when something inside it is asked for, so whatever an edit does not reach is written back
//! byte for byte and costs no memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use super::tokens::{Tokens, wtf8};

#[derive(Clone, Debug)]
pub enum Node<'a> {
    /// A scalar, or an array or object that has not been opened. Valid JSON without surrounding white space.
    Raw(&'a str),
    Array(Vec<Node<'a>>),
    Object(Object<'a>),
}

/// Members in their written order, duplicates included.
#[derive(Clone, Debug)]
pub struct Object<'a>(Vec<Member<'a>>);

#[derive(Clone, Debug)]
struct Member<'a> {
    /// The name as it was written, quotes and escapes included.
    key: Cow<'a, str>,
    value: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn new(valid_json: &'a str) -> Self {
        Self::Raw(valid_json.trim_ascii())
    }

    /// Splits a raw array or object into its children, which stay raw.
    pub fn open(&mut self) -> &mut Self {
        if let Self::Raw(text) = *self {
            let mut tokens = Tokens::new(text);
            match tokens.next() {
                Some("[") => {
                    let item = || tokens.has_item().then(|| Self::Raw(tokens.value()));
                    *self = Self::Array(std::iter::from_fn(item).collect());
                }
                Some("{") => {
                    let member = || {
                        tokens.has_item().then(|| Member { key: tokens.key().into(), value: Self::Raw(tokens.value()) })
                    };
                    *self = Self::Object(Object(std::iter::from_fn(member).collect()));
                }
                _ => {}
            }
        }
        self
    }

    /// Equality as RFC 6902 defines it: by meaning, whatever the order of members or the spelling of scalars.
    pub fn same_as(mut self, mut other: Self) -> bool {
        self.open();
        other.open();
        match (self, other) {
            (Self::Array(left), Self::Array(right)) => {
                left.len() == right.len() && left.into_iter().zip(right).all(|(left, right)| left.same_as(right))
            }
            (Self::Object(left), Self::Object(right)) => {
                let (left, right) = (left.by_name(), right.by_name());
                left.keys().eq(right.keys())
                    && left.into_values().zip(right.into_values()).all(|(left, right)| left.same_as(right))
            }
            (Self::Raw(left), Self::Raw(right)) if left.starts_with('"') && right.starts_with('"') => {
                wtf8(left) == wtf8(right)
            }
            (Self::Raw(left), Self::Raw(right)) => {
                left == right || decimal(left).is_some_and(|number| Some(number) == decimal(right))
            }
            _ => false,
        }
    }
}

/// A number's sign, significant digits and exponent: the same for every way to write it.
fn decimal(token: &str) -> Option<(bool, String, i128)> {
    let unsigned = token.strip_prefix('-').unwrap_or(token);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let point = whole.len() as i128 - digits.trim_end_matches('0').len() as i128;
    Some((token.starts_with('-'), significant.to_owned(), i128::from(exponent.parse::<i64>().ok()?) + point))
}

impl<'a> Object<'a> {
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Node<'a>> {
        self.position(name).map(|at| &mut self.0[at].value)
    }

    pub fn remove(&mut self, name: &str) -> Option<Node<'a>> {
        self.position(name).map(|at| self.0.remove(at).value)
    }

    /// Replaces a member where it stands, or appends a new one.
    pub fn insert(&mut self, name: &str, value: Node<'a>) {
        match self.get_mut(name) {
            Some(slot) => *slot = value,
            None => self.0.push(Member { key: serde_json::Value::from(name).to_string().into(), value }),
        }
    }

    /// Finds the last member of that name and drops any earlier ones, which would otherwise outlive an edit.
    fn position(&mut self, name: &str) -> Option<usize> {
        let named = |member: &Member<'_>| wtf8(&member.key) == name.as_bytes();
        let last = self.0.iter().rposition(named)?;
        Some(last - self.0.extract_if(..last, |member| named(member)).count())
    }

    fn by_name(self) -> BTreeMap<Vec<u8>, Node<'a>> {
        let mut members = BTreeMap::new();
        members.extend(self.0.into_iter().map(|member| (wtf8(&member.key).into_owned(), member.value)));
        members
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Raw(text) => out.write_str(text),
            Self::Array(items) => {
                out.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(index))?;
                }
                out.write_str("]")
            }
            Self::Object(Object(members)) => {
                out.write_str("{")?;
                for (index, Member { key, value }) in members.iter().enumerate() {
                    write!(out, "{}{key}:{value}", comma(index))?;
                }
                out.write_str("}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::arbitrary::{awkward_text, seeded};
    use super::super::pretty;
    use super::*;

    fn open_all(node: &mut Node<'_>) {
        match node.open() {
            Node::Array(items) => items.iter_mut().for_each(open_all),
            Node::Object(Object(members)) => members.iter_mut().for_each(|member| open_all(&mut member.value)),
            Node::Raw(_) => {}
        }
    }

    #[test]
    fn sameness_is_by_meaning() {
        let same = |left, right| Node::new(left).same_as(Node::new(right));
        assert!(same("[1, 0.50, -0, 1e400]", "[1.0, 5E-1, 0e9, 10e+399]"));
        assert!(same(r#"{"a":0,"b":"é","a":1}"#, r#"{"b":"\u00e9","\u0061":1}"#));
        assert!(!same("123456789012345678901234567890", "123456789012345678901234567891"));
        assert!(!same(r#""\ud800""#, r#""\ud801""#));
        for other in ["-1", "10", "0.1", r#""1""#, "true", "[1]"] {
            assert!(!same("1", other), "{other}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn opening_changes_only_white_space(text in awkward_text()) {
            let mut tree = Node::new(&text);
            open_all(&mut tree);
            prop_assert_eq!(pretty(&tree.to_string()), pretty(&text));
            prop_assert!(tree.same_as(Node::new(&text)));
        }
    }
}
