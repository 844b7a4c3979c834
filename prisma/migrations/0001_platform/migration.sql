CREATE TABLE workers (
  id      text PRIMARY KEY,
  seen_at timestamptz(3) NOT NULL
);

CREATE TABLE actions (
  id           bigserial PRIMARY KEY,
  at           timestamptz(3) NOT NULL DEFAULT now(),
  actor_id     text NOT NULL,
  actor_name   text NOT NULL,
  action       text NOT NULL,
  subject_type text NOT NULL,
  subject_id   text NOT NULL,
  pipeline     text,
  details      jsonb NOT NULL DEFAULT '{}'
);
CREATE INDEX ON actions (subject_type, subject_id, id);
