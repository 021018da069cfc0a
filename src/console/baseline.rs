//! What a form's fields held when it was filled from what is stored, by which a submission shows which were edited.

use std::collections::BTreeMap;

use crate::crypto::digest::short_hash;

/// A digest for each field that was not empty.
#[derive(Clone, Default)]
pub struct Baseline(BTreeMap<String, String>);

impl Baseline {
    pub fn decode(text: &str) -> Self {
        Self(url::form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
    }

    pub fn note<'a>(&mut self, name: &str, values: impl IntoIterator<Item = &'a str>) {
        match digest(values) {
            Some(digest) => self.0.insert(name.to_owned(), digest),
            None => self.0.remove(name),
        };
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn had<'a>(&self, name: &str, values: impl IntoIterator<Item = &'a str>) -> bool {
        self.0.get(name) == digest(values).as_ref()
    }
}

/// Blind to what a browser changes by itself: line breaks, and the order of checkboxes.
fn digest<'a>(values: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let values = values.into_iter().map(|value| value.trim().lines().collect::<Vec<_>>().join(" "));
    let mut values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
    values.sort_unstable();
    (!values.is_empty()).then(|| hex::encode(&short_hash(values.iter().map(String::as_bytes))[..8]))
}
