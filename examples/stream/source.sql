-- Stands in for a topic or a change log: rows are only added, in the order of their position.
CREATE SCHEMA IF NOT EXISTS sample_log;
CREATE TABLE IF NOT EXISTS sample_log.readings (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  sensor   int NOT NULL,
  celsius  numeric NOT NULL,
  at       timestamptz NOT NULL DEFAULT now()
);
