-- SQLite and PostgreSQL both run this. Times are milliseconds since 1970, and flags are 0 or 1.
-- A released migration never changes: add another file.

-- One row. Every write updates it first, so writes take turns across replicas.
CREATE TABLE meta (
  state TEXT NOT NULL,
  store_id TEXT,
  -- The hash of the ROWFERRY_ADMIN_PASSWORD that was last applied.
  admin_hash TEXT
);
INSERT INTO meta (state) VALUES ('open');

CREATE TABLE users (
  name TEXT PRIMARY KEY,
  role TEXT NOT NULL,
  hash TEXT NOT NULL,
  -- A token carries it, and a new password replaces it.
  stamp TEXT NOT NULL,
  created_at BIGINT NOT NULL
);

CREATE TABLE sign_in_attempts (
  username TEXT NOT NULL,
  address TEXT NOT NULL,
  made_at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_by_address ON sign_in_attempts (address);

CREATE TABLE connections (
  name TEXT PRIMARY KEY,
  document TEXT NOT NULL,
  updated_at BIGINT NOT NULL
);

CREATE TABLE grants (
  connection TEXT NOT NULL REFERENCES connections ON DELETE CASCADE,
  username TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
  PRIMARY KEY (connection, username)
);

CREATE TABLE jobs (
  name TEXT PRIMARY KEY,
  revision TEXT NOT NULL,
  document TEXT NOT NULL,
  source_connection TEXT REFERENCES connections,
  sink_connection TEXT REFERENCES connections,
  schedule TEXT,
  updated_at BIGINT NOT NULL
);

-- Jobs whose Temporal Schedule has yet to follow a change.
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
CREATE INDEX runs_by_id ON runs (id, place);
CREATE INDEX runs_by_job ON runs (job, place);
CREATE INDEX runs_by_state ON runs (state, place);

CREATE TABLE submissions (
  username TEXT NOT NULL,
  idempotency_key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  id TEXT NOT NULL,
  made_at BIGINT NOT NULL,
  PRIMARY KEY (username, idempotency_key)
);
CREATE INDEX submissions_by_age ON submissions (made_at);

CREATE TABLE audit (
  id BIGINT PRIMARY KEY,
  made_at BIGINT NOT NULL,
  username TEXT NOT NULL,
  action TEXT NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL
);
CREATE INDEX audit_by_subject ON audit (subject);
