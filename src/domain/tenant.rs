//! Tenants: the customers who own endpoints and events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::{Error, Result},
    ids::TenantKey,
    input,
    names::{self, Metadata},
    time::Time,
};

pub const DEFAULT_TENANT: &str = "default";

/// The tenant that Hookwell publishes its own alerts to.
pub const ALERT_TENANT: &str = "hookwell";

/// These always exist.
pub const BUILT_IN_TENANTS: [&str; 2] = [ALERT_TENANT, DEFAULT_TENANT];

/// Which tenant something belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TenantRef {
    pub key: TenantKey,
    pub id: Arc<str>,
}

impl TenantRef {
    pub fn receives_alerts(&self) -> bool {
        &*self.id == ALERT_TENANT
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tenant {
    pub id: String,
    pub display_name: Option<String>,
    pub external_reference: Option<String>,
    pub uid: Option<String>,
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub metadata: Metadata,
    /// For its endpoints that have none of their own.
    pub rate_limit_per_second: Option<f64>,
    pub created_at: Time,
    #[serde(default)]
    pub updated_at: Time,
}

impl Tenant {
    pub fn new(id: String, now: Time) -> Self {
        Self {
            id,
            display_name: None,
            external_reference: None,
            uid: None,
            metadata: Metadata::new(),
            rate_limit_per_second: None,
            created_at: now,
            updated_at: now,
        }
    }
}

/// In an update, a field that is left out keeps its value, and `null` resets it.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TenantInput {
    /// Made up for you, if left out.
    #[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}$", example = "acme")]
    pub id: Option<String>,
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Option<String>, max_length = 255)]
    pub display_name: Option<Option<String>>,
    /// What your own system calls this customer.
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Option<String>, max_length = 255)]
    pub external_reference: Option<Option<String>>,
    /// A name of your own. No other tenant may have it as its uid or its id.
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Option<String>, pattern = "^[A-Za-z0-9_.:-]{1,256}$")]
    pub uid: Option<Option<String>>,
    /// Notes of your own, up to 4 KiB.
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Option<Metadata>>,
    /// The limit of each of its endpoints that has none of its own.
    #[serde(default, deserialize_with = "input::present")]
    #[schema(value_type = Option<f64>, exclusive_minimum = 0)]
    pub rate_limit_per_second: Option<Option<f64>>,
}

impl TenantInput {
    pub fn check(&self) -> Result<()> {
        for (field, given) in [("displayName", &self.display_name), ("externalReference", &self.external_reference)] {
            if let Some(Some(text)) = given {
                input::length(field, text, 0..=255)?;
            }
        }
        self.metadata.iter().flatten().try_for_each(names::check_metadata)?;
        input::rate_limit(self.rate_limit_per_second.flatten())
    }

    pub fn apply(self, stored: Tenant) -> Result<Tenant> {
        Ok(Tenant {
            display_name: self.display_name.unwrap_or(stored.display_name),
            external_reference: self.external_reference.unwrap_or(stored.external_reference),
            uid: self.uid.unwrap_or(stored.uid).map(|uid| names::uid("uid", &uid)).transpose()?,
            metadata: self.metadata.map_or(stored.metadata, Option::unwrap_or_default),
            rate_limit_per_second: self.rate_limit_per_second.unwrap_or(stored.rate_limit_per_second),
            ..stored
        })
    }
}

pub fn check_id(field: impl std::fmt::Display, id: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte);
    if id.len() <= 64 && id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(field, "must be 1 to 64 letters, digits, _, ., : and -, starting with a letter or digit."))
}
