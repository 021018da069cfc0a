//! The branding, which is one row.

use rusqlite::{Row, params};

use crate::{
    crypto::digest::short_hash,
    domain::{
        branding::{Brand, Branding},
        error::Result,
    },
    store::{Db, Tx},
};

pub fn get(db: &Db) -> Result<Branding> {
    db.one("SELECT name, logo, accent_color, support_url FROM branding WHERE key = 1", [], |row: &Row| {
        let (name, logo, accent_color, support_url) = row.try_into()?;
        Ok(Branding { name, logo, accent_color, support_url })
    })
}

pub fn brand(db: &Db) -> Result<Brand> {
    db.one("SELECT name, logo_digest, accent_color, support_url FROM branding WHERE key = 1", [], |row: &Row| {
        let (name, logo_digest, accent_color, support_url) = row.try_into()?;
        Ok(Brand { name, logo_digest, accent_color, support_url })
    })
}

pub fn put(tx: &Tx, Branding { name, logo, accent_color, support_url }: &Branding) -> Result<()> {
    let logo_digest = logo.as_ref().map(|logo| hex::encode(short_hash([logo.as_bytes()])));
    tx.run(
        "UPDATE branding SET name = ?, logo = ?, logo_digest = ?, accent_color = ?, support_url = ? WHERE key = 1",
        params![name, logo, logo_digest, accent_color, support_url],
    )
    .map(drop)
}
