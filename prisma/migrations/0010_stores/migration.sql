ALTER TABLE publishes ADD attached boolean NOT NULL DEFAULT false;
