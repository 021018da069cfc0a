-- What the audit trail says beyond its first columns. These are tables of their own because most entries have none of
-- it, and because a new column would have SQLite check every entry.

CREATE TABLE audit_details (
  audit_key      INTEGER PRIMARY KEY REFERENCES audit ON DELETE CASCADE,
  changed_fields TEXT,  -- Of an edit: a JSON array of names, never of values.
  api_key_id     TEXT,  -- Of a key that was made or revoked, as `audit.actor` spells it,
  api_key_name   TEXT   -- and its name, which the entry of its revocation keeps for as long as any of its own last.
) STRICT;
CREATE INDEX audit_details_by_api_key ON audit_details (api_key_id) WHERE api_key_id IS NOT NULL;

-- The tenants that a key was granted when it was made or revoked. `at` is the entry's, so that lists need no sort.
CREATE TABLE audit_grants (
  tenant_id TEXT NOT NULL,
  at        INTEGER NOT NULL,
  audit_key INTEGER NOT NULL REFERENCES audit ON DELETE CASCADE,
  PRIMARY KEY (tenant_id, at, audit_key)
) STRICT, WITHOUT ROWID;
CREATE INDEX audit_grants_by_entry ON audit_grants (audit_key);

-- In the entries so far, a key's creation has the target `ID (NAME)` and its revocation `ID`. An id has 36 characters.
INSERT INTO audit_details (audit_key, api_key_id, api_key_name)
SELECT key, substr(target, 1, 36), CASE action WHEN 'key.create' THEN substr(target, 39, length(target) - 39) END
FROM audit WHERE action IN ('key.create', 'key.revoke');

UPDATE audit_details AS revoked
SET api_key_name = (SELECT max(api_key_name) FROM audit_details WHERE api_key_id = revoked.api_key_id)
WHERE api_key_name IS NULL;

INSERT INTO audit_grants (tenant_id, at, audit_key)
SELECT granted.value, a.at, a.key
FROM api_keys k
JOIN audit_details d ON d.api_key_id = 'key_' || lower(hex(k.id))
JOIN audit a ON a.key = d.audit_key
JOIN json_each(k.tenants) granted;
