//! The links and customers' sessions that stand on a user or an API key.

use rusqlite::params;

use crate::{
    domain::{
        error::Result,
        ids::{ApiKeyId, UserId},
        loan::Loans,
        time::Time,
    },
    store::{Db, database::db::first},
};

pub fn of_user(db: &Db, id: UserId, now: Time) -> Result<Loans> {
    of(db, Some(id), None, now)
}

pub fn of_key(db: &Db, id: ApiKeyId, now: Time) -> Result<Loans> {
    of(db, None, Some(id), now)
}

fn of(db: &Db, user: Option<UserId>, api_key: Option<ApiKeyId>, now: Time) -> Result<Loans> {
    let all = |sql| db.all(sql, params![user, api_key, now], first);
    Ok(Loans {
        invitations: all("SELECT email FROM links
             WHERE (user_id = ?1 OR api_key_id = ?2) AND purpose = 'invitation' AND +expires_at > ?3")?,
        portal_links: all("SELECT t.id FROM links l CROSS JOIN tenants t ON t.key = l.tenant_key
             WHERE (user_id = ?1 OR api_key_id = ?2) AND +expires_at > ?3")?,
        portal_sessions: all("SELECT t.id FROM sessions s CROSS JOIN tenants t ON t.key = s.tenant_key
             WHERE (user_id = ?1 OR api_key_id = ?2) AND +expires_at > ?3")?,
    })
}
