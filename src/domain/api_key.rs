//! API keys and their scopes.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::{Error, Result},
    ids::ApiKeyId,
    input, tenant,
    time::Time,
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
pub enum Scope {
    #[serde(rename = "event:publish")]
    #[strum(serialize = "event:publish")]
    EventPublish,
    #[serde(rename = "event:read")]
    #[strum(serialize = "event:read")]
    EventRead,
    #[serde(rename = "webhook:read")]
    #[strum(serialize = "webhook:read")]
    WebhookRead,
    #[serde(rename = "webhook:manage")]
    #[strum(serialize = "webhook:manage")]
    WebhookManage,
    #[serde(rename = "tenant:manage")]
    #[strum(serialize = "tenant:manage")]
    TenantManage,
    #[serde(rename = "metrics:read")]
    #[strum(serialize = "metrics:read")]
    MetricsRead,
    #[serde(rename = "admin")]
    #[strum(serialize = "admin")]
    Admin,
}

input::by_name!(Scope);

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: String,
    /// The key's first characters, to recognise it by.
    pub prefix: String,
    pub scopes: Vec<Scope>,
    /// Empty grants all.
    pub tenants: Vec<String>,
    pub expires_at: Option<Time>,
    pub created_at: Time,
    /// To the minute.
    pub last_used_at: Option<Time>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct CreatedApiKey {
    #[serde(flatten)]
    pub details: ApiKey,
    /// Shown this once.
    pub key: String,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ApiKeyInput {
    #[schema(min_length = 1, max_length = 255)]
    pub name: String,
    #[schema(min_items = 1)]
    pub scopes: Vec<Scope>,
    /// Tenant ids, which need not exist yet. None grants all.
    pub tenants: Option<Vec<String>>,
    pub expires_at: Option<Time>,
}

impl ApiKeyInput {
    pub fn into_key(self, id: ApiKeyId, prefix: String, now: Time) -> Result<ApiKey> {
        let name = self.name.trim().to_owned();
        input::length("name", &name, 1..=255)?;
        let scopes = IndexSet::<_>::from_iter(self.scopes);
        input::count("scopes", scopes.len(), 1..=7, "scopes")?;
        let tenants: IndexSet<_> = self.tenants.iter().flatten().map(|id| id.trim().to_owned()).collect();
        input::count("tenants", tenants.len(), 0..=1000, "tenants")?;
        for (index, id) in tenants.iter().enumerate() {
            tenant::check_id(format_args!("tenants[{index}]"), id)?;
        }
        if scopes.contains(&Scope::Admin) && !tenants.is_empty() {
            return Err(Error::invalid(
                "tenants",
                "cannot limit the scope `admin`. Leave them out, or use other scopes.",
            ));
        }
        if self.expires_at.is_some_and(|expiry| expiry <= now) {
            return Err(Error::invalid("expiresAt", "is in the past. Give a later time, or none."));
        }
        let (scopes, tenants) = (Vec::from_iter(scopes), Vec::from_iter(tenants));
        Ok(ApiKey {
            id,
            name,
            prefix,
            scopes,
            tenants,
            expires_at: self.expires_at,
            created_at: now,
            last_used_at: None,
        })
    }
}
