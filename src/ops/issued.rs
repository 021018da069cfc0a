//! Credentials that are shown once, and whether one still works.
//!
//! A repeated submission gets its first reply for a day, so that a double click does not lose a new secret. By then the
//! secret may have been replaced.

use super::{
    Permit, TenantPermit,
    controls::{self, RotateInput},
    permit::{Administer, ManageWebhooks, Need, Reach},
};
use crate::{
    crypto::digest::token_hash,
    domain::{
        endpoint::{Endpoint, Secret},
        error::{Code, Error, Result},
        ids::{ApiKeyId, EndpointId},
    },
    store::{
        access::{keys, links},
        settings::endpoints,
    },
};

/// False once it has been rotated away, even during the overlap, or its endpoint has been deleted.
pub async fn secret_is_current(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, secret: Secret) -> Result<bool> {
    let read = permit.read(move |db, permit| match endpoints::find(db, permit.tenant.key, id) {
        Err(error) if error.code == Code::NotFound => Ok(false),
        found => Ok(permit.app.master_key().open_credentials(&found?)?.secret == secret),
    });
    read.await
}

pub async fn key_works(permit: &Permit<Administer>, id: ApiKeyId) -> Result<bool> {
    let key = permit.read(move |db, _| keys::get(db, id)).await?;
    Ok(key.is_some_and(|key| key.expires_at.is_none_or(|expiry| permit.app.clock.now() < expiry)))
}

/// Of an invitation or a portal link.
pub async fn link_works<N: Need, R: Reach>(permit: &Permit<N, R>, url: &str) -> Result<bool> {
    let hash = token_hash(url.rsplit('/').next().unwrap_or_default());
    permit.read(move |db, permit| links::is_open(db, hash, permit.app.clock.now())).await
}

/// Rotates, unless the new secret is the current one: that would replace nothing, and drop the previous secret.
pub async fn rotate_to_another(
    permit: &TenantPermit<ManageWebhooks>,
    id: EndpointId,
    input: RotateInput,
) -> Result<Endpoint> {
    if let Some(typed) = &input.secret
        && secret_is_current(permit, id, Secret::import(typed)?).await?
    {
        // It is also current when this is a repeat of the rotation that made it so.
        let same =
            || Error::invalid("secret", "is the current secret. Type another, or leave it empty to have one made.");
        return permit.recall().await?.ok_or_else(same);
    }
    controls::rotate_secret(permit, id, input).await
}
