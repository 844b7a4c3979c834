-- Secrets and sensitive values are erased in code: see lib/upgrades/erase-leaks.ts.

-- The columns that a table has had tell whether a sensitive one was renamed.
CREATE INDEX publish_tables_name_idx ON publish_tables (name);

-- The log stays append-only, but for one thing: a note that quotes a sensitive value can lose that value.
DROP TRIGGER no_update ON actions;
CREATE TRIGGER no_update BEFORE UPDATE ON actions FOR EACH ROW
  WHEN (NOT (OLD.sample AND NEW.sample) AND NOT (
    current_setting('tidegate.erasing', true) IS NOT DISTINCT FROM 'on'
    AND to_jsonb(OLD) #- '{details,note}' = to_jsonb(NEW) #- '{details,note}'))
  EXECUTE FUNCTION refuse_action_change();
