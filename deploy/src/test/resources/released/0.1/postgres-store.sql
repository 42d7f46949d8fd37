SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA rowferry;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE rowferry.audit (
    id bigint NOT NULL,
    made_at bigint NOT NULL,
    username text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL
);
CREATE TABLE rowferry.connections (
    name text NOT NULL,
    document text NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE rowferry.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE rowferry.grants (
    connection text NOT NULL,
    username text NOT NULL
);
CREATE TABLE rowferry.jobs (
    name text NOT NULL,
    revision text NOT NULL,
    document text NOT NULL,
    source_connection text,
    sink_connection text,
    schedule text,
    updated_at bigint NOT NULL
);
CREATE TABLE rowferry.meta (
    state text NOT NULL,
    store_id text,
    admin_hash text
);
CREATE TABLE rowferry.runs (
    execution text NOT NULL,
    place bigint NOT NULL,
    id text NOT NULL,
    job text,
    started_by text NOT NULL,
    title text NOT NULL,
    state text NOT NULL,
    lost bigint NOT NULL,
    seen_at bigint NOT NULL,
    summary text NOT NULL,
    result text,
    samples text NOT NULL,
    document text
);
CREATE TABLE rowferry.schedule_changes (
    job text NOT NULL,
    token text NOT NULL,
    sets_paused bigint NOT NULL
);
CREATE TABLE rowferry.sign_in_attempts (
    username text NOT NULL,
    address text NOT NULL,
    made_at bigint NOT NULL
);
CREATE TABLE rowferry.streams (
    name text NOT NULL,
    prefix text NOT NULL,
    document text NOT NULL,
    source_connection text,
    replica_connection text,
    updated_at bigint NOT NULL
);
CREATE TABLE rowferry.submissions (
    username text NOT NULL,
    idempotency_key text NOT NULL,
    fingerprint text NOT NULL,
    id text NOT NULL,
    made_at bigint NOT NULL
);
CREATE TABLE rowferry.users (
    name text NOT NULL,
    role text NOT NULL,
    hash text NOT NULL,
    stamp text NOT NULL,
    created_at bigint NOT NULL
);
INSERT INTO rowferry.audit VALUES (1, 1798730667834, 'system', 'user.create', 'admin', 'ADMIN');
INSERT INTO rowferry.audit VALUES (2, 1798730676010, 'admin', 'signin', 'admin', '127.0.0.1');
INSERT INTO rowferry.audit VALUES (3, 1798730677337, 'admin', 'user.create', 'analyst', 'USER');
INSERT INTO rowferry.audit VALUES (4, 1798730677865, 'analyst', 'signin.refused', 'analyst', '127.0.0.1');
INSERT INTO rowferry.audit VALUES (5, 1798730678227, 'admin', 'connection.create', 'warehouse', '');
INSERT INTO rowferry.audit VALUES (6, 1798730678238, 'admin', 'connection.grant', 'warehouse', 'analyst');
INSERT INTO rowferry.audit VALUES (7, 1798730678355, 'admin', 'connection.create', 'replica', '');
INSERT INTO rowferry.audit VALUES (8, 1798730678404, 'admin', 'connection.create', 'shop', '');
INSERT INTO rowferry.audit VALUES (9, 1798730678408, 'admin', 'connection.grant', 'shop', 'analyst');
INSERT INTO rowferry.audit VALUES (10, 1798730678444, 'admin', 'connection.create', 'key-values', '');
INSERT INTO rowferry.audit VALUES (11, 1798730678484, 'admin', 'connection.create', 'keywords', '');
INSERT INTO rowferry.audit VALUES (12, 1798730678537, 'admin', 'connection.create', 'at-signs', '');
INSERT INTO rowferry.audit VALUES (13, 1798730679078, 'admin', 'job.create', 'nightly', '0 4 29 2 *');
INSERT INTO rowferry.audit VALUES (14, 1798730679713, 'admin', 'job.create', 'broken', '');
INSERT INTO rowferry.audit VALUES (15, 1798730680017, 'admin', 'run.start', 'nightly-12894088344619a2', 'nightly');
INSERT INTO rowferry.audit VALUES (16, 1798730690692, 'admin', 'run.start', 'broken-52966f1145deffd6', 'broken');
INSERT INTO rowferry.audit VALUES (17, 1798730695325, 'admin', 'run.start', 'orders-9bb4c2785e9650a6', '');
INSERT INTO rowferry.audit VALUES (18, 1798730696768, 'admin', 'run.start', 'orders-77cc5057d51f1713', '');
INSERT INTO rowferry.audit VALUES (19, 1798730705025, 'admin', 'stream.create', 'shop', '');
INSERT INTO rowferry.audit VALUES (20, 1798730716903, 'admin', 'stream.stop', 'shop', '');
INSERT INTO rowferry.connections VALUES ('warehouse', '{"connect":"jdbc:postgresql://127.0.0.1:${DATABASE_PORT}/released_warehouse","user":"released","password":"${sealed:v1:YrPDk2JMtb24qxLwRRk9XFA-Oo9xBIUdqPUSfm5P-Smipv-ncoYO}","maxConnections":8}', 1798730678222);
INSERT INTO rowferry.connections VALUES ('replica', '{"connect":"jdbc:postgresql://127.0.0.1:${DATABASE_PORT}/released_replica","user":"released","password":"${sealed:v1:6ggM4yoYh2rrsJ9NAkG_j8WbdbAa_IIYPCNi_qWtgUydiU3tlNSi}"}', 1798730678354);
INSERT INTO rowferry.connections VALUES ('shop', '{"connect":"jdbc:postgresql://127.0.0.1:${DATABASE_PORT}/released_shop?user=released&password=${sealed:v1:knxv9lfWLV7Lf_ylJSVA9rkyrvLcWMTrj2hg_TWOFk0VnYX-X7WY}&planted-two","parameters":{"ApplicationName":"planted-three"}}', 1798730678401);
INSERT INTO rowferry.connections VALUES ('key-values', '{"connect":"jdbc:mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop"}', 1798730678443);
INSERT INTO rowferry.connections VALUES ('keywords', '{"connect":"host=127.0.0.1 user=released password=planted-five"}', 1798730678484);
INSERT INTO rowferry.connections VALUES ('at-signs', '{"connect":"jdbc:mysql://app:${sealed:v1:EO6i49On_sF0zv6nO0BhvvhGFHVFRJG9Zm9GCUA}@ss/planted-six@db/shop"}', 1798730678526);
INSERT INTO rowferry.flyway_schema_history VALUES (0, NULL, '<< Flyway Schema Creation >>', 'SCHEMA', '"rowferry"', NULL, 'rowferry', '2026-12-31 15:24:12.069271', 0, true);
INSERT INTO rowferry.flyway_schema_history VALUES (1, '1', 'first tables', 'SQL', 'V1__first_tables.sql', 544880046, 'rowferry', '2026-12-31 15:24:12.377467', 116, true);
INSERT INTO rowferry.grants VALUES ('warehouse', 'analyst');
INSERT INTO rowferry.grants VALUES ('shop', 'analyst');
INSERT INTO rowferry.jobs VALUES ('nightly', '59f0e8f2-7a6b-474e-9246-94d5bfe5d22d', '{"source":{"connect":"jdbc:postgresql://127.0.0.1:${DATABASE_PORT}/released_shop?user=released&password=${sealed:v1:9Ists4tWwO2VDA03oKV1MhFlZbD39yehOOKpgtO2Z8_5tv-nb3O1}&planted-two","table":"orders"},"sink":{"connection":"warehouse"},"mode":"incremental","incremental":{"watermarkColumn":"id"}}', NULL, 'warehouse', '{"cron":"0 4 29 2 *","timeZone":"Europe/Madrid","overlap":"skip","catchUpSeconds":3600,"paused":false}', 1798730679074);
INSERT INTO rowferry.jobs VALUES ('broken', '7e09670b-af63-488d-ad90-2a60a10a9b56', '{"source":{"connect":"jdbc:mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop","table":"orders"},"sink":{"connection":"warehouse"},"mode":"complete"}', NULL, 'warehouse', NULL, 1798730679712);
INSERT INTO rowferry.meta VALUES ('open', '107b27ff-6daf-4d41-bef8-9f755e23cba7', '$2a$10$UNdQG7h8y9yxpfrzLKFylODFSU4/K8sE5Feq3B3iuXccp7mr4ilfi');
INSERT INTO rowferry.runs VALUES ('01a2ccb4-7df5-7893-b448-bf9a27779bc8', 1798730710517000, 'load-shop-0543a8f5-276a-41f7-a939-81fa1849a7de', NULL, 'temporal', 'orders: postgresql://127.0.0.1:${DATABASE_PORT}/released_shop to postgresql://127.0.0.1:${DATABASE_PORT}/released_replica (complete)', 'COMPLETED', 0, 1798730713975, '{"id":"load-shop-0543a8f5-276a-41f7-a939-81fa1849a7de","execution":"01a2ccb4-7df5-7893-b448-bf9a27779bc8","job":null,"startedBy":"temporal","status":"COMPLETED","phase":null,"title":"orders: postgresql://127.0.0.1:${DATABASE_PORT}/released_shop to postgresql://127.0.0.1:${DATABASE_PORT}/released_replica (complete)","startedAt":"2026-12-31T15:25:10.517Z","endedAt":"2026-12-31T15:25:13.846Z","rows":2,"estimatedRows":2,"bytes":56,"rejected":0,"chunks":{"done":1,"running":0,"total":1},"rowsPerSecond":0,"secondsLeft":null,"cause":null,"retrying":null,"chunkMap":"d","samples":null,"result":null}', '{"runId":"889031e5-131f-3290-9152-8e2e0bdc9479","rows":2,"bytes":56,"chunks":1,"rejected":0,"deleted":0,"tableCount":1,"tables":[{"source":"public.orders","sink":"public.orders","rows":2,"rejected":0,"deleted":0}],"oneSnapshot":true,"warnings":[],"verification":{"equal":true,"found":{"tables":1,"sourceRows":2,"sinkRows":2,"counts":{"missing":0,"extra":0,"changed":0,"refused":0},"differingTables":0,"differing":[]},"repair":null}}', '[{"seconds":0.0,"rows":0},{"seconds":1.275,"rows":0},{"seconds":3.329,"rows":2}]', NULL);
INSERT INTO rowferry.runs VALUES ('01a2ccb4-4260-7cc5-b51e-6f614cb8d716', 1798730695299000, 'orders-9bb4c2785e9650a6', NULL, 'admin', 'orders: host=127.0.0.1 user=released password=planted-five to warehouse (complete)', 'FAILED', 0, 1798730696543, '{"id":"orders-9bb4c2785e9650a6","execution":"01a2ccb4-4260-7cc5-b51e-6f614cb8d716","job":null,"startedBy":"admin","status":"FAILED","phase":null,"title":"orders: host=127.0.0.1 user=released password=planted-five to warehouse (complete)","startedAt":"2026-12-31T15:24:55.264Z","endedAt":"2026-12-31T15:24:56.140Z","rows":0,"estimatedRows":0,"bytes":0,"rejected":0,"chunks":{"done":0,"running":0,"total":0},"rowsPerSecond":0,"secondsLeft":null,"cause":"Cannot connect to the source host=127.0.0.1 user=released password=planted-five: The URL is not one of a known store. It must begin with one of: jdbc:postgresql: jdbc:mysql: jdbc:mariadb: jdbc:sqlite: jdbc:sqlserver: mongodb: mongodb+srv: kafka: file: s3: jdbc: jdbc:oracle:","retrying":null,"chunkMap":"","samples":null,"result":null}', NULL, '[{"seconds":0.0,"rows":0},{"seconds":0.876,"rows":0}]', '{"source":{"connect":"host=127.0.0.1 user=released password=planted-five","table":"orders"},"sink":{"connection":"warehouse"},"mode":"complete"}');
INSERT INTO rowferry.runs VALUES ('01a2ccb4-061f-7583-954e-e59e4631d6c8', 1798730679906000, 'nightly-12894088344619a2', 'nightly', 'admin', 'orders: postgresql://127.0.0.1:${DATABASE_PORT}/released_shop to warehouse (incremental)', 'COMPLETED', 0, 1798730690107, '{"id":"nightly-12894088344619a2","execution":"01a2ccb4-061f-7583-954e-e59e4631d6c8","job":"nightly","startedBy":"admin","status":"COMPLETED","phase":null,"title":"orders: postgresql://127.0.0.1:${DATABASE_PORT}/released_shop to warehouse (incremental)","startedAt":"2026-12-31T15:24:39.839Z","endedAt":"2026-12-31T15:24:49.697Z","rows":2,"estimatedRows":2,"bytes":56,"rejected":0,"chunks":{"done":1,"running":0,"total":1},"rowsPerSecond":0,"secondsLeft":null,"cause":null,"retrying":null,"chunkMap":"d","samples":null,"result":null}', '{"runId":"b35c4d33-a50e-3f57-af0e-15d1c548b8b0","rows":2,"bytes":56,"chunks":1,"rejected":0,"deleted":0,"tableCount":1,"tables":[{"source":"public.orders","sink":"public.orders","rows":2,"rejected":0,"deleted":0}],"oneSnapshot":true,"warnings":[],"verification":null}', '[{"seconds":0.0,"rows":0},{"seconds":3.37,"rows":0},{"seconds":5.62,"rows":0},{"seconds":7.838,"rows":0},{"seconds":9.858,"rows":2}]', NULL);
INSERT INTO rowferry.runs VALUES ('01a2ccb4-47fd-771b-b970-d46253f14023', 1798730696736000, 'orders-77cc5057d51f1713', NULL, 'admin', 'orders: key-values to warehouse (complete)', 'FAILED', 0, 1798730699043, '{"id":"orders-77cc5057d51f1713","execution":"01a2ccb4-47fd-771b-b970-d46253f14023","job":null,"startedBy":"admin","status":"FAILED","phase":null,"title":"orders: key-values to warehouse (complete)","startedAt":"2026-12-31T15:24:56.701Z","endedAt":"2026-12-31T15:24:58.787Z","rows":0,"estimatedRows":0,"bytes":0,"rejected":0,"chunks":{"done":0,"running":0,"total":0},"rowsPerSecond":0,"secondsLeft":null,"cause":"Cannot connect to the source mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop: Access denied for user ''nobody''@''127.0.0.1'' (using password: YES)","retrying":null,"chunkMap":"","samples":null,"result":null}', NULL, '[{"seconds":0.0,"rows":0},{"seconds":2.086,"rows":0}]', '{"source":{"connection":"key-values","table":"orders"},"sink":{"connection":"warehouse"},"mode":"complete"}');
INSERT INTO rowferry.runs VALUES ('01a2ccb4-3050-7de0-b883-5215e7640bc9', 1798730690669000, 'broken-52966f1145deffd6', 'broken', 'admin', 'orders: mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop to warehouse (complete)', 'FAILED', 0, 1798730694621, '{"id":"broken-52966f1145deffd6","execution":"01a2ccb4-3050-7de0-b883-5215e7640bc9","job":"broken","startedBy":"admin","status":"FAILED","phase":null,"title":"orders: mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop to warehouse (complete)","startedAt":"2026-12-31T15:24:50.640Z","endedAt":"2026-12-31T15:24:54.380Z","rows":0,"estimatedRows":0,"bytes":0,"rejected":0,"chunks":{"done":0,"running":0,"total":0},"rowsPerSecond":0,"secondsLeft":null,"cause":"Cannot connect to the source mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop: Access denied for user ''nobody''@''127.0.0.1'' (using password: YES)","retrying":null,"chunkMap":"","samples":null,"result":null}', NULL, '[{"seconds":0.0,"rows":0},{"seconds":1.655,"rows":0},{"seconds":3.74,"rows":0}]', '{"source":{"connect":"jdbc:mysql://(host=127.0.0.1, port=30130, user=nobody, password=planted-four)/shop","table":"orders"},"sink":{"connection":"warehouse"},"mode":"complete"}');
INSERT INTO rowferry.sign_in_attempts VALUES ('d86a6c528dba72f8440bcbb6a84c25f9ef9d407b7db596c74df1752e25fd416a', '127.0.0.1', 1798730677428);
INSERT INTO rowferry.streams VALUES ('shop', 'shop', '{"name":"shop","source":{"connect":"jdbc:postgresql://127.0.0.1:${DATABASE_PORT}/released_shop?user=released&password=${sealed:v1:QKHOSqxAi1bWHXpvBmIphMfFP-hetQZ_L25G4yDOOisfobt7Ul1B}&planted-two","tables":["orders"]},"replica":{"connection":"replica","concurrency":1,"retries":30,"retryPauseMillis":1000,"verifyLoad":true},"kafka":{"tableTopics":true,"schemas":true,"partitions":1,"snapshot":false},"schemaChanges":{"apply":false,"policy":"blocklist","publish":true},"heartbeatSeconds":5}', NULL, 'replica', 1798730705023);
INSERT INTO rowferry.submissions VALUES ('admin', 'first', 'de1bd5821fe1b8d0fc2bb6896b95cb9f315379f06a137b305f06ddae2c641cf3', 'nightly-12894088344619a2', 1798730679760);
INSERT INTO rowferry.users VALUES ('admin', 'ADMIN', '$2a$10$UNdQG7h8y9yxpfrzLKFylODFSU4/K8sE5Feq3B3iuXccp7mr4ilfi', 'a867005b-8ce0-46c8-b79e-931d80be02b1', 1798730667830);
INSERT INTO rowferry.users VALUES ('analyst', 'USER', '$2a$10$ym8./w/rGAJoeU.bvyDMuONzqwnmojaC.t8lVtNDMQfD4XJo5Tob6', '2e40d462-84aa-4f21-b3df-f8bc4e9c937e', 1798730677336);
ALTER TABLE ONLY rowferry.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rowferry.connections
    ADD CONSTRAINT connections_pkey PRIMARY KEY (name);
ALTER TABLE ONLY rowferry.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY rowferry.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (connection, username);
ALTER TABLE ONLY rowferry.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (name);
ALTER TABLE ONLY rowferry.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (execution);
ALTER TABLE ONLY rowferry.runs
    ADD CONSTRAINT runs_place_key UNIQUE (place);
ALTER TABLE ONLY rowferry.schedule_changes
    ADD CONSTRAINT schedule_changes_pkey PRIMARY KEY (job);
ALTER TABLE ONLY rowferry.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (name);
ALTER TABLE ONLY rowferry.streams
    ADD CONSTRAINT streams_prefix_key UNIQUE (prefix);
ALTER TABLE ONLY rowferry.submissions
    ADD CONSTRAINT submissions_pkey PRIMARY KEY (username, idempotency_key);
ALTER TABLE ONLY rowferry.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (name);
CREATE INDEX audit_by_subject ON rowferry.audit USING btree (subject);
CREATE INDEX flyway_schema_history_s_idx ON rowferry.flyway_schema_history USING btree (success);
CREATE INDEX runs_by_id ON rowferry.runs USING btree (id, place);
CREATE INDEX runs_by_job ON rowferry.runs USING btree (job, place);
CREATE INDEX runs_by_state ON rowferry.runs USING btree (state, place);
CREATE INDEX sign_in_attempts_by_address ON rowferry.sign_in_attempts USING btree (address);
CREATE INDEX submissions_by_age ON rowferry.submissions USING btree (made_at);
ALTER TABLE ONLY rowferry.grants
    ADD CONSTRAINT grants_connection_fkey FOREIGN KEY (connection) REFERENCES rowferry.connections(name) ON DELETE CASCADE;
ALTER TABLE ONLY rowferry.grants
    ADD CONSTRAINT grants_username_fkey FOREIGN KEY (username) REFERENCES rowferry.users(name) ON DELETE CASCADE;
ALTER TABLE ONLY rowferry.jobs
    ADD CONSTRAINT jobs_sink_connection_fkey FOREIGN KEY (sink_connection) REFERENCES rowferry.connections(name);
ALTER TABLE ONLY rowferry.jobs
    ADD CONSTRAINT jobs_source_connection_fkey FOREIGN KEY (source_connection) REFERENCES rowferry.connections(name);
ALTER TABLE ONLY rowferry.streams
    ADD CONSTRAINT streams_replica_connection_fkey FOREIGN KEY (replica_connection) REFERENCES rowferry.connections(name);
ALTER TABLE ONLY rowferry.streams
    ADD CONSTRAINT streams_source_connection_fkey FOREIGN KEY (source_connection) REFERENCES rowferry.connections(name);
