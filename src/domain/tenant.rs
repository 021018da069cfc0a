//! Tenants: the customers who own endpoints and events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::{Error, Result},
    ids::TenantKey,
    input,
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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tenant {
    pub id: String,
    pub display_name: Option<String>,
    pub external_reference: Option<String>,
    pub created_at: Time,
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
}

impl TenantInput {
    pub fn check(&self) -> Result<()> {
        for (field, given) in [("displayName", &self.display_name), ("externalReference", &self.external_reference)] {
            if let Some(Some(text)) = given {
                input::length(field, text, 0..=255)?;
            }
        }
        Ok(())
    }
}

pub fn check_id(field: impl std::fmt::Display, id: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte);
    if id.len() <= 64 && id.starts_with(|c: char| c.is_ascii_alphanumeric()) && id.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(field, "must be 1 to 64 letters, digits, _, ., : and -, starting with a letter or digit."))
}
