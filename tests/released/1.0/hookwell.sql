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
INSERT INTO instance VALUES(1,X'bfec2f03851c01d98d220f4cbb0653c1ee957d3a03be30dab41d74b15d718bbe585ac92eb2656ea0f065f1846ac406ce4ddc',3,0,0);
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
INSERT INTO endpoints VALUES(1,X'019f1d8ce20072cb824414fb8f690fa8',3,'hookwell','{"url":"http://***@127.0.0.1:47965/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}"}',X'e79b59652a6f97cb7fd495aa4ef6677c21a6afd7004877da430f4a83d0946323861c3813e681f4cfc6c6c44eff71fccc34f12cf8da2a25096155afa279b63b9b0c700b4ecd1aea5744b0e9123627cd7e37540fca2c762e89e2bad934d886a60824e6147d8ad861e8fbe6d06eeb906c415f93426d5928089b4bff6038c9e96a681d17b7cdeec4336d28a0e7553d3441e51d029a386c0f00602e591ecd33c851c1e41da4ec054f7e2ae04161335ea8cffb328179ae9a2b5033da2d47861b6d7bf40f945489efb5edef8658f01e318c5851f534ffd532e3a4e2a7c3e5434c4bb6aa4c5514282d35c8',1782993602000,1782907202000,'manual',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(2,X'019f1d8ce20072cb824414fcccd85715',3,'acme','{"url":"http://127.0.0.1:51609/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null}',X'fd813a3ef8ab5e900299c99a1efa8f4cbd0d296aac3723ad5558f79d1d5b473c297b1819a9fc8add12bd8d53ca769ec0941e35314cc918bcc8c318ed87a23bac34073ee204f80f9a68623ef10904dc15456b05e0a6b9efb050d98d943530502f5824b2aa2c316a9cb3375aaec3dce2465975c249f702764b1965da3c20089cb81e2a057a2515a8686380137bac06fc1bb6107764abf706b3b50626fbc3c6ed7e5260c6',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(3,X'019f1d8ce20072cb824414fdeaff6069',3,'nerova','{"url":"http://127.0.0.1:51609/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'd65fd211c64170ec1862f77c900fe6d32b754d06a3a1016aa7a4076edc727623a48914000b740572951ba55caec6764481cd27035b5b3c785798ed99c03d2a6da0f7b47e7f0010092f1b95cfd79fa219ca9f468ec932b87c709c50f05c55fb50ffb53ed4413d071ef324fe81c851dba8bfed9e8b732eaf83c17dd49c8f8b405bbb2318de21f0674fe74e2d36404b9d976aa66147778994cfa5',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(4,X'019f1d8ce20072cb824414fe1c699afe',3,'standard','{"url":"http://127.0.0.1:51609/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0);
INSERT INTO endpoints VALUES(5,X'019f1d8ce20072cb824414ff9fd433b2',3,'hookwell','{"url":"http://127.0.0.1:47965/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}"}',X'62231c8f723f267f3341f4e57ef9c40bc99f8e601cf30bbb0a694646ba2a5ff6611f977b71403485d9fe66a0164a52736c4852ed9ef5b682c218cf100990d589b7448794f4afa26d563ae2c9b98f8fd73ee88da8fd60184d64bba81830f0c26814d948f2ad87f75932606bc109d053af84f586569a1fe4560de3ea01faf7ec08a3e5e01cf26f49e1758bab3ebc924958a464a31a9fe8c608e52aecb824ebc29ab49bfd',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(6,X'019f1d8ce20072cb82441500758d08e9',2,'neltava','{"url":"http://127.0.0.1:51609/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'ea4b6c3c07be664976c18c586761a8f111eb1bd1072d91da295239e280ee46a3aa63d30b6ba693d3c5a635a697d21131c378ebabf276929ce351cf6f0a4411b3f38de5a36de5e9b17571686405afd0884c735f411d12f5e0bdef13b8b17aef959446ad39a18908a84ea99d64aaa0c34b2bcf893a854244965b55b83725ec417af5d12a57726e00124941b8955f00526ff5e48dbfb4db60df31da59cdd633d764c4842a',NULL,NULL,NULL,1782907200000,NULL,0);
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
INSERT INTO events VALUES(1,X'019f1d8ce20072cb824415011f056d95',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce20072cb824415026e773946',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce20072cb824414fdeaff6069 (127.0.0.1) of tenant acme was paused because a delivery used up its retries.","tenantId":"acme","endpointId":"wh_019f1d8ce20072cb824414fdeaff6069","cause":"http_status","consoleUrl":"http://127.0.0.1:41241/console/t/acme/endpoints/wh_019f1d8ce20072cb824414fdeaff6069"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d07190ae8dd25dc2e92a88',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d07190ae8dd25e4ccead25',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e07657a7ab0e88de2e5172',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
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
INSERT INTO deliveries VALUES(1,1,0,2,1,1,117164511221681,0,NULL,NULL,1782907201000,NULL,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,106622485372891,1,20260701,NULL,NULL,1782907260000,2105461231656121239);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,15615380653879,0,NULL,NULL,1782907212000,NULL,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,96654180689768,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,109373132604273,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,8666329674746,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,65299429524523,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,19697879677165,1,20260701,NULL,NULL,NULL,2105461231656121239);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,72779042833566,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(5,6,4,1,0,0,59222263867097,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce20072cb824415011f056d95"}');
INSERT INTO bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce20072cb824415011f056d95","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d07190ae8dd25dc2e92a88"}');
INSERT INTO bodies VALUES(4,1,NULL,'{"text": "evt_019f1d8ce9d07190ae8dd25e4ccead25"}');
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,1,'{"url":"http://***@127.0.0.1:47965/***","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(2,3,'{"url":"http://127.0.0.1:51609/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(3,4,'{"url":"http://127.0.0.1:51609/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(4,2,'{"url":"http://127.0.0.1:51609/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:51609/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]]}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,1,1,200,NULL,NULL,X'1ef4310924582691d45d8ac0b750c83f1eb97c7939aa89a4741eb864c406bebf7f3fb363cb3a9ad0f926407909bfc6cf14d58e6fd61d63a9436f11f4bcda05aa',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,1,0,200,NULL,NULL,X'9da55433cf4a9b4382978130dfff16f1897a245b378f06ddc5fb93cfaba0564cd068010a03e5b4bb5b1fcacd78be03fe965aef235b5651e48988d49d8c5b0805',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,4,1,503,'http_status','HTTP 503',X'b3d9b28b194228cfb5a217b26de3d91358581b6671ba8b73d8cf66b83e73dca2adaa464cd2da605fdb2c1edd346bcb81cc6b144830478e4bfaf7cdf83e6bbc6c',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,2,1,503,'http_status','HTTP 503',X'f9673695038722203bdda19dd1a412c4bfb1e7dbc2cae462f3bb0d257b7a3cc46834560cb0f90b1d3f69da44746566470f62fad360551952869f3b8f06aa7f7c',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,3,3,503,'http_status','HTTP 503',X'dbc3602f70b8ec8797ca22e30e3e3ed86b3e4aa6e1354d9db7b440634db2ab84',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,1,0,200,NULL,NULL,X'd43876cd3ca62d3869be7a72f13275eb946ee92bc98e393e21d2958c30ca4e5f6c2c67ab7d5acc270343da9457713d0d6c047e0a0dd8c0ec92b6497bc4764ffb',0,X'');
INSERT INTO attempts VALUES(5,6,1,2,1782907212000,0,5,0,503,'http_status','HTTP 503',X'9e1549f25dc00c5d744611484e1c52a9f7769f8b5350375ae59b8e3c4b956225a191a46a2f62b234915cfc6eb34e659996381efada06a66d9df75bd8a8829a7a',0,X'4261636b20736f6f6e');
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
INSERT INTO recoveries VALUES(1,X'019f1d8d10e07657a7ab0e877c33dccc',3,1782907212000,0,'[]',1,1);
INSERT INTO recoveries VALUES(2,X'019f1d8d10e07657a7ab0e8d1d8374f1',6,1782907212000,0,'[{"start":0,"end":6}]',1,0);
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
INSERT INTO hourly_durations VALUES(3,495252,0,2);
INSERT INTO hourly_durations VALUES(3,495252,1,3);
INSERT INTO hourly_durations VALUES(3,495252,3,1);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce20072cb824414fad2ac9c9f',X'a4dcb1950bd9c7f3f9019037dbcc74281e9348e92a8b3cb5a888196668843013','hwk_c265812c','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e07657a7ab0e891ca92881',X'e4668ec6259ea5f03875964d4e6cfb63ed8afb1d76bc2bd3f4221e12acadaf07','hwk_071eea91','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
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
INSERT INTO replies VALUES(X'6946d97900dc610603ac577e3e252019',X'cf5a08858cf7907967fbe52de5df6328',3,NULL,NULL,1782993600000,X'5d7e8a167ba864d344ff39b2d2b72d48a9a6145b02c325cec0380e5689719b386db2414aec7e845fec05615c289083bb8a9af4990ee9ac465a400a31a7857b2423afeee95b20d3b93d1337f0593b72dc1a472495ce7ce0d1a50be506d8218a7fa7d2debffafd6af3c753930be89bf729b46a0e69dd6def3a623916923841c569000101b6673d2617c7e35abe1aa3145f6ff5c170c5bb31c071ee94a8ea00ad860af39fe3dcd63cd5b3a30c6905d0efa2b5848b020f378a11dafe821dfe1cb573a262f08dddf7c697e5609768b8fe71e794e8d6b76841d83d1094097b203e052b5bd95cc63602c24ef1d61bff8d1dc3499b74bbe1de65ea1cb418b1e563b28720fe41b2ad6b8e1b2fdc56a5401576d2b8ded4735a18ff14994d40b8ac050bd57c137991da3e621b19084b48fc934aca3813627a6ec342f1558939e3a5fe4f4f75d7d689572f319c3e59f6698d8130f060afa104b3a1db5fc86075acacaedd4771cb27e105c8edc5a976b63d68d3319588de5ee4d2592227aa4c3c14a125546ec7f3994624773812c558f20ff18cf48389acdfb29e2c567ac74d8f5ab3200e022765a691325fe9a63ae2ca27e51d93d97ec5b09de796c8d292db4873897867a8e21501da86e2e5664415199df1e733c153100673654d6b9e1ff28402286286c5bc5896e853bdfc01a9525c0b9eef20c8b1dd2dd284a03c7f66ea80eee126f68898195347d5b8f420b0d80fd18e7683bce6717c57050e003f8d86e07e19de46532ea66862dc3f182017a1bd1763eef0ca240218185491da1a7e776edaa977ee16d99aa4cb24bf5b47f3808f9101bdbfdb16b8d38f5cf1f4fe97ad53cc8cf9319e5f7b1dbcdd777efabbf35b6feedc6905b8ac8566f614a085129c154b21166bc2f37b33765b5af5e0bd182ceb602e67d32c4190b0289bf5324aca');
INSERT INTO replies VALUES(X'0f760ad2cfb645f9002308913aaa4ac4',X'a11dcf6b5b83a0db19733ebab6463907',3,NULL,NULL,1782993600000,X'c72cb91a433267250d5a94db1ca4e8b33a02226a581fa7defaac35157c268b834a6f28dfe882be6ac3107c17fa04569264c4b73a08d3105ebcb52ee43424775f73ab55d7f7ce5813301833fc1cc50411e225b14682c4f4b8fd44f038451ed010c530f0717fbcfed36ea15556b3da9393c0caa77ed3145eff4a096ba5a3bc8d978356d62328f9e6c9b2fabe521f28c2f5792dc6eb346fdb6146984a1ac310463f2e72dbe6ec7522f3c36b7dbc6018d7ceb5ec9eeae2ac5eeb3b7a76aa90e1628dd177ba31dd270239ee44df7eb27f65b18467054711fa166bce6d830c3b0b3ccd9c35032aebc5172c1578ade60ff09a095d56a3ce4bf71c5dace2ef1ba6f37d6a506da891f6820bc8338a10fba99e0653036a0d4b2d075ff572b99495f5b013d81ad807597cc5c49f3b4d8aa264a2c623c9250799666e449a8edcededdc80d629ff827f0a0cf177f747f89cddc21f57740966618f098ed661f862c36dfd133dc64075bee5b172ed24faeae92417a1b73dd2073502b9fa558485b80e563bcd7722acf72620d9378b9042af3b497916e13eb3f50b71444a7c8ec202c02378aed917cfd1e4112106e63339914bf7524b3cac25fe6a36bb7437ca95bda8b259edab2aaf25b6cf32f7f1bf16c7639b4307aef8b3d6b539daf6fc83acea03ee72fa2faa3877ad0428127b99f98bd61a18b165ab77be54baeb43468d29097b47b8a36b80b3bc9256d2a28c3d0c8f1852aef10eb04f4b766bca792192847003b8901e5581a04da0e36fbb3314506ca3644e0e226c4d45314e9305cf9ce17d6cdc9dcd988cbcf8d9101992e907e8359f55f06d3b9c53fd24b89a5a2660b4453c28bae2');
INSERT INTO replies VALUES(X'b04e031777db7a5928e50e92c82d29db',X'd0f9bcdd1e0b76a801897733380d1f97',3,NULL,NULL,1782993600000,X'192cfd81a38563e6948f719a28dcacd21cb4471086ecaf40eecfeb517bd4bf591c210f876f0508639e9ddc99845e9c3158258e495b00dcd191006f7bc6e799f57201d59712c03a0a1322acf2b34ba61b1c561ce166c226ffb9eafc3a026f86307f97148974bd19e78a8dd22825a7196bfbbf61b01990be5edb2154f64aac5dc3411f679a20c8fc1571c7058255401f665a7795494348dfc08ab39cae9dbaf514b6c3509c9242f2fa8cd75ac332b48d91d4c4cdf45a2593b0a760d6aa6dd2085a0868dece1074790ab8788c01be51632875ec00a09462d26d5356cc086e02f4af5825871db1ee8000181d275174bf52fe6821335dcdb0df9128c84170fef347d5ea96a4ad6034992be7944c110a312595ccb4826025c3221a92782878afc075da2993cdeecc9239bdd3d3510e987aca4e2324c505e6d3cbb509acecd9aad5324a1785427abc31faed0b52366e1c395d8dc05f0cad9cf5ba0b219c3debf67ce98c6c385745da8a7ea9f74513722452f5b798eed69b7e5062202440bc871d6130c20e427d8e1649874aedb12e844dd9467cec97d19d5ad3f0e0da77144a1b9c4d7c6f80017a97666a42de4323c9b1048eda4d4843a84205a1425177cc7676060b9f804f0aa4eb0f7596b8ba117fb9c74d368eaeb5965fbaf9d1611ab3b91b1d3091897bbac7c54b00022cf35c0077d4bdc5d06101e9e36d45073340330bb052909f70e12c2a2d699407062a697db1c9bd69b66a04fcaf200a1f1b5d50ad39cfe56b17c466e784dba8594b96a646818b9addcfa50a43995938411c48c431ee25cd54d8e4bc5a5528e5bfde833d0138a43f9584066cde26');
INSERT INTO replies VALUES(X'ca21f9aedc9eb2b2bba17e0a33274b2c',X'4c7c897641791c5056b6f1e7116e76af',3,NULL,NULL,1782993600000,X'143bf211b359abc60399dc71bc140a6da9f87cd5c518001db1a37cced2f6a9682c4715d6316429076ab96a16e101f339f9920b49e90d1b1c03be3edfda20198eaf6a4ef95f0de7b1dc57eaa2db31224bedc9f077ea4990ba1c9f7efe6f903d4af5fefa21cc8fa5541782afb0b6e0ff06776694a9fcfdf0018c21973dc8f13e83ef50760cb8ea70638515164529538a615c0122ed5d8433cb98f497dc835ee367dcbcd4280c3dcbd570d9bb8ac7c2bde4427decf6d40af715159f1da074d0991d5eead98572a368a29c12efbb6c817ecf89883e3576d4649031722a7827e23518cb09ea5eed3dc3465ccba18c3000c1e79332d52567549e9fa514618ae6ce3a0f78d5112d02f418aada490d09ee5b556a8d0bd375c8052f337c0b57adbe36721fdefaefb0056af2c3610534223545e756f03b87284fecba103ee222b69fb83a6d004dbed8a36e77def971a9052b7bd11bafea534cca3ebcd0d991d1e95018acc52897b766a4bba86e28ab7409c2c047808733458258ea5950849571a0c3e482a504bc68661db4e75130856098a4ed4673050dea6309d9be8f6711d7f3919f4abdbbfb123fe06b6ee72c462d09af80c00405847bfae1c4ea312b64fec52939bb74a052a154335d0fae1f800738f63a73b25c4c6b2fd1ba32de7652ad859d14753415d09daab040776047f22d64a26f0ff3c63a3323670eb081a879b0e315e24f19c927db6905342b81ae068d72dd11383d14045c8001ccf5811300c59f9a97b13edb2116b3deac71ab0f4194937303eb8fa0e73e1c144f3519e0375497b34ffe919992a8948321747c88d53261e9cdfe75da84a2b8d3cbc2edc0da001e7f70b6d7217ea2');
INSERT INTO replies VALUES(X'48315aee5fabadaabf3e62b7e062ad47',X'3eec904237c6891fecc394cfd4ecae7d',3,NULL,NULL,1782993600000,X'f535adc0f77eba6e7763c58c2f2e0d4c5e45ca23b6acb3c3d246991b6d88416e58845e248d6b0cd94c6a893b25d54c1cb408278720a60c01dd9f98b852366afdfabb8d99f3f011ac60744871e98b88095db44d2e3ad9d92a8309bc17afdb04b5cfb9dd53d3f8446e6767a43e3268a26ede553521fe3b644a90a7f634b9358758e4422b24da3197e4862c45892d63881b9143c58dbcf85b1f3abb79d7444668eabfc8dc0fe0f301c08b0f8045fb6d781da80bf8eb596f4d3745e2159718c73100b759f46ab8368b2e9becfd30c642d9e8b191e78d22c50ae1f370b97760b8c3352036fc51ac58b66123701a02cb792bbd7911f36bae4df22b97db3e8eb2d2cd07adc7ac3212237afc97bbe30fcde55c27d7bbad08ea23de40091293813ada2a68f283187bb601747b885c1259329b097a35e2dcc88627d1f7df3f47fcffcde0f04545c41abf53f545babf10b2fa22d881390689a170a9f054a2bcc3927ffac5149b79d029617c643c9c9dace3033280b5eed4567e5ad3625261deec72f575afa94709fee2f5dce87a48f8ede9e9d9827b6b457dc893721cf7cb9971907e29519d41a234a2cf3ba7ad45e20ec332f21db5fa79f7aa38f6ab91023d1aec015e92e55cd68a98ca1eb0795c373d90bae6472f62dc07e7192bd14cce2f7512670643e7622fb759b0bce868ea5cf4843e9324b81b1b898489d7632ab65ef374ffc67ae119701445a29331abad14628ae6aea412d1e589087ca4d6299cc0e7e9b5fcf942379a2796e83e469083179d2877614155676b329db8557e48da2f3c76960b2d774540542e6054d757fcf0bc2d2498e3ddf8c31b125dd7313aa0f441f1913266edd7c76d829d9dfddb71d3b32f72f7d53a7b91bb36bbc72df2973eaac6dfac809b92bbcc988d52f47a0fb0f687cb6e212cca73a1bb70aa96b292effbd933c4603546b905edd846ea8fe8b09fac3d2839d6d90cf51c');
INSERT INTO replies VALUES(X'8f9c0d9698f5939a351b6ea730d022ac',X'197765c6a17f0352b4f92d9c9a4578a9',2,NULL,NULL,1782993600000,X'24e752a9e9656b80b4009afddeb5c4262dde2d629fbd702bdd004602257528f639d9cf171cd6f794eeea3511b684026c9f0ab954b811f5114ab213e3732c15e580ef9d498658a49f2cdf11c1588bf68496ca71ec4d6185bf69bb39eba9422e47120538f0532fac256e6d3c04893c1199f9d4ff9a0afab96790ca323759f15c99c039e53b934eb36c92f0defd61f71885d08bd7059b954fe1c7b666637180eab8a8d09f48ec32e81bfcce478fd1b7c5b80676ccd612b13346031a1c0aa45e3b78832b89c2566f4e53b7237c1491e6e650d70bc972b056a5581ce17d71382484b40683f0520179e997ec43444462caa45956f2a069f9720e0eb182382431feb774b88777827690f141e03fac9ed98efca89f97356b113a28e213bb5852e4c28f75f4bb69ad05e62f9ee05dab81e8b182a795d47dc60b9f85e53b64a46ef1072cd57f105cf8311c8bb91564fd5e3a5e31d7b334d4037c590e78def80fa3bc199fc6be9420d2eab9942076e60c895dcf71bc4488090574b867bbafb91e6a8863c869191b95af5c5def00f58242a6d4c6d2135dc719b0d8ee88c838fd754b15d3207ea0d6295f61300d2e1542b51259729a0e94debdb821ff541c3a4326223fe7f8ba7dd94cd75cab4a30691ee23f1b6f7d60fab85c58c68204a0f67642da781ffc4181392d520731b2db3c82d18d48de7854a23a3b8ca14ed7c12a12820b3f5193b2b11b4fdcd42629608a3b6d5042e5e76d6ccd039a3e8478bd6581da5dc6bb6af91fd9ec99ed982d5e94b25fe2c005cac58d2959971648ff12ab45add28792e5b21c928dc24ee026b23ccb8513d0c51b86fdad0e0fa8a8437411c7527b77f60536');
INSERT INTO replies VALUES(X'72c2bdbab1b0f6a5c682ae3f25d3a1b9',X'6aeb67dbc292604cae261c3b32a977f7',3,NULL,NULL,1782993601000,X'67373091e79d2fb9c44a4251f9a5c1f289da429d57512ffd1191a94b947c3c0dd3e3c265fdfbcbda6ca6f7862f8fe45f3fb7515ad3fc830010f9e8f67c0cba5eeb81627cbbad2e23c10667956b90bcb661e29667224998c01fae9237df6048a8b12162e5cf793ee9e95a8299bd1215438568919d31a11758cc51603920d27e6e92e2678696cf9a478289277c302a35d7891a074eb9ef4feeb75086482ca5e3b6bb41d7e9d87bdb4b194902b73d47e323ef5e910c2e790f59bc349279d1f5b6ef499ed2937a293f5d42250cee106200c0f5503cd7a68fd1760187ddeec5370263f853feddbe30ef370146232bb6a6116dc48d6883968442798224b3748ff565ca71c488687aade07959dcd543ddfc2944f9f7b753b3554ad150f69c269364cb62e5400c02c8b4b54f3e956bf73455e8c0542059e1f19320cf7e8a44a8b8301d7bd578e071b2b3b1c8e1b12d08ae03ce284f43968a62469e97eaa7f3132ecfff8ea056fbce8045a024c0720fc95b3f04f91d28ca02bfc323bd2ddf830319b90ffd14d346f3f9fa6aaa156b64d803e62f3d4537c308b0285aae6204704e49d49aac798863565a76355f6cd6b87858ecb6b32ac6856a11c816c69c1b96b46a39871b10e706943b9f5d1a41e38080a40d76d0c95d589b2527130926ac478d9d075d368c14099cc516c77084af5bac3367a0489d7d6153ab73abf89768fdcea8516f6b2e90cf5f56a29508406f26248cc77e8f726dcf4b950d586937c1b6');
INSERT INTO replies VALUES(X'623b8c692f3918bf6bcd0ae4c2539ed4',X'65174cc7ace7cbccb86fab50030f541d',3,NULL,NULL,1782993602000,X'45e85224badb4c4a624f7253a54b76f89db7dcff5d011f8e601734b8b8ba3d9072d7bb3c3cea2d17349506b72083375ca69c3cc4e2fba39b419c75cdbc2b7ca56624e2ef11036e13d9b70b67496664a9279b9753dfe8f5112f5c9295182fe3a6bd4468fbe9491d28ff');
INSERT INTO replies VALUES(X'b194e30891dcf97202dfa5ca563ce225',X'9b638e9654083a4a782bdf56bb714c2e',3,NULL,NULL,1782993602000,X'1be91e698abb69ebb4e008b711ecbfa66da266b0ddf079caf7e797ac55b5b2247aa4be16da49109f1cb58e74');
INSERT INTO replies VALUES(X'3e4f522f0e123b192ecff51407f956bd',X'bb53bfd0b07ed171e12585ba10d309d9',3,NULL,NULL,1782993602000,X'278da795b9f8e582cf76a09125766757db13646af924844429f46967c98c8296ae9808468c484e302bc8d403cd879e7648f8ca05f6348993efa79cb12a5749b3b808350a07fe3b688bda1b9143801a63a134a66f64e9e5c438c0d8ce9ca83282fa9d55e5b8f74ef6b42343ee58387ed52fb15b1ac5ae79303d7bad9e21a5fd0e17521d94e9f87f92b837b14343851519bfe94419c4bac7996f24d9678c8b33fa5b24ad78a8b7125d42d104a655d61cfa5de3efafaeac7e268525e53006421d6cfbcb2b4f3ba16f06ceeb2d9fe5126da1244bf29ab3ca27399b84843f48e1a3688eeec10e70d39e7e241fabadeb2eb1c425cd44eca8a3aed3b2f022c9721746d4d905c3335383401a95b49738e005b9e0e2c627e33b07199ec9aefc20aa50b6add08d55cc32fb20310d225a5c0ddbe819db0f3273b796cf386b5883d7121175802a0c0ffb4b86b007934a5066e49c75b17b93e820f023b4b699256b76c28f620d527dbd2c81ce9af663c187cb788485cacbcc27f4033aa7b52fe0ebbf807210b5f20d83dd82cbbead424172fcb9965df1f41b7823373355266eec5be6b2f1db3c6304dab51a4da9295caebc11c288d51caaff47f1cd98b019a19911d12c90992b497505f85ceb1f120683e48a831ebad478b8618d2b52b99ae8cf8e56d78cdd49e517901c8c89bd400800b174a61641d32dbd109ea0c6baa9bf7c945e58c58475d4fa9c404d6bff0168a67359e44b9b2f50132239fa1d02ec913387b6bc0b41587bc5251af24f9679cad4eed6433f2cf27d188e5d79cbe1662a836d81d9588ab464461ed8b7765ab979384fbbee9e3d6acccc5335d86a7aacde02c3d7c8045d1e1f299ee81e811ec7fde8e949e3621e758b7d9524a972e12d68faebd7ca6ce0ffee5d139498379b2a2576fcf5975fce0cdfa0f1c866be3804cec3ec4144a2a2db6d4cce8bf6ea3645659768646d22ec30cc8f433315ab2918a15fa72be2df059378afc6a02ede2f9b57bbe60a188c45c639365d327a5c64e9cb65');
INSERT INTO replies VALUES(X'8e8d7ea6fb78e4aeeaafd7bd0110484b',X'05e811f7d021fcfdf51625f24e15fbe7',3,NULL,NULL,1782993602000,X'34d695ff657414cae9127f99bc6d39b843bd50effb4a41e46816b13809a0e6f83e098cbade75dc41fe29ffef61205377efff0304246e6da8564b8fdfed8906d1d837338438232bda17c72ec67abcf8f0eb029f13ae0103706694b72178779c700124f201dc2a426b3e1f746ba3cf32fbb7b0d3f3bdcd4dffa0d874421013b624dcb889092ddcbce4fcc8da53f4ba83cc08df06f2adb23c6692552c59af87bbabb8f88eae46a7fb6596e9bb1786e731d9bf484dc1f6d98b211f43a016297e041fa74d5deb45e8c2e55428aa573a870d17a2f047edf0b16c8254da5f8a192947dc6f2e1be9a7066dfb63ae781a3b6d7ed6cba0cbb775aecd11b51c97fdedcf11170602f5ef0878938a381e2a00fcdcf515acbb08a4a3b86248085ad5e4693987be4501844eeb8c545dd6362f8976b44289b2827835f71995f6f4039d9c1265f07f831fe550d8e3dea78fade83828b38ee3923eddac7b414061f3360b7e99364e40f9d7fdc91138c563c958ad4e109c8caef63cd37650723ec90372ac48fb70a64f75659d15ce93367fc1ec6a19ed49ac79603a50de4cef393f3e7beac7ea261c3688a0bdb4518a97dd93353a9029cc2f0a2af0d0d0759f6f3a200e9fda97808c9a2f8b9349fc7c65531737cc1dd8abfda2c52392e252dc61a76f91159df6e0e7679e55d27aa33508aa5eb9f5d203380d30df85b46c912924dfcabd36febf79b93fbf54a1fc23e148f851f81f1931d5644a23ed88435fd1f529e015d853b58ab8e9b56192eb917d2ac9e08cc8256424e9435d8c28194cbe900ccf42d51ae3ef551eb65eb7d5210b8055a62ba21a06bdeb1d0da43571e019c031c7615a14ec04daaacb089500531e4da02f085238ffca8dcc2e5a2ecfa8c9c0043fb1d1bd34452c868157025e88a4df4bc310136ac87de89372da456e8756b6e46b1cd266913b31b700f4a095734670659c546b7842517d93efc09b03b5cfdff67d7ee78b32252df0b294d6383babdc42a01bd121fcbadac66825a465819ce7ec23f0c0df69bbf8b68107ed9c7270abe9bfa8bbfa0a072afdc536c2ad41ffb231a20fbf42ac623635fdb5dbf531b9ecce813eda7aa7ea336f05b1e4f3');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,4,NULL,X'addee24ab420c51ca70f519e24557204d8d312cf19814871deb3599bbf27d1f0878f696f34010e9f4d735da6ac6fdd9c1531232c3e2d8f18a602d4ee192734f8c97f8f1885e9279be355449234a5b3f6a6913a2686fa0a0a66becbe35816bd3914b7e645300dbc6c5cb6343c3830735a163fb6e3b2aeac7be8338d29877a0a15a938bada48262cd6149070c9bbaf1d97c8cfe5ba03126aa7a27d6267b9d47cb4629682');
INSERT INTO replies VALUES(X'748a9492ad1aa34c04cd71147d90ac28',X'751b4f66e226fab7d87b26e773189c21',3,NULL,NULL,1782993612000,X'8690f0ba3f808415b921331ead4d4e22db9fea4de40865d1facb00a9df88e3748d34f491cfcb8c4d9c50ec06d83160fc82535a4f517c4d44135e794b87e58657cdd1506b335c7db586409e57344425483447cf00f15d0ca848e62c5e89016eddda3634a54803d07f769fa8697660660b9ed949baab00795922660ea2');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce20072cb824414fad2ac9c9f (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.create','acme','wh_019f1d8ce20072cb824414fb8f690fa8 (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.create','acme','wh_019f1d8ce20072cb824414fcccd85715 (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.create','acme','wh_019f1d8ce20072cb824414fdeaff6069 (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.create','acme','wh_019f1d8ce20072cb824414fe1c699afe (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.create','acme','wh_019f1d8ce20072cb824414ff9fd433b2 (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce20072cb82441500758d08e9 (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce20072cb824414fad2ac9c9f','delivery.redrive','acme','dlv_019f1d8ce20072cb824415011f056d956a8f7d1257b1');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.test','acme','wh_019f1d8ce20072cb824414fb8f690fa8 (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.delete','acme','wh_019f1d8ce20072cb824414fe1c699afe (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.pause','acme','wh_019f1d8ce20072cb824414fb8f690fa8 (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.rotate_secret','acme','wh_019f1d8ce20072cb824414fb8f690fa8 (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce20072cb824414fad2ac9c9f','endpoint.recover','acme','wh_019f1d8ce20072cb824414fdeaff6069 (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e07657a7ab0e891ca92881 (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'key_019f1d8ce20072cb824414fad2ac9c9f','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce20072cb824414fad2ac9c9f','portal_link.create','acme','full access');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e07657a7ab0e8abe0b8fc6','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$3gA9MSPyvRxws0sb4h2QOQ$hzMBE87aqDvA8Eo6AfZpGeUGMZZZBDTsh3C842Q+PrQ',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e07657a7ab0e8b66e26c83','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$efIMRn5sLsx2zwgvvwenGA$80sB9SHZfXv6wogvKJqDaJ7tk8+lOEHZNapZxwUs1VA',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e07657a7ab0e8c6b005e7a','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$XkHPUQnKB7O6lyN3kNN5kw$1VPRyL8arv4quTLfeW/pwKlfXiVR/GpJUhFNKgwwqHU',1782907212000);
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
INSERT INTO sessions VALUES(X'b4fd9b51b1db14a8d480d88ba2f674f5bc8045bc16f804d9a6eef7d75923246d',X'019f1d8d10e07657a7ab0e8abe0b8fc6',NULL,NULL,NULL,0,1784116812000);
INSERT INTO sessions VALUES(X'0d6f7f8a7e8f1e70aaa50b9b10828a928e7039b52872f67cbe4a741563b423cd',NULL,X'019f1d8ce20072cb824414fad2ac9c9f',NULL,3,1,1782950412000);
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
INSERT INTO links VALUES(X'239f6f3357d3732ae59671cf1b01caeadf643486ee69458c7629251822def72c','invitation',NULL,NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000);
INSERT INTO links VALUES(X'a35b2bbf89bd80ed68bbe98c456847f3b73e67c1b914c4d03764fb6d8eeea20b','portal',NULL,X'019f1d8ce20072cb824414fad2ac9c9f',NULL,NULL,NULL,3,0,1782910812000);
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
