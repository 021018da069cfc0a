-- When to raise `hookwell.endpoint.certificate_expiring`. A row goes when it has been raised.
CREATE TABLE certificate_warnings (
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  due_at       INTEGER NOT NULL,
  PRIMARY KEY (endpoint_key, due_at)
) STRICT, WITHOUT ROWID;

CREATE INDEX certificate_warnings_by_time ON certificate_warnings (due_at);

-- Attempts that were made before their endpoint's URL was declared a credential, and may still repeat it.
CREATE TABLE maskings (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  due_at       INTEGER NOT NULL,
  since        INTEGER NOT NULL,  -- The attempts that began from this time,
  until        INTEGER NOT NULL   -- and before this one, are still to do.
) STRICT;

CREATE INDEX maskings_by_time ON maskings (due_at);
CREATE INDEX maskings_by_endpoint ON maskings (endpoint_key);
