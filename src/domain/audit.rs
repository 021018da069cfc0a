//! The audit trail: who changed what.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::time::Time;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    pub at: Time,
    /// An API key's id, a user's email, `admin-key`, `cli`, or `portal:` and a tenant, then `/` and its link's `actor` if it had one.
    pub actor: String,
    #[schema(example = "endpoint.create")]
    pub action: String,
    pub tenant_id: Option<String>,
    pub target: String,
    /// The name of the API key that `actor` is the id of, also after it is revoked.
    pub actor_name: Option<String>,
    /// What `tenantId` is called now.
    pub tenant_name: Option<String>,
    /// The name of the key, the present name of the tenant or the present description of the endpoint in `target`.
    pub target_name: Option<String>,
    /// Which fields an edit changed, and never their values. Null for other actions, and where it was not recorded.
    #[schema(example = json!(["displayName"]))]
    pub changed_fields: Option<Vec<String>>,
    /// The tenants of a key that was made or revoked. Empty for a key that is granted all, and for other actions.
    pub key_tenants: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AuditQuery {
    pub actor: Option<String>,
    pub tenant_id: Option<String>,
    /// A tenant's id. Finds what `tenantId` does, and also the making and revoking of the keys that list that tenant.
    pub concerning: Option<String>,
    pub since: Option<Time>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// The previous page's `nextCursor`.
    pub cursor: Option<String>,
}
