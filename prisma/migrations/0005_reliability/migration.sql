CREATE TYPE incident_kind AS ENUM ('gated', 'observed', 'bypass');

CREATE TABLE incidents (
  id                   text PRIMARY KEY,
  kind                 incident_kind NOT NULL,
  subject              text NOT NULL,
  pipeline             text REFERENCES pipelines ON DELETE CASCADE,
  dataset              text,
  cause                text NOT NULL,
  checks               text[] NOT NULL DEFAULT '{}',
  opened_at            timestamptz(3) NOT NULL,
  ended_at             timestamptz(3),
  opened_by_publish_id text REFERENCES publishes ON DELETE SET NULL,
  ended_by_publish_id  text REFERENCES publishes ON DELETE SET NULL
);
CREATE INDEX ON incidents (subject, opened_at);
CREATE INDEX ON incidents (ended_at);
CREATE INDEX ON incidents (pipeline);
CREATE UNIQUE INDEX incidents_one_open_per_subject ON incidents (kind, subject) WHERE ended_at IS NULL;

CREATE TABLE observations (
  id         bigserial PRIMARY KEY,
  subject    text NOT NULL,
  at         timestamptz(3) NOT NULL,
  check_name text NOT NULL,
  passed     boolean NOT NULL,
  pipeline   text REFERENCES pipelines ON DELETE CASCADE
);
CREATE INDEX ON observations (subject, at);
CREATE INDEX ON observations (pipeline);

-- The pass rates read a window of time from these indexes alone.
CREATE INDEX results_for_pass_rate ON results (at, id) INCLUDE (status, audit_id)
  WHERE counted AND status IN ('pass', 'warn', 'fail', 'error');
CREATE INDEX audits_for_pass_rate ON audits (finished_at) INCLUDE (publish_id, passed, waived)
  WHERE kind = 'verified' AND passed IS NOT NULL;

CREATE TABLE sample_warehouse (
  database  text PRIMARY KEY,
  loaded_at timestamptz(3)
);
