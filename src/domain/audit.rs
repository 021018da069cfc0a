//! The audit trail: who changed what.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::time::Time;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEntry {
    pub at: Time,
    /// An API key's id, a user's email, `portal:` and a tenant, `admin-key` or `cli`.
    pub actor: String,
    #[schema(example = "endpoint.create")]
    pub action: String,
    pub tenant_id: Option<String>,
    pub target: String,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AuditQuery {
    pub actor: Option<String>,
    pub tenant_id: Option<String>,
    pub since: Option<Time>,
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// The previous page's `nextCursor`.
    pub cursor: Option<String>,
}
