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
INSERT INTO instance VALUES(1,X'50e4977cc52cb4567520988c497ed41a063ed8de2b01f9dedb244a676590fb7e985aec598a4de8d6dda8d1ffb5a0cfbbb9e0',3,0,0);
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
INSERT INTO endpoints VALUES(1,X'019f1d8ce200756ebf663480989b5743',3,'hookwell','{"url":"http://***@127.0.0.1:46539/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}"}',X'58e14e4f6529845d0bb49071fd3d446582ad3b0ae1ba5f13d2c0b63dbe12758d0a769b9345f61cc9032353c114635cb4d3682ad399c20dc5da74d75c527bca1a9dd7033c9ed18dc4f59ddbe3ee07d76a72fea2d8c03752904f7f42a06cedb28d5103a527d6f6e8c4436b2a0254b98c1d0a0b9568e72d4ed91f173de9a8b1a58edeeb5d3cfa1f0a4960ba6a0da4c1c3b9aa255ed59ec344b0e42132f6eafacd1251cc0e2b1b1e46a1ac04cd4976ca222b0dad0f1644c8d25fec171fc264d332869b3b25f1aeee62cfe7d4dab67a84255acb6613c37e5640d912275f3df3e234bfe9137ee3d7beef',1782993602000,1782907202000,'manual',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(2,X'019f1d8ce200756ebf663481694a307d',3,'acme','{"url":"http://127.0.0.1:45053/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null}',X'ccddaa9d51acedf82f64414e660cffc4aa982e087a8df98835764baab79be3e0eb018a492062dbfe863281f4e222c21c8f5d7b030c12f6e82104d182d5f3e006ad712d3857179a15ef792bb0c71feabebf204642376fb07a01e3844f26e34c38413a831c7919c07d52311e7de245f259bba055f01578242d603c44ac14cd167901bcab934eafdb0193a92206b7d419f48cd89aefd4e1abb8d99c3777bc1221cd9f35cc',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(3,X'019f1d8ce200756ebf663482cc7e241a',3,'nerova','{"url":"http://127.0.0.1:45053/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'ba8fe81785ec337744465ac478ff399ab690ff2b103d55a6b2afb54f1e5db3890e4a890a08c2c6244c4071b084fbce26f3183796752a983fce3f68a6f9e4e3c48d2dac0f8cb97dbc17b0b2cbc5f505e5bde289c05388a0206a27a7a55b2782ba36831c69bf4f4207e660473967c29de6225667b8c27893409ae3a1d6d854cd4049e327fc1cd3ae3d44b72d2d9ae17728aec8cc96e3b6fcec63',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(4,X'019f1d8ce200756ebf6634833dd500b5',3,'standard','{"url":"http://127.0.0.1:45053/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0);
INSERT INTO endpoints VALUES(5,X'019f1d8ce200756ebf6634844d91f32b',3,'hookwell','{"url":"http://127.0.0.1:46539/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}"}',X'1feb0643ee874083c586ccd6afb8ad79a015209583b6aecb7cfd06f50c5f913a074ed3a57f83b6d64fe85f97c5ceb53aa1b235ec1eb58697e908e6d5de48df1856f0e0c5035a4d4f7f4e14a067e02f25af32fc436c4c039109703c606a72d2076ad217ff508a39617020666a2ea58b74d550ce2fe5cd073372760541607073eef9e4108cb1181de334798aacb08c338a9dad9ad585ba15dc2223a986222334acbc4f1e',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(6,X'019f1d8ce200756ebf6634858055923b',2,'neltava','{"url":"http://127.0.0.1:45053/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'adc80fc09da53c9331dd140ca7611864d543c56b0bde261d1826e240f4ffc31ba04a145b02e9710367f6d40a4fbeaa1e495c7d1d56e7b21040815b2aa00dc3ac0e437af7d6ab5ebf78c91115227250379683ed134cb5664a685e6672825c626df1d9bad9d42080a544bc11de4ad867503b6228e1523c72a97391b6b5d2a0dfce44d69ee63f5aa8f6bcb8af3f82e544881004b07874747e826520ef3ab990e1379d5a02',NULL,NULL,NULL,1782907200000,NULL,0);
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
INSERT INTO events VALUES(1,X'019f1d8ce200756ebf663486d78665ef',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce200756ebf663487d4b20eb6',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce200756ebf663482cc7e241a (127.0.0.1) of tenant acme was paused because a delivery used up its retries.","tenantId":"acme","endpointId":"wh_019f1d8ce200756ebf663482cc7e241a","cause":"http_status","consoleUrl":"http://127.0.0.1:43099/console/t/acme/endpoints/wh_019f1d8ce200756ebf663482cc7e241a"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d0701db27581c1098b7fba',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d0701db27581c28d39bed7',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e070b8be38394a0c59f552',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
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
INSERT INTO deliveries VALUES(1,1,0,2,1,1,119820662545821,0,NULL,NULL,1782907201000,NULL,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,25884119671171,1,20260701,NULL,NULL,1782907260000,2105461231656121239);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,81642706908046,0,NULL,NULL,1782907212000,NULL,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,115993908769359,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,2027392035452,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,101478707994168,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,130041216832099,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,6622491165057,1,20260701,NULL,NULL,NULL,2105461231656121239);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,50883045904032,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(5,6,4,1,0,0,117051058815029,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce200756ebf663486d78665ef"}');
INSERT INTO bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce200756ebf663486d78665ef","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d0701db27581c1098b7fba"}');
INSERT INTO bodies VALUES(4,1,NULL,'{"text": "evt_019f1d8ce9d0701db27581c28d39bed7"}');
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,2,'{"url":"http://127.0.0.1:45053/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(2,4,'{"url":"http://127.0.0.1:45053/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(3,3,'{"url":"http://127.0.0.1:45053/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(4,1,'{"url":"http://***@127.0.0.1:46539/***","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:45053/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]]}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,4,3,200,NULL,NULL,X'ed617a61c27affd65ea5204b71da99e4ea0d78f432a4e5bdaf7e4181065faf964fbbd17f2f0680359493de54112d56dbec690c98dab1566ea49071a4b646849a',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,4,0,200,NULL,NULL,X'e5e235b4a467606be5cddf7dc3c300fb70e1ad70e589303caeca45b2b79554383ade3279475bcd1d76f03d46726c943938ff58b66e24de6837fd5f3cc6c2a6a1',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,1,1,503,'http_status','HTTP 503',X'bc82057c9da7e2cb40fbba3c347465a2ec797e0436eb98fa8a243fc5f136363a6ff2fed94015eb2ee88aeaed33dcc1503be7f5980e9c33ac7fd09e3729fc187d',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,3,1,503,'http_status','HTTP 503',X'753d292f532133b7d99cac026a05e0e08a5ca312048f011717888b4f13c3ac0bf9e0609d220376c14786b72fe3756a47fdd8f5d21c19603cdd885d837a8bc0af',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,2,2,503,'http_status','HTTP 503',X'0f6fa7624e0ad16513219c2b49258267f2b6a94e48d6c8ab980c3ccb6845fcc4',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,4,0,200,NULL,NULL,X'244180010570caec5585f18697091336b26ac41e54c8fa73f8ce8248c3f612d8b21041cc652a80916e35b74f61984fb83b453bc2ed8eacf4da40532506bf9737',0,X'');
INSERT INTO attempts VALUES(5,6,1,2,1782907212000,0,5,0,503,'http_status','HTTP 503',X'219a42ae8137149b8e92e4b910eb71291a159fc5cc7107559284d5e381f104d8d64bcc4df5d27095b442ae73a68d0c626ad297dd47328998fa8594dcb40afbe2',0,X'4261636b20736f6f6e');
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
INSERT INTO recoveries VALUES(1,X'019f1d8d10e070b8be383949379965a1',3,1782907212000,0,'[]',1,1);
INSERT INTO recoveries VALUES(2,X'019f1d8d10e070b8be38394f3912984b',6,1782907212000,0,'[{"start":0,"end":6}]',1,0);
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
INSERT INTO hourly_durations VALUES(3,495252,1,2);
INSERT INTO hourly_durations VALUES(3,495252,2,1);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce200756ebf66347f0b757805',X'1f872c4e4accf2e1e19a90865e50431df85c6f82d731c2142e347bd1183d20c5','hwk_11b876af','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e070b8be38394b8a74a220',X'330413a1cd4d8d64b7d0bafe55382ff2970caaed68d35ebd79454c7b3016a82e','hwk_4f295155','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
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
INSERT INTO replies VALUES(X'b4b53509717947ec70f2572dc2e98588',X'24c9532feecf0aa34beec91a7263c004',3,NULL,NULL,1782993600000,X'4be1ada7dd6e093e15f00616c01afa9d1bedc6b19ccf9db0b7235c55a71b9dc1851c73952d8154fc911d30bfd4116a70c4c1448c9b06f1248a83d1ae66d4f16c825e852a5b630dac281a32cfe6f4384e3e5e8fc1ed5c3bdc2fc1a63fd5b4b08260dfdaffff98b9ce4cf8c0be2b8202246dbaf65447126cf1d33b1dd57878de7ab5bbfda4315518dbb9cba204ce31238500219635e4df5237c9e5018504fd586c34041e7c0a771840095ef673c5789a0eb43e6ff494f35a26cb3f6de2b338dfe69f4775ea7e8f486ecc70a00d24ef9abdd1ab33e068dd9e998d6b21a4e48f1c547cceb5a69e983bd612dde40ec4e15de5d9947c533845960e901b210244fc6ff781ce6a2e6df5a2cd8eeb4996539df6c814d5f2ebbe78dd6ef51db42691f5c17bc88d39af067b04d226b63345b5cf2bc29250460a03df8b84026a7fae456e23193616be2a2e054f080d94d6206ed7afc6b6f6a1d312549d5f4af7c7bf4399752466220c18655d0bb9f4cfa87fbde8f0cdea43c0d7f8990894e18bde093f892a40a7438da0f8e6d4822a7b9502b21be0bd8f08e978226c6542aba56b4bd030e4117b114cfb539bcc417c9ea52d9c33632673bbec1b8c85a4de12feed351a7a653042e4f0ff562fe54a07644e7c70ffda51d50d17a0817a0f6cd62ac81f57ee3a6acf5053443268ee0954a1ef0278707977e2ce401e52ebb7db6e34f450adcddc1382d520e4550eafb43e25fdf454deea0077f4a687c6e154a526c334dc63daba7d3fe3d8447996f70f16b66af78faaafc799ff07d5d00dfcd1c87f3c332e08698e682c303753ceeef62f4c0d31cc8d1da6d83d22746c23957dd0b0844185039d46892e1e25b91f4f90aa2657602d0f365083ee99ad45b6a8bdf16b8dd240f0b18402eb021a4345dfec040113d793046216ca39d7e4e5f2d142b7');
INSERT INTO replies VALUES(X'3dc7167662148e8fcbf78c7eeae9394e',X'ee5a4223a9462490268e9f0e2a603bd3',3,NULL,NULL,1782993600000,X'dbd53cfd2263f90499ec2c53ebe9d9dfadbdd7130e1c349aa1f3127268da35b622399dddd11b9bc25673c34ce3c296354e01c34179b9ff91bd7ba95d8f1f9ea87558b256a3f852ed5464757ac886a3eb9c5ecb5c1e965d1ac47afd77b7ed2f6cab2bffb7456abb94b9ea96753707971390139c26adc8c67f8a65308a7038143648d015c9345513f82092cd711eac465fb0dbbec72e6153ac55f264a3d33d05cce035961797fc30a2559f9547d74cc7c7f30bc576a6c72e7ab38f81f65f18024e267e688c545c21999ed0da1e2d33de1a918799c9fba762f6a2b3f165bf63af1a1222f929404b453e2220b6ccc6ce1ab2107f4db1872baab8da2ddbdd4c255db1d6e261d4433829488685ce65d5a475629b2036fe346b50c564dfcad84540d592f35e2b79cc447f4c2455e9d8badea98eae35b9f80cabec7b1e7848dbebe073da4b1601ba83b08f0f6052ac304aa94fcf03267bbc1c410dbac68eac54f48882bfd35770f023c5dd07f817d86a978dfb151957955c28cf88fb3474ec87e00a6deed0cec57241250222fccdd74700779a980da058b1e1894a588193bcde53992c357876d8afd51792d367150d8bea13c93b25b2ea195816b294e98662c168beaf818f554b6b811fc4d3803aab910cfe8ab778846080d42a35c39395767a6306fd812d5a940748c167f388dfd584b2607ed4bff54038864b4787361702a76d1422d72a95fe7cddd873fc49ae12d552865258b7305016883a82b9514fb5fc3b4e7dbe90927aa03da4bcc0dff8f32bd83944d95f9a221baa8b9728e2dbde9ece76f85ff302f5c4b83f6d4e6b7686959929d80800486e753d08280d41b5ba104d33');
INSERT INTO replies VALUES(X'318f8574577a57b2fb21620babb954b6',X'65f4a107215f0642279a0f9bf350bbf3',3,NULL,NULL,1782993600000,X'f272ff9477a4d5043ae64c2ab1c3514a9c85a2daa13af54e38b778349b443fab0769087009c152043e732f73e780efb127bf3a243fb6d0020e2e1ff87a2cf84631483581e3f92b4181f641e8ab384f0d6b0fe0497bd958d7f22e6d0abe4ac55751ff75c25850dbc59301516836d47b4e520d711a8979e2feef5fbd5622ad7e8895d1b6551789bd6b1214d402a1e7ccbec01178a5091661efe0861c651bdb10b2d301c2f898d4511d9ab34dff57c6497dd13de1bb090f01a9aa862c1ffcc58acedb59e5bbfd250b1322f9099f5ad64bec1160942be4128733095d6e0446077d0deb5d6a0371a026d7e5c7e43404eba1d64a4beb2187ca3648e865a5d84f6cc950d6cc106d9754f9db7cc39df50fe5aa04f7047760e00aba5ab030337e8f56894f050c398a1ffa23ac88817f70875f2bcee5a188e99d704b12e6c1745e851df01e546ebff1695614e2010c2b2b5a73bcb097b58d58a054bcdadaa4a9409e2ecc629b43bf14918bbd42a664b8d8e542476358676b3c4d5dece8500dd4ee59776dc9d35c405549bf34cdaf465eb98ff3f499e0383a7f46a6fe88f26a443938003060c7b14927d1f25a75989bd6cd74ce4ca730fa419fbaf9089960fc5e382b4585293829eec80facaebc289fc8e5f056733b8b332f0641a56e9d9e6313648dad8fc3b46c506712a3e7addcf503b084e847363c5fac7022c5968a3a843edc44316a9ea4d062c45f82bc4192977672621dd0ac3fd37f099009eb9e202a0ab662a43ca7ae2a2b457b40ad663d6bc2f942ef67b20fe41a3fcee2bb8c2637896e7aafa5c4a07acfae28e50362c89839c72fe0b5f271a320b24a');
INSERT INTO replies VALUES(X'34aa350e34974f724eefc32edf28c29b',X'26de95b3b25789ed759a2f6912c318d7',3,NULL,NULL,1782993600000,X'8e6f2b538aa7637a0b90975d47af2ab5a8cdfd6c7cd7087d2fd529ac93b5dc37970b78aa0e3aa3c89d6234b175c7b7a956c9608de6d0e9f3e5033af6dec74cea102831198d24078a70961f247596a459967231e76206654343b338ac4a983c6d61c6a69a42ce7630979e46957e7d15b6026fad485fecf3dfcbe4498869ae1536ffaaed4c7ceb613fc994a868b83e6927c5b8117813429f8c619225b4bc9884facc1d2109184e4f9b3db35ce899f7e8c186f2091ea6659e4e4b869bfaa7af55c81028a89c8aa795a892485f0466c1cc6a3fbecaaf371c9cd559e846ef9596f571f4beddd6f581d2865fb9b472b222db4e0dc889e965bcec2752345c01560ef05fae59bf3589cad0b2b494662e1dfab8aa1c9a3940f6fce1a3ac9b6025d26f06c23474e4f617b82379466239818392eab8aa89cb7072b2aa13f002079360c6bfc71d25f5e9f8eef2825676f8620be5d23c1b14aac7d30c13af61322b07c66922ee8702122f74a3d70ff17e6f45dd5737064fc687534901fd5aefdeaf2b1daed7136cedb2f6d9ed20b43c3faced513f76716e423bb0786330e5d089d71eb8289c84b884c8ee322b3e8f088e1b3c9db67364945372b31e6b835f9670d9575b423944538f01db683fb03a7a6b15cfc2c9eb2695986f3ba24cba0380e53c4e114e3ef81d9e3b9e34e8e183811d254fb4dde434f8aa999cb493d50f027f22cf170f7cfd6e0050b6f9fdbe0846708e93fc841c8dd496368b3bcaf911c6e447274fe8a53f21522e82749baba10ee609a59a4e85f2dd2436028e2b50a86d834bb46ca82fbbd24a2a804eb106715ad152193b6db21d6ff5ee1e40a1f0999fa64fe92830c189b71ca2');
INSERT INTO replies VALUES(X'bf34877f7cffbe78a48eab0cc561a555',X'6d1e377294585e1f36d037c006f38015',3,NULL,NULL,1782993600000,X'37727ae3df0aa1f18258262bf603d7b8a43720c78d4e5c4f02ee6ad9cfd7511f1ddef4a02620d81bf3b8822af4945ff0b7c8721a0cf0ad12300a74ad4e673141d2e67e50964bb1b24ad18dc2ef3793faf2717067ca4f42bb818057a153b90e8049774630d5008260131c519453205f01d6792d2ddab215040b8d05d0d615e69a144caa9c10d539b9f976573bd9ec81f11c4be40e3e4c736e968cdd4d3eff92f317e5a2a056c23a62d649b3a2525d945daa76f84554fc7f8f5323e0c8168e5636142ab1c265d24db1767d3cdc4210159a52d8cde58ed2717974e47f90d67fed352e1ccdf74ae04999403e83ca7d6c807f83c2999b273d115450e59d3b4a9fb30d648b5d5a654f12f72d3d974eca6c8db8bbee31e5eb93adadccaa2e30f9151632f5fcba0a831f3426860e3c0833e55ac8d3db7faf253fac273ac78bdc9f7b7333c67eb5d802c3847fb2f9f67fc615f730b997c9bc6d5b3061564720d18e350a0eedb9e0c63fd5ba07e58cbc63cec9dc1c2da2f909a886f6b4dd8e3f7689c85138d2de0cea98732fc6671004f5407f42d0236aef034bb988a7b7235620574b659fffb8c1f4913e0cd63fb92486e1f55d628fbae818d838dd151ad94aea9da157e7a6d5b59fd3747f586eb7e392d7dd1cfa7e3c40a0e467de3800cf2189a626b32e52171cc33ad909d7478cdebec86ccd9cf3a102ca26bef3ef17909f224fdc8142d70ee4cc78dbf25297d3db14dd7efbfa30dba9d41c5f8c60e54bf04d8c27dcde468b9e60c62ea89ddd41d8a1dd67db26984745f095c6d4b402e570840f3cc2ffab4cda61d00e5430cc3ea1daf4ac46b961ea4ec7ad6c452cfc8a37343da6ee32c41882fbf4afc6a85aac5db6c37a23cd2d1b615a5b7807e98ebae7e40cbd7ea6d0d8eb3d788ab5fd133a16aa94b2fafd0d941fa867494023ed154f662b02d2946fc95bbc6f6be417d865f8cce17b82b71741f0c6');
INSERT INTO replies VALUES(X'0dde8288bea2e61f38ab9ae21863f6e6',X'69adc217fbb98c69730508347ff66bc5',2,NULL,NULL,1782993600000,X'63f6beda7a8cde20116cdf2de9076bafc00dbf0fed7f1f18a9a777e03e371297e009a1f96d81f10cf2fd7e75ce937dac21f0f3c075dfa1f054bd61b67feb7f5b7e7aa305c08f79192b1e8eff2ab7ec82d3d7c0c442abb64cd37e2ac371053e45b4cdc4874256f9281dd672c207aca2c837d731ca7e05987f5592b45cd400d566fe06df420dd616dd06e08648e53d4f00a304099d10b49717714d87b80e16e70ebf6ac9c7573c232f5871c91ff5fc196c0992aefe3c235c18d3ebb43f25554a045a72df42e38c4d520bd1cbcd390b78d749c59910ac8135f1a7c138f1317fc9c90100ec874cf72c03837ff626f857a4b7a3e33dd16528a5fc93fa5051626a804d50076a771b34603d46001569981241c728ecb9c238138dc148e8fdeef1660ed1f1f5fb9f2f76b4d4c8e9d21bfbdfc3e9ab15538496e44b9fc5c97aa93a3908f90e193fb478f60a3cb819301b06511e87696b72549600c369ed1e45b9a21ef789041413d51022f5782c3726e3e18343a326656bdaad135252657db4fd0ed40408afb391a04d4424607d5e664dfbc7c3bb12a9031a8568fac4553e727a283fef5a517d9af6132fd2cc397e0f56dae14bebe881be6c741b1e38cb0168752cb58a87b2d9809d3c0d8ce3115d0cb0138f78d050e541ec8c57a3096e59479ef8e6cdde70886f938f741e4a5b4c8415eb19c903053140707c852134589b3d64d116d55ed2b0d157e0d01877d8573ba246c6a245f0793c1c2a612b5f09a4db7843d765125ad3be9059b4a70024244830fe18be8ce27d2fd9975006a3816ee6b64007b8deaf0aff6ceaa3aee886f550543e509b3849501b6c92bb4c333007834c633e2bea');
INSERT INTO replies VALUES(X'12b89b6c2cec7791b361e64ebd4a4a53',X'd076aaf06b18cb9a5351c8ca8ec3279f',3,NULL,NULL,1782993601000,X'2cf9734a43477bf0155e9a34c26c99c96a59388d3e5e9800bcb6c6ce66d2f534de6e6eec6dba5bafa507370e7ed746ecfae502ee5d7772dc9149df4e506a2da5af0394fb83e4b9eb5d32b7b34d1d5e029460e9ec1037e5e481a2277e359a1b1c54236053b21f8c854df04300c6a89a9596aba92b455dd1735141c825f80f098db14a41d568f6e4b0e85e4b4715278a691c106648ffff38785e4b529a947e473da0da297d72ac35a4d70815017914b6340f1daa69a9e546f2f3c4c4d55d8cff172eabf2c3c855753fec5ffe5867fa5dbafa97b7b540929a258c28290fe146952ee9e485d6bef05dde0a5b29d715b0c8e0f605d3e46f5fbed121bf0e0f446ddc7a6d5c532499318b138b06d6d2b31e6fdf78f20422061da6781548fac1765e30b221f972431a8ddf2b507311078364033b539925c2859f51c320a9c85cd4164fd689af2637edf6e8e24e3e18482b4a44e88532fdc35c0697d8c5d91474da6ae965e17b4f4e3a96ad3882310ab5d128f691ffdbbe5ee751da12d5996acc3df7ca1152b159e0c94a088c6bf23060fd6e6b178de8b78c58c84701b05e44a527a07a8d81bcdf8c3d64ac83b405e346a7ebdc33aec3cf7c25f3695af1310027c4e9b74b636d86964ab50622ad2b1344824ccb3492dccdf0307de6f1399e462bc1edc28500b2f8d24980de194116209602c1b623f520217e20ce856a545487034af7e6fce61ac281dc0442510cacc0d09b93d8ccb491d20b63f9fab8b8bbd3');
INSERT INTO replies VALUES(X'ff703b76cc022e9e7f18ac7d559b9106',X'c99e8f354e036e53eaa5225dff62ae9d',3,NULL,NULL,1782993602000,X'0939b03b40f37b88035833e28650cefa7dbfcc8ec78b9f3a8b2d4a4e91860a871336cfce9d769eee057cc56364304f87f8f38067b81059b0a728dff80114b65d68558fc7a70fc8a8fa18668502334253c78dc30a36e942048994130be1205a16f9860d86017114463c');
INSERT INTO replies VALUES(X'f1f37bb03672d22dbff0cb50b3e203e7',X'dc5f40e23f310e2e4225d250aeed5e8c',3,NULL,NULL,1782993602000,X'21fb298c579b969bf12dca936d92f2a520b90a89a7591912ace07d249a8c317ff6a264d28dbd3ec99d3069a4');
INSERT INTO replies VALUES(X'31f729ba5cadc13d24410536bfbcc62b',X'df6a5fc131d7e087e89838ca0bcd1216',3,NULL,NULL,1782993602000,X'2c005a04394ecb09b3d8d3846fd363506dac64c6880a1a6082cceacfd5110b2ee2e33aac842c161bfb9aa978a017055b319b0aac7e6d038c043cc6b0c054d719f0a1d01d7f7e80aef6ec0f7abbfcda89bc4495531dcc49fb89702286acebd3c476691a884a0e2fcbecac0d5f71e7f1f15a5600bce081dfc2ea1003c5e4e1a7229fe75d6a24a6d6e9e9e7e0a9504ddc5f74e9d920f7073fa6eab7b51ac28ecb6d946eac48545550482ab6259b80a8125b0067cd63f37979287246b04ce2c9943e564045ca2b797406960b0c0ef50383a7773b525ff01e886dc0271ca3dcb181908418c7d4741c3a3488a9a0510ac70e1cfdca987adb81f22a48cea0699d4037e7f10b13bf40d429a87ead732082967b0fc2b7ea8a789004bfd3eb015d17a428370d07bc68b2b3849bae2d6be511e82d9062721f58b829809150faf3aaa230ab104853321aa0f12102d8c7b83c73c70b1ff8562660e43a9a1a6cb327d7f2fa0d74e1e7a8b0a68b27ad466dbe488d858f3cada19113c6348c0f1e600a39fb79453accd7fb85d0dd31d1fd9e079abb960bf7a28d0bcf78ffa1e0f60c7b96853e389ce39bbae9079277e84cad0f8043ee67f202f4e8f73d8eba932cda3777388787577803c967355d3487d94c96e3f6e8247c429cb78d72962d4e8f06441feed356868119f4d1a79d401f7b9f0bc7213f326e4237ea9714b7abbcf1e2e19adc1764dd65d7ae92c058eea14f80f9cec17dc4ae51220b4ee9c5136cdf8b91f2e3057d57353fbe45ea4092a8cbd4c7f6f3d887807edca02f6c3616da5e609454d63038f3fa7716ece954ac78ae7787620de8fa32536c81b45ce0f38d57f647d8612b8ed2af759028025d039e988071678996e597ce06c25750a859dee5b256118831654aeda41dade954585ccfd5cfd2c0fbfc7f840ef1521eaa25fcb3c04135dc6d9083d50b528b3e9adf38375f8125f5de4090d5cb905b8a4c3cc3c684ac56a673bde9a4bdb82785dd4859808cfa66e34660f382665f024d6f180143a8');
INSERT INTO replies VALUES(X'7c8ed0902b11c42beaff76b5f189a6c0',X'd1b4957de0f4a5b7637b356fb18f6530',3,NULL,NULL,1782993602000,X'50328b8678a6248d13a044379b455b43e672c69a0abecbeca65cf6f4facc317638d4c662d9d55bbd1ee20099513ba25f9cfcd01d5b11b6c9b1394d870c3d112e924ce705934b8905beb927cd0396ef99cd6b483af5d4824337b9dde3d844de0c855c63c4336c2b2307b33154ff3e6a52ad77dfe58b560881ea762ef719dc812a2c8f50ba07b58e66844e955f813cba86cfa5a3472b24336a64db6e7d3ce812bb9d8fba4d0dce05da07f1d7c130822b159169fc294849568b80e33fe7a0864fc0e9091f4ede74c8545767cb3f508e5e4acf4700528f29eb9611f8dc1d82b2fe43d16cbba2ed5be1126ce1a33fdd46e66e310cc4db1acfc528b03bac676ea2c8417aa8c72655417dd71dc9d7f872a5116193585f12f5f1b658bf8e8044805f4e689e13304911755b10c58d9d0728626b635744ba6e3e0641c687c6b25e3269bb43e460a16c24f0dcc153868d9beed49c5346e0a3cab1cf6fdc74f8e8262dc4cc912795ceb9afa8665a91fe60f291839f49e9ff355d23d62f2687042a432389adc74aaaab1d1fb63053cad1c62cbd39a748412e6a29bf6382c631cbf4c81d64a88c1572ef78ffa35d733b6c0e816d6efffdd1659a9567701dce2dd2fee5b218d61fb8edeb60406bfc4e591805e5e704ccd66163093030ee441e954fdd67f3f9f24d3278b40c9385f9ac18d29114986b4ee247bfa5782232ec3041ed5cdde49c70667975483247f479f18da4a37ef3d22682c1093efe0adcc9f7b6cbc182e78ce7192967e212ea5537fe36c81f62a55e060d32ebd98e18a7d22272f9f9e9649a71fee996d0b742b2eae8c19e038b4e10f343f2ca92a504f8cf8473512b8295bf70e4a14ab748e2a2cf8b018e92a71b1bcda5a9f29d1bf776faf6da59f6ba71bf607e1f46b64948907023e505a3c43be5c4122a38ad3f97a2ff6850fa8209da6459e0dd6d1990ade05953457a4137c80338629c85b35e834329a04fd2f1bf4d9d2bdf5dc0c573266fc76c00c0e63eba2a58c277c78bb337f5b7d4fd440cafdec614c02caeada5d45848ff2f9970dc1cf2cb12534b6a5255c453720efd9245c98b850c7149df5381087468677b7155fefa9880ee05c365');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,4,NULL,X'b2b824c7f6c6bdfa4c138d15277235d341616e79684d6c2f66aadea43be230e096c3290a7232a85a4ac19bb9ee796e64cd821e9a85e70268854adbb9635bc093cad2a10ea5153fab57d6579f48888ab2c5b82165ff8af00b36b4c0f24b310662394c966ebe53d0b309247869eacfeca54873e48d24b2b25e7716f2e06d22487075a44ab27341a146a92f7e94cc6dbf89823b05c3261fb27e42e917001b1574eaed081e');
INSERT INTO replies VALUES(X'3fac9880f9105e2c14c12060c8ddfb16',X'2bd70d1d21e806ef13378dc7f7376cba',3,NULL,NULL,1782993612000,X'4d34244aa5d6c26ceb8b81a555899c4480ca2228088141bdc23a3efc98ac584e92e008642dd1a5b27626af7f55b378acb32806420a7b343499659cc58220b943cd8ae483c396a21ccc034b33f7b69fc5aab7f7e293fee9022d5c615617aec923afc4a3dd1d33b136789f4f7a71e19027f6c5bba7685ab017574632b2');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce200756ebf66347f0b757805 (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.create','acme','wh_019f1d8ce200756ebf663480989b5743 (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.create','acme','wh_019f1d8ce200756ebf663481694a307d (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.create','acme','wh_019f1d8ce200756ebf663482cc7e241a (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.create','acme','wh_019f1d8ce200756ebf6634833dd500b5 (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.create','acme','wh_019f1d8ce200756ebf6634844d91f32b (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce200756ebf6634858055923b (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce200756ebf66347f0b757805','delivery.redrive','acme','dlv_019f1d8ce200756ebf663486d78665ef6cf9ec071d9d');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.test','acme','wh_019f1d8ce200756ebf663480989b5743 (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.delete','acme','wh_019f1d8ce200756ebf6634833dd500b5 (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.pause','acme','wh_019f1d8ce200756ebf663480989b5743 (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.rotate_secret','acme','wh_019f1d8ce200756ebf663480989b5743 (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce200756ebf66347f0b757805','endpoint.recover','acme','wh_019f1d8ce200756ebf663482cc7e241a (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e070b8be38394b8a74a220 (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'key_019f1d8ce200756ebf66347f0b757805','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce200756ebf66347f0b757805','portal_link.create','acme','full access');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e070b8be38394cf6971a55','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$9yZ/y9sEjDaLXeS3uP4owA$F8PCl1TD50kwRC6GlUY4mpfEaOrRrBwnMMDicutDgw8',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e070b8be38394de9d19d8a','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$4KO4Qf3eHP9tLjft+xEySQ$guvuwVALuiJsCw1gLdIE3Pgr+7/NiVuhRdHTyZX4Njw',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e070b8be38394e29640a9c','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$jrsIfMxZTrDYhOF7LWqJIg$CNzipybapKZKflfvm7PHIp9ZTFp3SQ2gpVeoTtennnY',1782907212000);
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
INSERT INTO sessions VALUES(X'4c1d67f167fb8290f08970a8f4a183c6553b9ccceaa00b0410279a64536bad56',X'019f1d8d10e070b8be38394cf6971a55',NULL,NULL,NULL,0,1784116812000);
INSERT INTO sessions VALUES(X'1ae35f0b15923fe89a96cb258269546e0d866b799a282996fc4b35c296df72e6',NULL,X'019f1d8ce200756ebf66347f0b757805',NULL,3,1,1782950412000);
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
INSERT INTO links VALUES(X'50a2bbbf7cccd5c4f914e2badd332ae2745326b8b3691e6ae30c16c0ed110b75','invitation',NULL,NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000);
INSERT INTO links VALUES(X'ff62fa938146eaa685be436970e6983adecec493cfe36b6aa67ce82df3d44200','portal',NULL,X'019f1d8ce200756ebf66347f0b757805',NULL,NULL,NULL,3,0,1782910812000);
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
