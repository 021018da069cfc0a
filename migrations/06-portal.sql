-- What customers see in place of Hookwell's own name and looks.
CREATE TABLE branding (
  key          INTEGER PRIMARY KEY CHECK (key = 1),
  name         TEXT,
  accent_color TEXT,
  support_url  TEXT,
  logo_digest  TEXT,
  logo         TEXT,  -- A data URL. Last, so that pages never read past it.
  CHECK ((logo IS NULL) = (logo_digest IS NULL))
) STRICT;
INSERT INTO branding (key) VALUES (1);

-- Whether customers can choose it.
ALTER TABLE profiles ADD COLUMN portal INTEGER NOT NULL DEFAULT 1;

-- Whom a portal link was made for, in its maker's words.
ALTER TABLE links ADD COLUMN actor TEXT;
ALTER TABLE sessions ADD COLUMN actor TEXT;

-- How a portal link's pages look, and where they lead back to. It outlasts the link and its session, for the page that
-- says that they have ended.
CREATE TABLE presentations (
  link_id    TEXT PRIMARY KEY,
  tenant_key INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  return_url TEXT,
  theme      TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX presentations_by_tenant ON presentations (tenant_key);
CREATE INDEX presentations_by_expiry ON presentations (expires_at);

-- The queue of mail to customers. A row stays for a while once it is done with, since the daily limits count it. For
-- the same reason it outlives its endpoint.
CREATE TABLE mails (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  tenant_key   INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  endpoint_key INTEGER NOT NULL,
  address      TEXT NOT NULL,
  notice       TEXT NOT NULL,     -- JSON: what happened, where and when.
  released_at  INTEGER NOT NULL,  -- When the limits let it go.
  due_at       INTEGER,           -- Its next try. NULL once it is sent or given up.
  failures     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX mails_by_tenant ON mails (tenant_key, released_at);
CREATE INDEX mails_by_release ON mails (released_at);
CREATE INDEX mails_due ON mails (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX mails_in_line ON mails (endpoint_key, address) WHERE due_at IS NOT NULL;

-- Who has been written to about a tenant's endpoints.
CREATE TABLE recipients (
  tenant_key INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  address    TEXT NOT NULL,
  token      TEXT NOT NULL UNIQUE,  -- Of the link that stops their mail. Each mail has it, so it is not hashed.
  expires_at INTEGER,               -- NULL: they have stopped it, which is remembered for as long as the tenant is.
  PRIMARY KEY (tenant_key, address)
) STRICT;
CREATE INDEX recipients_by_expiry ON recipients (expires_at);

-- Dead letters that no alert has told of yet.
CREATE TABLE dead_letter_alerts (
  endpoint_key INTEGER PRIMARY KEY REFERENCES endpoints ON DELETE CASCADE,
  untold       INTEGER NOT NULL,
  last_cause   TEXT,
  due_at       INTEGER NOT NULL  -- The soonest that the next alert may be raised.
) STRICT;
CREATE INDEX dead_letter_alerts_due ON dead_letter_alerts (due_at) WHERE untold > 0;
