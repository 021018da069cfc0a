//! Endpoints: what is stored about one, and what people see of it.

pub mod change;
mod client;
mod edit;
mod oauth2;
mod secret;
mod tls;
pub mod url;

use std::time::Duration;

pub use edit::{DEFAULT_MAX_CONCURRENCY, EndpointInput};
use indexmap::IndexMap;
pub use oauth2::{AuthMethod, OAuth2};
pub use secret::{Ed25519KeyPair, PublicKey, Secret, Signing};
use serde::{Deserialize, Serialize};
pub use tls::{EXPIRY_NOTICE, Tls, TlsInput};
use utoipa::ToSchema;

pub use super::retry::PausedReason;
use super::{
    attempt::Cause,
    delivery::{State, Status},
    ids::{EndpointId, EndpointKey},
    names::Metadata,
    profile::ProfileDefinition,
    report::Era,
    retry::{OnExhausted, Policy},
    tenant::TenantRef,
    time::Time,
    version::ApiVersion,
};

/// Stands for a credential wherever one would be shown.
pub const MASK: &str = "***";

/// Failures in a row after which an endpoint counts as failing.
pub const FAILING_AFTER: u32 = 5;

/// What an endpoint's owner chose, with credentials masked. Stored as JSON under these names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub url: String,
    pub description: Option<String>,
    pub event_filters: Vec<String>,
    pub api_version: ApiVersion,
    pub retry_delays_seconds: Option<Vec<u32>>,
    pub timeout_seconds: Option<u32>,
    #[serde(default)]
    pub on_exhausted: Option<OnExhausted>,
    pub max_concurrency: u32,
    pub header_names: Vec<String>,
    pub condition: Option<String>,
    pub secret_url: bool,
    pub rate_limit_per_second: Option<f64>,
    pub ordered: bool,
    pub body_template: Option<String>,
    #[serde(default)]
    pub notify_emails: Vec<String>,
    #[serde(default)]
    pub uid: Option<String>,
    #[serde(default)]
    pub metadata: Metadata,
    #[serde(default)]
    pub channels: Vec<String>,
    #[serde(default)]
    pub signing: Signing,
    /// Of the current secret, with Ed25519.
    pub public_key: Option<String>,
    pub oauth2: Option<Box<OAuth2>>,
    pub tls: Option<Box<Tls>>,
}

impl Settings {
    pub fn note_secret(&mut self, secret: &Secret) {
        let key = (self.signing == Signing::Ed25519).then(|| secret.public_key()).flatten();
        self.public_key = key.as_ref().map(PublicKey::to_string);
    }
}

/// Where an endpoint came from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Whether its secret and its headers can be read back, as Svix's clients expect. Any other's are shown once.
    pub is_readable: bool,
    /// Its id at the sender that it was imported from.
    pub imported_id: Option<String>,
}

/// What is sealed at rest, as JSON under these names. Not `Debug`, so that it cannot reach a log.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credentials {
    pub url: String,
    pub headers: IndexMap<String, String>,
    pub secret: Secret,
    pub previous_secret: Option<Secret>,
    /// Of `oauth2`.
    pub client_secret: Option<String>,
    /// Of `tls`.
    pub client_key: Option<String>,
}

/// How an endpoint has been doing.
#[derive(Clone, Debug, Default)]
pub struct Health {
    pub backlog: u64,
    pub dead_lettered: u64,
    pub expired_unsent: u64,
    pub failures_in_a_row: u32,
    /// The first of those failures.
    pub failing_since: Option<Time>,
    pub last_success_at: Option<Time>,
    pub last_attempt_at: Option<Time>,
    pub last_state: Option<State>,
    pub last_status_code: Option<u16>,
    pub last_cause: Option<Cause>,
    /// Nothing is sent before this time, because the receiver asked so with `Retry-After`. It may have passed,
    /// except in an [`Endpoint`].
    pub held_until: Option<Time>,
    /// Whether deliveries wait for a rate that the receiver's pushback has lowered.
    pub is_slowed: bool,
    pub era: Era,
    /// Whether an alert has said that it is failing or paused, and none since that it has recovered.
    pub is_alerted: bool,
}

impl Health {
    pub fn is_failing(&self) -> bool {
        self.failures_in_a_row >= FAILING_AFTER
    }

    /// Takes in a try that started `at`, ended at `ended_at`, failed if it has a `cause`, and left its delivery in `state`.
    pub fn note(&mut self, at: Time, ended_at: Time, cause: Option<Cause>, status_code: Option<u16>, state: State) {
        if cause.is_none() {
            (self.failures_in_a_row, self.failing_since, self.last_success_at) = (0, None, Some(ended_at));
        } else {
            self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
            self.failing_since.get_or_insert(at);
        }
        (self.last_attempt_at, self.last_state) = (Some(at), Some(state));
        (self.last_status_code, self.last_cause) = (status_code, cause);
    }
}

#[derive(Clone, Debug)]
pub struct EndpointRecord {
    pub key: EndpointKey,
    pub id: EndpointId,
    pub tenant: TenantRef,
    pub profile_name: String,
    pub profile: ProfileDefinition,
    pub settings: Settings,
    pub sealed_credentials: Vec<u8>,
    pub previous_secret_expires_at: Option<Time>,
    pub paused_at: Option<Time>,
    pub paused_reason: Option<PausedReason>,
    /// Whether its pause gives new events no delivery, rather than holding them.
    pub is_skipping: bool,
    /// Its tenant's, which holds unless it has its own.
    pub default_rate_limit: Option<f64>,
    pub provenance: Provenance,
    pub created_at: Time,
    pub updated_at: Time,
    pub deleted: bool,
    pub health: Health,
}

impl EndpointRecord {
    pub fn is_paused(&self) -> bool {
        self.paused_at.is_some()
    }

    /// Attempts in a second.
    pub fn rate_limit(&self) -> Option<f64> {
        self.settings.rate_limit_per_second.or(self.default_rate_limit)
    }

    pub fn policy(&self) -> Policy {
        let Self { settings, profile, .. } = self;
        Policy {
            delays_seconds: settings.retry_delays_seconds.as_ref().unwrap_or(&profile.retry_delays_seconds).clone(),
            timeout: Duration::from_secs(settings.timeout_seconds.unwrap_or(profile.timeout_seconds).into()),
            on_exhausted: settings.on_exhausted.unwrap_or(profile.on_exhausted),
            pause_on_gone: profile.pause_on_gone,
        }
    }

    /// How logs, alerts and the audit trail name it: a path can be a credential.
    pub fn label(&self) -> String {
        format!("{} ({})", self.id, url::host(&self.settings.url))
    }

    pub fn view(self, now: Time) -> Endpoint {
        let status = if self.is_paused() { EndpointStatus::Paused } else { EndpointStatus::Active };
        let Self { settings, health, .. } = self;
        Endpoint {
            id: self.id,
            url: settings.url,
            description: settings.description,
            event_filters: settings.event_filters,
            status,
            mode: Mode::Live,
            api_version: settings.api_version,
            secret: None,
            standard_secret: None,
            signing: settings.signing,
            public_key: settings.public_key,
            oauth2: settings.oauth2.map(|oauth2| *oauth2),
            tls: settings.tls.map(|tls| Tls { warning: tls.warning_at(now), ..*tls }),
            previous_secret_expires_at: self.previous_secret_expires_at.filter(|expiry| now < *expiry),
            paused_at: self.paused_at,
            paused_reason: self.paused_reason,
            created_at: self.created_at,
            updated_at: self.updated_at,
            skipping: self.is_skipping,
            uid: settings.uid,
            imported_id: self.provenance.imported_id,
            metadata: settings.metadata,
            channels: settings.channels,
            default_rate_limit: self.default_rate_limit,
            last_delivery: health.last_attempt_at.zip(health.last_state).map(|(at, state)| LastDelivery {
                at,
                status: state.status(false),
                response_status_code: health.last_status_code,
            }),
            expired_unsent: health.expired_unsent,
            profile: self.profile_name,
            retry_delays_seconds: settings.retry_delays_seconds,
            timeout_seconds: settings.timeout_seconds,
            on_exhausted: settings.on_exhausted,
            max_concurrency: settings.max_concurrency,
            headers: settings.header_names.into_iter().map(|name| (name, MASK.to_owned())).collect(),
            condition: settings.condition,
            secret_url: settings.secret_url,
            rate_limit_per_second: settings.rate_limit_per_second,
            ordered: settings.ordered,
            body_template: settings.body_template,
            notify_emails: settings.notify_emails,
            health: Health { held_until: health.held_until.filter(|end| now < *end), ..health },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndpointStatus {
    Active,
    Paused,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Live,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastDelivery {
    pub at: Time,
    pub status: Status,
    pub response_status_code: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    pub id: EndpointId,
    /// With credentials masked.
    pub url: String,
    pub description: Option<String>,
    pub event_filters: Vec<String>,
    pub status: EndpointStatus,
    pub mode: Mode,
    pub api_version: ApiVersion,
    /// Null, except in the reply to creation or rotation.
    #[schema(value_type = Option<String>)]
    pub secret: Option<Secret>,
    /// Beside an imported `secret` that Standard Webhooks libraries would misread: the same key, as they want it.
    #[schema(value_type = Option<String>)]
    pub standard_secret: Option<Secret>,
    #[serde(default)]
    pub signing: Signing,
    /// With Ed25519, what verifies the current secret's signatures: `whpk_…`.
    pub public_key: Option<String>,
    pub previous_secret_expires_at: Option<Time>,
    pub paused_at: Option<Time>,
    pub paused_reason: Option<PausedReason>,
    /// Whether it is paused so that new events get no delivery.
    #[serde(default)]
    pub skipping: bool,
    pub created_at: Time,
    /// When its settings or its secret were last saved.
    #[serde(default)]
    pub updated_at: Time,
    pub last_delivery: Option<LastDelivery>,
    /// Deliveries that retention removed while they were still waiting.
    pub expired_unsent: u64,
    pub profile: String,
    /// Null follows the profile.
    pub retry_delays_seconds: Option<Vec<u32>>,
    /// Null follows the profile.
    pub timeout_seconds: Option<u32>,
    /// Null follows the profile.
    pub on_exhausted: Option<OnExhausted>,
    pub max_concurrency: u32,
    /// With values masked.
    #[schema(value_type = HashMap<String, String>)]
    pub headers: IndexMap<String, String>,
    pub condition: Option<String>,
    pub secret_url: bool,
    pub rate_limit_per_second: Option<f64>,
    pub ordered: bool,
    pub body_template: Option<String>,
    pub uid: Option<String>,
    /// Its id at the sender that it was imported from.
    pub imported_id: Option<String>,
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub metadata: Metadata,
    /// With none, it gets events whatever their channels.
    #[serde(default)]
    pub channels: Vec<String>,
    pub oauth2: Option<OAuth2>,
    pub tls: Option<Tls>,
    #[serde(skip)]
    pub default_rate_limit: Option<f64>,
    #[serde(default)]
    pub notify_emails: Vec<String>,
    #[serde(skip)]
    pub health: Health,
}

impl Endpoint {
    /// For the one reply that shows a secret.
    pub fn revealing(self, secret: Option<Secret>) -> Self {
        let shared = secret.as_ref().filter(|_| self.signing == Signing::Hmac);
        Self { standard_secret: shared.and_then(Secret::standard_form), secret, ..self }
    }
}
