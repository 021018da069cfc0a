-- What callers name and note for themselves. An endpoint's uid, metadata and channels are among its `settings`.

-- No tenant's uid is another's id. Only the writer can see to that.
ALTER TABLE tenants ADD COLUMN uid TEXT;
CREATE UNIQUE INDEX tenants_by_uid ON tenants (uid) WHERE uid IS NOT NULL;
ALTER TABLE tenants ADD COLUMN metadata TEXT;  -- A JSON object, or NULL.
-- For those of its endpoints that have none of their own.
ALTER TABLE tenants ADD COLUMN rate_limit_per_second REAL;
-- Here and below, NULL until the row is first edited.
ALTER TABLE tenants ADD COLUMN updated_at INTEGER;

ALTER TABLE endpoints ADD COLUMN updated_at INTEGER;
-- Whether its pause gives new events no delivery, rather than holding them.
ALTER TABLE endpoints ADD COLUMN skipping INTEGER NOT NULL DEFAULT 0;
-- Whether it was made for clients that read its secret and its headers back.
ALTER TABLE endpoints ADD COLUMN readable INTEGER NOT NULL DEFAULT 0;
-- Its id at the sender that it was imported from.
ALTER TABLE endpoints ADD COLUMN imported_id TEXT;

ALTER TABLE event_types ADD COLUMN deprecated INTEGER NOT NULL DEFAULT 0;
ALTER TABLE event_types ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE event_types ADD COLUMN enforce_schema INTEGER NOT NULL DEFAULT 1;
ALTER TABLE event_types ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE event_types ADD COLUMN updated_at INTEGER;
-- JSON: what Svix's clients say of a type and expect back, and Hookwell does not act on.
ALTER TABLE event_types ADD COLUMN annotations TEXT;
-- Nothing recorded when a type was declared, so the folder's last commit stands in.
UPDATE event_types SET created_at = coalesce((SELECT recorded_at FROM instance), 0);

-- Set by a command that has changed what a server keeps in memory, and cleared by the server that takes note.
ALTER TABLE instance ADD COLUMN changed_by_command INTEGER NOT NULL DEFAULT 0;

-- The name has a dot, which no stored profile's can.
INSERT INTO profiles (name, built_in, definition) VALUES
  ('svix.v1', 1, '{"envelope": "bare", "signatureHeaders": [], "idHeaders": [],
    "typeHeaders": [], "standardHeaderPrefixes": ["svix", "webhook"],
    "retryDelaysSeconds": [5, 300, 1800, 7200, 18000, 36000, 36000],
    "timeoutSeconds": 30, "onExhausted": "pause_if_down", "pauseOnGone": false}');

-- `events` gains no column, since every row would pay for it. For an event that has channels or an external id, or has
-- been expunged, `tags` holds a JSON object in place of the array, and `event_tags` indexes those names as well.
