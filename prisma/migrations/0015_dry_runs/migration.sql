ALTER TYPE publish_state ADD VALUE 'would_pass';
ALTER TYPE publish_state ADD VALUE 'would_block';

ALTER TABLE publishes
  ADD COLUMN dry_run boolean NOT NULL DEFAULT false,
  ADD COLUMN unsaved_definition jsonb,
  DROP CONSTRAINT publishes_pipeline_key_attempt_key,
  ADD UNIQUE (pipeline, key, attempt, dry_run),
  -- Whatever the code does, a dry run never reaches a state from which it could go live.
  ADD CONSTRAINT dry_runs_never_publish CHECK (CASE WHEN dry_run
    THEN state::text IN ('writing', 'auditing', 'would_pass', 'would_block', 'abandoned')
    ELSE state::text NOT IN ('would_pass', 'would_block') AND unsaved_definition IS NULL END);
