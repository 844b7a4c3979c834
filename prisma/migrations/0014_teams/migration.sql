ALTER TABLE users ADD groups text[] NOT NULL DEFAULT '{}';

ALTER TABLE pipeline_tokens
  ADD user_id text REFERENCES users ON DELETE CASCADE,
  ADD role    text,
  DROP CONSTRAINT pipeline_tokens_scope_check,
  ADD CONSTRAINT pipeline_tokens_scope_check CHECK (scope IN ('pipelines', 'dry_runs', 'metrics', 'personal')),
  ADD CHECK ((scope = 'personal') = (user_id IS NOT NULL AND role IS NOT NULL));
CREATE INDEX ON pipeline_tokens (user_id);

ALTER TABLE actions ADD token text, ADD sample boolean NOT NULL DEFAULT false;
CREATE INDEX ON actions (pipeline, id);

-- Decided once, as the entry is made: a real entry never becomes the sample's, whatever is later named alike.
CREATE FUNCTION mark_sample_action() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.sample := starts_with(NEW.actor_id, 'sample_')
    OR EXISTS (SELECT FROM pipelines WHERE name = NEW.pipeline AND sample);
  RETURN NEW;
END $$;
CREATE TRIGGER mark_sample BEFORE INSERT ON actions FOR EACH ROW EXECUTE FUNCTION mark_sample_action();

UPDATE actions SET sample = true
WHERE starts_with(actor_id, 'sample_') OR pipeline IN (SELECT name FROM pipelines WHERE sample);

CREATE FUNCTION refuse_action_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'The action log is append-only: % is refused.', TG_OP;
END $$;
CREATE TRIGGER no_update BEFORE UPDATE ON actions
  FOR EACH ROW WHEN (NOT (OLD.sample AND NEW.sample)) EXECUTE FUNCTION refuse_action_change();
CREATE TRIGGER no_delete BEFORE DELETE ON actions
  FOR EACH ROW WHEN (NOT OLD.sample) EXECUTE FUNCTION refuse_action_change();
CREATE TRIGGER no_truncate BEFORE TRUNCATE ON actions EXECUTE FUNCTION refuse_action_change();
