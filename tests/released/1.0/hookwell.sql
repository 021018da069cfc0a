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
INSERT INTO instance VALUES(1,X'2596cf71e02060f77e10e758811e130cfd121034ae597e7f4a9830b577b4cbe7efffa3abe1c5a4e5a8e1b5bb945edc6348c2',3,0,0);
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
INSERT INTO endpoints VALUES(1,X'019f1d8ce200764fadb7d968c90bcc50',3,'hookwell','{"url":"http://***@127.0.0.1:34831/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}"}',X'750c189d82d1453656c275e3e5adcf7e2921bf008f2735811158d367f54b281f2f2247d9336aed2c35c5e508cca66cdf1c15471500d0e0aa066a3b2c6a8861a1c47b4f64e65159b3412a37542393803485741c9cccec7baee82589a0b9f981b5babcc90f1c35040d33b703af99098bed6fbb6caab0ff15821fc395db68ea3a2906481c35b6b22ded0f3423dbd831a36952ad43f879776ee8d23110cf2b7d0812326cf38130a186b69fae67f8ab031f697776821642ca1175e1b386a87cbc770c237a0d118fa441a28d54b2326bcc0c31e7e0d52d955398af700be2d486e55a6415421b5c0c2773',1782993602000,1782907202000,'manual',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(2,X'019f1d8ce200764fadb7d969759ef570',3,'acme','{"url":"http://127.0.0.1:34357/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null}',X'da64bb199a13d514e0c71b905e959f63c662b65a2c771fa816071e1cb219bf124e6801530bf1334e65189ba0b8c91ed640e480439366032db4c50c7024f32f8d3a84da8e329f77f3f1fa023c7eef85c960236d94aceaff37b7608896526012959fb72430aa36e5e6eee298e66fa1e7e3691ca0af1296a6deca6c744621cc5f951b07389091ee7deb2afc8da4e2d7bb07bbf96dbb0989972425d861250560cbab2777c4',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(3,X'019f1d8ce200764fadb7d96a7d89d1dc',3,'nerova','{"url":"http://127.0.0.1:34357/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'2bff99e005d0ca0ccd6f8c6c75abd3cd5f036250ed56bb0e74c72e7eda58eb7984b4425899711ec294cad2bae40db6c519d4c2dad9c248e70433cb2f694ba9315dfb64bd00f5daaa6c80c2808f9dfb83188a97aa090fc705060b34c2f259071b75bd0f888ffac1507d9cf63ceb6a4e99729526b9992a38f9d9b67af02b221289922e846e4e3782dd4fb0b63ea5e7cbe44ef745068f3d365ea5',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(4,X'019f1d8ce200764fadb7d96bf36e61a6',3,'standard','{"url":"http://127.0.0.1:34357/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0);
INSERT INTO endpoints VALUES(5,X'019f1d8ce200764fadb7d96c087cb952',3,'hookwell','{"url":"http://127.0.0.1:34831/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}"}',X'810e9890d9efa6d7b3a9d5c87354750922dbb6176952ac6fd4492b1132f18007c87edc23a1d61d994d49ad9117a30bab15e183998dc832f2d1c0d9af0f917b2398d8a2ca5ad435259bd8dc023015fb3dc1865a7dc790f7e68935c0d8e54d51e78b2fd9511667ad9a1f1d2574acf99efd986eda9a3e63037f71cee84f91d22109cab534da0a61d6988999cf9d2315147df8a5116fbb3d0b60fa7f5642f39dcf09db477a',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(6,X'019f1d8ce200764fadb7d96d25d2da13',2,'neltava','{"url":"http://127.0.0.1:34357/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'8caf1efbac3aff1197b092c28096648769e92419f4ee7c8edba21e34ff561ae08d009fbea0e22743ad03331bd39af2f32bacbf17ba634ffe2ba22f005d128f68fe92349e59131fab9900c14a4b0391e5fb34a95d5b78cd75eaf6fb96c14dddbdd7ba63dc7a0855ae2710b68b071a9b96daebe2225433bbc802f875d07163336ef58881910f20e846cf80def67ae3a0c7ca5fb048ea03d3a4db63d321c71280636d505a',NULL,NULL,NULL,1782907200000,NULL,0);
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
INSERT INTO events VALUES(1,X'019f1d8ce200764fadb7d96e0edefd87',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce200764fadb7d96f40ef2375',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce200764fadb7d96a7d89d1dc (127.0.0.1) of tenant acme was paused because a delivery used up its retries.","tenantId":"acme","endpointId":"wh_019f1d8ce200764fadb7d96a7d89d1dc","cause":"http_status","consoleUrl":"http://127.0.0.1:36737/console/t/acme/endpoints/wh_019f1d8ce200764fadb7d96a7d89d1dc"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d074dcbc05ae7499186977',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d074dcbc05ae7512b2022c',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e0708988344dacac9e9252',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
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
INSERT INTO deliveries VALUES(1,1,0,2,1,1,88031333774239,0,NULL,NULL,1782907201000,NULL,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,75088912553227,1,20260701,NULL,NULL,1782907260000,2105461231656121239);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,19137868812774,0,NULL,NULL,1782907212000,NULL,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,115241531307371,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,73227707690469,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,51795939653807,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,7692815588314,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,128530665913396,1,20260701,NULL,NULL,NULL,2105461231656121239);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,61972130945333,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(5,6,4,1,0,0,68440884031133,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce200764fadb7d96e0edefd87"}');
INSERT INTO bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce200764fadb7d96e0edefd87","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d074dcbc05ae7499186977"}');
INSERT INTO bodies VALUES(4,1,NULL,'{"text": "evt_019f1d8ce9d074dcbc05ae7512b2022c"}');
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,1,'{"url":"http://***@127.0.0.1:34831/***","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(2,2,'{"url":"http://127.0.0.1:34357/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(3,3,'{"url":"http://127.0.0.1:34357/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(4,4,'{"url":"http://127.0.0.1:34357/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:34357/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]]}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,1,1,200,NULL,NULL,X'5d1b3c9febc66c2f041b7c956ae8c10706eca12737351a90ef9883644d30a28933f605605bf7259689fbb2f85d9f6d8cd07b56bf7253c0d7e53ee7f2a37cfbec',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,1,0,200,NULL,NULL,X'366daf9cab4002618bdd2630b3c3bbb1d1d6c40b94375e517a9cf9b5db0e14c4ac7819bde91fe5da82a56d4757be0affa9cb91986bb688e96c6b645be2b459df',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,2,1,503,'http_status','HTTP 503',X'e81c23b4bb149ea70e84eee2154b37f58669c4024eaa2e7ccd5977db92f62fd31d23fa612fcf1b02282b675ebd4fddd05653c6c7843fe19f6ef8277bf805bdc5',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,3,2,503,'http_status','HTTP 503',X'cdead997d0d662265cba8eba7aacd9ea22bfbf2b85f6e4c46d503a6caa02d42e3988ab1f2bc09b71bd2625876ff5f39ae59274de450228b13426f087d7b7f9e1',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,4,0,503,'http_status','HTTP 503',X'28f77ec08da7daa466712572e00912d2406191b5c26bd872e303a7480228e5b1',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,1,0,200,NULL,NULL,X'96ae0ff72af04012642632279a68c55b07b0548cb68aa0e2b68df36acfb564cb44e68aac03424637680450f0ad2b83e9e03d72100c80901cd827815892c63e65',0,X'');
INSERT INTO attempts VALUES(5,6,1,2,1782907212000,0,5,0,503,'http_status','HTTP 503',X'6df626eacb578c9d3ff0dd415414376758f6ec6087f41abf7537eb8bb0624f214edfe3f974c7c7ce96a8018a9700abbb1dc2125efe73a2641fa257aa63afde82',0,X'4261636b20736f6f6e');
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
INSERT INTO recoveries VALUES(1,X'019f1d8d10e0708988344dabafb6408a',3,1782907212000,0,'[]',1,1);
INSERT INTO recoveries VALUES(2,X'019f1d8d10e0708988344db1b0aa1f62',6,1782907212000,0,'[{"start":0,"end":6}]',1,0);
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
INSERT INTO hourly_durations VALUES(3,495252,0,3);
INSERT INTO hourly_durations VALUES(3,495252,1,2);
INSERT INTO hourly_durations VALUES(3,495252,2,1);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce200764fadb7d967d915205b',X'b90da81bc533c4f86b736a477741f2fa37411b899783b3be951303ec16743a92','hwk_69a8d87a','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e0708988344dad25d2dd3e',X'74b5d7969452fc824e7454bd582b49f0622dc75c1619962c9e3921052a3b6c8f','hwk_ea62894c','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
CREATE TABLE replies (
  hash        BLOB PRIMARY KEY,  -- Of the key and whose it is.
  fingerprint BLOB NOT NULL,
  tenant_key  INTEGER REFERENCES tenants ON DELETE CASCADE,
  event_key   INTEGER REFERENCES events ON DELETE CASCADE,  -- A batch's reply lasts as long as its last event.
  expires_at  INTEGER,
  reply       BLOB NOT NULL,     -- Sealed: it may hold a new secret.
  CHECK ((event_key IS NULL) <> (expires_at IS NULL))
) STRICT;
INSERT INTO replies VALUES(X'02964c1f932fd9d732926564df45924d',X'aa51f119bb00f2cb276764d162a340c1',3,NULL,1782993600000,X'3664a334f0a470f819fcb8ed5f2ab3192982e01aa1527251bfdb1e5bde6063a25c38068b48c83ae739903778336d63f653dc90da29fac8bebcb25552bcfc10c2a97460cebe6dc648849dfe7ca20ae35ec621d8de6252034fc723150ce3d8e91462988cd54ec821badbbd7331085b812dd2cc74f5f435154b7d741993e344243ec993e418219849fa0f3b6bc2e3ccc7215ff9167cf55c8dbe4a4b56ee5277c66ab6b59bb6795db1058f381a2c36c89cf0d32e4f7ecfdd058503bd8e9b331e5dba631fbd9d1946e07025ae57295b0eed8f776bddf64f5b557a1ec2ead66bfbd8a960ce8ec69217f2cdc9b2c911227a385656bc44ce5f52269eb907ffd2feefdddf0ebefae85a7e1275b65497182ad71c95678b4cc23b0782169ea8c92c520acb2660de614228c3cc39dc968347fe6643d9cb68c7f84e3e88523ad87a5d747a988ee33911a1783fcfa97f65b02c5ea9d1017c7893fa0bf0e6ae081642dfc83b8c09ff6b90887c671ac51e4228a4985d83344da299712cea87380289e48e4df65c5c2d81cfd0dbf608d1f44c88f38fa24e70b1cea376a5cfef2ccc1a37769eb444dddba4953833e196c6118b3386917293359df9d9e3975c777387317a7eebd806c3ab541fbce780ec1ff8142473289d57d882c3b9b88a13eec920387e7a71d83d4e2093112098f27d9392e735bb4d0c075c3df90397534e72af8201fe6daf4398008e280a5d859261b4b3ffbb0cc4329a51c6d5a7244ff96bd1036ecd5980148b787ce1ac52da0f7509d2ba7fd528b9c8ee066b52137e5602f09254248beabc7f1f97bacf2f83a3945c78ffd117d2b79af0ebe9ddec80f0917d016ab5aae4606cb00cc5d39320166545a03e4c4e4f45878ca6e9f01e14e7099dc1b6397eb1f779eceeeb09a0e2e32171dafe96a44a7310055119f07fc8f20acaab');
INSERT INTO replies VALUES(X'515724e1959f6c4ca9516ef698c5255e',X'f6153cf024179a9ed9831a5e89c76b3b',3,NULL,1782993600000,X'dc21bbb4caada589d4f745395ec769680d267e1f6b9744151e554bfbfa66a1054cc5f9345aba99f144462418772f406b9e2a7e7b5a8d07e093300a5bcfb659c0148ab0bf3e6fae8caef89c2d71ce5dca0e11443fcf20d32b9e170ff41e01cba879968040a862b96f6ff6fa5396c854c1912c02bc67db839dbe36a3ceb5be1782c19d55cb801f4962995b544c7f6f966f507b9ecf7a753c78eb10fc0f234899395347d345162d48fb0cdc9e24c019f02aed6802c1cdbf48eadc40313d901df7a308edaa79ee047385a9fc2683fa19bb874347a5957dd60a9b3c894fb20b0bd00efb5e23680fecff02501a621ae90946468df7ae0719ddf88a221db404038c4b53f38e099219525d7fae4bed1f37c7d94c2e31a4970ca7cd404e4bd77f7cc7479c43d1fd96a2412bd262693ba69f46beedd65b3a58ccfcb3fa5cf065a512e378bffbd06ce5920753c87e131a63521a9e28f8c8acdc91328d93cfad04ebcf7caf6804d3ebb32c72e305fe52f2490b974efed0bec71145e2d0f9d580942e688cc75c546d053b8afc3fd8c888b988bc8ceb4494aeac043a7ed73e2ce0eaf1b0af7e92f77db52ae1e83e377d7ee421dd8adc6a2aa724c4b5f756279d90176bb14a4fdd0454412ed1422c83a406f98e22cf6456e7bace10f4927b465028c1525152828e847b0628d685fca82730207eaf8aeb2326d5027bba1f63b4c8fef0296a420a4836618ed4acab3cfe9718f53b2a56cdd6663f63d32ae7cd57b8703b9398f71e214c95c67393c3791c5572304e2c2957d43508d389976167e5908fc82fc7031d4d588c804d7eab2a37de403ccd883fe9167919049b7da07087ed72cc1c87c5');
INSERT INTO replies VALUES(X'2de3dbcdcd6c4d4252cb20922460a812',X'5982ef4a3a15b546bddd44119bc6c002',3,NULL,1782993600000,X'bb249f2ff0a71064d1e0b1258d4b8e377a25beff2fe760dd5a9ad981bf930935956276083158238179872ef0fcadc2b53593a424aefd3058023cd7478c5a425ee11da1c668baee4eb59e81d8d501cff351725a2c2678c3eaf81462ce8e0cdd540fe2959538b87df63cd97df237a8c65466d21b5dc2bffe742ef9ba99438f1a862e328f4bd0bbf6e937345bf22dd6e0d7a205f2570936eaad6041d916df3d931c634e5fc8a913eaa30dfada846183a45ceded9cbabc9ced61548b6d6d58f57d799e72d062cf3a99b5fe67216460cd29dd80d7348c793ca21c3250946b86c85a9ffe845be75f8b6b6869bfce05c277df239a938d690830b5c7ae4b7f35c2647c96e60e2710b989e943d759f0a3bc63926d729aa667668ef849c0a049554f6c1d1eaa473e9170437e338ace35dc706e410006fd8778403e7c4e7a66afe2504672a2b287605770d2f1daf93571c661054f233dfc1c4f1c691b6895565ef666981cabaec22b933a44e7f6a378d7761f8a053c78bde15a5112dd6fc3e0a18e7d1aa28c87f1833769d9a103dffed92f67b4a2b39fd90ac613864536428639d6141d9b6760a21c05697e087a6e23d2b2a385cc1496430f47a17cd0352df41704ac2a016ebf5830f27bf008d6be90ee5de2745fdd03368d1790d869afb16e02bb338e965faf888bfda37d9fab127db3edd929cd93003d1af87c69850be1585258d83a369b8c8965cf1a5c2274e224a0fff95ae8af59a2c3d506cdf0a54c69c06bb26f3d492cdcf925e16b10c3dbccbb4f4c999bb78308f0ea910eb41ee0180d97e7069e7345700704134964fd9660c2e0bb7c1f0fa5a3fb6ea7');
INSERT INTO replies VALUES(X'd9934e9291215df05bc02af3c3f85cca',X'9ec84ce9688ad67b72b4a7f7486a1af4',3,NULL,1782993600000,X'3cceda865c9261d7b52b6ed7fd3edce4d85e5c2dbc9cea6f30a61446306a5f61639a7a2c7be87ec1a9f0e0a3e34ed3955115eb66fc35649ea8ddec4d2e2c81a266a81c91c3331f06b3cde3346e81343b79ffe9ec46b45db3348337b7132d6802a60a7641019da42c2516a8f8dd102602d61f6eec72dfdf1f3f73c93dbd8aa722f2d5a740eb274ae8be584fadb52d17c59ef4b3de7a3c719536545cb950fe38d137faa5b4cd0a084cb3e24c9649ace89177db3f3604230206c5349156cf73ce76731ac717fc966c7b555508048bc1193551bc778e84f0b03586e35e00254f16999f600cf306342e41b348683e30c8995abfd1fae17952fe4a334162480397773449fcaad80293c2a0010871216b18b3e9629ee0600cafdad1702a0c712daae4be2b99299ce267a339991f2dae4e6093686cd9aec4b5550a7893fdb78370497c4762ccc0edb35ab9a9dc32c59eb0dd11fcac20c98ada12fdcfd1e918ba823259c36260d6577af4d334a05c1e5b00847c97537c841cc5d04e3acf8f488012acd3cae183e8ffdc6da08046f4c4a4a8801188ce221207b0466086d6b4de2204282ae7f069122a872de2889d7908e2501e00f80e2a7e82ab8e9ae767daa365c811f5fa9159eae4719e97e535f0516b18126361f1d20714223f525fec5b9329b957337221b296eeaf060550ec144789e8b4f82157f282dce6927e0d3a4814adbfe00fa59b0628449933a47dd187311925848a9b93a20c55a38d7e498e15422cd4e2107fc12c0b05380c6ff45dc8dc95e5aa4f619272450e0ad6cf957b5e06396e5660fd9f5dc9edadd190f0dd6623ef82b159fa2620cdc2349b94f1a7fb8afec1e16ec206b27f');
INSERT INTO replies VALUES(X'93b62d9443ca7606c1608dfb72a67c4a',X'651e5b7c4bb84f5218626fe97864e39d',3,NULL,1782993600000,X'b6adcacf2817721b34fbb735c6558c2a92ce6c6b436d5d6e2181e5720a39662ba960209bcd4879eb16210ffc4aa65b852cb866dda0c7284d13d96fb317ec1006d77784bbdc1bcfd3fe6b236669ab05fc97a1bfd2e537da3d195d70b9278d2d972cd1d698552e0f7cf7f44f15c402919d31ee45bc09fe3a7a70bfefc5a04bc8b2dbac4ea109a3f333f26f4a6eca182f8a49ffb2f5d4a54a5180b4aaf4bb0a760fd531817476abeb7a958f55c9b5881ccce40ca339fd36ab11d75fe602dde27ce28eee7ac9e6ef71be87edb590e4b928ca750d8b7240b0b17f2fb0e31f2cd27d6be3b5c83a59291249bce85d2b55f2e3b9739dc54838ae469ef7bf48e6a5260c9eca9346c67b50854cca66bdd4b1c0ea5389d0807c624fffe1f4beb6366669e1dd4aedb9abd5d2cc47386b9994907bdc92a6a52e3b719784c167e1faa12d4af65dec78c9837dd629d3cf10385c227b188539b2ec6328f0bf5a4547531d639655838e937e9759bd7120401dc74be8fa84ed69f1016ff2e49d171557724c2fbfaf832b6fd974eaaa39aa1679f9a277f7ab7847e537172ba02d2d8973390734d88cb3b05f4a5d8e7539ed3cbb4cba123f8bcd4cfbc40d1f469c8345b5e6eb555ec77f053db92943e63fb8d3105824798388cb48cd2ceec4220f49f8d477da4f9524b8e88fbd04e873a595d1b79fb8b6a770f2b4bc3ea627ae7af71a216c198273e63d8613459f9e89768311b17d9ce0185d175a21a0a0d444e6eb23755862aaa4c643a008aa1ef2474a5052f0c8799ed32682f9741c7fc52f34ff0b580a222490f7ed8a0135ef1f9576f0cb8c47f3729d3ad0b31ed4abd48f512a6c9125de025dafe4a80bdd4fb46e5ec591f344385582b6b0b6d5eae5d5f5dbad33b2814cf8969110bf1ec0f0064a1a331a090f2224e1794a961746c966a8eb4fdec7c73ce66e2c5a0fe8554dddf5a6825b319b3c034bc85fa63b1604');
INSERT INTO replies VALUES(X'a65364a3fa1ae338f56e62a5391a7ebc',X'3a90b035996f02055b91399cd879f4f1',2,NULL,1782993600000,X'd51f83f44a3e00c3b1e013e6c2eb594e38c64c32fc5c38446639b4a9b3d84244f7e8bafa48f17aac6b346140fea9274e8f99cd749492f8c14838c2bd21407402063e0d153cee69a0f8436e60e6d732d69b41d667239cfe040163d2a2d64fa8ff708882a8ce8e768b63bb29b18fa869589f1dd634dbdd4a2727f70595485d5fa359b3345c5577e462fe440366715f359859ad07883aeded40e613504865066254ac1ed7f6cb27df0d43aa76c8885703e1418d42a3520f356af1933e4e540cc95f2b2aa330df2e9d2bb72897c4864f0bb8561017f86eb4f06568f1cc731e2fc95b95761f85a0fbcc60a282fdeacf20c6e973fa185632f4d04cedb376371ca8708160ec857183c256dab89487954762204de3ae2b3391671f5d148ce5deb75b3831491d02548242d4e12f62f83e2553cbbd0f412cd744de5e2e94e8d13b823792a6c64dad61c716a8eae8060b899e1a3e2944e823cacb8b3b8b0e99b2eb5a1a38cff67440a48ded466ad79f21d4059325acf842d3a570ac44356c2b445a9db2f133e505acca4ddbc66fdbc162e2262c595d3e9c2f13c5b77dcec3512cb428d8db4e8ba36e203576a3400db2eb9141b81fa58f81108d6f271b6604f9ab703350fb6d8a4f67f02ed51e9f96a433fd578fb20ee67382b29c97eb8fc2d4b286b4f730d17cd3caf36caf4bec8eb66892e1dfb22bd67b8d7abc3973e0b35e50ecf966cb5c3ecded2ef49ea29137312fc2709083542dee8bed01ea620e60e20d8805bd1fd0ce34d5fb3494493c88d6452db9d8dc275465a6107d13822ea92d778534921d8a0032bb7026f1155e44fed2f4fe526f1c34e39d70eb2d4544485f9d4631b2a036');
INSERT INTO replies VALUES(X'3915a6fcc674bf23ffa42538358507f3',X'e2ca1638cefbf00af35f57ef1d61fe6e',3,NULL,1782993601000,X'e532de435091f9679a4e3a94370c2628a925d9a7a77f84c6699978cda729119879d06d6748bafe5dc4237fa57dccabd4b7836717c80e8115a361d5b68839f2b849dd1c6844ce3ccccf64857a300fc3860f907b74eabcce0d6e15aeb98da481a7adaec2fdefa38a0189563fd1e99f928bd3c37f14b3341390f05396fa7dbed2a30ebe48e03e5f7a8117eb4a8e501d6300d4f569f9c01a48e720e05468d09012798394b1c58622dc33d5c3528787d5f973f51985d162338c26dda0eb4fd552ce7296b2c284a47e85fe22b7645fd70d3dad85fd49f53ef62d403ef8b512768a450ddddad9f4c236ee7da2a74e2d41fa5265b61887516a85bd594b8cf87fa2a05c7f5598a3be54b2eb7a3d0afbe60c89eb5cb2a42aa1ad38b9c911a795641e2913d4e03bd9bd4cb1a36eb867721be1df17f55ad2096e33bfee2c2c91fae5a4aa7cfcb6da11724dfba499a5f40125fd3128a0f7a30659685de80077581d211912242e917b50109408644d22e3335109af32955391aff26c4b7fd29a6a96a821022b988990a05e3b87af170c8fc694b1b2b6208e3a86bace50346e6ef5f04bd6290181dffb518f253ce7871b293ef20e04a9eb85373dec119c1b6af9ee0a6507d08aa851114b77b06dc41eafbb43e4354eba473cea7ca9ab7518ba58f0d812fb1488f9072333b4d57fea6452c7d2c34355a1e6bcc9f16383c26a59c04245676647ea9921f677947adb7843f535a26e4ecac42a59d06a5dc0c477a5e283e3');
INSERT INTO replies VALUES(X'ffde242c2b71f2e693ffe0694400c4e3',X'1af6bf73d02dc0f36a8a5361d4054702',3,NULL,1782993602000,X'9ed15339eddb0a347d02cbf919c209940f0e6bfade765ab50f27724c42e32662184cd148ba1238a898c5f670c642bc7b150f0ac0942301c360180796ca0bd7563acee7983c3e260c58f3219baae3c5cfa817ba3994b6b6a2fdf63076f81bd684bdcb457f9cb8cd14b4');
INSERT INTO replies VALUES(X'6ab1436f5bb6084dfad1e555ab5353b7',X'4c9f5e888a9202b85a6b9c4da0dbc4bf',3,NULL,1782993602000,X'3c605b06d2b238feb8c76f4e3b71bc5a29e9695718017181f3495b9b8d3800a0fac2f7c80ebf59ce531d9e09');
INSERT INTO replies VALUES(X'4a2bb93e49c79cd4918eb478d7e480b5',X'7808b1fcd3d60523736d7b0f2859bc74',3,NULL,1782993602000,X'4f5d017809f14c659f520fd248ab18dc58261787e0fdb8952aafe0b9d0548786eb581e69097ea0199d4889c77f5ee1b51bd9b780d19e32c304ee698f2a92865a9e84fb1474e01c3a982ef2f7df1a575b3e39db7e4d97428195ef6f8f773a09f39dce0526725295ab80796498f769b50e860c0e292061add6a34f2231fbe7c3eab68ed694bb6e663ba20cffbfe2a135bf590535b1c08231cd73a9c26c11f93148bd347a5e483d0998ed1b8ef7ba6da57abd277e940b639e7e8c2269a1c706657565f6d76a1b74497bd5cdc22241dee03243b5d6ca457b6d46bb8817c7913f05fdf116b0ac65342d9948f686cb960e8013444250f135acd072bcc0f6feb203def500f51f5957a41e22f3bdd10d8084186a1692308d20f6703fe825ad79b63cf53925a68564e5715f5b07bc417fa4731d6137841f5e4ee5512cecf3c88dabf3fb9725a1177a536b81b23fe1a196bd833b5322526504d3088217a7d7421baec6888a512621ab85f00f88e2faa1f2f9446466e89aa7136e6e3c64d432b844dae192c412d37bee376ffe1865d2ebb34b97531b735c7d432e9cef21b067126861cc69c78f40953936dceb52dd3ed41bb6b16905250bf7e5865497a78a90d8f8b5d90b602705815f90a9cb85ad4efbea13c906d373bfdcf9db667893c88f33adb0c4f085d463939a5e4f2598c8b2b4107d30b17b3910e8363c4a44b53263330d017e02b1c051254a8502500c16a5895f145acef2c0eb8712c1f6948d0b7c1e523d3e65f04d240ef041c29fc2273db1f77f4b714876318c39171e1122973faa2caff09940b0ced8d2fd1c86cda8183b2510e5f89f4fb9c2b11823740943840a3b4cc3bbaed781d0ec983226a9dd79bf19b666cb9c31a5c5258ba41da3837a7085627622c44e06c355f98413f726e8d46c17f1fbb86c4abdade0814f03f510681ba40d8d947c0491421538373372fdf86348bb157ad89d0b2dcc0a1264f8fbdc118df36ca09051ec073b25020ab40542d062e203a4eb178dac51ddf6c5cb6e');
INSERT INTO replies VALUES(X'62ccc802f5aaab710b1d9c56f501133a',X'e51df7b6c08d49bdb26e98d08de41e35',3,NULL,1782993602000,X'55eaf71c24e3a212cd9290d9a752592fa5f24fb61e793fe352f8abdd731ef9e95a7b291710edc3491d150db44c471ad312de2d0382c10126ebcfe4a75b61015e60f2741c89ef73848fac029936093a5e45edcf26400d9ab53e9cb8344ee60902210f482c04db855f5ec6991042315340701d0b13d9c2b4264da9f121517ab503fe98597e378d159a9fff4569c981d20ddea527cfdb928d20bd6b69961feb95c67e604ce8fed7b19882bdf98b878d934009f29af111d5d0e61bb802bbda1f4ce41103d8e9a55296492840855a1d259b8aba4710525c2b00a5e01f09de78b1ef05a86e4a724dcc395be35348bbb2dca407acaf3d879eb53dcd461cf4aa9b7b0c713dfebc6f15b0f8dc9cdc6cd001613a81f659b742b3cbb09402e553bd3c62ac47f2c46bbc01b7b0c8816543d451ed3e2bf08d255f124fb6664204b8b62cc8faa7e633c98ebbe5855ddfe4b5350bf65342d94760d7a1031ce76cce41f53af46ae4b2ebbc6aa1b41d81d25fb1894f86190ee36d806a09f503120b08978bc6be8ca069d65639f86f06f927ba981f4e6656ec0cbbd2abfdaa71aef59a7082d64f3fc9ee0e9f37e835668586836c7963413d1bbf74155e134d54f2539788d35d1a9be43478013188eb213bd012f7838da77a0e7a6511ba96d4debf93207b74d233d94eb17e65e3223e4aedf74eb72472b8f3efa433a0421a0a86e694521b7f2c9c56494b5cc7a6d77d7a33f3011ff5d9f6b45e36b5a2324d8531c251357bcf8f6d521b98c108c509995d44e983cd91222346850a82cc9f4be47a553536926bd7d1e761e2927109c928c29c20f4b750307e5e818a059fc60b54540bb1255a95275c2ccb1be200df419eb17714ae892f50c5c109cafe684b1c47a821bb8f0ca6ce8ffa9b8dea82da11c9408eb5ecb38b88c0648f49d6dcb9e61a05fe38436f6424cc7a16d34af34c12280da1e9b57d99b4b62776986e0bff451dafbf87105bca6ce028038cdf16136f99ca0c9847f96bd2a1e0e55d20105f7bee9b130c2e9b023d5a9ecaa585b7e412319be915c48916f93aff6fa5d4af639742651a98a24cda736c7371f0872c736072de272e083e35900e332338ee54bf');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,NULL,X'cde1f201164c6569778108f420edb7581f177b86e7302a9706e077a89f1d928edfad2b248cf2b9f3584973c9591c15f1c4feabeda2a15a6058a9e900f816348a00f2a6700409cc5305f216bf4bf1df2a4073c52727b6b09303962d68005c32f7a6face29ed0f096a20c4f2ad9a5512fbdf8ae945f87df584cf8c114a444c349b3e2d9f2ce58776bf3506dcd6577c18b3afca4689c248780071f895ade85578a71a2ae0');
INSERT INTO replies VALUES(X'541393d6991836a869a4ccabcabf4daf',X'104fe4bd0daa0fa6bcb31664e75dfe69',3,NULL,1782993612000,X'7f79f0ef7b4684a6806bf58e5e0807eae534c5f6dab273797c924749f9bd54f61ae04e91f099f7e0de61d3c4dde455c5677beece6fed9dd116ec3d70f23b8dccb8d50bb470849907db4f0913dbd788a555763d6abf9394ef6d13d40875670dbe68618dda3f1c648ab78b66180cfaad549b1fb6b337efa88c3d4fdbd9');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce200764fadb7d967d915205b (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.create','acme','wh_019f1d8ce200764fadb7d968c90bcc50 (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.create','acme','wh_019f1d8ce200764fadb7d969759ef570 (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.create','acme','wh_019f1d8ce200764fadb7d96a7d89d1dc (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.create','acme','wh_019f1d8ce200764fadb7d96bf36e61a6 (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.create','acme','wh_019f1d8ce200764fadb7d96c087cb952 (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce200764fadb7d96d25d2da13 (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce200764fadb7d967d915205b','delivery.redrive','acme','dlv_019f1d8ce200764fadb7d96e0edefd8750106460f39f');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.test','acme','wh_019f1d8ce200764fadb7d968c90bcc50 (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.delete','acme','wh_019f1d8ce200764fadb7d96bf36e61a6 (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.pause','acme','wh_019f1d8ce200764fadb7d968c90bcc50 (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.rotate_secret','acme','wh_019f1d8ce200764fadb7d968c90bcc50 (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce200764fadb7d967d915205b','endpoint.recover','acme','wh_019f1d8ce200764fadb7d96a7d89d1dc (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e0708988344dad25d2dd3e (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'key_019f1d8ce200764fadb7d967d915205b','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce200764fadb7d967d915205b','portal_link.create','acme','full access');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e0708988344dae7af47e27','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$LHryOmy2Lk0GRw0CR5WuUA$/eqO5BConRV85NHjCqLg4nbTs9tC0FT0xbQ1ZGiGPJo',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e0708988344daf351e5112','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$qZPwvaPW0NU6Z0fCSRA0+A$Kq8dGvEa3LVpltFu97n/VDeAV20vRFKI5B5NUWBd9lM',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e0708988344db09310267f','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$4EjL/zRbpnETHImsgqVOsg$zI61OtLeqHUBLe5e7wLYtKqDH+rQFZcOjviwdp3ySH8',1782907212000);
CREATE TABLE sessions (
  hash       BLOB PRIMARY KEY,
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  CHECK (user_id IS NOT NULL OR tenant_key IS NOT NULL)
) STRICT;
INSERT INTO sessions VALUES(X'0bf59982d38057feff3d7921668e2d6dc5e3fd7279064df6830d78f6f3eaa6c0',X'019f1d8d10e0708988344dae7af47e27',NULL,NULL,0,1784116812000);
INSERT INTO sessions VALUES(X'b8eb27721a6e904dd69ca6caca82661ffe6ddd40e48de7b6d086f15b072ea81f',NULL,X'019f1d8ce200764fadb7d967d915205b',3,1,1782950412000);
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
INSERT INTO links VALUES(X'546d8c890aedf7273288a605e7192e0a729c2029ced08893803bf62290fb13e3','invitation',NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000);
INSERT INTO links VALUES(X'dbb1ac9ea6e2094a05461a99eccb0b4d77857124b3cafc977ab4ce4b983a08ee','portal',NULL,X'019f1d8ce200764fadb7d967d915205b',NULL,NULL,3,0,1782910812000);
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
