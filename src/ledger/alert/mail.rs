//! Queueing mail to an endpoint's `notifyEmails`, in the same commit as what it reports. `upkeep::mail` sends it.

use crate::{
    crypto::digest::random_token,
    domain::{
        attempt::Cause,
        endpoint::url,
        error::Result,
        ids::EndpointKey,
        mail::{
            News, Notice,
            limits::{self, Counted, STOP_LINK_LIFE},
        },
        time::DAY,
    },
    signals::Effect,
    store::{Tx, notices::mails, settings::endpoints},
};

pub fn queue(tx: &mut Tx, key: EndpointKey, news: News, cause: Option<Cause>, status_code: Option<u16>) -> Result<()> {
    let Some(endpoint) = endpoints::get(tx, key)?.filter(|endpoint| !endpoint.deleted) else { return Ok(()) };
    let (tenant, host) = (endpoint.tenant.key, url::host(&endpoint.settings.url));
    let notice = Notice { news, at: tx.now, endpoint_id: endpoint.id, host, cause, status_code };
    for address in endpoint.settings.notify_emails {
        let replaces_held = mails::delete_held(tx, key, &address)?;
        let wanted = Counted { endpoint: key, address, news, released_at: tx.now };
        let Some(released_at) = limits::release(&mails::counted(tx, tenant, tx.now - DAY)?, &wanted, replaces_held)
        else {
            tracing::info!(endpoint = %endpoint.id, "a mail is left out, to stay within the daily limits");
            continue;
        };
        if mails::keep_recipient(tx, tenant, &wanted.address, &random_token(""), released_at + STOP_LINK_LIFE)? {
            mails::insert(tx, tenant, &Counted { released_at, ..wanted }, &notice)?;
            tx.after_commit(Effect::ChoresDue);
        }
    }
    Ok(())
}
