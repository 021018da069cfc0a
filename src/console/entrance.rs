//! Forms that begin a session, and what becomes of them when they are sent twice or from a second tab.
//!
//! An idempotency key does not help these. The first submission spends the link or the password that the second needs,
//! and replaces the cookie that its CSRF token came from. A browser that is clicked twice drops the first answer, with
//! or without having stored its cookie, so the second submission can come with either.

use std::{sync::LazyLock, time::Duration};

use quick_cache::sync::Cache;

use super::{
    ROOT,
    context::{RequestContext, Response, redirect},
    cookies::Name,
};
use crate::{
    crypto::digest::{ShortHash, short_hash},
    domain::{
        error::{Code, Error, Result},
        time::Time,
        user::{Person, normal_email},
    },
    ops::sessions::{self, Session},
};

pub const SIGN_IN: &str = "/console/sign-in";

const REPEATS_WITHIN: Duration = Duration::from_mins(1);

/// What the latest of these forms led to, by the hash of all that they held. Only in memory, as it has tokens.
static RECENT: LazyLock<Cache<ShortHash, Entered>> = LazyLock::new(|| Cache::new(256));

#[derive(Clone)]
struct Entered {
    session: Session,
    at: Time,
    message: &'static str,
}

/// It covers the password and the CSRF token, so only the same person in the same browser can repeat a submission.
fn fingerprint(context: &RequestContext) -> ShortHash {
    short_hash([context.request.path().as_bytes(), context.form.to_query().as_bytes()])
}

/// Signs the browser in with the session that `begin` makes, or that it made for the same submission just now.
pub async fn enter(
    context: &mut RequestContext,
    message: &'static str,
    begin: impl Future<Output = Result<Session>> + 'static,
) -> Response {
    let (key, app) = (fingerprint(context), context.app.clone());
    // A task of its own sees it through when the browser hangs up, as it does at the second click.
    let entered = actix_web::rt::spawn(async move {
        if let Some(Entered { session, at, .. }) = RECENT.get(&key)
            && (at + REPEATS_WITHIN < app.clock.now() || sessions::person(&app, &session.token).await?.is_none())
        {
            RECENT.remove(&key);
        }
        let first = async { Ok::<_, Error>(Entered { session: begin.await?, at: app.clock.now(), message }) };
        RECENT.get_or_insert_async(&key, first).await
    });
    context.begin_session(entered.await.map_err(Error::internal)??.session).await?;
    context.done(ROOT, message)
}

/// Answers a submission whose CSRF token is not this browser's, if that is because what it asks for has happened.
/// This changes nothing, so it is safe whoever sent it.
pub fn answer_if_done(context: &mut RequestContext, refusal: Error) -> Response {
    if refusal.code != Code::Forbidden {
        return Err(refusal);
    }
    let token = context.cookies.get(Name::Session);
    if let Some(first) = RECENT.get(&fingerprint(context)).filter(|first| token.as_ref() == Some(&first.session.token))
    {
        return context.done(ROOT, first.message);
    }
    let Some(Person::User(user)) = &context.person else { return Err(refusal) };
    if context.request.path() != SIGN_IN || !context.form.uses(&["email"]) {
        return Err(refusal);
    }
    if normal_email(context.form.value("email")) == user.email {
        return redirect(return_address(context.form.value("next")));
    }
    let detail = format!("This browser has since signed in as {}. To be someone else, sign out first.", user.email);
    Err(Error::new(Code::Forbidden, detail))
}

/// Only a page of the console. Whatever follows this prefix, a browser stays on the same host.
pub fn return_address(next: &str) -> &str {
    if next.starts_with("/console/") && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { ROOT }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_return_address_stays_on_this_site() {
        assert_eq!(return_address("/console/t/acme/events?tag=a%3A1"), "/console/t/acme/events?tag=a%3A1");
        for next in ["", "//example.com/console/", "/\\example.com", "https://example.com", "/console/\r\nX: y"] {
            assert_eq!(return_address(next), ROOT, "{next}");
        }
    }
}
