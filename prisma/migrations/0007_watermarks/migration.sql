ALTER TABLE publishes
  ADD backfill            boolean NOT NULL DEFAULT false,
  ADD handed_watermarks   jsonb NOT NULL DEFAULT '{}',
  ADD proposed_watermarks jsonb,
  ADD skipped_at          timestamptz(3);

CREATE TYPE watermark_cause AS ENUM ('publish', 'rollback', 'skip', 'set', 'reset');

CREATE TABLE watermark_changes (
  id         bigserial PRIMARY KEY,
  pipeline   text NOT NULL REFERENCES pipelines ON DELETE CASCADE,
  name       text NOT NULL,
  type       text NOT NULL,
  previous   text,
  value      text,
  cause      watermark_cause NOT NULL,
  publish_id text REFERENCES publishes ON DELETE SET NULL,
  actor      text NOT NULL,
  reason     text,
  at         timestamptz(3) NOT NULL
);
CREATE INDEX ON watermark_changes (pipeline, name, id);
CREATE INDEX ON watermark_changes (pipeline, id);
CREATE INDEX ON watermark_changes (publish_id);

-- Lists tell routine publishes from those with something to look at.
CREATE INDEX results_unpassed ON results (audit_id) WHERE status IN ('warn', 'fail', 'error');
