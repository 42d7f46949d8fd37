-- Tokens whose holders have signed out. A row is needed only until its token would have expired.
CREATE TABLE signed_out_tokens (
  id TEXT PRIMARY KEY,
  expires_at BIGINT NOT NULL
);
