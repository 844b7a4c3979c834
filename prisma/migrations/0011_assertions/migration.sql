ALTER TABLE lineage_events ADD COLUMN barred_from text[];

ALTER TABLE audits ADD COLUMN dataset_id uuid;
CREATE INDEX ON audits (dataset_id, finished_at);
