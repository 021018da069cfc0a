-- `compactions_wanted` counts erasures, and `compactions_done` those after which the file has been rewritten.
ALTER TABLE instance RENAME COLUMN scrubs_wanted TO compactions_wanted;
ALTER TABLE instance RENAME COLUMN scrubs_done TO compactions_done;

-- What the clock said at a recent commit, by which a jump is noticed. NULL before the first.
ALTER TABLE instance ADD COLUMN recorded_at INTEGER;
UPDATE instance SET recorded_at = (
  SELECT max(at) FROM (
    SELECT accepted_at AS at FROM events WHERE key = (SELECT max(key) FROM events)
    UNION ALL SELECT at FROM audit WHERE key = (SELECT max(key) FROM audit)
    UNION ALL SELECT last_attempt_at FROM endpoint_health
  )
);

-- Erasures by tag that take more than one commit. A finished one stays for as long as its reply can be asked for again.
CREATE TABLE erasures (
  key         INTEGER PRIMARY KEY AUTOINCREMENT,
  tenant_key  INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  tag_hash    BLOB,              -- As in `event_tags`. NULL once finished.
  end_key     INTEGER NOT NULL,  -- Events from this one on were published after it began, and stay.
  audit_key   INTEGER NOT NULL,  -- The entry that each commit brings up to date.
  erased      INTEGER NOT NULL,
  finished_at INTEGER,
  CHECK ((tag_hash IS NULL) <> (finished_at IS NULL))
) STRICT;
CREATE INDEX erasures_by_tenant ON erasures (tenant_key);
CREATE INDEX erasures_by_finish ON erasures (finished_at);
