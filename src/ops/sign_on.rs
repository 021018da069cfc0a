//! Getting in without a password: through the identity provider or, when that fails, by a link from the command line.

use std::{collections::HashMap, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Permit,
    permit::{Inspect, ManageUsers},
    sessions::{Session, begin_without_password, spent_link},
    users::{NO_PASSWORD, add, label, with_typed_email},
};
use crate::{
    app::App,
    crypto::digest::{random_token, token_hash},
    domain::{
        access::Role,
        error::{Code, Error, Result},
        ids::UserId,
        sign_on::{Assertion, SIGN_IN_LINK_LIFE, WaysIn, is_in_domains},
        time::Time,
        user::{Link, User},
    },
    identity_provider::{Challenge, IdentityProvider},
    store::{
        Tx,
        access::{audit, links, sign_on, users},
    },
};

/// How long a person has at the provider.
const FLOW_LIFE: Duration = Duration::from_mins(15);

/// A sign-in that is under way. It travels as the `state`, sealed to one browser, so beginning one stores nothing.
#[derive(Serialize, Deserialize)]
pub struct SignOnFlow {
    challenge: Challenge,
    expires_at: Time,
    /// The page that was asked for.
    pub next: String,
}

impl SignOnFlow {
    /// `browser` is a secret that only the browser which began it can present.
    pub fn resume(app: &App, browser: &str, state: &str) -> Result<Self> {
        provider(app)?;
        let open = || app.master_key().open::<Self>(&owner(browser), &BASE64_URL_SAFE_NO_PAD.decode(state).ok()?).ok();
        open().filter(|flow| flow.expires_at > app.clock.now()).ok_or_else(|| {
            Error::new(Code::InvalidRequest, "That sign-in took too long, or began in another browser. Try again.")
        })
    }
}

fn owner(browser: &str) -> Vec<u8> {
    format!("sign-on {browser}").into_bytes()
}

fn provider(app: &App) -> Result<&IdentityProvider> {
    let absent = || Error::new(Code::NotFound, "Single sign-on is not set up on this server.");
    app.identity_provider.as_ref().ok_or_else(absent)
}

/// Whoever is signing in may be anyone, so the cause is for the log alone.
fn provider_failed(cause: &anyhow::Error) -> Error {
    tracing::warn!(error = format!("{cause:#}"), "a sign-in failed at the identity provider");
    let detail = "The identity provider did not answer as it should. Try again. The server's log has the cause.";
    Error::new(Code::Overloaded, detail)
}

/// Gives the provider's address for the browser to go to.
pub async fn begin(app: &App, browser: &str, next: &str, ask_again: bool) -> Result<Url> {
    let flow =
        SignOnFlow { challenge: Challenge::random(), expires_at: app.clock.now() + FLOW_LIFE, next: next.to_owned() };
    let state = BASE64_URL_SAFE_NO_PAD.encode(app.master_key().seal(&owner(browser), &flow)?);
    provider(app)?.authorization_url(flow.challenge, state, ask_again).await.map_err(|cause| provider_failed(&cause))
}

/// `Forbidden` means that the provider vouched for a person who has no place here.
pub async fn finish(app: &App, flow: SignOnFlow, code: &str) -> Result<Session> {
    let assertion = provider(app)?.redeem(code, flow.challenge, app.clock.now()).await;
    let assertion = assertion.map_err(|cause| provider_failed(&cause))?;
    let domains = app.config.oidc.as_ref().map(|oidc| oidc.allow_domain.clone()).unwrap_or_default();
    app.store.write(move |tx| begin_without_password(tx, &admit(tx, &assertion, &domains)?)).await
}

fn admit(tx: &Tx, assertion: &Assertion, domains: &[String]) -> Result<User> {
    if let Some(user) = sign_on::user(tx, assertion)? {
        return Ok(user);
    }
    let email = assertion.verified_email().ok_or_else(|| {
        Error::new(Code::Forbidden, "The identity provider gave no verified email for you. Verify yours there first.")
    })?;
    let user = match users::with_email(tx, &email)? {
        Some((user, _)) => user,
        None => welcome(tx, email, domains)?,
    };
    // An address can pass to a new colleague, who must not inherit the account of the last.
    if !sign_on::link(tx, user.id, assertion)? {
        let detail = format!(
            "{} signs in here with another account of the identity provider's. If yours has taken its place, ask \
             whoever runs this server to unlink the old one.",
            user.email
        );
        return Err(Error::new(Code::Forbidden, detail));
    }
    audit::insert(tx, &user.email, "user.link_sign_on", None, &user.email).map(|()| user)
}

fn welcome(tx: &Tx, email: String, domains: &[String]) -> Result<User> {
    let role = match links::role_invited_to(tx, &email, tx.now)? {
        Some(role) => role,
        // A first user who was a Viewer would spend the setup link, and nobody could ever be an Owner.
        None if is_in_domains(&email, domains) && users::any_owner(tx)? => Role::Viewer,
        None => {
            let detail = format!("{email} has no account here. Ask an Owner for an invitation.");
            return Err(Error::new(Code::Forbidden, detail));
        }
    };
    let user = add(tx, email, role, NO_PASSWORD)?;
    audit::insert(tx, &user.email, "user.create", None, &label(&user.email, role)).map(|()| user)
}

pub async fn ways_in(permit: &Permit<ManageUsers>) -> Result<HashMap<UserId, WaysIn>> {
    permit.read(|db, permit| sign_on::ways_in(db, permit.app.config.oidc.as_ref().map(|oidc| &*oidc.issuer))).await
}

/// Whether the caller has a password that they can sign in with.
pub async fn uses_password(permit: &Permit<Inspect>) -> Result<bool> {
    let own = permit.read(|db, permit| users::with_email(db, &permit.caller.actor)).await?;
    Ok(!permit.app.config.no_password_sign_in && own.is_some_and(|(_, hash)| hash != NO_PASSWORD))
}

/// The user's next sign-on goes by their email again.
pub async fn unlink(permit: &Permit<ManageUsers>, email: &str) -> Result<()> {
    let email = email.to_owned();
    let unlink = permit.change(move |tx, permit| {
        let user = with_typed_email(tx, &email)?;
        if !sign_on::unlink(tx, user.id)? {
            return Err(Error::new(Code::Conflict, "is not linked to an identity provider.").at("email"));
        }
        permit.audit(tx, "user.unlink_sign_on", &user.email)
    });
    unlink.await
}

/// For the command line alone: in the console it would let an Owner act as anyone.
pub async fn issue_link(permit: &Permit<ManageUsers>, email: &str) -> Result<Link> {
    let email = email.to_owned();
    let issue = permit.change(move |tx, permit| {
        let (user, token, expires_at) = (with_typed_email(tx, &email)?, random_token(""), tx.now + SIGN_IN_LINK_LIFE);
        sign_on::put_link(tx, user.id, token_hash(&token), expires_at)?;
        permit.audit(tx, "user.sign_in_link", &user.email)?;
        Ok(Link { url: permit.app.config.link(&format!("/console/sign-in/{token}")), expires_at })
    });
    issue.await
}

pub async fn user_of_link(app: &App, token: &str) -> Result<User> {
    let (hash, now) = (token_hash(token), app.clock.now());
    app.store.read(move |db| sign_on::user_of_link(db, hash, now)).await?.ok_or_else(spent_link)
}

pub async fn enter_by_link(app: &App, token: &str) -> Result<Session> {
    // First, so that nobody without a link can make the server write.
    user_of_link(app, token).await?;
    let hash = token_hash(token);
    let enter = app.store.write(move |tx| {
        let user = sign_on::user_of_link(tx, hash, tx.now)?.ok_or_else(spent_link)?;
        users::withdraw_sign_in_link(tx, user.id)?;
        begin_without_password(tx, &user)
    });
    enter.await
}
