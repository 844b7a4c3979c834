CREATE TABLE stores (
  name       text PRIMARY KEY,
  kind       text NOT NULL,
  settings   jsonb NOT NULL,
  encrypted  text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  updated_at timestamptz(3) NOT NULL
);

CREATE TABLE pipelines (
  name       text PRIMARY KEY,
  store      text REFERENCES stores ON DELETE RESTRICT,
  target     text,
  owner      text,
  tier       integer,
  tags       text[] NOT NULL DEFAULT '{}',
  definition jsonb NOT NULL,
  revision   integer NOT NULL,
  hold       text,
  sample     boolean NOT NULL DEFAULT false,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  updated_at timestamptz(3) NOT NULL
);

CREATE TABLE pipeline_revisions (
  pipeline   text NOT NULL REFERENCES pipelines ON DELETE CASCADE,
  revision   integer NOT NULL,
  definition jsonb NOT NULL,
  author     text NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (pipeline, revision)
);

CREATE TABLE pipeline_tables (
  pipeline          text NOT NULL REFERENCES pipelines ON DELETE CASCADE,
  name              text NOT NULL,
  dataset_namespace text NOT NULL,
  dataset_name      text NOT NULL,
  PRIMARY KEY (pipeline, name)
);
CREATE INDEX ON pipeline_tables (dataset_name);

CREATE TYPE publish_state AS ENUM (
  'writing', 'auditing', 'blocked', 'pending', 'publishing', 'published', 'rolling_back',
  'rolled_back', 'rejected', 'stale', 'abandoned', 'unknown', 'failed'
);

CREATE TABLE publishes (
  id              text PRIMARY KEY,
  seq             bigserial NOT NULL UNIQUE,
  pipeline        text NOT NULL REFERENCES pipelines ON DELETE CASCADE,
  key             text NOT NULL,
  attempt         integer NOT NULL,
  origin          text NOT NULL DEFAULT 'pipeline',
  state           publish_state NOT NULL,
  reason          text,
  progress        text,
  store           text NOT NULL,
  target          text NOT NULL,
  branch          text NOT NULL,
  branch_ref      jsonb,
  base            bigint NOT NULL,
  store_base      jsonb,
  version         jsonb,
  revision        integer NOT NULL,
  audit_id        text,
  evidence        text,
  hold            text,
  live_seq        bigint,
  opened_by       text NOT NULL,
  submitted_by_id text,
  created_at      timestamptz(3) NOT NULL DEFAULT now(),
  submitted_at    timestamptz(3),
  audited_at      timestamptz(3),
  approved_at     timestamptz(3),
  published_at    timestamptz(3),
  rolled_back_at  timestamptz(3),
  state_at        timestamptz(3) NOT NULL DEFAULT now(),
  released_at     timestamptz(3),
  UNIQUE (pipeline, key, attempt)
);
CREATE INDEX ON publishes (pipeline, seq);
CREATE INDEX ON publishes (state, seq);
CREATE INDEX ON publishes (branch);
CREATE INDEX ON publishes (store, target, live_seq);
CREATE INDEX ON publishes (pipeline, live_seq);

CREATE TABLE publish_tables (
  publish_id     text NOT NULL REFERENCES publishes ON DELETE CASCADE,
  name           text NOT NULL,
  load           text NOT NULL,
  rows_before    bigint,
  rows_after     bigint,
  columns_before jsonb,
  columns_after  jsonb NOT NULL,
  sql_before     text,
  withheld       jsonb NOT NULL DEFAULT '[]',
  schema_changes jsonb NOT NULL DEFAULT '[]',
  PRIMARY KEY (publish_id, name)
);

CREATE TYPE audit_kind AS ENUM ('verified', 'reported', 'after_publish');

CREATE TABLE audits (
  id          text PRIMARY KEY,
  pipeline    text REFERENCES pipelines ON DELETE CASCADE,
  publish_id  text REFERENCES publishes ON DELETE CASCADE,
  kind        audit_kind NOT NULL,
  format      text,
  digest      text UNIQUE,
  run         text,
  dataset_namespace text,
  passed      boolean,
  waived      boolean NOT NULL DEFAULT false,
  progress    jsonb,
  started_at  timestamptz(3) NOT NULL DEFAULT now(),
  finished_at timestamptz(3)
);
CREATE INDEX ON audits (publish_id);
CREATE INDEX ON audits (run);
CREATE INDEX ON audits (pipeline, finished_at);

CREATE TYPE result_status AS ENUM ('pass', 'warn', 'fail', 'error', 'skipped', 'missing');

CREATE TABLE results (
  id          bigserial PRIMARY KEY,
  audit_id    text NOT NULL REFERENCES audits ON DELETE CASCADE,
  name        text NOT NULL,
  table_name  text,
  column_name text,
  type        text NOT NULL,
  status      result_status NOT NULL,
  blocking    boolean NOT NULL,
  counted     boolean NOT NULL DEFAULT true,
  waivable    boolean NOT NULL DEFAULT true,
  failed_rows bigint,
  total_rows  bigint,
  value       double precision,
  message     text,
  sample      jsonb,
  anomaly     jsonb,
  reads       jsonb,
  at          timestamptz(3) NOT NULL DEFAULT now()
);
CREATE INDEX ON results (audit_id);

CREATE TABLE approvals (
  publish_id    text NOT NULL REFERENCES publishes ON DELETE CASCADE,
  evidence      text NOT NULL,
  approver_id   text NOT NULL,
  approver_name text NOT NULL,
  comment       text,
  at            timestamptz(3) NOT NULL DEFAULT now(),
  PRIMARY KEY (publish_id, evidence, approver_id)
);

CREATE TABLE waivers (
  id         text PRIMARY KEY,
  publish_id text NOT NULL REFERENCES publishes ON DELETE CASCADE,
  table_name text,
  check_name text NOT NULL,
  reason     text NOT NULL,
  by_id      text NOT NULL,
  by_name    text NOT NULL,
  expires_at timestamptz(3) NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now()
);
CREATE INDEX ON waivers (publish_id);

CREATE TYPE operation_kind AS ENUM ('publish', 'rollback', 'adopt', 'eject');
CREATE TYPE operation_state AS ENUM ('started', 'unknown', 'applied', 'refused');

CREATE TABLE operations (
  id         text PRIMARY KEY,
  seq        bigserial NOT NULL UNIQUE,
  publish_id text NOT NULL REFERENCES publishes ON DELETE CASCADE,
  kind       operation_kind NOT NULL,
  state      operation_state NOT NULL DEFAULT 'started',
  store      text NOT NULL,
  target     text NOT NULL,
  tables     text[] NOT NULL,
  request    jsonb NOT NULL,
  sent       boolean NOT NULL DEFAULT false,
  receipt    jsonb,
  reason     text,
  started_at timestamptz(3) NOT NULL DEFAULT now(),
  settled_at timestamptz(3)
);
CREATE INDEX ON operations (publish_id);
CREATE INDEX ON operations (store, target, seq);
CREATE UNIQUE INDEX operations_one_unsettled_per_target ON operations (store, target)
  WHERE state IN ('started', 'unknown');
