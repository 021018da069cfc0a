//! API keys: recognising, creating and revoking them.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::{Duration, Instant},
};

use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;

use super::{
    Permit,
    permit::{Administer, Inspect},
};
use crate::{
    app::App,
    crypto::digest::{random_token, token_hash},
    domain::{
        access::{Caller, Identity},
        api_key::{ApiKey, ApiKeyInput, CreatedApiKey},
        error::{Code, Error, Result},
        ids::ApiKeyId,
        loan::Loans,
        page::{List, Page, PageQuery},
        portal::TOKEN_PREFIX,
        user::Person,
    },
    sharing::Party,
    signals::KnownKey,
    store::{
        Rollback,
        access::{audit, keys, loans, sessions},
        settings::tenants,
    },
};

const PREFIX_LENGTH: usize = 12;

/// How long a server goes by what it has read of a key. A command cannot reach the server's memory, so one that
/// revokes a key waits this long before it says so. It is real time, since it passes between two processes.
pub const TRUSTED_FOR: Duration = Duration::from_secs(1);

/// Takes an API key, the admin key or a portal token.
pub async fn authenticate(app: &App, presented: &str) -> Result<Arc<Caller>> {
    let hash = token_hash(presented);
    if app
        .config
        .admin_key
        .as_ref()
        .is_some_and(|admin| admin.expose_secret().as_bytes().ct_eq(presented.as_bytes()).into())
    {
        return Ok(Arc::new(Caller::admin_key(hash)));
    }
    if presented.starts_with(TOKEN_PREFIX) {
        return customer(app, hash).await;
    }
    let key = match app.signals.keys.get(&hash).map(|key| (key.read_at.elapsed(), key)) {
        Some((age, key)) if age < TRUSTED_FOR => {
            // Ahead of time and on the side, so that a busy key's requests never wait for a read.
            if age > TRUSTED_FOR / 2 && !key.is_being_read_again.swap(true, Ordering::Relaxed) {
                let app = app.clone();
                tokio::spawn(async move { read_key(&app, hash).await.ok() });
            }
            key
        }
        _ => read_key(app, hash).await?,
    };
    let now = app.clock.now();
    if key.expires_at.is_some_and(|expiry| expiry <= now) {
        return Err(refuse("has expired"));
    }
    let (id, minute) = (key.id, now.seconds() / 60);
    if key.noted_minute.swap(minute, Ordering::Relaxed) != minute {
        // A key still works while storage is failing, so that people can see why and make room.
        app.store.take_in(Party::Instance, 1, Rollback::ToSavepoint, move |tx| keys::note_used(tx, id)).await.ok();
    }
    Ok(key.caller.clone())
}

/// Whoever holds a portal token. Like a session it is never cached, since so much can end it.
async fn customer(app: &App, hash: [u8; 32]) -> Result<Arc<Caller>> {
    let (admin_key, now) = (admin_key_hash(app), app.clock.now());
    let person = app.store.read(move |db| sessions::person(db, hash, admin_key, now)).await?;
    let Some(person @ Person::Customer { read_only, .. }) = person else {
        return Err(Error::new(Code::Unauthorized, "This portal token is unknown or has ended. Ask for a new one."));
    };
    Ok(Arc::new(Caller { identity: Identity::Portal { read_only, token: Some(hash) }, ..person.caller() }))
}

async fn read_key(app: &App, hash: [u8; 32]) -> Result<Arc<KnownKey>> {
    let read = app.store.read(move |db| {
        let read_at = Instant::now();
        let key = keys::with_hash(db, hash)?.ok_or_else(|| refuse("is unknown or revoked"))?;
        Ok(KnownKey {
            id: key.id,
            caller: Arc::new(Caller::key(&key)),
            expires_at: key.expires_at,
            noted_minute: AtomicI64::new(key.last_used_at.map_or(0, |time| time.seconds() / 60)),
            read_at,
            is_being_read_again: false.into(),
        })
    });
    app.signals.keys.load(hash, read).await
}

fn refuse(why: &str) -> Error {
    Error::new(Code::Unauthorized, format_args!("This API key {why}. Make one with `hookwell key create`."))
}

/// Of the admin key that is set now. Links and sessions that name another have ended.
pub(super) fn admin_key_hash(app: &App) -> Option<[u8; 32]> {
    app.config.admin_key.as_ref().map(|key| token_hash(key.expose_secret()))
}

pub async fn create(permit: &Permit<Administer>, input: ApiKeyInput) -> Result<CreatedApiKey> {
    let create = permit.change(move |tx, permit| {
        let key = random_token("hwk_");
        let details = input.into_key(ApiKeyId(tx.clock.uuid()), key[..PREFIX_LENGTH].to_owned(), tx.now)?;
        keys::insert(tx, &details, token_hash(&key))?;
        let target = format!("{} ({})", details.id, details.name);
        audit::write(tx, &permit.caller.actor, "key.create", None, &target)?.about_key(&details)?;
        Ok(CreatedApiKey { details, key })
    });
    create.await
}

pub async fn list(permit: &Permit<Inspect>, page: &PageQuery) -> Result<Page<ApiKey>> {
    let paging = page.paging(List::Keys)?;
    permit.read(move |db, _| keys::list(db, paging)).await
}

pub async fn get(permit: &Permit<Inspect>, id: ApiKeyId) -> Result<ApiKey> {
    permit.read(move |db, _| keys::get(db, id)?.ok_or_else(|| Error::not_found("API key"))).await
}

/// The keys that list this tenant, which lose that grant when it is deleted.
pub async fn granted(permit: &Permit<Inspect>, tenant_id: String) -> Result<Vec<ApiKey>> {
    permit.read(move |db, _| keys::granted(db, &tenant_id)).await
}

/// Ids that no tenant has, each with the id of the tenant whose uid it is, if any.
pub type UnknownTenants = BTreeMap<String, Option<String>>;

/// A key may list such ids, for tenants to come, but it is more often a slip.
pub async fn unknown_tenants(permit: &Permit<Inspect>, ids: Vec<String>) -> Result<UnknownTenants> {
    let unknown = permit.read(|db, _| {
        let mut unknown = UnknownTenants::new();
        for id in ids {
            let holder = tenants::named(db, &id)?.map(|tenant| tenant.id);
            if holder.as_ref() != Some(&id) {
                unknown.insert(id, holder);
            }
        }
        Ok(unknown)
    });
    unknown.await
}

/// What would end with the key.
pub async fn loans(permit: &Permit<Inspect>, id: ApiKeyId) -> Result<Loans> {
    permit.read(move |db, permit| loans::of_key(db, id, permit.app.clock.now())).await
}

/// Holds from the next request.
pub async fn revoke(permit: &Permit<Administer>, id: ApiKeyId) -> Result<()> {
    let revoke = permit.change(move |tx, permit| match keys::delete(tx, id)? {
        Some(key) => audit::write(tx, &permit.caller.actor, "key.revoke", None, &id.to_string())?.about_key(&key),
        None => Err(Error::not_found("API key")),
    });
    revoke.await
}
