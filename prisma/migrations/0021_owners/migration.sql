ALTER TABLE pipeline_tables ADD COLUMN owns boolean NOT NULL DEFAULT false;

-- Who reported a result decides who may report its recovery. For earlier rows that is not known.
ALTER TABLE lineage_events ADD COLUMN reporters text[];
ALTER TABLE observations ADD COLUMN reporters text[] DEFAULT ARRAY[]::text[];
