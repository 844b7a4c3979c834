ALTER TABLE incidents
  ADD COLUMN dataset_namespace text,
  ADD COLUMN last_failed_at    timestamptz(3),
  ADD COLUMN closed            boolean NOT NULL DEFAULT false,
  ADD COLUMN former_ids        text[] NOT NULL DEFAULT '{}';

CREATE TYPE incident_entry_kind AS ENUM ('acknowledge', 'assign', 'note', 'root_cause', 'close');

CREATE TABLE incident_entries (
  id          bigserial PRIMARY KEY,
  incident_id text NOT NULL REFERENCES incidents ON DELETE CASCADE,
  kind        incident_entry_kind NOT NULL,
  at          timestamptz(3) NOT NULL,
  actor_id    text NOT NULL,
  actor_name  text NOT NULL,
  text        text,
  assignee_id text
);
CREATE INDEX ON incident_entries (incident_id, kind);

DROP INDEX observations_pipeline_idx;
CREATE INDEX ON observations (pipeline, at);

-- Each metric reads a window of time, or one check, from one of these.
CREATE INDEX publishes_gone_live ON publishes (published_at) WHERE published_at IS NOT NULL;
CREATE INDEX publishes_live_at ON publishes (pipeline, published_at) WHERE published_at IS NOT NULL;
CREATE INDEX publishes_rolled_back ON publishes (rolled_back_at) WHERE rolled_back_at IS NOT NULL;
CREATE INDEX publishes_never_live ON publishes (audited_at) WHERE published_at IS NULL;
CREATE INDEX audits_after_publish ON audits (finished_at) WHERE kind = 'after_publish';
CREATE INDEX results_of_freshness ON results (audit_id) WHERE type = 'freshness' AND value IS NOT NULL;
-- By hash, since a name and a table together can be too long for an index.
CREATE INDEX results_of_check ON results (hashtextextended(coalesce(table_name, '') || name, 0), at);

CREATE TABLE unowned_branch_counts (
  store text NOT NULL REFERENCES stores ON DELETE CASCADE,
  at    timestamptz(3) NOT NULL,
  count integer NOT NULL,
  PRIMARY KEY (store, at)
);
