CREATE TYPE lineage_node_type AS ENUM ('dataset', 'job');
CREATE TYPE lineage_role AS ENUM ('input', 'output');
CREATE TYPE lineage_origin AS ENUM ('run', 'declared', 'manual');
CREATE TYPE lineage_run_state AS ENUM ('running', 'completed', 'aborted', 'failed');

CREATE TABLE lineage_chunks (
  id          bigserial PRIMARY KEY,
  received_at timestamptz(3) NOT NULL DEFAULT now(),
  body        bytea NOT NULL
);
-- The body is compressed already.
ALTER TABLE lineage_chunks ALTER body SET STORAGE EXTERNAL;

CREATE TABLE lineage_events (
  id       uuid PRIMARY KEY,
  chunk_id bigint NOT NULL,
  start    integer NOT NULL,
  length   integer NOT NULL,
  node_id  uuid NOT NULL,
  run_id   uuid,
  type     text,
  sender   text NOT NULL,
  doubts   jsonb,
  fault    text
);
CREATE INDEX ON lineage_events (chunk_id);
CREATE INDEX ON lineage_events (run_id);
CREATE INDEX ON lineage_events (node_id);
CREATE INDEX ON lineage_events (chunk_id) WHERE fault IS NOT NULL;
CREATE INDEX ON lineage_events (chunk_id) WHERE doubts IS NOT NULL;

CREATE TABLE lineage_pending (
  chunk_id bigint PRIMARY KEY,
  events   integer NOT NULL,
  bytes    integer NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

CREATE TABLE lineage_refusals (
  id      bigserial PRIMARY KEY,
  at      timestamptz(3) NOT NULL DEFAULT now(),
  sender  text NOT NULL,
  status  integer NOT NULL,
  cause   text NOT NULL,
  excerpt text
);

-- Tables whose times move with every batch leave room in each page, and index none of those times,
-- so that an update touches no index.
CREATE TABLE lineage_nodes (
  id           uuid PRIMARY KEY,
  type         lineage_node_type NOT NULL,
  namespace    text NOT NULL,
  name         text NOT NULL,
  canonical_id uuid NOT NULL,
  standing     smallint NOT NULL,
  first_seen   timestamptz(3) NOT NULL,
  last_seen    timestamptz(3) NOT NULL,
  last_run_at  timestamptz(3),
  declared_at  timestamptz(3),
  parent_id    uuid,
  parent_at    timestamptz(3),
  since_chunk  bigint NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX ON lineage_nodes (canonical_id);
CREATE INDEX ON lineage_nodes (parent_id);

CREATE TABLE lineage_aliases (
  dataset_id  uuid NOT NULL,
  alias_id    uuid NOT NULL,
  since_chunk bigint NOT NULL,
  PRIMARY KEY (dataset_id, alias_id)
);

CREATE TABLE lineage_edges (
  job_id      uuid NOT NULL,
  role        lineage_role NOT NULL,
  dataset_id  uuid NOT NULL,
  origin      lineage_origin NOT NULL,
  first_seen  timestamptz(3) NOT NULL,
  last_seen   timestamptz(3) NOT NULL,
  added_by    text,
  since_chunk bigint NOT NULL,
  PRIMARY KEY (job_id, role, dataset_id, origin)
) WITH (fillfactor = 50);
CREATE INDEX ON lineage_edges (dataset_id, role);

CREATE TABLE lineage_runs (
  id            uuid PRIMARY KEY,
  job_id        uuid NOT NULL,
  run_id        text NOT NULL,
  state         lineage_run_state NOT NULL,
  reported      boolean NOT NULL,
  first_seen    timestamptz(3) NOT NULL,
  last_seen     timestamptz(3) NOT NULL,
  started_at    timestamptz(3),
  ended_at      timestamptz(3),
  nominal_start timestamptz(3),
  nominal_end   timestamptz(3),
  parent_id     uuid,
  root_id       uuid,
  error         text,
  since_chunk   bigint NOT NULL
) WITH (fillfactor = 85);
CREATE INDEX ON lineage_runs (job_id, first_seen);
CREATE INDEX ON lineage_runs (first_seen);
CREATE INDEX ON lineage_runs (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX ON lineage_runs (since_chunk);

CREATE TABLE lineage_run_datasets (
  run_id     uuid NOT NULL,
  role       lineage_role NOT NULL,
  dataset_id uuid NOT NULL,
  row_count  double precision,
  byte_count double precision,
  PRIMARY KEY (run_id, role, dataset_id)
);

CREATE TABLE lineage_run_publishes (
  publish_id text NOT NULL,
  run_id     uuid NOT NULL,
  PRIMARY KEY (publish_id, run_id)
);
CREATE INDEX ON lineage_run_publishes (run_id);

CREATE TABLE lineage_facets (
  id   uuid PRIMARY KEY,
  body jsonb NOT NULL
);

CREATE TABLE lineage_node_facets (
  node_id     uuid NOT NULL,
  facet_id    uuid NOT NULL,
  name        text NOT NULL,
  deleted     boolean NOT NULL,
  first_seen  timestamptz(3) NOT NULL,
  last_seen   timestamptz(3) NOT NULL,
  since_chunk bigint NOT NULL,
  PRIMARY KEY (node_id, facet_id)
) WITH (fillfactor = 50);

CREATE TABLE lineage_columns (
  facet_id    uuid NOT NULL,
  position    integer NOT NULL,
  name        text NOT NULL,
  type        text,
  description text,
  PRIMARY KEY (facet_id, position)
);

CREATE TABLE lineage_column_edges (
  facet_id        uuid NOT NULL,
  to_dataset_id   uuid NOT NULL,
  position        integer NOT NULL,
  to_column       text,
  from_dataset_id uuid NOT NULL,
  from_column     text NOT NULL,
  transformations jsonb NOT NULL,
  PRIMARY KEY (to_dataset_id, facet_id, position)
);
CREATE INDEX ON lineage_column_edges (from_dataset_id);
