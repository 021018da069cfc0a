//! Sending the queued mail, one at a time.

use super::Pass;
use crate::{
    app::App,
    crypto::digest::short_hash,
    domain::{
        error::Result,
        mail::{
            limits::{self, PATIENCE},
            wording,
        },
    },
    smtp::{Posting, Smtp},
    store::{
        notices::mails::{self, QueuedMail},
        settings::{branding, endpoints},
    },
};

pub async fn pass(app: &App, smtp: &Smtp) -> Result<Pass> {
    let Some(mail) = app.store.read(mails::next).await? else { return Ok(Pass::Done) };
    let (key, now) = (mail.key, app.clock.now());
    if now < mail.due_at {
        return Ok(Pass::DoneUntil(mail.due_at));
    }
    // The retry is recorded first, so that a disk which can record nothing does not have the mail sent again and again.
    let retry_at = now + limits::retry_delay(mail.failures);
    app.store.write(move |tx| mails::put_off(tx, key, retry_at)).await?;
    if try_once(app, smtp, mail).await? {
        app.store.write(move |tx| mails::finish(tx, key)).await?;
    }
    Ok(Pass::More)
}

/// Returns whether the mail is done with.
async fn try_once(app: &App, smtp: &Smtp, mail: QueuedMail) -> Result<bool> {
    let QueuedMail { endpoint, address, notice, released_at, stop_token, .. } = mail;
    let (record, brand) = app.store.read(move |db| Ok((endpoints::get(db, endpoint)?, branding::brand(db)?))).await?;
    let is_still_listed =
        record.is_some_and(|record| !record.deleted && record.settings.notify_emails.contains(&address));
    let Some(token) = stop_token.filter(|_| is_still_listed) else { return Ok(true) };

    let letter = wording::about_endpoint(&notice, &brand, app.config.link(&format!("/console/portal/mail/{token}")));
    let id = hex::encode(short_hash([token.as_bytes(), &mail.key.to_be_bytes(), &notice.at.millis().to_be_bytes()]));
    let Err(undelivered) = smtp.send(Posting { to: &address, id: &id, date: released_at }, &brand, letter).await else {
        return Ok(true);
    };
    let gives_up = undelivered.is_final || released_at + PATIENCE <= app.clock.now();
    // The log has nothing that a customer wrote.
    let why = undelivered.why.replace(&address, "the recipient");
    tracing::warn!(endpoint = %notice.endpoint_id, why, gives_up, "the mail server did not take a mail");
    Ok(gives_up)
}
