//! Taking an endpoint's URL out of its earlier attempts, once that has been declared a credential.

use std::time::Duration;

use ::url::Url;

use crate::{
    crypto::seal::MasterKey,
    domain::{
        attempt::MAX_RESPONSE_BYTES,
        endpoint::{MASK, url},
        error::Result,
        ids::EndpointKey,
        time::Time,
    },
    egress::Mask,
    signals::Effect,
    store::{
        Tx,
        ledger::{
            attempts,
            maskings::{self, Masking},
        },
        settings::endpoints,
    },
};

pub const BATCH_ROWS: usize = 500;

/// Longer than an attempt can take to end and be recorded.
const IN_FLIGHT: Duration = Duration::from_mins(2);

/// Masks the latest attempts now. `upkeep` does the rest, and later those that are in flight.
pub fn begin(tx: &mut Tx, master_key: &MasterKey, endpoint: EndpointKey) -> Result<()> {
    let (now, until) = (tx.now, tx.now + Duration::from_millis(1));
    tx.after_commit(Effect::ChoresDue);
    maskings::insert(tx, endpoint, now + IN_FLIGHT, now - IN_FLIGHT..until)?;
    let all = maskings::insert(tx, endpoint, now, Time::default()..until)?;
    step(tx, master_key, &all)
}

pub fn step(tx: &Tx, master_key: &MasterKey, masking: &Masking) -> Result<()> {
    let Some(endpoint) = endpoints::get(tx, masking.endpoint)?.filter(|endpoint| endpoint.settings.secret_url) else {
        return maskings::advance(tx, masking, masking.remaining.start);
    };
    attempts::mask_urls(tx, endpoint.key)?;
    // A deleted endpoint has lost its credentials, and so only its redirects can be masked.
    let credentials = master_key.open_credentials(&endpoint).ok();
    let mask =
        credentials.and_then(|it| Some(Mask::new(&Url::parse(&it.url).ok()?, true, &it.headers))).unwrap_or_default();

    let (replies, reached) = maskings::latest_replies(tx, endpoint.tenant.key, masking, BATCH_ROWS)?;
    for reply in replies {
        let mut body = mask.apply(reply.body.clone(), reply.is_cut);
        body.truncate(MAX_RESPONSE_BYTES);
        let error =
            reply.error.as_deref().map(|error| if reply.is_redirect { without_path(error) } else { error.into() });
        if (&body, &error) != (&reply.body, &reply.error) {
            maskings::rewrite(tx, &reply, error.as_deref(), &body)?;
        }
    }
    maskings::advance(tx, masking, reached)
}

/// A redirect's error, with no more than the origin that it led to. The attempt may have gone to an earlier URL, which
/// is no longer there to look for.
fn without_path(error: &str) -> String {
    match error.split_once(" to ") {
        Some((status, target)) if target.contains("://") => format!("{status} to {}", url::masked(target, true)),
        Some((status, _)) => format!("{status} to {MASK}"),
        None => error.to_owned(),
    }
}
