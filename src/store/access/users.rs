//! The console's users.

use rusqlite::{Row, params};

use crate::{
    domain::{
        access::Role,
        error::{Error, Result},
        ids::UserId,
        user::User,
    },
    store::{Db, Tx, database::db::first},
};

pub(in crate::store) fn read(row: &Row) -> rusqlite::Result<User> {
    Ok(User {
        id: row.get("id")?,
        email: row.get("email")?,
        role: row.get("role")?,
        created_at: row.get("created_at")?,
    })
}

pub fn any(db: &Db) -> Result<bool> {
    db.one("SELECT EXISTS (SELECT 1 FROM users)", [], first)
}

pub fn any_owner(db: &Db) -> Result<bool> {
    db.one("SELECT EXISTS (SELECT 1 FROM users WHERE role = 'owner')", [], first)
}

pub fn list(db: &Db) -> Result<Vec<User>> {
    db.all("SELECT * FROM users ORDER BY email", [], read)
}

pub fn find(db: &Db, id: UserId) -> Result<User> {
    db.optional("SELECT * FROM users WHERE id = ?", [id], read)?.ok_or_else(|| Error::not_found("user"))
}

/// The user and the hash of their password.
pub fn with_email(db: &Db, email: &str) -> Result<Option<(User, String)>> {
    db.optional("SELECT * FROM users WHERE email = ?", [email], |row| Ok((read(row)?, row.get("password_hash")?)))
}

pub fn insert(tx: &Tx, user: &User, password_hash: &str) -> Result<()> {
    tx.run(
        "INSERT INTO users (id, email, role, password_hash, created_at) VALUES (?, ?, ?, ?, ?)",
        params![user.id, user.email, user.role, password_hash, user.created_at],
    )
    .map(drop)
}

pub fn set_role(tx: &Tx, id: UserId, role: Role) -> Result<()> {
    tx.run("UPDATE users SET role = ?2 WHERE id = ?1", params![id, role]).map(drop)
}

/// Ends every session and link that the old password may have led to.
pub fn set_password(tx: &Tx, id: UserId, password_hash: &str) -> Result<()> {
    tx.run("UPDATE users SET password_hash = ?2 WHERE id = ?1", params![id, password_hash])?;
    tx.run("DELETE FROM sessions WHERE user_id = ?", [id])?;
    withdraw_sign_in_link(tx, id)?;
    withdraw_links(tx, id)
}

pub fn withdraw_sign_in_link(tx: &Tx, id: UserId) -> Result<()> {
    tx.run("DELETE FROM sign_in_links WHERE user_id = ?", [id]).map(drop)
}

/// Ends the invitations and portal links that they made, and the customers' sessions that those began.
pub fn withdraw_links(tx: &Tx, id: UserId) -> Result<()> {
    tx.run("DELETE FROM sessions WHERE user_id = ? AND tenant_key IS NOT NULL", [id])?;
    tx.run("DELETE FROM links WHERE user_id = ?", [id]).map(drop)
}

/// Takes their sessions with it, and the links that they made.
pub fn delete(tx: &Tx, id: UserId) -> Result<()> {
    tx.run("DELETE FROM users WHERE id = ?", [id]).map(drop)
}
