//! What an event is found and routed by, apart from its type. Receivers get none of it.

use serde::{Deserialize, Serialize};

/// Stored as JSON under these names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Markers {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<String>,
    /// Its data has been removed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expunged: bool,
}

/// One name that leads to events.
#[derive(Clone, Copy, Debug)]
pub enum Marker<'a> {
    Tag(&'a str),
    Channel(&'a str),
    ExternalId(&'a str),
}

impl Markers {
    pub fn each(&self) -> impl Iterator<Item = Marker<'_>> {
        let tags = self.tags.iter().map(|tag| Marker::Tag(tag));
        let channels = self.channels.iter().map(|channel| Marker::Channel(channel));
        tags.chain(channels).chain(self.external_id.as_deref().map(Marker::ExternalId))
    }

    pub fn has_only_tags(&self) -> bool {
        self.channels.is_empty() && self.external_id.is_none() && !self.expunged
    }
}

impl<'a> Marker<'a> {
    /// Those that a list is asked for, the rarest kind first.
    pub fn asked(external_id: Option<&'a str>, tag: Option<&'a str>, channel: Option<&'a str>) -> Vec<Self> {
        [external_id.map(Self::ExternalId), tag.map(Self::Tag), channel.map(Self::Channel)]
            .into_iter()
            .flatten()
            .collect()
    }
}
