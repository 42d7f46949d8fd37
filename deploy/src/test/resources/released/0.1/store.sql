CREATE TABLE IF NOT EXISTS "flyway_schema_history" (
    "installed_rank" INT NOT NULL PRIMARY KEY,
    "version" VARCHAR(50),
    "description" VARCHAR(200) NOT NULL,
    "type" VARCHAR(20) NOT NULL,
    "script" VARCHAR(1000) NOT NULL,
    "checksum" INT,
    "installed_by" VARCHAR(100) NOT NULL,
    "installed_on" TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f','now')),
    "execution_time" INT NOT NULL,
    "success" BOOLEAN NOT NULL
);
INSERT INTO flyway_schema_history VALUES(1,'1','first tables','SQL','V1__first_tables.sql',544880046,'','2026-12-29 13:47:23.964',5,1);
CREATE TABLE meta (
  state TEXT NOT NULL,
  store_id TEXT,
  -- The hash of the ROWFERRY_ADMIN_PASSWORD that was last applied.
  admin_hash TEXT
);
INSERT INTO meta VALUES('open','3318bada-881e-4913-b529-fea6649553d8','$2a$10$fWLz4kIwTQzXYJ4w0z3eq.28QdXmttkl7G0YjRkgTLlT6LtP5OyOm');
CREATE TABLE users (
  name TEXT PRIMARY KEY,
  role TEXT NOT NULL,
  hash TEXT NOT NULL,
  -- A token carries it, and a new password replaces it.
  stamp TEXT NOT NULL,
  created_at BIGINT NOT NULL
);
INSERT INTO users VALUES('admin','ADMIN','$2a$10$fWLz4kIwTQzXYJ4w0z3eq.28QdXmttkl7G0YjRkgTLlT6LtP5OyOm','b5b37eac-2d7f-4833-91ce-5ff39a3ac40a',1798552046041);
INSERT INTO users VALUES('analyst','USER','$2a$10$K.kwM79fnfSh4Zkp7pLm2.x.b/Vse.Qjqvb4jd43biYB79C8rMWxC','fc46b04b-8e8e-45d9-bf3b-2e5204d42a64',1798552049061);
CREATE TABLE sign_in_attempts (
  username TEXT NOT NULL,
  address TEXT NOT NULL,
  made_at BIGINT NOT NULL
);
CREATE TABLE connections (
  name TEXT PRIMARY KEY,
  document TEXT NOT NULL,
  updated_at BIGINT NOT NULL
);
INSERT INTO connections VALUES('shop','{"connect":"jdbc:postgresql://127.0.0.1:15432/shop","user":"postgres","password":"${sealed:v1:VBCtx-UfNXppP58zLmFdXeVscXUcgPT_HqWSxeiSFjNAdtE}"}',1798552049109);
INSERT INTO connections VALUES('warehouse','{"connect":"jdbc:postgresql://127.0.0.1:15432/warehouse","user":"postgres","password":"${sealed:v1:BUiP6toqheDLLpjpMtwy3bXJzNppO6o4wuaJQAtueV7NIPc}","maxConnections":8}',1798552049134);
INSERT INTO connections VALUES('replica','{"connect":"jdbc:postgresql://127.0.0.1:15432/replica","user":"postgres","password":"${sealed:v1:L-BizRxGSWIrQ-ckZyBPTDwyFcKXHz8nOwpD2pM9EQFOHOg}"}',1798552049145);
CREATE TABLE grants (
  connection TEXT NOT NULL REFERENCES connections ON DELETE CASCADE,
  username TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
  PRIMARY KEY (connection, username)
);
INSERT INTO grants VALUES('shop','analyst');
INSERT INTO grants VALUES('warehouse','analyst');
CREATE TABLE jobs (
  name TEXT PRIMARY KEY,
  revision TEXT NOT NULL,
  document TEXT NOT NULL,
  source_connection TEXT REFERENCES connections,
  sink_connection TEXT REFERENCES connections,
  schedule TEXT,
  updated_at BIGINT NOT NULL
);
INSERT INTO jobs VALUES('nightly','f7ac4231-e3c3-48fe-b79e-ea7044edae5f','{"source":{"connection":"shop","table":"orders"},"sink":{"connection":"warehouse"},"mode":"complete","chunkRows":3}','shop','warehouse','{"cron":"0 4 * * *","timeZone":"Europe/Madrid","overlap":"skip","catchUpSeconds":3600,"paused":true}',1798552050683);
CREATE TABLE schedule_changes (
  job TEXT PRIMARY KEY,
  token TEXT NOT NULL,
  sets_paused BIGINT NOT NULL
);
CREATE TABLE streams (
  name TEXT PRIMARY KEY,
  prefix TEXT NOT NULL UNIQUE,
  document TEXT NOT NULL,
  source_connection TEXT REFERENCES connections,
  replica_connection TEXT REFERENCES connections,
  updated_at BIGINT NOT NULL
);
INSERT INTO streams VALUES('shop','shop','{"name":"shop","source":{"connection":"shop","tables":["public.*"]},"replica":{"connection":"replica","concurrency":1,"retries":1,"retryPauseMillis":1000,"verifyLoad":true},"kafka":{"tableTopics":true,"schemas":true,"partitions":1,"snapshot":false},"schemaChanges":{"apply":true,"policy":"none","publish":true},"heartbeatSeconds":5}','shop','replica',1798552053422);
CREATE TABLE runs (
  execution TEXT PRIMARY KEY,
  -- The start in microseconds, made unique, by which runs are paged.
  place BIGINT NOT NULL UNIQUE,
  id TEXT NOT NULL,
  job TEXT,
  started_by TEXT NOT NULL,
  title TEXT NOT NULL,
  state TEXT NOT NULL,
  -- Temporal no longer had it before its end was seen. A later sighting replaces the row.
  lost BIGINT NOT NULL,
  seen_at BIGINT NOT NULL,
  summary TEXT NOT NULL,
  result TEXT,
  samples TEXT NOT NULL,
  -- The sealed job, while the run could be retried.
  document TEXT
);
INSERT INTO runs VALUES('01a2c20e-5cb9-7ca7-8bfd-8d28de772796',1798552050886000,'nightly-b316e510cd18f99e','nightly','admin','orders: shop to warehouse (complete)','COMPLETED',0,1798552052132,'{"id":"nightly-b316e510cd18f99e","execution":"01a2c20e-5cb9-7ca7-8bfd-8d28de772796","job":"nightly","startedBy":"admin","status":"COMPLETED","phase":null,"title":"orders: shop to warehouse (complete)","startedAt":"2026-12-29T13:47:30.873Z","endedAt":"2026-12-29T13:47:32.099Z","rows":6,"estimatedRows":6,"bytes":168,"rejected":0,"chunks":{"done":2,"running":0,"total":2},"rowsPerSecond":4,"secondsLeft":null,"cause":null,"retrying":null,"chunkMap":"dd","samples":null,"result":null}','{"runId":"c1cc6d0d-38b1-389e-bab1-e46b557a4395","rows":6,"bytes":168,"chunks":2,"rejected":0,"deleted":0,"tableCount":1,"tables":[{"source":"public.orders","sink":"public.orders","rows":6,"rejected":0,"deleted":0}],"oneSnapshot":true,"warnings":[],"verification":null}','[{"seconds":0.0,"rows":0},{"seconds":1.226,"rows":6}]',NULL);
INSERT INTO runs VALUES('01a2c20e-6a63-7b85-a595-e5371b04f3fd',1798552054371000,'load-shop-f15636be-2a28-45cb-8942-06573c73a1a7',NULL,'temporal','notes, orders: postgresql://127.0.0.1:15432/shop to postgresql://127.0.0.1:15432/replica (complete)','COMPLETED',0,1798552056208,'{"id":"load-shop-f15636be-2a28-45cb-8942-06573c73a1a7","execution":"01a2c20e-6a63-7b85-a595-e5371b04f3fd","job":null,"startedBy":"temporal","status":"COMPLETED","phase":null,"title":"notes, orders: postgresql://127.0.0.1:15432/shop to postgresql://127.0.0.1:15432/replica (complete)","startedAt":"2026-12-29T13:47:34.371Z","endedAt":"2026-12-29T13:47:35.263Z","rows":6,"estimatedRows":6,"bytes":168,"rejected":0,"chunks":{"done":2,"running":0,"total":2},"rowsPerSecond":6,"secondsLeft":null,"cause":null,"retrying":null,"chunkMap":"d","samples":null,"result":null}','{"runId":"92249695-557f-33eb-8ca6-bb0003726122","rows":6,"bytes":168,"chunks":2,"rejected":0,"deleted":0,"tableCount":2,"tables":[{"source":"public.orders","sink":"public.orders","rows":6,"rejected":0,"deleted":0},{"source":"public.notes","sink":"public.notes","rows":0,"rejected":0,"deleted":0}],"oneSnapshot":true,"warnings":[],"verification":{"equal":true,"found":{"tables":2,"sourceRows":6,"sinkRows":6,"counts":{"missing":0,"extra":0,"changed":0,"refused":0},"differingTables":0,"differing":[]},"repair":null}}','[{"seconds":0.0,"rows":0},{"seconds":0.892,"rows":6}]',NULL);
INSERT INTO runs VALUES('01a2c20e-80c9-7b19-bd77-bd23d68a57bc',1798552060105000,'load-shop-488adc1a-31d0-463e-b3a1-9d312c4257af',NULL,'temporal','notes: postgresql://127.0.0.1:15432/shop to postgresql://127.0.0.1:15432/replica (complete)','COMPLETED',0,1798552062278,'{"id":"load-shop-488adc1a-31d0-463e-b3a1-9d312c4257af","execution":"01a2c20e-80c9-7b19-bd77-bd23d68a57bc","job":null,"startedBy":"temporal","status":"COMPLETED","phase":null,"title":"notes: postgresql://127.0.0.1:15432/shop to postgresql://127.0.0.1:15432/replica (complete)","startedAt":"2026-12-29T13:47:40.105Z","endedAt":"2026-12-29T13:47:40.544Z","rows":1,"estimatedRows":1,"bytes":36,"rejected":0,"chunks":{"done":1,"running":0,"total":1},"rowsPerSecond":2,"secondsLeft":null,"cause":null,"retrying":null,"chunkMap":"d","samples":null,"result":null}','{"runId":"cae224c0-edbc-31c9-896d-ed42b6d756d7","rows":1,"bytes":36,"chunks":1,"rejected":0,"deleted":0,"tableCount":1,"tables":[{"source":"public.notes","sink":"public.notes","rows":1,"rejected":0,"deleted":0}],"oneSnapshot":true,"warnings":[],"verification":{"equal":true,"found":{"tables":1,"sourceRows":1,"sinkRows":1,"counts":{"missing":0,"extra":0,"changed":0,"refused":0},"differingTables":0,"differing":[]},"repair":null}}','[{"seconds":0.0,"rows":0},{"seconds":0.439,"rows":1}]',NULL);
CREATE TABLE submissions (
  username TEXT NOT NULL,
  idempotency_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  id TEXT NOT NULL,
  made_at BIGINT NOT NULL,
  PRIMARY KEY (username, idempotency_key)
);
INSERT INTO submissions VALUES('admin','first','de1bd5821fe1b8d0fc2bb6896b95cb9f315379f06a137b305f06ddae2c641cf3','nightly-b316e510cd18f99e',1798552050861);
CREATE TABLE audit (
  id BIGINT PRIMARY KEY,
  made_at BIGINT NOT NULL,
  username TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL
);
INSERT INTO audit VALUES(1,1798552046043,'system','user.create','admin','ADMIN');
INSERT INTO audit VALUES(2,1798552048908,'admin','signin','admin','127.0.0.1');
INSERT INTO audit VALUES(3,1798552049062,'admin','user.create','analyst','USER');
INSERT INTO audit VALUES(4,1798552049109,'admin','connection.create','shop','');
INSERT INTO audit VALUES(5,1798552049110,'admin','connection.grant','shop','analyst');
INSERT INTO audit VALUES(6,1798552049134,'admin','connection.create','warehouse','');
INSERT INTO audit VALUES(7,1798552049134,'admin','connection.grant','warehouse','analyst');
INSERT INTO audit VALUES(8,1798552049145,'admin','connection.create','replica','');
INSERT INTO audit VALUES(9,1798552050623,'admin','records.post','1798555650-58c78886-94df-46bb-947a-26971fbb7671','1 stored');
INSERT INTO audit VALUES(10,1798552050684,'admin','job.create','nightly','0 4 * * *');
INSERT INTO audit VALUES(11,1798552050908,'admin','run.start','nightly-b316e510cd18f99e','nightly');
INSERT INTO audit VALUES(12,1798552053422,'admin','stream.create','shop','');
INSERT INTO audit VALUES(13,1798552057345,'admin','stream.cutover','shop','safe');
INSERT INTO audit VALUES(14,1798552061167,'admin','stream.stop','shop','');
CREATE INDEX "flyway_schema_history_s_idx" ON "flyway_schema_history" ("success");
CREATE INDEX sign_in_attempts_by_address ON sign_in_attempts (address);
CREATE INDEX runs_by_id ON runs (id, place);
CREATE INDEX runs_by_job ON runs (job, place);
CREATE INDEX runs_by_state ON runs (state, place);
CREATE INDEX submissions_by_age ON submissions (made_at);
CREATE INDEX audit_by_subject ON audit (subject);
