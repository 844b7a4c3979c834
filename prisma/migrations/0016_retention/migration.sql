-- One row. Only holders of the projection's lock change it, so ingest never waits for it.
CREATE TABLE lineage_totals (
  id            boolean PRIMARY KEY DEFAULT true CHECK (id),
  events        bigint NOT NULL,
  runs          bigint NOT NULL,
  expired_chunk bigint NOT NULL DEFAULT 0,
  expired_until timestamptz(3)
) WITH (fillfactor = 10);
INSERT INTO lineage_totals (events, runs) VALUES (
  (SELECT count(*) FROM lineage_events) - (SELECT coalesce(sum(events), 0) FROM lineage_pending),
  (SELECT count(*) FROM lineage_runs WHERE reported));

-- Triggers, so that no way of writing these tables can forget the totals. Each fires once for a whole statement.
CREATE FUNCTION count_lineage_events() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE change bigint;
BEGIN
  IF TG_TABLE_NAME = 'lineage_pending' THEN change := (SELECT sum(events) FROM gone);
  ELSE change := -(SELECT count(*) FROM gone);
  END IF;
  UPDATE lineage_totals SET events = events + change WHERE id AND change <> 0;
  RETURN NULL;
END $$;
CREATE TRIGGER count_taken AFTER DELETE ON lineage_pending
  REFERENCING OLD TABLE AS gone EXECUTE FUNCTION count_lineage_events();
CREATE TRIGGER count_removed AFTER DELETE ON lineage_events
  REFERENCING OLD TABLE AS gone EXECUTE FUNCTION count_lineage_events();

CREATE FUNCTION count_lineage_runs() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE change bigint := 0;
BEGIN
  IF TG_OP <> 'DELETE' THEN change := change + (SELECT count(*) FROM written WHERE reported); END IF;
  IF TG_OP <> 'INSERT' THEN change := change - (SELECT count(*) FROM gone WHERE reported); END IF;
  UPDATE lineage_totals SET runs = runs + change WHERE id AND change <> 0;
  RETURN NULL;
END $$;
CREATE TRIGGER count_added AFTER INSERT ON lineage_runs
  REFERENCING NEW TABLE AS written EXECUTE FUNCTION count_lineage_runs();
CREATE TRIGGER count_changed AFTER UPDATE ON lineage_runs
  REFERENCING OLD TABLE AS gone NEW TABLE AS written EXECUTE FUNCTION count_lineage_runs();
CREATE TRIGGER count_removed AFTER DELETE ON lineage_runs
  REFERENCING OLD TABLE AS gone EXECUTE FUNCTION count_lineage_runs();

CREATE TABLE lineage_aging_runs (
  run_id       uuid PRIMARY KEY,
  counted_from timestamptz(3) NOT NULL
);
CREATE INDEX ON lineage_aging_runs (counted_from);

CREATE TABLE lineage_expired_runs (
  job_id     uuid PRIMARY KEY,
  runs       integer NOT NULL,
  first_seen timestamptz(3) NOT NULL,
  last_seen  timestamptz(3) NOT NULL
);

CREATE INDEX ON lineage_node_facets (facet_id);

ALTER TABLE results ADD sample_expired boolean NOT NULL DEFAULT false;
CREATE INDEX results_with_sample ON results (audit_id) WHERE sample IS NOT NULL;
ALTER TABLE table_diffs ADD samples_expired boolean NOT NULL DEFAULT false;
CREATE INDEX table_diffs_with_samples ON table_diffs (finished_at) WHERE result->'samples' <> 'null';

-- Each of these lets a page read its own rows, and not the whole past.
CREATE INDEX ON publishes (state_at, seq);
CREATE INDEX publishes_dry_runs ON publishes (pipeline, seq) WHERE dry_run;
CREATE INDEX ON incidents (opened_at);
CREATE INDEX publishes_uncounted ON publishes (id) WHERE dry_run OR origin = 'adoption';
CREATE INDEX publishes_removed ON publishes (removed_at) WHERE removed_at IS NOT NULL;
CREATE INDEX audits_observed ON audits (pipeline, started_at) WHERE publish_id IS NULL;
CREATE INDEX incident_entries_acknowledged ON incident_entries (at) WHERE kind = 'acknowledge';
-- A result file names a table without its schema. By hash, since a name can be too long for an index.
CREATE INDEX lineage_datasets_by_table ON lineage_nodes USING hash (split_part(lower(name), '.', -1)) WHERE type = 'dataset';
