-- Conventions
--   `key`  An integer that orders rows and joins tables. AUTOINCREMENT, so a late result or an old
--          cursor can never meet a new row under a reused key.
--   `id`   What the outside world sees: the 16 bytes of a UUIDv7, unless it is text.
--   `_at`  Milliseconds since 1970, UTC.
--   An API version is its date as the integer YYYYMMDD.

CREATE TABLE instance (
  key              INTEGER PRIMARY KEY CHECK (key = 1),
  master_key_check BLOB NOT NULL,              -- A known text, sealed: opens only under the right master key.
  catalog_revision INTEGER NOT NULL DEFAULT 0, -- Counts changes to event_types and api_versions.
  scrubs_wanted    INTEGER NOT NULL DEFAULT 0, -- Counts erasures,
  scrubs_done      INTEGER NOT NULL DEFAULT 0  -- and those after which the file has been scrubbed.
) STRICT;

-- Written and emptied again to learn whether failing storage has recovered.
CREATE TABLE probe (filler BLOB NOT NULL) STRICT;

------------------------------------------------------------------------------------------ Settings

CREATE TABLE tenants (
  key                INTEGER PRIMARY KEY AUTOINCREMENT,
  id                 TEXT UNIQUE,                 -- NULL once deleted, until its rows have been swept away.
  display_name       TEXT,
  external_reference TEXT,
  created_at         INTEGER NOT NULL,
  routing_revision   INTEGER NOT NULL DEFAULT 0,  -- Counts changes to what its endpoints subscribe to.
  pruned_through     INTEGER NOT NULL DEFAULT 0   -- The newest live event that retention removed. Older feed cursors have expired.
) STRICT;

CREATE TABLE profiles (
  key        INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL UNIQUE,
  built_in   INTEGER NOT NULL DEFAULT 0,
  definition TEXT NOT NULL  -- JSON, as the API shows it.
) STRICT;

INSERT INTO profiles (name, built_in, definition) VALUES
  ('hookwell', 1, '{"envelope": "snapshot", "signatureHeaders": ["Hookwell-Signature"], "idHeaders": [],
    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],
    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],
    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}'),
  ('nerova', 1, '{"envelope": "snapshot", "signatureHeaders": ["Nerova-Signature"], "idHeaders": [],
    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],
    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],
    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}'),
  ('neltava', 1, '{"envelope": "compact", "signatureHeaders": ["x-neltava-signature", "x-purpose-signature"],
    "idHeaders": ["x-neltava-id", "x-purpose-id"], "typeHeaders": ["x-neltava-type", "x-purpose-type"],
    "standardHeaderPrefixes": ["webhook"], "retryDelaysSeconds": [30, 60, 120, 240],
    "timeoutSeconds": 10, "onExhausted": "continue", "pauseOnGone": false}'),
  ('standard', 1, '{"envelope": "bare", "signatureHeaders": [], "idHeaders": [],
    "typeHeaders": ["webhook-event-type"], "standardHeaderPrefixes": ["webhook"],
    "retryDelaysSeconds": [5, 300, 1800, 7200, 18000, 36000, 50400, 72000, 86400],
    "timeoutSeconds": 15, "onExhausted": "pause_if_down", "pauseOnGone": true}');

CREATE TABLE endpoints (
  key                        INTEGER PRIMARY KEY AUTOINCREMENT,
  id                         BLOB NOT NULL UNIQUE,
  tenant_key                 INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  profile                    TEXT NOT NULL REFERENCES profiles (name),
  settings                   TEXT NOT NULL,  -- JSON, with every credential masked.
  credentials                BLOB NOT NULL,  -- Sealed JSON: the real URL, header values and secrets. Empty once deleted.
  previous_secret_expires_at INTEGER,
  paused_at                  INTEGER,
  paused_reason              TEXT CHECK (paused_reason IN ('manual', 'retries_exhausted', 'gone')),
  created_at                 INTEGER NOT NULL,
  deleted_at                 INTEGER,        -- The row stays for as long as the ledger refers to it.
  needs_sweep                INTEGER NOT NULL DEFAULT 0,  -- Waiting deliveries must be cancelled, or let out of their order.
  CHECK ((paused_at IS NULL) = (paused_reason IS NULL))
) STRICT;
CREATE INDEX endpoints_by_tenant ON endpoints (tenant_key);
CREATE INDEX endpoints_by_profile ON endpoints (profile);
CREATE INDEX endpoints_to_sweep ON endpoints (key) WHERE needs_sweep;
CREATE INDEX endpoints_deleted ON endpoints (key) WHERE deleted_at IS NOT NULL;

-- What nearly every commit changes about an endpoint, kept apart from the wide row that rarely changes.
CREATE TABLE endpoint_health (
  endpoint_key      INTEGER PRIMARY KEY REFERENCES endpoints ON DELETE CASCADE,
  backlog           INTEGER NOT NULL DEFAULT 0,  -- Deliveries that are pending, blocked or retrying.
  dead_lettered     INTEGER NOT NULL DEFAULT 0,
  expired_unsent    INTEGER NOT NULL DEFAULT 0,
  failures_in_a_row INTEGER NOT NULL DEFAULT 0,
  failing_since     INTEGER,
  last_success_at   INTEGER,
  last_attempt_at   INTEGER,
  last_state        INTEGER,                     -- Of the delivery that was attempted last.
  last_status_code  INTEGER,
  last_cause        TEXT
) STRICT;

CREATE TABLE event_types (
  type        TEXT PRIMARY KEY,
  object_type TEXT,
  description TEXT,
  live        INTEGER NOT NULL,
  schema      TEXT,
  sample      TEXT
) STRICT;

-- Declared or not.
CREATE TABLE published_types (
  type              TEXT PRIMARY KEY,
  last_published_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE api_versions (
  version    INTEGER PRIMARY KEY,
  downgrades TEXT NOT NULL  -- JSON: for each type, the patch that leads to the version before.
) STRICT;
INSERT INTO api_versions VALUES (20260701, '{}');

------------------------------------------------------------------------------------------ The ledger

CREATE TABLE events (
  key              INTEGER PRIMARY KEY AUTOINCREMENT,
  id               BLOB NOT NULL UNIQUE,
  tenant_key       INTEGER NOT NULL REFERENCES tenants,
  type             TEXT NOT NULL,
  accepted_at      INTEGER NOT NULL,
  occurred_at      INTEGER NOT NULL,
  api_version      INTEGER NOT NULL,
  livemode         INTEGER NOT NULL,
  fan_out          INTEGER NOT NULL,  -- The count of deliveries in the publisher's reply.
  routed           INTEGER NOT NULL,  -- Whether it has any delivery, now.
  idempotency_hash BLOB,              -- Of the tenant and the publisher's key.
  fingerprint      BLOB,              -- Of the request that spent that key.
  tags             TEXT,              -- A JSON array.
  data             TEXT NOT NULL      -- Byte for byte as published. Last, so that lists never read past it.
) STRICT;
CREATE INDEX events_by_tenant ON events (tenant_key);
-- With `routed`, listing deliveries by type does not wade through events that nobody subscribed to.
CREATE INDEX events_by_type ON events (tenant_key, type, routed);
CREATE UNIQUE INDEX events_by_idempotency ON events (idempotency_hash) WHERE idempotency_hash IS NOT NULL;

-- `accepted_at` grows with `key`, except at these events, where the wall clock had stepped back.
-- Between them a time is found by bisection, which spares every publish an index.
CREATE TABLE clock_steps (event_key INTEGER PRIMARY KEY) STRICT;

-- Tags are indexed by hash, so that their text exists in one place only when they must be erased.
CREATE TABLE event_tags (
  tag_hash  BLOB NOT NULL,  -- Of the tenant and the tag.
  event_key INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  PRIMARY KEY (tag_hash, event_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX event_tags_by_event ON event_tags (event_key);

-- Also the queue. Its public id is the event's id followed by `id_suffix`, so it needs no index.
CREATE TABLE deliveries (
  event_key     INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  endpoint_key  INTEGER NOT NULL REFERENCES endpoints,
  -- 0 succeeded, 1 pending, 2 blocked behind its order, 3 retrying, 4 dead-lettered, 5 cancelled.
  -- SQLite stores 0 and 1 in no bytes, so the usual change rewrites the row in place, and the
  -- two states are neighbours in `deliveries_by_state`, so it dirties one page there.
  state         INTEGER NOT NULL CHECK (state BETWEEN 0 AND 5),
  attempt_count INTEGER NOT NULL DEFAULT 0,
  cycle         INTEGER NOT NULL DEFAULT 0,  -- Counts redrives.
  cycle_start   INTEGER NOT NULL DEFAULT 0,  -- Attempts that belong to earlier cycles.
  id_suffix     INTEGER NOT NULL,            -- 47 random bits.
  envelope      INTEGER NOT NULL,            -- 0 snapshot, 1 compact, 2 bare.
  api_version   INTEGER,                     -- NULL: the event's.
  created_at    INTEGER,                     -- NULL: when the event was accepted.
  redriven_at   INTEGER,
  retry_at      INTEGER,
  line          INTEGER,                     -- The hash of its ordering key, while it holds a place in that order.
  PRIMARY KEY (event_key, endpoint_key),
  CHECK ((state = 3) = (retry_at IS NOT NULL)),
  CHECK (line IS NULL OR state BETWEEN 1 AND 3),
  CHECK (state <> 2 OR line IS NOT NULL)
) STRICT, WITHOUT ROWID;
-- Serves the lanes' pending rows and, merged across endpoints and states, the ledger's lists.
CREATE INDEX deliveries_by_state ON deliveries (endpoint_key, state, event_key);
CREATE INDEX deliveries_to_retry ON deliveries (endpoint_key, retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX deliveries_in_line ON deliveries (endpoint_key, line, event_key) WHERE line IS NOT NULL;

-- Only downgraded and templated bodies. Every other is made from the event when it is needed.
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;

-- The URL and header layout that attempts share, as JSON with credentials masked.
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
CREATE INDEX request_shapes_by_endpoint ON request_shapes (endpoint_key);

CREATE TABLE attempts (
  event_key          INTEGER NOT NULL,
  endpoint_key       INTEGER NOT NULL,
  number             INTEGER NOT NULL,  -- From 1, across cycles.
  tenant_key         INTEGER NOT NULL,
  at                 INTEGER NOT NULL,  -- Its start. In seconds, the timestamp that was signed.
  redrive            INTEGER NOT NULL,
  shape_key          INTEGER NOT NULL,  -- Shapes go only with their endpoint, which outlives its attempts.
  duration_ms        INTEGER NOT NULL,
  status_code        INTEGER,
  cause              TEXT,
  error              TEXT,
  signatures         BLOB NOT NULL,     -- Raw HMACs.
  response_truncated INTEGER NOT NULL,
  response_body      BLOB,
  PRIMARY KEY (event_key, endpoint_key, number),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX attempts_by_time ON attempts (tenant_key, at);

CREATE TABLE recoveries (
  key            INTEGER PRIMARY KEY AUTOINCREMENT,
  id             BLOB NOT NULL UNIQUE,
  endpoint_key   INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  created_at     INTEGER NOT NULL,
  include_missed INTEGER NOT NULL,
  remaining      TEXT NOT NULL,  -- JSON: the ranges of event keys that are still to be walked. '[]' when done.
  matched        INTEGER NOT NULL,
  queued         INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX recoveries_by_endpoint ON recoveries (endpoint_key);
CREATE INDEX recoveries_running ON recoveries (key) WHERE remaining <> '[]';
CREATE INDEX recoveries_by_age ON recoveries (created_at);

------------------------------------------------------------------------------------------ Roll-ups

-- `hour` counts hours since 1970.
CREATE TABLE hourly_counts (
  tenant_key      INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  hour            INTEGER NOT NULL,
  endpoint_key    INTEGER NOT NULL,
  deliveries      INTEGER NOT NULL DEFAULT 0,
  successes       INTEGER NOT NULL DEFAULT 0,
  failures        INTEGER NOT NULL DEFAULT 0,
  first_attempts  INTEGER NOT NULL DEFAULT 0,
  first_successes INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant_key, hour, endpoint_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE hourly_durations (
  tenant_key  INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  hour        INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,  -- To two significant digits.
  attempts    INTEGER NOT NULL,
  PRIMARY KEY (tenant_key, hour, duration_ms)
) STRICT, WITHOUT ROWID;

------------------------------------------------------------------------------------------ Access

CREATE TABLE api_keys (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  id           BLOB NOT NULL UNIQUE,
  hash         BLOB NOT NULL UNIQUE,  -- SHA-256 is enough: the key is random.
  prefix       TEXT NOT NULL,
  name         TEXT NOT NULL,
  scopes       TEXT NOT NULL,         -- A JSON array.
  tenants      TEXT NOT NULL,         -- A JSON array of ids. Empty grants all.
  created_at   INTEGER NOT NULL,
  expires_at   INTEGER,
  last_used_at INTEGER
) STRICT;

-- Replies to requests that carried an Idempotency-Key, except single publishes, which `events` remembers.
CREATE TABLE replies (
  hash        BLOB PRIMARY KEY,  -- Of the key and whose it is.
  fingerprint BLOB NOT NULL,
  tenant_key  INTEGER REFERENCES tenants ON DELETE CASCADE,
  event_key   INTEGER REFERENCES events ON DELETE CASCADE,  -- A batch's reply lasts as long as its newest event,
  first_key   INTEGER,           -- and passes to an older one, back to this, when that is erased.
  expires_at  INTEGER,
  reply       BLOB NOT NULL,     -- Sealed: it may hold a new secret.
  CHECK ((event_key IS NULL) <> (expires_at IS NULL)),
  CHECK ((event_key IS NULL) = (first_key IS NULL))
) STRICT;
CREATE INDEX replies_by_tenant ON replies (tenant_key);
CREATE INDEX replies_by_event ON replies (event_key) WHERE event_key IS NOT NULL;
CREATE INDEX replies_by_expiry ON replies (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_actor ON audit (actor, at);
CREATE INDEX audit_by_tenant ON audit (tenant_id, at);
CREATE INDEX audit_by_both ON audit (tenant_id, actor, at);

CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;

-- A user's sign-in or, with a tenant, a customer's. That one ends with the user or key that made its portal link.
CREATE TABLE sessions (
  hash       BLOB PRIMARY KEY,
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  admin_key  BLOB,  -- The hash of HOOKWELL_ADMIN_KEY, which has no row, if that was the key.
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  CHECK (user_id IS NOT NULL OR tenant_key IS NOT NULL)
) STRICT;
CREATE INDEX sessions_by_user ON sessions (user_id);
CREATE INDEX sessions_by_api_key ON sessions (api_key_id);
CREATE INDEX sessions_by_tenant ON sessions (tenant_key);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- Single-use links. Each ends with the user or key that made it.
CREATE TABLE links (
  hash       BLOB PRIMARY KEY,
  purpose    TEXT NOT NULL CHECK (purpose IN ('setup', 'invitation', 'portal')),
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  admin_key  BLOB,  -- As in `sessions`.
  email      TEXT UNIQUE,
  role       TEXT,
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL,
  CHECK ((purpose = 'invitation') = (email IS NOT NULL AND role IS NOT NULL)),
  CHECK ((purpose = 'portal') = (tenant_key IS NOT NULL))
) STRICT;
CREATE INDEX links_by_user ON links (user_id);
CREATE INDEX links_by_api_key ON links (api_key_id);
CREATE INDEX links_by_tenant ON links (tenant_key);
CREATE INDEX links_by_expiry ON links (expires_at);
