-- Run as a superuser. The passwords are samples: choose your own.
CREATE ROLE shop_etl LOGIN PASSWORD 'shop_etl';          -- dbt
CREATE ROLE shop_gate LOGIN PASSWORD 'shop_gate';        -- Tidegate
CREATE ROLE shop_analyst LOGIN PASSWORD 'shop_analyst';  -- a consumer
CREATE DATABASE shop;

-- The gate seals a branch by taking its tables from the writer, so it must be a member of that role.
GRANT shop_etl TO shop_gate;
-- The gate makes a schema for each branch. dbt needs this only to build without the gate.
GRANT CREATE ON DATABASE shop TO shop_gate, shop_etl;
