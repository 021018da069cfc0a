//! What was typed: a page's query, or a posted form.
//!
//! Handlers read typed values from it, and templates fill their fields from it. So a refused form is shown again with
//! all that was typed, at no cost to the page. Fields have the API's names, by which an error from `ops` finds its own.
//! Names that start with `_` are the console's own, and nobody types them.

use std::{cell::RefCell, collections::BTreeSet, str::FromStr};

use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde_json::value::RawValue;

use super::{
    baseline::Baseline,
    view::{
        refusal::{self, Labels},
        words,
    },
};
use crate::{
    crypto::digest::random_token,
    domain::{
        error::{Code, Error, Result},
        time::Time,
    },
    ops::precondition::Difference,
};

/// The sealed observation of what the form edits.
pub const SEEN: &str = "_seen";
const BASELINE: &str = "_baseline";
/// Texts that something else took the place of. The form shows them, and carries them along.
pub const SET_ASIDE: &str = "_setAside";

#[derive(Clone, Default)]
pub struct Form {
    fields: Vec<(String, String)>,
    error: Option<Error>,
    csrf_token: String,
    /// Learnt as the template draws each field, so that an error uses the very words that the reader sees.
    labels: RefCell<Labels>,
    filling: Option<Filling>,
    /// What others changed while the form was open.
    pub differences: Vec<Difference>,
    /// Whether others changed anything, even if it is nothing that this reader may see.
    pub is_refilled: bool,
}

/// The state of a form while its handler fills it with what is stored.
#[derive(Clone, Default)]
struct Filling {
    baseline: Baseline,
    /// Fields that the reader has edited, which filling leaves alone.
    edited: BTreeSet<String>,
}

impl Form {
    /// Reads `application/x-www-form-urlencoded` text. Browsers send a line break as CRLF, whatever was typed.
    pub fn parse(encoded: &[u8], csrf_token: String) -> Self {
        let fields = url::form_urlencoded::parse(encoded);
        let fields = fields.map(|(name, value)| (name.into_owned(), value.replace("\r\n", "\n"))).collect();
        Self { fields, csrf_token, ..Self::default() }
    }

    /// Exactly as typed. Empty if it is absent.
    pub fn value(&self, name: &str) -> &str {
        self.values(name).next().unwrap_or_default()
    }

    /// For a one-line field, from which a browser would drop line breaks and so run words together.
    pub fn line(&self, name: &str) -> String {
        self.value(name).lines().collect::<Vec<_>>().join(" ")
    }

    /// Of checkboxes that share a name.
    pub fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str, value: &str) -> bool {
        self.values(name).any(|given| given == value)
    }

    /// Whether any of these fields is filled in.
    pub fn uses(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.text(name).is_some())
    }

    /// Without the space around it, or the byte-order mark of a pasted file. `None` if that leaves nothing.
    pub fn text(&self, name: &str) -> Option<String> {
        let text = self.value(name).trim_start_matches('\u{feff}').trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    pub fn is_checked(&self, name: &str) -> bool {
        self.has(name, "true")
    }

    /// Items set apart by commas or line breaks.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.value(name).split([',', '\n']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// `expected` ends the sentence "must be…".
    pub fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        let parsed = self.text(name).map(|text| text.parse()).transpose();
        parsed.map_err(|_| Error::invalid(name, format_args!("must be {expected}.")))
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        self.parsed(name, "a whole number, in digits")
    }

    /// One of an enum's variants, by its name in the API.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let choice = self.text(name).map(|text| T::deserialize(text.into_deserializer())).transpose();
        choice.map_err(|why: value::Error| Error::invalid(name, why))
    }

    /// RFC 3339, or what a `date` or `datetime-local` field sends, which is taken to be UTC.
    pub fn time(&self, name: &str) -> Result<Option<Time>> {
        let parse = |text: String| {
            let time = ["", "Z", "T00:00Z"].iter().find_map(|rest| format!("{text}{rest}").parse().ok());
            time.ok_or_else(|| Error::invalid(name, "must be a date and time, such as 2026-07-01 12:00."))
        };
        self.text(name).map(parse).transpose()
    }

    /// As [`Self::text`], but the text stays on its line and in its column, so that an error can say where it is.
    pub fn document(&self, name: &str) -> Option<String> {
        let space = self.value(name).trim_start_matches('\u{feff}').chars().take_while(|it| it.is_whitespace());
        let space: String = space.map(|it| if it == '\n' { it } else { ' ' }).collect();
        self.text(name).map(|text| space + &text)
    }

    pub fn json(&self, name: &str) -> Result<Option<Box<RawValue>>> {
        let json = self.document(name).map(RawValue::from_string).transpose();
        json.map_err(|why| Error::new(Code::InvalidJson, format_args!("is not valid JSON: {why}.")).at(name))
    }

    /// Replaces a field's values.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.set_all(name, [value]);
    }

    /// Replaces a field's values with several or, given an `Option`, perhaps with none.
    pub fn set_all(&mut self, name: &str, values: impl IntoIterator<Item: ToString>) {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        if let Some(Filling { baseline, edited }) = &mut self.filling {
            baseline.note(name, values.iter().map(String::as_str));
            if edited.contains(name) {
                return;
            }
        }
        self.fields.retain(|(field, _)| field != name);
        self.fields.extend(values.into_iter().map(|value| (name.to_owned(), value)));
    }

    /// Starts a form that edits something. `seen` is the observation that it is to carry.
    pub fn begin_filling(&mut self, seen: &str) {
        self.set(SEEN, seen);
        self.filling = Some(Filling::default());
    }

    /// Starts a submitted form anew, but for the fields that were edited. Submitting it again then undoes nothing that
    /// others did to the rest.
    pub fn begin_refilling(&mut self, seen: &str) {
        let edited = self.edited();
        self.fields.retain(|(name, _)| edited.contains(name) || name == SET_ASIDE);
        self.set(SEEN, seen);
        (self.filling, self.is_refilled) = (Some(Filling { edited, ..Filling::default() }), true);
    }

    pub fn is_filling(&self) -> bool {
        self.filling.is_some()
    }

    fn edited(&self) -> BTreeSet<String> {
        let baseline = Baseline::decode(self.value(BASELINE));
        let names: BTreeSet<_> = self.fields.iter().map(|(name, _)| name.as_str()).chain(baseline.names()).collect();
        // No form has nearly so many, and each takes a pass over all.
        let names = names.into_iter().filter(|name| !name.starts_with('_')).take(100);
        names.filter(|name| !baseline.had(name, self.values(name))).map(str::to_owned).collect()
    }

    /// What was typed, by label, for when the form itself cannot be shown again. Never a password.
    pub fn typed(&self) -> Vec<(String, String)> {
        let names = self.edited().into_iter().filter(|name| !name.to_lowercase().contains("password"));
        let typed = names.map(|name| (self.label(&name), self.values(&name).collect::<Vec<_>>().join(", ")));
        typed.filter(|(_, text)| !text.is_empty()).collect()
    }

    /// The hidden fields of a form that edits something.
    pub fn carried(&self) -> Vec<(&str, String)> {
        let baseline = self.filling.as_ref().map_or_else(|| self.value(BASELINE).to_owned(), |it| it.baseline.encode());
        self.text(SEEN).map(|seen| vec![(SEEN, seen), (BASELINE, baseline)]).unwrap_or_default()
    }

    /// The fields that are filled in, as a query.
    pub fn to_query(&self) -> String {
        let filled = self.fields.iter().filter(|(_, value)| !value.is_empty());
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(filled).finish()
    }

    pub fn refuse(&mut self, error: Error) {
        self.error = Some(error);
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// What is wrong with this field, or with a part of it such as `tags[2]`.
    pub fn fault(&self, name: &str) -> Option<String> {
        let error = self.error.as_ref()?;
        let is_here = error.field.as_ref().is_some_and(|path| path == name || refusal::field_of(path) == name);
        is_here.then(|| words::sentence(&self.labels.borrow().reword(&error.detail)))
    }

    /// The whole error as a sentence, which is best asked for once the fields have been drawn.
    pub fn refusal(&self) -> Option<String> {
        self.error.as_ref().map(|error| self.labels.borrow().explain(error))
    }

    /// Notes a field's label, and gives it back.
    pub fn labelled<'a>(&self, name: &str, label: &'a str) -> &'a str {
        self.labels.borrow_mut().learn(name, label);
        label
    }

    pub fn label(&self, name: &str) -> String {
        self.labels.borrow().of(name)
    }

    pub fn csrf_token(&self) -> &str {
        &self.csrf_token
    }

    /// An idempotency key for one showing of one form.
    pub fn fresh_key(&self) -> String {
        random_token("")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(encoded: &str) -> Form {
        Form::parse(encoded.as_bytes(), String::new())
    }

    #[test]
    fn reads_text_as_people_type_and_paste_it() {
        let form = form("data=%EF%BB%BF+%7B%0D%0A%7D%0D%0A&tags=a+%2C%2C+b+c%0D%0Ad&blank=++");
        assert_eq!(form.json("data").unwrap().unwrap().get(), "{\n}");
        assert_eq!(form.list("tags"), ["a", "b c", "d"]);
        assert_eq!(form.number::<u32>("blank"), Ok(None));
    }

    #[test]
    fn a_time_without_an_offset_is_utc() {
        for typed in ["2026-07-01", "2026-07-01T00:00", "2026-07-01+00:00:00", "2026-07-01T02:00:00%2B02:00"] {
            let time = form(&format!("since={typed}")).time("since").unwrap().unwrap();
            assert_eq!(time.to_string(), "2026-07-01T00:00:00.000Z", "{typed}");
        }
        assert_eq!(form("since=yesterday").time("since").unwrap_err().field.as_deref(), Some("since"));
    }

    #[test]
    fn an_error_in_part_of_a_field_belongs_to_that_field_alone() {
        let mut form = form("");
        form.refuse(Error::invalid("tags[2]", "must have 1 to 128 characters."));
        assert_eq!(form.fault("tags").unwrap(), "Must have 1 to 128 characters.");
        assert_eq!(form.fault("tag"), None);
    }
}
