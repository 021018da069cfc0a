//! An error in the reader's terms. `ops` words its errors for whoever calls the API and runs the server; someone at a
//! form knows fields by their labels, and a customer can do nothing about a flag.

use std::collections::BTreeMap;

use crate::domain::error::{Code, Error};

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
        let name = field_of(path);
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
        "url" | "api" => word.to_uppercase(),
        _ if index == 0 => askama::filters::capitalize(word).map(|word| word.to_string()).unwrap_or_default(),
        lower => lower.to_owned(),
    };
    spaced.split_whitespace().enumerate().map(word).collect::<Vec<_>>().join(" ")
}

/// Replaces advice that only whoever runs the server could follow.
pub fn for_customer(error: Error) -> Error {
    let detail = match error.code {
        Code::HttpsRequired => "must start with https://. Plain HTTP is not allowed.".to_owned(),
        Code::AddressNotAllowed => "must lead to a public address. For a receiver on your own machine or network, \
                                    put a tunnel or a public proxy in front of it."
            .to_owned(),
        Code::UnknownEventType => format!("{} Check its spelling against the catalog.", before_flag(&error.detail)),
        Code::PayloadTooLarge => {
            format!("{}. Make it smaller.", error.detail.split(". ").next().unwrap_or_default().trim_end_matches('.'))
        }
        Code::Overloaded | Code::StorageFailing => {
            "The service has a problem of its own just now. Try again in a few minutes.".to_owned()
        }
        _ => return error,
    };
    Error { detail, ..error }
}

/// Hookwell's own text, up to the clause that names one of the server's flags.
pub fn before_flag(text: &str) -> String {
    let Some((before, _)) = text.split_once(" --") else { return text.to_owned() };
    let clause = [". ", ", or ", ", and", ", which "].iter().filter_map(|joint| before.rfind(joint)).max();
    format!("{}.", &before[..clause.unwrap_or(before.len())])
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

    #[test]
    fn the_clause_with_a_flag_goes() {
        for (text, kept) in [
            ("It is private. To permit it, start Hookwell with --allow-network x", "It is private."),
            ("No plain HTTP. Use https://, or start Hookwell with --allow-http", "No plain HTTP. Use https://."),
            ("a.b is not in the catalog, and --strict-catalog is on. Declare it.", "a.b is not in the catalog."),
            ("connection refused", "connection refused"),
        ] {
            assert_eq!(before_flag(text), kept);
        }
    }
}
