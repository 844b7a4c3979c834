-- Sample data: 20 customers and 100 orders.
CREATE SCHEMA raw;

CREATE TABLE raw.customers AS
SELECT id, 'Customer ' || id AS name, (ARRAY['north', 'south'])[id % 2 + 1] AS region, 'basic' AS plan
FROM generate_series(1, 20) AS id;

CREATE TABLE raw.orders AS
SELECT id, id % 20 + 1 AS customer_id, 'B-' || id AS billing_id, 10.00 AS amount,
       date '2026-03-01' + id % 10 AS ordered_on, now() AS loaded_at
FROM generate_series(1, 100) AS id;
