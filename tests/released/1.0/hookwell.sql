PRAGMA auto_vacuum=INCREMENTAL;
PRAGMA user_version=1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (
  key              INTEGER PRIMARY KEY CHECK (key = 1),
  master_key_check BLOB NOT NULL,              -- A known text, sealed: opens only under the right master key.
  catalog_revision INTEGER NOT NULL DEFAULT 0  -- Counts changes to event_types and api_versions.
) STRICT;
INSERT INTO instance VALUES(1,X'0e53e16bc2e31db469815d3180724054893241b27fd2538a01ee6785b7f0bae80020694fe6e4ff67c3f03174ae119d9ea56e',3);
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
INSERT INTO endpoints VALUES(1,X'019f1d8ce20076c4b13529a199bc0270',3,'hookwell','{"url":"http://***@127.0.0.1:60233/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}"}',X'3b61f49125873f0bcf52119529d24bdfe96f740dee0682bffc5a041493171d747ea65c7241d7d9ae064ddd0c9d70c3539c34e87e506420d3a7cc3d9595138df0203322f89e8e3ffbb04f03db42eab9f28b2b40079d96e76dba2c0cb2fa3fea6da41c98f1c890f165a32ab43d6332ac1265d5a669f87428db542579c7ee88d907ba8d01ec1701a2fc8f8eb3731ab3a54282f19b8cd523e8e9d8083f34fd38f87bd43d2a93fb6671faf9755dc44fdc7671888fa265a0c07811b0fcb1440d759226812aceb3834f4cb259629fa55ef92333e649becf648ca7edc13b22c2454e933fa7902dc69b7452',1782993602000,1782907202000,'manual',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(2,X'019f1d8ce20076c4b13529a2b9b51a99',3,'acme','{"url":"http://127.0.0.1:45741/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null}',X'14b78bbc9722d35684af637d5d61b9a6fe81c5882a00325bd8313be47766452195eb471f98764015e40ab9948b570867975c7e7b3b7050f6ac5220d20e06478bda0bba719a97872fc7e5f45a9d925a5f2a31886a2004a713d995eafe6d01f88d92a492e0484ed1478bf7ffb2101e09d28e73cdb09f1574d25b60e307fdb034341f2c684b6c65e5330fdc2b06adb94ea708fd924ae741c2cb58e53fd49e03ebbddf3002',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(3,X'019f1d8ce20076c4b13529a36e3a8c3b',3,'nerova','{"url":"http://127.0.0.1:45741/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'd8bdaef50f857e88b65ee2c8fb0de05450e2a9b84e7101695d0f4721b02383c0da6c2a884f37fd815ccb8aac2dc375e3b3f5d8bc45fef5c409d9d85cd79b0f1c714dda4d788be2734ba76fe066a0f5c9c900b44b18dc24b1b2cc0d52b134c322aabb740e57bc88b813d65ed90fedfb4fb5dfe4bee2d88fcd49a36ec27505195889c282f4c36f795b56ea27c1a09a87ee74b6a36d12556afd76',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0);
INSERT INTO endpoints VALUES(4,X'019f1d8ce20076c4b13529a40597e74e',3,'standard','{"url":"http://127.0.0.1:45741/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0);
INSERT INTO endpoints VALUES(5,X'019f1d8ce20076c4b13529a5d4e99289',3,'hookwell','{"url":"http://127.0.0.1:60233/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}"}',X'139cb348943f552aff3edd6ddab5e349b58fb0943501d7bf4606ff287a7889748e6ddea7c2766c7422178cb25a698547f8c6e7f5a28a1286a67474de4aedeb4daa50d301e6b78f5185a5e11708342d6e191a2fbb72eb8aa39e84af5542d9b1204ad71d1155152dbe216c72fd1bd5990ea6f9b38a9fde9937ac0f1910ffe8c1f42515f6ad18423d5e3e880a413117429b6b0f6162d14e3325363fc715325b325cd3a93b',NULL,NULL,NULL,1782907200000,NULL,0);
INSERT INTO endpoints VALUES(6,X'019f1d8ce20076c4b13529a6603b2d51',2,'neltava','{"url":"http://127.0.0.1:45741/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null}',X'c564254c5ca2b3ee037002ee753ae15f849dd97e31825e4d008537e1df02e45a78c1e49d807e960a66bc89d00e60e2ec401ab9fa47c00071779e710ac782829e635340b411507cdc87baf0f86c388c9f104dc930ca928efddcfdd815a0a6bd3bac79d5152d73615c9b107d7e08c95d643faf5d092cbcf5ca4fe5a9b22241476cb804048adbb55fd8a6b083b02df82861e0633bf142b7323626e6de44116ca9bfd10af0',NULL,NULL,NULL,1782907200000,NULL,0);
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
INSERT INTO events VALUES(1,X'019f1d8ce20076c4b13529a7783011a3',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce20076c4b13529a8447d2eda',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce20076c4b13529a36e3a8c3b (127.0.0.1) of tenant acme was paused because a delivery used up its retries.","tenantId":"acme","endpointId":"wh_019f1d8ce20076c4b13529a36e3a8c3b","cause":"http_status","consoleUrl":"http://127.0.0.1:46537/console/t/acme/endpoints/wh_019f1d8ce20076c4b13529a36e3a8c3b"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d077099b99c1b82a1306b7',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d077099b99c1b9fa73a238',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e072728889d4e8cf2b941f',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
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
INSERT INTO deliveries VALUES(1,1,0,2,1,1,114367403522567,0,NULL,NULL,1782907201000,NULL,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,126224995588874,1,20260701,NULL,NULL,1782907260000,2105461231656121239);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,125241077290850,0,NULL,NULL,1782907212000,NULL,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,16387276874500,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,67419017582706,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,122613563943927,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,10809352356592,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,22290867922348,1,20260701,NULL,NULL,NULL,2105461231656121239);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,65196588527454,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO deliveries VALUES(5,6,4,1,0,0,20414216751901,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce20076c4b13529a7783011a3"}');
INSERT INTO bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce20076c4b13529a7783011a3","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d077099b99c1b82a1306b7"}');
INSERT INTO bodies VALUES(4,1,NULL,'{"text": "evt_019f1d8ce9d077099b99c1b9fa73a238"}');
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,4,'{"url":"http://127.0.0.1:45741/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(2,1,'{"url":"http://***@127.0.0.1:60233/***","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(3,3,'{"url":"http://127.0.0.1:45741/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(4,2,'{"url":"http://127.0.0.1:45741/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]]}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:45741/hook","headers":[["content-type",{"text":"application/json"}],["user-agent",{"text":"Hookwell/1.0.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]]}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,2,2,200,NULL,NULL,X'd201d05b0f5044b147bfcc232ee3cab11564b0ebf444617b1e9e5f0ac4c8fc4a6b638369fd1055ba9a586cf9f734426ef226699f847006bbd4cb6b9c9382cbff',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,2,1,200,NULL,NULL,X'c91bf6b260366f59c9dc7c43c489b6c24b1b93d02cceb66c8f0416f5eb73f09baafa5152f155b2a126131c991298c20488e349eb58ab599b78238b6fb7bad9c8',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,4,2,503,'http_status','HTTP 503',X'cb865fc7e2fb9239b543987088e00b8b6c2dbb3b1120aef5577d84d33740248c41a4db5eaf75cc7b88ca223db591b8dc30fc0b3486dcef9cff7c9203557b1d14',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,3,0,503,'http_status','HTTP 503',X'cab6ebe160696e936132100c36cd4a39debc5b278ec429fca4ef65a867ca9be30ac71ecf6fb2f344ca22de1287d24484c27f3cc13e80b7cba1a86675b6dd0b45',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,1,1,503,'http_status','HTTP 503',X'9b966238256e278ba431efa18f5a021003bed4aedd6842cdaad5a7fa9e98f242',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,2,0,200,NULL,NULL,X'5b2bac160588c08a7b55f41794239f594315f2907f8b9b83dc9716e805b6262a0ed9cee387d85e03dade9f4a25acbcd4a4304451e41ad3259195cd5b322abb1a',0,X'');
INSERT INTO attempts VALUES(5,6,1,2,1782907212000,0,5,1,503,'http_status','HTTP 503',X'fac5754c40a2ed9f5394afc437afaffe1f3cc2e9067e30f94968a20fa3a00e82bb8ebf89b3b634728d7374018c9b131589713c34c7b1f01e6d91e32d8b0ebdaa',0,X'4261636b20736f6f6e');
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
INSERT INTO recoveries VALUES(1,X'019f1d8d10e072728889d4e7de50e5e0',3,1782907212000,0,'[]',1,1);
INSERT INTO recoveries VALUES(2,X'019f1d8d10e072728889d4edfa30e565',6,1782907212000,0,'[{"start":0,"end":6}]',1,0);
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
INSERT INTO hourly_durations VALUES(2,495252,1,1);
INSERT INTO hourly_durations VALUES(3,495252,0,2);
INSERT INTO hourly_durations VALUES(3,495252,1,2);
INSERT INTO hourly_durations VALUES(3,495252,2,2);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce20076c4b13529a0a236ed2d',X'aeae0acb756d9fcd1c9b9b999a5da12a2eb9e006acd27edb33a47bd100c91dd8','hwk_00275019','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e072728889d4e9f857a388',X'eb6594da17c1cc2e943ed2555002b04b0b7dc1e3c074dc9afce4bc7a89857aec','hwk_18ebc265','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
CREATE TABLE replies (
  hash        BLOB PRIMARY KEY,  -- Of the key and whose it is.
  fingerprint BLOB NOT NULL,
  tenant_key  INTEGER REFERENCES tenants ON DELETE CASCADE,
  event_key   INTEGER REFERENCES events ON DELETE CASCADE,  -- A batch's reply lasts as long as its last event.
  expires_at  INTEGER,
  reply       BLOB NOT NULL,     -- Sealed: it may hold a new secret.
  CHECK ((event_key IS NULL) <> (expires_at IS NULL))
) STRICT;
INSERT INTO replies VALUES(X'19f2a4244267cda0cc9f38ef9d43fc55',X'9beea8a8a04102469ec1ed3b6f982f73',3,NULL,1782993600000,X'1d324b25c0c5a4f386f15fc471cdb0805601c66fccce8591922d66e922c0929ba64872f2a92d8cb815cb3d98362bca4a957ffe1952fb64e8d5df77fdcadd6fc8725c98e5716982557a9abefbd9b431fbb454a5bfc70cfbb92ef254a6c88057668f2755627c2a9876cde499b1c09947148592555017fda2c0a6e602e167ec634250affcc0113cc2fb6f8579eba27df7a13da36b646ba74b54bd2a6ed02c3f98d45b6af1597d22c9a8181b377d6078310aec297ed3a3ab8c47fd5a6a744116744efd32c3352ab54110bdc18bbf7b9fbb4eec1b1f2ac4d725b6f4a6d831506ff70b636dea8d4ba4c73ec0749348d37491efb3c0a26f33a40dca4d955bdbd256c5e7fa1b3a0c3f8ad902b4e1e6d8755c760bb36d9acd3ce104bd60709ef581b7ba4b6e1d1d8549c60654b6af7b15f314542c827c11f8411ec8cc279b16b64d4ab4e22d278d842b05e7c19c336fc44cf32727ed7bad0747ef906a8130402121ad8364afbe8c340db6aadc0dcbad471af1d3a170397bfd75649eb95be49eced85d2b80f1b1a63dfb92f6d52bc2172350691c4438a310852978aa335841c06fd78b9b0a9b26a5e641d6a3a7b4b5b4aca8ca4888eacb2f79d119056ff22c010b96f9217b8e9c8b439349fc9b584b1c133aac07284479a6707e3b30f7c40727376c72e54478a27dc24e61557f8a5239737fd2b39f764836cda22b12516ccf417a13bc687be230eac3b433c7de5c7e8be3a485742d19e41ff91fbab00b6908407c27cdb8d773a46f6ae67ac4d67f77b0eb3fb763fffa05b2f8607827b24e73902a026b18aab4520703422c237f4e7f14a3a47c4f9c63f4931afbd60a546eb84847b6a9a82403cc9540e5c7e71f9714109c1cb82f94abeef0599976f07f20ce390e6d75b067cbcad583aa4d3b5e9795428c49a5a4e240b60ff9b576ee02ce');
INSERT INTO replies VALUES(X'fdf953eedb17bd00e2e3cacbea534880',X'b994c325de9b624efa2f698fe199f0ba',3,NULL,1782993600000,X'0db07f7f55cda516e7a7c7752573062805a3c766e273c1592cb841a8ea1a548ebfc5eac223d81a74e02c9b1a79a9cedb346cf4e800ec9236c4786d1c594cb5da19b15eb64f2f9217e6c7b3a9c036fa0edf45a797e817d3c2cb69fafd10c3efc14a2bbe29a4cc90ae0a59ba24a930f76fe6ab2dd880609aae9d0bfcaba4d2d3a3b916049507e8ec3aa3abd15821dfcd3fb005a5c31f310f1cd8d38826015a7b1d0e51341563535942d17031d079445759eda1274dc1f7e575879912fa37c8d65ccee4e2066de9d9ad7d748fea40d3b8af523f3bf141164ce5c6fc0abc009c8961a2727a707c4fcee3fa62e7072f60b5ca8fb35af390257fe604e767a6662147f2f9b421e5b538f7e66c3f63cf4cc66a2bb52642054cfe51eaf776bcfeaf504d5a53b3b25a0bd8c420fd76ff320bdf4086a2560216f1e852506825bcce8c650f0a289b1275e8c02bc75803820291e1ee2847213f9e3a11ff401d3289edc579afcc740b660833e0e90e200bab8598dbd40af15cf6c7250330e14665819773a826d68fb5546182c4e1515b7f9dae53f652dcfe7abea48aad90656c3e22981da2fb3d2a2d7896aa37f21ac2207a2b4d36bb155317bb69e0cfd299d7bb978e2fc31f8414a8ff0f2cc7128dc4e29898dc1c4c05ac8cc0b42c16d51f37a6f6610661bca64993c89acec4d4584377fcaa76d5faa7f0b5144534812a319312bc8f309e40c7fd6eb641826220b4cd9595849f7d0cfcea4664c767a6aea026a3844403956247b99a33dfdb0bec5fd3186fd8d510eee8af09cbe0dbae6d5e0f723490bfb8294f52d8bf6d646b201797326a8251e494eb7f5f3edac2cc077394b6cb338feb');
INSERT INTO replies VALUES(X'85b0605bcaf1cd88419abe4feda623d7',X'c037b68a3ebd2b181b048c8436463930',3,NULL,1782993600000,X'472cdd45cba67ccffc09c1b197d5282c005dbbbe4678a3c7d773ff3aae8398ff50d8896526b80b3582f7d5a2369b21d61ee000c5a696a472abdf87c7b2adcaf547f046ba561d0ec330ac43a4df05da0ce60159e1accedbe61d20138b7dd325a0d6e66f50ae84f9be2c14fbe6e2acd023903949b113daf49fdcad8ece67e09a64abf9c4fa1220962419db4934fde461f2125443d45125b26aebe3ed53150ce2049a5d5c8d94ad677831a7608c9f8afea26ea86924fe6c73c7b49c69f33880e1cc5a697eb95f502b0914a9dcaf12c02467864d9d08c94365649f617e64502c3bd8ba9ba32e2b2da02011d8ea03ddaa85e8a9b02e8e57d6e97f1f0256983b0fa074d26d58d719fac1bbe3225e37011d81816f13706c53f1d87004891907ce9d4300d06aa05524aed87058e4a4b57a37759ef7bb14cac192ef50595cdb57fdb06170624dd34134f69b55c21324d763847fc9e9218b0873443e11fa4084c12182755f5fd3bf03b8c84b1c4a4b9c8005d4cf42f9d96e06f50aa3c44e2349dc0110b9f7d69abac8de1ae8dba64ffffa75fd249a6f14d4aa1bf45d297ad6dd92e4786957fcbccf96a288c3c36f61beaf8bd40497ff7fe50322862837481e3a7151ee96c2670fca3d40d8d27efdaebe388955ee95c19be316e5ae2bbaef62a3183d79b2915c007d18b62a79167d61168dfe6ad722b250702cbd3659f0041a704cfacedb0a7a6463ff68d0a68495f0a7447992736067425463c9254a52ad2a76c4f035fb8b614e99ea14f5520237749efdb2d1d428907d513d7814cfd4e6c129be906b589f499cacfb4c760c5f29f5dfe2dd2eb57ba6e32619cf');
INSERT INTO replies VALUES(X'ca58cd069b9d11362779dc8e27035f46',X'b7b40e7ab9b8a592d930c5ba3cccdc0d',3,NULL,1782993600000,X'5d83c162fee418be044dd67f325f1db63d749e2109b08e85c0544d9de05fe0034530b82fdd8e5ba05ff07e77584f7a992717c02c6f45983f3c92b52252a2ec116bd034dcbb6e84de5f5d4224553253ecc6a09d2506feae7ae891aaac1d4f5a2d7b23864d94a5074c5b20bee3312e48f75896e8e816358fdfd714b75d9f8e371527485bf3ed8470db62a3d4afec5475d3a76c1e4516fa74686903363f64235ca2648ae1708383b44b510e8e40995edd4e39c7d8269a13d43c094e26cbf8e5475dded918f58f15fdf2287e00c7c2a80cda97afc937849a8bcf24086a4e6d637e075bb8baccebd3ce87ab04f5dd8a7f754e748c8e0e4bdb4b7de2b9cc44a808f3044f2a2399c9ce9beabd795080b870a4334afccbc55fd9a8b06a583228a6b160bfe7da5e185580b34130cbec8b9567a854a753bf240405224e65f561ee8d84667f7e7e00fe6b0af72eeb7f6e15308ce2fcf99c2fdc47ff0929ba94905fa81d3a945cfef9da5e1ff512d0c7f714ac1168abea6cbb2a2003bb53a9ce31c51c36d3e8eb61b02eff9ea94a61b0deffcf419ead768f3bf147351cc0b8da7109c164cf6d41c9dc5d0f6a8169c074bbf5090077cccd2a1dc4c4e31428d8f8c1b10d20b7256f088106d423afdff1c7d02fe0651caa8fc1594d5aaba0d88ef573b3ab30978ef49218d591d0661bc5295708bd75aa3c4088cbb4cacf7a604d2e9fa068cd7a7bd970f88f63fcb32427ebc3577790259c9617afef071329fd44498552ae0541dd8e5e52a106475f3249cc44d27766c6de1587c8d0b0bcd3d43ce2f493176621111832ef4d9f22abed1c7e5ab74cbd74c8ce5dd3b5551054aff34aef51b1aaef109a0076');
INSERT INTO replies VALUES(X'40d58fcfcfa408027abc90f08219693e',X'3d48bd76ac0f2ff3771d2d4471fe7fc2',3,NULL,1782993600000,X'980bc1ae2f4473162c2ba4c0a75f6ecd8e4fe01bdece3463ad0d2d05d0bd24a5ba4f7fa5a548899c67ae6849152636051db55f0524075361e3b55e4cb8969cc1ba3dd2de419a9d4e7d25a41951ac6f3dfb9904199b2f40ef911839d9ba1f99c823c6da6087b6397d8256b3f92a3d7584292599e1bb2bd320b9805cca6aa7336062620322a15d017e3e1e78eb6195c2fb6dabee2e27788eacbdf546bfe86647497422bb2dcc1bbe67ea8ec9a1200f68e8cc7060eab2c0d9500914e0f5ae1b86bae20af3748f5ba8e67884cfa4ff16beda4e553152a67dea3f181298e78beeb4bef4706ca9083645aa562a3d69d669795245e3d7618307a05da3d8b1432fe711998bfdbf9d028247f63db9e2a06b165f7301bb63f57cdfd2a86b2a5b580b9668d046db8ae9c03b8ef4ac2447b6efc1d6bc36e0085871aae4312341ece3ea7093a9d08db6674e74bf79ee5dedc0e234f789097c141ae820976cde4858760ab10bb882050797a16702e72937bbed42ae7e0193a32d18546040ab6fca829b35f115668f20bcc97ccbf205c20b8afa5bc1566e322daca8a6a660bfecb3ed7062f414850aa1fa5df6fa118d50ed9c1fae77d218e219b1b879bd08f12583d981f5513837a439a5a3a9cdc0190c2a98336b42094bcc072aa2f023d1198a8b70ad47fdb4526067dc273088bf83f7367d34842148fb6623b3ea2ce7a3f459e8c8fdec9d5f07291847d89d511c2a1ef507b6afcfbb391d2ec2352ea764d5bb801c5be95c785bad92b1d890e80a34bd4d7ed9598bfa1893c1d7ec6278e3eb4c0606ce804c6c509af123464373a677bd6e1db0b9ac3c4ea5f205e2ed0ab3617589407469babd9e6a33b1e98e18e45e3996cbde4c3c1adc2ef70d5465766c39323ae098b07d247f82bb26f7303bafe3341fbfabfb5c7f62dc5ae8dae4992e21fc0facadadbe0b53a47e4c8f33e8faedb998ab8ac0df1b2147fe032d');
INSERT INTO replies VALUES(X'd8d54146dcbe62f11784555655578d44',X'0ab06f5da235ed8952644eeeaf6d7cd1',2,NULL,1782993600000,X'96988219e5daf8b848a0b423730a6832c3178fca669adc1c14c91e3a5db86508168741aee65f58f8ba60bc6cb5773783acf4985064480f8a3cd8344bd58ce3ebca86404dca4b55bdddb598781e81d5faf320d0db1dd896fda8559d9a55396a23267d2b52207904a704c4348da8cd2d22129fb730f21b0dcf5553354935583970e3d5651831abb5fc1b5d68e59a6d20d6ae5d1b788740efe7a1b9bd59c7e0f13830a62bf123f7ee4f08b262284d4359a6957fd0ae32b542b4c61f2e1dcbf8f1d46d0bb9660cb436a85a05820df035896180d918eac5d9bb7e58ee07b9c16347fb98360870c3ea626cbcbc8fa3cc51df69097b102f44a5be45a8a8d31d8790236264574ee750d580a4f8de8e520a8ccbe8780df8f2207443a361fffe4493a43725990c2a11e32cf6217138d8c5290e3ca64a7e65c1e9bbca905ea112e307426ff2f2dd07568e12a2a343d8a5fad15ec4982ab737bb036ccc60747f3ddfc6c373a7812133fb52a4f41bfccbbebe0a82084d4df963ceede1a73df2b0ee270c394d2871febadb967f8c69cb8142d7f0342e1cfef970b3bc947d5d0462d17cd132208c17f479b0653cce1d2de5505129c7a84a9ff0403d576ebba27cc68e2315b7eba552328ac8c80509ee9b0fd524b767f94160b84174a7ea6f142046a2bb8dd40aa8c09e76126efa8cae902b02fa91e09d1f5f468bc957737971c6eb5653b0bb58027c4030c757495a6a364718b0ca262fcfc1e89597d44d8d08ebb0265c553a106895044ca9e2fd36929e873252264f49085548739ffb8cb6810ee3f7a3e729ee5343624e5113a0d035c5f9cd7240a3929b7ecb6d540fa8bd2668bcf30fd34f6ee5');
INSERT INTO replies VALUES(X'fc4f18b8f1d6d0c7f5aff0a46ecf806e',X'67b43bdd02ee1379b50fa26b4d6d9b67',3,NULL,1782993601000,X'be6ee8e4a6ce130b993903e68fd05dc45a61771ebe4d523823a3486d47a8d5460e48dfb04078b0d5275c78bb69979ca0476068d015d6e735b72749e79dc15aa7fb626cfcc7e745ded436d9d4275873de144c85ecef029ca31d29ce26c4854d1a96121012a8a8a9e9a67806f6b62bb639d796632b2d054e89040b1f3752b5e3d93e08d76ea60b32838226aa7ecf5212373381b0860730574b7db50f2b741008507cfce4b32a261ee4fd39b06b2c36a478086623bde2ebadc52e9a2faa81a736d65caeac8e3a7d2edfca6cf5f0e608eba4023ce59b26abf26c4785e35950067b60410b9dda471feb5835a5a4a346b1ecc215957d3dc4a36f2bdec7d0e963e6cdc73f435c93c324f9269fa0302e4b6cb1b7deee9ef82d4ed22f39730777edfae8a80955e06fa27019419224baa731966810071e1ef4f5cd28dd524debb2a53cab04981497e2be4b5c92d9198226ed28d08f4cbd748e9f44a120ff1462e0bb849c55b47c08bc0fcffe44189f4993021646a7d80aa53c740cd6aeca7c487e2058697eab3428d2c762430955f6b7876c4243570e2384fda1e7efef636049fa54b3c8d1d399f90b704ecc6409b81f0ad8b686abc6d70b58915fc79fb111d57a425eb1ca06478cd3e7578bb6d8d8f45cd3daa0c1cd0c5f2dc1100eb9552d22b3e93e67ca9890173360de1625d1d192908bfae1468bcd1d85c2ac38a389282d2d8e4d4fa6cd4a1e5cd2eb65070d3ce5e72f6c80ddcd64eee0c97a32655341c1');
INSERT INTO replies VALUES(X'8f32585ce9be4b8687caaea71cc14ab6',X'34169729d7992d1cefbe9866fcbf86b5',3,NULL,1782993602000,X'3c1bdac791b03b173006a0491c45407cd4964a72e7814e2b2aea407097e43f7d12c91af47741a9eac0158e15d64a3ae79effc544a4e36d286f45a8eefdcd807da7b153e1aec12fb7978bd39fa3ba8d75daada890ad4171710b208d30f94dd836ba27ecda69aa1a1fbe');
INSERT INTO replies VALUES(X'39701e7d62c6d8e2b0bfd52f89dc535b',X'dcca5a0ef8dbe0eff8cfad5ab37d839d',3,NULL,1782993602000,X'e3b2460c89dd014d3774f51774c50c2a85002de0a6c183e0fab2ce6fd2ffb6df407b135cf90e209bbfa46186');
INSERT INTO replies VALUES(X'b3b1fa66cd65951554c9798c5a7e59ee',X'65500c7eba5c810f445d1936d4e4b7d7',3,NULL,1782993602000,X'2bafde8c196d148e4be95a901ca779d5ddee51917b0b08494d8da23fd22f79eebd8a1e773a516082f2af0b73f4ca32f869b529811bac803295781052c21cb843f26b9e863d1029ed0c89623c725964f39225a62205406b036899a46226d3c2d4a0710c4b4f3532955b72d4901db5533343221c43154f960ebac98c266b20c9bd11ed7dbba2d822892ed55e37705bc561082aac562bb4189d7f3386447a0b438afd0c26e827d0182fb6406b8d89bf53c99cec319a8f5033e1079795868bd11e90ae6b7eb29089ef68f9643759682e44592fe6a7a16dff472b5680941f43b57527568dd241e9b2c01fdb73375cfdde0bdc57d1bfba338eea4b55bb3017ba5aefc035d20e687530e099e410da7cdff71aeb46dcc64bc8dd40c53f959762df818ca47c99344d442f17d4e69bb9786d62d543dd73a9460eff0f82a5f6a1e2490172700571ee0be09e90a349b6bbe2ec0df1da6983d836cf5436571bbc5e48629c51ed2c2302ac72fce0f0efa83bf7d2da70a1585a42a48d15a877b6b655a93ea53c1fa6251ed0b1432461abf8379ba63671e2077df639511b0615abe72965fe0e80f06d0088ddb547874670fbd439648116c8d789c05cd2cc28d1e340f727867b19faef4fb0cc1808fb014e1e753685cae637ba92768f416c61390c0cce4ee273236a79ba867653791a5bd19469bf111b3da575ef86fb552fb0b354a99bea6b7e26a3572dfbd88fd4576f2fc8c1b7b0bb7b831e0fe83294265eaeb3566438af4766994a91bf326136f6bdf67b16b6ce049c084804e7e8fc406a5f7ed57c767d0616ba6dd8729ca0a81b68c8551d65e5e57896f60b7610b56c86d82d7b610da0a70864e01c865f1ebd445cbe76e68bc176f965dc0d59a847a3018d1cd335a40de9f2548c17c67386f9089f761b1793d8a6c1b36193bb538605c2449ed275335b37a657f0a9bcffffea534e5d3c64ab5696d80c8ebde6279e433610927385837fea68cec21f2c74eedb002930beb382837efe08c621129d9650b90fbdb5');
INSERT INTO replies VALUES(X'f20644cb61a4da8054feaa28eacdfd96',X'aea08eaf7805473bea3f4117edff3398',3,NULL,1782993602000,X'bf75b6948e8a8c227268e7810d3d9ecfde85dd98a797024e5eff5ef438907b7a6979594c3d7eaf53bcfccd1377eba2c5f86dcb3a2caf0a6919cda552693cddd5ded5229255b056b69193cc7920c9337fc5e4430056b39e1fd420e0cc4d616206cac840ceb0726d3000fc2270232af148aac0ac3824844980d440340a77360f1eaccc9aca4abc9470d2556c09ea5583a46f6faa3dcecd43d7e773a8b76c6c29bc5dcafddcd09820009f795f6b3333561a13195921bbe173ab755bfdbe25739287aa7a65968cffaff4a6cc8663d61e04b9c86d296ba42ffb39f5796ceb64790fe28cd2784aebc1df33190c6ad5939e7409eb962f52fda550f82b5f3d3ec0f82a72d6facb954b021ff559803efc2082141527f6eecf57316ce76249bab3fe99d3238550f39a8520731f0005150b5e1149a09e151a868c2d088367a2d57fd00f5ef2bd6643f84d57daa7edb538cf487c06c792129ae0e0aa2b6d017a92d4e52806270b0e4ba27c1ca8cdf0ee59d072a74760313afc41a70a498b835a42df52cf603ec5239019e02e706716ac6a284b5e1ef27d528066b90b918c125b089e54c920d0b79a4e95bb73fd337670713901b66c6f353503eb3cd685591d49caaf7c38b9d0bad739e5269714d6b35bb66bf4467e92361970a953dad72ef15296c5181feb8d89d97de658134981712ba473bc70678a951ea311a9ac0fd37d7e9489fabb72bbd7a409bbe9d62d1e9366618de0bf36330d43cefb5beea4180ecdc33b47a3eda0b215dcbb2896dc1c8e123589df8bdfb52f05ce8145161307601a261fd609d3e52859b2427183d009e11500ac0fa3f117fb2b7ef8c3d254df3ab67bccc65d5a032394199c2ccfc945879dc37f8f38fd989edc1bc8d3b751b210901e80bf373e8b325d6a498199bf0fbc0ee4439e74063c370a25b14be7ba735fd1a3afdd3e2e869aec105fea1307ab787c7bc51d774260e1a8ef3178deda0bbef5362b2ccda7a3e3cce8194b375075deb92fd63da0a844646e2a22ea5f0cf4b337fea69480f5027428ce02042f1e8ad544f367aa55e11a162533238d1a0e348ba69cff6f5e7d25b2c6b465119527576a70bb7c9a401c950cff6360');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,NULL,X'5a0b7df58905f725ebe282974c015e7ab42080717d938eae5db4d702e78500af8b28f5b5f676cf9542f0c1ac290ecde7f1d76b05dfe842eac71563d8981e424248e1baaed150ed553b321f5659e50925e1ef52047925f0f17fb39d90ebfca2641c53eb20a59ec21513d2519a2bf56e5159fd97969c1cc94850028ff8bda208a7a695cedfcaf42113973014ef5a9b499b5edd6088f99f64f8fb0ded789a0b81b30d0713');
INSERT INTO replies VALUES(X'a0047f52aa3546ab90fcd1f3f4abe90f',X'46d19ca0c92cb2039a127a27611e8890',3,NULL,1782993612000,X'926ee07ba11c7466980df415b7ef3c25e59a374c5f3fe4cd520563c7666bf173395ee4f39151be62e22745a6027823fd21b30d5b941ccfb55a4c82ab7001a46c0639a9390b06371d2324293b4377e7ae89ac06e42ade82d9f2b232f32ff07a101df410ed4a78cbae856b485e713fa653576c0838c8977b8c2eb074b3');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce20076c4b13529a0a236ed2d (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.create','acme','wh_019f1d8ce20076c4b13529a199bc0270 (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.create','acme','wh_019f1d8ce20076c4b13529a2b9b51a99 (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.create','acme','wh_019f1d8ce20076c4b13529a36e3a8c3b (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.create','acme','wh_019f1d8ce20076c4b13529a40597e74e (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.create','acme','wh_019f1d8ce20076c4b13529a5d4e99289 (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce20076c4b13529a6603b2d51 (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce20076c4b13529a0a236ed2d','delivery.redrive','acme','dlv_019f1d8ce20076c4b13529a7783011a368043c75fa07');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.test','acme','wh_019f1d8ce20076c4b13529a199bc0270 (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.delete','acme','wh_019f1d8ce20076c4b13529a40597e74e (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.pause','acme','wh_019f1d8ce20076c4b13529a199bc0270 (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.rotate_secret','acme','wh_019f1d8ce20076c4b13529a199bc0270 (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce20076c4b13529a0a236ed2d','endpoint.recover','acme','wh_019f1d8ce20076c4b13529a36e3a8c3b (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e072728889d4e9f857a388 (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'key_019f1d8ce20076c4b13529a0a236ed2d','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce20076c4b13529a0a236ed2d','portal_link.create','acme','full access');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e072728889d4ea9edd0e49','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$lTE4wIKVpTmPWSAuuhcaPA$XMSB8m84zYyunjmCOM6mfa0n7YBeZFGu4v0sKQgZK1k',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e072728889d4ebd8081d68','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$DRY+hNoj8pzEdLbPP5kOPA$3UuROv60BrssfSZfqYsQS7G/RIxIzti5BzT053GttlE',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e072728889d4ec52d3e14d','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$4vlK9HmWQXhlIjOpTCpp/w$T6U9S78sj5BOKCCvGNsFy3ejkvZ2Phm5uEK0riKtdkk',1782907212000);
CREATE TABLE sessions (
  hash       BLOB PRIMARY KEY,
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  CHECK (user_id IS NOT NULL OR tenant_key IS NOT NULL)
) STRICT;
INSERT INTO sessions VALUES(X'98f10b91458828261aad4f06aceb16d9b9c4eaaaf9263919514fa48ec0a869f9',X'019f1d8d10e072728889d4ea9edd0e49',NULL,NULL,0,1784116812000);
INSERT INTO sessions VALUES(X'07613d94e6887ca1b232998dedbe8ad19adbc1ae105a2d65c8689010d19678e6',NULL,X'019f1d8ce20076c4b13529a0a236ed2d',3,1,1782950412000);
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
INSERT INTO links VALUES(X'ed631a3ecc7781d759b3590e5caed91a5e741e473390666f54e966b3971cff7c','invitation',NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000);
INSERT INTO links VALUES(X'1a25d412f8c6767cfec9aa6d0ab65af634b744432c4804cacb5a710c9cde5e5f','portal',NULL,X'019f1d8ce20076c4b13529a0a236ed2d',NULL,NULL,3,0,1782910812000);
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
