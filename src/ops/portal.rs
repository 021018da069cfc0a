//! The portal: single-use links that sign a customer in to one tenant's pages.

use super::{
    TenantPermit,
    keys::admin_key_hash,
    permit::ManageWebhooks,
    sessions::{self, Session},
};
use crate::{
    app::App,
    crypto::digest::{random_token, token_hash},
    domain::{
        access::{Identity, Right, WhichKey},
        error::{Code, Error, Result},
        user::{Link, PortalLinkInput},
    },
    store::access::{
        links::{self, Grant},
        users,
    },
};

/// The link, and the session that it begins, end when the key or the user that made it does.
pub async fn create_link(permit: &TenantPermit<ManageWebhooks>, input: PortalLinkInput) -> Result<Link> {
    if permit.tenant.receives_alerts() && !permit.caller.has(Right::Administer) {
        let detail = "The tenant `hookwell` is built in, and its portal shows alerts about all the others. \
                      A link to it needs the scope `admin`. Give a customer another id.";
        return Err(Error::new(Code::Forbidden, detail));
    }
    let life = input.life()?;
    let create = permit.change(move |tx, permit| {
        let read_only = input.read_only == Some(true);
        let mut grant = Grant { tenant: Some(permit.tenant.key), read_only, ..Grant::default() };
        match permit.caller.identity {
            Identity::Key { which: WhichKey::Admin(hash), .. } => grant.admin_key = Some(hash),
            Identity::Key { which: WhichKey::Stored(id), .. } => grant.api_key = Some(id),
            Identity::User(_) => grant.user = users::with_email(tx, &permit.caller.actor)?.map(|(user, _)| user.id),
            Identity::Operator => {}
            // Or a customer could stay for ever.
            Identity::Portal { .. } => return Err(Error::new(Code::Forbidden, "A portal link cannot make another.")),
        }
        let (token, expires_at) = (random_token(""), tx.now + life);
        links::insert_portal(tx, token_hash(&token), &grant, expires_at)?;
        permit.audit(tx, "portal_link.create", if read_only { "read-only" } else { "full access" })?;
        Ok(Link { url: permit.app.config.link(&format!("/console/portal/{token}")), expires_at })
    });
    create.await
}

/// Spends the link.
pub async fn enter(app: &App, token: &str) -> Result<Session> {
    let (hash, admin_key) = (token_hash(token), admin_key_hash(app));
    let enter = app.store.write(move |tx| {
        let grant = links::take_portal(tx, hash, admin_key)?.ok_or_else(sessions::spent_link)?;
        sessions::begin(tx, &grant)
    });
    enter.await
}
