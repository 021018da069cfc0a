//! Getting in to the console: by a password, the setup link or an invitation. `sign_on` has the identity
//! provider's way, and `portal` the customers'.
//!
//! These take no permit, since they are how a person comes to have one. The proof is the password or the token.
//! Sessions are never cached: a command beside the server can end one.

use super::{
    keys::admin_key_hash,
    users::{NO_PASSWORD, add, hash_new_password, label},
};
use crate::{
    app::App,
    crypto::{
        digest::{random_token, token_hash},
        password,
    },
    domain::{
        access::Role,
        error::{Code, Error, Result},
        portal::PORTAL_SESSION_LIFE,
        sign_on::SESSION_LIFE,
        time::Time,
        user::{self, Invitation, Person, SETUP_LINK_LIFE, USER_SESSION_LIFE, User},
    },
    store::{
        Db, Tx,
        access::{
            audit,
            links::{self, Grant},
            sessions, sign_on, users,
        },
    },
};

/// A session that has just begun. Not `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct Session {
    pub token: String,
    pub expires_at: Time,
}

pub(super) fn begin(tx: &Tx, grant: &Grant) -> Result<Session> {
    let life = if grant.tenant.is_some() { PORTAL_SESSION_LIFE } else { USER_SESSION_LIFE };
    let session = Session { token: random_token(""), expires_at: tx.now + life };
    sessions::insert(tx, token_hash(&session.token), grant, session.expires_at).map(|()| session)
}

fn begin_as(tx: &Tx, user: &User) -> Result<Session> {
    begin(tx, &Grant { user: Some(user.id), ..Grant::default() })
}

pub(super) fn begin_without_password(tx: &Tx, user: &User) -> Result<Session> {
    let session = Session { token: random_token(""), expires_at: tx.now + SESSION_LIFE };
    sign_on::insert_session(tx, token_hash(&session.token), user.id, session.expires_at).map(|()| session)
}

fn check_passwords_are_on(app: &App) -> Result<()> {
    match app.config.no_password_sign_in {
        true => Err(Error::new(Code::Forbidden, "Passwords are turned off on this server. Use single sign-on.")),
        false => Ok(()),
    }
}

pub(super) fn spent_link() -> Error {
    Error::new(Code::NotFound, "This link has been used already, or has expired. Get a new one where you got this.")
}

pub async fn person(app: &App, token: &str) -> Result<Option<Person>> {
    let (hash, admin_key, now) = (token_hash(token), admin_key_hash(app), app.clock.now());
    let passwords_are_off = app.config.no_password_sign_in;
    let person = app.store.read(move |db| match sessions::person(db, hash, admin_key, now)? {
        Some(Person::User(_)) if passwords_are_off && !sign_on::began_without_password(db, hash)? => Ok(None),
        person => Ok(person),
    });
    person.await
}

pub async fn sign_in(app: &App, email: &str, password: &str) -> Result<Session> {
    with_password(app, user::normal_email(email), password, wrong_sign_in(), begin_as).await
}

fn wrong_sign_in() -> Error {
    Error::new(Code::InvalidRequest, "The email or the password is wrong.")
}

fn wrong_current_password() -> Error {
    Error::invalid("currentPassword", "is wrong.")
}

/// As against a new password that is too short, or a fault of Hookwell's own.
pub fn is_wrong_password(error: &Error) -> bool {
    [wrong_sign_in(), wrong_current_password()].contains(error)
}

pub async fn sign_out(app: &App, token: &str) -> Result<()> {
    let hash = token_hash(token);
    app.store.write(move |tx| sessions::delete(tx, hash)).await
}

/// Ends all of the user's sessions, and begins a new one.
pub async fn change_password(app: &App, user: &User, current: &str, new: &str) -> Result<Session> {
    let hash = hash_new_password(new).await?;
    let change = move |tx: &Tx, user: &User| {
        users::set_password(tx, user.id, &hash)?;
        audit::insert(tx, &user.email, "user.change_password", None, &user.email)?;
        begin_as(tx, user)
    };
    with_password(app, user.email.clone(), current, wrong_current_password(), change).await
}

/// Makes a change if the password is this user's, and still is once the slow comparison is over.
async fn with_password(
    app: &App,
    email: String,
    password: &str,
    wrong: Error,
    change: impl FnOnce(&Tx, &User) -> Result<Session> + Send + 'static,
) -> Result<Session> {
    check_passwords_are_on(app)?;
    let stored = move |db: &Db| users::with_email(db, &email);
    let compared = app.store.read(stored.clone()).await?.map(|(_, hash)| hash).filter(|hash| hash != NO_PASSWORD);
    if !password::matches(password, compared.clone()).await? {
        return Err(wrong);
    }
    let write = app.store.write(move |tx| match stored(tx)? {
        Some((user, hash)) if compared.as_ref() == Some(&hash) => change(tx, &user),
        _ => Err(wrong),
    });
    write.await
}

pub async fn needs_setup(app: &App) -> Result<bool> {
    app.store.read(users::any).await.map(|any| !any)
}

/// A new link that makes the first Owner, unless there is a user already.
pub async fn setup_link(app: &App) -> Result<Option<String>> {
    if !needs_setup(app).await? {
        return Ok(None);
    }
    let token = random_token("");
    let hash = token_hash(&token);
    app.store.write(move |tx| links::replace_setup(tx, hash, tx.now + SETUP_LINK_LIFE)).await?;
    Ok(Some(app.config.link(&format!("/console/setup/{token}"))))
}

fn check_setup(db: &Db, hash: [u8; 32], now: Time) -> Result<()> {
    if links::opens_setup(db, hash, now)? {
        return Ok(());
    }
    let detail =
        "This setup link no longer works. While nobody has an account, each start of Hookwell prints a new one.";
    Err(Error::new(Code::NotFound, detail))
}

pub async fn check_setup_link(app: &App, token: &str) -> Result<()> {
    let (hash, now) = (token_hash(token), app.clock.now());
    app.store.read(move |db| check_setup(db, hash, now)).await
}

/// While passwords are turned off, the Owner gets none.
pub async fn set_up(app: &App, token: &str, email: &str, password: &str) -> Result<Session> {
    // First, so that nobody without the link can make the server hash.
    check_setup_link(app, token).await?;
    let (link, email) = (token_hash(token), user::check_email(email)?);
    let hash =
        if app.config.no_password_sign_in { NO_PASSWORD.to_owned() } else { hash_new_password(password).await? };
    app.store.write(move |tx| check_setup(tx, link, tx.now).and_then(|()| join(tx, email, Role::Owner, &hash))).await
}

pub async fn invitation(app: &App, token: &str) -> Result<Invitation> {
    let (hash, now) = (token_hash(token), app.clock.now());
    app.store.read(move |db| links::invitation(db, hash, now)).await?.ok_or_else(spent_link)
}

pub async fn accept_invitation(app: &App, token: &str, password: &str) -> Result<Session> {
    check_passwords_are_on(app)?;
    invitation(app, token).await?;
    let (link, hash) = (token_hash(token), hash_new_password(password).await?);
    let accept = app.store.write(move |tx| {
        let Invitation { email, role, .. } = links::invitation(tx, link, tx.now)?.ok_or_else(spent_link)?;
        join(tx, email, role, &hash)
    });
    accept.await
}

fn join(tx: &Tx, email: String, role: Role, password_hash: &str) -> Result<Session> {
    let user = add(tx, email, role, password_hash)?;
    audit::insert(tx, &user.email, "user.create", None, &label(&user.email, role))?;
    if password_hash == NO_PASSWORD { begin_without_password(tx, &user) } else { begin_as(tx, &user) }
}
