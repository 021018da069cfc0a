//! The ways in that need no password: an identity provider's subjects, and links from the command line.

use std::collections::HashMap;

use rusqlite::params;

use super::users;
use crate::{
    domain::{
        error::Result,
        ids::UserId,
        sign_on::{Assertion, WaysIn},
        time::Time,
        user::User,
    },
    store::{Db, Tx},
};

pub fn user(db: &Db, Assertion { issuer, subject, .. }: &Assertion) -> Result<Option<User>> {
    let sql = "SELECT users.* FROM sign_on_subjects JOIN users ON id = user_id WHERE issuer = ? AND subject = ?";
    db.optional(sql, [issuer, subject], users::read)
}

/// False if the issuer knows the user as another subject.
pub fn link(tx: &Tx, user: UserId, Assertion { issuer, subject, .. }: &Assertion) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO sign_on_subjects (issuer, subject, user_id) VALUES (?, ?, ?)";
    Ok(tx.run(sql, params![issuer, subject, user])? > 0)
}

/// Ends the sessions that those subjects may have begun. False if there were no subjects.
pub fn unlink(tx: &Tx, user: UserId) -> Result<bool> {
    tx.run("DELETE FROM sessions WHERE user_id = ? AND without_password", [user])?;
    Ok(tx.run("DELETE FROM sign_on_subjects WHERE user_id = ?", [user])? > 0)
}

pub fn ways_in(db: &Db, issuer: Option<&str>) -> Result<HashMap<UserId, WaysIn>> {
    let rows = db.all(
        "SELECT id, password_hash <> '', EXISTS (SELECT 1 FROM sign_on_subjects WHERE user_id = id AND issuer = ?)
         FROM users",
        [issuer],
        |row| Ok((row.get(0)?, WaysIn { has_password: row.get(1)?, has_signed_on: row.get(2)? })),
    )?;
    Ok(rows.into_iter().collect())
}

pub fn insert_session(tx: &Tx, hash: [u8; 32], user: UserId, expires_at: Time) -> Result<()> {
    let sql = "INSERT INTO sessions (hash, user_id, read_only, without_password, expires_at) VALUES (?, ?, 0, 1, ?)";
    tx.run(sql, params![hash, user, expires_at]).map(drop)
}

pub fn began_without_password(db: &Db, session: [u8; 32]) -> Result<bool> {
    Ok(db.optional("SELECT 1 FROM sessions WHERE hash = ? AND without_password", [session], |_| Ok(()))?.is_some())
}

/// Replaces the user's earlier link.
pub fn put_link(tx: &Tx, user: UserId, hash: [u8; 32], expires_at: Time) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO sign_in_links (user_id, hash, expires_at) VALUES (?, ?, ?)";
    tx.run(sql, params![user, hash, expires_at]).map(drop)
}

pub fn user_of_link(db: &Db, hash: [u8; 32], now: Time) -> Result<Option<User>> {
    let sql = "SELECT users.* FROM sign_in_links JOIN users ON id = user_id WHERE hash = ? AND expires_at > ?";
    db.optional(sql, params![hash, now], users::read)
}
