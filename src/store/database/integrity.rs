//! Checking a database, and copying one that is in use.

use std::{fs::File, os::unix::fs::OpenOptionsExt, path::Path};

use anyhow::{Context, bail, ensure};
use rusqlite::Connection;

use super::{
    db::{first, pair},
    pages,
};
use crate::{
    crypto::seal::MasterKey,
    domain::delivery::State,
    store::{Db, settings::endpoints},
};

pub(in crate::store) const DAMAGED: &str = "the database is damaged. Keep a copy of the folder, and restore a backup";

/// Up to this size, start-up reads every page.
const SMALL_DATABASE_PAGES: u64 = 4096;

/// The check at start-up, which must not grow with the ledger: a large database has only its settings and
/// both ends of its events read.
pub(in crate::store) fn glance(connection: &Connection) -> anyhow::Result<()> {
    let db = Db::new(connection);
    let check = || {
        if pages::count(&db)?.1 <= SMALL_DATABASE_PAGES {
            return expect_ok(&db, "PRAGMA quick_check(3)");
        }
        db.one("SELECT (SELECT min(key) FROM events), (SELECT max(key) FROM events)", [], |_| Ok(()))?;
        let settings = ["tenants", "profiles", "endpoints", "api_keys", "users"];
        settings.iter().try_for_each(|table| expect_ok(&db, &format!("PRAGMA quick_check({table})")))
    };
    check().context(DAMAGED)
}

fn expect_ok(db: &Db, pragma: &str) -> anyhow::Result<()> {
    let findings: Vec<String> = db.all(pragma, [], first)?;
    ensure!(findings == ["ok"], "{}", findings.join("; "));
    Ok(())
}

#[derive(Debug)]
pub struct Verified {
    pub events: u64,
    pub endpoints: u64,
}

/// Reads everything, on one snapshot: pages, references, counters and sealed credentials.
pub fn verify(connection: &Connection, master_key: &MasterKey) -> anyhow::Result<Verified> {
    let snapshot = connection.unchecked_transaction()?;
    let db = Db::new(&snapshot);
    expect_ok(&db, "PRAGMA integrity_check(10)").context(DAMAGED)?;
    if let Some(table) = db.optional("PRAGMA foreign_key_check", [], first::<String>)? {
        bail!("{DAMAGED}: a row of {table} refers to one that is missing");
    }
    let keys = db.all("SELECT key FROM endpoints", [], first)?;
    let mut endpoints = 0;
    for key in keys {
        let endpoint = endpoints::get(&db, key)?.context(DAMAGED)?;
        let rows: Vec<(State, u64)> =
            db.all("SELECT state, count(*) FROM deliveries WHERE endpoint_key = ? GROUP BY state", [key], pair)?;
        let count = |states: &[State]| rows.iter().filter(|(state, _)| states.contains(state)).map(|row| row.1).sum();
        ensure!(
            (endpoint.health.backlog, endpoint.health.dead_lettered)
                == (count(&State::UNFINISHED), count(&[State::DeadLettered])),
            "the counters of endpoint {} do not match its deliveries",
            endpoint.id
        );
        if !endpoint.deleted {
            let credentials = master_key.open_credentials(&endpoint);
            credentials.with_context(|| format!("the master key does not open endpoint {}", endpoint.id))?;
            endpoints += 1;
        }
    }
    Ok(Verified { events: db.one("SELECT count(*) FROM events", [], first)?, endpoints })
}

/// Writes one snapshot to a private file, and syncs it. SQLite's stepped backup would restart on every write.
pub fn copy(connection: &Connection, target: &Path) -> anyhow::Result<()> {
    let file = File::options().write(true).create(true).truncate(true).mode(0o600).open(target)?;
    let target = std::path::absolute(target)?;
    connection.execute("VACUUM INTO ?", [target.to_str().context("the path is not UTF-8")?])?;
    Ok(file.sync_all()?)
}

impl std::fmt::Display for Verified {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plural = |count: u64| if count == 1 { "" } else { "s" };
        let Self { events, endpoints } = *self;
        write!(f, "{events} event{}, {endpoints} endpoint{}", plural(events), plural(endpoints))
    }
}
