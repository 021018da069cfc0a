//! How each portal link's pages look, and where they lead back to.

use rusqlite::params;

use crate::{
    domain::{error::Result, ids::TenantKey, portal::Presentation, time::Time},
    store::{Db, Tx},
};

pub fn insert(tx: &Tx, link_id: &str, tenant: TenantKey, presentation: &Presentation, expires_at: Time) -> Result<()> {
    tx.run(
        "INSERT INTO presentations (link_id, tenant_key, return_url, theme, expires_at) VALUES (?, ?, ?, ?, ?)",
        params![link_id, tenant, presentation.return_url, presentation.theme, expires_at],
    )
    .map(drop)
}

/// A link that asked for nothing has no row.
pub fn get(db: &Db, link_id: &str) -> Result<Presentation> {
    let found = db.optional("SELECT return_url, theme FROM presentations WHERE link_id = ?", [link_id], |row| {
        Ok(Presentation { return_url: row.get("return_url")?, theme: row.get("theme")? })
    });
    found.map(Option::unwrap_or_default)
}
