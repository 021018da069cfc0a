//! Writing what a group commit has tallied.

use rusqlite::params;

use super::timeline;
use crate::{
    domain::{error::Result, time::Time},
    store::{Db, database::tally::Tally, settings::catalog},
};

pub fn write(db: &Db, mut tally: Tally, now: Time) -> Result<()> {
    for (endpoint, change) in tally.endpoints {
        if (change.backlog, change.dead_lettered) != (0, 0) {
            db.run(
                "UPDATE endpoint_health SET backlog = backlog + ?2, dead_lettered = dead_lettered + ?3
                     WHERE endpoint_key = ?1",
                params![endpoint, change.backlog, change.dead_lettered],
            )?;
        }
        if change.created > 0 {
            db.run(
                "INSERT INTO hourly_counts (tenant_key, hour, endpoint_key, deliveries)
                     SELECT tenant_key, ?2, key, ?3 FROM endpoints WHERE key = ?1
                     ON CONFLICT DO UPDATE SET deliveries = deliveries + excluded.deliveries",
                params![endpoint, now.hour(), change.created],
            )?;
        }
    }
    tally.published_types.sort_unstable();
    tally.published_types.dedup();
    tally.published_types.iter().try_for_each(|name| catalog::note_published(db, name, now))?;
    tally.first_event.map_or(Ok(()), |first| timeline::note_step_back(db, first, now))
}
