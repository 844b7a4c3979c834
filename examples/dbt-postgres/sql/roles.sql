-- Run as a superuser. The passwords are samples: choose your own.
CREATE ROLE etl LOGIN PASSWORD 'etl';            -- dbt
CREATE ROLE tidegate LOGIN PASSWORD 'tidegate';  -- the gate
CREATE ROLE analyst LOGIN PASSWORD 'analyst';    -- a consumer
CREATE DATABASE warehouse;

-- The gate seals a branch by taking its tables from the writer, so it must be a member of that role.
GRANT etl TO tidegate;
-- The gate makes a schema for each branch. dbt needs this only to build without the gate.
GRANT CREATE ON DATABASE warehouse TO tidegate, etl;
