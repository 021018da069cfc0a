//! Users and invitations. There is always an Owner, once there has been one.

use super::{
    Permit,
    permit::{Inspect, ManageUsers},
};
use crate::{
    crypto::{
        digest::{random_token, token_hash},
        password,
    },
    domain::{
        access::Role,
        error::{Code, Error, Result},
        ids::UserId,
        loan::Loans,
        user::{self, INVITATION_LIFE, Invitation, Link, User},
    },
    store::{
        Db, Tx,
        access::{links, loans, users},
    },
};

/// In place of a hash, for a user who came in by single sign-on.
pub(super) const NO_PASSWORD: &str = "";

/// By email.
pub async fn list(permit: &Permit<ManageUsers>) -> Result<Vec<User>> {
    permit.read(|db, _| users::list(db)).await
}

pub async fn get(permit: &Permit<ManageUsers>, id: UserId) -> Result<User> {
    permit.read(move |db, _| users::find(db, id)).await
}

/// What would end if the user were removed, demoted or given a new password.
pub async fn loans(permit: &Permit<ManageUsers>, id: UserId) -> Result<Loans> {
    permit.read(move |db, permit| loans::of_user(db, id, permit.app.clock.now())).await
}

/// The same for the caller, whatever their role.
pub async fn own_loans(permit: &Permit<Inspect>) -> Result<Loans> {
    let own = permit.read(|db, permit| {
        let (user, _) = users::with_email(db, &permit.caller.actor)?.ok_or_else(|| Error::not_found("user"))?;
        loans::of_user(db, user.id, permit.app.clock.now())
    });
    own.await
}

pub async fn create(permit: &Permit<ManageUsers>, email: &str, role: Role, password: &str) -> Result<User> {
    let (email, hash) = (user::check_email(email)?, hash_new_password(password).await?);
    let create = permit.change(move |tx, permit| {
        let user = add(tx, email, role, &hash)?;
        if !users::any_owner(tx)? {
            return Err(Error::invalid("role", "must be owner for the first user, or nobody could manage users."));
        }
        permit.audit(tx, "user.create", &label(&user.email, role)).map(|()| user)
    });
    create.await
}

/// Signs the user out everywhere.
pub async fn reset_password(permit: &Permit<ManageUsers>, email: &str, password: &str) -> Result<()> {
    let (email, hash) = (user::normal_email(email), hash_new_password(password).await?);
    let reset = permit.change(move |tx, permit| {
        users::set_password(tx, with_typed_email(tx, &email)?.id, &hash)?;
        permit.audit(tx, "user.reset_password", &email)
    });
    reset.await
}

/// Holds from the user's next request. A demotion ends the links that they made, which could lead them back.
pub async fn set_role(permit: &Permit<ManageUsers>, id: UserId, role: Role) -> Result<User> {
    let set = permit.change(move |tx, permit| {
        let user = users::find(tx, id)?;
        if matches!((user.role, role), (Role::Owner, Role::Admin) | (Role::Owner | Role::Admin, Role::Viewer)) {
            users::withdraw_links(tx, id)?;
        }
        let changed = Vec::from_iter((user.role != role).then(|| "role".to_owned()));
        let user = User { role, ..user };
        users::set_role(tx, id, role)?;
        check_an_owner_remains(tx)?;
        permit.audit_edit(tx, "user.set_role", &label(&user.email, role), &changed).map(|()| user)
    });
    set.await
}

/// Ends their sessions, and the invitations and portal links that they made.
pub async fn remove(permit: &Permit<ManageUsers>, id: UserId) -> Result<()> {
    let remove = permit.change(move |tx, permit| {
        let user = users::find(tx, id)?;
        users::delete(tx, id)?;
        check_an_owner_remains(tx)?;
        permit.audit(tx, "user.remove", &user.email)
    });
    remove.await
}

/// Those that can still be accepted, by email.
pub async fn invitations(permit: &Permit<ManageUsers>) -> Result<Vec<Invitation>> {
    permit.read(|db, permit| links::invitations(db, permit.app.clock.now())).await
}

/// The link is shown this once. Inviting the same email again replaces it.
pub async fn invite(permit: &Permit<ManageUsers>, email: &str, role: Role) -> Result<Link> {
    let email = user::check_email(email)?;
    let invite = permit.change(move |tx, permit| {
        check_is_free(tx, &email)?;
        let (token, expires_at) = (random_token(""), tx.now + INVITATION_LIFE);
        let by = users::with_email(tx, &permit.caller.actor)?.map(|(user, _)| user.id);
        permit.audit(tx, "user.invite", &label(&email, role))?;
        links::put_invitation(tx, token_hash(&token), &Invitation { email, role, expires_at }, by)?;
        Ok(Link { url: permit.app.config.link(&format!("/console/invitations/{token}")), expires_at })
    });
    invite.await
}

pub async fn revoke_invitation(permit: &Permit<ManageUsers>, email: &str) -> Result<()> {
    let email = user::normal_email(email);
    let revoke = permit.change(move |tx, permit| match links::delete_invitation(tx, &email)? {
        true => permit.audit(tx, "user.revoke_invitation", &email),
        false => Err(Error::new(Code::NotFound, "There is no such invitation. It may have been accepted.")),
    });
    revoke.await
}

pub(super) fn with_typed_email(db: &Db, email: &str) -> Result<User> {
    let unknown = || Error::new(Code::NotFound, "belongs to no user. Check its spelling.").at("email");
    users::with_email(db, &user::normal_email(email))?.map(|(user, _)| user).ok_or_else(unknown)
}

pub(super) async fn hash_new_password(password: &str) -> Result<String> {
    user::check_password(password)?;
    password::hash(password).await
}

/// Spends any invitation of the same email.
pub(super) fn add(tx: &Tx, email: String, role: Role, password_hash: &str) -> Result<User> {
    check_is_free(tx, &email)?;
    links::delete_invitation(tx, &email)?;
    let user = User { id: UserId(tx.clock.uuid()), email, role, created_at: tx.now };
    users::insert(tx, &user, password_hash).map(|()| user)
}

/// How the audit trail names a user.
pub(super) fn label(email: &str, role: Role) -> String {
    format!("{email} ({role})")
}

fn check_is_free(db: &Db, email: &str) -> Result<()> {
    match users::with_email(db, email)? {
        Some(_) => Err(Error::new(Code::Conflict, "has an account already.").at("email")),
        None => Ok(()),
    }
}

/// Called after the change, which the error then undoes.
fn check_an_owner_remains(db: &Db) -> Result<()> {
    if users::any_owner(db)? {
        return Ok(());
    }
    Err(Error::new(Code::Conflict, "This is the last Owner. Make someone else an Owner first."))
}
