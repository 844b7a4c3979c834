ALTER TYPE alert_state ADD VALUE 'overtaken';

ALTER TABLE observations ADD COLUMN node text;

-- A result now counts as of its arrival at the latest. One that still lies ahead would outrank every new result.
UPDATE results SET at = now() WHERE at > now();
UPDATE observations SET at = now() WHERE at > now();
UPDATE incidents
SET opened_at = least(opened_at, now()), last_failed_at = least(last_failed_at, now()),
    ended_at = CASE WHEN ended_at > now() THEN now() ELSE ended_at END
WHERE kind = 'observed' AND greatest(opened_at, last_failed_at, ended_at) > now();
