CREATE TYPE diff_state AS ENUM ('running', 'done', 'failed', 'gone');

CREATE TABLE table_diffs (
  id          text PRIMARY KEY,
  publish_id  text NOT NULL,
  table_name  text NOT NULL,
  state       diff_state NOT NULL DEFAULT 'running',
  reason      text,
  result      jsonb,
  started_at  timestamptz(3),
  finished_at timestamptz(3),
  UNIQUE (publish_id, table_name),
  FOREIGN KEY (publish_id, table_name) REFERENCES publish_tables ON DELETE CASCADE
);
