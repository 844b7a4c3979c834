CREATE TYPE plan_state AS ENUM ('running', 'stopped', 'done');

CREATE TABLE rollback_plans (
  id          text PRIMARY KEY,
  seq         bigserial NOT NULL UNIQUE,
  publish_id  text NOT NULL REFERENCES publishes ON DELETE CASCADE,
  digest      text NOT NULL,
  plan        jsonb NOT NULL,
  pipelines   text[],
  reason      text NOT NULL,
  state       plan_state NOT NULL DEFAULT 'running',
  stop_reason text,
  asked_id    text,
  by_id       text NOT NULL,
  by_name     text NOT NULL,
  created_at  timestamptz(3) NOT NULL DEFAULT now(),
  finished_at timestamptz(3)
);
CREATE INDEX ON rollback_plans (publish_id);
