//! The portal: single-use links that sign a customer in to one tenant's pages, and tokens for the API with the same
//! rights. The rules that bind both are with the operations that they limit, wherever `is_customer` is asked.

use std::time::Duration;

use super::{
    Permit, TenantPermit,
    keys::admin_key_hash,
    permit::{ManageWebhooks, Reach, ReadWebhooks},
    sessions::{Session, begin, spent_link},
};
use crate::{
    app::App,
    crypto::digest::{random_token, short_hash, token_hash},
    domain::{
        access::{Identity, Right, WhichKey},
        error::{Code, Error, Result},
        portal::{PortalLink, PortalLinkInput, Presentation, TOKEN_PREFIX},
    },
    store::access::{
        links::{self, Grant},
        presentations, sessions, users,
    },
};

/// For how long after it has expired a link still leads back to its `returnUrl`. A tab can stay open over a holiday.
const WAY_BACK_LASTS: Duration = Duration::from_hours(30 * 24);

/// The link, its token and the session that it begins all end when the key or the user that made it does.
pub async fn create_link(permit: &TenantPermit<ManageWebhooks>, input: PortalLinkInput) -> Result<PortalLink> {
    if permit.tenant.receives_alerts() && !permit.caller.has(Right::Administer) {
        let detail = "The tenant `hookwell` is built in, and its portal shows alerts about all the others. \
                      A link to it needs the scope `admin`. Give a customer another id.";
        return Err(Error::new(Code::Forbidden, detail));
    }
    let (life, token_life, presentation, actor) =
        (input.life()?, input.token_life()?, input.presentation()?, input.actor()?);
    let create = permit.change(move |tx, permit| {
        let read_only = input.read_only == Some(true);
        let mut grant = Grant { tenant: Some(permit.tenant.key), read_only, actor, ..Grant::default() };
        match permit.caller.identity {
            Identity::Key { which: WhichKey::Admin(hash), .. } => grant.admin_key = Some(hash),
            Identity::Key { which: WhichKey::Stored(id), .. } => grant.api_key = Some(id),
            Identity::User(_) => grant.user = users::with_email(tx, &permit.caller.actor)?.map(|(user, _)| user.id),
            Identity::Operator => {}
            // By making link after link, a customer could stay for ever.
            Identity::Portal { .. } => return Err(Error::new(Code::Forbidden, "A portal link cannot make another.")),
        }
        let (link, expires_at) = (random_token(""), tx.now + life);
        links::insert_portal(tx, token_hash(&link), &grant, expires_at)?;
        if presentation != Presentation::default() {
            presentations::insert(tx, &link_id(&link), permit.tenant.key, &presentation, expires_at + WAY_BACK_LASTS)?;
        }
        let (token, token_expires_at) = token_life.map(|life| (random_token(TOKEN_PREFIX), tx.now + life)).unzip();
        if let Some((token, expires_at)) = token.as_deref().zip(token_expires_at) {
            sessions::insert(tx, token_hash(token), &grant, expires_at)?;
        }
        let rights = if read_only { "read-only" } else { "full access" };
        let whom = grant.actor.map(|actor| format!(" for {actor}")).unwrap_or_default();
        let with_token = if token.is_some() { ", with a token" } else { "" };
        permit.audit(tx, "portal_link.create", &format!("{rights}{whom}{with_token}"))?;
        let url = permit.app.config.link(&format!("/console/portal/{link}"));
        Ok(PortalLink { url, expires_at, token, token_expires_at })
    });
    create.await
}

/// Names a link, and the session that it begins, without giving either away.
pub fn link_id(link_token: &str) -> String {
    hex::encode(short_hash([b"portal link", link_token.as_bytes()]))
}

/// It takes no permit, since it is for the page that says that someone no longer has one.
pub async fn presentation(app: &App, link_id: &str) -> Result<Presentation> {
    let link_id = link_id.to_owned();
    app.store.read(move |db| presentations::get(db, &link_id)).await
}

/// Refuses a link that is used or expired, and spends nothing.
pub async fn check_link(app: &App, token: &str) -> Result<()> {
    let (hash, now) = (token_hash(token), app.clock.now());
    app.store.read(move |db| links::is_open(db, hash, now)).await?.then_some(()).ok_or_else(spent_link)
}

/// Spends the link.
pub async fn enter(app: &App, token: &str) -> Result<Session> {
    let (hash, admin_key) = (token_hash(token), admin_key_hash(app));
    app.store.write(move |tx| begin(tx, &links::take_portal(tx, hash, admin_key)?.ok_or_else(spent_link)?)).await
}

/// Ends the token that the caller came with. It is not counted as a change, so that it is always possible.
pub async fn end_own_token(permit: &Permit<ReadWebhooks, impl Reach>) -> Result<()> {
    let Identity::Portal { token: Some(hash), .. } = permit.caller.identity else {
        return Err(Error::new(Code::Forbidden, "Only a portal token can end itself. An API key is revoked instead."));
    };
    permit.app.store.write_for(permit.party(), 1, move |tx| sessions::delete(tx, hash)).await
}

/// Ends all of a tenant's links, tokens and sessions.
pub async fn end_all(permit: &TenantPermit<ManageWebhooks>) -> Result<()> {
    if permit.caller.is_customer() {
        return Err(Error::new(Code::Forbidden, "A portal token cannot end others. Use an API key."));
    }
    let end = permit.change(|tx, permit| {
        links::delete_of_tenant(tx, permit.tenant.key)?;
        sessions::delete_of_tenant(tx, permit.tenant.key)?;
        permit.audit(tx, "portal.end_all", "links, tokens and sessions")
    });
    end.await
}
