//! The schema's version, and bringing a database up to it.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

use super::{connection, db::first, integrity};

/// A released migration is never edited. Add the next one to the end.
pub const MIGRATIONS: &[&str] = &[
    include_str!("../../../migrations/01-schema.sql"),
    include_str!("../../../migrations/02-engine.sql"),
    include_str!("../../../migrations/03-upkeep.sql"),
    include_str!("../../../migrations/04-audit-details.sql"),
    include_str!("../../../migrations/05-names.sql"),
    include_str!("../../../migrations/06-portal.sql"),
    include_str!("../../../migrations/07-sign-on.sql"),
    include_str!("../../../migrations/08-reach.sql"),
    include_str!("../../../migrations/09-attempt-journal.sql"),
];

/// How many migrations a database has had: 0 for an empty file.
pub(in crate::store) fn version(connection: &Connection, known: usize) -> anyhow::Result<usize> {
    let version: usize = connection.pragma_query_value(None, "user_version", first).context(integrity::DAMAGED)?;
    let tables: Vec<String> = crate::store::Db::new(connection)
        .all("SELECT name FROM sqlite_schema WHERE type = 'table'", [], first)
        .context(integrity::DAMAGED)?;
    if version > known {
        bail!(
            "the database was written by a newer release of Hookwell (schema {version}; this one knows {known}). \
             Run that release, or restore a backup from before the upgrade"
        );
    }
    let is_ours = if version == 0 { tables.is_empty() } else { tables.iter().any(|name| name == "instance") };
    ensure!(is_ours, "hookwell.db is some other program's database. Give --data another folder");
    Ok(version)
}

/// Applies what is missing in one transaction, after copying the database to `hookwell.db.before-schema-N`.
pub fn migrate(database: &Path, migrations: &[&str]) -> anyhow::Result<()> {
    let mut connection = connection::open_writer(database)?;
    let (from, to) = (version(&connection, migrations.len())?, migrations.len());
    if (1..to).contains(&from) {
        let copy = database.with_added_extension(format!("before-schema-{to}"));
        integrity::copy(&connection, &copy).context("cannot back the database up before migrating it")?;
        tracing::info!(from, to, backup = %copy.display(), "migrating the database");
    }
    // With foreign keys on, rebuilding a table would cascade to its children. They are checked instead, which reads
    // every table, and so is done only once, at the end.
    connection.pragma_update(None, "foreign_keys", false)?;
    let mut steps: Vec<_> = migrations.iter().map(|sql| M::up(sql)).collect();
    let last = steps.pop().map(M::foreign_key_check);
    steps.extend(last);
    Migrations::new(steps).to_latest(&mut connection).map_err(|error| {
        let may_be_kept = matches!(&error, rusqlite_migration::Error::RusqliteError { err, .. }
            if err.sqlite_error_code() == Some(ErrorCode::SystemIoFailure));
        anyhow::Error::new(error).context(if may_be_kept {
            "cannot migrate the database. It is either as it was or wholly migrated, so start again once the disk works"
        } else {
            "cannot migrate the database. It is unchanged"
        })
    })
}
