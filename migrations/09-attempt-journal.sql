-- The order in which attempts were committed, which is not the order of `at`: a slow one is written after many that
-- began later. It is kept only for tenants whose attempts somebody follows, so that no other delivery pays for it.

CREATE TABLE followings (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,  -- In cursors, which therefore cannot reach across a gap.
  tenant_key    INTEGER UNIQUE REFERENCES tenants ON DELETE SET NULL,  -- NULL once ended, until its journal has gone.
  ends_at       INTEGER NOT NULL,
  last_position INTEGER NOT NULL DEFAULT 0
) STRICT;

-- It has no foreign keys, which would slow all pruning. An entry whose attempt has been removed is passed over.
CREATE TABLE attempt_journal (
  following_key INTEGER NOT NULL,
  position      INTEGER NOT NULL,  -- From 1, with no gaps.
  committed_at  INTEGER NOT NULL,
  event_key     INTEGER NOT NULL,
  endpoint_key  INTEGER NOT NULL,
  number        INTEGER NOT NULL,
  PRIMARY KEY (following_key, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX attempt_journal_by_attempt ON attempt_journal (event_key, endpoint_key, number);
