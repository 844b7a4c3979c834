ALTER TABLE pipeline_tables ADD COLUMN owns boolean NOT NULL DEFAULT false;
