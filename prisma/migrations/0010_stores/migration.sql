ALTER TABLE publishes ADD attached boolean NOT NULL DEFAULT false;
ALTER TABLE operations ADD confirm_by timestamptz(3);
