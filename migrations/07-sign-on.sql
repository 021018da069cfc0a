-- Single sign-on. A user who has no password has an empty `password_hash`.

-- How an identity provider knows a user. After the first sign-on this counts, and the email no longer does.
CREATE TABLE sign_on_subjects (
  issuer  TEXT NOT NULL,
  subject TEXT NOT NULL,
  user_id BLOB NOT NULL REFERENCES users (id) ON DELETE CASCADE,
  PRIMARY KEY (issuer, subject),
  UNIQUE (user_id, issuer)
) STRICT;

-- From `hookwell user sign-in-link`. A user has one at a time, so those that expire need no pruning.
CREATE TABLE sign_in_links (
  user_id    BLOB PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
  hash       BLOB NOT NULL UNIQUE,
  expires_at INTEGER NOT NULL
) STRICT;

-- Of users' sessions, only these count while passwords are turned off.
ALTER TABLE sessions ADD COLUMN without_password INTEGER NOT NULL DEFAULT 0;
