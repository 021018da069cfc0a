//! Mail to customers: trying the server, and a recipient's own say in whether they get any.

use super::{
    Permit, TenantPermit,
    permit::{Administer, Inspect, ReadWebhooks},
};
pub use crate::store::notices::mails::Recipient;
use crate::{
    app::App,
    crypto::digest::random_token,
    domain::{
        error::{Code, Error, Result},
        mail::{self, limits::STOP_LINK_LIFE, wording},
    },
    smtp::{Posting, Smtp},
    store::{notices::mails, settings::branding},
};

/// `None` unless mail is set up.
pub fn server(permit: &Permit<Inspect>) -> Result<Option<Smtp>> {
    Smtp::new(&permit.app.config).map_err(Error::internal)
}

/// Sends it at once, without the queue, and returns what the server said, whether or not it took the mail.
pub async fn send_test(permit: &Permit<Administer>, to: &str) -> Result<Result<String, String>> {
    let no_server = || Error::new(Code::Conflict, "Mail is not set up. Set HOOKWELL_SMTP_URL and --mail-from.");
    let smtp = server(&permit.to()?)?.ok_or_else(no_server)?;
    let to = mail::check_address(to).map_err(|error| error.at("to"))?;
    let (target, brand) = (to.clone(), permit.read(|db, _| branding::brand(db)).await?);
    permit.change(move |tx, permit| permit.audit(tx, "mail.test", &target)).await?;
    let posting = Posting { to: &to, id: &random_token(""), date: permit.app.clock.now() };
    Ok(smtp.send(posting, &brand, wording::test(&brand)).await.map_err(|undelivered| undelivered.why))
}

/// How many mails the server has not taken yet.
pub async fn count_retrying(permit: &Permit<Inspect>) -> Result<u64> {
    permit.read(|db, _| mails::count_retrying(db)).await
}

/// These addresses, with whether each has stopped the tenant's mail.
pub async fn recipients(permit: &TenantPermit<ReadWebhooks>, addresses: Vec<String>) -> Result<Vec<Recipient>> {
    let read = permit.read(|db, permit| {
        let recipient = |address: String| {
            Ok(Recipient { has_stopped: mails::has_stopped(db, permit.tenant.key, &address)?, address })
        };
        addresses.into_iter().map(recipient).collect()
    });
    read.await
}

/// Like [`set_stopped`], it takes no permit. The proof is the token, which only the recipient was sent.
pub async fn recipient(app: &App, token: &str) -> Result<Option<Recipient>> {
    let token = token.to_owned();
    app.store.read(move |db| mails::recipient(db, &token)).await
}

/// Holds for all of one tenant's endpoints, whoever lists the address again.
pub async fn set_stopped(app: &App, token: &str, is_stopped: bool) -> Result<()> {
    let token = token.to_owned();
    app.store
        .write(move |tx| mails::set_recipients_expiry(tx, &token, (!is_stopped).then(|| tx.now + STOP_LINK_LIFE)))
        .await
}
