//! An error in the reader's terms. `ops` words its errors for whoever calls the API and runs the server; someone at a
//! form knows fields by their labels.

use std::collections::BTreeMap;

use crate::domain::error::Error;

/// The labels of a form's fields, by the API's names.
#[derive(Clone, Default)]
pub struct Labels(BTreeMap<String, String>);

impl Labels {
    pub fn learn(&mut self, name: &str, label: &str) {
        self.0.entry(name.to_owned()).or_insert_with(|| label.to_owned());
    }

    /// For a field that the page does not have, its name in words: `apiVersion` is "API version".
    pub fn of(&self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_else(|| spelled_out(name))
    }

    /// A field or a part of one. A place within pasted JSON or the name of a header helps; a list's index does not.
    fn of_path(&self, path: &str) -> String {
        let name = if self.0.contains_key(path) { path } else { field_of(path) };
        match path[name.len()..].strip_prefix('.') {
            Some(part) => format!("{}, at {part}", self.of(name)),
            None => self.of(name),
        }
    }

    pub fn explain(&self, error: &Error) -> String {
        let detail = self.reword(&error.detail);
        error.field.as_ref().map_or_else(|| detail.clone(), |path| format!("{}: {detail}", self.of_path(path)))
    }

    /// An error's detail, without the API's ways of naming another field and of leaving one empty.
    pub fn reword(&self, detail: &str) -> String {
        let quoted = |name| format!("“{}”", self.of(name));
        let phrases = [
            ("before `since`", format!("before {}", quoted("since"))),
            ("turn secretUrl off", format!("turn {} off", quoted("secretUrl"))),
            (", or null for ", ", or empty for ".to_owned()),
        ];
        phrases.iter().fold(detail.to_owned(), |detail, (api, form)| detail.replace(api, form))
    }
}

/// `tags` of `tags[2]`, and `headers` of `headers.X-Team`.
pub fn field_of(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or_default()
}

fn spelled_out(name: &str) -> String {
    let spaced: String = name.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c])).collect();
    let word = |(index, word): (usize, &str)| match word.to_lowercase().as_str() {
        "url" | "api" | "tls" => word.to_uppercase(),
        "oauth2" => "OAuth 2.0".to_owned(),
        _ if index == 0 => askama::filters::capitalize(word).map(|word| word.to_string()).unwrap_or_default(),
        lower => lower.to_owned(),
    };
    spaced.split_whitespace().enumerate().map(word).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_without_a_label_is_spelled_out() {
        let labels =
            ["url", "secretUrl", "apiVersion", "headers.X-Team", "tags[2]"].map(|it| Labels::default().of_path(it));
        assert_eq!(labels, ["URL", "Secret URL", "API version", "Headers, at X-Team", "Tags"]);
    }
}
