//! Event types with their times and their annotations, listed by name.

use rusqlite::{Row, params};

use super::catalog;
use crate::{
    domain::{
        error::Result,
        svix::event_type::{AnnotatedType, Annotations},
    },
    store::{
        Db, Tx,
        database::columns::{Json, optional_json},
    },
};

fn read(row: &Row) -> rusqlite::Result<AnnotatedType> {
    let created_at = row.get("created_at")?;
    Ok(AnnotatedType {
        entry: catalog::read(row)?,
        annotations: optional_json(row, "annotations")?.unwrap_or_default(),
        created_at,
        updated_at: row.get::<_, Option<_>>("updated_at")?.unwrap_or(created_at),
    })
}

pub fn get(db: &Db, name: &str) -> Result<Option<AnnotatedType>> {
    db.optional("SELECT * FROM event_types WHERE type = ?", [name], read)
}

pub struct NameRange {
    /// The name that the list starts after, in its own direction.
    pub beyond: Option<String>,
    pub is_ascending: bool,
    pub includes_archived: bool,
    pub limit: usize,
}

pub fn list(db: &Db, range: &NameRange) -> Result<Vec<AnnotatedType>> {
    let sql = match range.is_ascending {
        true => {
            "SELECT * FROM event_types WHERE (?1 IS NULL OR type > ?1) AND (?2 OR NOT archived) ORDER BY type LIMIT ?3"
        }
        false => {
            "SELECT * FROM event_types WHERE (?1 IS NULL OR type < ?1) AND (?2 OR NOT archived) ORDER BY type DESC LIMIT ?3"
        }
    };
    db.all(sql, params![range.beyond, range.includes_archived, range.limit], read)
}

pub fn annotate(tx: &Tx, name: &str, annotations: &Annotations) -> Result<()> {
    tx.run("UPDATE event_types SET annotations = ?2 WHERE type = ?1", params![name, Json(annotations)]).map(drop)
}
