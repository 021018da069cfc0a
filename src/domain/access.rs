//! Who is asking, and what they may do.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    api_key::{ApiKey, Scope},
    error::{Code, Error, Result},
    ids::ApiKeyId,
    portal,
    tenant::{ALERT_TENANT, DEFAULT_TENANT},
};

/// What an operation asks of its caller. Scopes and roles are both bundles of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Right {
    Publish,
    ReadEvents,
    ReadWebhooks,
    ManageWebhooks,
    ReadTenants,
    ManageTenants,
    ReadMetrics,
    /// Reading the instance's settings.
    Inspect,
    /// Changing them.
    Administer,
    ManageUsers,
}

impl Right {
    /// The narrowest scope that holds it.
    pub fn scope(self) -> Option<Scope> {
        Some(match self {
            Self::Publish => Scope::EventPublish,
            Self::ReadEvents => Scope::EventRead,
            Self::ReadWebhooks => Scope::WebhookRead,
            Self::ManageWebhooks => Scope::WebhookManage,
            Self::ReadTenants | Self::ManageTenants => Scope::TenantManage,
            Self::ReadMetrics => Scope::MetricsRead,
            Self::Inspect | Self::Administer => Scope::Admin,
            Self::ManageUsers => return None,
        })
    }

    fn is_held_by(self, held: Scope) -> bool {
        self.scope().is_some_and(|needed| {
            held == needed || held == Scope::Admin || (held, needed) == (Scope::WebhookManage, Scope::WebhookRead)
        })
    }

    fn only_reads(self) -> bool {
        matches!(self, Self::ReadEvents | Self::ReadWebhooks | Self::ReadTenants | Self::ReadMetrics | Self::Inspect)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Role {
    Owner,
    Admin,
    Viewer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhichKey {
    Stored(ApiKeyId),
    /// `HOOKWELL_ADMIN_KEY`, by its hash, so that nothing of it passes to the one that replaces it.
    Admin([u8; 32]),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    Key {
        which: WhichKey,
        scopes: Vec<Scope>,
    },
    User(Role),
    Portal {
        read_only: bool,
        /// The hash of the token that came to the API. A request for a page has none.
        token: Option<[u8; 32]>,
    },
    /// Whoever can run a command on the data folder.
    Operator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    /// The name in the audit trail, and the owner of idempotency keys, unless it is the admin key.
    pub actor: String,
    pub identity: Identity,
    /// Empty grants all.
    pub tenants: Vec<String>,
}

impl Caller {
    pub fn key(key: &ApiKey) -> Self {
        let identity = Identity::Key { which: WhichKey::Stored(key.id), scopes: key.scopes.clone() };
        Self { actor: key.id.to_string(), identity, tenants: key.tenants.clone() }
    }

    pub fn admin_key(hash: [u8; 32]) -> Self {
        let identity = Identity::Key { which: WhichKey::Admin(hash), scopes: vec![Scope::Admin] };
        Self { actor: "admin-key".to_owned(), identity, tenants: Vec::new() }
    }

    pub fn user(email: &str, role: Role) -> Self {
        Self { actor: email.to_owned(), identity: Identity::User(role), tenants: Vec::new() }
    }

    pub fn portal(tenant_id: &str, read_only: bool) -> Self {
        let tenants = vec![tenant_id.to_owned()];
        Self { actor: format!("portal:{tenant_id}"), identity: Identity::Portal { read_only, token: None }, tenants }
    }

    pub fn is_customer(&self) -> bool {
        matches!(self.identity, Identity::Portal { .. })
    }

    /// The most that the body of a request may be, where anyone else's may be `usual`.
    pub fn body_limit(&self, usual: usize) -> usize {
        if self.is_customer() { usual.min(portal::MAX_BODY_BYTES) } else { usual }
    }

    pub fn operator() -> Self {
        Self { actor: "cli".to_owned(), identity: Identity::Operator, tenants: Vec::new() }
    }

    pub fn has(&self, right: Right) -> bool {
        match &self.identity {
            // Metrics are about all tenants.
            Identity::Key { .. } if right == Right::ReadMetrics && !self.tenants.is_empty() => false,
            Identity::Key { scopes, .. } => scopes.iter().any(|scope| right.is_held_by(*scope)),
            Identity::User(Role::Owner) | Identity::Operator => true,
            Identity::User(Role::Admin) => right != Right::ManageUsers,
            Identity::User(Role::Viewer) => right.only_reads(),
            Identity::Portal { read_only, .. } => match right {
                Right::ReadEvents | Right::ReadWebhooks => true,
                Right::ManageWebhooks => !read_only,
                _ => false,
            },
        }
    }

    pub fn require(&self, right: Right) -> Result<()> {
        let detail = match (&self.identity, right.scope()) {
            _ if self.has(right) => return Ok(()),
            (Identity::Key { .. }, Some(scope @ Scope::MetricsRead)) => {
                format!("This needs a key with the scope `{scope}` that is granted all tenants.")
            }
            (Identity::Key { .. }, Some(scope)) => format!("This needs a key with the scope `{scope}`."),
            (Identity::Portal { token: Some(_), .. }, _) => "This portal token does not allow this.".to_owned(),
            (Identity::Portal { .. }, _) => "The link that you signed in with does not allow this.".to_owned(),
            _ => "Your role does not allow this. Ask an Owner.".to_owned(),
        };
        Err(Error::new(Code::Forbidden, detail))
    }

    pub fn is_granted(&self, tenant_id: &str) -> bool {
        if self.tenants.is_empty() {
            return tenant_id != ALERT_TENANT || !self.acts_for_customers();
        }
        self.tenants.iter().any(|granted| granted == tenant_id)
    }

    /// A key that creates tenants is given their ids by customers. One who chose the id of the tenant that
    /// gets alerts would be shown those about all the others.
    fn acts_for_customers(&self) -> bool {
        self.has(Right::ManageTenants) && !self.has(Right::Administer)
    }

    pub fn require_grant(&self, tenant_id: &str) -> Result<()> {
        if self.is_granted(tenant_id) {
            return Ok(());
        }
        let detail = match tenant_id {
            _ if self.is_customer() => "This portal token is for another tenant.",
            ALERT_TENANT => {
                "The tenant `hookwell` is built in, and gets alerts about all the others. Give a customer another id. \
                 To use the alerts, use a key that lists this tenant, or has the scope `admin`."
            }
            _ => "You are not granted this tenant. Use a key that lists it.",
        };
        Err(Error::new(Code::Forbidden, detail))
    }

    /// The tenant that is meant when a route names none.
    pub fn implied_tenant(&self) -> Result<&str> {
        match self.tenants.as_slice() {
            [] => Ok(DEFAULT_TENANT),
            [only] => Ok(only),
            _ => Err(Error::new(
                Code::InvalidRequest,
                "This key is granted several tenants. Use a key for one, or the routes under /api/v1/tenants.",
            )),
        }
    }
}
