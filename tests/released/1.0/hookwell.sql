PRAGMA auto_vacuum=INCREMENTAL;
PRAGMA user_version=1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (
  key              INTEGER PRIMARY KEY CHECK (key = 1),
  master_key_check BLOB NOT NULL,              -- A known text, sealed: opens only under the right master key.
  catalog_revision INTEGER NOT NULL DEFAULT 0, -- Counts changes to event_types and api_versions.
  scrubs_wanted    INTEGER NOT NULL DEFAULT 0, -- Counts erasures,
  scrubs_done      INTEGER NOT NULL DEFAULT 0  -- and those after which the file has been scrubbed.
) STRICT;
INSERT INTO instance VALUES(1,X'b0d58a9723ff5d3e9fd235af40d5302c99e0a991a4a8d029da0f7f16c41733029a6fa1b064b67b96936e3ec8df564e4ab85a',3,0,0);
CREATE TABLE probe (filler BLOB NOT NULL) STRICT;
CREATE TABLE tenants (
  key                INTEGER PRIMARY KEY AUTOINCREMENT,
  id                 TEXT UNIQUE,                 -- NULL once deleted, until its rows have been swept away.
  display_name       TEXT,
  external_reference TEXT,
  created_at         INTEGER NOT NULL,
  routing_revision   INTEGER NOT NULL DEFAULT 0,  -- Counts changes to what its endpoints subscribe to.
  pruned_through     INTEGER NOT NULL DEFAULT 0   -- The newest live event that retention removed. Older feed cursors have expired.
) STRICT;
INSERT INTO tenants VALUES(1,'hookwell',NULL,NULL,1782907200000,0,0);
INSERT INTO tenants VALUES(2,'default',NULL,NULL,1782907200000,1,0);
INSERT INTO tenants VALUES(3,'acme','Acme','c-1',1782907200000,6,0);
CREATE TABLE profiles (
  key        INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL UNIQUE,
  built_in   INTEGER NOT NULL DEFAULT 0,
  definition TEXT NOT NULL  -- JSON, as the API shows it.
) STRICT;
INSERT INTO profiles VALUES(1,'hookwell',1,replace('{"envelope": "snapshot", "signatureHeaders": ["Hookwell-Signature"], "idHeaders": [],\n    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],\n    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}','\n',char(10)));
INSERT INTO profiles VALUES(2,'nerova',1,replace('{"envelope": "snapshot", "signatureHeaders": ["Nerova-Signature"], "idHeaders": [],\n    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],\n    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}','\n',char(10)));
INSERT INTO profiles VALUES(3,'neltava',1,replace('{"envelope": "compact", "signatureHeaders": ["x-neltava-signature", "x-purpose-signature"],\n    "idHeaders": ["x-neltava-id", "x-purpose-id"], "typeHeaders": ["x-neltava-type", "x-purpose-type"],\n    "standardHeaderPrefixes": ["webhook"], "retryDelaysSeconds": [30, 60, 120, 240],\n    "timeoutSeconds": 10, "onExhausted": "continue", "pauseOnGone": false}','\n',char(10)));
INSERT INTO profiles VALUES(4,'standard',1,replace('{"envelope": "bare", "signatureHeaders": [], "idHeaders": [],\n    "typeHeaders": ["webhook-event-type"], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [5, 300, 1800, 7200, 18000, 36000, 50400, 72000, 86400],\n    "timeoutSeconds": 15, "onExhausted": "pause_if_down", "pauseOnGone": true}','\n',char(10)));
INSERT INTO profiles VALUES(5,'acme',0,'{"envelope":"compact","signatureHeaders":["Acme-Signature"],"idHeaders":[],"typeHeaders":[],"standardHeaderPrefixes":["webhook"],"retryDelaysSeconds":[60],"timeoutSeconds":10,"onExhausted":"pause","pauseOnGone":false}');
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
INSERT INTO endpoints VALUES(1,X'019f1d8ce20076eea7f3ad54de552616',3,'hookwell','{"url":"http://***@127.0.0.1:39161/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}"}',X'6def58b2fa8986bcd9ddcf05d2995522cf71ec14bca090162413cfc497408463f0b25c8a10b36dc7e45146dfef8100b169d5a076d329507c465b459bcbd175125f42984c82b4ea8a8128fb490c34661547ab9a4817a3ca789ff3c957036f947254badc411e2c7a78f57a9e2c8d54dc261d54ceeb33edea09c89c551caad9033bfb29fb0ec608de3d3673deca2e3ddbd29d46105036e19844fa793f56bbbc77bfbbff515f51a759b72e318a3a9d98fdbc5962905e7113b45f1ae174ebc44da8fbc90aa258116e596ec3b07422bcb010ccc67759ef774ce29dae4f76f2e08542585d3c4d2a575db5',1782993602000,1782907202000,'manual',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(2,X'019f1d8ce20076eea7f3ad55a1b74daa',3,'acme','{"url":"http://127.0.0.1:49223/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null}',X'b383c0c4a70fc2c8776ca0371dfdd4fde1468b448be3112896864ec04ea3129f71ad6ac0e98dcf5b679a83eedd6daaed720c7b757ebf20cf87965303cf092896b8862482964979fdb8ef845185c7b0ba8e4effd0fd616c6959b4388097c9c70383be18c138f94a2ce08a39da9866ebfb97b78dc55961ddfa744e51cece9e30c19705aa3226bd15bcc22f3a01fe78b4172480418c5d4cd27cc1a215dbdc7ffd1470f831',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(3,X'019f1d8ce20076eea7f3ad56ea3b8af0',3,'nerova','{"url":"http://127.0.0.1:49223/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'5fd34cb61222213000b26fbe9f49417c4d7526c309ffa6ed173a2b53c2581e0ba45f970aa7738705c660686db0706e4837be791dfa159d3fa45040b4d108c38f99bcf756bc2bc239f5af4592877cfa467622fcde13cad4dd7894a28051614bfcf9132d88ad030cb2b3754dce64d50dc8f31e2bf1cb98305d8faba8ed3200a247258f190dabb5051486851112f5e27ba17ec94bd8afec046e89',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(4,X'019f1d8ce20076eea7f3ad573a6bf73e',3,'standard','{"url":"http://127.0.0.1:49223/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0);
INSERT INTO endpoints VALUES(5,X'019f1d8ce20076eea7f3ad58e03a3e73',3,'hookwell','{"url":"http://127.0.0.1:39161/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}"}',X'7e885382cd9891fb525a50897b7a47ad229816b00eb4412aeb700be16d4e84c33e4d5a875ac0b8c9a45dbb85316fff7d8683c17a0991c9eed7dd1f2056807b58aaa969465661e63e304d10e3495265acb7797dba03309136e1855a36d4cac729fb5ffa8acafd43cf2172f28fb92b41c500cd537880c850e3d353c74ab073773dc91705f21db633fb72fe32f0399333ae7dd3b76c4bc362b5cfc3ab2f6782ab14a2283f',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(6,X'019f1d8ce20076eea7f3ad598e971ad6',2,'neltava','{"url":"http://127.0.0.1:49223/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'9931da5570155a240a868345300bd8bd9e3b853d3550f3a8bd55c8592230c6d9ab0b99b3ced3d661db411e94c3b66518fc61d3c0df69aed8172fef39a173c9f9893d13c611dfe0a0299c287750f2c236f16ff7433f28e1943bda245488b85fd7c520af88f435a3cd17f048cf661677e6491bf7906ce180df578e88614f3bcb862691ba56d1a39c5b9e345ea9279e44edd2e7d5dbd9aea77e5733f08cd0765b9a182e5b',NULL,NULL,NULL,1782907200000,NULL,0);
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
INSERT INTO endpoint_health VALUES(1,1,0,0,0,NULL,1782907202000,1782907202000,0,200,NULL);
INSERT INTO endpoint_health VALUES(2,2,0,0,1,1782907200000,NULL,1782907200000,3,503,'http_status');
INSERT INTO endpoint_health VALUES(3,2,0,0,1,1782907200000,NULL,1782907200000,4,503,'http_status');
INSERT INTO endpoint_health VALUES(4,0,0,0,1,1782907200000,NULL,1782907200000,3,503,'http_status');
INSERT INTO endpoint_health VALUES(5,0,1,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO endpoint_health VALUES(6,0,1,0,1,1782907212000,NULL,1782907212000,4,503,'http_status');
CREATE TABLE event_types (
  type        TEXT PRIMARY KEY,
  object_type TEXT,
  description TEXT,
  live        INTEGER NOT NULL,
  schema      TEXT,
  sample      TEXT
) STRICT;
INSERT INTO event_types VALUES('order.paid','order','Paid.',1,'{"type":"object"}','{}');
INSERT INTO event_types VALUES('order.shipped',NULL,NULL,0,NULL,NULL);
CREATE TABLE published_types (
  type              TEXT PRIMARY KEY,
  last_published_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO published_types VALUES('order.noted',1782907212000);
INSERT INTO published_types VALUES('order.paid',1782907200000);
CREATE TABLE api_versions (
  version    INTEGER PRIMARY KEY,
  downgrades TEXT NOT NULL  -- JSON: for each type, the patch that leads to the version before.
) STRICT;
INSERT INTO api_versions VALUES(20260701,'{}');
INSERT INTO api_versions VALUES(20270115,'{"order.paid":[{"op":"move","from":"/total_minor","path":"/total"}]}');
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
INSERT INTO events VALUES(1,X'019f1d8ce20076eea7f3ad5acbb253fc',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce20076eea7f3ad5b45744130',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce20076eea7f3ad56ea3b8af0 (127.0.0.1) of tenant acme was paused because a delivery used up its retries.","tenantId":"acme","endpointId":"wh_019f1d8ce20076eea7f3ad56ea3b8af0","cause":"http_status","consoleUrl":"http://127.0.0.1:45807/console/t/acme/endpoints/wh_019f1d8ce20076eea7f3ad56ea3b8af0"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d0724080f45bc5810058e3',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d0724080f45bc626dc4a6f',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e0775db3d6068448c67cf7',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
CREATE TABLE clock_steps (event_key INTEGER PRIMARY KEY) STRICT;
INSERT INTO clock_steps VALUES(4);
CREATE TABLE event_tags (
  tag_hash  BLOB NOT NULL,  -- Of the tenant and the tag.
  event_key INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  PRIMARY KEY (tag_hash, event_key)
) STRICT, WITHOUT ROWID;
INSERT INTO event_tags VALUES(X'e602163af5750f52776e96f3fdfef36a',1);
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
INSERT INTO deliveries VALUES(1,1,0,2,1,1,89610601774030,0,NULL,NULL,1782907201000,NULL,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,117384352571978,1,20260701,NULL,NULL,1782907260000,2105461231656121239);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,109166225176951,0,NULL,NULL,1782907212000,NULL,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,113262171816014,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,95517487104555,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,84352239722955,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,111419420831549,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,58600238210764,1,20260701,NULL,NULL,NULL,2105461231656121239);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,97676310734958,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(5,6,4,1,0,0,76982845744411,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce20076eea7f3ad5acbb253fc"}');
INSERT INTO bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce20076eea7f3ad5acbb253fc","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d0724080f45bc5810058e3"}');
INSERT INTO bodies VALUES(4,1,NULL,'{"text": "evt_019f1d8ce9d0724080f45bc626dc4a6f"}');
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,4,'{"url":"http://127.0.0.1:49223/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(2,2,'{"url":"http://127.0.0.1:49223/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(3,1,'{"url":"http://***@127.0.0.1:39161/***","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(4,3,'{"url":"http://127.0.0.1:49223/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:49223/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]]}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,3,2,200,NULL,NULL,X'77fc9df4918b568003c5ee5ff9ae529dcd0a3d1290c1cae7c0ce2fcbb5f1b5d51d74c70e9f37a20f22c62a9890b1ccbaa4fefefdf3bbb52b797c4fd375cdbff2',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,3,1,200,NULL,NULL,X'412200f5d00d1622f1fa46a7a010e5537beef1616eda45f1a0a37ba6397e1b7664f50f1dd4dd7c7e8682ac236920397fd53b036906248ff51d6874dfc4e427ce',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,2,2,503,'http_status','HTTP 503',X'3e54204a460634b183455542217ad59df639c7b38fb2edb321316a30c0e23f06d7f523fe5b5c6c0c7e8b54f34eea60e97d09090aac0190242553198d7ed4745b',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,4,2,503,'http_status','HTTP 503',X'98e5bee83d2f95df8e00ead3afa40d2ab99d2f5c2d7577c1b53d877038ae6edd100ad693bf887d7208dbfcf112f7960177943f5ff460b02bb2e3f1c793319457',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,1,1,503,'http_status','HTTP 503',X'a2d40b97a98f730043b8cbf0ea76b9c3ef9b7c68e0f58294cf92728f232e8c1c',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,3,1,200,NULL,NULL,X'8fccfc7410e0cf2d6ccdf56656905d884e62f39d0d082ca8c0089902c361dbb207b416317aa496679b2ac228dfa2bb7e6150a9f4123e462c6f40abbd9e30362b',0,X'');
INSERT INTO attempts VALUES(5,6,1,2,1782907212000,0,5,0,503,'http_status','HTTP 503',X'd9123f51d5aa205a6baed01265e6577e48dc81fbf114458f748474b89f80f6ce7c26a52f2c01ad74b2ccc8803404aea5aa1f1bcc4cab1f5746435f209f3247c0',0,X'4261636b20736f6f6e');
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
INSERT INTO recoveries VALUES(1,X'019f1d8d10e0775db3d60683ff783b6b',3,1782907212000,0,'[]',1,1);
INSERT INTO recoveries VALUES(2,X'019f1d8d10e0775db3d606892587696d',6,1782907212000,0,'[{"start":0,"end":6}]',1,0);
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
INSERT INTO hourly_counts VALUES(2,495252,6,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495251,1,1,0,0,0,0);
INSERT INTO hourly_counts VALUES(3,495251,2,1,0,0,0,0);
INSERT INTO hourly_counts VALUES(3,495251,3,1,0,0,0,0);
INSERT INTO hourly_counts VALUES(3,495252,1,2,3,0,2,2);
INSERT INTO hourly_counts VALUES(3,495252,2,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,3,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,4,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,5,1,0,0,0,0);
CREATE TABLE hourly_durations (
  tenant_key  INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  hour        INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,  -- To two significant digits.
  attempts    INTEGER NOT NULL,
  PRIMARY KEY (tenant_key, hour, duration_ms)
) STRICT, WITHOUT ROWID;
INSERT INTO hourly_durations VALUES(2,495252,0,1);
INSERT INTO hourly_durations VALUES(3,495252,1,3);
INSERT INTO hourly_durations VALUES(3,495252,2,3);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce20076eea7f3ad53f4d28836',X'7e28ef45fc5f2a45248b784f25917ef0996458b5f620732a60a24f3a64d5414a','hwk_76b5a0ff','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e0775db3d6068532bb9830',X'088faca545b057df978f2cec399b40e797c77422b3e4718e6ba2143283cea09c','hwk_8978c404','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
CREATE TABLE replies (
  hash        BLOB PRIMARY KEY,  -- Of the key and whose it is.
  fingerprint BLOB NOT NULL,
  tenant_key  INTEGER REFERENCES tenants ON DELETE CASCADE,
  event_key   INTEGER REFERENCES events ON DELETE CASCADE,  -- A batch's reply lasts as long as its last event.
  expires_at  INTEGER,
  reply       BLOB NOT NULL,     -- Sealed: it may hold a new secret.
  CHECK ((event_key IS NULL) <> (expires_at IS NULL))
) STRICT;
INSERT INTO replies VALUES(X'ce08bcdd81b822bcd84a3108c3db3c4f',X'da6c43c211cbe7b8a9b0ffc2ab15ffea',3,NULL,1782993600000,X'49374ec3c13ea17944acef7188fcac7ff215d4053c59db0650c818555726fe7d58d2d6f974d5435684797b122376ca58cf8fa168823a7cf6febdaf662b4ab1769bdcd818070e9ed18b11a9da2343e0ef781b77828632d227d3c5cbf259d84f622cc965216a80bdd440b593b2e896ce9afec58e9d92b987f518e85e97ca594d3c28537f896bf8d4030fa391f0c57ac3f384be6561c8bee3779f9418864f56a9963f99a1bd2749ca2cd03b15c3d621e1e6ffc7fe6d0fd5feca4bb6a4a4021bdab014c40cd5f78764b626ab40c53d508e5a6506d4d1fec36d44cd80f655ad73b401fbc24146845d283f5f5ba6b1b0e52075e56d0a96719382ae1fdbcf64fb0b96beb0b037a18cb237d14bd134a05422b47a7121488ab74ad8d146c356749b589339a148fcedbdbe0d7cf610e27fb86260b4c2067c5b9dd00f2b3348fd69aadf533c801db2a396b6ed53f022e0ec8dac63b598efd533ba13f589ce43904b968c988d819d7f0256931d9ddf8bd5c70cdb360509001d799b61ca282e4329625e9002691ac9e47294d603bf904eb0c0d756a4a5f69b210f9bd5c40cb9d39ad2cbda7c899da66b90799fbec3904974ccbcb241cc90a1c4579ea9d1ed78fbc5a08ff41d6546acaf2ac39a5b6c31654caaa689237a4173f11bf0e0f3fafd2b414d49a7e0c0de183677975ac39864982478e512b7e24e0e14e3020d338be354bd4839505bd66755d43ae4b09e3d7a49ea5a542df8014ff04a7cb535b64ec8fb5e85c72a97a67311d6117b9d984d624005c398d589b722d00c83e5cf5e4794c5de81c820ddf6dfa8af269c62a492d7ac1cc931b063510302489657202d247a14906bfab179285df4ef3b904e7665db83e49371ddad642ca93d59aa73570a98b2c5d8bcb93e6e6773b4c2db9e811cec51eeccfa105169e11853ccf8d1eac032');
INSERT INTO replies VALUES(X'3badb7e87ece73abde579052636876d8',X'c6e219622621bd581ed6e6b131ee83de',3,NULL,1782993600000,X'73c6d139352d0adb620cede7ae9df55022e18cff106d13e5e21d6834db4b1086e7f241f7266193acdf8b781b73d640735191d918dfa798b65495e1016044aff4b629decca296990134733dcd91441ce02ef266f6eeb074e347cc6d39d5a5ae46f4858132d2f0440cbc9a931830a7a05d7e4ea640b4a29b009020f2e5f5df8c0337fd0cc1b1e638cede8d844102f15cd2943210917a0ca712b2b04d784ec34984d97a99287bb7d69a7ed8be778e43f4feee21aab9a58530e45d019d94c371f36bea8602171db078d2c294c2a3f6bf8193bd108cc94c8f8fe67e165d50f12809348600713eb46f611ad1ef4fa7abf0c1eda1612abb1a03b1bb09cb871952149de205ca9c2bde4cd13e3a219a320b7d369d1bcfeae8af3673e2def9fc864946611755c3d76282e04d1000dae8b5a6ee01eb935844a6bbdba53f1b20c1d2051ebd03dd808204de27caf0f959a021b8fb7a4124ca967208a3ed130f73c70ffa14db0e9bfa9e80b2a9c90e01fc15999a6dfd7e04fc37049d099b9283ec655f4669a207d09a23df67bb5220c4519ba60e1f159b1f649b3c09f81260b59668d5bff6634e37c12dbb9729022e48f1b19ae311af5ab3ab1f821db10544c7d3491db41e5a7d7b31f1dca999503f7a2f2094806810b59f7496cdc69b2db86c357c6f927f783710df10e732d4735c6506ba48b098a608ebaabe0e360a87b71c2f4fb9afe49fc9cd9beefa2bc98e41985f4d991ef6885a2159b29597d1ddfe47ac9aa05cf9586406343b4d4b7cb753e484844656af438c158508e6c75ffe3866e2f4a8a81c37540b12c06aa795efc2be699b9a34aad4c5b45f9c68c020cb6f9993e061cdd3');
INSERT INTO replies VALUES(X'c8048247cc65ce7c34bd2bd1d11985da',X'34d20af4bef1cf70f1f13383e53e5472',3,NULL,1782993600000,X'54eee6dbecf738d8bdec27db2a2926f49d7386be954dddbe9de0bed254cf24bb225eea157e7c06c40c8edf0f2a5997a118c1a17eb9b9f1e8bd0e867fb86d6c9aa59bc970fbbeb5154848ded3196ab53e042d351e7d3003abc5c43e5936132a64b424dbb6c43903d8fc3d92e491840bbb3d2dd49dc84155aa4804e70147d49ca2ad624a4f3b8f4353002433e53a7a4505ab905757c8b5ba81168432eee1f2b0ce1e6c7ddb2626c8f6a21982b5725e31d7d931cac2309f89b8fe400dc145278473da6204a82b54bb26a8e51b4cba1e78c9f71366ecbd8f1f42270e0ab618e79a16228b9d3af2c6f2dc325568f584b364d1e6d533626eaaa1036b169e99715bf973dcd2db19974f01247e653c3a38a282e17e6bfef501f84a6f916d9522cf1267c573aaec734660bdc8f50e8b9e800822631a41e17f4f56151000a8361ba7727928a85fc99500a4090c3d79775136ec26233dd91ee3ab8f7b1ab15805f8a72192baa96ee144e0a923ae27ed267945340b1bb9b67e133cee0fb1b82dc53d27f9ba242002e14585ea5706e8a78956d2731c3b941b7b2a0f6c512a93b1dde7fc7958c89db1dbed1d3e1a42c9e5e5a38200110c8a94a144549f6393bef7a2ce463765d85242e1d5b311a8047c1370704b774c6166205aebfa10b054e08347732bd12b8d94b5351c491d0feaad064aef1c3e485ad9d21148a03f22bfde169ebec420dfdacbb13f4aeda6215ccc163de37ae0a91435528a0388a069229ad28a2afed0e8532b4ae8cde42272215f66c869a8c5dce3c2d446e9cef1ed8e7878c4ebe311acf3375bd967157914769508c81c7b3669b2fce0f40847');
INSERT INTO replies VALUES(X'bc6717cde757cbc67552ab47e2db6f28',X'f732874be26cfe6be88352c909dd9795',3,NULL,1782993600000,X'5f07098bfc8b0865dfe91d94703f2769183160365d3c3461e2c28886dd42697960bb25ee1254fffc382cbfd1f4088b573cb730941d5a2c5287e1b883d224ac53ec7875a2105c67f807143610353efaa4cca6c916f7b1d0e353f565181d2ff2637708e1943d7b88f5d95c2787ccb3dc101c48330be3ee89f885bba9532dbd2e7ccb7a7123d41cf8217e41762a58e7960511c8d1bd4bde0e9ac6787cfea983c53e116f8a4363ec25bf041c9c7f388b98c539c3a7c0fcdcaf01ad254fab7111e390ce0d895491c7a69bad2196226e882d63ebe3d59ad5eb6e95cc2e419fed78d86e305af5553eefbac35ee88ab6a0acb067aee00ac0c43d916439ea3a943b1d5bf5becc65e5347336cfd5b8fe811c5c7621cdafe9b9df95ac86d938433b45fe78ee08990bf0669924916b1227513482f0f290bddff64430ee37a68c298a5ef4b27198f78092071d8ab3f245591c6c040d476d4ff857a027c9c3613e3f7f669dca047f585462a3154b3376031acfd08686f6e9a6634fa2cf38bcad3bb117aa24ade6598e83826fea71be5007691448cf5b5113ca7d75926ad4d1c74de7680e12e725dd6106303e349650e9ac5a7c8191509cb4f142834e874d638b186287338f5b7d0ef37a1fce98a81a2972e61b259d980face0b5ee1351e8df2c66e292b80fa46a8d02f530b71ee403d559deed45aa7c7a254867784617f0f4002ad8d52c8adbd942b31ef47199302ba23b34896679c17ade3375faec7531cc2e3cbd72e926082a3ba64cbe1bb8c1bfaa683fab6a8192e32b3351212ccb36082998660e954de6e7cb6ba4e998c5cfb5602a63cdf9ac86d72883cf156e21f88fe8e0aedb4179b2d40f61b8');
INSERT INTO replies VALUES(X'a06cf51269fd3feffad6f6398a7e2afc',X'ae22310712664644fb489e16a63dc5e1',3,NULL,1782993600000,X'edeaa3cf22a94b2035cca4b787b7b4237a17ed47d4099997b08688c21657505fe2515929cdabe05b86b0ae0389b64e637092c1f0caa8588d777c610740d8cd73f52475e1cd39d335d64514bb3f32002fc7564a75433761dfcf7c9d2955a2826d204abce5192cee6a6e08ecd127a2bfbb2d1260be662792a1dafe823ac466040cbb214aea30d0e4eaf5aa2191a5ff8aa77a710c712bc71c385d3a317758c44d00d08fe6dd081d1a54d4a0aa7024476f253e35545f9b1d7120a2e9448c7656b3e734e839c222053a84997153454528d023e88e1441470f82a628c949c46ab39e670de5cd1d0f3433ee834d96be88c2d01472aa296933537beb2ecb513022eed33b0056e086e61c3a5ed528ca288a03c01c49316e22040bc77dd5c7e686f8c1aa861c6b386a8bdf81219b38755612ecc930e4c1f49eea8b68e509608136472a6f20073d6618fa85be43dad2297a8d161d4a7f229c6a761ffb73fe90a988b3cd225336045a940427a8735ab3dd62377bebe631da9bef32b520ab846ac3002f9c7a51edac3e12d1f9d4a14a44874f4d59265e394cac838417db7edd9f91f295fe033aaf577e68291990a9d0e6e65a581fa6aeb4b2f6eca1966c95937fdb39802776873cb8e5946982b974eb005bd7f3c8d8000ad1851c657a039fddcddbb8f7f5005bd25f413fc2723a712a03a56c0efed85fa3b0b5c70fcd95f7ae472d8c18e82587d1bb7a5436d47c31741115a1dc8742b46dce60b1c0dbda9efb47f32da12c2fa2c7df213f976f1e9f8836ea04bc3bbfd3b85e46fb6fc864e9ea9c58517d43fd0bcf00f41e63b1ab384b66f1a9b4216c575714c2a3f2bd17e22ffd2a21649677ceec420dad9537e26c0ba68f11a025d8f42953745b1168fbc8c08519734153eef28dde679444070489da7cd5ec831834babb7c74e34b0da75fb459a297fe550ec12244419e097bf7fac091172943c6b3c069cce681');
INSERT INTO replies VALUES(X'bc4d64c9c7af519631536c59b8ac40e9',X'31d41e916b809d9ba242380ee246bc65',2,NULL,1782993600000,X'8718da40a77e69497e86df4e04d13a8339c5ba1a720aefd7f7d50d63cdf1270417a86adfb2f4bbda00d72ce66cb0610004cb17861e311a00dbbce293fd101fffe9a86690a2818ba555758d94b7f7ed443dca425cc9bc3611002fb02a6c84227e25f5ba3083f5e3cf411576583631b530584f3e12302a9007f045ddc978d3628fdb912eeca54f02f3f2ccde00008a5efa0ebaf4231f30f681762fe44f60a1553b7fd9a4bc4ce9a6f8a068a19ac74b7ce9087bcc18b1c2697f3fc33b5d0cf47a39d86c5f7f2a7597da952d27774290cc04bcbd705a40960e984d17eb67171a0c3fb1425277f7e662a9088bc3f6003e1412d36c99388f54948d52e1aa06e913aaeeb591d7eeb952efd7c15eeee63a0b0dc944618304b1cf2f0c701c585b805ce16914bcae78702a979bc34f667a0b3a3e76f8d95e56feaa70e7b4e96cd4f9a99adff6b579a33d6a95611300202b8e7d3b99a293bdeb7976f97e60df7daa006382c7122103477c581a8154b9b5abadb0e7c737c3b1ec2559e66b4b2be77103e91e4b0510616e26a3323804212edf3b0a8a7bedca01c0b18d7d636dcedd867c35363912b731366d5df8740adae2ad1aa487d3f60157ff60b29724b01e7eaf1a813669da6883eb7fde6757ff8d990043fe071a867a4b5398dbe8c761ed79ea855db97898711da2201f11bbe203a273e2d0658c26ab02170120423a43ef63218dfa2f72945e6e5559996a97aba5f3a0fc295dea8dbb029eb69f3ed3dfd43c7d64155b537b966699efeb403236fb132ea49477030dc8fef09cfa6a079a10c0527d5224f3db3b216965df0169aa057a3c7c681f9e0a6111047ddbf3e187352cd12d65258b');
INSERT INTO replies VALUES(X'13884aadbfa3fda3fe0ac0a3bb59585d',X'ea51396994f2085eb0f46791c3cdae39',3,NULL,1782993601000,X'1169084aef2ec467c12310816c7e485ed612fbb506d34c0f2ad45df0e8400275035a49392ccf63a1bba33ccd7cf7db518bdb5f67789eb69629a8802b32157935d30e9768dd1f2c46b4b047113d2965cd92e28e012f8f2431d6a23116e9f4ee1274394987df66a51653e608882da44096ccaa100d4565b2035bd8f6de4eba0c380a2ad1da7243bb4acb7bd15a5823169ce2919fe0f792fe2b9f892c8ca675cc142f1452d703cd0453a8731040d32ab4a7279489af01468eb90e318b7931b2a75528585e9616e872c669288751592293fcf197cfaf9c704e3b8d97f70708e55d4dd55c74a3026f582656ffe034828b82c5ee5989492c53eba93a8dffd1e44f4b79b73af59f0d01a2debe7c7c10ccfa1d8f382cc7b0939796087cad83dbf441ed340279db5c95479bcad943cc5134cf2e00882a99e53c85f47a8352098b9910f332a01f672f1982fd8f2ef630f4b1fa7e131f8c1827ddc7df94122120b7ec86f7a8048c5c57f6400023d326e3da156be72bda1c5eff5a497d386320974743c52188856acd731a25323c211ade258e74f0e63b6d6a8baeceb67205c4c9f21ce560202e33ef655934314a0f369c0abaf034ca0b1aebc93e3bf5ab197e1ab616061dac277a0e1232f34671e9f1f754eb09d458f8f8a682a3806cc94a1441862a82697893adf4b29cf93f51d584f940b136fd716288031510b857af3332eef817920db11a88ea40c2468bc879a343a0c86eb1a2001e473b3a5c8456d578e1');
INSERT INTO replies VALUES(X'7181b5777ff0b9f8dd16701fb217e4b8',X'4ca384c1ac2befdd1689938115d86c18',3,NULL,1782993602000,X'1c4c7c120555ffafec6da9ccd73e8f4b567831d15d3b00b21993d8a19ad48dc0cf4f2a50913f1d12bf8e716691d274464a49884f4190967c7a9f5a63abc759752ba64905206172aafb27e02c7ae67dbfb625be2f1d7496f57a1cb404c9309ec3de47bc2012d441827b');
INSERT INTO replies VALUES(X'82890a04efbabb8db2c0cd5f8f7fae87',X'b5113b3e96060563d620a6153cbae98d',3,NULL,1782993602000,X'9473f01ceae69af3b9e951968dea7d56750ad01033efe7f300301302dd56d8f7c38f3f3e70d6bbf2e18bba2e');
INSERT INTO replies VALUES(X'6416bb4dd3e1346dcf7783c5db389e48',X'287ef4c90cc929ac8db3f1b4f59f3982',3,NULL,1782993602000,X'04532251db8812902dd4e4ac569a6b076d8236ed1ce6a23162e5b967e114bd0bdc6218864799f73e0423e73710a29c4776eb3b0f57f1e5aaa794c11cc2d446b35684cffbc78d983f30c2462d2f4f65dd8cb6541f1028ba199f55dcce61490ce79e0b668ed1aaaa7272e3bfb299a8c123c585633970b6654135fc8318e77429aab90819a0453c8ad740572b2f1f31e83ea41396bd463d4951fe0d112671451c0076c376b2538f7901a4ddfde431c46887f0bd7218c3bf4db8b81966dc40c500bfde925cc214753db5e876109159d0974e9bffeb05a005d009aeae4aa9524b353f3a0b5f0703f7ce7bc73cc722403fb6d65479d5a5bb01be60a3b5d23f5448cfce134d481b8e75779d5ca27e1214433ac7f010b51334efe1948aebdd0a34d3c4dc5ad37a1e29de85db02924a1732f353f685f6e4c62ef273372355490d5aa746f7ef8e604729e24ad264e529a70d658471e655dc4ade4702bf68b11f1f53e019d5190bf8adf18fb2c150b2646cb834d91d7b50b6c8cba189af8f50d66cd7b886d3da114a16de51b00c3505d27926762ea145a3995e884c6428fefb09ac323051dd28cc35a9d48a46c8696b8b4065a3f123bdaadba1caae489705588185d42f26b61b73fbe61ef5e07eaeb6d1a267c28ed78bf26ca0d6da38b9af9ba9525a08eb44608fbceee9e582afc7ff55ac8460e8ee6753b539bf7b7891a25556566cb79cf588c3dcad544d8867b690b12d18e8a88ddbdb0afffaaaccfb932ce028df65f2d913893e15f77d2abc3c79f5e76f8e2d3ef30c2d989227ffcf362cc9861692a6bb1e1b980643a9785732c79c4d0d29ca5f0621b33c7f15cba26d466f1d946fd5b54f24c4fea841cdc309f179519af80fe30750dda224f6eab24ab64bfe77ebd073e6a780b65b993caccef6fcf1f27a722f0796b1950d0d544b6b5278f42859746437624776e648975d80407121c7d4debb4fd169a19ada98106c0a0667ff03847cc9dc5dc0f47add9fd035c660d06ff8fd9efa5958aeb472b832cf');
INSERT INTO replies VALUES(X'3d273e53a1c0f27b0848642e06fb7808',X'c1eec4e452566d50ff915524a0c9c46c',3,NULL,1782993602000,X'c8e8b58992b8aa0b7c7203b28ea77332e68009c597a56cfeb0c68ae7eb971cdd8beb55e0ebf26c470e28605882f090b3883010d2effd692a83eda25a5b4952cd366e4de1db5538efe5e7d8ce2e3bc20aa2dc87022f5e37f375f4d6b8cd4a0a043d2a3919442ca552e4723427ac51bc1244703c2f487220e6851cb49d1706773290ae4a829a8bd3930009e257b1344fb15c2ab919f3f948bb6956458fb1fa2bb6f109d591db93e4c9f935c90270747fbe4f0f4de8d041d3e5986072d63d92f1f1b3e455176cffe321020f1fc8e8688127e30866102c40f081211bf754ded33beaab18014ee1d2d7ae2fabf4359f83cd5c58554f08b61fed4a74a554dc400ffb671f13a3b7b0586e66a194fcfa4904e773d9c33bb7f12417add2e034c0658bd964af18351aeaf4bc430bf96853a41bee01040606585a026026e727f7692bb3a60ff8111893a4a5f9498a4693dba53417a94979db035353eb3573e843711f175526ea3195532dfcc3019ba3e7ce89a9d4e382cc920b7dc71f8c9ce2e33b7947d144bb3b67402338cae7921f055eefb736b01c3e2c16f246c6d31d8bf901dc3ee38d602de010a72fd08b32d8a68ef84c4062dd31ac6119091182d8319b857a910c7a9e5857ef55c402ad14ff6e02f4d1c6d4e872ed1d15de2476f11c0273deb9ca49e0b6d499895ff06d4850616cab118e4416a563ae868ef0912dda0819da9325f3691ec9b70c943786056a57dd9b58a12636e352c706f5dadbc0f695b44ea63c468574ca91bb4f4928d25c76dea419e23557b877e8c4ce83084fcb9f5f4e669173bd4a7885c18bb1434f9ae7b0fd47d9588e1080d38c26039a97289c4c4bebe72103fd1eb6a177d840380ca969be0a22b34f29e27e37155399e9f34587efe4ad2cae0cb0c560eb2704cd2aca761e560fbd88f7b9a9c9143bd5b6ff298a8052a28cc37a436cd4449cb5719f9abef9fcc039fbecf30f00075397dbaf0601f9f29f3344e285abd0080d82895099d83ab1c7ebfaf5e05149e2409a86e3ed6c4364d70f2206339e6785f6cc88e36d2db94de3f8e8300d5b50ea0040d276523c072fd9abb80546efb5096e653c02c78fc2ab0c97865eff5f');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,NULL,X'70bc30668823fbfaaac0eb56cfe7be8b41a2cd17b6b709be00cb85302f36e80d7d5799296d623d1b29fdd9dfbb9cee2490496d55ea32349349097fad6b7dbc700b95941da67c2e8ed023e31b0aaf4a2618914e4d44975776e1ab8929f05e67493d19e09f2554447c38c7fa5e064a4a2f4ef89ba4c559f6949b702fb0e787114315996f6c6384d125735d13ce50c10cee664fbe24cc85886bb47fbef71f074e944345bc');
INSERT INTO replies VALUES(X'53557ddfd7eb370df64a8e8e2cf415a4',X'd0ca7da58a1727ad93832dc32636e294',3,NULL,1782993612000,X'70ed5269c7cf6ffac56f7e743fd37b5e7a57d38023f8c7e17d7f9e66db2478fcb85524e38c8b6f1247e3be4e9c9efeb7844063300a4a2b21a58c793a67c2dcb2f8d8c7c46f62b956f68f4fa8bf72db38ddaf6121f49c7ccc7273a26ddd583623920572f0968383081cd801dcf02c8ab638584a003534dccea038c211');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce20076eea7f3ad53f4d28836 (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.create','acme','wh_019f1d8ce20076eea7f3ad54de552616 (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.create','acme','wh_019f1d8ce20076eea7f3ad55a1b74daa (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.create','acme','wh_019f1d8ce20076eea7f3ad56ea3b8af0 (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.create','acme','wh_019f1d8ce20076eea7f3ad573a6bf73e (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.create','acme','wh_019f1d8ce20076eea7f3ad58e03a3e73 (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce20076eea7f3ad598e971ad6 (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce20076eea7f3ad53f4d28836','delivery.redrive','acme','dlv_019f1d8ce20076eea7f3ad5acbb253fc518018163bce');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.test','acme','wh_019f1d8ce20076eea7f3ad54de552616 (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.delete','acme','wh_019f1d8ce20076eea7f3ad573a6bf73e (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.pause','acme','wh_019f1d8ce20076eea7f3ad54de552616 (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.rotate_secret','acme','wh_019f1d8ce20076eea7f3ad54de552616 (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce20076eea7f3ad53f4d28836','endpoint.recover','acme','wh_019f1d8ce20076eea7f3ad56ea3b8af0 (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e0775db3d6068532bb9830 (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'key_019f1d8ce20076eea7f3ad53f4d28836','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce20076eea7f3ad53f4d28836','portal_link.create','acme','full access');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e0775db3d606861a970543','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$zOLTymcqODBReLCNXy9+hg$jJLOom3I7sqinVdAdUZEYHzTh/m28Wzih7bjwGAp1wE',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e0775db3d606875b3a752a','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$+mNeoIxkB6Pmu4oxJcNFSw$p+kREedL962N5dXUh6kCYt309lp7GsDkhGK38o2pzjw',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e0775db3d60688ce8c4b72','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$mB+mLuaHdQHn0JcMCtXb0Q$2whjnso1+ZSh9e7LPV7YrJAvsOGGDmII9LH621MnNxQ',1782907212000);
CREATE TABLE sessions (
  hash       BLOB PRIMARY KEY,
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  CHECK (user_id IS NOT NULL OR tenant_key IS NOT NULL)
) STRICT;
INSERT INTO sessions VALUES(X'b78f1e8c8930601ffd4ccdd2b151b3a72ec2ed042f7c7ea69ad07ae771e3db52',X'019f1d8d10e0775db3d606861a970543',NULL,NULL,0,1784116812000);
INSERT INTO sessions VALUES(X'558d2d6eb5566b1b852b5878c28717f6d24389b125e66ea288a2a0094f93ae28',NULL,X'019f1d8ce20076eea7f3ad53f4d28836',3,1,1782950412000);
CREATE TABLE links (
  hash       BLOB PRIMARY KEY,
  purpose    TEXT NOT NULL CHECK (purpose IN ('setup', 'invitation', 'portal')),
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  email      TEXT UNIQUE,
  role       TEXT,
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL,
  CHECK ((purpose = 'invitation') = (email IS NOT NULL AND role IS NOT NULL)),
  CHECK ((purpose = 'portal') = (tenant_key IS NOT NULL))
) STRICT;
INSERT INTO links VALUES(X'af1e16af14b03a854000b5dd0484185b183b779c5e1016bac77fd4c2fa44a0b8','invitation',NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000);
INSERT INTO links VALUES(X'a91f3c5e3f2d5a464ef4ecc9872974c8ce6ef8d3a677c10a086539defe352816','portal',NULL,X'019f1d8ce20076eea7f3ad53f4d28836',NULL,NULL,3,0,1782910812000);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('profiles',5);
INSERT INTO sqlite_sequence VALUES('tenants',3);
INSERT INTO sqlite_sequence VALUES('api_keys',2);
INSERT INTO sqlite_sequence VALUES('audit',25);
INSERT INTO sqlite_sequence VALUES('endpoints',6);
INSERT INTO sqlite_sequence VALUES('events',5);
INSERT INTO sqlite_sequence VALUES('request_shapes',5);
INSERT INTO sqlite_sequence VALUES('recoveries',2);
INSERT INTO sqlite_sequence VALUES('users',3);
CREATE INDEX endpoints_by_tenant ON endpoints (tenant_key);
CREATE INDEX endpoints_by_profile ON endpoints (profile);
CREATE INDEX endpoints_to_sweep ON endpoints (key) WHERE needs_sweep;
CREATE INDEX endpoints_deleted ON endpoints (key) WHERE deleted_at IS NOT NULL;
CREATE INDEX events_by_tenant ON events (tenant_key);
CREATE INDEX events_by_type ON events (tenant_key, type, routed);
CREATE UNIQUE INDEX events_by_idempotency ON events (idempotency_hash) WHERE idempotency_hash IS NOT NULL;
CREATE INDEX event_tags_by_event ON event_tags (event_key);
CREATE INDEX deliveries_by_state ON deliveries (endpoint_key, state, event_key);
CREATE INDEX deliveries_to_retry ON deliveries (endpoint_key, retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX deliveries_in_line ON deliveries (endpoint_key, line, event_key) WHERE line IS NOT NULL;
CREATE INDEX request_shapes_by_endpoint ON request_shapes (endpoint_key);
CREATE INDEX attempts_by_time ON attempts (tenant_key, at);
CREATE INDEX recoveries_by_endpoint ON recoveries (endpoint_key);
CREATE INDEX recoveries_running ON recoveries (key) WHERE remaining <> '[]';
CREATE INDEX recoveries_by_age ON recoveries (created_at);
CREATE INDEX replies_by_tenant ON replies (tenant_key);
CREATE INDEX replies_by_event ON replies (event_key) WHERE event_key IS NOT NULL;
CREATE INDEX replies_by_expiry ON replies (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_actor ON audit (actor, at);
CREATE INDEX audit_by_tenant ON audit (tenant_id, at);
CREATE INDEX audit_by_both ON audit (tenant_id, actor, at);
CREATE INDEX sessions_by_user ON sessions (user_id);
CREATE INDEX sessions_by_api_key ON sessions (api_key_id);
CREATE INDEX sessions_by_tenant ON sessions (tenant_key);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
CREATE INDEX links_by_user ON links (user_id);
CREATE INDEX links_by_api_key ON links (api_key_id);
CREATE INDEX links_by_tenant ON links (tenant_key);
CREATE INDEX links_by_expiry ON links (expires_at);
COMMIT;
PRAGMA journal_mode=WAL;
