CREATE TABLE alert_destinations (
  name          text PRIMARY KEY,
  channel       text NOT NULL,
  encrypted     text NOT NULL,
  settings      jsonb NOT NULL,
  kinds         text[] NOT NULL,
  owners        text[] NOT NULL,
  tiers         integer[] NOT NULL,
  group_for     text NOT NULL,
  waiting_after text NOT NULL,
  next_send_at  timestamptz(3) NOT NULL DEFAULT now(),
  leased_until  timestamptz(3),
  updated_at    timestamptz(3) NOT NULL DEFAULT now()
);

CREATE TYPE alert_state AS ENUM ('queued', 'sent', 'failed', 'muted');

CREATE TABLE alerts (
  id           bigserial PRIMARY KEY,
  destination  text NOT NULL REFERENCES alert_destinations ON DELETE CASCADE,
  cause        text NOT NULL,
  content      jsonb NOT NULL,
  state        alert_state NOT NULL,
  message_id   text,
  attempts     integer NOT NULL DEFAULT 0,
  outcome      text,
  queued_at    timestamptz(3) NOT NULL DEFAULT now(),
  attempted_at timestamptz(3),
  UNIQUE (destination, cause)
);
CREATE INDEX ON alerts (destination, id);
CREATE INDEX alerts_outbox ON alerts (destination, id) WHERE state = 'queued';

CREATE TABLE alert_mutes (
  id          text PRIMARY KEY,
  destination text NOT NULL REFERENCES alert_destinations ON DELETE CASCADE,
  pipeline    text REFERENCES pipelines ON DELETE CASCADE,
  until       timestamptz(3) NOT NULL,
  reason      text NOT NULL,
  muted_by    text NOT NULL
);

CREATE TABLE late_spells (
  id       text PRIMARY KEY,
  pipeline text NOT NULL UNIQUE REFERENCES pipelines ON DELETE CASCADE
);

ALTER TABLE pipeline_tokens
  ADD COLUMN scope text NOT NULL DEFAULT 'pipelines' CHECK (scope IN ('pipelines', 'metrics'));
