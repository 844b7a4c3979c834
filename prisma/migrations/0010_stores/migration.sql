ALTER TABLE publishes ADD attached boolean NOT NULL DEFAULT false;
ALTER TABLE operations ADD confirm_by timestamptz(3);

ALTER TABLE publishes
  ADD removed_at       timestamptz(3),
  ADD removal_tried_at timestamptz(3),
  ADD removal_fault    text;
-- Clean-up reads only what is still in a store, however long the history grows.
CREATE INDEX publishes_kept ON publishes (store, target) WHERE released_at IS NULL;
CREATE INDEX publishes_past_retention ON publishes (seq) WHERE released_at IS NOT NULL AND removed_at IS NULL;

CREATE TABLE bypasses (
  id          text PRIMARY KEY,
  pipeline    text NOT NULL REFERENCES pipelines ON DELETE CASCADE,
  store       text NOT NULL,
  target      text NOT NULL,
  table_name  text NOT NULL,
  mark        text NOT NULL,
  description text NOT NULL,
  seen_at     timestamptz(3) NOT NULL,
  accepted    boolean NOT NULL DEFAULT false,
  UNIQUE (store, target, table_name)
);
CREATE INDEX ON bypasses (pipeline);

CREATE TABLE store_surveys (
  store      text PRIMARY KEY REFERENCES stores ON DELETE CASCADE,
  checked_at timestamptz(3) NOT NULL,
  fault      text
);

CREATE TABLE unowned_branches (
  id            bigserial PRIMARY KEY,
  store         text NOT NULL REFERENCES stores ON DELETE CASCADE,
  name          text NOT NULL,
  first_seen_at timestamptz(3) NOT NULL DEFAULT now(),
  UNIQUE (store, name)
);
