-- What makes a downgraded or templated body from an event. Immutable, so a delivery that points to one has had its
-- bytes fixed without their having been made.
CREATE TABLE revisions (
    key          INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant_key   INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
    digest       BLOB NOT NULL,     -- Of the definition.
    kept_through INTEGER NOT NULL,  -- No event with a higher key points to it.
    definition   TEXT NOT NULL,     -- JSON.
    UNIQUE (tenant_key, digest)
) STRICT;
CREATE INDEX revisions_by_use ON revisions (kept_through);

-- What a revision made of an event, stored before it is first sent and once for all the deliveries that share it.
-- `bodies` keeps what belongs to one delivery: why it was dead-lettered, or a body that schema 1 made at acceptance.
CREATE TABLE shared_bodies (
    event_key    INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    revision_key INTEGER NOT NULL,
    error        TEXT,
    body         TEXT,
    PRIMARY KEY (event_key, revision_key),
    CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;

-- NULL: the body is the event's own data in its envelope, unless `bodies` has one.
ALTER TABLE deliveries ADD COLUMN revision_key INTEGER;
-- When a person has brought a retry forward, the time that its schedule gave it.
ALTER TABLE deliveries ADD COLUMN scheduled_at INTEGER;
-- Attempts of this cycle that were brought forward, and so used up nothing of its schedule.
ALTER TABLE deliveries ADD COLUMN extra_attempts INTEGER NOT NULL DEFAULT 0;
-- The line that it was in when it was dead-lettered, so that a redrive can go before the rest of that line.
ALTER TABLE deliveries ADD COLUMN former_line INTEGER;

-- Tests that get one attempt although their endpoint is paused.
CREATE TABLE forced_tests (
    endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    event_key    INTEGER NOT NULL,
    PRIMARY KEY (endpoint_key, event_key)
) STRICT, WITHOUT ROWID;

-- The end of a hold that `Retry-After` asked for. It stays until an attempt has probed the receiver.
ALTER TABLE endpoint_health ADD COLUMN held_until INTEGER;
-- Whether pushback had lowered the lane's rate when it last settled.
ALTER TABLE endpoint_health ADD COLUMN slowed INTEGER NOT NULL DEFAULT 0;
-- These two tell an answer that came late from one that still speaks for the endpoint.
ALTER TABLE endpoint_health ADD COLUMN url_changes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE endpoint_health ADD COLUMN holds_ended INTEGER NOT NULL DEFAULT 0;
-- Whether an alert has said that it is failing or paused, and none since that it has recovered.
ALTER TABLE endpoint_health ADD COLUMN alerted INTEGER NOT NULL DEFAULT 0;
UPDATE endpoint_health SET alerted = 1
WHERE failures_in_a_row >= 5 OR endpoint_key IN (SELECT key FROM endpoints WHERE paused_reason <> 'manual');

-- 0 for what a plain resume starts, which only brings retries forward.
ALTER TABLE recoveries ADD COLUMN redrives INTEGER NOT NULL DEFAULT 1;
-- Whether it began during a pause, so that its dead letters can still go before the rest of their lines.
ALTER TABLE recoveries ADD COLUMN rejoins INTEGER NOT NULL DEFAULT 0;
