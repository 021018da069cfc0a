//! The handles that queries take: [`Db`] to read, [`Tx`] to write.

use std::{fmt::Display, ops::Deref};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, types::FromSql};

use super::tally::Tally;
use crate::{
    clock::Clock,
    domain::{
        error::{Code, Error, Result},
        time::Time,
    },
    signals::Effect,
};

pub struct Db<'a>(&'a Connection);

impl<'a> Db<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        Self(connection)
    }

    pub fn connection(&self) -> &'a Connection {
        self.0
    }

    /// Returns how many rows it changed.
    pub(in crate::store) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    /// Returns the new row's key.
    pub(in crate::store) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.0.prepare_cached(sql)?.insert(params)?)
    }

    pub(in crate::store) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<T> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, read)?)
    }

    pub(in crate::store) fn optional<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub(in crate::store) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

/// Reads a row of one column.
pub(in crate::store) fn first<T: FromSql>(row: &Row) -> rusqlite::Result<T> {
    row.get(0)
}

/// Reads a row of two columns.
pub(in crate::store) fn pair<A: FromSql, B: FromSql>(row: &Row) -> rusqlite::Result<(A, B)> {
    row.try_into()
}

/// One change's share of a group commit. If the change fails, its tally and effects go with its rows.
pub struct Tx<'a> {
    db: Db<'a>,
    pub clock: &'a Clock,
    /// The same for the whole group.
    pub now: Time,
    pub(in crate::store) tally: Tally,
    pub(in crate::store) effects: Vec<Effect>,
}

impl<'a> Tx<'a> {
    pub(in crate::store) fn new(connection: &'a Connection, clock: &'a Clock, now: Time) -> Self {
        Self { db: Db(connection), clock, now, tally: Tally::default(), effects: Vec::new() }
    }

    pub fn after_commit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }
}

impl<'a> Deref for Tx<'a> {
    type Target = Db<'a>;

    fn deref(&self) -> &Db<'a> {
        &self.db
    }
}

pub(in crate::store) fn storage_failing(why: impl Display) -> Error {
    Error::new(Code::StorageFailing, format_args!("Storage is failing: {why}. Try again shortly."))
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(
                ErrorCode::DiskFull
                | ErrorCode::SystemIoFailure
                | ErrorCode::CannotOpen
                | ErrorCode::ReadOnly
                | ErrorCode::DatabaseCorrupt
                | ErrorCode::NotADatabase,
            ) => storage_failing(error),
            Some(ErrorCode::DatabaseBusy) => {
                Self::new(Code::Overloaded, "Another process has the database locked. Try again shortly.")
            }
            _ => Self::internal(error),
        }
    }
}
