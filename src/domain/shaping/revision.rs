//! Revisions: all that decides a downgraded or templated body, as it was when an event was accepted.
//!
//! Acceptance only names one. It is compiled and run later, so nothing in it can fail or slow a publish.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    condition::Condition,
    envelope::Envelope,
    patch::{self, Patch},
    template::Template,
};
use crate::domain::{event::Event, json, version::ApiVersion};

/// The text of a template, patch or condition, hashed once so that a publish need not read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Arc<str>", into = "Arc<str>")]
pub struct Source {
    text: Arc<str>,
    digest: [u8; 32],
}

impl Source {
    pub fn new(text: &str) -> Self {
        Arc::<str>::from(text).into()
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl From<Arc<str>> for Source {
    fn from(text: Arc<str>) -> Self {
        Self { digest: Sha256::digest(&*text).into(), text }
    }
}

impl From<Source> for Arc<str> {
    fn from(source: Source) -> Self {
        source.text
    }
}

/// Stored as JSON under these names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revision {
    /// `snapshot` where there is a template, since that is what a template reads.
    pub envelope: Envelope,
    pub api_version: ApiVersion,
    /// Newest first.
    pub downgrades: Vec<Source>,
    pub template: Option<Source>,
    /// The endpoint's condition, if that could not be read at acceptance and is still to be judged.
    pub condition: Option<Source>,
}

impl Revision {
    /// The same for two revisions that make the same body of every event.
    pub fn digest(&self) -> [u8; 32] {
        let start = Sha256::new().chain_update([self.envelope as u8]).chain_update(self.api_version.0.to_be_bytes());
        let add = |hash: Sha256, (kind, source): (u8, &Source)| hash.chain_update([kind]).chain_update(source.digest);
        self.sources().fold(start, add).finalize().into()
    }

    pub fn source_bytes(&self) -> usize {
        self.sources().map(|(_, source)| source.text.len()).sum()
    }

    /// Each with a number for its kind.
    fn sources(&self) -> impl Iterator<Item = (u8, &Source)> {
        let kinds = [&self.downgrades[..], self.template.as_slice(), self.condition.as_slice()];
        (0..).zip(kinds).flat_map(|(kind, sources)| sources.iter().map(move |source| (kind, source)))
    }

    /// An `Err`, here and from [`Transform::apply`], is what the ledger shows as the reason.
    pub fn compile(&self) -> Result<Transform, String> {
        let Self { envelope, api_version, downgrades, template, condition } = self;
        let patches = downgrades.iter().map(|source| Patch::parse(source.text())).collect::<Result<_, _>>();
        let template = template.as_ref().map(|source| Template::parse(source.text())).transpose();
        let condition = condition.as_ref().map(|source| Condition::parse(source.text())).transpose();
        Ok(Transform {
            envelope: *envelope,
            api_version: *api_version,
            condition: condition.map_err(|why| format!("The endpoint's condition cannot be read: {why}"))?,
            patches: patches.map_err(|why| format!("The downgrade to {api_version} cannot be read: {why}"))?,
            template: template.map_err(|why| format!("The body template cannot be read: {why}"))?,
        })
    }

    /// For one body. To make many, compile it once.
    pub fn make(&self, event: &Event, tenant_id: &str) -> Result<String, String> {
        self.compile()?.apply(event, tenant_id)
    }
}

/// A revision, ready to run.
pub struct Transform {
    envelope: Envelope,
    api_version: ApiVersion,
    condition: Option<Condition>,
    patches: Vec<Patch>,
    template: Option<Template>,
}

impl Transform {
    pub fn apply(&self, event: &Event, tenant_id: &str) -> Result<String, String> {
        let Self { envelope, api_version, condition, patches, template } = self;
        if condition.as_ref().is_some_and(|condition| !condition.matches(&json::to_value(&event.data))) {
            return Err("The endpoint's condition does not match this event, so there is nothing to send.".to_owned());
        }
        let downgraded = (!patches.is_empty()).then(|| patch::apply(&event.data, patches)).transpose();
        let downgraded = downgraded.map_err(|why| format!("The downgrade to {api_version} failed: {why}"))?;
        let wrapped = envelope.wrap(event, tenant_id, *api_version, downgraded.as_deref().unwrap_or(&event.data));
        match template {
            Some(template) => template.render(&wrapped).map_err(|why| format!("The body template failed: {why}")),
            None => Ok(wrapped),
        }
    }
}
