PRAGMA auto_vacuum=INCREMENTAL;
PRAGMA user_version=9;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (
  key              INTEGER PRIMARY KEY CHECK (key = 1),
  master_key_check BLOB NOT NULL,              -- A known text, sealed: opens only under the right master key.
  catalog_revision INTEGER NOT NULL DEFAULT 0, -- Counts changes to event_types and api_versions.
  compactions_wanted    INTEGER NOT NULL DEFAULT 0, -- Counts erasures,
  compactions_done      INTEGER NOT NULL DEFAULT 0  -- and those after which the file has been scrubbed.
, recorded_at INTEGER, changed_by_command INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO instance VALUES(1,X'1c06090cf286876bcf02c661603c232bce1b218834d82bc1ccf3e36fd920f88fd1e8d522ea9680286fc024f2f63aeecac926',3,1,1,1782907200000,0);
CREATE TABLE probe (filler BLOB NOT NULL) STRICT;
CREATE TABLE tenants (
  key                INTEGER PRIMARY KEY AUTOINCREMENT,
  id                 TEXT UNIQUE,                 -- NULL once deleted, until its rows have been swept away.
  display_name       TEXT,
  external_reference TEXT,
  created_at         INTEGER NOT NULL,
  routing_revision   INTEGER NOT NULL DEFAULT 0,  -- Counts changes to what its endpoints subscribe to.
  pruned_through     INTEGER NOT NULL DEFAULT 0   -- The newest live event that retention removed. Older feed cursors have expired.
, uid TEXT, metadata TEXT, rate_limit_per_second REAL, updated_at INTEGER) STRICT;
INSERT INTO tenants VALUES(1,'hookwell',NULL,NULL,1782907200000,0,0,NULL,NULL,NULL,NULL);
INSERT INTO tenants VALUES(2,'default',NULL,NULL,1782907200000,1,0,NULL,NULL,NULL,NULL);
INSERT INTO tenants VALUES(3,'acme','Acme','c-1',1782907200000,6,0,NULL,NULL,NULL,NULL);
INSERT INTO tenants VALUES(4,'globex',NULL,NULL,1782907212000,4,0,'globex-uid','{"plan":"gold"}',NULL,NULL);
CREATE TABLE profiles (
  key        INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL UNIQUE,
  built_in   INTEGER NOT NULL DEFAULT 0,
  definition TEXT NOT NULL  -- JSON, as the API shows it.
, portal INTEGER NOT NULL DEFAULT 1) STRICT;
INSERT INTO profiles VALUES(1,'hookwell',1,replace('{"envelope": "snapshot", "signatureHeaders": ["Hookwell-Signature"], "idHeaders": [],\n    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],\n    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}','\n',char(10)),1);
INSERT INTO profiles VALUES(2,'nerova',1,replace('{"envelope": "snapshot", "signatureHeaders": ["Nerova-Signature"], "idHeaders": [],\n    "typeHeaders": [], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [600, 1200, 2400, 4800, 9600, 19200, 38400],\n    "timeoutSeconds": 10, "onExhausted": "pause", "pauseOnGone": false}','\n',char(10)),1);
INSERT INTO profiles VALUES(3,'neltava',1,replace('{"envelope": "compact", "signatureHeaders": ["x-neltava-signature", "x-purpose-signature"],\n    "idHeaders": ["x-neltava-id", "x-purpose-id"], "typeHeaders": ["x-neltava-type", "x-purpose-type"],\n    "standardHeaderPrefixes": ["webhook"], "retryDelaysSeconds": [30, 60, 120, 240],\n    "timeoutSeconds": 10, "onExhausted": "continue", "pauseOnGone": false}','\n',char(10)),1);
INSERT INTO profiles VALUES(4,'standard',1,replace('{"envelope": "bare", "signatureHeaders": [], "idHeaders": [],\n    "typeHeaders": ["webhook-event-type"], "standardHeaderPrefixes": ["webhook"],\n    "retryDelaysSeconds": [5, 300, 1800, 7200, 18000, 36000, 50400, 72000, 86400],\n    "timeoutSeconds": 15, "onExhausted": "pause_if_down", "pauseOnGone": true}','\n',char(10)),1);
INSERT INTO profiles VALUES(5,'svix.v1',1,replace('{"envelope": "bare", "signatureHeaders": [], "idHeaders": [],\n    "typeHeaders": [], "standardHeaderPrefixes": ["svix", "webhook"],\n    "retryDelaysSeconds": [5, 300, 1800, 7200, 18000, 36000, 36000],\n    "timeoutSeconds": 30, "onExhausted": "pause_if_down", "pauseOnGone": false}','\n',char(10)),1);
INSERT INTO profiles VALUES(6,'acme',0,'{"envelope":"compact","signatureHeaders":["Acme-Signature"],"idHeaders":[],"typeHeaders":[],"standardHeaderPrefixes":["webhook"],"retryDelaysSeconds":[60],"timeoutSeconds":10,"onExhausted":"pause","pauseOnGone":false,"bodySignatures":[],"userAgent":null,"contentType":null,"headerCase":"lower"}',0);
INSERT INTO profiles VALUES(7,'cloud',0,'{"envelope":"cloudevents","signatureHeaders":[],"idHeaders":[],"typeHeaders":[],"standardHeaderPrefixes":["webhook"],"retryDelaysSeconds":[600,1200,2400,4800,9600,19200,38400],"timeoutSeconds":10,"onExhausted":"pause","pauseOnGone":false,"bodySignatures":[{"header":"X-Signature","algorithm":"sha256","encoding":"hex","prefix":"sha256="}],"userAgent":"Acme","contentType":null,"headerCase":"title"}',0);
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
  needs_sweep                INTEGER NOT NULL DEFAULT 0, updated_at INTEGER, skipping INTEGER NOT NULL DEFAULT 0, readable INTEGER NOT NULL DEFAULT 0, imported_id TEXT,  -- Waiting deliveries must be cancelled, or let out of their order.
  CHECK ((paused_at IS NULL) = (paused_reason IS NULL))
) STRICT;
INSERT INTO endpoints VALUES(1,X'019f1d8ce200769fb34a3905273f0f3d',3,'hookwell','{"url":"http://***@127.0.0.1:37365/***","description":"Chat","event_filters":["order.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":5,"on_exhausted":null,"max_concurrency":4,"header_names":["x-team"],"condition":"@.total_minor > 0","secret_url":true,"rate_limit_per_second":100.5,"ordered":false,"body_template":"{\"text\": {{ id }}}","notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'e7dd8e07eb171fb776a14f6b1b99faaabedd37b145dc91ef56152adbefc1f1210fc703c9dab16d2f9583cc7d9a1cdb489e75aa3617cd26c8ad35db2de644fc8f370e3ebd294735817b4b06c64b45e973d28d7685b76de6f9b0f148b8a30c7d2a18bea18252fc45feab6ec4be0faa46060ff11d9b8031c9e9d3de6fadf7898ff3cfeb49d65b0a37bb9555560aa1f9e61890945b7522f6f5bc14be5d62887d5c3530e0e71c52dfc0c70f377836db9793c3c6919eecb8f0b5d53ac0707bbcbe66293fe78d67f9cbebb77045d2feb277af8d4448ce307dbeaa5a71b9f486088c4c04fabf0d238d76debabb0e65787a4c6718f26404aeb4a3043def2c5ca830abc64fc7a7bbfa0f7285ff10adb9e1a487',1782993602000,1782907202000,'manual',1782907200000,NULL,0,1782907202000,0,0,NULL);
INSERT INTO endpoints VALUES(2,X'019f1d8ce200769fb34a39062a1b0476',3,'acme','{"url":"http://127.0.0.1:37887/hook","description":null,"event_filters":["*"],"api_version":"2026-07-01","retry_delays_seconds":null,"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":true,"body_template":null,"notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'd51a28cfbfce01274de39b48ce33f67da122919d7bdb3fc378485fdfe6c4ffd1b7f9517db0c8c57ad64ed1bb90682e9d42c5cfcf71a7bed14ffd1e216602c38517c4e27489a17153e4b77f198854b86cbd44c1d0478dd355a345b3d84a144f31dcc18035709f0f7e23aead6cfb82e04e402f12ef8ceccb40cfc868fe6d8083984453f17d929172bf96fcfbc698fcb7ed6e02c6d8af00c095c5acea0ec53642de9589482a8a7d45a05c5b6fc311677c00f8c8471ff7aafc78ccb7a380468ee9ef84327ba63f85936994ef',NULL,NULL,NULL,1782907200000,NULL,0,NULL,0,0,NULL);
INSERT INTO endpoints VALUES(3,X'019f1d8ce200769fb34a39074617f74f',3,'nerova','{"url":"http://127.0.0.1:37887/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null,"notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'b9114cab3d32978cfdd74742fd40ade2f0c7b0a89196eb825532674d4b439f3c06ee6ab6372b93a0a983fba7a2400ebfb6dce3a4f0801843e00983dcec7101ad8f00e06b5ba1406cd997521d5bb70afb42eb689c6c57b2c11fbdaff35df4c1b2543c9709d7c98231d753ee365b75aa98348bb7e86de1170a9870dd4ffcfcbe5bc3b8a9b3e8f84f530fe392934974da1d6348ec557805cb5b417e8a60d4dabbdafa450199ffef614a2e622e244429c02b56bcfe437be71ce1bc0893afb2f0d704',NULL,1782907200000,'retries_exhausted',1782907200000,NULL,0,NULL,0,0,NULL);
INSERT INTO endpoints VALUES(4,X'019f1d8ce200769fb34a39086db8300a',3,'standard','{"url":"http://127.0.0.1:37887/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null,"notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'',NULL,NULL,NULL,1782907200000,1782907202000,0,NULL,0,0,NULL);
INSERT INTO endpoints VALUES(5,X'019f1d8ce200769fb34a39098e5716d8',3,'hookwell','{"url":"http://127.0.0.1:37365/hook","description":null,"event_filters":["order.paid"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}","notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'5f04ab9457d07d702cb32349ea18e50cf165cf65f9c4baafb172c32be5a612f94bbf3d8fb041b2a9922bc29aa1f4191514e15145bd5ea1330a9f702abbcda727f60adf0e46bf2bab14cee4dbd712ff5eca444231e4c1c7140dfb0e8d0c0d1612f2fc832b96fd5acf3fbbd1548840c22043cee2e1b62dcc2339f4ae17000aeccf5bb21dc601ee3c98ca7e575b40f9c8ac1f28c497ba7ea2ad7e1d0de63ceed1b690aa1b14198134121f207b369dc30e9e96b52eb695aa55aadd9a5ca5fed5f8606d40c85e18191d3ac05f',NULL,NULL,NULL,1782907200000,NULL,0,NULL,0,0,NULL);
INSERT INTO endpoints VALUES(6,X'019f1d8ce200769fb34a390a87006273',2,'neltava','{"url":"http://127.0.0.1:37887/hook","description":null,"event_filters":["*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null,"notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":null,"tls":null}',X'7f5ac86074b781e8f961b688417f46690e39e0d3c713c88c96e2c544a9eca1f788ca6c6a43c6f12e545d9feb45c2b4b0b04f1763ea31cdff02a091c02dee79fb75147f6ade193242cf365db613d2650c551cf6bef2c2d4f8bf28f394e110153a93b71da29b75e15732cb628ac06f06990bbd36fa9f85fa4d520a71ba0c88a624515089d9b45a7e1d6e082de94a919e2256608b38a6392fcc9a42ea7f0be58b484fafe71fb7a23c338589d8ff7fbd64dd561db707fdefe74a8e4b896e7143ac6eb0ff161348abeb7a269d',NULL,NULL,NULL,1782907200000,NULL,0,NULL,0,0,NULL);
INSERT INTO endpoints VALUES(7,X'019f1d8d10e0736da04670d0d9b2089f',4,'svix.v1','{"url":"http://127.0.0.1:37887/***","description":null,"event_filters":["invoice.*"],"api_version":"2027-01-15","retry_delays_seconds":[],"timeout_seconds":null,"on_exhausted":"pause","max_concurrency":32,"header_names":[],"condition":null,"secret_url":true,"rate_limit_per_second":null,"ordered":false,"body_template":null,"notify_emails":["ops@globex.example"],"uid":"billing","metadata":{"team":"billing"},"channels":["eu"],"signing":"ed25519","public_key":"whpk_jWhSY1yLr5cBjctlnHAMaNPT0e+sIcb2lfLYGPnTjj4=","oauth2":null,"tls":null}',X'c46813d575736c3eef0aed5f33449438190bf99dee49184e42836404587271454e2c8d1c701695c3f2258a4ac8846f02ddcc2a77cb7d693fec1b4b85da2c566e57deb7f63bca2601b9262f3e162acac02eb98b0824d38ceb2827ecf1ee44ecfb0af61772ecf014c619d270d1acc88cf93024d2cb1ccaec7270861c51dfc7b787a4d0d0537b91ca4041f913741b249c7a899b13670992b637d6939bdb08d64b07d165d56732e1e8626297e7ce44f25d6b291c512a04ce52806424adc0e1cad0c94cd54358f8cd358ba4c94bd7e596e44ee074f06344',NULL,1782907212000,'retries_exhausted',1782907212000,NULL,0,1782907212000,0,0,NULL);
INSERT INTO endpoints VALUES(8,X'019f1d8d10e0736da04670d3f3ab9991',4,'cloud','{"url":"https://127.0.0.1:37887/","description":null,"event_filters":["invoice.*"],"api_version":"2027-01-15","retry_delays_seconds":null,"timeout_seconds":null,"on_exhausted":null,"max_concurrency":32,"header_names":[],"condition":null,"secret_url":false,"rate_limit_per_second":null,"ordered":false,"body_template":null,"notify_emails":[],"uid":null,"metadata":{},"channels":[],"signing":"hmac","public_key":null,"oauth2":{"tokenUrl":"https://127.0.0.1:37887/","clientId":"acme","clientSecret":"***","scope":null,"audience":null,"authMethod":"basic"},"tls":{"clientCertificate":"-----BEGIN CERTIFICATE-----\nMIIBiDCCAQ2gAwIBAgIURMN2wqLx3CTsXs31nxw8x9ojD9wwCgYIKoZIzj0EAwMw\nIjEgMB4GA1UEAwwXSG9va3dlbGwgdGVzdCBhdXRob3JpdHkwIBcNNzUwMTAxMDAw\nMDAwWhgPMjIwMDAxMDEwMDAwMDBaMBExDzANBgNVBAMMBmdsb2JleDB2MBAGByqG\nSM49AgEGBSuBBAAiA2IABJNzSIbttDLrD562cvmUlzJaL/vZfhDyCNAzXx2wJSAG\nD+jzYC4NVUGl1dtiaqPPP4AoDq4aUPHlM0Ep9fo3IRQLgU15RgutHjJszJNhTwXI\nBj+rHGX0TUjE5g9JglC5zKMTMBEwDwYDVR0RBAgwBocEfwAAATAKBggqhkjOPQQD\nAwNpADBmAjEAwHYitqxnF7lnrVFHymTYHgFOtSLcit/OpBn8G91HMUB+UhuY3QJF\nplpTaAm+c8v5AjEAoptYEiI8WPtND4aEVoNuabLKP2EJEPBVa/nwi/0Z8mN0GetO\nXy6Obm9KJhPutodt\n-----END CERTIFICATE-----\n","clientKey":"***","caCertificate":"-----BEGIN CERTIFICATE-----\nMIIBtjCCAT2gAwIBAgIUfmX2XvFIRFtc94mXdFhYFFrdYwcwCgYIKoZIzj0EAwMw\nIjEgMB4GA1UEAwwXSG9va3dlbGwgdGVzdCBhdXRob3JpdHkwIBcNNzUwMTAxMDAw\nMDAwWhgPNDA5NjAxMDEwMDAwMDBaMCIxIDAeBgNVBAMMF0hvb2t3ZWxsIHRlc3Qg\nYXV0aG9yaXR5MHYwEAYHKoZIzj0CAQYFK4EEACIDYgAEL54JxfVOHyD6PYKTdk1C\nHeaKaGDhI6W5Nf+80B8ZkROd11gMeIK5xxItYzPRksl5CtRHP+Eq7EaC6KnmB6v+\nIKzk663prITzzxqpcCSs86rDEJ46Pv/vF3v1t4WMDi3kozIwMDAdBgNVHQ4EFgQU\n28hYz7v/RBBa/+WBx0vDBeVGq44wDwYDVR0TAQH/BAUwAwEB/zAKBggqhkjOPQQD\nAwNnADBkAjBiz7jhbpdYEOSKWQWojL1jyaKIi6OCI9/V0wSh3VPn39Vaf8Ezf3gS\nrbgiWkM63qcCME5sw63+2J0EnKVyd5uZGENzanyLBI/PtWZ16c5j2nAB4f/wETNh\n35PW70aNPHQrkA==\n-----END CERTIFICATE-----\n","subject":"CN=globex","expiresAt":"2200-01-01T00:00:00.000Z","caSubject":"CN=Hookwell test authority","caExpiresAt":"4096-01-01T00:00:00.000Z","warning":null}}',X'b00a4d633f941864d2d0dada151e24efa8348b30dc4289a8539088b3276392b1049ea435996e7f863caa93b30c943efdd3e343628e967b2304699e95521b4a90466878e8bd7d211d47f6d64c7e2ca4913601de9ec1eee5b5a63b96b9bc416ef4a9753e03d5dcad67eff4a3c9432b306a3f80955b71a9bf5130ed151be5943fe16fe66779d9cbb202dd57b30efa3307e09b4ffd28062035ec44771894fb8e95edf84d2c3d41780dde65af77719e3cbb7c98b74292738e1c7c89b82661409d129452a363042ac3184a4d9b24f8ecbddcfb94c7ff9d5e9be55582ae94d0de6bae9ec758b34351d6d70691fa1f973e40dacc11e650a6f3e97447debb935c93ca5baf57c0a4e4fe568324db28bfcdb568d3813738e3e7d1cc88396068b951253d8cf263df2cf4faf30411af4357bcefbc3c5505d0620d6a5e5abdeb3add24bd3c7326ff23f100feadad6cbdd30c73308bfba94102aad419ec147d3de23ee55468f563cf5518d8b3268d48ffb2b326d128a776309e53e31b0a85c25030679897e708210d78cfe3d69477ca8b334917ac68aa0ebaf069591f68749f164c6df1131d6f01c56135535d5f022feb872ab0649165858248303040cef2dec7f08e6429466924ac676b81fc7da45844ac26784e875ef57423a29bff4ca3c9b3ffea65dfce00b33f202d57cbc59aa3914c739ad8ba820b2f7922f21792c8589343e0cc676dee6e648ca31db99a937a4f279c7e',NULL,1782907212000,'manual',1782907212000,NULL,0,NULL,1,0,NULL);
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
, held_until INTEGER, slowed INTEGER NOT NULL DEFAULT 0, url_changes INTEGER NOT NULL DEFAULT 0, holds_ended INTEGER NOT NULL DEFAULT 0, alerted INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO endpoint_health VALUES(1,2,0,0,0,NULL,1782907202000,1782907202000,0,200,NULL,NULL,0,0,3,0);
INSERT INTO endpoint_health VALUES(2,2,0,0,1,1782907200000,NULL,1782907200000,3,503,'http_status',NULL,0,0,0,0);
INSERT INTO endpoint_health VALUES(3,2,0,0,1,1782907200000,NULL,1782907200000,4,503,'http_status',NULL,0,0,1,1);
INSERT INTO endpoint_health VALUES(4,0,0,0,1,1782907200000,NULL,1782907200000,3,503,'http_status',NULL,0,0,0,0);
INSERT INTO endpoint_health VALUES(5,0,1,0,1,1782907200000,NULL,1782907200000,4,NULL,'transform',NULL,0,0,0,0);
INSERT INTO endpoint_health VALUES(6,0,1,0,1,1782907212000,NULL,1782907212000,4,503,'http_status',NULL,0,0,0,0);
INSERT INTO endpoint_health VALUES(7,0,1,0,1,1782907212000,NULL,1782907212000,4,503,'http_status',NULL,0,0,0,1);
INSERT INTO endpoint_health VALUES(8,0,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,0,0);
CREATE TABLE event_types (
  type        TEXT PRIMARY KEY,
  object_type TEXT,
  description TEXT,
  live        INTEGER NOT NULL,
  schema      TEXT,
  sample      TEXT
, deprecated INTEGER NOT NULL DEFAULT 0, archived INTEGER NOT NULL DEFAULT 0, enforce_schema INTEGER NOT NULL DEFAULT 1, created_at INTEGER NOT NULL DEFAULT 0, updated_at INTEGER, annotations TEXT) STRICT;
INSERT INTO event_types VALUES('order.paid','order','Paid.',1,'{"type":"object"}','{}',0,0,1,1782907200000,NULL,NULL);
INSERT INTO event_types VALUES('order.shipped',NULL,NULL,0,NULL,NULL,0,0,1,1782907200000,NULL,NULL);
CREATE TABLE published_types (
  type              TEXT PRIMARY KEY,
  last_published_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO published_types VALUES('invoice.due',1782907212000);
INSERT INTO published_types VALUES('order.noted',1782907212000);
INSERT INTO published_types VALUES('order.paid',1782907200000);
INSERT INTO published_types VALUES('person.seen',1782907212000);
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
INSERT INTO events VALUES(1,X'019f1d8ce200769fb34a390b384d4c6f',3,'order.paid',1782907200000,1782907200000,20270115,1,5,1,X'23621496a15bf0fd0487f99c77f8e2e1',X'a48455276b738993918076750de44462','["order:1"]','{"total_minor": 1250, "big": 12345678901234567890123, "note": "caf\u00e9 ''é''"}');
INSERT INTO events VALUES(2,X'019f1d8ce200769fb34a390c62ce3085',1,'hookwell.endpoint.paused',1782907200000,1782907200000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce200769fb34a39074617f74f (127.0.0.1) of Acme (acme) was paused because a delivery used up its retries. Cause: it answered with HTTP status 503.","tenantId":"acme","tenantName":"Acme","endpointId":"wh_019f1d8ce200769fb34a39074617f74f","endpointDescription":null,"cause":"http_status","consoleUrl":"http://127.0.0.1:32905/console/t/acme/endpoints/wh_019f1d8ce200769fb34a39074617f74f","raisedAt":"2026-07-01T12:00:00.000Z"}');
INSERT INTO events VALUES(3,X'019f1d8ce9d075b59c7b75406678b05d',3,'order.paid',1782907202000,1782907202000,20270115,0,1,1,NULL,NULL,NULL,'{}');
INSERT INTO events VALUES(4,X'019f1d8ce9d075b59c7b75412b35bcd7',3,'order.noted',1782907192000,1782907192000,20270115,1,3,1,X'22c835dd28e10881ff6acc00a93a1956',X'910d2f2feffb9eb563b53d60b7faf65a',NULL,'{"total_minor":7}');
INSERT INTO events VALUES(5,X'019f1d8d10e0736da04670c9e6db2986',1,'hookwell.delivery.dead_lettered',1782907212000,1782907212000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8ce200769fb34a39098e5716d8 (127.0.0.1) of Acme (acme) has given up on 1 delivery. Cause: the body could not be made.","tenantId":"acme","tenantName":"Acme","endpointId":"wh_019f1d8ce200769fb34a39098e5716d8","endpointDescription":null,"cause":"transform","count":1,"consoleUrl":"http://127.0.0.1:32905/console/t/acme/endpoints/wh_019f1d8ce200769fb34a39098e5716d8","raisedAt":"2026-07-01T12:00:12.000Z"}');
INSERT INTO events VALUES(6,X'019f1d8d10e0736da04670cb518544c8',2,'order.noted',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,NULL,'null');
INSERT INTO events VALUES(7,X'019f1d8d10e0736da04670d1359ed953',4,'invoice.due',1782907212000,1782907212000,20270115,1,1,1,NULL,NULL,'{"channels":["eu"],"external_id":"i-1"}','{}');
INSERT INTO events VALUES(8,X'019f1d8d10e0736da04670d208127fe4',1,'hookwell.endpoint.paused',1782907212000,1782907212000,20270115,1,0,0,NULL,NULL,NULL,'{"summary":"Endpoint wh_019f1d8d10e0736da04670d0d9b2089f (127.0.0.1) of tenant globex was paused because a delivery used up its retries. Cause: it answered with HTTP status 503.","tenantId":"globex","tenantName":null,"endpointId":"wh_019f1d8d10e0736da04670d0d9b2089f","endpointDescription":null,"cause":"http_status","consoleUrl":"http://127.0.0.1:32905/console/t/globex/endpoints/wh_019f1d8d10e0736da04670d0d9b2089f","raisedAt":"2026-07-01T12:00:12.000Z"}');
INSERT INTO events VALUES(510,X'019f1d8d10e0736da04672c9dfeeda27',3,'order.paid',1782907212000,1782907212000,20270115,0,1,1,NULL,NULL,NULL,'{}');
CREATE TABLE clock_steps (event_key INTEGER PRIMARY KEY) STRICT;
INSERT INTO clock_steps VALUES(4);
CREATE TABLE event_tags (
  tag_hash  BLOB NOT NULL,  -- Of the tenant and the tag.
  event_key INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
  PRIMARY KEY (tag_hash, event_key)
) STRICT, WITHOUT ROWID;
INSERT INTO event_tags VALUES(X'e602163af5750f52776e96f3fdfef36a',1);
INSERT INTO event_tags VALUES(X'a412ccba52a8bedaecb2b66d1150bcd2',7);
INSERT INTO event_tags VALUES(X'e2ec3c1f8b9f883bee526a19efaf58f5',7);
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
  line          INTEGER, revision_key INTEGER, scheduled_at INTEGER, extra_attempts INTEGER NOT NULL DEFAULT 0, former_line INTEGER,                     -- The hash of its ordering key, while it holds a place in that order.
  PRIMARY KEY (event_key, endpoint_key),
  CHECK ((state = 3) = (retry_at IS NOT NULL)),
  CHECK (line IS NULL OR state BETWEEN 1 AND 3),
  CHECK (state <> 2 OR line IS NOT NULL)
) STRICT, WITHOUT ROWID;
INSERT INTO deliveries VALUES(1,1,0,2,1,1,49653525525489,0,NULL,NULL,1782907201000,NULL,NULL,1,NULL,0,NULL);
INSERT INTO deliveries VALUES(1,2,3,1,0,0,130511786676214,1,20260701,NULL,NULL,1782907252000,2105461231656121239,2,NULL,0,NULL);
INSERT INTO deliveries VALUES(1,3,1,1,1,1,54577040932059,0,NULL,NULL,1782907212000,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(1,4,5,1,0,0,26538063500351,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(1,5,4,0,0,0,75044932339093,0,NULL,NULL,NULL,NULL,NULL,3,NULL,0,NULL);
INSERT INTO deliveries VALUES(3,1,0,1,0,0,97302498976417,0,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
INSERT INTO deliveries VALUES(4,1,1,0,0,0,112210950067100,0,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
INSERT INTO deliveries VALUES(4,2,2,0,0,0,59476710776624,1,20260701,NULL,NULL,NULL,2105461231656121239,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(4,3,1,0,0,0,15085181117318,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(6,6,4,1,0,0,21412183852157,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(7,7,4,1,0,0,17159304472806,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(510,1,1,0,0,0,36968041445485,0,NULL,NULL,NULL,NULL,NULL,1,NULL,0,NULL);
CREATE TABLE bodies (
  event_key    INTEGER NOT NULL,
  endpoint_key INTEGER NOT NULL,
  error        TEXT,  -- Why it could not be made.
  body         TEXT,
  PRIMARY KEY (event_key, endpoint_key),
  FOREIGN KEY (event_key, endpoint_key) REFERENCES deliveries ON DELETE CASCADE,
  CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO bodies VALUES(1,5,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
CREATE TABLE request_shapes (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  shape        TEXT NOT NULL
) STRICT;
INSERT INTO request_shapes VALUES(1,4,'{"url":"http://127.0.0.1:37887/hook","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["webhook-event-type","event_type"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
INSERT INTO request_shapes VALUES(2,3,'{"url":"http://127.0.0.1:37887/hook","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["nerova-signature","timestamped_signature"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
INSERT INTO request_shapes VALUES(3,2,'{"url":"http://127.0.0.1:37887/hook","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["acme-signature","timestamped_signature"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
INSERT INTO request_shapes VALUES(4,1,'{"url":"http://***@127.0.0.1:37365/***","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["hookwell-signature","timestamped_signature"],["x-team","credential"],["authorization","credential"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
INSERT INTO request_shapes VALUES(5,6,'{"url":"http://127.0.0.1:37887/hook","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","standard_signature"],["x-neltava-signature","timestamped_signature"],["x-purpose-signature","timestamped_signature"],["x-neltava-id","event_id"],["x-purpose-id","event_id"],["x-neltava-type","event_type"],["x-purpose-type","event_type"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
INSERT INTO request_shapes VALUES(6,7,'{"url":"http://127.0.0.1:37887/***","headers":[["content-type","media_type"],["user-agent",{"text":"Hookwell/1.1.0"}],["webhook-test","test_mark"],["svix-id","event_id"],["svix-timestamp","timestamp"],["svix-signature","ed25519_signature"],["webhook-id","event_id"],["webhook-timestamp","timestamp"],["webhook-signature","ed25519_signature"],["accept",{"text":"*/*"}]],"tags_signatures":true}');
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
INSERT INTO attempts VALUES(1,1,1,3,1782907200000,0,4,1,200,NULL,NULL,X'01200b839f20663739d7ed312e9d23e965fe12f49ac2c8bb82b3fff3a83ef93319b20220627f437870fb3f41203e20c59a3f8f40d0ebd7576c33d197440fccade39e35c1',0,X'');
INSERT INTO attempts VALUES(1,1,2,3,1782907201000,1,4,0,200,NULL,NULL,X'01204018eabf7a1cdb00c7abcf25193ac04b745edd0aafdf2d8a030f9985c18aa724022068b5662e6a0579ab9c4cda89dc0c5f4fe2ca7b998cf818df6b0afbc6a8cba921',0,X'');
INSERT INTO attempts VALUES(1,2,1,3,1782907200000,0,3,0,503,'http_status','HTTP 503',X'0120c49108cf037a7751db8ac3ce69aaeadc42eb44bf124c50dc10488e8138639dd602201aa17c46f0f0bac9d9a7f4927995b0fe7628e031a33872a511abeecc3dcc0f83',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,3,1,3,1782907200000,0,2,2,503,'http_status','HTTP 503',X'01209a09a93cc1f9463940dbf2ceb95030d770131bbe0082cdaed85ff5cf617db38e022023293549f93d613ea2fe7b2190c86a2d99890c04d0d3bd9265c4c035d3991928',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(1,4,1,3,1782907200000,0,1,0,503,'http_status','HTTP 503',X'0120f129db07307b31d29ae7f2c6055173281d1d0dfe2bb0c596c2444315865fa586',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(3,1,1,3,1782907202000,0,4,0,200,NULL,NULL,X'01201d4398d0e74096581e13728f4ff4790604f6ef686e9f425bc69aa70f2999b0d302207f77bef5e9028aaf9294393fac7e1622ef10e3b495beaae26f4f8a25ec18f221',0,X'');
INSERT INTO attempts VALUES(6,6,1,2,1782907212000,0,5,0,503,'http_status','HTTP 503',X'012067f2621e4a9610b6f8d9a601be896a80a986c34f7fd632cb021ec88ff762b80b0220e68f634eb6ba30aecfb8b3f53ac3954d9a07ceee03e79c37558c06d63a0d25f0',0,X'4261636b20736f6f6e');
INSERT INTO attempts VALUES(7,7,1,4,1782907212000,0,6,1,503,'http_status','HTTP 503',X'034080104fc3752f4a0bd8cb4ab80d2e38525eb87178f0b4a0e1935ca4f11b4390aa019337568b5ce27d9d8573727925fb876d214c72c3aaf7b7565a57b82bb47b09',0,X'4261636b20736f6f6e');
CREATE TABLE recoveries (
  key            INTEGER PRIMARY KEY AUTOINCREMENT,
  id             BLOB NOT NULL UNIQUE,
  endpoint_key   INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  created_at     INTEGER NOT NULL,
  include_missed INTEGER NOT NULL,
  remaining      TEXT NOT NULL,  -- JSON: the ranges of event keys that are still to be walked. '[]' when done.
  matched        INTEGER NOT NULL,
  queued         INTEGER NOT NULL DEFAULT 0
, redrives INTEGER NOT NULL DEFAULT 1, rejoins INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO recoveries VALUES(1,X'019f1d8d10e0736da04670ca829e67e7',3,1782907212000,0,'[]',1,1,1,0);
INSERT INTO recoveries VALUES(3,X'019f1d8d10e0736da04672cad8456b44',6,1782907212000,0,'[{"start":0,"end":511}]',1,0,1,0);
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
INSERT INTO hourly_counts VALUES(3,495252,1,3,3,0,2,2);
INSERT INTO hourly_counts VALUES(3,495252,2,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,3,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,4,1,0,1,1,0);
INSERT INTO hourly_counts VALUES(3,495252,5,1,0,0,0,0);
INSERT INTO hourly_counts VALUES(4,495252,7,1,0,1,1,0);
CREATE TABLE hourly_durations (
  tenant_key  INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  hour        INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,  -- To two significant digits.
  attempts    INTEGER NOT NULL,
  PRIMARY KEY (tenant_key, hour, duration_ms)
) STRICT, WITHOUT ROWID;
INSERT INTO hourly_durations VALUES(2,495252,0,1);
INSERT INTO hourly_durations VALUES(3,495252,0,4);
INSERT INTO hourly_durations VALUES(3,495252,1,1);
INSERT INTO hourly_durations VALUES(3,495252,2,1);
INSERT INTO hourly_durations VALUES(4,495252,1,1);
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
INSERT INTO api_keys VALUES(1,X'019f1d8ce200769fb34a3904595555b3',X'43429c7feadf998b0cd6aa586063f17aa4906f07cced7127500dd838cd353557','hwk_d7b778bb','test','["admin"]','[]',1782907200000,NULL,1782907212000);
INSERT INTO api_keys VALUES(2,X'019f1d8d10e0736da04670cc0c403d45',X'a1c0ca2336abc1c462473254eed111221b56356fc31f9da90131a6e36bd82466','hwk_370fd23b','app','["event:publish"]','["acme"]',1782907212000,1782993612000,NULL);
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
INSERT INTO replies VALUES(X'7d908e6a009f481f6125f7ca5b74b634',X'8cf5363ca18db23df9fd986d23b7eb8d',3,NULL,NULL,1782993600000,X'066c4c4e0b5f0cc974f38e22e852ee634b8e532af7f145e3b1acf7ea7637c60db1a4554efb7ac589448aa07d7f7c3e595b0834300621f98dabf2ac0a988935192515fef10ac412e6f716a8f74d19893cdf9948f9a56241155d3b9e74d8ab33681e6e3746fe78f0d4dcb8001bb54df9967b2de946983b3bc244078422374b26b60d51941808ddb002695e4b2c8c58e8dee5fd6246b77d8a79e65cccdff5104f3c58cca44539c6f2603363f652d1f8d1d00717a9843d91ac366653580c8fd39eb9fbdfabffb4a25555b3ffd98edd7e14fbc4f1ef4de303c1d9d43fd0b0126f51cc2b99cf8027f2c9414c110331272c3157fbeb19807641741eb27afff041fdc40aa28c751ebcac752391e3b64c2880d559b7bad6e3175331682142836b3262e237aa807dd0383321641e4b1d4fc7a6ab70bc9cdbfc0d2cab484974e48915c38ac5380b797ed92ae6383b6d74265c70ef09ae17ed42d5ac1e04e8aff89e05ebbbd368e6c2acc000f0f29d0910508208bbca27398202624ba8ab62b83e7a83145b05f255f8b15a5df8c2a784ce74c299905684fb911cc07165fc49a91cfdd2edf042f690066988b9a5262afd0265031100f0993ffba84aade8149d193a4bf778ad2adeac299d8ddc8f530268fbd18052e530d9fbf7b208ccedb8f30d761b6d9ac0dd7bd20e47c0cb95bda2351023f1497ba3cdc9525724aeabeed9349cd73c2eba3e9ba4c01b1aa6e2bd5ddd2e8106e7ce2f47c1c7d42fe9e5e7be7a73d1ef9db8130df07081830270b0a3869af29d62eedf497dea7ecb135b7d8c5d1c7f1325c479011ea46624ea23f52dec38e0b88a9ee4e80e3fa0c24bd3dc212d9a27d90cad699c7252cad50d3cf769a08ead0e856e1f6e20c4d24cc26ef4312e1145aa888b384e8d8a10c33582a9250789a4940d47706b385f430d6c92d93a866a814f65dd1b5565db82189774946668b37629f25d4ed4bcb1ae9fd1d7ff1015c2023ec9d1ef442b6e7f00ae37355920bff891be428aa9ee1e7f97cbe86fce6426713e387a322abd6910a5216173780ba4a8c51ceae0e6fc9e088b029263408a9823f4f8c11ef7ddaa76d383dd106834dd6cdeba44ea30ee32aaff46a1eb223f14cfc418df2e2c2c70b8f0939bfc999e246e64d0e4d89646a67e36895688ce188a34e3e683828547e56b7e395338135904ee1e204ff096949bcc49de862ccf730b3f7b203a51ecb1fa0f740af96b2c642912d2abf3535d3be6c62bc4f5d0c8904bccd8d7f8df');
INSERT INTO replies VALUES(X'920bbb7d486a357d0d37c0f086f226d9',X'63e631a8aa0c731f50e450b6834b894d',3,NULL,NULL,1782993600000,X'5f27314c91d02c77503f98e2b1c6187658c43cc97b51b6b8cd6c79ad1a932243893f20674fcec111c158f9aa8c16aecbd358217f37fc9a2bb9fc62dd3f8543246e8f92fdae65c7f56736ad54f6ea1b8188d3ecb674ffe4c0e9e5c80498d71b23135b6e6e1711de184e95903f31e943b1f3a1e589a026601bd8e6e8e3158414108296ef05379f54f8df41e8b42a12fdf9c10270fb6254175efceb02b6b7c5bf10b212577bf0ea72551b6c7434bf82bb423438e3d48b7b7b3b9d6abed96f26df131a1faec1136170ca4d5dde802649fc4be11a20e294adb2ac8ab8050566eafb8fe31250832b2bde4e9598f57a2f62dc25b3705f0c1acbb98a875d38bd97911e316c3a4defb42f50fc022bbff6908bff4adc88e94cafecc7e4fd7100bb96106df66b21dacc1320a0e86ece5d829f804116db858e8087dfed140764ac2cdfcb67160d20bd757aa60d8e78dab4e5480d90a4e43f959d2456581e2e9a8389dbf48ba961fd76d04567214dce7e6521c7ea942c790947c3f3cf64f988a4fcee7c2ad3d7a14115816cdd335083e9b4d72f24ac4786c7d1c8e40265e86668cc5b366cf9dfe3a8cbc3999d8ca1a4995dc2b02c81576e9e86ed0e4f2275b6f1e5658173418a93ab6de74ddfed372baaf4f4183723fb5dff4618c2ff77f8ea01150983f2d2bf23c8261e64610dcfb5ea7aa535482d8805df81b3b08e6a60aef49362401d9537e85ca371cff1021d1940676d80f1156e56158eb2e28a0471965c81f279492d3c3a01b99ecf28c35c9eb0c932533abc168ec6797bf3359df99d1df110eaa1195a54463ecafe298ecb07658de43160d1b49db9a20ad0a7b58eaff96ff48a9a119ddf0b2ea6bc2aa7b5f9cee0fe30349ee47fc2112c23c6393cbda779411f2464e57369b84b9a9282d2ff34e2766a2e9124fc29b726a9f5d9f7427b72c314a3e59dbb65f3d769d1c60a6a004631fe91be734d9aa8831867c45a28e03f5e86440196b7228459e167858f8687ff35ef2cc4d185c1a6a6469a84ff9b0b0bc96bc1ce829bf182d95c426a6615a7c4e1fdb98dae5c73912e46ef669b7a30c999066d80972793d21b420116c670f76ef850b8b3df37b6f9c643aa9882ac197e5bed39b47a68fccffd1e5e99b9183ab6cefc0760f26bdcc74396ea238f6986ff9094fdac7d43a610f40c');
INSERT INTO replies VALUES(X'c29b46359b6ee9ed3be1a997a06ce3b4',X'cef4e4a5200016ccd8c6a21b22283162',3,NULL,NULL,1782993600000,X'db4c3caba42b792a6219102498f733f653c2b9eee81c4ce4d04cbe0bac2c270c0e215d9813697d5b21c012ae8e6dcffe425597b2e6c7ca13b55a4cd3f1ba74426bd935384c2e5662e329e20902852a6ad095808590c32c7ee1862ec061990fa07bdbb80c18b72f85d312e23dfa29dcfa53cde7729a44a4e0f651cddbe52f759dabbc92957db032bd062b23e03d18899d1986f0bbf5fb1f681959d21e812baa594ac96864730f433970581ffa48de2214c029b4915d4da17affec1ae709ab91ddf591b2468c91437dc8538805327e81cd205683902571970f08af63f02414a307ffae485f3a582b6b5b7335180d21b525327b419cb07cc620bf6bc09d936aececa7afb55c75d6dc0e5ae0b5806bb01b37b3625e9dde1b389895a7dcffb498a323f982016c377bf7812bdc58a7465e089d07fc731121c713bcfff0a8144d4536da1f557420109547e93008def42808709a6d374d24c09d9269432c841d81fe860c51e90a517b59d73c4dc08e23065fa8058d4a2439260506c1aabc93cdb64755af51861327d332f5797d2087fedc9f33732745a4d7380ba88214945c6bf2a5ac8436d9a5f8b3e6d162a980419f553c58b9c463729c3997f898af9939bdab11370f5c981ad9a37a2305a72e542c567c5bc207773e04117c37d1509c8bc3f0a70fd494345eea05690d01de0a25c932a549c09babea0c5f12dc8ee3cb1fa01684b810bdf277b4ee6f57a9de2497bfcb268b198478dc091448470da0fc1f0004bbb3f993b00c26cfd247ca44c06f37de061f1ee0e6e59f12610067307f06d5f4b63bf94f42d2a9c949112e5e3bf9e108abfbf4bb9034cfadfda9b6c7483578cde568f61238a8db8ddb79bf55be574c66cf5cc250a439fb074d50f990d3ddfee1dcc6d9750622b4174ecb6450f584f0e8b1f82e3b141b8745dc7e9225162c90d0877db20f1005d0e0d13aa29fc4484aa4d1d013a644b23c2fd9e8b1a330b2db55ff2baaacee034b9fbce23aa3a52cc2973c8ea6f354918efa59bafcada5417289356f19773fcb39a3876c3c782a25430c6ca1a5b6e554b0a0b2b67a46f1695a5a11dbfacf849c9c3faf36f3d4dd8df83228fe1e18513b91bdf302999922e95a7778e3a17ff53131c8119c8a6ed6c9f47810d111f789ef8e2304dbc81dea9105a2614063eddda2ecee32f6d373cd91b487792ec59800ae2cef358f2a5c48e32d474d9d644335f47cd517da8a');
INSERT INTO replies VALUES(X'aebfde267387d0a07c00a971c7096bda',X'e92ca555d8753e60f92d7fdbd9e4e3c4',3,NULL,NULL,1782993600000,X'4521ef58eb5436295e0774bb8a57c02093e48cda42c9badfc99913173903d9daf3639d349f1b280d03c676dec78d9d3253fbef5cda364daa170124250985e261ad75878dfac1cfa8ff7489ac6d27b63ab66e259c0b2122146985010311a7bdc80bc57c07e41268eeb3bd9f5c25d26ad04332300d741d815c7f71dd11017cb78b5960bf4a6adf7c5994944a66e89d01d7b095e8cf3f6fe88b86043154133e91b4401846f1c39d9b274837af12ff3a6713c136e216e302f65c1650f52a1ab5057ba05c6ab57d9ba9a640f9c862168cd9fdfb055c30ff229e80252cbaf64ba594aaeaa3518ee60568e6868526789d45d63991e76a49f6d5546795004112ef6f5a39a47427e96ac0c3fe5d17606625cde1ed9c3ceb7c3772c1c686f7f1e3acfe904f0b45c357bf9a0dac1bff13550e250d87e25a4827f325e86517a43d44f9236b0bd785f220f62831147f75e3e63a78459cf8fe228fe7df7f2b20ef6b9dfc01a039d4109e9480fa3d639420295c9b93b135f3d0d1d5155c06e0de8ca621d9f153fb8ea7694ce84e086426e5992fddf97fc3f8ec18832634cbbdf433729dcc515112b8c889def59ccb3f6348e0885598e1951ccc79a81e0ba9d7b034c4e07c804fde5a1620a83763321712316df96abb0e8a5a60f238cd8be3eed4f294196e9a711dea72cb96bb56e3656d9265192f4d341f74e75549f71740e62f8197ec39d181fb159bfe4b7578136e2a08f8df3139ce37d11e6f4f859d10b1f5c6d17da5c3d6cd6ec00bfb0685f3c5b3d2b932e492565f45c32ff78598348e4af040475750702b2c83ec135aced7da3501204917313c8e2aa9e6801c03eddaaca22a16ba44b3eb416886bf51becaaf034bbb2f96d02036e684be21f3d25525ed68c092585c4009032472158f6e60711889289ec9ef194fbeef894401183963b58fbfa6578220e31b1fba73d5224ac82d1bb8d51a04084622b64804fa30fb82a13a39b07fa260c4f7d9c931fef14d36219324cf8f4bc369c921c8729a490d8b7539d163741d7115f6f675228262d165b9d4946d9b91e2b4e777ce510095921557f76b05a166670a42d165491e80fe46b5683175218ea684f195e481bb323912b08feb44e23b5287aead9f63753bf2fd6807e12037ec1072194c7300c4881ece2e219e4529736ccaa5602b001f89612df53c');
INSERT INTO replies VALUES(X'a0ce04a5020f51c5cc0dfb70d6cd4391',X'4c2f9d158014240e1485b97840131392',3,NULL,NULL,1782993600000,X'b842705ea853e34160223cb667e5d9609eab282b14ff245f4917d129492da735631db6cb54827aea5c53f81fd6bdd9ee1f9b2772e07fa99e15a9cce7febd85d8063893cd8fc0c60d5c0b6655ada0195ecffe3c3926a76130493a86e33c67442670151d751c09cb56d82d49517eaa07411a118550d1181b6fb9e92eaa63d4e6e8610929b4995bce9a5555f7adcf594ebc7ff7e22a2f816b9aa5bdfbc3522a7b7c4890f4e2639a7e7d5cf3c1fca3d6bbcb3f3940b879e890dff430b757dbc772fd97f9082cb2edbbd74125c1a85c608fd868de0715c8970736ed445cca40d26705fef6909dfe7073f6f549b60cc72a52eb7a2f10dc670af839f0551c7e0dd0d2311f8e86275269d196eaface09c04ee506bf0a0d1b11ef08eba0b37ab52fe6e1f7dec929e5dbc93c5db2aba94dc711c4d2e1a70121f23812781a348d514fefc4545461591f1f0f9e78140467d1f9469d716ab71622d75f1f0f150072efeb229ffce331e9baae0b3a6f8619d6b15f344118e2556cd83f040794c5046d19bb50436a607479f9277c8d0df70783332a05191e67d15e3a4909dbee9388ea71264b0247c4cd1cc954775976a4f4ed77d2d84e24bd4130c9946245d1d2d96e87c28fcd00445967f8e585280276756e9553582ce01a5f6b90c984c2aeaf3df549a21b5cc5e501e33e80edef552744e10d2ca09894d9f6efd8edc8a32573da1da2aded95a340353ca63217950cf7e794a08d6146c19ff9c0ad0453069ff7fb1778951d856276cd56eef3142008c1177eca1e27f7dff4db49573bacaf56c8a4276eadf361d275b12ea83514f024088ec75037c0ec7167c2d426e91fcdf7b1e2993056b56e2c2fd78bb152e70f37d03430dedb21b114e388ee0471fa089be0c03d110aadac732450473221f9767dad13dcba46e7925c073b6434f79e3120c05613893519d5997f0079d01bacc52f018727d29551f5c798acd867cd2481706f9cc0ae149097d607bdb2810c7faabbfabae5f510d268f7a5cadb6080269580837fab14efbe894f75cf0db473e7ad79be2890618865c9272f39d25a870bff6e31ac8ddf81520f18da7154df206f1b3a07db40e2c4cfe3a08def48ac7e056e290355bb9618f6e2a973a0a0eee6532aabe1daaf99142fc4334847bc8c2f7fef5d832ed1e430a43599808f3c1c86865ff077d0a9aee936d4c119536a71259a753401aa4a8fe858bf5ffac19790ec5070949387fc5d04ed55a152fe07c9c8ae5f97b8d646c80e167790582d7038ecf2519558e42f8b6221def2499249a9da412c00ef8029');
INSERT INTO replies VALUES(X'37ec7c5674d403d7b34f1ac775ba7d3f',X'a20bcc29e621c422ee37df0c4856e79e',2,NULL,NULL,1782993600000,X'b5be024e50ac6bd0783b31713a0278584fef93027d96678800731ea41d03f3160dfbd3b37254e26fd0faded8fcc5fc7769b0ad8139185a01489a0cb754970b4abd2af4646ed3e6e570725777d0aef2947b2882b99dcf0c61ef9641c42385dd0ec7ae8ac73ac3606c6d6ed01e6d776c01d5e4f0cf148aa0a16babcd900752e821812bafd389ab03f653631ab48acb8164ea4cb6ba57cd24c16bf5654b6d59cd07a7688998c9ce4aff3a9a74797f43321b6862e06edd2b1c829f50924bd155e81730e8333a8b4eaa1769f046431b3a5199a1929930e486748dbee38f500812ffb8e9f87b8e82fb110ed819b6cd02dc8bde63a0c8426525d1a94861e6949169b56fc145d71e6eff07f56febaff17d6ca68d4509056a2614d29f7a357123cee7b8146dd7bc0131136dbc06fb4c718cbca89c92803742528c52846de0467dc01037a6ae590911e90201d687e4cbbfae9cfa4fb5ff24c1dc6eacdcec1f1531e979b72f2256facaae8aee2d9770591322f7fc9edf83cc0a5a51f600e75ba750550f4e23b81077461b37bb3f67002feeb7b7dbb9c437c3e57f7c073d5f486a4513a9fd9700611d7092566a662d0ad3444a62fce3ce1a347f0ce82277e47534253c055344f10a68061788d0dc2d731c0d82dded1903610c77a0c77bbd4449b4c794cf86fd34749043332d833026b43d733ec4cf319102baeac54ab8bfc520334e61a3622fcb861254c5687b356e39078a603e949cbb5fd7e114c3b884f0d21cfa9b73345e4d02f22e805da689277a28b2ae16af5d76c48439ab033513e98392c060426c2ea173ba67747a5d9fe71d42c0eb922d089dae93095373779a35c2b44e7a7eed2ff0d69e295647efd5ef1d37cd8f2c38c88c761c00a17422b7953b57dc740b9e6f8f43c4fe81a39291fa400ee07bf6ae50069d6efe51a5a3692eb1e7f462833f12fcc810c5c7c04c2f911e7c244214069839157f5a8dc9c806d261efdbfe22276bf62c8aca9962048c0a4dc8616f7ffe2fcce48282fba9b12ebbc164affeefa55ecab519e5db213bc00da45919006c8b53272037a1ae8cd63a4a485bfac72addf8cf5d9b9463db83d3b5bc6e78b4b968509c3378faa18d17c485b7b05c7ee06f8f88c038cf6e4679ec86257e10b28e86044848b114ac4514d7b79c4749cda779792a6520ed0b1403');
INSERT INTO replies VALUES(X'3c729d44a7df46a3196cdc7a5f1955e7',X'4fcf55b7477833305bc5a090750013b6',3,NULL,NULL,1782993601000,X'0a03a07569eba7a331e6f169f404120b5bf221de6b46e488cdd6c824f38c09188d397c1842a6b3597d87a89d5413f1b41919802562aa5ea5c89b207fb6946828d3c61b291aad3d2b9a6725fab47071dcc948aa80d10f9f3bb4cbf66b69e88d36f45f0f7dc54657b2672521b8361eb501324a867ca215b020d43a97f15c89fc949bcb0d2d83cb91b44a4658e8f7f7c537fe2e73ff7c760164b25986ffd14aec81c9730ccd4014ca47ef4377ba004b38feb9f22d559a518378d75d949ae0cd71322c2f3dd31bf07d056fa218fce681a0f32c1068f19b06b6dddae3c682f6163e932d47d514f05a34ed26532744079e52a2e2372ec8d4e9fd8fbcff6af055360b3221f9f908bb9ce12da04b802ca6b12ea9bd36266e4bdd12e0509df8ce32bd95d9852cc4d54e2a7edc1ca845845dd1e148bd2eba9c6a4d85d14c10a95c7bd8b020ae426554eb6b9f90aa3ac9d54546bfcdc3423db9ab3bd385de21a36376d490fe852396bd87d46427096b2fde6047ca486e70672b292cfbe3bc439e72c8cdc506d15590e131e12d453f25586ca9b942c6896a936bf1f7526cf88fa33466f6af1849f5a807c3f325f5ef1e52b938730f91a67f8c70936d953af982c62d29dbdbfd5fd0639c4da8d6cc088c7cf9bafb940cd7839a8929009e8b42b18990d4d00210cfd2c967864bc60231a576356c6e55844c4b168d92484da9c007ca754c1bc68562cc9477a813a109ea0dbdf44f6ee276bc69c5fc9a8600d7fff634');
INSERT INTO replies VALUES(X'56577aff8642b8c8f9e0b2e8ec16e01b',X'006992e6836531dce07c6ad57d18058a',3,NULL,NULL,1782993602000,X'2947f61fbc4c21b8d1b150d1e1c83d628f4c0c6dd138e7353d5300dedc913ef3984fc6a6551db8fc63ec76dd3e09f8b7220e622482110bd60f9bd9d21ce3bd4ad4ebdb2aa8b435457071a7f6380f619dda92b6022270264c04a3135f8902afddbc83d179ecbba96d71');
INSERT INTO replies VALUES(X'aa46f03720b8e1d34b38489b0352eebd',X'a786473639a92655a6333439be1504d7',3,NULL,NULL,1782993602000,X'c8754360a516e34a1afd1727e0812868f383a2c23c6f06263729444765ffba5e4c45007b89e095cc685c0dd6');
INSERT INTO replies VALUES(X'ab8800c2f5caa2efd482d3922a8b711e',X'cda759645e2f8a80260eae83bf90ca06',3,NULL,NULL,1782993602000,X'0e754500c73ba238c39a444c8127b4693b6d7e619ed181921d0b47f05d48b7c1ed739d7892ec9607053e6a7524d40433c098d71b701ce38a9eea9c24d4d79ec8dcb480a8e5b2d0703a66434766e913297b1bb025026a8fe844121050e60e80cbf860d98a1e3fc564bc8016c2eeafb5ebb0cbea591dba0e4c6e83d302d05493d70509fca351b68a9e9c23ed68bd20563843d8df7bc4cc89081486ce3cd7c0ef3d72982f1958165cdb1582d3666094304e0ec4a0e8116bf22365a713e2f1fccbd7659a7cb7f36d4f3895ef84e99190acae9a5fee3f8169838fa5a5cdb432a7bc711c462a51e5f38622a3dbe082af3d54ccaf54579b260caeee442f2baab5e9a442c0e4521d2ddb9c505900154adcaa5a4fee7b467ee89dfebe85a21ec9dcc1618d0359219eef34241c5d114e54cbec941618fa7d84a193645571b520ddc54188470f04b4fede08b73aa00b88a57defa2be021616e1b4140cf7304fee280cc7c5c12054ba419cdab218580210f080e0f3072e5bd3cbb4ba1c7435d7c7f53a8b089efc206dba09cdef8098f97b7634d172afccf444195c93c64c32abf3a13bc3518a8844e1eafcd0588f718bb146daf99320837248c6307be9c4c1d5b60dc969b1e9c62301fbc334a73ff8b417dacbcfa9e9898d8c44e93f31176a811e585386c6d59cce9ee6ee68e491a1bc148ad533551c336087b09bd647dbbca70ca4550b38dacc4dc08a0386fa082f50a66873ecdd0561ea3bce660021538288d8f052ba7fadc6534f4d0bd393b86cf092cc8186d754238285d430bb525c5f9ec4372e56d3669d118ae064fc413422031cf817e7030630df0247b49f6f42c39828025b6c8c07611a40e460b5811e512dec9a4cd9cb52438378d2fe0877bc44535e7d6f27ffd58e686f36e268589e558e25c2e652c71196e17b59630657a5384e8533c3e3f439cdb9dfb7938a8d0b70fa073914674eab5387a5c8e730db34c7d5aef3953ede73bc6e0f1513e8a816f65307bc3eae03a45f9c73d1b788e5c13b8571ce09b3bd7f2dc274acc1d94f74cfcd1c21d0f802fc4b38cde14f8b4c10357c5a6d2b30fa25c97f72e862b6d99aaeeae1bd72a599b7d28e4880386edd8b59f580e3f56bd8f065bebb4c1cdd678bef8d1776c354278dea7650490e2669505fda8de9dfcbc67802f70f4fe105c18884d628ee229272dd26ee7985a8d2a02d34b520a6b975047ab6cca738f0514bd4fcab63aa0a87c2dd6ec2f2fbd0f5368652ea9ae89ba3b21fd039afa19f08c336c42981dec7b648d4c60aad6e4c4ebecdf97c270b6fa601ad4b9e504e1e5cb58a4c443095cbd31f21212b11f39050dfa6457a98ba24f0c76647');
INSERT INTO replies VALUES(X'344838558fd4acb7ab737b484c540735',X'39b163c855ebcff09a5f61a3b896b958',3,NULL,NULL,1782993602000,X'9d6bd7706dc48a71f0f0051b1adb5e5892c5034d9670b7acdb8c8ef12b397c73f75d183ba2374a3b4677eaf8275253eaf3b2f5351fc3741423694b3762dd68b8da759154dc56ad7b05390bcca2ffc68aaad9ebdce87c81cccc9f49fcdb4d84c30646039e0fb13e4c9a90612b95bd02225cc213797afac1699630eedb9d9e0955bb4f07c5cd444473c33de7400a727f0313a69d87186403168f7d1a31ddb6641a521bb0869e4b019b566a0872f3e1e8dafa916270bdb1ba3a6d426a455f4477290b7b8103aecc77f8eef93aa044166d8ba976059c2df0a026d5914c6a9e8e3a12a7211a874d4719a0010851bac87c257d198e5ce1a30f14bd94873b417e1140b730c54a5e81f95a4a82fd11d3c1e4cd853c7b37e891f6ea9390842e5bdf43cf42b6e7ed8069f35c5c540d51b2fde06e4d83c0aa68ff287a7d36da00aa87cb56ef3b16d3535623a5feaae725ed891b21b6328e941aec9e793259c7ff6626d3ef9ec72621dfa39b8a2d223ef07f41fd254949418aee40aea49cf29116453518dc486c6947f28b8cd88a62ca6a7cf9dd07a48376c79da2e993a2bbdf180bfaa422c250a1d98b691f4fdd940f27c31d2939ff24e1477aafe3d7fa5a470e5fdb0f18eb0453bc9fa7f2a07d3bebf3ef652557b67cc28a903270d285446c14b1e5e196aa0c68dd15b57b5ee53ac44787398d5065c548cf26a7195813a2af043145d5b166acc168adec03391e708a8c475058a6a76540bdf44f7177cf7bb2c8edcc6b5d60511cc0808dfaefa81d69ced5675c360f847ed83bec9e40ab8aa1490315630c77669d71ff2c15fc4f4fb0b903fbbb466da5e95011f58fa816b3830a7f8d09d0fc8f06eaee1c104b694bb7d1ebb8fd6e4da8cecca497fdeefd82817991f611f56a0dcab6f93342ba1edda768bb3f8862de75e2b5c246c33a529710aeca3b75e395d32baf5286d0499f50ed893f2a9395b32350881a26e80c78e2029bc55b3473bd3a530bbe0477c78f8562cf14816c69c38eb6efdb82905e487aef0cb7a62068eacd0abb6db1f0823cd2e9c36e872640558e8c164f106df122b83d10c20e8c6222a5061d2ce3fad255ed03812c2d7b912b37c65b89b34ffa8876f48cd7a1953a0d0fb4ffbb3f8532028e86837fb0619e3a0ca2a9c0af44b07f97ee2d1cd4fc017f07c07925e2e14270ed6802eccb16debbe66ef1a5047f062081d4df673b4e1afad8962da124b0381b968d6d0989cb63a7a054711f2122e64f849c0bc14da01dae9ed50e64a5d7eb2ec9bbdf5ae5681519910f5140dc5add57be18f7fcca16f4378611606f93492970e91f794bc9eef59bca335e1ff419c72a4528864ebd535a8eb1fe24b522030ade6c15e080a7c6a172ecd694848db07366e370e0bb81115e4960af8c6f471eb80f54c451e301ef18233a99e8492c91bf2db74514');
INSERT INTO replies VALUES(X'a3fb114e6f98a89b35896b762f02bda3',X'00b7a04f63c2224f7b44a3515646e955',3,4,4,NULL,X'87f5242b49b48b8732822189754444b13d4c3fb9d3fc6967baf0dab318287a9f07710712d497bddfcbfd9962ec0e6530bf9121b977ec40e1bf7bde8c778c4bca7c313041eca37cc8c9aac81482a6204b312f349331df9df722f8e839f59cc5c7521ff46bc5f17b9f37f3b1bac22bd4f5c74d23cd8b5ca4f755e03b4a15ad35385a8e333f5a15510cf66302c9cf5a042ee8d7cbe657630fb90e22e327fa55954ac75b41');
INSERT INTO replies VALUES(X'8c9a1a1cb38b329fd13009af66cf8b46',X'860abcbbef702887fcdd1c1b9ee5dd59',3,NULL,NULL,1782993612000,X'797089e882808c7ad3efbabdac22d3cfccf6fb3d721d1bb90bcbbfdb97ec619e39ae1c3b18ffacb414ab186276bf47d70e453b12d2bccab2da1fcb0db17d6b52794afdccad512b315a662ef72a148fb918928a9f6f5f5d5c4d1e302d75dd99c81f335303e58cdbac30ddd08cf413fe9f55dad57862928b4a86711aa7303937');
INSERT INTO replies VALUES(X'3d54a01b6a4050249c5bb45a4f2bb2da',X'13f6acb5d0f0f0b30e63528916bb60a7',4,NULL,NULL,1782993612000,X'ff4f9079ef6287ec7aa45bbb68a62d3a275a3078b574822034f3332ce556d117baa60e09fea9e164be020217ee9c4b30b3c438b25e456ca4bdb7d9a4f957cc7818f7aaed8dfa6ab1d73b2e42860488ea836ac4e84fbda948dbea9fbdf17c148d86e47ccddee4e51a222bdae5ee3adb43e8ee6f16669434838329a5a156e8e39046e31931d495974524bde80b195b52cf2512ec3308cdbbc3b20bdeb098a50498c5aaac0e725f65aeb23d8fd4afc082e3947417d62bde85c5b852769ed8cc5d5a2dda1f374a6d7c1275dae40126f3e4ded0a00aaac22fc75dc16998cbc4b759abf21d4d7dd96d012d5cbf78bc1ccf2ebacda4e350b3fad82e76dfdb842a18da5b77cbfc9201893f2f1d51c359f64ff2d28e0b75fc090b4e58d20d6573d995cbb75a6b7d96951caa56566885dddd4737a0b80ec83e90d3bbb6eec39c18263aa8fed1b6b292253c3f356675cff884541b6bdda5e9d3334878613d3366d30bfa7defdf46969622a16fab872dc880c8f607db82f0dc6ad9d1d49e4ada72a06db56159039be3f8903438586dcfe98ec4e15ab5a4ddff3c5eaaab09739a4aca557bc078610ec1ac70bd81f76821eb8c9e3d5e67da61affc22649e4c9e3d7fff2db700d29623736ac893954e3325aa42c79b1d9d58b16b300194058aa1dbe7f27831eaefe6967d92cce8a64e79a1d55f3eba5d0e788e6d4eba850eb046dba06e02cf9a1eb03a420eb555f4330551042c47f29c56197dbfe77064bbfdaeecac9ac49644ebb786ef014bd2452d461640de008711c49581562f2cd24945dfc272cf5299b83ecdc1429f433acbd90631be48c6227a7cd113e2745c68235cdaa5b473513aadedf80df2c9cc85682c291673f8e8802a1320767e6eeb6a6424b0f58d763e8c2350c654e6f53c7579752d91485cc49fffb490ed69267ecf4712846d697e836fe7003e8745ac0fd0d6960610781f1e0c5d25c02a9389d1538eadbb348961d7bf640a11331328071351f8b009112d57cd12ab5ea9ac76d2678aff3928253b0794c6da7b812f1e11e0a5ace37731e4eb51da58a2a5bab8fb67589fab4494d332c2a93498041b806d0c11e25c188e0349743e2284967428d717519102892eec1c21b9db5b2cda1b1ef95c01639973b4f5040846928a24c70f147571b005376bb5f292074a295319b99332664293543ade3ab12832406c8d666fb3682fab4ac4c8d7fd1ab847d85fed646bbb9cfcb6210bc5e95dec6d0f372688ecb1554a682f767995901794d83be044aef90d2615213f509ae73c5c158ae7d6b9d0ba479aff1dcfad28ea4772bfc76cac7677a26f8c2070593dbba4c82d5e41282eb3ea836e');
INSERT INTO replies VALUES(X'8500769c452fce1ccacfd2ddb84e119f',X'48bdeed87638d018b57d98af5253d14a',4,NULL,NULL,1782993612000,X'3db2bbe1cc40564e2ed4944a3dd4fd4546ce2b6c85edccb50ef8dd5505d324164b68811d8e24ad713345f036f8277ab7e2656b1a2728fee744702a80d256a6d8254f98d9403c84c8e49046f14223353c0333f9e4ba750f3b88e1176d9c470d5aecb0af6abc2fa69716666067f8615c00343086acda25ace6236e85ed2b84c12472af17270d4c4a4c568bc7e2d18b80832fc076dfe174f4169538f2b98c042d6fb19f9402cb26f129e56837398715342d82c55c4bf15236cbd2e4e82ce0f8a739564c9143c2661e0e86512246e753ac29bef19d68b9b76369540c70fc3e5e2cf5db062a0fd6ea5b4e56321ad6f6f5820806215a8456b255eafc550d7965960f108b9bb9768b4c6b84e7f002eb40876b8d2d8402f755b396ecfa665b7caa70dda883092b556c7d76bb4618ec1cff11bb1fd6530c4cbe076efc65d6c1321e7bf9beb4357bb9757b159352fdcad0c4a4004c6f1b66609b7c0584ae21cbaa8a704403dd33ca233d9db8146ae4d96cf509d6a849e9fce8d039f2c9c7fd81ff9137a71e1bf59931e8c5113075d4bc12125327d08eb9f53a28d629b6e18bd42f6f2210e17c64c1d780695024156bdbfc8781c1cc270f0daa15f5fa7794557eac38b8598a99cfa67451528db4c8ee92444ec980b7c90f1d3c07a99e72c31d4ca4b5622e248da38e816f3188e0b460c1797f41dd7819b6935c55a6d27bd2d537bf1703259580f3ec3ca23e92c31ae758388ef2e65d889970d712ac265d3abdd81faaafcd4eee5ce83e1f8cb2560e2d241677c3834ece29ce10dec6159f08028caaaf9ac5c8ee35989aa011e753fca7a68020f7c577e235312919f3b72d1bd8314137a35af9a7ca92d5e91e2b1bc51857c6c09afb901e58b089b972fff4a0903805f4324f599254312d66517b3ffddcbdabf6ec8307be022f8945d04018774580daf7bfa5c1dfc7b14f0d16cd2b7173f633f98dd79b9d13546d77a3c954156c56db93333d3db2f5d2e510f0c0909ab49031bdb8864323e1b68aa97ece26f8abfd4900d7f065b985ed0c394d8e523718e575e65dca9e2391e4936917c9793933611a126bd26deea9f3a4d2dafd9c2be90d392ba388a940c548334b197d16e054058cc8cb194fe93bbc646f679dbab25ce1b7f19e3fcc881403410f6b9a4385131b6ebeb93eaa4f144f5ac0db6ee9b785cd7796ec6426810a4227459d35f8dd55b79d5c306f87a9e095186a293a62c5b63c836998af3d324541f11aac4232f0585aac07854284fbf97f5d4dcf5719e5893229cb5adc6e378b8e94f8513222f1e3fa3a4f286bebf1b5a1a1f8ad57b0ff24d93152722b2d86c052d059b83e213f23681aca1014458c830ad74f7f7a448c8233191470c35ca026ed525669ae8c917045c9abeb78cd4e08c8e6b9b839c51dfbff2b39bc0277757a70e1e7545e7b3a9339918cf75e');
INSERT INTO replies VALUES(X'7d0428cb7394e3b7dbac44263b6326e5',X'a25a6111fbe37818731e3944dc46536d',4,NULL,NULL,1782993612000,X'f11edc7d8012696b4b1475874d31d72ddb6332ced4ee7e97a0e67a554270af174943891889dba0ddc2a6af8ba5dd004d05ccce4394e5fb9b59ee29b6d954ddc33d4d704f5eb026ceb25a4a68a32469fb4dcc50431a3bcdc8428c9241385941bb57aa8b27ef31b006bdc96868a80ebbe1dc58fef16ee004761c6575875554f0f99da3664fca91920c52a13efb200ded49fe624eed9eaef5027d1c2f2167e0559fb916f5bd54262bd771acfe75b07add9f52a072f04387e221b065e3a34cb7e52472b875a03dd5b6ebcc0c81f9a5fd7ab69518e07eff6a58ce545e4cc3a82ee80fbe5766b3c18176f1affadd62e23a91516791c7e203473dd41aae9da21476c6efc694e130563f5c10ab47e25b735cef3f627c9ad0531870e94f2d9722d0a3c6e84f58c684cf1b6b2ea7a9c5e792462cb8380efd8f8d760bc2738fdb4da06ad668a05a1b73c645a5fd8ecf8c374700c7bf9fe7811eb28c5fd24c9c5eebaa927c6f7c23f260c53fd6ce238b02c5240d1f3e1846526d2d88ca061d9d6bd1dc79eb11c5aec265a1160e6a457089999e7c93cb59d706eaab9e8f48ed40aaeb6833efd960100d2187467d5f542920e3370c7ad3686f888210144ae17b329e78ba29d5616bd61ffb6d8b30be8daddf6cdd7b89a2cbfee8e4f3fe4f14a663e4c261bb97f192fee982f2d6e89921153b69bce370044a4c0533ed4a69fd21b0c6be61f51e65e87fcfe1bbf3b28baa01113ce3340646750b43b90b9226af7df02c4dc57046b0b3a1f909ec9b93353f02f9e0bd542576b205dad5eda9f533f0426e5837a5e3d10c7a9d5ef65188beb343d8f7e818ec890e2e460ca8dc4f793d31c963674a093d19faff5f2e66f5fdcf864463781c5fba9c1e1dcbdb96327bc0bcb34ec18a9c817629cf7e1705443008434ad175992bd886e25087abdeda2e61a3c8338df904713ce6496c3c00a2765b05b05dc30b9c7e1de2ceabd415648dd0386377410130801aec0e2cece0555b0a8ca1b9837ae56fe2bb55be4c1c3199689f2c7ec4aa734abc1ce42f04ce4259248832ad8570c6eda04e67f96249e06e13993b02b65f1be29eaf666eaec54e545fd93d5f6f980a4e5361ca2edd8f86c2e40c37b6105a61ced76ce1cc4fa51d9fb8773ccf54456743a23660d3085f8af89e17b615fd7ddecce356d222dcec6f5a2fb6805f1bc3880022ea30b09bcbd33a022262be23d1f015c34ae8a7bda26338f8092042cc30af1288030e092d2d756b2a6075448d3fefc2d42ab4827792372848c53222bd6133eee2e3fef9f6a7e4cdd5b11cb755e7b72a261ba6263d8db7c1fe4c48f957a748615f32ec1da8f8718c0fd465919aafe5847af9d84964aef0b8871730a2231fba4b6e9672c9a59ffaa4da36a5270a972e5daecc97507dc35910350d1bd0dccf34cb113eeb273a94df3dd8add0a4869b3c4723facfd5163568dbe6d78783ced9e2ba540a91018ee4526f209b485c1fc89c8b8b87fdccd1b72305699a408d4384a5751579be98727daf8a04d4954b32d522247397d2dad7e53ef978666bd476d88210f7305df459fbe520bc55f4a68f630c211e3ca36652bfb0fffb5b4e2adb4f9c2dae34456ab885290c5572e6929b10e2e4b84c2bc13d4d6e98d85db488c904994caf3119407412b52693b9bd9788ed4e83f1568647eca8e7b97f2bfc6ee60595143a7d0300920e3a716c8776051fbf3ad97a5fac1dd427363dbd3656774b286b364ed2575732b20be36602fba4724c4860f685a0c0d4f65ecb09d9883a770d35041013d79689310631e4e8d60c3425aefee1ea3e8a8c8ed7270be449e0d83e98c0ad30c1f9b410bcb63a18c97bb9452bca62838ebf6536cd8d02319cae3915ec7fe8caabedf997b7aeb1ef4d6609c608089bc4555253da46739057544bd712d8f28741b8af3dabdff20dc1e30c08cd4931b8b9209a265859cac5803148c074e0a0faa1027705f961dc1c07b7fd4ee974cce9c936488525424bd46d9e29cc214ea37c98d53ae3a2aa8b2790974bde6b3cf1431e632ef318b5284f7134e91bde5494c85765a3211b83d542a5e5a1afe19dca1b5285cf0c4ca343e4d729775b67d5b0c981f28acfc73a28fbd9b32726b0fef10bed1ea6853e2d5e4afda5ba2fb2f1123dc37e99287e9a9c6b2f83cfa8b38d198a2c2803c735aa1b00ba475052ed20cd2af83abf601e8b4a61d4ecf1893a1bc12b42f0cbd11565c8de9b956c2db4ea2fe512855938a6490c2d990ca3f751e6d10754d3367880d549be7d879c235bea03fb100a36fe82e1fb6b6bde05690d5921cac2243e450988de337814e1ef77765d3a945bfed7a43ac38b75113347e0cfbf6ff6250d8257ce942c1bc27430a4019a68d71010323614704de7697b7652101c655504803e2eadd6d275cf72392a6316163775fc25477d7f779e12577993b1baa486240bf6962a1f70df6c716657aab34baa17cb209c540a7dbb32af16793b89df2236e22125361cfa8069e917dc42dc3bd0134bce57554c3e1357ea5e12809439aac8d8f0391cde82a63c1d87a28eb4abf027de6f72b2351221bbc7dda80374bd0ebc2b400e6f810bc1ba3a4befae9c31d1462e966db868d4d6aa006858bc6b23356a30699293a12b31cf060370411fdbb55def39a25f4bad77044f76b452992ec6cb29b68690ef0c42823a3ef0771da383d9e1d63dfe342c8f439bcc1df30fdea15febf53886bb5d6bd4de22115ac9773f1903b217a8b1da9ea2a0adb3f5444e9d07160842be7d0f9cc8daca0964e93fd69e53b4dea45c7447fc4c1803704e1f4a2254d2326cd11e4a72267221d8eeadd8351b22fd409aa0f9ef83f94e822f49ed7409e113f3aa1d733a738bf63f0e2307c3f530071bd145896edddcd7e98c14adf6c6657e9b524c7690591d8fd8fb0a00dfd4abc78501a9f9b049155a6676859e6069cd194169530954fdf377073965a761af6652ffbc50d36abaa4eeb9f0eecce17d8817c88689c84b52301ade1824b0aad0cef36d6e4d1a3764aeda03de152b3d82f2bbe381b4f56c1e825c1e317327a37469384632f96961ada7e5bdbdcfe32b476767bf7abfa5fb0c42fb2812bfcf9be11ccfeb0a6195cc80ce2307b3b2df4622b27e8cbe536c3e210e88e98ae2d6c512871d45b4f26005563abfaff6bb7963d3843b29e664d7a19ec944fd211917cf278c1e001dcbabf8fb6c4fec0086d46154038440bce0eb56a98fc0cf3c2ddaa64d0068a29107732b5387945899b59db22283767f8580c38aa23645ff035ad507d9e6dfc0b92bcd797c423119a5e58e41b1c2835415f5b4a59b87f23000bc1189d604fc6d52a092e9017af479035f82c80e60ec935152427cbb619a2d3ac0aa91e349374ab35069a01671fc3d8f90209c79c4682b4cb638d80d94782c822033293d237b9b2fa34866dc5ccca1939f822687dfc72d9fc8424fb2dbcdd305479377fd6b');
INSERT INTO replies VALUES(X'bcccb774eb1aee41de0c671769423f0a',X'752d3fc79992b8b02d4834230111c8f5',4,NULL,NULL,1782993612000,X'be5b3ee383fe20be31dc790b3c5bf23da43c3bd7aa4b20b2656f86c073e9371cbe07a3fc9f09b326ce6e27885e0de9cb755eb8ef8f4cffa7de77c59ccd3098d26a0872e68f3f30fc28ca305e603e1c9cdb448dda073d73545f8af47d59534179338e7918606348346b8489fd1b0b6f0bd23a506f9c9e3613c1b61d695878e7edf2cb672ac139cc47b52f86e943637764e0370087a3bb9259dc0db9daa99dcee448ac0cfb22f4b38a5c80dd84fc3b23cfb76444e0c454cfbb99bdccd533de8a459b724a99f6f67ed9bbe43c9aa1c6b950588197952430aadcdc735b70dca3bc17321888b21a563cdac3b2bd5314ff18ff2f87d91fdfcb4727aa24e19f63f840c5e56e5d3c3372ebd8eb4abb17d07a5eb449e528d7b16e341e83108b1c7e852ef681cb9add05186f6e3e2b715eedd31fbb1d74e064aa2a0f9fbc60e007479349bb65d87b3bf5434613ed8013d6d98f064ecec4c89ab84ff5d139a63606b216bc3c6ff9a25dfaca31cdecfab2b161638f0fd099168e0497e170d1a396ae75ec2cbaacb4d4ff9c45c205857d2eb75757b5f32733c5ba6dc5cc1780807cdc19c4f8570dbe25a82e1ce5764d5114d68c1f7f2458a6bf17a5ae47f059b4660a26c7d68cbd81f260f6be3422c09d8aea16d3d5d7c8f08f7f6afcb66dfdbccecf410d8fe1f8769a75aad6d841afa1e6277ed6581cf32ffab3959bf0c5858eb6598b73d47955bdca61dce4cb9594b94b0d8cbd4546170c4ae719f6a1438cc17b79c66403fbceb3968f621489597a1042c2d5c2091cb9e30eb397cc72dbb61e2dfd5d7269f55ac5440b9369d033f87e9f3c51bd27ded4fab60e23135455b6003f8e688263297218bc71dbdf92ad7df70112b21269c0d838c15c9c63f5a225b3d525a53654d7396ebd2c42b74d00fc91821bc0899cee8336f9a7eb1883f46565166ed7d1799187d1f4794bd784f3be0180e606ef7479d3e630c599e7a2e3a243f23e63966330ae29c913bdf0e339ad622dcdaa37a07591929beb5acc4d00ede6cdb0859ab10eabdedca014c0060a6169afc10ffc759a2fa8b0fec377843374122f7fe77f8dbf0173f43e6bd95aaf9b1e399ed76e14803e4027b125d805498e33e44b7ab812ef51dd925e44f3ffb64508ba86e32e7a73a453198588a7dced3e200d88e8d6f831b3d9a3fe8612e6dd2e69b6f99ad8bca04a7487e3b23e80a59da6ebd57f45aba0d8447c30997716ed813dff15806549ca2b4d1d8533615148197da3c34eccfaadb10aeee06cf243023815710869cce2b749d2c047b211f73d56dbbdcca287abc320496ab32252175c8099ef91e65136467776860b04abb617c9e41f71fd7f0ec3df5860918d29656a05c0ee0b90cab1a8b7600759c0f0fe373c76ab9a80308439ff7d03c1d1c900e7a1d9a10d6add58f534c8485f45cfcfc6bbd22953befe10b56df3b49e91a5896481a0e1c24d2f94697b94b3fcfb58fb15f2c6624ee86b30c42ea45ddea47ecc2f9e6a9a65af798fcddceaf1023bacc0f1c26d2f1fa7fe537bef75240437444f03037db546c9e81d81b52e4e37b304654ee1cddd72b7ff5dabc14ce3c8fbea6fdf5b9766bd8cad20a5eb82ed442d9418b4d0e1561934ff6f2d55a4e8e45e188722413023b1c9cc805ffa75dc24483a5821a71f616d4e9d650dd117a352214f07d68244d0bf51c8c0813e36ec2edc197659723a2e78e63de2399034ad0d4202a51443481817646fabc108cd1748258c68e5cd6f8c2679ff3210cf08676568b21c52d810488aaa6d3b52a171fdabbff00b0140d62ebed98411e99cda9a402c8f09608a25145058a7fc56bb5c67d15cfa0fc9b315dc754dd2f9b0fb952644b4a8b0de07067a602de0d5959b27d6b82507c0fe137ca38cdd9ec2d22b2229f3df3e5d50ef49cc78a29da2bf6f491394fa8abf496b254e385ecae35787b72987d45e2a7c50d3b7f0f00be6c189ca2fd1c6bd529c2670b1ecd55ad883496f2c83c0d81aee71e39c802140bd75b1b87c6cfe6eafe4f818e1d91940c4e5d21a27ea378a79bf98d8a895ee5c23d0b98a7aa24af1a1df928989bc34e173cbcb1f62c291a474d16495c956b75cabe0dfb424dd17f91ca84638e146c59779f802d5e2b151040a292321b79c8e6e45d70d0340376862c83117767a1fdaf87564ebe57b4dbfbba352653f24cec6ba31129a81db6aa8e3b9d912d0355a9afa1519958d2ea19fef572b010de6950ee48cd7f96218b834f849bc8a21779c212dd2db4b5b4e0eae4e384a3a5a8477b969638a5c3923a57bce86a9dc31801938181cc7909a1ae5e8d34e6027758d72debc4af6eb539496e2d1b9db28c0577a653bc7885001a2722dadc75d4de157d81982291bf424a49f4d52f4395dedd53ff0f1e895aaa1ecdaa1dc43cbd77e94005ece7f2dd00b8c5a5e065a70235ee4cfc3213e0da5d2fb594d0dda90dc6a1655c9f3259a9f72d56445afe792ca4eb0b85e071f307c2376a955ce4cd52ba75bc7a9f977f748949371ba7912e348daa87efc40169e6945cf0f6889d10f5faa9041b0cd7b80debdcda440998b25581787b87abb1cb6120781ecd03d92f8f988214d0aa9344ecdae6ff1910c1191cfd0114f4437c1841565771faf4d739b1cb600ce3502dca0a32bfccbba62bd5fb045a8a596f0fccbd56f5f2bb78e86d94937bc9a577370a9ec454b581a36bc56039f0e85865b0c1141de4615fa9dc76fc791b81a4b9421a995a11b5943958744df83d45fb3779a033c28d17eeeb0336bc02dc5bbcee76293c718b75aa0aafd465215ab1a39e9fdf37b7973f621d65436379fa1088d91945bd36585e49bded131e235342c87d4c366d7c6726fea5be197bafed7f51c7c6af36d35a06b99cb6cd86fdfe0cb644fbd950b293ecee07fa782ce988d906b226973c41a19c08a1a1136213e9a648906ac7507bedcda7c44539848c1607893652e8dcdc6cbc862d75869ba6803e8cdfbcf65b8d07df1475de8ae885bb0a0cd531f39f172bc04b6a4ff25fbc6a4bf73432c9e3701fbe93ec7d8531f4204c84b8a30b9f229b68a6bfa79696429d118a579b53debb3336db42dc0108fd6ef06985ec99fd02e639b801bac93e406ee4704145a9e7e63529d5f7851239435d9dc83816f1c22003dc2c1af885ea0a18e0c4fd3c8845dd644ca8a433154dd897fd68dcbef94db11f462a433769b4f530604ff614cee2cb15fe4b23d31bcd9067063e78bc19084ea99001728798b682cd32ccfc0f81eb74e60a438c51876990a4d0dbb626d5753c46e85c64a1396e880dcd830f6f59c4ca59dd571e4e1fd26d1bd092445ba76ca98d246548c6c5380d972f47ea287f2d48c0b2eaf5dd633fd6ecff58a8709b97cc3c473f4a8dc659bf42578e4672d29cc77775ee27f8d020fe3968c5e1074ee22bd9388067dd68551c1e5121614c9444ced4f8c744deb601ec7');
INSERT INTO replies VALUES(X'442c1fa893be93582dfa5ad0978a7c0a',X'aebb70e7a833de14ea1e32e134e1b716',3,NULL,NULL,1782993612000,X'10422b75980cef2c643837bad84a5a6bc2a14d2ee1d25eefe947567562324896b5bb76af6a518872984d8963734421e609158078c47cebc82f14b1eb7184e22f2ec6ac535174c10a55854413ce814c42d53b801963a5cbf296b087da3c43257e8703e37b8c211e6fbf');
CREATE TABLE audit (
  key       INTEGER PRIMARY KEY AUTOINCREMENT,
  at        INTEGER NOT NULL,
  actor     TEXT NOT NULL,
  action    TEXT NOT NULL,
  tenant_id TEXT,
  target    TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1782907200000,'admin-key','key.create',NULL,'key_019f1d8ce200769fb34a3904595555b3 (test)');
INSERT INTO audit VALUES(2,1782907200000,'admin-key','tenant.create','acme','acme');
INSERT INTO audit VALUES(3,1782907200000,'admin-key','profile.put',NULL,'acme');
INSERT INTO audit VALUES(4,1782907200000,'admin-key','event_type.put',NULL,'order.paid');
INSERT INTO audit VALUES(5,1782907200000,'admin-key','event_type.put',NULL,'order.shipped');
INSERT INTO audit VALUES(6,1782907200000,'admin-key','version.put',NULL,'2027-01-15');
INSERT INTO audit VALUES(7,1782907200000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.create','acme','wh_019f1d8ce200769fb34a3905273f0f3d (127.0.0.1)');
INSERT INTO audit VALUES(8,1782907200000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.create','acme','wh_019f1d8ce200769fb34a39062a1b0476 (127.0.0.1)');
INSERT INTO audit VALUES(9,1782907200000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.create','acme','wh_019f1d8ce200769fb34a39074617f74f (127.0.0.1)');
INSERT INTO audit VALUES(10,1782907200000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.create','acme','wh_019f1d8ce200769fb34a39086db8300a (127.0.0.1)');
INSERT INTO audit VALUES(11,1782907200000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.create','acme','wh_019f1d8ce200769fb34a39098e5716d8 (127.0.0.1)');
INSERT INTO audit VALUES(12,1782907200000,'admin-key','endpoint.create','default','wh_019f1d8ce200769fb34a390a87006273 (127.0.0.1)');
INSERT INTO audit VALUES(13,1782907201000,'key_019f1d8ce200769fb34a3904595555b3','delivery.redrive','acme','dlv_019f1d8ce200769fb34a390b384d4c6f2d28dcc033f1');
INSERT INTO audit VALUES(14,1782907202000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.test','acme','wh_019f1d8ce200769fb34a3905273f0f3d (127.0.0.1)');
INSERT INTO audit VALUES(15,1782907202000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.delete','acme','wh_019f1d8ce200769fb34a39086db8300a (127.0.0.1)');
INSERT INTO audit VALUES(16,1782907202000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.pause','acme','wh_019f1d8ce200769fb34a3905273f0f3d (127.0.0.1)');
INSERT INTO audit VALUES(17,1782907202000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.rotate_secret','acme','wh_019f1d8ce200769fb34a3905273f0f3d (127.0.0.1)');
INSERT INTO audit VALUES(18,1782907212000,'key_019f1d8ce200769fb34a3904595555b3','endpoint.recover','acme','wh_019f1d8ce200769fb34a39074617f74f (127.0.0.1)');
INSERT INTO audit VALUES(19,1782907212000,'admin-key','key.create',NULL,'key_019f1d8d10e0736da04670cc0c403d45 (app)');
INSERT INTO audit VALUES(20,1782907212000,'cli','user.create',NULL,'owner@example.com (owner)');
INSERT INTO audit VALUES(21,1782907212000,'cli','user.create',NULL,'admin@example.com (admin)');
INSERT INTO audit VALUES(22,1782907212000,'cli','user.create',NULL,'viewer@example.com (viewer)');
INSERT INTO audit VALUES(23,1782907212000,'cli','user.invite',NULL,'invited@example.com (viewer)');
INSERT INTO audit VALUES(24,1782907212000,'cli','user.sign_in_link',NULL,'admin@example.com');
INSERT INTO audit VALUES(25,1782907212000,'key_019f1d8ce200769fb34a3904595555b3','portal_link.create','acme','read-only');
INSERT INTO audit VALUES(26,1782907212000,'key_019f1d8ce200769fb34a3904595555b3','portal_link.create','acme','full access for ann');
INSERT INTO audit VALUES(27,1782907212000,'admin-key','branding.put',NULL,'Acme');
INSERT INTO audit VALUES(28,1782907212000,'admin-key','tenant.create','globex','globex');
INSERT INTO audit VALUES(29,1782907212000,'admin-key','endpoint.create','globex','wh_019f1d8d10e0736da04670d0d9b2089f (127.0.0.1)');
INSERT INTO audit VALUES(30,1782907212000,'admin-key','endpoint.update','globex','wh_019f1d8d10e0736da04670d0d9b2089f (127.0.0.1)');
INSERT INTO audit VALUES(31,1782907212000,'admin-key','profile.put',NULL,'cloud');
INSERT INTO audit VALUES(32,1782907212000,'admin-key','endpoint.create','globex','wh_019f1d8d10e0736da04670d3f3ab9991 (127.0.0.1)');
INSERT INTO audit VALUES(33,1782907212000,'admin-key','endpoint.pause','globex','wh_019f1d8d10e0736da04670d3f3ab9991 (127.0.0.1)');
INSERT INTO audit VALUES(34,1782907212000,'admin-key','event.erase','globex','501 by tag');
INSERT INTO audit VALUES(35,1782907212000,'admin-key','endpoint.test','acme','wh_019f1d8ce200769fb34a3905273f0f3d (127.0.0.1)');
CREATE TABLE users (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,
  id            BLOB NOT NULL UNIQUE,
  email         TEXT NOT NULL UNIQUE,  -- In lower case.
  role          TEXT NOT NULL CHECK (role IN ('owner', 'admin', 'viewer')),
  password_hash TEXT NOT NULL,
  created_at    INTEGER NOT NULL
) STRICT;
INSERT INTO users VALUES(1,X'019f1d8d10e0736da04670cdd73022ad','owner@example.com','owner','$argon2id$v=19$m=19456,t=2,p=1$EpcC7WfOCmEwPZ8m5BYxFg$jtDIENxgCj5oi5NaTN9lbelwrEE0PhWjJxZFUtch5EQ',1782907212000);
INSERT INTO users VALUES(2,X'019f1d8d10e0736da04670cebf85ba99','admin@example.com','admin','$argon2id$v=19$m=19456,t=2,p=1$g+qT9u07KYsENOvyKQyHVg$gg1Vtoi34eiylzWUsgAgCUcvSrVEWT1DfDCNiwZzGak',1782907212000);
INSERT INTO users VALUES(3,X'019f1d8d10e0736da04670cfebd9bc82','viewer@example.com','viewer','$argon2id$v=19$m=19456,t=2,p=1$333/KmuMLTMa9HUigV7Ruw$ptwSYsWwo8Sb4T3h0TxV+wI4QjDu3IFN+nhK+W4ywGA',1782907212000);
CREATE TABLE sessions (
  hash       BLOB PRIMARY KEY,
  user_id    BLOB REFERENCES users (id) ON DELETE CASCADE,
  api_key_id BLOB REFERENCES api_keys (id) ON DELETE CASCADE,
  admin_key  BLOB,  -- The hash of HOOKWELL_ADMIN_KEY, which has no row, if that was the key.
  tenant_key INTEGER REFERENCES tenants ON DELETE CASCADE,
  read_only  INTEGER NOT NULL,
  expires_at INTEGER NOT NULL, actor TEXT, without_password INTEGER NOT NULL DEFAULT 0,
  CHECK (user_id IS NOT NULL OR tenant_key IS NOT NULL)
) STRICT;
INSERT INTO sessions VALUES(X'2e13a83432bb1350e0c41316be2d33fb3847873ec6b355bf9e02474eebbe83cc',X'019f1d8d10e0736da04670cdd73022ad',NULL,NULL,NULL,0,1784116812000,NULL,0);
INSERT INTO sessions VALUES(X'6fa88d5d9b8e790854e7f8463375db62c87451fa0e9bbe3eab8744b2228a054d',NULL,X'019f1d8ce200769fb34a3904595555b3',NULL,3,1,1782950412000,NULL,0);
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
  expires_at INTEGER NOT NULL, actor TEXT,
  CHECK ((purpose = 'invitation') = (email IS NOT NULL AND role IS NOT NULL)),
  CHECK ((purpose = 'portal') = (tenant_key IS NOT NULL))
) STRICT;
INSERT INTO links VALUES(X'890dd537663627b7522ea9347732d1228e5f65a068826b283249731387bc65fb','invitation',NULL,NULL,NULL,'invited@example.com','viewer',NULL,0,1783512012000,NULL);
INSERT INTO links VALUES(X'd531cb64c72a977f0ded902444f5cf4967bfe4dff3806900a0c70f5374c9dc80','portal',NULL,X'019f1d8ce200769fb34a3904595555b3',NULL,NULL,NULL,3,0,1782910812000,'ann');
CREATE TABLE revisions (
    key          INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant_key   INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
    digest       BLOB NOT NULL,     -- Of the definition.
    kept_through INTEGER NOT NULL,  -- No event with a higher key points to it.
    definition   TEXT NOT NULL,     -- JSON.
    UNIQUE (tenant_key, digest)
) STRICT;
INSERT INTO revisions VALUES(1,3,X'f17dbdf942085646c4900797234bf88e3d1718e32441ed87d9012893fbcce780',4097,'{"envelope":"snapshot","api_version":"2027-01-15","downgrades":[],"template":"{\"text\": {{ id }}}","condition":null}');
INSERT INTO revisions VALUES(2,3,X'4f283aba0fab541bbc74222a1860c3b468e54918d6bc44a21449cb9e476055fd',4097,'{"envelope":"compact","api_version":"2026-07-01","downgrades":["[{\"op\":\"move\",\"from\":\"/total_minor\",\"path\":\"/total\"}]"],"template":null,"condition":null}');
INSERT INTO revisions VALUES(3,3,X'b9cabd2f0b024fb13d74a51f659217c27177ad9f8d871904163c15c9859c6f06',4097,'{"envelope":"snapshot","api_version":"2027-01-15","downgrades":[],"template":"{% if livemode %}{{ data.object.total_minor // 0 }}{% else %}{}{% endif %}","condition":null}');
CREATE TABLE shared_bodies (
    event_key    INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    revision_key INTEGER NOT NULL,
    error        TEXT,
    body         TEXT,
    PRIMARY KEY (event_key, revision_key),
    CHECK ((error IS NULL) <> (body IS NULL))
) STRICT;
INSERT INTO shared_bodies VALUES(1,1,NULL,'{"text": "evt_019f1d8ce200769fb34a390b384d4c6f"}');
INSERT INTO shared_bodies VALUES(1,2,NULL,'{"id":"evt_019f1d8ce200769fb34a390b384d4c6f","type":"order.paid","created_at":"2026-07-01T12:00:00.000Z","data":{"big":12345678901234567890123,"note":"caf\u00e9 ''é''","total":1250}}');
INSERT INTO shared_bodies VALUES(1,3,'The body template failed: at line 1, column 21: unable to calculate 1250 // 0',NULL);
INSERT INTO shared_bodies VALUES(3,1,NULL,'{"text": "evt_019f1d8ce9d075b59c7b75406678b05d"}');
CREATE TABLE forced_tests (
    endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    event_key    INTEGER NOT NULL,
    PRIMARY KEY (endpoint_key, event_key)
) STRICT, WITHOUT ROWID;
INSERT INTO forced_tests VALUES(1,510);
CREATE TABLE erasures (
  key         INTEGER PRIMARY KEY AUTOINCREMENT,
  tenant_key  INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  tag_hash    BLOB,              -- As in `event_tags`. NULL once finished.
  end_key     INTEGER NOT NULL,  -- Events from this one on were published after it began, and stay.
  audit_key   INTEGER NOT NULL,  -- The entry that each commit brings up to date.
  erased      INTEGER NOT NULL,
  finished_at INTEGER,
  CHECK ((tag_hash IS NULL) <> (finished_at IS NULL))
) STRICT;
INSERT INTO erasures VALUES(1,4,NULL,510,34,501,1782907212000);
CREATE TABLE audit_details (
  audit_key      INTEGER PRIMARY KEY REFERENCES audit ON DELETE CASCADE,
  changed_fields TEXT,  -- Of an edit: a JSON array of names, never of values.
  api_key_id     TEXT,  -- Of a key that was made or revoked, as `audit.actor` spells it,
  api_key_name   TEXT   -- and its name, which the entry of its revocation keeps for as long as any of its own last.
) STRICT;
INSERT INTO audit_details VALUES(1,NULL,'key_019f1d8ce200769fb34a3904595555b3','test');
INSERT INTO audit_details VALUES(19,NULL,'key_019f1d8d10e0736da04670cc0c403d45','app');
INSERT INTO audit_details VALUES(27,'["name","accentColor","supportUrl"]',NULL,NULL);
INSERT INTO audit_details VALUES(30,'["url","secretUrl"]',NULL,NULL);
CREATE TABLE audit_grants (
  tenant_id TEXT NOT NULL,
  at        INTEGER NOT NULL,
  audit_key INTEGER NOT NULL REFERENCES audit ON DELETE CASCADE,
  PRIMARY KEY (tenant_id, at, audit_key)
) STRICT, WITHOUT ROWID;
INSERT INTO audit_grants VALUES('acme',1782907212000,19);
CREATE TABLE branding (
  key          INTEGER PRIMARY KEY CHECK (key = 1),
  name         TEXT,
  accent_color TEXT,
  support_url  TEXT,
  logo_digest  TEXT,
  logo         TEXT,  -- A data URL. Last, so that pages never read past it.
  CHECK ((logo IS NULL) = (logo_digest IS NULL))
) STRICT;
INSERT INTO branding VALUES(1,'Acme','#0a7d55','https://acme.example/help',NULL,NULL);
CREATE TABLE presentations (
  link_id    TEXT PRIMARY KEY,
  tenant_key INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  return_url TEXT,
  theme      TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
INSERT INTO presentations VALUES('80eff9f8fc9e5015a6d0152c8a15c9ac',3,'https://acme.example/settings','dark',1785502812000);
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
INSERT INTO mails VALUES(1,4,7,'ops@globex.example','{"news":"paused","at":"2026-07-01T12:00:12.000Z","endpoint_id":"wh_019f1d8d10e0736da04670d0d9b2089f","host":"127.0.0.1","cause":"http_status","status_code":503}',1782907212000,1782907222000,1);
CREATE TABLE recipients (
  tenant_key INTEGER NOT NULL REFERENCES tenants ON DELETE CASCADE,
  address    TEXT NOT NULL,
  token      TEXT NOT NULL UNIQUE,  -- Of the link that stops their mail. Each mail has it, so it is not hashed.
  expires_at INTEGER,               -- NULL: they have stopped it, which is remembered for as long as the tenant is.
  PRIMARY KEY (tenant_key, address)
) STRICT;
INSERT INTO recipients VALUES(4,'ops@globex.example','8c919c3677c387cd6365b6325bd04e850a40147cb5417e68',1790683212000);
CREATE TABLE dead_letter_alerts (
  endpoint_key INTEGER PRIMARY KEY REFERENCES endpoints ON DELETE CASCADE,
  untold       INTEGER NOT NULL,
  last_cause   TEXT,
  due_at       INTEGER NOT NULL  -- The soonest that the next alert may be raised.
) STRICT;
INSERT INTO dead_letter_alerts VALUES(5,0,'transform',1782910812000);
INSERT INTO dead_letter_alerts VALUES(6,1,'http_status',1782907217000);
CREATE TABLE sign_on_subjects (
  issuer  TEXT NOT NULL,
  subject TEXT NOT NULL,
  user_id BLOB NOT NULL REFERENCES users (id) ON DELETE CASCADE,
  PRIMARY KEY (issuer, subject),
  UNIQUE (user_id, issuer)
) STRICT;
INSERT INTO sign_on_subjects VALUES('https://sign-on.example','owner',X'019f1d8d10e0736da04670cdd73022ad');
INSERT INTO sign_on_subjects VALUES('https://sign-on.example','admin',X'019f1d8d10e0736da04670cebf85ba99');
INSERT INTO sign_on_subjects VALUES('https://sign-on.example','viewer',X'019f1d8d10e0736da04670cfebd9bc82');
CREATE TABLE sign_in_links (
  user_id    BLOB PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
  hash       BLOB NOT NULL UNIQUE,
  expires_at INTEGER NOT NULL
) STRICT;
INSERT INTO sign_in_links VALUES(X'019f1d8d10e0736da04670cebf85ba99',X'57bb4e2edb30ac701811d2d765656cb83dfe08ea4256d048cf9d978c9649c9e4',1782908112000);
CREATE TABLE certificate_warnings (
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  due_at       INTEGER NOT NULL,
  PRIMARY KEY (endpoint_key, due_at)
) STRICT, WITHOUT ROWID;
INSERT INTO certificate_warnings VALUES(8,7255526400000);
INSERT INTO certificate_warnings VALUES(8,67087526400000);
CREATE TABLE maskings (
  key          INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint_key INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  due_at       INTEGER NOT NULL,
  since        INTEGER NOT NULL,  -- The attempts that began from this time,
  until        INTEGER NOT NULL   -- and before this one, are still to do.
) STRICT;
INSERT INTO maskings VALUES(1,7,1782907332000,1782907092000,1782907212001);
CREATE TABLE followings (
  key           INTEGER PRIMARY KEY AUTOINCREMENT,  -- In cursors, which therefore cannot reach across a gap.
  tenant_key    INTEGER UNIQUE REFERENCES tenants ON DELETE SET NULL,  -- NULL once ended, until its journal has gone.
  ends_at       INTEGER NOT NULL,
  last_position INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO followings VALUES(1,4,1782997212000,1);
CREATE TABLE attempt_journal (
  following_key INTEGER NOT NULL,
  position      INTEGER NOT NULL,  -- From 1, with no gaps.
  committed_at  INTEGER NOT NULL,
  event_key     INTEGER NOT NULL,
  endpoint_key  INTEGER NOT NULL,
  number        INTEGER NOT NULL,
  PRIMARY KEY (following_key, position)
) STRICT, WITHOUT ROWID;
INSERT INTO attempt_journal VALUES(1,1,1782907212000,7,7,1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('profiles',7);
INSERT INTO sqlite_sequence VALUES('tenants',4);
INSERT INTO sqlite_sequence VALUES('api_keys',2);
INSERT INTO sqlite_sequence VALUES('audit',35);
INSERT INTO sqlite_sequence VALUES('endpoints',8);
INSERT INTO sqlite_sequence VALUES('events',510);
INSERT INTO sqlite_sequence VALUES('revisions',3);
INSERT INTO sqlite_sequence VALUES('request_shapes',6);
INSERT INTO sqlite_sequence VALUES('recoveries',3);
INSERT INTO sqlite_sequence VALUES('users',3);
INSERT INTO sqlite_sequence VALUES('followings',1);
INSERT INTO sqlite_sequence VALUES('mails',1);
INSERT INTO sqlite_sequence VALUES('maskings',2);
INSERT INTO sqlite_sequence VALUES('erasures',1);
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
CREATE INDEX revisions_by_use ON revisions (kept_through);
CREATE INDEX erasures_by_tenant ON erasures (tenant_key);
CREATE INDEX erasures_by_finish ON erasures (finished_at);
CREATE INDEX audit_details_by_api_key ON audit_details (api_key_id) WHERE api_key_id IS NOT NULL;
CREATE INDEX audit_grants_by_entry ON audit_grants (audit_key);
CREATE UNIQUE INDEX tenants_by_uid ON tenants (uid) WHERE uid IS NOT NULL;
CREATE INDEX presentations_by_tenant ON presentations (tenant_key);
CREATE INDEX presentations_by_expiry ON presentations (expires_at);
CREATE INDEX mails_by_tenant ON mails (tenant_key, released_at);
CREATE INDEX mails_by_release ON mails (released_at);
CREATE INDEX mails_due ON mails (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX mails_in_line ON mails (endpoint_key, address) WHERE due_at IS NOT NULL;
CREATE INDEX recipients_by_expiry ON recipients (expires_at);
CREATE INDEX dead_letter_alerts_due ON dead_letter_alerts (due_at) WHERE untold > 0;
CREATE INDEX certificate_warnings_by_time ON certificate_warnings (due_at);
CREATE INDEX maskings_by_time ON maskings (due_at);
CREATE INDEX maskings_by_endpoint ON maskings (endpoint_key);
CREATE INDEX attempt_journal_by_attempt ON attempt_journal (event_key, endpoint_key, number);
COMMIT;
PRAGMA journal_mode=WAL;
