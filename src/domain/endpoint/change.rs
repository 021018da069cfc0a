//! A change to part of an endpoint, from a caller who need not know the rest.

use indexmap::IndexMap;

use super::{MASK, Settings, edit::EndpointInput};

/// What is `None` keeps its value.
#[derive(Clone, Default)]
pub struct EndpointChange {
    pub url: Option<String>,
    pub event_filters: Option<Vec<String>>,
    pub description: Option<Option<String>>,
    /// Whether it is to be paused so that it skips events, or else active.
    pub is_disabled: Option<bool>,
    /// Headers to set or, with no value, to remove.
    pub header_changes: IndexMap<String, Option<String>>,
    /// Its `url`, `event_filters` and `description` are not looked at.
    pub options: EndpointInput,
}

impl EndpointChange {
    /// Credentials that stay go in as their masks, so the input is judged as if a person had sent it all back.
    pub fn into_input(self, stored: Option<&Settings>) -> EndpointInput {
        let mut input = EndpointInput {
            url: self.url.or_else(|| stored.map(|stored| stored.url.clone())).unwrap_or_default(),
            event_filters: self.event_filters.or_else(|| stored.map(|it| it.event_filters.clone())).unwrap_or_default(),
            description: self.description.unwrap_or_else(|| stored?.description.clone()),
            ..self.options
        };
        if !self.header_changes.is_empty() {
            let is_changed =
                |name: &str| self.header_changes.keys().any(|other| other.trim().eq_ignore_ascii_case(name));
            let kept = stored.into_iter().flat_map(|stored| &stored.header_names).filter(|name| !is_changed(name));
            let set = self.header_changes.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?)));
            input.headers = Some(Some(kept.map(|name| (name.clone(), MASK.to_owned())).chain(set).collect()));
        }
        input
    }
}
